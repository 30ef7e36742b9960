//! Joins PHP and the scheduler: coroutines, scopes, waits, and the life of a request.
//!
//! 1. The runtime owns one reference to the Coroutine of each task, from `create` to `remove`.
//! 2. A Scope removes its node from the tree when it is freed.
//! 3. The scheduler is borrowed only around calls that run no PHP code.

mod backoff;
mod completion;
mod context;
mod coroutine;
mod deadlock;
mod dump;
pub mod errors;
mod gate;
mod held;
mod lifecycle;
mod offload;
mod permits;
mod relations;
pub mod request;
mod scope;
pub mod shutdown;
pub mod signals;
mod stall;
mod switch;
mod upkeep;
mod wait;
mod worker;

use std::cell::{Cell, RefCell, RefMut};

pub use backoff::Backoff;
pub use completion::{Awaitable, Completion, Target, register_awaitable};
pub use context::Context;
pub use coroutine::{Body, Cause, Coroutine, Supervisor};
pub use deadlock::end_soft_waits;
pub use dump::dump;
pub use gate::{
    can_switch, even_while_collecting, is_interrupted, is_interruption, keeping_sections, without_switching,
    would_block_others,
};
pub use held::Held;
pub use lifecycle::{ON_SUPERVISED_END, call_protected, uncover_error};
pub use offload::{finish_errands, in_background, in_background_before_exit, offload, offload_shared};
pub use permits::{Permits, wait_for_permit};
pub use relations::WeakCoroutine;
pub use scope::Scope;
pub use wait::{
    Awaited, Enlistment, LentWait, Queue, Wait, checkpoint, is_turn_over, protect, yield_regardless, yield_turn,
};
pub use worker::stack_counts;

use crate::{
    reactor::Poller,
    sched::{Scheduler, TaskId},
    zend::{Handle, PhpThread, Result, Slot},
};

struct Runtime {
    sched: RefCell<Scheduler<Poller>>,
    /// `None` until the request first uses the API.
    current: Cell<Option<TaskId>>,
    main: Cell<Option<TaskId>>,
    global_scope: Slot<Option<Handle<Scope>>>,
}

static RT: PhpThread<Runtime> = PhpThread::new(Runtime {
    sched: RefCell::new(Scheduler::new(Poller::new())),
    current: Cell::new(None),
    main: Cell::new(None),
    global_scope: Slot::new(None),
});

#[inline(always)]
fn sched<R>(work: impl FnOnce(&mut Scheduler<Poller>) -> R) -> R {
    work(&mut scheduler())
}

/// For the hottest paths, where the compiler would not inline a closure.
#[inline(always)]
fn scheduler() -> RefMut<'static, Scheduler<Poller>> {
    RT.sched.borrow_mut()
}

#[inline(always)]
pub fn poller<R>(work: impl FnOnce(&mut Poller) -> R) -> R {
    sched(|sched| work(&mut sched.driver))
}

#[inline(always)]
pub fn is_started() -> bool {
    RT.current.get().is_some()
}

/// The running task. The first call in a request starts the runtime.
#[inline(always)]
fn current_task() -> Result<TaskId> {
    RT.current.get().map_or_else(request::start, Ok)
}

/// Tells the current coroutine from every other of this request; 0 before the runtime starts.
#[inline(always)]
pub fn current_serial() -> u64 {
    RT.current.get().map_or(0, |task| sched(|sched| sched.serial(task)))
}

pub fn is_main() -> bool {
    RT.current.get() == RT.main.get()
}

/// Unfinished coroutines, the main script included.
#[inline(always)]
pub fn live_coroutines() -> usize {
    sched(|sched| sched.live_tasks())
}

pub fn signs_of_life() -> usize {
    sched(|sched| sched.signs_of_life())
}

pub fn ready_coroutines() -> usize {
    sched(|sched| sched.ready_tasks())
}

/// Returns a test for whether a descriptor has been closed from now on.
pub fn watch_closings() -> impl Fn(std::os::fd::RawFd) -> bool {
    let mark = sched(|sched| sched.closings());
    move |fd| sched(|sched| sched.was_closed_since(fd, mark))
}

/// Ends every wait on a descriptor that is being closed.
pub fn closing_descriptor(fd: std::os::fd::RawFd) {
    sched(|sched| sched.fire_descriptor(fd));
}
