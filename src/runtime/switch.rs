//! Leaving one coroutine for the next.
//!
//! Whoever leaves calls the dispatcher, which runs on a stack of its own and returns to whoever is next. The main
//! script has no worker, and also gets the thread whenever something needs the engine.

use std::{any::Any, cell::Cell, panic};

use super::{
    Coroutine, Queue, RT, deadlock, errors, gate, lifecycle, poller, request, sched, scheduler, stall, upkeep,
    worker::{self, WorkerRef},
};
use crate::{
    reactor::{
        Poller,
        handover::{self, Place},
    },
    sched::{Idle, Scheduler, TaskId},
    zend::{
        Frame, Object, PhpThread, Result, WeakHandle, engine, exception, in_own_frame,
        state::{Hub, RareState, Registers},
    },
};

/// Why the main script gets the thread before its turn.
enum Stop {
    Idle(Idle),
    NoStack(TaskId, String),
    Audit,
    Fatal,
    Panic(Box<dyn Any + Send>),
}

struct Switchboard {
    /// `None` on the main script's stack.
    worker: Cell<Option<WorkerRef>>,
    /// Left for the main script.
    stop: Cell<Option<Stop>>,
    main_place: Cell<Option<Place>>,
    main_frame: Cell<Option<Frame>>,
    hub: Cell<Option<Hub>>,
    is_observed: Cell<bool>,
}

static BOARD: PhpThread<Switchboard> = PhpThread::new(Switchboard {
    worker: Cell::new(None),
    stop: Cell::new(None),
    main_place: Cell::new(None),
    main_frame: Cell::new(None),
    hub: Cell::new(None),
    is_observed: Cell::new(false),
});

pub(super) static SIGNAL_WAITERS: PhpThread<Queue> = PhpThread::new(Queue::new());

pub(super) fn reset() {
    BOARD.worker.set(None);
    BOARD.stop.set(None);
    BOARD.hub.set(None);
    BOARD.is_observed.set(engine::has_observers());
}

pub(super) fn main_frame() -> Option<Frame> {
    BOARD.main_frame.get()
}

#[inline(always)]
fn report_leaving() {
    BOARD.hub.get().inspect(|hub| hub.report_leaving());
}

pub(super) fn report_start() {
    BOARD.hub.get().inspect(|hub| hub.report_start());
}

/// Runs other coroutines until `me`, which is parked or queued, is next. Only the main script can get an error:
/// the one that a signal handler threw meanwhile.
#[inline(always)]
pub(super) fn away(me: TaskId) -> Result<()> {
    match BOARD.worker.get() {
        Some(worker) if !stall::is_watching() && !RareState::is_set() => wait_on_worker(worker),
        Some(worker) => wait_with_rare_state(worker),
        None => return leave_main(me),
    }
    Ok(())
}

#[cold]
#[inline(never)]
fn wait_with_rare_state(worker: WorkerRef) {
    stall::is_watching().then(stall::end_turn);
    let rare = RareState::take();
    wait_on_worker(worker);
    rare.restore();
    stall::is_watching().then(stall::begin_turn);
}

#[inline(always)]
fn wait_on_worker(worker: WorkerRef) {
    let registers = Registers::save();
    worker.note_frame();
    leave_worker(&registers);
}

/// Comes back with those registers.
#[inline(always)]
pub(super) fn leave_worker(registers: &Registers) {
    report_leaving();
    leave();
    registers.restore();
    BOARD.hub.get().inspect(|hub| hub.report_arrival());
}

pub(super) fn leave_after_fatal_error() {
    report_leaving();
    // SAFETY: the main script was left before any worker ran.
    unsafe { handover::switch(|_| return_to_main(Some(Stop::Fatal))) }
}

#[inline(always)]
fn leave() {
    // SAFETY: each place is noted when its stack is left, and taken only for a turn of that stack.
    unsafe {
        handover::switch(|left| {
            match BOARD.worker.get() {
                Some(worker) => worker.note_place(left),
                None => BOARD.main_place.set(Some(left)),
            }
            match panic::catch_unwind(dispatch).unwrap_or_else(|panic| Err(Some(Stop::Panic(panic)))) {
                Ok(worker) => (BOARD.worker.set(Some(worker)), worker.place_or_start()).1,
                Err(stop) => return_to_main(stop),
            }
        });
    }
}

fn return_to_main(stop: Option<Stop>) -> Place {
    BOARD.worker.set(None);
    BOARD.stop.set(stop);
    BOARD.main_place.get().expect("the main script has left")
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
        leave();
        RT.current.set(Some(me));
        registers.restore();
        rare.into_iter().for_each(RareState::restore);
        match BOARD.stop.take() {
            None => {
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

/// The next worker, or else why the main script goes on: `None` for its turn. The engine's registers are stale all the
/// while, so no PHP code may run.
#[inline(always)]
fn dispatch() -> std::result::Result<WorkerRef, Option<Stop>> {
    loop {
        if upkeep::count_turn() {
            return Err(Some(Stop::Audit));
        }
        let next = {
            let mut sched = scheduler();
            sched.tick();
            if sched.live_tasks() > Coroutine::CACHED {
                prefetch_upcoming(&sched);
            }
            sched.pop().map(|task| (task, sched.owner(task)))
        };
        let Some((task, owner)) = next else {
            match idle() {
                Idle::Polled => continue,
                other => return Err(Some(Stop::Idle(other))),
            }
        };
        RT.current.set(Some(task));
        // SAFETY: rule 1.
        return match unsafe { WeakHandle::<Coroutine>::from_address(owner).peek().worker.get() } {
            Some(worker) => Ok(worker),
            None if Some(task) == RT.main.get() => Err(None),
            None => WorkerRef::acquire().map_err(|limit| Some(Stop::NoStack(task, limit))),
        };
    }
}

/// Each link from a task to its stack is a cache miss in a crowd, so each is asked for a turn before it is followed.
#[inline(never)]
fn prefetch_upcoming(sched: &Scheduler<Poller>) {
    let look_at = |ahead, look: fn(&Coroutine)| {
        // SAFETY: rule 1.
        sched.upcoming(ahead).inspect(|&owner| unsafe { look(WeakHandle::<Coroutine>::from_address(owner).peek()) });
    };
    sched.upcoming(12).inspect(|&owner| Coroutine::prefetch(owner));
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
        Stop::Panic(panic) => panic::resume_unwind(panic),
        Stop::Idle(Idle::Polled) | Stop::Fatal => {}
    });
    Ok(())
}
