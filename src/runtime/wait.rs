//! The one wait, as PHP code meets it: cancellation, tokens and `protect()` are applied here and nowhere else.

use std::{cell::Cell, os::fd::RawFd};

use super::{Coroutine, RT, Target, current_task, deadlock, errors, gate, sched, scheduler, signals, stall, switch};
use crate::{
    reactor::{Direction, Instant, signals::Seen},
    sched::{Label, QueueId, Source, TaskId, TicketId, WaitId},
    zend::{Object, Result, Value, engine, exception},
};

/// What a source stands for, in `getAwaitingInfo()` and in reports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaited {
    /// Part of another source, or of no interest to the user.
    Hidden,
    Timer,
    /// An object of ours, by id.
    Object(u32),
    Token(u32),
    Descriptor(RawFd, Direction),
    /// A turn on the descriptor, behind other coroutines.
    Turn(RawFd),
}

impl Awaited {
    #[inline(always)]
    pub fn object(object: &Object) -> Self {
        Self::Object(object.id())
    }

    #[inline(always)]
    fn label(self, tag: u32) -> Label {
        let (kind, target) = match self {
            Self::Hidden => (0, 0),
            Self::Timer => (1, 0),
            Self::Object(id) => (2, id),
            Self::Token(id) => (3, id),
            Self::Descriptor(fd, Direction::Read) => (4, fd as u32),
            Self::Descriptor(fd, Direction::Write) => (5, fd as u32),
            Self::Turn(fd) => (6, fd as u32),
        };
        Label { kind, target, tag }
    }

    /// The kind of wait and its target.
    pub(super) fn describe(Label { kind, target, .. }: Label) -> Option<(String, Value)> {
        let object = || Object::with_id(target);
        Some(match kind {
            1 => ("timer".into(), Value::NULL),
            2 => (object()?.class().name().trim_start_matches("Async\\").to_lowercase(), object().into()),
            3 => ("token".into(), object().into()),
            4 => ("read".into(), target.into()),
            5 => ("write".into(), target.into()),
            6 => ("turn".into(), target.into()),
            _ => return None,
        })
    }
}

/// Waiters in order of arrival.
#[derive(Default)]
pub struct Queue(Cell<Option<QueueId>>);

impl Queue {
    pub const fn new() -> Self {
        Self(Cell::new(None))
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.get().is_none_or(|queue| sched(|sched| sched.first_in(queue)).is_none())
    }

    #[inline(always)]
    fn id(&self) -> QueueId {
        self.0.get().unwrap_or_else(|| self.create())
    }

    #[inline(never)]
    fn create(&self) -> QueueId {
        let id = scheduler().new_queue();
        self.0.set(Some(id));
        id
    }

    /// Puts something that is not a coroutine in line.
    pub fn enlist(&self, tag: u32) -> Enlistment {
        let queue = self.id();
        Enlistment(sched(|sched| sched.enlist(queue, tag)))
    }

    pub fn tags(&self) -> Vec<u32> {
        sched(|sched| {
            self.0.get().into_iter().flat_map(|queue| sched.labels_in(queue)).map(|label| label.tag).collect()
        })
    }

    /// Wakes the first waiter and returns its tag.
    #[inline(always)]
    pub fn fire_first(&self) -> Option<u32> {
        let queue = self.0.get()?;
        scheduler().fire_first(queue)
    }

    #[inline(always)]
    pub fn wake_all(&self) {
        #[inline(never)]
        fn wake_all(queue: QueueId) {
            scheduler().fire_all(queue);
        }
        self.0.get().into_iter().for_each(wake_all);
    }

    /// What a [`Wait`] with only this source would do, for less. `on_abort` runs if it was woken and still fails.
    #[inline(always)]
    pub fn wait(&self, awaited: Awaited, on_abort: impl FnOnce()) -> Result<()> {
        let (task, queue) = (waiting_task()?, self.id());
        deliver_cancellation(task)?;
        let ticket = scheduler().park_in(task, queue, awaited.label(Wait::DISMISSED));
        let returned = switch::away(task);
        let mut sched = scheduler();
        if returned.is_ok() && sched.has_fired(ticket) && !sched.is_cancel_due(task) {
            sched.leave_queue(task, ticket);
            return Ok(());
        }
        drop(sched);
        let (waited, has_fired) = finish_waiting(task, ticket, returned);
        waited.inspect_err(|_| _ = has_fired.then(on_abort))
    }

    /// For a static queue, when the scheduler is replaced.
    pub(super) fn forget(&self) {
        self.0.set(None);
    }
}

impl Drop for Queue {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(queue) = self.0.get() {
            sched(|sched| sched.drop_queue(queue));
        }
    }
}

/// A place in a [`Queue`], given up when dropped.
pub struct Enlistment(TicketId);

impl Drop for Enlistment {
    fn drop(&mut self) {
        sched(|sched| sched.discharge(self.0));
    }
}

/// Sources that one coroutine waits for. Dropping it disarms them all.
pub struct Wait {
    id: WaitId,
    task: TaskId,
}

impl Wait {
    /// Tags from here on are taken.
    pub const TOKEN: u32 = u32::MAX;
    pub const DEADLINE: u32 = u32::MAX - 1;
    pub const SIGNAL: u32 = u32::MAX - 2;
    pub const DEADLOCKED: u32 = u32::MAX - 3;
    /// The caller now holds the permit that it stood in line for.
    pub const GRANTED: u32 = u32::MAX - 4;
    /// The whole line was woken, and there is no permit for the caller.
    pub const DISMISSED: u32 = u32::MAX - 5;

    #[inline(always)]
    pub fn new() -> Result<Self> {
        waiting_task().map(Self::of)
    }

    #[inline(always)]
    pub(super) fn of(task: TaskId) -> Self {
        Self { id: sched(|sched| sched.begin_wait(task)), task }
    }

    #[inline(always)]
    fn arm(&self, source: Source, awaited: Awaited, tag: u32) -> TicketId {
        scheduler().arm(self.id, source, awaited.label(tag))
    }

    #[inline(always)]
    pub fn on_queue(&self, queue: &Queue, awaited: Awaited, tag: u32) -> TicketId {
        self.arm(Source::Queue(queue.id()), awaited, tag)
    }

    #[inline(always)]
    pub fn on_timer(&self, deadline: Instant, awaited: Awaited, tag: u32) {
        self.arm(Source::Timer(deadline), awaited, tag);
    }

    /// Fires with [`Self::DEADLINE`].
    #[inline(always)]
    pub fn until(&self, deadline: Option<Instant>) {
        deadline.inspect(|&deadline| self.on_timer(deadline, Awaited::Timer, Self::DEADLINE));
    }

    /// Like [`Self::until`], but it cannot hide a deadlock.
    pub fn weakly_until(&self, deadline: Instant) {
        self.arm(Source::WeakTimer(deadline), Awaited::Timer, Self::DEADLINE);
    }

    /// Like [`Self::weakly_until`], but in place of a deadlock it fires early, with [`Self::DEADLOCKED`].
    pub fn softly_until(&self, deadline: Instant) {
        self.weakly_until(deadline);
        self.on_deadlock();
    }

    pub fn on_deadlock(&self) {
        self.on_queue(&deadlock::SOFT_WAITERS, Awaited::Hidden, Self::DEADLOCKED);
    }

    /// The descriptor must have been seen not ready. See `Poller::watch` for `watched_before`.
    #[inline(always)]
    pub fn on_descriptor(&self, fd: RawFd, direction: Direction, watched_before: bool) -> Result<()> {
        let watched = scheduler().driver.watch(fd, direction, watched_before);
        watched.map_err(|error| errors::poller_failed(&error))?;
        self.arm(Source::Descriptor(fd, direction), Awaited::Descriptor(fd, direction), 0);
        Ok(())
    }

    /// Without us, a signal would cut short the main script's sleep. Event loops that run in a Fiber rely on the same.
    pub fn heeds_signals() -> bool {
        super::is_main() || engine::is_in_fiber()
    }

    /// Fires with [`Self::SIGNAL`] when a signal handler has run, if [`Self::heeds_signals`]. A call that waits again
    /// passes the same `seen`, so that a signal between two of its waits counts too.
    pub fn on_signal(&self, seen: &mut Seen) {
        if Self::heeds_signals() {
            self.on_queue(&switch::SIGNAL_WAITERS, Awaited::Hidden, Self::SIGNAL);
            let is_watched = |&(fd, is_old): &_| scheduler().driver.watch(fd, Direction::Read, is_old).is_ok();
            if let Some((fd, _)) = signals::next_echo().filter(is_watched) {
                self.arm(Source::Descriptor(fd, Direction::Read), Awaited::Hidden, Self::SIGNAL);
            }
            seen.catch_up().then(|| self.post(Self::SIGNAL));
        }
    }

    #[inline(always)]
    pub fn has_fired(&self, ticket: TicketId) -> bool {
        sched(|sched| sched.has_fired(ticket))
    }

    /// The tag of the next source to fire. A cancellation comes first, even if one has fired.
    #[inline(always)]
    pub fn park(&self) -> Result<u32> {
        loop {
            deliver_cancellation(self.task)?;
            let fired = sched(|sched| if sched.park(self.task, self.id) { None } else { sched.take_fired(self.id) });
            match fired {
                Some(label) => return Ok(label.tag),
                None => switch::away(self.task)?,
            }
        }
    }

    /// Parks once. A cancellation may end that early, but stays pending.
    pub(super) fn park_regardless(&self) {
        if sched(|sched| sched.park(self.task, self.id)) {
            away_regardless(self.task);
        }
    }

    /// Adds a token, which ends [`Self::park_or_token`] by settling in any way.
    #[inline(always)]
    pub fn on_token(&self, token: Option<&Target>) {
        match token {
            Some(token) if token.completion().is_settled() => self.post(Self::TOKEN),
            Some(token) => self.on_unsettled_token(token),
            None => {}
        }
    }

    /// For a token that has just been checked, which may cost a look at the clock.
    #[inline(always)]
    pub(super) fn on_unsettled_token(&self, token: &Target) {
        token.arm(self, Awaited::Token(token.object().id()), Self::TOKEN);
    }

    #[inline(always)]
    pub fn park_or_token(&self, token: Option<&Target>) -> Result<u32> {
        match (self.park()?, token) {
            (Self::TOKEN, Some(token)) => Err(token.abort_reason()),
            (tag, _) => Ok(tag),
        }
    }

    /// Adds a source that has already fired.
    pub fn post(&self, tag: u32) {
        let queue = Queue::new();
        self.on_queue(&queue, Awaited::Hidden, tag);
        queue.wake_all();
    }

    /// Lets another coroutine add sources. The lender must take it back before it drops the wait.
    pub fn lend(&self) -> LentWait {
        LentWait(self.id, self.task)
    }

    /// Lets the ready coroutines take one turn, with the sources still armed.
    pub fn pass_turn(&self) -> Result<()> {
        pass_turn(self.task)
    }

    /// Hands the wait to a dormant task, which starts when a source fires.
    pub(super) fn leave_to_dormant_task(self) {
        sched(|sched| {
            if !sched.park(self.task, self.id) {
                sched.wake(self.task);
                sched.end_wait(self.id);
            }
        });
        std::mem::forget(self);
    }
}

#[derive(Clone, Copy)]
pub struct LentWait(WaitId, TaskId);

impl LentWait {
    pub fn with(self, arm: impl FnOnce(&Wait)) {
        arm(&std::mem::ManuallyDrop::new(Wait { id: self.0, task: self.1 }));
    }
}

impl Drop for Wait {
    #[inline(always)]
    fn drop(&mut self) {
        sched(|sched| sched.end_wait(self.id));
    }
}

/// The rest of a [`Queue::wait`] that something else has interrupted. Also returns whether its ticket had fired.
#[cold]
fn finish_waiting(task: TaskId, ticket: TicketId, mut returned: Result<()>) -> (Result<()>, bool) {
    loop {
        let waited = returned.and_then(|()| deliver_cancellation(task));
        if waited.is_err() || scheduler().has_fired(ticket) {
            return (waited, scheduler().leave_queue(task, ticket));
        }
        scheduler().park_again(task, ticket);
        returned = switch::away(task);
    }
}

#[inline(always)]
fn waiting_task() -> Result<TaskId> {
    let task = current_task()?;
    if gate::can_switch() { Ok(task) } else { Err(gate::refusal()) }
}

#[inline(always)]
fn deliver_cancellation(task: TaskId) -> Result<()> {
    if sched(|sched| sched.is_cancel_due(task)) { Coroutine::of(task).deliver_cancellation() } else { Ok(()) }
}

#[inline(always)]
fn pass_turn(task: TaskId) -> Result<()> {
    let must_switch = sched(|sched| {
        let must_switch = !sched.is_cancel_due(task) && (sched.tick() | sched.has_ready());
        if must_switch {
            sched.enqueue(task);
        }
        must_switch
    });
    if must_switch {
        switch::away(task)?;
    } else if stall::is_watching() {
        stall::end_turn();
        stall::begin_turn();
    }
    deliver_cancellation(task)
}

/// `suspend()`: every ready coroutine gets one turn. Where no switch is possible it does nothing.
#[inline(always)]
pub fn yield_turn() -> Result<()> {
    let task = current_task()?;
    if gate::can_switch() { pass_turn(task) } else { Ok(()) }
}

/// Like [`yield_turn`], for cleanup that must finish: a cancellation stays pending. Returns false where no switch
/// is possible.
pub fn yield_regardless() -> bool {
    let Some(task) = RT.current.get().filter(|_| gate::can_switch()) else { return false };
    sched(|sched| sched.enqueue(task));
    away_regardless(task);
    true
}

/// For callers that cannot fail: what a signal handler throws meanwhile ends the script.
fn away_regardless(task: TaskId) {
    switch::away(task).unwrap_or_else(super::shutdown::escalate);
}

/// For a call that may wait but need not: whether it should yield anyway, because a timer, a descriptor or its own
/// cancellation is due.
#[inline(always)]
pub fn is_turn_over() -> bool {
    let Some(task) = RT.current.get() else { return false };
    let mut sched = scheduler();
    (sched.tick() || sched.has_overstayed() || sched.is_cancel_due(task)) && gate::can_switch()
}

/// Yields if [`is_turn_over`].
#[inline(always)]
pub fn checkpoint() -> Result<()> {
    #[cold]
    fn give_way() -> Result<()> {
        yield_turn()
    }
    if is_turn_over() { give_way() } else { Ok(()) }
}

/// Runs `section` with cancellation held back. An error in it wins, and the cancellation stays pending.
pub fn protect<R>(section: impl FnOnce() -> Result<R>) -> Result<R> {
    let coroutine = Coroutine::of(current_task()?);
    let result = coroutine.shielded(section)?;
    // A Fiber can carry the section into another coroutine.
    RT.current.get().filter(|_| !exception::is_pending() && gate::can_switch()).map_or(Ok(()), deliver_cancellation)?;
    Ok(result)
}
