use super::interfaces::{CANCEL, COMPLETABLE};
use crate::{
    functions,
    runtime::{Cause, Coroutine, errors},
    sched::State,
    zend::{Array, Call, ClassBuilder, Handle, Result, Value, sys},
};

pub fn register() {
    let methods = functions! {
        "getId(): int" => |call| Ok(call.this_object().id()),
        "asHiPriority(): Async\\Coroutine" => |call| {
            this(call).prioritize();
            Ok(this(call).clone())
        },
        "getContext(): Async\\Context" => |call| Ok(Coroutine::context(this(call))),
        "getResult(): mixed" => |call| Ok(this(call).completion.peek().ok()),
        "getException(): mixed" => |call| Ok(this(call).completion.read().err()),
        "getTrace(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT, int $limit = 0): ?array" => trace,
        "getSpawnFileAndLine(): array" => |call| Ok(this(call).spawned_at().to_array()),
        "getSpawnLocation(): string" => |call| Ok(this(call).spawned_at().to_string()),
        "getSuspendFileAndLine(): array" => |call| Ok(this(call).suspended_at().to_array()),
        "getSuspendLocation(): string" => |call| Ok(this(call).suspended_at().to_string()),
        "isStarted(): bool" => |call| Ok(this(call).is_started()),
        "isQueued(): bool" => |call| Ok(this(call).state() == Some(State::Queued)),
        "isRunning(): bool" => |call| Ok(this(call).state() == Some(State::Running)),
        "isSuspended(): bool" => |call| Ok(matches!(this(call).state(), Some(State::Queued | State::Parked))),
        "isCancelled(): bool" => |call| Ok(this(call).is_cancel_requested() && this(call).completion.is_settled()),
        "isCancellationRequested(): bool" => |call| Ok(this(call).is_cancel_requested() && !this(call).completion.is_settled()),
        "isCompleted(): bool" => |call| Ok(this(call).completion.is_settled()),
        "getAwaitingInfo(): array" => awaiting_info,
        CANCEL => cancel,
        "finally(Closure $callback): void" => |call| Coroutine::finally(this(call), call.closure(0)?),
    };
    ClassBuilder::new("Async\\Coroutine").implements(&[COMPLETABLE.get()]).methods(methods).native::<Coroutine>();
}

#[inline(always)]
fn this(call: &Call) -> &Handle<Coroutine> {
    call.this()
}

fn trace(call: &Call) -> Result<Option<Value>> {
    let (options, limit) = (call.get_or(0, i64::from(sys::DEBUG_BACKTRACE_PROVIDE_OBJECT))?, call.get_or(1, 0)?);
    if limit < 0 {
        return Err(call.wrong_value(1, "must be greater than or equal to 0"));
    }
    Ok(this(call).state().and(this(call).frame()).map(|frame| frame.backtrace(options, limit)))
}

fn awaiting_info(call: &Call) -> Result<Array> {
    let describe = |(kind, target, deadline): (String, Value, Option<f64>)| {
        Array::of_fields([("kind", kind.into()), ("target", target), ("deadline", deadline.into())])
    };
    Ok(this(call).awaiting().into_iter().map(describe).collect())
}

fn cancel(call: &Call) -> Result<()> {
    let reason = call.cancellation(0)?;
    if !this(call).completion.is_settled() {
        let reason = reason.unwrap_or_else(errors::coroutine_cancelled);
        this(call).cancel(&reason, Cause::Request);
        // It is new, or the call still holds it.
        reason.drop_unsuspected();
    }
    Ok(())
}
