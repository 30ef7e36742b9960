//! `TaskGroup`, and `TaskSet`, which is the same but forgets each task that it has delivered.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::{BTreeMap, VecDeque},
};

use super::{
    future::{Future, Origin},
    interfaces::{AWAITABLE, CANCEL},
};
use crate::{
    functions,
    runtime::{
        self, Awaitable, Awaited, Body, Cause, Completion, Coroutine, Enlistment, Permits, Queue, Scope, Supervisor,
        errors,
    },
    sync::Roster,
    zend::{
        Array, ArrayKey, Call, Callable, Class, ClassBuilder, Collector, Function, Handle, Native, NativeClass, Object,
        Result, Sequence, Slot, Value, exception,
    },
};

#[derive(Clone)]
struct Task {
    key: ArrayKey,
    coroutine: Handle<Coroutine>,
    /// Its place in the order of ending.
    rank: Option<u64>,
}

/// Tasks go by their number, which counts up in the order of spawning.
#[derive(Default)]
struct Ledger {
    tasks: Roster<Task>,
    /// From rank to number: of all that have ended, and of those that succeeded. A group is only ever asked for
    /// the first of each, and keeps no more.
    ended: BTreeMap<u64, u64>,
    succeeded: BTreeMap<u64, u64>,
    queued: VecDeque<u64>,
    next_number: u64,
    next_rank: u64,
    running: usize,
}

impl Ledger {
    fn task(&mut self, number: u64) -> &Task {
        self.tasks.get_mut(number).expect("the ledger names only tasks that it has")
    }
}

/// Tasks with their numbers.
type Forgotten = Vec<(u64, Task)>;

#[derive(Clone, Copy)]
enum Question {
    Next,
    Any,
    All,
    AllSuccesses,
}

#[derive(Default)]
pub struct Group<const FORGETS: bool> {
    scope: OnceCell<(Handle<Scope>, Enlistment)>,
    /// A scope that the caller passed. Dropping that would cancel the tasks.
    parent: Slot<Option<Object>>,
    concurrency: Cell<usize>,
    /// A permit for each task that may be running or queued.
    admissions: Permits,
    ledger: RefCell<Ledger>,
    /// By the id of a future: the tasks that a set has answered it with, until the answer is taken.
    lent: RefCell<BTreeMap<u32, Forgotten>>,
    keys: Slot<Array>,
    next_index: Cell<i64>,
    /// Unanswered futures, by `Question`.
    asked: [Slot<VecDeque<Handle<Future>>>; 4],
    /// The errors of tasks with lower numbers count as read.
    read_below: Cell<u64>,
    suppresses_errors: Cell<bool>,
    is_closed: Cell<bool>,
    changed: Queue,
    finally: Slot<Vec<Callable>>,
    /// Settles when it is closed and idle.
    completion: Completion,
}

impl<const FORGETS: bool> Native for Group<FORGETS> {
    const HAS_DESTRUCTOR: bool = true;

    #[inline(always)]
    fn class() -> &'static NativeClass {
        static CLASSES: [NativeClass; 2] = [const { NativeClass::new() }; 2];
        &CLASSES[FORGETS as usize]
    }

    fn trace(&self, collector: &mut Collector) {
        self.scope.get().inspect(|(scope, _)| _ = collector.visit(scope));
        self.ledger
            .try_borrow()
            .iter()
            .flat_map(|ledger| ledger.tasks.values())
            .for_each(|task| _ = collector.visit(&task.coroutine));
        self.lent
            .try_borrow()
            .iter()
            .flat_map(|lent| lent.values().flatten())
            .for_each(|(_, task)| _ = collector.visit(&task.coroutine));
        self.asked.iter().for_each(|futures| _ = collector.visit(futures));
        collector.visit(&self.finally).visit(&self.parent);
    }

    /// Its tasks hold it, so they have all ended. Errors that nobody read now go the way of any other.
    fn destruct(this: &Handle<Self>) -> Result<()> {
        Self::close(this);
        let has_failed = |task: &&Task| task.rank.is_some() && !task.coroutine.completion.has_succeeded();
        let failed: Vec<_> = this.ledger.borrow().tasks.values().filter(has_failed).cloned().collect();
        for task in failed.into_iter().filter(|task| !task.coroutine.completion.is_read()) {
            Scope::route_error(this.scope().ok().cloned(), &task.coroutine, task.coroutine.clone());
        }
        Ok(())
    }
}

impl<const FORGETS: bool> Awaitable for Group<FORGETS> {
    fn completion(&self) -> &Completion {
        &self.completion
    }

    fn on_scope_cancelled(this: &Handle<Self>) {
        Self::close(this);
    }
}

impl<const FORGETS: bool> Sequence for Group<FORGETS> {
    const NOUN: &'static str = Self::NAME;

    fn next(this: &Handle<Self>, position: &Cell<u64>) -> Result<Option<(Value, Value)>> {
        let next = Self::next_outcome(this, position);
        FORGETS.then(|| this.changed.fire_first());
        next
    }
}

impl<const FORGETS: bool> Group<FORGETS> {
    const NAME: &'static str = if FORGETS { "TaskSet" } else { "TaskGroup" };

    fn next_outcome(this: &Handle<Self>, position: &Cell<u64>) -> Result<Option<(Value, Value)>> {
        loop {
            let next = this.ledger.borrow().tasks.from(position.get()).next().map(|(number, task)| (number, task.rank));
            match next {
                Some((number, Some(_))) => {
                    position.set(number + 1);
                    let task = this.deliver(number);
                    let outcome = task.coroutine.completion.read();
                    let pair = Array::from_iter([Value::from(outcome.clone().ok()), outcome.err().into()]);
                    return Ok(Some((task.key.into(), pair.into())));
                }
                None if this.is_closed.get() => return Ok(None),
                _ => this.changed.wait(Awaited::object(this.as_object()), || ())?,
            }
        }
    }

    fn scope(&self) -> Result<&Handle<Scope>> {
        self.scope.get().map(|(scope, _)| scope).ok_or_else(Self::closed_error)
    }

    fn closed_error() -> Object {
        errors::misuse(format!("Cannot spawn tasks on a closed {}", Self::NAME))
    }

    fn is_idle(&self) -> bool {
        self.ledger.borrow().running == 0
    }

    /// Waits while the queue is full.
    fn spawn(this: &Handle<Self>, key: Option<ArrayKey>, body: Body) -> Result<()> {
        let check = |key: &Option<ArrayKey>| match key {
            _ if this.is_closed.get() => Err(Self::closed_error()),
            Some(key) if this.keys.with(|keys| keys.get(key).is_some()) => {
                Err(errors::misuse(format!("Duplicate key {key} in {}", Self::NAME)))
            }
            _ => Ok(()),
        };
        check(&key)?;
        while !this.admissions.try_acquire()
            && !runtime::wait_for_permit(&this.admissions, Awaited::object(this.as_object()))?
        {
            check(&key)?;
        }
        let prepared = check(&key).and_then(|()| this.scope()?.prepare(body));
        let coroutine = prepared.inspect_err(|_| _ = this.admissions.release())?;

        let key = key.unwrap_or_else(|| this.free_index());
        this.keys.with(|keys| keys.insert(&key, ()));
        let number = this.ledger.borrow().next_number;
        coroutine.supervise(Supervisor { owner: this.as_object().clone(), key: number });
        let mut ledger = this.ledger.borrow_mut();
        ledger.next_number += 1;
        if this.suppresses_errors.get() {
            coroutine.completion.mark_read();
        }
        if ledger.running < this.concurrency.get() {
            ledger.running += 1;
            coroutine.start();
        } else {
            ledger.queued.push_back(number);
        }
        ledger.tasks.insert(number, Task { key, coroutine, rank: None });
        Ok(())
    }

    fn free_index(&self) -> ArrayKey {
        loop {
            let key = ArrayKey::Index(self.next_index.replace(self.next_index.get() + 1));
            if self.keys.with(|keys| keys.get(&key).is_none()) {
                return key;
            }
        }
    }

    fn on_settled(group: &Object, number: u64) {
        let Some(this) = Handle::<Self>::downcast(group) else { return };
        let mut guard = this.ledger.borrow_mut();
        let ledger = &mut *guard;
        let rank = ledger.next_rank;
        ledger.next_rank += 1;
        if FORGETS || ledger.ended.is_empty() {
            ledger.ended.insert(rank, number);
        }
        if let Some(task) = ledger.tasks.get_mut(number) {
            task.rank = Some(rank);
            if task.coroutine.completion.has_succeeded() && (FORGETS || ledger.succeeded.is_empty()) {
                ledger.succeeded.insert(rank, number);
            }
        }
        match ledger.queued.pop_front() {
            Some(next) => ledger.task(next).coroutine.start(),
            None => ledger.running -= 1,
        }
        drop(guard);
        this.admissions.release();
        Self::review(this);
    }

    fn close(this: &Handle<Self>) {
        this.is_closed.set(true);
        this.admissions.line.wake_all();
        Self::review(this);
    }

    fn cancel(this: &Handle<Self>, reason: Option<Object>) -> Result<()> {
        let reason = || reason.unwrap_or_else(|| errors::cancellation(&format!("{} has been cancelled", Self::NAME)));
        Scope::cancel(this.scope()?, reason, Cause::Request);
        Ok(())
    }

    /// Answers what can be answered now.
    fn review(this: &Handle<Self>) {
        let questions = [Question::Next, Question::Any, Question::All, Question::AllSuccesses];
        for &question in if this.is_idle() { &questions } else { &questions[..2] } {
            let futures = &this.asked[question as usize];
            while let Some(future) = futures.with(VecDeque::pop_front) {
                // A future that has been given up must not swallow a result.
                if Future::is_wanted(&future) {
                    let Some((answer, forgotten)) = this.answer(question) else {
                        futures.with(|futures| futures.push_front(future));
                        break;
                    };
                    if answer.is_ok() && !forgotten.is_empty() {
                        this.lent.borrow_mut().insert(future.as_object().id(), forgotten);
                        let subject = Some(this.as_object().clone());
                        future.set_origin(Origin { place: None, subject, on_end: Self::take_back });
                    }
                    Future::resolve(&future, answer);
                }
            }
        }
        // A set gives each task to one loop, which wakes the next when it leaves.
        if FORGETS {
            _ = this.changed.fire_first()
        } else {
            this.changed.wake_all()
        }
        if this.is_closed.get() && this.is_idle() && !this.completion.is_settled() {
            this.completion.settle(Ok(Value::NULL));
            if let Some(scope) = this.scope().ok().filter(|_| this.finally.with(|callbacks| !callbacks.is_empty())) {
                // This fails only once the request has ended.
                _ = scope.spawn_regardless(Body::Helper(Self::run_finally, this.as_object().clone()));
            }
        }
    }

    fn run_finally(group: &Object) -> Result<Value> {
        let callbacks = Handle::<Self>::downcast(group).map(|group| group.finally.take()).unwrap_or_default();
        runtime::call_protected(callbacks, group)
    }

    /// A future that was answered and never read must not take results with it.
    fn take_back(set: Option<&Object>, future: u32, unclaimed: Option<Value>) {
        let Some(this) = set.and_then(Handle::<Self>::downcast) else { return };
        let lent = this.lent.borrow_mut().remove(&future);
        let Some(tasks) = lent.filter(|_| unclaimed.is_some()) else { return };
        for (number, mut task) in tasks {
            if this.keys.with(|keys| keys.get(&task.key).is_some()) {
                task.key = this.free_index();
            }
            this.keys.with(|keys| keys.insert(&task.key, ()));
            let mut ledger = this.ledger.borrow_mut();
            ledger.ended.extend(task.rank.map(|rank| (rank, number)));
            ledger
                .succeeded
                .extend(task.rank.filter(|_| task.coroutine.completion.has_succeeded()).map(|rank| (rank, number)));
            ledger.tasks.insert(number, task);
        }
        this.changed.wake_all();
        Self::review(this);
    }

    /// With it come the tasks that a set forgets by giving it.
    fn answer(&self, question: Question) -> Option<(Result<Value>, Forgotten)> {
        let ledger = self.ledger.borrow();
        let (is_idle, is_empty) = (ledger.running == 0, ledger.tasks.is_empty());
        let first = match question {
            Question::Next => ledger.ended.values().next().copied(),
            Question::Any => ledger.succeeded.values().next().copied(),
            Question::All | Question::AllSuccesses => None,
        };
        drop(ledger);
        match (first, question) {
            (Some(number), _) => {
                let task = self.deliver(number);
                Some((task.coroutine.completion.read(), FORGETS.then_some((number, task)).into_iter().collect()))
            }
            _ if !is_idle => None,
            (_, Question::Next | Question::Any) if is_empty => self
                .is_closed
                .get()
                .then(|| (Err(errors::misuse(format!("The {} has no task left", Self::NAME))), Vec::new())),
            _ => {
                let results = self.outcomes(true);
                let has_failures = results.len() < self.ledger.borrow().tasks.len();
                let failures = if has_failures { self.outcomes(false) } else { Array::default() };
                let mut forgotten = Vec::new();
                if FORGETS {
                    self.keys.set(Array::default());
                    let Ledger { next_number, next_rank, .. } = *self.ledger.borrow();
                    let old = self.ledger.replace(Ledger { next_number, next_rank, ..Ledger::default() });
                    forgotten.extend(old.tasks.from(0).map(|(number, task)| (number, task.clone())));
                }
                let is_wanted = failures.is_empty() || matches!(question, Question::AllSuccesses);
                Some((if is_wanted { Ok(results.into()) } else { Err(combine(&failures)) }, forgotten))
            }
        }
    }

    fn deliver(&self, number: u64) -> Task {
        let mut ledger = self.ledger.borrow_mut();
        let task = ledger.task(number).clone();
        if let Some(rank) = task.rank.filter(|_| FORGETS) {
            let _forgotten = ledger.tasks.remove(number);
            ledger.ended.remove(&rank);
            ledger.succeeded.remove(&rank);
            drop(ledger);
            self.keys.with(|keys| keys.remove(&task.key));
        }
        task
    }

    /// The results, or the errors, of the tasks that have ended. Errors count as read.
    fn outcomes(&self, successes: bool) -> Array {
        let mut outcomes = Array::default();
        // SAFETY: the loop releases no value, so no PHP code runs. A guard would outlive a fatal error in `insert`.
        let ledger = unsafe { self.ledger.try_borrow_unguarded() }.expect("nobody is changing the ledger");
        let mut ahead = ledger.tasks.values().skip(16).take_while(|_| ledger.tasks.len() > Coroutine::CACHED);
        for task in ledger.tasks.values() {
            ahead.next().inspect(|later| Coroutine::prefetch(later.coroutine.as_object().address()));
            if task.rank.is_some() && task.coroutine.completion.has_succeeded() == successes {
                outcomes.insert(&task.key, task.coroutine.completion.read().unwrap_or_else(Value::from));
            }
        }
        outcomes
    }

    fn mark_all_read(&self) {
        let ledger = self.ledger.borrow();
        let unmarked = ledger.tasks.from(self.read_below.replace(ledger.next_number));
        unmarked.for_each(|(_, task)| task.coroutine.completion.mark_read());
    }

    /// `what` completes the error text for an empty group.
    fn ask(this: &Handle<Self>, question: Question, what: Option<&str>) -> Result<Handle<Future>> {
        if let Some(what) = what.filter(|_| this.ledger.borrow().tasks.is_empty()) {
            return Err(errors::misuse(format!("Cannot {what} on an empty {}", Self::NAME)));
        }
        if matches!((question, FORGETS), (Question::Any | Question::AllSuccesses, _) | (Question::Next, false)) {
            this.mark_all_read();
        }
        let future = Future::pending();
        this.asked[question as usize].with(|futures| futures.push_back(future.clone()));
        Self::review(this);
        Ok(future)
    }

    fn ask_for_all(call: &Call) -> Result<Handle<Future>> {
        Self::ask(call.this(), if call.get_or(0, false)? { Question::AllSuccesses } else { Question::All }, None)
    }

    fn construct(call: &Call) -> Result<()> {
        let limit = |index| if call.value(index).is_null() { Ok(None) } else { call.count(index, u32::MAX as usize) };
        let (concurrency, queue_limit) = (limit(0)?.filter(|&count| count > 0), limit(1)?);
        let parent = call.get::<Option<&Handle<Scope>>>(2)?.cloned().map_or_else(Scope::current, Ok)?;
        let (this, scope) = (call.this::<Self>(), Scope::child_of(&parent)?);
        let membership = scope.enlist(this.as_object());
        this.scope.set((scope, membership)).map_err(|_| super::constructed_twice())?;
        this.parent.set(call.value(2).as_object().cloned());
        this.concurrency.set(concurrency.unwrap_or(usize::MAX));
        let admissions =
            concurrency.filter(|_| queue_limit != Some(0)).map(|count| count + queue_limit.unwrap_or(2 * count));
        this.admissions.grow(admissions.unwrap_or(usize::MAX));
        if this.scope()?.is_closed() {
            Self::close(this);
        }
        Ok(())
    }
}

/// Tasks that were only cancelled make a cancellation, not an error.
fn combine(failures: &Array) -> Object {
    let all = || failures.iter().filter_map(|(_, failure)| failure.as_object());
    match all().next() {
        Some(first) if !all().any(errors::is_error) => first.clone(),
        _ => errors::composite(all().cloned().collect()),
    }
}

/// The methods that both classes have.
macro_rules! shared_methods {
    ($group:ty) => {
        functions! {
            "__construct(?int $concurrency = null, ?int $queueLimit = null, ?Async\\Scope $scope = null)" => <$group>::construct,
            "spawn(callable $task, mixed ...$args): void" => |call| <$group>::spawn(call.this(), None, call.task(0)?),
            "spawnWithKey(string|int $key, callable $task, mixed ...$args): void" => |call| {
                let key = ArrayKey::from_value(call.value(0)).ok_or_else(|| call.wrong_type(0, "string|int"))?;
                <$group>::spawn(call.this(), Some(key), call.task(1)?)
            },
            CANCEL => |call| <$group>::cancel(call.this(), call.cancellation(0)?),
            "dispose(): void" => |call| <$group>::cancel(call.this(), None),
            "close(): void" => |call| {
                <$group>::close(call.this());
                Ok(())
            },
            "isFinished(): bool" => |call| Ok(call.this::<$group>().is_idle()),
            "isClosed(): bool" => |call| Ok(call.this::<$group>().is_closed.get()),
            "count(): int" => |call| Ok(call.this::<$group>().ledger.borrow().tasks.len()),
            "awaitCompletion(): void" => |call| match call.this::<$group>().is_closed.get() {
                true => runtime::Target::of(call.this_object())?.outcome(None).map(drop),
                false => Err(errors::misuse(format!("{} must be closed before calling awaitCompletion()", <$group>::NAME))),
            },
            "finally(Closure $callback): void" => |call| {
                let (this, callback) = (call.this::<$group>(), call.closure(0)?);
                if this.completion.is_settled() {
                    return callback.call(&[this.clone().into()]).map(drop);
                }
                this.finally.with(|callbacks| callbacks.push(callback));
                Ok(())
            },
            "getIterator(): Iterator" => |_| {
                let message = format!("An object of class Async\\{} is not a traversable object in an invalid state", <$group>::NAME);
                Err::<(), _>(exception::new(Class::error(), message))
            },
        }
    };
}

type TaskGroup = Group<false>;
type TaskSet = Group<true>;

pub fn register() {
    runtime::ON_SUPERVISED_END.set(|group, number| {
        Group::<false>::on_settled(group, number);
        Group::<true>::on_settled(group, number);
    });
    declare::<false>(
        shared_methods!(TaskGroup),
        functions! {
            "all(bool $ignoreErrors = false): Async\\Future" => TaskGroup::ask_for_all,
            "race(): Async\\Future" => |call| TaskGroup::ask(call.this(), Question::Next, Some("race")),
            "any(): Async\\Future" => |call| TaskGroup::ask(call.this(), Question::Any, Some("call any()")),
            "getResults(): array" => |call| Ok(call.this::<TaskGroup>().outcomes(true)),
            "getErrors(): array" => |call| Ok(call.this::<TaskGroup>().outcomes(false)),
            "suppressErrors(): void" => |call| {
                call.this::<TaskGroup>().suppresses_errors.set(true);
                call.this::<TaskGroup>().mark_all_read();
                Ok(())
            },
        },
    );
    declare::<true>(
        shared_methods!(TaskSet),
        functions! {
            "joinNext(): Async\\Future" => |call| TaskSet::ask(call.this(), Question::Next, Some("race")),
            "joinAny(): Async\\Future" => |call| TaskSet::ask(call.this(), Question::Any, Some("call any()")),
            "joinAll(bool $ignoreErrors = false): Async\\Future" => TaskSet::ask_for_all,
        },
    );
}

fn declare<const FORGETS: bool>(shared: &[Function], own: &[Function]) {
    let (name, methods) = (format!("Async\\{}", Group::<FORGETS>::NAME), [shared, own].concat());
    let interfaces = [AWAITABLE.get(), Class::countable()];
    ClassBuilder::new(&name)
        .implements(&interfaces)
        .methods(&methods)
        .native::<Group<FORGETS>>()
        .iterable::<Group<FORGETS>>();
    runtime::register_awaitable::<Group<FORGETS>>();
}
