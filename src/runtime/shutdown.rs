//! Ending the whole program early: after an uncaught error, `exit()` or `graceful_shutdown()`.

use std::{cell::Cell, time::Duration};

use super::{Body, Cause, Coroutine, dump, errors, request};
use crate::{
    reactor::Instant,
    zend::{Array, Handle, Object, PhpThread, Result, Slot, Value, engine, exception},
};

struct Shutdown {
    under_way: Cell<bool>,
    deadlocked: Cell<bool>,
    /// The timeout has passed.
    forcing: Cell<bool>,
    exit_status: Cell<Option<i32>>,
    uncaught: Slot<Option<Array>>,
    watchdogs: Slot<Option<Array>>,
}

static STATE: PhpThread<Shutdown> = PhpThread::new(Shutdown {
    under_way: Cell::new(false),
    deadlocked: Cell::new(false),
    forcing: Cell::new(false),
    exit_status: Cell::new(None),
    uncaught: Slot::new(None),
    watchdogs: Slot::new(None),
});

pub(super) fn is_under_way() -> bool {
    STATE.under_way.get() || STATE.deadlocked.get()
}

pub(super) fn is_forcing() -> bool {
    STATE.forcing.get()
}

/// Cancels every coroutine but `spared`. A second call would only interrupt their cleanup, and does nothing.
pub fn begin(reason: Option<Object>, spared: Option<&Handle<Coroutine>>) {
    if STATE.under_way.replace(true) {
        return;
    }
    let mut others = Coroutine::all_with_dormant();
    others.retain(|coroutine| Some(coroutine) != spared && !coroutine.ending.get());
    if !others.is_empty() {
        let reason = reason.unwrap_or_else(|| errors::cancellation("Graceful shutdown"));
        others.iter().for_each(|coroutine| coroutine.cancel(&reason, Cause::Event));
    }
    start_timeout();
}

/// Keeps an error for the report at the end.
pub(super) fn record(error: Object) {
    STATE.uncaught.with(|errors| errors.get_or_insert_default().push(error));
}

/// Ends the program because of an error that nobody handled.
pub fn fail(error: Object) {
    if request::has_ended() {
        return report(error);
    }
    record(error);
    begin(None, None);
    request::expect_late_work();
}

/// For an exception that has no caller to go to.
#[cold]
pub fn escalate(exception: Object) {
    let exception = absorb_exit(exception);
    if errors::is_error(&exception) {
        fail(exception);
    }
}

/// Turns the marker that `exit()` throws into a shutdown, and into a cancellation that PHP code may see.
#[cold]
pub fn absorb_exit(exception: Object) -> Object {
    if !exception::is_exit(&exception) {
        return exception;
    }
    request::bail_out_if_fatal(&exception);
    if !is_forcing() && STATE.exit_status.get().is_none() {
        STATE.exit_status.set(Some(engine::exit_status()));
    }
    let reason = errors::cancellation("Graceful shutdown");
    begin(Some(reason.clone()), None);
    reason
}

/// Returns whether this is the first.
pub(super) fn note_deadlock() -> bool {
    let is_first = !STATE.deadlocked.replace(true);
    if is_first {
        start_timeout();
    }
    is_first
}

pub(super) fn start_timeout() {
    if let Some(timeout) = engine::limit_setting("async.shutdown_timeout") {
        force_after(timeout, |_| force("async.shutdown_timeout"));
    }
}

/// In a web request the time limit counts CPU time only, which would let a waiting coroutine hold the worker for ever.
pub(super) fn bound_by_time_limit() {
    if let Some(limit) = engine::time_limit().filter(|_| !engine::is_cli()) {
        force_after(limit, |_| force("max_execution_time"));
    }
}

fn force_after(timeout: Duration, job: fn(&Object) -> Result<Value>) {
    let watchdog = Coroutine::current().and_then(|current| {
        Coroutine::dormant(Body::Helper(job, current.as_object().clone()), |wait| {
            wait.weakly_until(Instant::now() + timeout);
            Ok(())
        })
    });
    STATE.watchdogs.with(|all| watchdog.map(|watchdog| all.get_or_insert_default().push(watchdog)).ok());
}

fn force(limit: &str) -> Result<Value> {
    let me = Coroutine::current()?;
    let mut late = request::unfinished_coroutines();
    late.retain(|coroutine| *coroutine != me);
    if STATE.forcing.replace(true) || late.is_empty() {
        return Ok(Value::NULL);
    }
    begin(None, Some(&me));
    request::expect_late_work();
    let describe =
        |coroutine| format!("{} waiting at {}", dump::coroutine_name(coroutine), coroutine.innermost_place());
    let first: Vec<_> = late.iter().take(10).map(describe).collect();
    late.iter().for_each(|coroutine| coroutine.doom());
    exception::warn(&format!("{} coroutine(s) outlasted {limit} and were unwound: {}", late.len(), first.join("; ")))?;
    Ok(Value::NULL)
}

/// Call when every coroutine has ended: reports, sets the exit status, and lets later code start afresh.
pub(super) fn finish() {
    for (_, watchdog) in STATE.watchdogs.take().iter().flat_map(Array::iter) {
        watchdog.as_object().and_then(Handle::<Coroutine>::downcast).inspect(|watchdog| watchdog.dismiss());
    }
    let (was_forced, status) = (STATE.forcing.take(), STATE.exit_status.take());
    STATE.under_way.set(false);
    STATE.deadlocked.set(false);
    status.inspect(|&status| engine::set_exit_status(status));
    if was_forced && engine::exit_status() == 0 {
        engine::set_exit_status(255);
    }
    let uncaught = STATE.uncaught.take().unwrap_or_default();
    let mut errors = uncaught.iter().filter_map(|(_, error)| error.as_object().cloned()).peekable();
    while let Some(first) = errors.next() {
        // The engine silently refuses to join two chains that have a link in common.
        let followers = std::iter::from_fn(|| errors.next_if(|next| exception::previous_of(next).is_none()));
        report(followers.take(exception::LONGEST_CHAIN).fold(first, |chain, next| exception::join(next, chain)));
    }
}

pub(super) fn has_report() -> bool {
    STATE.uncaught.is_some()
}

fn report(error: Object) {
    // A handler may choose another status with `exit()`.
    engine::set_exit_status(255);
    exception::report_uncaught(error);
}

/// For the next request. What is left here belonged to memory that is gone.
pub(super) fn forget() {
    std::mem::forget((STATE.uncaught.take(), STATE.watchdogs.take()));
    [&STATE.under_way, &STATE.deadlocked, &STATE.forcing].into_iter().for_each(|flag| flag.set(false));
    STATE.exit_status.set(None);
}
