//! Whether the code that is running may be suspended.

use std::cell::Cell;

use super::{RT, errors, request, sched, stall, upkeep};
use crate::zend::{Frame, Object, PhpThread, engine, entry_points, exception, extensions, output};

static DEPTH: PhpThread<Cell<u32>> = PhpThread::new(Cell::new(0));
static ACTIVITY: PhpThread<Cell<&str>> = PhpThread::new(Cell::new(""));

/// Runs `section` with switching off: I/O and sleeps block, and waits for other coroutines throw.
#[inline(always)]
pub fn without_switching<R>(activity: &'static str, section: impl FnOnce() -> R) -> R {
    DEPTH.set(DEPTH.get() + 1);
    let outer = ACTIVITY.replace(activity);
    let result = section();
    ACTIVITY.set(outer);
    DEPTH.set(DEPTH.get().saturating_sub(1));
    result
}

/// A last resort, for freeing what others are waiting on. To the collector, their turn is like a destructor's code.
pub fn even_while_collecting<R>(switch: impl FnOnce() -> R) -> R {
    if (DEPTH.get(), ACTIVITY.get()) != (1, entry_points::COLLECTING) {
        return switch();
    }
    DEPTH.set(0);
    let result = switch();
    DEPTH.set(1);
    ACTIVITY.set(entry_points::COLLECTING);
    result
}

/// For resuming a Fiber, which may suspend again inside a section: that section is then not ours.
pub fn keeping_sections(resume: impl FnOnce()) {
    let (depth, activity) = (DEPTH.get(), ACTIVITY.get());
    resume();
    DEPTH.set(depth);
    ACTIVITY.set(activity);
}

/// After a fatal error, which skips the end of every section.
pub(super) fn reopen() {
    DEPTH.set(0);
}

#[inline(always)]
pub fn can_switch() -> bool {
    DEPTH.get() == 0 && !engine::forbids_switching()
}

/// Whether a built-in call should wait politely. A script that is alone keeps PHP's own blocking code.
#[inline(always)]
pub fn would_block_others() -> bool {
    let has_duties = || stall::is_watching() || upkeep::has_much_to_give_back();
    RT.current.get().is_some_and(|task| sched(|sched| sched.has_company(task)) || has_duties())
        && can_switch()
        && !request::is_wrecked()
        && !engine::has_marked_arrays()
        && extensions::is_in_reentrant_code()
}

/// Whether the built-in call that is running has already been cancelled or refused. It then fails each further
/// wait at once, and its warnings are dropped.
#[inline(always)]
pub fn is_interrupted() -> bool {
    #[cold]
    fn is_ours(thrown: &Object) -> bool {
        // A driver may have thrown its own exception on top by now.
        Frame::current().is_some_and(Frame::is_internal)
            && exception::links(thrown)
                .take(4)
                .take_while(|link| link == thrown || thrown.class().is_internal())
                .any(|link| is_interruption(&link))
    }
    exception::is_pending() && exception::pending().is_some_and(|exception| is_ours(&exception))
}

/// Whether it is something that our hooks throw into a built-in call.
pub fn is_interruption(thrown: &Object) -> bool {
    let classes = [&errors::CANCELLATION, &errors::INPUT_OUTPUT, &errors::POLL, &errors::DNS];
    exception::is_exit(thrown) || classes.iter().any(|class| thrown.is_a(class.get()))
}

#[cold]
pub(super) fn refusal() -> Object {
    let activity = match DEPTH.get() {
        0 if output::is_handler_running() => "running an output handler",
        0 => "compiling code or logging an error",
        _ => ACTIVITY.get(),
    };
    errors::misuse(format!("Cannot wait for another coroutine while PHP is {activity}: no switch is possible there"))
}
