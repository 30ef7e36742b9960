use crate::{
    functions,
    runtime::{Context, errors},
    zend::{ArrayKey, Call, ClassBuilder, Handle, Result, Value},
};

type Lookup = fn(&Context, &ArrayKey) -> Option<Value>;

pub fn register() {
    let methods = functions! {
        "__construct()" => |_| Ok(()),
        "find(string|object $key): mixed" => |call| find(call, Context::find),
        "get(string|object $key): mixed" => |call| get(call, Context::find),
        "has(string|object $key): bool" => |call| Ok(find(call, Context::find)?.is_some()),
        "findLocal(string|object $key): mixed" => |call| find(call, Context::find_local),
        "getLocal(string|object $key): mixed" => |call| get(call, Context::find_local),
        "hasLocal(string|object $key): bool" => |call| Ok(find(call, Context::find_local)?.is_some()),
        "set(string|object $key, mixed $value, bool $replace = false): Async\\Context" => set,
        "unset(string|object $key): Async\\Context" => |call| {
            call.this::<Context>().unset(&key(call)?);
            Ok(call.this::<Context>().clone())
        },
    };
    ClassBuilder::new("Async\\Context").methods(methods).native::<Context>();
}

#[inline(always)]
fn key(call: &Call) -> Result<ArrayKey> {
    Context::key(call.value(0)).ok_or_else(|| call.wrong_type(0, "string|object"))
}

#[inline(always)]
fn find(call: &Call, lookup: Lookup) -> Result<Option<Value>> {
    Ok(lookup(call.this::<Context>(), &key(call)?))
}

#[inline(always)]
fn get(call: &Call, lookup: Lookup) -> Result<Value> {
    find(call, lookup)?.ok_or_else(|| {
        let name = call.value(0).as_text().map(|name| format!("\"{name}\""));
        let class = || call.value(0).as_object().map(|object| format!("of type {}", object.class().name()));
        errors::new(&errors::CONTEXT, format!("Context key {} not found", name.or_else(class).unwrap_or_default()))
    })
}

fn set(call: &Call) -> Result<Handle<Context>> {
    let (context, key) = (call.this::<Context>(), key(call)?);
    if !call.get_or(2, false)? && context.find_local(&key).is_some() {
        return Err(errors::misuse("Context key already exists and replace is false"));
    }
    context.set(&key, call.value(0), call.value(1).clone());
    Ok(context.clone())
}
