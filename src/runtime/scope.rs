//! A scope's life: open, ending, closed. Also the way of an error up the tree.

use std::{cell::Cell, collections::VecDeque, mem, time::Duration};

use super::{
    Awaited, Body, Cause, Context, Coroutine, Enlistment, Queue, RT, Target, Wait, completion, current_task, errors,
    lifecycle, request, sched, shutdown,
};
use crate::{
    native_class,
    reactor::Instant,
    sched::{Owner, ScopeId, TaskId},
    zend::{Callable, Collector, Handle, Native, Object, Result, Slot, Value, WeakHandle, exception},
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Open,
    /// Cancelled or disposed, with coroutines still running.
    Ending,
    Closed,
}

#[derive(Default)]
pub struct Scope {
    id: Cell<Option<ScopeId>>,
    phase: Cell<Phase>,
    /// Dropping it leaves its coroutines running, as zombies.
    pub is_safe: Cell<bool>,
    is_cancelled: Cell<bool>,
    /// Set once its coroutines have really been cancelled.
    reason: Slot<Option<Object>>,
    on_request: Cell<bool>,
    /// The user has dropped it, and the runtime holds it until it is done.
    is_adopted: Cell<bool>,
    changed: Queue,
    /// Tagged with the ids of the objects to tell of a cancellation.
    dependents: Queue,
    /// Calls inside either wait, also those that are woken and yet to run.
    awaiters: Cell<u32>,
    awaiter_gave_up: Cell<bool>,
    /// Holders of the errors that are meant for those calls.
    failures: Slot<VecDeque<Handle<Coroutine>>>,
    pub handler: Slot<Option<Callable>>,
    pub child_handler: Slot<Option<Callable>>,
    finally: Slot<Vec<Callable>>,
    context: Slot<Option<Handle<Context>>>,
    timer: Slot<Option<(Handle<Coroutine>, Instant)>>,
}

impl Native for Scope {
    const HAS_DESTRUCTOR: bool = true;

    native_class!();

    /// While it has work, its callbacks count as held from outside. One that captures the scope then keeps it,
    /// and the collector cannot cancel running coroutines at a random moment.
    fn trace(&self, collector: &mut Collector) {
        if !self.has_tasks() {
            collector.visit(&self.reason).visit(&self.failures).visit(&self.context);
            collector.visit(&self.handler).visit(&self.child_handler).visit(&self.finally);
        }
    }

    fn destruct(this: &Handle<Self>) -> Result<()> {
        if this.id.get().is_none() || Self::is_global(this) {
            return Ok(());
        }
        if this.is_safe.get() {
            Self::dispose_safely(this);
        } else {
            Self::cancel(
                this,
                || errors::cancellation("Scope is being disposed due to object destruction"),
                Cause::Event,
            );
        }
        if this.has_tasks() && !this.is_adopted.replace(true) {
            mem::forget(this.clone());
        }
        Ok(())
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        self.id.get().inspect(|&id| sched(|sched| sched.remove_scope(id)));
    }
}

impl Scope {
    pub(super) fn of_owner(owner: Owner) -> Handle<Self> {
        // SAFETY: rule 2.
        unsafe { WeakHandle::from_address(owner).upgrade() }
    }

    pub(super) fn of(id: ScopeId) -> Handle<Self> {
        Self::of_owner(sched(|sched| sched.scope_owner(id)))
    }

    /// Puts a new scope in the tree. Does nothing the second time.
    pub fn open(this: &Handle<Self>, parent: Option<&Handle<Self>>) -> Result<()> {
        current_task()?;
        if this.id.get().is_none() {
            let parent_id = parent.and_then(|parent| parent.id.get());
            this.id.set(Some(sched(|sched| sched.new_scope(this.downgrade().address(), parent_id))));
            this.is_safe.set(parent.is_some_and(|parent| parent.is_safe.get()));
        }
        Ok(())
    }

    pub fn child_of(parent: &Handle<Self>) -> Result<Handle<Self>> {
        let child = Handle::new(Self::default());
        Self::open(&child, Some(parent))?;
        // It would be a way round the parent's refusal of new work.
        if parent.phase.get() != Phase::Open && !parent.contains_current()? {
            child.is_cancelled.set(parent.is_cancelled());
            Self::dispose_safely(&child);
        }
        Ok(child)
    }

    pub(super) fn new_global(main: TaskId) -> Handle<Self> {
        let scope = Handle::new(Self::default());
        scope.is_safe.set(true);
        let id = sched(|sched| sched.new_scope(scope.downgrade().address(), None));
        sched(|sched| sched.join_scope(main, id));
        scope.id.set(Some(id));
        scope
    }

    pub fn global() -> Result<Handle<Self>> {
        current_task()?;
        Ok(RT.global_scope.get().expect("a started runtime has a global scope"))
    }

    fn is_global(this: &Handle<Self>) -> bool {
        RT.global_scope.with(|global| global.as_ref() == Some(this))
    }

    pub fn current() -> Result<Handle<Self>> {
        let task = current_task()?;
        sched(|sched| sched.scope_of(task)).map_or_else(Self::global, |id| Ok(Self::of(id)))
    }

    pub fn parent(&self) -> Option<Handle<Self>> {
        self.id.get().and_then(|id| sched(|sched| sched.parent_scope(id))).map(Self::of)
    }

    pub fn children(&self) -> Vec<Handle<Self>> {
        let ids: Vec<_> = sched(|sched| self.id.get().into_iter().flat_map(|id| sched.child_scopes(id)).collect());
        ids.into_iter().map(Self::of).collect()
    }

    pub fn has_tasks(&self) -> bool {
        self.id.get().is_some_and(|id| sched(|sched| sched.has_tasks(id)))
    }

    pub fn has_several_tasks(&self) -> bool {
        self.members().len() > 1 || self.children().iter().any(|child| child.has_tasks())
    }

    pub fn is_closed(&self) -> bool {
        self.phase.get() == Phase::Closed
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.get()
    }

    fn contains_current(&self) -> Result<bool> {
        let task = current_task()?;
        Ok(self.id.get().is_some_and(|id| sched(|sched| sched.is_within(task, id))))
    }

    #[inline(always)]
    pub fn spawn(&self, body: Body) -> Result<Handle<Coroutine>> {
        self.prepare(body).inspect(|coroutine| coroutine.start())
    }

    /// Adds a coroutine that the caller must start. Once the scope is ending, only its own coroutines may add work.
    #[inline(always)]
    pub fn prepare(&self, body: Body) -> Result<Handle<Coroutine>> {
        if self.phase.get() != Phase::Open && !self.contains_current()? {
            return Err(errors::misuse("Cannot spawn a coroutine in a closed scope"));
        }
        self.admit(body)
    }

    /// For callbacks that must run whatever has become of the scope.
    pub fn spawn_regardless(&self, body: Body) -> Result<Handle<Coroutine>> {
        self.admit(body).inspect(|coroutine| coroutine.start())
    }

    #[inline(always)]
    fn admit(&self, body: Body) -> Result<Handle<Coroutine>> {
        current_task()?;
        let (coroutine, task) = Coroutine::create(body)?;
        self.id.get().inspect(|&id| sched(|sched| sched.join_scope(task, id)));
        Ok(coroutine)
    }

    /// Has `Awaitable::on_scope_cancelled` called on `dependent`, unless the enlistment is dropped first.
    pub fn enlist(&self, dependent: &Object) -> Enlistment {
        self.dependents.enlist(dependent.id())
    }

    /// Cancels every coroutine under it, zombies too. `reason` is made only if somebody will see it.
    pub fn cancel(this: &Handle<Self>, reason: impl FnOnce() -> Object, cause: Cause) {
        // Only a request interrupts a cleanup that is already running.
        let scopes = Self::begin_ending(this, |scope| cause == Cause::Request || !scope.reason.is_some());
        let reason = this.has_tasks().then(reason);
        for scope in scopes.iter().filter(|scope| cause == Cause::Request || scope.has_tasks()) {
            while let Some(id) = scope.dependents.fire_first() {
                Object::with_id(id).inspect(completion::tell_scope_cancelled);
            }
        }
        for scope in scopes.iter().filter(|scope| scope.has_tasks()) {
            scope.on_request.update(|earlier| earlier || cause == Cause::Request);
            let members: Vec<_> = scope.members().into_iter().map(Coroutine::of).collect();
            if let Some(reason) = &reason {
                scope.reason.get_or_insert_with(|| reason.clone());
                members.iter().for_each(|member| member.cancel(reason, cause));
            }
        }
        scopes.iter().for_each(Self::review);
    }

    /// `cancel()` marks even a scope that had nothing to cancel.
    pub fn mark_cancelled(&self) {
        self.is_cancelled.set(self.is_cancelled.get() || !self.is_closed());
    }

    /// Ends the scope and lets its coroutines run on as zombies.
    pub fn dispose_safely(this: &Handle<Self>) {
        let scopes = Self::begin_ending(this, |scope| scope.phase.get() == Phase::Open);
        for task in scopes.iter().flat_map(|scope| scope.members()) {
            sched(|sched| sched.make_zombie(task));
        }
        scopes.iter().for_each(Self::review);
        Self::review_all(sched(|sched| sched.take_emptied_scopes()).unwrap_or_default());
    }

    pub(super) fn members(&self) -> Vec<TaskId> {
        sched(|sched| self.id.get().into_iter().flat_map(|id| sched.members(id)).collect())
    }

    /// Stops new work in the subtree and returns its scopes, children first.
    fn begin_ending(this: &Handle<Self>, enter: impl Fn(&Self) -> bool) -> Vec<Handle<Self>> {
        // SAFETY: rule 2.
        let enter = |owner| unsafe { enter(WeakHandle::<Self>::from_address(owner).peek()) };
        let ids = this.id.get().map(|root| sched(|sched| sched.subtree(root, enter))).unwrap_or_default();
        let scopes: Vec<_> = ids.into_iter().map(Self::of).collect();
        for scope in scopes.iter().filter(|scope| scope.phase.get() == Phase::Open) {
            scope.phase.set(Phase::Ending);
            scope.is_cancelled.update(|earlier| earlier || scope.has_tasks());
        }
        scopes
    }

    pub fn cancel_after(this: &Handle<Self>, delay: Duration) -> Result<()> {
        let deadline = Instant::now() + delay;
        if !this.has_tasks() || this.timer.get().is_some_and(|(_, earlier)| earlier <= deadline) {
            return Ok(());
        }
        let expire = |scope: &Object| {
            let reason = || errors::cancellation("Scope has been disposed due to timeout");
            Handle::downcast(scope).inspect(|scope| Self::cancel(scope, reason, Cause::Request));
            Ok(Value::NULL)
        };
        this.stop_timer();
        let timer = Coroutine::dormant(Body::Helper(expire, this.as_object().clone()), |wait| {
            wait.until(Some(deadline));
            Ok(())
        })?;
        this.timer.set(Some((timer, deadline)));
        Ok(())
    }

    fn stop_timer(&self) {
        self.timer.take().inspect(|(timer, _)| timer.dismiss());
    }

    pub(super) fn review_all(owners: Vec<Owner>) {
        owners.into_iter().map(Self::of_owner).collect::<Vec<_>>().iter().for_each(Self::review);
    }

    /// Acts on a change of phase or of work: wakes awaiters, closes, runs `finally`, and at last leaves the tree.
    fn review(this: &Handle<Self>) {
        this.changed.wake_all();
        if this.has_tasks() || (this.phase.get() == Phase::Open && !this.timer.is_some()) {
            return;
        }
        // The work that `disposeAfterTimeout()` was waiting for is done.
        if this.phase.get() == Phase::Open {
            return Self::cancel(this, errors::scope_cancelled, Cause::Event);
        }
        this.phase.set(Phase::Closed);
        this.stop_timer();
        if this.finally.with(|callbacks| !callbacks.is_empty())
            && this.spawn_regardless(Body::Helper(Self::run_finally, this.as_object().clone())).is_ok()
        {
            return;
        }
        this.id.get().inspect(|&id| sched(|sched| sched.detach_scope(id)));
        if this.is_adopted.take() {
            // SAFETY: this is the reference that `destruct` forgot.
            drop(unsafe { this.downgrade().into_owned() });
        }
    }

    fn run_finally(scope: &Object) -> Result<Value> {
        let callbacks = Handle::<Self>::downcast(scope).map(|scope| scope.finally.take()).unwrap_or_default();
        lifecycle::call_protected(callbacks, scope)
    }

    /// Runs `callback` when the scope closes, or now if it has.
    pub fn finally(this: &Handle<Self>, callback: Callable) -> Result<()> {
        if this.is_closed() {
            return callback.call(&[this.clone().into()]).map(drop);
        }
        this.finally.with(|callbacks| callbacks.push(callback));
        Ok(())
    }

    /// After a fatal error no destructor runs, but `finally` callbacks still should.
    pub(super) fn close_all() {
        let scopes: Vec<_> = sched(|sched| sched.scope_owners()).into_iter().map(Self::of_owner).collect();
        for scope in scopes.iter().filter(|scope| scope.finally.with(|callbacks| !callbacks.is_empty())) {
            Self::cancel(scope, errors::scope_cancelled, Cause::Request);
        }
    }

    /// Its context. Those of its ancestors are made too, so that look-ups can follow plain links.
    pub fn context(this: &Handle<Self>) -> Handle<Context> {
        this.context.get().unwrap_or_else(|| {
            let line =
                std::iter::successors(Some(this.clone()), |scope| scope.parent().filter(|_| !scope.context.is_some()));
            let link = |parent, scope: Handle<Self>| Some(scope.context.get_or_insert_with(|| Context::create(parent)));
            line.collect::<Vec<_>>().into_iter().rev().fold(None, link).expect("the line starts with this scope")
        })
    }

    /// Offers an unclaimed error to each scope up the tree. If none takes it, it stays with its `holder`.
    pub fn route_error(start: Option<Handle<Self>>, origin: &Handle<Coroutine>, mut holder: Handle<Coroutine>) {
        let (mut next, mut from_below) = (start, false);
        while let Some(scope) = next {
            next = scope.parent();
            let handlers = [scope.child_handler.get().filter(|_| from_below), scope.handler.get()];
            for handler in handlers.into_iter().flatten() {
                let Err(error) = holder.completion.read() else { return };
                let arguments = [scope.clone().into(), origin.clone().into(), error.into()];
                match handler.call(&arguments).map_err(shutdown::absorb_exit) {
                    Err(thrown) if errors::is_error(&thrown) => holder = Coroutine::holding(thrown),
                    _ => return,
                }
            }
            if Self::is_global(&scope) || holder.completion.is_abandoned() {
                return;
            }
            if scope.awaiters.get() > 0 {
                scope.failures.with(|failures| failures.push_back(holder.clone()));
                scope.changed.wake_all();
                next = None;
            } else if scope.awaiter_gave_up.get() {
                holder.completion.mark_abandoned();
                next = None;
            }
            if scope.phase.get() == Phase::Open {
                Self::cancel(&scope, errors::scope_cancelled, Cause::Event);
            }
            from_below = true;
        }
    }

    fn take_failure(&self) -> Option<Object> {
        std::iter::from_fn(|| self.failures.with(VecDeque::pop_front))
            .find_map(|holder| holder.completion.take_unread_failure())
    }

    /// Waits until no active coroutine is left in the subtree. An error or a cancellation ends the wait at once.
    pub fn await_completion(this: &Handle<Self>, token: Option<&Target>) -> Result<()> {
        let (was_closed, was_ending) = (this.is_closed(), this.phase.get() == Phase::Ending);
        Self::wait_until(this, token, || {
            this.take_failure().map_or(Ok(()), Err)?;
            match this.reason.get().filter(|_| !was_closed) {
                Some(reason) => {
                    let reason = if was_ending { errors::cancellation("The scope has been cancelled") } else { reason };
                    this.on_request.get().then(|| request::excuse(&reason));
                    Err(reason)
                }
                None => Ok(!this.id.get().is_some_and(|id| sched(|sched| sched.has_active_tasks(id)))),
            }
        })
    }

    /// Waits until nothing at all is left, giving each error to `handler` or throwing it.
    pub fn await_after_cancellation(
        this: &Handle<Self>,
        handler: Option<&Callable>,
        token: Option<&Target>,
    ) -> Result<()> {
        if this.phase.get() == Phase::Open {
            return Err(errors::misuse("Attempt to await a Scope that has not been cancelled"));
        }
        Self::wait_until(this, token, || {
            while let Some(error) = this.take_failure() {
                let Some(handler) = handler else { return Err(error) };
                handler.call(&[error.into(), this.clone().into()])?;
            }
            exception::check().map(|()| !this.has_tasks())
        })
    }

    fn wait_until(this: &Handle<Self>, token: Option<&Target>, is_done: impl Fn() -> Result<bool>) -> Result<()> {
        if this.contains_current()? {
            let message =
                "Cannot await completion of scope from a coroutine that belongs to the same scope or its children";
            return Err(errors::misuse(message));
        }
        let wait_for_change = || {
            Target::check(token)?;
            let wait = Wait::new()?;
            wait.on_queue(&this.changed, Awaited::object(this.as_object()), 0);
            wait.on_token(token);
            wait.park_or_token(token)
        };
        this.awaiters.update(|count| count + 1);
        this.awaiter_gave_up.set(false);
        let result = loop {
            match is_done().and_then(|done| if done { Ok(true) } else { wait_for_change().map(|_| false) }) {
                Ok(false) => {}
                result => break result.map(drop),
            }
        };
        this.awaiters.update(|count| count - 1);
        this.awaiter_gave_up.set(result.is_err() && token.is_some_and(|token| token.completion().is_settled()));
        result
    }
}
