//! Leaving one coroutine for the next.
//!
//! The main script has no worker. When it waits, it resumes the others from its own stack until its turn comes.
//! The first worker that waits does the same one level up, as a deputy, so two coroutines that take turns need one
//! stack switch a turn and not two.
//!
//! ```text
//! main --resume--> deputy --resume--> any other worker
//!      <--pause---        <--pause---
//! ```

use std::cell::Cell;

use super::{
    Coroutine, Queue, RT, deadlock, errors, gate, lifecycle, poller, request, sched, scheduler, stall, upkeep,
    worker::{self, Pause, WorkerRef},
};
use crate::{
    reactor::{Poller, memory},
    sched::{Idle, Scheduler, TaskId},
    zend::{
        Frame, Object, PhpThread, Result, WeakHandle, engine, exception, in_own_frame,
        state::{Hub, RareState, Registers},
    },
};

/// About so many fit the CPU's cache.
const CACHED_COROUTINES: usize = 128;

/// Why the others stopped running before it was the dispatcher's own turn. The main script deals with it.
enum Stop {
    MainIsNext,
    Idle(Idle),
    NoStack(TaskId, String),
    Audit,
    Fatal,
}

struct Switchboard {
    /// `None` on the main script's stack.
    worker: Cell<Option<WorkerRef>>,
    /// Observers know of no deputy, so with them the place counts as taken.
    has_deputy: Cell<bool>,
    /// Left by the deputy for the main script.
    stop: Cell<Option<Stop>>,
    main_frame: Cell<Option<Frame>>,
    hub: Cell<Option<Hub>>,
    is_observed: Cell<bool>,
}

static BOARD: PhpThread<Switchboard> = PhpThread::new(Switchboard {
    worker: Cell::new(None),
    has_deputy: Cell::new(false),
    stop: Cell::new(None),
    main_frame: Cell::new(None),
    hub: Cell::new(None),
    is_observed: Cell::new(false),
});

pub(super) static SIGNAL_WAITERS: PhpThread<Queue> = PhpThread::new(Queue::new());

pub(super) fn reset() {
    BOARD.worker.set(None);
    BOARD.has_deputy.set(engine::has_observers());
    BOARD.stop.set(None);
    BOARD.hub.set(None);
    BOARD.is_observed.set(engine::has_observers());
}

pub(super) fn main_frame() -> Option<Frame> {
    BOARD.main_frame.get()
}

#[inline(always)]
pub(super) fn report_leaving() {
    BOARD.hub.get().inspect(|hub| hub.report_leaving());
}

pub(super) fn report_start() {
    BOARD.hub.get().inspect(|hub| hub.report_start());
}

#[inline(always)]
pub(super) fn report_arrival() {
    BOARD.hub.get().inspect(|hub| hub.report_arrival());
}

/// Runs other coroutines until `me`, which is parked or queued, is next. Only the main script can get an error:
/// the one that a signal handler threw meanwhile.
#[inline(always)]
pub(super) fn away(me: TaskId) -> Result<()> {
    match BOARD.worker.get() {
        Some(worker) if !RareState::is_set() && !stall::is_watching() => leave_worker(me, worker),
        Some(worker) => leave_worker_with_rare_state(me, worker),
        None => return leave_main(me),
    }
    Ok(())
}

#[cold]
#[inline(never)]
fn leave_worker_with_rare_state(me: TaskId, worker: WorkerRef) {
    stall::is_watching().then(stall::end_turn);
    let rare = RareState::take();
    leave_worker(me, worker);
    rare.restore();
    stall::is_watching().then(stall::begin_turn);
}

#[inline(always)]
fn leave_worker(me: TaskId, worker: WorkerRef) {
    let registers = Registers::save();
    worker.note_place(&registers);
    if BOARD.has_deputy.get() {
        worker.pause(Pause::Waiting);
    } else {
        BOARD.has_deputy.set(true);
        let stop = dispatch(me);
        BOARD.has_deputy.set(false);
        if stop.is_some() {
            BOARD.stop.set(stop);
            worker.pause(Pause::Waiting);
        }
        BOARD.worker.set(Some(worker));
    }
    registers.restore();
    report_arrival();
}

#[inline(never)]
fn leave_main(me: TaskId) -> Result<()> {
    let mut interruption = Ok(());
    stall::is_watching().then(stall::end_turn);
    loop {
        BOARD.main_frame.set(Frame::current());
        BOARD.hub.set(BOARD.is_observed.get().then(Hub::current));
        let rare = RareState::is_set().then(|| RareState::take().with_buffers_parked());
        let registers = Registers::save();
        let stop = dispatch(me);
        BOARD.worker.set(None);
        RT.current.set(Some(me));
        registers.restore();
        rare.into_iter().for_each(RareState::restore);
        match stop {
            None | Some(Stop::MainIsNext) => {
                stall::is_watching().then(stall::begin_turn);
                return interruption;
            }
            Some(stop) => {
                if let Err(thrown) = in_own_frame(|| attend(stop)) {
                    interruption = Err(exception::chain(thrown, interruption.err()));
                    sched(|sched| sched.wake(me));
                }
            }
        }
    }
}

/// Resumes one coroutine after another. The engine's registers are stale all the while, so no PHP code may run.
#[inline(always)]
fn dispatch(me: TaskId) -> Option<Stop> {
    loop {
        if upkeep::count_turn() {
            return Some(Stop::Audit);
        }
        let next = {
            let mut sched = scheduler();
            sched.tick();
            if sched.live_tasks() > CACHED_COROUTINES {
                prefetch_upcoming(&sched);
            }
            sched.pop().map(|task| (task, sched.owner(task)))
        };
        let Some((task, owner)) = next else {
            match idle() {
                Idle::Polled => continue,
                other => return Some(Stop::Idle(other)),
            }
        };
        RT.current.set(Some(task));
        if task == me {
            return None;
        }
        // SAFETY: rule 1.
        let worker = match unsafe { WeakHandle::<Coroutine>::from_address(owner).peek().worker.get() } {
            Some(worker) => worker,
            None if Some(task) == RT.main.get() => return Some(Stop::MainIsNext),
            None => match WorkerRef::acquire() {
                Ok(worker) => worker,
                Err(limit) => return Some(Stop::NoStack(task, limit)),
            },
        };
        BOARD.worker.set(Some(worker));
        match worker.resume() {
            Pause::Waiting if BOARD.has_deputy.get() => {}
            Pause::Waiting => {
                if let Some(stop) = BOARD.stop.take() {
                    return Some(stop);
                }
            }
            Pause::Idle => worker.release(),
            Pause::Fatal => return Some(Stop::Fatal),
        }
    }
}

/// Each link from a task to its stack is a cache miss in a crowd, so each is asked for a turn before it is followed.
#[inline(never)]
fn prefetch_upcoming(sched: &Scheduler<Poller>) {
    let look_at = |ahead, look: fn(&Coroutine)| {
        // SAFETY: rule 1.
        sched.upcoming(ahead).inspect(|&owner| unsafe { look(WeakHandle::<Coroutine>::from_address(owner).peek()) });
    };
    sched.upcoming(12).inspect(|&owner| memory::prefetch(owner - size_of::<Coroutine>(), size_of::<Coroutine>() + 64));
    look_at(9, |coroutine| _ = coroutine.worker.get().map(WorkerRef::prefetch));
    look_at(6, |coroutine| _ = coroutine.worker.get().map(WorkerRef::prefetch_page));
    look_at(2, |coroutine| _ = coroutine.worker.get().map(WorkerRef::prefetch_stack));
}

#[inline(never)]
fn idle() -> Idle {
    if engine::has_interrupt() {
        return Idle::Signalled;
    }
    let (next_trim, exact_signals) = (upkeep::give_back(), !SIGNAL_WAITERS.is_empty());
    poller(|poller| poller.exact_signals = exact_signals);
    sched(|sched| sched.idle(next_trim))
}

/// Does, with the main script's engine state, what the dispatcher could not.
#[cold]
fn attend(stop: Stop) -> std::result::Result<(), Object> {
    if let Stop::Fatal = stop {
        worker::WRECKAGE.take().into_iter().for_each(RareState::adopt_fatal);
        request::abandon_coroutines();
        engine::bail_out();
    }
    gate::without_switching("running a signal handler or the scheduler", || match stop {
        Stop::Idle(Idle::Signalled) => {
            if !stall::has_interrupted() {
                SIGNAL_WAITERS.wake_all();
            }
            engine::serve_interrupt();
        }
        Stop::Idle(Idle::Deadlocked) => deadlock::resolve(),
        Stop::Idle(Idle::Failed(error)) => exception::fatal(&format!("true_async cannot poll for events: {error}")),
        Stop::NoStack(task, limit) if Coroutine::is_helper(task) => {
            exception::fatal(&format!("true_async has no stack for a callback or a job of its own: {limit}"))
        }
        Stop::NoStack(task, limit) => {
            lifecycle::fail_unstarted(task, errors::misuse(format!("Cannot start a coroutine: {limit}")));
        }
        Stop::Audit => upkeep::audit_stacks(),
        Stop::Idle(Idle::Polled) | Stop::MainIsNext | Stop::Fatal => {}
    });
    Ok(())
}
