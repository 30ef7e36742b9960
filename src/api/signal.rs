use std::ffi::c_int;

use super::{
    future::{Future, Origin},
    interfaces::COMPLETABLE,
};
use crate::{
    functions, native_class,
    runtime::{Awaitable, Awaited, Body, Coroutine, Target, errors, signals},
    zend::{self, Backing, Call, ClassBuilder, Enum, Handle, Native, Object, Result, Value},
};

const fn number(signal: c_int) -> Backing {
    Backing::Int(signal as i64)
}

/// These two exist only on Windows. Their numbers mean something else here.
const SIGBREAK: c_int = 21;
const SIGABRT2: c_int = 22;

static SIGNAL: Enum = Enum::new(
    c"Async\\Signal",
    &[
        (c"SIGHUP", number(libc::SIGHUP)),
        (c"SIGINT", number(libc::SIGINT)),
        (c"SIGQUIT", number(libc::SIGQUIT)),
        (c"SIGILL", number(libc::SIGILL)),
        (c"SIGABRT", number(libc::SIGABRT)),
        (c"SIGFPE", number(libc::SIGFPE)),
        (c"SIGKILL", number(libc::SIGKILL)),
        (c"SIGUSR1", number(libc::SIGUSR1)),
        (c"SIGSEGV", number(libc::SIGSEGV)),
        (c"SIGUSR2", number(libc::SIGUSR2)),
        (c"SIGTERM", number(libc::SIGTERM)),
        (c"SIGBREAK", number(SIGBREAK)),
        (c"SIGABRT2", number(SIGABRT2)),
        (c"SIGWINCH", number(libc::SIGWINCH)),
    ],
);

pub fn register() {
    SIGNAL.register();
    ClassBuilder::new("Async\\Internal\\SignalGuard").native::<Guard>();
    zend::register_functions(functions! {
        "Async\\signal(Async\\Signal $signal, ?Async\\Completable $cancellation = null): Async\\Future" => signal,
    });
}

fn signal(call: &Call) -> Result<Handle<Future>> {
    let signal = call.instance(0, SIGNAL.class())?.property(SIGNAL.class(), "value").as_int().unwrap_or(0) as c_int;
    if [libc::SIGKILL, SIGBREAK, SIGABRT2].contains(&signal) {
        return Err(call.wrong_value(0, "must be a signal that can be caught on Linux"));
    }
    let token = call.token(1, &COMPLETABLE)?;
    if let Some(token) = token.filter(|token| token.completion().is_settled()) {
        return Ok(Future::settled(Err(abort_reason(&token))));
    }
    let future = Future::pending();
    let watch = || {
        let place = signals::watch(signal, future.as_object(), deliver)?;
        let guard = token.map(|token| guard(&future, &token)).transpose()?;
        future.set_origin(Origin { place: Some(place), subject: guard.map(|guard| guard.as_object().clone()), on_end });
        Ok(())
    };
    watch().inspect_err(|_| {
        future.mark_used();
        signals::tidy();
    })?;
    Ok(future)
}

fn deliver(future: &Object, signal: c_int) {
    if let Some(future) = Handle::<Future>::downcast(future) {
        Future::resolve(future, Ok(SIGNAL.case_for(number(signal)).into()));
        Future::leave_origin(future, None);
    }
}

fn on_end(guard: Option<&Object>, _: u32, _: Option<Value>) {
    guard.and_then(Handle::<Coroutine>::downcast).inspect(|guard| guard.dismiss());
    signals::tidy();
}

fn abort_reason(token: &Target) -> Object {
    token.completion().read().err().unwrap_or_else(|| errors::cancellation("Signal wait cancelled"))
}

/// What the helper that watches a token needs. It holds the future weakly, so that dropping that ends the watch.
#[derive(Default)]
struct Guard {
    future_and_token: Option<(Object, Object)>,
}

impl Native for Guard {
    native_class!();
}

fn guard(future: &Handle<Future>, token: &Target) -> Result<Handle<Coroutine>> {
    let guard =
        Handle::new(Guard { future_and_token: Some((future.as_object().weak_reference()?, token.object().clone())) });
    Coroutine::dormant(Body::Helper(abort, guard.as_object().clone()), |wait| {
        token.arm(wait, Awaited::Hidden, 0);
        Ok(())
    })
}

fn abort(guard: &Object) -> Result<Value> {
    if let Some((future, token)) = Handle::<Guard>::downcast(guard).and_then(|guard| guard.future_and_token.as_ref())
        && let Some(future) = future.follow()?.as_ref().and_then(Handle::downcast)
    {
        Future::resolve(future, Err(abort_reason(&Target::of(token)?)));
    }
    Ok(Value::NULL)
}
