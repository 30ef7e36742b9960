use std::{ffi::CStr, ptr};

use super::{Array, Class, Object, Result, Text, Value, exception, sys};

/// Any PHP callable, held as a `Closure` so that it is resolved once, in the scope of the code that passed it.
#[derive(Clone)]
pub struct Callable(Object);

/// Positional and named arguments for a later call. The commonest cases need no array.
pub enum Arguments {
    None,
    One(Value),
    Many(Array),
}

impl Callable {
    #[inline(always)]
    pub fn from_closure(value: &Value) -> Option<Self> {
        value.as_object().filter(|object| object.class() == Class::closure()).cloned().map(Self)
    }

    /// The inner error says why the value is not callable.
    pub(super) fn resolve(value: &Value) -> Result<std::result::Result<Self, String>> {
        let mut cache = sys::zend_fcall_info_cache::default();
        let mut reason = ptr::null_mut();
        // SAFETY: the engine fills `cache` or `reason`, which we free. A fake closure copies what it needs.
        unsafe {
            if !sys::zend_is_callable_ex(value.as_ptr(), ptr::null_mut(), 0, ptr::null_mut(), &mut cache, &mut reason) {
                exception::check()?;
                let text = CStr::from_ptr(reason).to_string_lossy().into_owned();
                sys::true_async_free(reason.cast());
                return Ok(Err(text));
            }
            let function = cache.function_handler;
            let closure = if (*function).common.fn_flags & sys::ZEND_ACC_CALL_VIA_TRAMPOLINE != 0 {
                sys::zend_release_fcall_info_cache(&mut cache);
                Class::closure().call_method(None, "fromcallable", std::slice::from_ref(value))?
            } else {
                closure_of(function, &cache)
            };
            exception::check()?;
            Ok(Self::from_closure(&closure).ok_or_else(String::new))
        }
    }

    /// If the value is callable through `__call` or `__callStatic`: that method, and the name to give it. The engine's
    /// own closure for such a callable takes no named arguments.
    #[cold]
    pub fn magic_method(value: &Value) -> Option<(Self, Text)> {
        let mut cache = sys::zend_fcall_info_cache::default();
        // SAFETY: the engine fills `cache`. A trampoline's scope has the magic method that it stands for.
        unsafe {
            sys::zend_is_callable_ex(value.as_ptr(), ptr::null_mut(), 0, ptr::null_mut(), &mut cache, ptr::null_mut());
            let trampoline = cache.function_handler.as_ref().map(|function| &function.common);
            let trampoline =
                trampoline.filter(|function| function.fn_flags & sys::ZEND_ACC_CALL_VIA_TRAMPOLINE != 0)?;
            let (class, name) = (&*trampoline.scope, Text::share(trampoline.function_name));
            let method =
                if trampoline.fn_flags & sys::ZEND_ACC_STATIC == 0 { class.__call } else { class.__callstatic };
            sys::zend_release_fcall_info_cache(&mut cache);
            Self::from_closure(&closure_of(method.as_mut()?, &cache)).zip(name)
        }
    }

    pub fn as_object(&self) -> &Object {
        &self.0
    }

    #[inline(always)]
    pub fn call(&self, arguments: &[Value]) -> Result<Value> {
        self.invoke(arguments, None)
    }

    /// Calls it as a coroutine's job, with positional and named arguments, as `...$arguments` would.
    #[inline(always)]
    pub fn apply(&self, arguments: &Arguments) -> Result<Value> {
        let positional = match arguments {
            Arguments::None => &[],
            Arguments::One(only) => std::slice::from_ref(only),
            Arguments::Many(all) => return self.invoke(&[], Some(all)),
        };
        self.entrance().call(positional)
    }

    #[inline(always)]
    fn invoke(&self, arguments: &[Value], unpacked: Option<&Array>) -> Result<Value> {
        let mut target = sys::zend_fcall_info_cache::default();
        self.find_target(&mut target);
        // SAFETY: the closure keeps its target alive.
        unsafe { call(&Value::UNDEF, &mut target, arguments, unpacked) }
    }

    #[inline(always)]
    pub(super) fn find_target(&self, target: &mut sys::zend_fcall_info_cache) {
        let (closure, sys::zend_fcall_info_cache { called_scope, function_handler, object, .. }) =
            (self.0.as_ptr(), target);
        // SAFETY: every closure has this handler, which fills in what the closure keeps alive.
        unsafe {
            (*(*closure).handlers).get_closure.unwrap_unchecked()(
                closure,
                called_scope,
                function_handler,
                object,
                false,
            )
        };
    }
}

impl From<Callable> for Value {
    fn from(callable: Callable) -> Self {
        callable.0.into()
    }
}

/// # Safety
/// `function` must be a real one, and `cache` must hold its object or class.
unsafe fn closure_of(function: *mut sys::zend_function, cache: &sys::zend_fcall_info_cache) -> Value {
    // SAFETY: the closure copies what it needs.
    unsafe {
        let this = (!cache.object.is_null()).then(|| Value::from(Object::share(cache.object)));
        let this = this.as_ref().map_or(ptr::null_mut(), Value::as_ptr);
        Value::receive(|zval| {
            sys::zend_create_fake_closure(zval, function, (*function).common.scope, cache.called_scope, this)
        })
    }
}

pub(super) fn call_value(callable: &Value, arguments: &[Value]) -> Result<Value> {
    // SAFETY: without a cache the engine resolves `callable` itself.
    unsafe { call(callable, ptr::null_mut(), arguments, None) }
}

/// # Safety
/// `cache` must be null or describe a function that stays alive during the call.
#[inline(always)]
pub(super) unsafe fn call(
    callable: &Value,
    cache: *mut sys::zend_fcall_info_cache,
    arguments: &[Value],
    unpacked: Option<&Array>,
) -> Result<Value> {
    conclude(Value::receive(|retval| {
        let mut info = sys::zend_fcall_info {
            size: size_of::<sys::zend_fcall_info>(),
            retval,
            params: arguments.as_ptr().cast_mut().cast(),
            param_count: arguments.len() as u32,
            named_params: unpacked.map_or(ptr::null_mut(), Array::as_ptr),
            ..Default::default()
        };
        // SAFETY: the engine only borrows the callable and copies the arguments.
        unsafe {
            ptr::read(callable).move_to(&mut info.function_name);
            sys::zend_call_function(&mut info, cache);
        }
    }))
}

/// The outcome of a call that has just returned `result`.
#[inline(always)]
pub(super) fn conclude(result: Value) -> Result<Value> {
    exception::check().inspect_err(|thrown| exception::AFTER_FAILED_CALL.get()(thrown))?;
    Ok(if result.kind() == sys::IS_REFERENCE { result.dereferenced().clone() } else { result })
}
