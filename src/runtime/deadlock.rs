//! What happens when coroutines remain and nothing can ever wake them.

use std::fmt::Write;

use super::{
    Cause, Coroutine, Queue,
    dump::{coroutine_name, describe_wait},
    errors, request, shutdown,
};
use crate::zend::{Handle, PhpThread, engine, output};

/// A report longer than this would hide its own beginning.
const MOST_LISTED: usize = 200;

/// Waits that would rather end early than be part of a deadlock.
pub(super) static SOFT_WAITERS: PhpThread<Queue> = PhpThread::new(Queue::new());

/// Returns whether there were any.
pub fn end_soft_waits() -> bool {
    (!SOFT_WAITERS.is_empty()).then(|| SOFT_WAITERS.wake_all()).is_some()
}

pub(super) fn resolve() {
    if end_soft_waits() {
        return;
    }
    let stuck = request::unfinished_coroutines();
    if shutdown::note_deadlock() {
        if engine::is_enabled("async.debug_deadlock") {
            output::diagnose(&report(&stuck));
        }
        let message = format!("Deadlock detected: no active coroutines, {} coroutines in waiting", stuck.len());
        shutdown::record(errors::new(&errors::DEADLOCK, message));
    }
    let reason = errors::cancellation("Deadlock detected");
    stuck.iter().for_each(|coroutine| coroutine.cancel(&reason, Cause::Force));
}

fn report(stuck: &[Handle<Coroutine>]) -> String {
    let mut text = String::from("Deadlock: every coroutine is waiting, and no timer or I/O can wake one.");
    for coroutine in stuck.iter().take(MOST_LISTED) {
        let sources = describe_wait(coroutine);
        _ = write!(text, "\n  {} waits at {} for {sources}", coroutine_name(coroutine), coroutine.innermost_place());
    }
    if stuck.len() > MOST_LISTED {
        _ = write!(text, "\n  ... and {} more", stuck.len() - MOST_LISTED);
    }
    text
}
