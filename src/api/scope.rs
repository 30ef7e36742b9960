use super::interfaces::{AWAITABLE, SCOPE_PROVIDER};
use crate::{
    functions,
    runtime::{Body, Cause, Scope, errors},
    zend::{Array, Call, Callable, ClassBuilder, Handle, Object, Result, Slot},
};

pub fn register() {
    let methods = functions! {
        "static inherit(?Async\\Scope $parentScope = null): Async\\Scope" => |call| {
            Scope::child_of(&call.get::<Option<&Handle<Scope>>>(0)?.cloned().map_or_else(Scope::current, Ok)?)
        },
        "provideScope(): Async\\Scope" => |call| Ok(this(call).clone()),
        "__construct()" => |call| Scope::open(this(call), None),
        "asNotSafely(): Async\\Scope" => |call| set_safe(call, false),
        "allowZombies(): Async\\Scope" => |call| set_safe(call, true),
        "spawn(Closure $callable, mixed ...$params): Async\\Coroutine" => |call| {
            this(call).spawn(Body::Call(call.closure(0)?, call.rest(1)))
        },
        "cancel(?Async\\AsyncCancellation $cancellationError = null): void" => |call| {
            let reason = call.cancellation(0)?;
            this(call).mark_cancelled();
            cancel(call, reason)
        },
        "awaitCompletion(?Async\\Awaitable $cancellation = null): void" => |call| {
            Scope::await_completion(this(call), call.token(0, &AWAITABLE)?.as_ref())
        },
        "awaitAfterCancellation(?callable $errorHandler = null, ?Async\\Awaitable $cancellation = null): void" => |call| {
            let handler = call.get::<Option<Callable>>(0)?;
            Scope::await_after_cancellation(this(call), handler.as_ref(), call.token(1, &AWAITABLE)?.as_ref())
        },
        "isFinished(): bool" => |call| Ok(!this(call).has_tasks()),
        "isClosed(): bool" => |call| Ok(this(call).is_closed()),
        "isCancelled(): bool" => |call| Ok(this(call).is_cancelled()),
        "setExceptionHandler(callable $exceptionHandler): void" => |call| set_handler(call, &this(call).handler),
        "setChildScopeExceptionHandler(callable $exceptionHandler): void" => |call| set_handler(call, &this(call).child_handler),
        "finally(Closure $callback): void" => |call| Scope::finally(this(call), call.closure(0)?),
        "dispose(): void" => |call| cancel(call, None),
        "disposeSafely(): void" => |call| {
            Scope::dispose_safely(this(call));
            Ok(())
        },
        "disposeAfterTimeout(int $timeout): void" => |call| Scope::cancel_after(this(call), call.milliseconds(0)?),
        "getChildScopes(): array" => |call| Ok(this(call).children().into_iter().collect::<Array>()),
    };
    ClassBuilder::new("Async\\Scope").implements(&[SCOPE_PROVIDER.get()]).methods(methods).native::<Scope>();
}

#[inline(always)]
fn this(call: &Call) -> &Handle<Scope> {
    call.this()
}

fn set_safe(call: &Call, is_safe: bool) -> Result<Handle<Scope>> {
    this(call).is_safe.set(is_safe);
    Ok(this(call).clone())
}

fn set_handler(call: &Call, slot: &Slot<Option<Callable>>) -> Result<()> {
    call.get(0).map(|handler| slot.set(Some(handler)))
}

fn cancel(call: &Call, reason: Option<Object>) -> Result<()> {
    Scope::cancel(this(call), || reason.unwrap_or_else(errors::scope_cancelled), Cause::Request);
    Ok(())
}
