//! `Future` and `FutureState`. Both are views of one core, which is itself a Future object.

use std::cell::{Cell, OnceCell};

use super::interfaces::{CANCEL, COMPLETABLE};
use crate::{
    functions, native_class,
    runtime::{self, Awaitable, Body, Completion, Enlistment, Scope, Target, errors, shutdown},
    zend::{
        Array, Call, Callable, Class, ClassBuilder, Collector, Handle, Location, Native, Object, PhpThread, Result,
        Slot, Trace, Value, exception,
    },
};

static HAS_ANCHORED: PhpThread<Cell<bool>> = PhpThread::new(Cell::new(false));

#[derive(Clone, Copy, PartialEq, Eq)]
enum StepKind {
    Map,
    Catch,
    Finally,
}

/// How a derived future gets its outcome.
struct Step {
    kind: StepKind,
    callback: Callable,
    /// Set once that has settled.
    source: Option<Handle<Future>>,
}

impl Trace for Step {
    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.callback).visit(&self.source);
    }
}

/// A producer that knows the future only by its id, so that dropping the future withdraws the request.
pub struct Origin {
    pub place: Option<Enlistment>,
    pub subject: Option<Object>,
    /// Called once the place is given up, with the future's id, and with the value if it came and nobody took it.
    pub on_end: fn(Option<&Object>, u32, Option<Value>),
}

#[derive(Default)]
pub struct Future {
    /// Set in a future made from a `FutureState`, which then has no state of its own.
    core: OnceCell<Handle<Future>>,
    completion: Completion,
    created_at: Location,
    completed_at: Slot<Location>,
    is_used: Cell<bool>,
    is_ignored: Cell<bool>,
    /// It failed only because its `FutureState` was dropped.
    is_orphan: Cell<bool>,
    derived: Slot<Vec<Handle<Future>>>,
    step: Slot<Option<Step>>,
    origin: Slot<Option<Origin>>,
    /// Itself, while an origin owes it a value that callbacks are waiting for.
    anchor: Slot<Option<Handle<Future>>>,
}

impl Native for Future {
    const HAS_DESTRUCTOR: bool = true;

    native_class!();

    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.completion).visit(&self.derived).visit(&self.step);
        self.core.get().inspect(|core| core.trace(collector));
        self.origin.with(|origin| origin.as_ref().map(|origin| origin.subject.trace(collector)));
    }

    fn destruct(this: &Handle<Self>) -> Result<()> {
        let is_unclaimed = this.completion.is_settled() && !this.completion.is_taken() && !this.is_ignored.get();
        Self::leave_origin(this, this.completion.peek().ok().filter(|_| is_unclaimed));
        if this.core.get().is_some() || this.is_ignored.get() {
            return Ok(());
        }
        let created_at = &this.created_at;
        if !this.is_used.get() {
            exception::warn(&format!(
                "Future was never used; call await(), map(), catch(), finally() or ignore() to suppress this warning. \
                 Created at {created_at}"
            ))?;
        }
        let unread =
            this.completion.take_unread_failure().filter(|error| errors::is_error(error) && !this.is_orphan.get());
        unread.map_or(Ok(()), |error| {
            let (message, completed_at) = (exception::message_of(&error), this.completed_at.get());
            exception::warn(&format!(
                "Unhandled exception in Future: {message}; use catch() or ignore() to handle. \
                 Created at {created_at}, completed at {completed_at}"
            ))
        })
    }
}

impl Drop for Future {
    /// A loop, because a long chain would overflow the stack.
    fn drop(&mut self) {
        let mut rest = self.derived.take();
        while let Some(next) = rest.pop() {
            if next.as_object().reference_count() == 1 {
                rest.append(&mut next.derived.take());
            }
        }
    }
}

impl Awaitable for Future {
    fn completion(&self) -> &Completion {
        &self.core().completion
    }

    fn mark_used(&self) {
        self.core().is_used.set(true);
    }
}

impl Future {
    pub fn pending() -> Handle<Self> {
        let mut future = Self::default();
        future.created_at = Location::here();
        Handle::new(future)
    }

    pub fn settled(outcome: Result<Value>) -> Handle<Self> {
        let future = Self::pending();
        Self::resolve(&future, outcome);
        future
    }

    fn core(&self) -> &Self {
        self.core.get().map_or(self, |core| core)
    }

    fn core_of(this: &Handle<Self>) -> &Handle<Self> {
        this.core.get().unwrap_or(this)
    }

    pub fn set_origin(&self, origin: Origin) {
        self.origin.set(Some(origin));
    }

    pub fn leave_origin(this: &Handle<Self>, unclaimed: Option<Value>) {
        if let Some(Origin { place, subject, on_end }) = this.origin.take() {
            drop(place);
            on_end(subject.as_ref(), this.as_object().id(), unclaimed);
            this.anchor.set(None);
        }
    }

    /// False as long as no future has had an anchor, which spares the collector a walk of each line.
    pub fn may_be_anchored() -> bool {
        HAS_ANCHORED.get()
    }

    /// For an origin that is an object: the anchor is in effect its reference.
    pub fn trace_anchor(&self, collector: &mut Collector) {
        collector.visit(&self.anchor);
    }

    /// Whether an outcome given to it could still reach anybody. `this` must be the producer's only reference.
    pub fn is_wanted(this: &Handle<Self>) -> bool {
        !this.completion.is_settled()
            && (this.as_object().reference_count() > 1 || this.derived.with(|all| !all.is_empty()))
    }

    /// Does nothing the second time. Callbacks run later, each in a coroutine of its own.
    pub fn resolve(this: &Handle<Self>, outcome: Result<Value>) {
        if this.completion.is_settled() {
            return;
        }
        let has_failed = outcome.is_err();
        this.completed_at.set(Location::here());
        this.completion.settle(outcome);
        this.derived.take().into_iter().for_each(|derived| Self::schedule(this, derived));
        this.anchor.set(None);
        if has_failed {
            Self::leave_origin(this, None);
        }
    }

    fn schedule(source: &Handle<Self>, derived: Handle<Self>) {
        derived.step.with(|step| step.as_mut().map(|step| step.source = Some(source.clone())));
        let body = Body::Helper(Self::run_step, derived.as_object().clone());
        if let Err(too_late) = Scope::global().and_then(|scope| scope.spawn_regardless(body)) {
            derived.completion.settle(Err(too_late));
        }
    }

    fn run_step(derived: &Object) -> Result<Value> {
        let Some(derived) = Handle::<Self>::downcast(derived) else { return Ok(Value::NULL) };
        let Some(Step { kind, callback, source: Some(source) }) = derived.step.take() else { return Ok(Value::NULL) };
        // `finally()` handles nothing, so ignoring its result says nothing about the source's error.
        let keeps_blame = kind == StepKind::Finally && derived.is_ignored.get();
        let input = if keeps_blame { source.completion.peek() } else { source.completion.read() };
        let outcome = match (kind, input.clone()) {
            (StepKind::Map, Ok(value)) => callback.call(&[value]),
            (StepKind::Catch, Err(error)) => callback.call(&[error.into()]),
            (StepKind::Finally, input) => match callback.call(&[]) {
                Ok(_) => input,
                Err(thrown) => Err(exception::chain(thrown, input.err())),
            },
            (_, input) => input,
        };
        derived.is_orphan.set(source.is_orphan.get() && outcome.as_ref().err() == input.as_ref().err());
        let outcome = outcome.map_err(runtime::uncover_error).map_err(shutdown::absorb_exit);
        if let Some(late) =
            outcome.as_ref().err().filter(|error| derived.completion.is_settled() && errors::is_error(error))
        {
            let (message, created_at) = (exception::message_of(late), &derived.created_at);
            exception::warn(&format!("Unhandled exception in a cancelled Future: {message}. Created at {created_at}"))?;
        }
        Self::resolve(derived, outcome);
        Ok(Value::NULL)
    }
}

#[derive(Default)]
struct FutureState {
    core: OnceCell<Handle<Future>>,
}

impl Native for FutureState {
    const HAS_DESTRUCTOR: bool = true;

    native_class!();

    fn trace(&self, collector: &mut Collector) {
        self.core.get().inspect(|core| core.trace(collector));
    }

    fn destruct(this: &Handle<Self>) -> Result<()> {
        if let Some(core) = this.core.get().filter(|core| Future::is_wanted(core)) {
            core.is_orphan.set(true);
            let message = format!("The FutureState created at {} was dropped before it was completed", core.created_at);
            Future::resolve(core, Err(errors::misuse(message)));
        }
        Ok(())
    }
}

/// The methods that both classes have, given how to find the core.
macro_rules! with_shared_methods {
    ($core:ident; $($own:tt)*) => {
        functions! {
            $($own)*
            "isCompleted(): bool" => |call| Ok($core(call).completion.is_settled()),
            "getAwaitingInfo(): array" => |call| {
                let state = if $core(call).completion.is_settled() { "completed" } else { "pending" };
                Ok(Array::from_iter([format!("FutureState({state})")]))
            },
            "getCreatedFileAndLine(): array" => |call| Ok($core(call).created_at.to_array()),
            "getCreatedLocation(): string" => |call| Ok($core(call).created_at.to_string()),
            "getCompletedFileAndLine(): array" => |call| Ok($core(call).completed_at.get().to_array()),
            "getCompletedLocation(): string" => |call| Ok($core(call).completed_at.get().to_string()),
        }
    };
}

pub fn register() {
    let methods = with_shared_methods! { state_core;
        "__construct()" => |call| Ok(_ = state_core(call)),
        "complete(mixed $result): void" => |call| complete(call, Ok(call.value(0).clone())),
        "error(Throwable $throwable): void" => |call| complete(call, Err(call.instance(0, Class::throwable())?.clone())),
        "ignore(): void" => |call| Ok(_ = state_core(call).is_ignored.replace(true)),
    };
    ClassBuilder::new("Async\\FutureState").methods(methods).native::<FutureState>();

    let methods = with_shared_methods! { future_core;
        "static completed(mixed $value = null): Async\\Future" => |call| Ok(Future::settled(Ok(call.value(0).clone()))),
        "static failed(Throwable $throwable): Async\\Future" => |call| {
            Ok(Future::settled(Err(call.instance(0, Class::throwable())?.clone())))
        },
        "__construct(Async\\FutureState $state)" => construct,
        "isCancelled(): bool" => |call| Ok(future_core(call).completion.is_cancelled()),
        CANCEL => |call| {
            let reason = call.cancellation(0)?.unwrap_or_else(|| errors::cancellation("Future has been cancelled"));
            future_core(call).mark_used();
            Future::resolve(future_core(call), Err(reason));
            Ok(())
        },
        "ignore(): Async\\Future" => |call| {
            future_core(call).is_ignored.set(true);
            Ok(call.this_object().clone())
        },
        "map(callable $map): Async\\Future" => |call| derive(call, StepKind::Map),
        "catch(callable $catch): Async\\Future" => |call| derive(call, StepKind::Catch),
        "finally(callable $finally): Async\\Future" => |call| derive(call, StepKind::Finally),
        "await(?Async\\Completable $cancellation = null): mixed" => |call| {
            Target::of(call.this_object())?.outcome(call.token(0, &COMPLETABLE)?.as_ref())
        },
    };
    ClassBuilder::new("Async\\Future").implements(&[COMPLETABLE.get()]).methods(methods).native::<Future>();
    runtime::register_awaitable::<Future>();
}

fn state_core(call: &Call) -> &Handle<Future> {
    call.this::<FutureState>().core.get_or_init(Future::pending)
}

fn future_core(call: &Call) -> &Handle<Future> {
    Future::core_of(call.this())
}

fn construct(call: &Call) -> Result<()> {
    let (this, state) = (call.this::<Future>(), call.get::<&Handle<FutureState>>(0)?);
    // Only a future that `new` has just made has no place of creation.
    if this.created_at.is_known() || this.core.get().is_some() || this.is_used.get() || this.completion.is_settled() {
        return Err(super::constructed_twice());
    }
    this.core.get_or_init(|| state.core.get_or_init(Future::pending).clone());
    Ok(())
}

fn complete(call: &Call, outcome: Result<Value>) -> Result<()> {
    let core = state_core(call);
    if core.completion.is_settled() {
        return Err(errors::misuse(format!("FutureState is already completed at {}", core.completed_at.get())));
    }
    Future::resolve(core, outcome);
    Ok(())
}

fn derive(call: &Call, kind: StepKind) -> Result<Handle<Future>> {
    let (source, callback) = (future_core(call), call.get(0)?);
    let derived = Future::pending();
    derived.step.set(Some(Step { kind, callback, source: None }));
    source.mark_used();
    if source.completion.is_settled() {
        Future::schedule(source, derived.clone());
    } else {
        source.derived.with(|all| all.push(derived.clone()));
        if source.origin.with(|origin| origin.is_some()) {
            source.anchor.set(Some(source.clone()));
            HAS_ANCHORED.set(true);
        }
    }
    Ok(derived)
}
