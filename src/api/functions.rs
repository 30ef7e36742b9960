use super::{interfaces::COMPLETABLE, timeout};
use crate::{
    functions,
    reactor::Instant,
    runtime::{self, Coroutine, Scope, Target, Wait, errors, shutdown},
    zend::{self, Array, Call, Handle, Result, Value},
};

pub fn register() {
    zend::register_functions(functions! {
        "Async\\spawn(callable $task, mixed ...$args): Async\\Coroutine" => |call| Coroutine::spawn(call.task(0)?),
        "Async\\await(Async\\Completable $awaitable, ?Async\\Completable $cancellation = null): mixed" => await_one,
        "Async\\suspend(): void" => |_| runtime::yield_turn(),
        "Async\\protect(Closure $closure): mixed" => |call| {
            let closure = call.closure(0)?;
            runtime::protect(|| closure.call(&[]))
        },
        "Async\\delay(int $ms): void" => delay,
        "Async\\sleep(int $ms): void" => delay,
        "Async\\timeout(int $ms): Async\\Timeout" => timeout::create,
        "Async\\current_coroutine(): Async\\Coroutine" => |_| match runtime::is_started() {
            true => Coroutine::current(),
            false => Err(errors::misuse("The current coroutine is not defined")),
        },
        "Async\\get_coroutines(): array" => |_| {
            Ok(Coroutine::all().into_iter().filter(|coroutine| coroutine.state().is_some()).collect::<Array>())
        },
        "Async\\dump_coroutines(): string" => |_| runtime::dump(),
        "Async\\graceful_shutdown(?Async\\AsyncCancellation $cancellationError = null): void" => |call| {
            let (reason, caller) = (call.cancellation(0)?, Coroutine::current()?);
            shutdown::begin(reason, runtime::can_switch().then_some(&caller));
            Ok(())
        },
        "Async\\current_context(): Async\\Context" => |_| Ok(Scope::context(&Scope::current()?)),
        "Async\\root_context(): Async\\Context" => |_| Ok(Scope::context(&Scope::global()?)),
        // Only a server that embeds the runtime could set one.
        "Async\\request_context(): ?Async\\Context" => |_| Ok(()),
        "Async\\coroutine_context(): Async\\Context" => |_| Coroutine::current_context(),
    });
}

#[inline(always)]
fn await_one(call: &Call) -> Result<Value> {
    #[inline(never)]
    fn in_general(call: &Call) -> Result<Value> {
        Target::of(call.instance(0, COMPLETABLE.get())?)?.outcome(call.token(1, &COMPLETABLE)?.as_ref())
    }
    match call.value(0).as_object().and_then(Handle::<Coroutine>::downcast) {
        Some(coroutine) if !call.has(1) => Target::of(coroutine.as_object())?.outcome(None),
        _ => in_general(call),
    }
}

fn delay(call: &Call) -> Result<()> {
    let span = call.milliseconds(0)?;
    if span.is_zero() {
        return runtime::yield_turn();
    }
    if !runtime::can_switch() || runtime::request::has_ended() {
        std::thread::sleep(span);
        return Ok(());
    }
    let wait = Wait::new()?;
    wait.until(Some(Instant::now() + span));
    wait.park().map(drop)
}
