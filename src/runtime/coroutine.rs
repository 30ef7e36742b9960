//! A coroutine's data, its creation and its cancellation. `lifecycle` runs it.

use std::{cell::Cell, mem, time::SystemTime};

use super::{
    Awaitable, Awaited, Completion, Context, RT, Scope, Wait, current_task, errors, gate, lifecycle, request, sched,
    scheduler, switch, worker::WorkerRef,
};
use crate::{
    native_class,
    reactor::{Instant, memory},
    sched::{State, TaskId},
    zend::{
        Arguments, Boxed, Callable, Class, Collector, Frame, Handle, Location, Native, Object, Result, Slot, Text,
        Trace, Value, WeakHandle, WeakSet, boxed, exception, state::Inheritance,
    },
};

/// What a coroutine does.
#[derive(Default)]
pub enum Body {
    #[default]
    Nothing,
    Call(Callable, Arguments),
    /// A job of ours on the given object. It runs even if it was cancelled before its start.
    Helper(fn(&Object) -> Result<Value>, Object),
}

/// Why a coroutine is cancelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// A call of `cancel()` or `dispose()`. A coroutine that cancels itself is not interrupted.
    Request,
    /// An error, a dropped scope or a shutdown.
    Event,
    /// A deadlock or the shutdown timeout, which break `protect()`.
    Force,
}

/// An owner that claims the coroutine's outcome, and is told when there is one.
#[derive(Clone)]
pub struct Supervisor {
    pub owner: Object,
    pub key: u64,
}

/// What most coroutines never need.
#[derive(Default)]
pub(super) struct Extras {
    /// Where the chains of the cancellations that it has met ended at the time. Its own is left out while it is
    /// that end itself.
    chain_ends: Option<WeakSet>,
    pub context: Option<Handle<Context>>,
    pub finally: Vec<Callable>,
    pub stand_in: Option<Object>,
    pub grants: Vec<super::relations::Grant>,
    /// Ends its current wait without cancelling it.
    pub interruption: Option<(Object, bool)>,
    /// An exception that was thrown in place of the cancellation.
    pub disguised_cancellation: Option<Object>,
}

#[derive(Default)]
pub struct Coroutine {
    pub completion: Completion,
    pub(super) task: Cell<Option<TaskId>>,
    pub(super) worker: Cell<Option<WorkerRef>>,
    pub(super) body: Slot<Body>,
    pub(super) inheritance: Slot<Inheritance>,
    pub(super) extras: Slot<Option<Boxed<Extras>>>,
    pub(super) cancellation: Slot<Option<Object>>,
    pub(super) supervisor: Slot<Option<Supervisor>>,
    /// A [`Location`] without its padding, which would put the object in a larger size class.
    spawn_file: Option<Text>,
    spawn_line: u32,
    pub(super) born_at: Instant,
    pub(super) started: Cell<bool>,
    /// Its body has returned, and it is only cleaning up.
    pub(super) ending: Cell<bool>,
    cancel_requested: Cell<bool>,
    /// Its cancellation came with a previous exception.
    reason_has_cause: Cell<bool>,
    pub(super) cancelled_itself: Cell<bool>,
    /// It outlasted the shutdown timeout: every further wait unwinds it.
    doomed: Cell<bool>,
}

impl Native for Coroutine {
    const HAS_DESTRUCTOR: bool = true;

    native_class!();

    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.completion).visit(&self.extras).visit(&self.cancellation);
    }

    fn destruct(this: &Handle<Self>) -> Result<()> {
        lifecycle::report_if_unread(this)
    }
}

impl Trace for Extras {
    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.context).visit(&self.finally).visit(&self.stand_in);
        collector.visit(&self.disguised_cancellation).visit(&self.chain_ends);
    }
}

impl Awaitable for Coroutine {
    #[inline(always)]
    fn completion(&self) -> &Completion {
        &self.completion
    }
}

impl Coroutine {
    /// About so many fit the CPU's cache.
    pub const CACHED: usize = 4096;

    #[inline(always)]
    pub(super) fn of(task: TaskId) -> Handle<Self> {
        // SAFETY: rule 1.
        unsafe { WeakHandle::from_address(sched(|sched| sched.owner(task))).upgrade() }
    }

    /// Takes the address of the object, which follows the data.
    #[inline(always)]
    pub fn prefetch(object: usize) {
        memory::prefetch(object - size_of::<Self>(), size_of::<Self>() + 64);
    }

    /// For a task that has not started. It counts no reference, whose release could start the collector.
    pub(super) fn is_helper(task: TaskId) -> bool {
        let owner = WeakHandle::<Self>::from_address(sched(|sched| sched.owner(task)));
        // SAFETY: rule 1.
        unsafe { owner.peek() }.body.with(|body| matches!(body, Body::Helper(..)))
    }

    #[inline(always)]
    pub fn current() -> Result<Handle<Self>> {
        current_task().map(Self::of)
    }

    pub fn main() -> Result<Handle<Self>> {
        current_task().map(|current| Self::of(RT.main.get().unwrap_or(current)))
    }

    /// Every unfinished coroutine, oldest first.
    pub fn all() -> Vec<Handle<Self>> {
        let mut all = Self::all_with_dormant();
        all.retain(|coroutine| coroutine.state() != Some(State::Dormant));
        all
    }

    pub(super) fn all_with_dormant() -> Vec<Handle<Self>> {
        sched(|sched| sched.tasks()).into_iter().map(Self::of).collect()
    }

    /// Queues a coroutine that `Scope::prepare` made.
    #[inline(always)]
    pub fn start(&self) {
        self.task.get().inspect(|&task| sched(|sched| sched.start(task)));
    }

    pub fn spawned_at(&self) -> Location {
        Location { file: self.spawn_file.clone(), line: self.spawn_line }
    }

    pub fn supervise(&self, supervisor: Supervisor) {
        self.supervisor.set(Some(supervisor));
    }

    /// Lets `exception` stand for the cancellation that was just delivered: if it escapes, that is no error.
    pub fn disguise_cancellation(&self, exception: &Object) {
        drop(self.with_extras(|extras| extras.disguised_cancellation.replace(exception.clone())));
    }

    pub(super) fn is_disguise(&self, thrown: &Object) -> bool {
        self.extras_match(|extras| extras.disguised_cancellation.as_ref() == Some(thrown))
    }

    /// Queues `body` in the current coroutine's scope.
    #[inline(always)]
    pub fn spawn(body: Body) -> Result<Handle<Self>> {
        let spawner = current_task()?;
        let (coroutine, task) = Self::create(body)?;
        let mut sched = scheduler();
        if let Some(scope) = sched.scope_of(spawner).or_else(|| sched.scope_of(RT.main.get()?)) {
            sched.join_scope(task, scope);
        }
        sched.start(task);
        Ok(coroutine)
    }

    /// A helper that starts when a source that `arm` adds fires. Until then it keeps nothing alive.
    pub fn dormant(body: Body, arm: impl FnOnce(&Wait) -> Result<()>) -> Result<Handle<Self>> {
        current_task()?;
        let (coroutine, task) = Self::create(body)?;
        let wait = Wait::of(task);
        let armed = arm(&wait);
        wait.leave_to_dormant_task();
        armed.inspect_err(|_| coroutine.dismiss()).map(|()| coroutine)
    }

    /// Withdraws a helper that is still dormant.
    pub fn dismiss(&self) {
        if let Some(task) = self.task.get().filter(|&task| sched(|sched| sched.state(task)) == State::Dormant) {
            drop(lifecycle::remove(task));
            self.body.set(Body::Nothing);
        }
    }

    /// A dormant coroutine in no scope. The runtime must have started.
    #[inline(always)]
    pub(super) fn create(body: Body) -> Result<(Handle<Self>, TaskId)> {
        let doomed = request::admit_coroutine()?;
        let born_at = Instant::roughly_now();
        let coroutine = Self::register(
            #[inline(always)]
            || {
                let Location { file: spawn_file, line: spawn_line } = Location::here();
                let (body, inheritance) = (Slot::new(body), Slot::new(Inheritance::capture()));
                Self { born_at, spawn_file, spawn_line, body, inheritance, ..Self::default() }
            },
        );
        let task = sched(|sched| sched.create(coroutine.downgrade().address()));
        coroutine.task.set(Some(task));
        super::relations::inherit_grants(&coroutine);
        if doomed {
            coroutine.doom();
        }
        Ok((coroutine, task))
    }

    /// Makes the object, with the runtime's reference (rule 1). That reference also means that it is no garbage.
    #[inline(always)]
    pub(super) fn register(make: impl FnOnce() -> Self) -> Handle<Self> {
        let coroutine = Handle::build(make);
        coroutine.as_object().set_destructible(false);
        coroutine.as_object().set_collectable(false);
        mem::forget(coroutine.clone());
        coroutine
    }

    /// A finished coroutine that only holds an error, and reports it unless somebody reads it.
    pub(super) fn holding(error: Object) -> Handle<Self> {
        let holder = Handle::new(Self::default());
        holder.completion.settle(Err(error));
        request::note_failure();
        holder
    }

    #[inline]
    pub(super) fn with_extras<R>(&self, work: impl FnOnce(&mut Extras) -> R) -> R {
        self.extras.with(|extras| work(extras.get_or_insert_with(|| boxed(Extras::default()))))
    }

    /// Like [`Self::with_extras`], but makes none.
    #[inline(always)]
    pub(super) fn in_extras<R>(&self, work: impl FnOnce(&mut Extras) -> Option<R>) -> Option<R> {
        self.extras.with(|extras| work(extras.as_mut()?))
    }

    #[inline(always)]
    pub(super) fn extras_match(&self, test: impl FnOnce(&Extras) -> bool) -> bool {
        self.in_extras(|extras| Some(test(extras))) == Some(true)
    }

    pub fn cancel(&self, reason: &Object, cause: Cause) {
        let Some(task) = self.task.get().filter(|_| cause == Cause::Force || !self.ending.get()) else { return };
        self.cancel_requested.set(true);
        let by_itself = cause == Cause::Request && RT.current.get() == Some(task) && gate::can_switch();
        let behind_interruption = self.in_extras(|extras| {
            extras.interruption.as_mut().map(|(_, was_cancelled)| mem::replace(was_cancelled, true))
        });
        let has_reason = self.cancelled_itself.get()
            || behind_interruption.unwrap_or_else(|| sched(|sched| sched.is_cancel_pending(task)));
        let replaced = (cause == Cause::Force || !has_reason).then(|| {
            let earlier = self.cancellation.with(|own| own.replace(reason.clone()));
            let earlier_end = earlier.clone().filter(|_| !self.reason_has_cause.get());
            let end = exception::previous_of(reason).and_then(|next| exception::links(&next).last());
            self.reason_has_cause.set(end.is_some());
            (earlier, [earlier_end, end])
        });
        if by_itself {
            self.cancelled_itself.set(true);
        } else {
            sched(|sched| sched.cancel(task, cause == Cause::Force));
        }
        replaced.iter().flat_map(|(_, ends)| ends).flatten().for_each(|end| self.note_chain_end(end));
    }

    /// Remembers how long a cancellation's chain is before the engine can append to it.
    pub(super) fn note_thrown(thrown: &Object) {
        let Some(caller) = RT.current.get().filter(|_| !errors::is_error(thrown)).map(Self::of) else { return };
        if caller.cancellation.with(|own| own.as_ref() != Some(thrown)) {
            exception::links(thrown).last().inspect(|end| caller.note_chain_end(end));
        }
    }

    fn note_chain_end(&self, end: &Object) {
        let ends = self.in_extras(|extras| extras.chain_ends.clone()).unwrap_or_else(WeakSet::new);
        self.with_extras(|extras| _ = extras.chain_ends.get_or_insert_with(|| ends.clone()));
        ends.insert(end);
    }

    pub(super) fn is_chain_end(&self, link: &Object) -> bool {
        (!self.reason_has_cause.get() && self.cancellation.with(|own| own.as_ref() == Some(link)))
            || self.in_extras(|extras| extras.chain_ends.clone()).is_some_and(|ends| ends.contains(link))
    }

    /// Makes a cancellation that was just delivered pending again.
    pub(super) fn defer_cancellation(&self, reason: Object) {
        self.cancel(&reason, Cause::Event);
    }

    /// For a call that was interrupted too late to fail: its cancellation comes at the next wait, a token that fired
    /// is forgotten, and anything else is still thrown.
    pub fn postpone(&self, interruption: Object) -> Result<()> {
        match interruption {
            _ if self.is_disguise(&interruption) => self.defer_cancellation(self.cancellation()),
            thrown if !errors::is_cancellation(&thrown) => return Err(thrown),
            thrown if thrown == self.cancellation() => self.defer_cancellation(thrown),
            _ => {}
        }
        Ok(())
    }

    /// Unwinds it past every `catch`.
    pub(super) fn doom(&self) {
        self.cancel(&exception::graceful_exit(), Cause::Force);
        self.doomed.set(true);
    }

    /// Makes its current wait fail with `exception`, even inside `protect()`.
    pub fn interrupt(&self, exception: Object) {
        let Some(task) = self.task.get() else { return };
        let was_cancelled = sched(|sched| sched.is_cancel_pending(task));
        self.with_extras(|extras| _ = extras.interruption.get_or_insert((exception, was_cancelled)));
        sched(|sched| sched.cancel(task, true));
    }

    /// The call that an interruption was meant for has ended without it.
    #[inline]
    pub fn forget_interruption(&self) {
        if let Some((_, was_cancelled)) = self.in_extras(|extras| extras.interruption.take()) {
            self.resume_cancellation(was_cancelled);
        }
    }

    fn resume_cancellation(&self, is_cancelled: bool) {
        let Some(task) = self.task.get() else { return };
        sched(|sched| {
            sched.clear_cancel(task);
            is_cancelled.then(|| sched.cancel(task, self.doomed.get()));
        });
    }

    /// Lets the main script wait again after its own end.
    pub(super) fn pardon(&self) {
        self.doomed.set(false);
        self.task.get().inspect(|&task| sched(|sched| sched.clear_cancel(task)));
    }

    /// Fails with the cancellation that is due.
    #[cold]
    pub(super) fn deliver_cancellation(&self) -> Result<()> {
        // Thrown over an error that is on its way out, a cancellation would bury it.
        let is_unwinding = exception::is_pending() && !self.doomed.get();
        if !self.task.get().is_some_and(|task| !is_unwinding && sched(|sched| sched.take_cancel(task))) {
            return Ok(());
        }
        if let Some((interruption, was_cancelled)) = self.in_extras(|extras| extras.interruption.take()) {
            self.resume_cancellation(was_cancelled);
            return Err(interruption);
        }
        let reason = self.cancellation();
        if self.doomed.get() {
            self.cancel(&exception::unwind_exit(), Cause::Force);
        }
        Err(reason)
    }

    pub(super) fn cancellation(&self) -> Object {
        self.cancellation.get().unwrap_or_else(errors::coroutine_cancelled)
    }

    pub fn shielded<R>(&self, section: impl FnOnce() -> R) -> R {
        self.task.get().inspect(|&task| sched(|sched| sched.raise_shield(task)));
        let result = section();
        self.task.get().inspect(|&task| sched(|sched| sched.lower_shield(task)));
        result
    }

    pub fn prioritize(&self) {
        self.task.get().inspect(|&task| sched(|sched| sched.prioritize(task)));
    }

    /// Runs `callback` when the coroutine ends, or now if it has.
    pub fn finally(this: &Handle<Self>, callback: Callable) -> Result<()> {
        if this.completion.is_settled() {
            return callback.call(&[this.clone().into()]).map(drop);
        }
        this.with_extras(|extras| extras.finally.push(callback));
        Ok(())
    }

    #[inline(always)]
    pub fn current_context() -> Result<Handle<Context>> {
        let task = current_task()?;
        let owner = WeakHandle::from_address(sched(|sched| sched.owner(task)));
        // SAFETY: rule 1; the running task outlives the call.
        Ok(Self::context(unsafe { owner.peek() }))
    }

    #[inline(always)]
    pub fn context(this: &Handle<Self>) -> Handle<Context> {
        #[cold]
        fn create(this: &Handle<Coroutine>) -> Handle<Context> {
            this.as_object().set_collectable(true);
            let context = Context::create(None);
            this.with_extras(|extras| extras.context.insert(context).clone())
        }
        this.in_extras(|extras| extras.context.clone()).unwrap_or_else(|| create(this))
    }

    /// A Fiber that never runs, for code that wants one only as a key.
    pub fn stand_in_fiber(&self) -> Result<Object> {
        let existing = self.with_extras(|extras| extras.stand_in.clone());
        let fiber = existing.map_or_else(|| Class::fiber().instantiate(), Ok)?;
        Ok(self.with_extras(|extras| extras.stand_in.get_or_insert_with(|| fiber.clone()).clone()))
    }

    pub fn scope(&self) -> Option<Handle<Scope>> {
        self.task.get().and_then(|task| sched(|sched| sched.scope_of(task))).map(Scope::of)
    }

    pub fn is_started(&self) -> bool {
        self.started.get()
    }

    pub fn is_cancel_requested(&self) -> bool {
        self.cancel_requested.get()
    }

    /// Whether its cancellation has been thrown into it.
    pub fn has_met_cancellation(&self) -> bool {
        self.cancel_requested.get() && self.task.get().is_some_and(|task| !sched(|sched| sched.is_cancel_pending(task)))
    }

    /// `None` once it has finished.
    pub fn state(&self) -> Option<State> {
        self.task.get().filter(|_| !self.completion.is_settled()).map(|task| sched(|sched| sched.state(task)))
    }

    /// Its innermost frame, if it has started and not ended.
    pub fn frame(&self) -> Option<Frame> {
        match self.task.get()? {
            task if Some(task) == RT.current.get() => Frame::current(),
            task if Some(task) == RT.main.get() => switch::main_frame(),
            _ => self.worker.get()?.frame(),
        }
    }

    /// Where it is waiting.
    pub fn suspended_at(&self) -> Location {
        Location::of(self.frame().filter(|_| self.task.get() != RT.current.get()))
    }

    pub fn innermost_place(&self) -> Location {
        Location::of(self.frame())
    }

    pub fn is_main(&self) -> bool {
        self.task.get().is_some() && self.task.get() == RT.main.get()
    }

    /// Each source that it waits for: the kind, the target, and the deadline in Unix seconds.
    pub fn awaiting(&self) -> Vec<(String, Value, Option<f64>)> {
        let tickets = self.task.get().map(|task| sched(|sched| sched.awaited_by(task))).unwrap_or_default();
        let (now, since_epoch) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let describe = |(ticket, deadline): (_, Option<Instant>)| {
            let (kind, target) = Awaited::describe(sched(|sched| sched.label(ticket)))?;
            Some((kind, target, deadline.map(|deadline| (since_epoch + deadline.since(now)).as_secs_f64())))
        };
        tickets.into_iter().filter_map(describe).collect()
    }
}
