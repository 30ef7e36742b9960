use std::{cell::Cell, num::NonZeroU64, time::Duration};

use super::{
    future::{Future, Origin},
    interfaces::{AWAITABLE, COMPLETABLE},
};
use crate::{
    functions, native_class,
    reactor::Instant,
    runtime::{self, Awaitable, Awaited, Completion, Coroutine, Enlistment, Queue, Scope, Target, Wait, errors},
    sync,
    zend::{
        Backing, Call, Class, ClassBuilder, Collector, Enum, Handle, Native, Object, Result, Sequence, Slot, Value,
        engine, exception, sys,
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    Explicit,
    NoProducers = 2,
    NoConsumers,
    Deadlock,
    ScopeDisposed,
}

const REASONS: &[(&std::ffi::CStr, Backing)] = &[
    (c"EXPLICIT", Backing::Text("explicit")),
    (c"DISPOSED", Backing::Text("disposed")),
    (c"NO_PRODUCERS", Backing::Text("no producers timeout")),
    (c"NO_CONSUMERS", Backing::Text("no consumers timeout")),
    (c"DEADLOCK", Backing::Text("deadlock")),
    (c"SCOPE_DISPOSED", Backing::Text("scope disposed")),
];

const SMALL_BUFFER: usize = 4096;

static REASON: Enum = Enum::new(c"Async\\ChannelCloseReason", REASONS);

/// Coroutines and the futures of `recvAsync()`, in one line.
#[derive(Default)]
struct Receivers {
    queue: Queue,
    /// A future that was promised a value, and has no turn of its own to fetch it in.
    future: Cell<Option<u32>>,
}

impl sync::Line for Receivers {
    #[inline(always)]
    fn wake_first(&self) -> bool {
        let Some(tag) = self.queue.fire_first() else { return false };
        self.future.set((tag != Wait::DISMISSED).then_some(tag));
        true
    }
}

impl AsRef<Queue> for Receivers {
    #[inline(always)]
    fn as_ref(&self) -> &Queue {
        &self.queue
    }
}

#[derive(Default)]
pub struct Channel {
    core: sync::Channel<Value, Receivers, Queue>,
    /// Of its object.
    id: Cell<u32>,
    capacity: Cell<usize>,
    closed: Cell<Option<Reason>>,
    /// The sender of a rendezvous, until its value is taken.
    handing_over: Queue,
    /// In milliseconds.
    receive_timeout: Cell<Option<NonZeroU64>>,
    send_timeout: Cell<Option<NonZeroU64>>,
    has_hard_timeouts: Cell<bool>,
    /// Set by the constructor.
    membership: Slot<Option<Enlistment>>,
    /// Settles on closing.
    completion: Completion,
}

impl Native for Channel {
    native_class!();

    fn trace(&self, collector: &mut Collector) {
        collector.visit(&*self.core.contents());
        for id in if Future::may_be_anchored() { self.core.values.line.queue.tags() } else { Vec::new() } {
            Object::peek_id(id, |future| {
                _ = Handle::<Future>::downcast(future).inspect(|future| future.trace_anchor(collector))
            });
        }
    }
}

impl Awaitable for Channel {
    fn completion(&self) -> &Completion {
        &self.completion
    }

    fn on_scope_cancelled(this: &Handle<Self>) {
        this.close(Reason::ScopeDisposed);
    }
}

impl Sequence for Channel {
    const NOUN: &'static str = "channel";

    fn next(this: &Handle<Self>, _: &Cell<u64>) -> Result<Option<(Value, Value)>> {
        match this.receive(None)? {
            None if this.closed.get() != Some(Reason::Explicit) => Err(this.closed_error()),
            value => Ok(value.map(|value| (Value::NULL, value))),
        }
    }
}

impl Channel {
    fn close(&self, reason: Reason) {
        if self.closed.get().is_some() {
            return;
        }
        self.closed.set(Some(reason));
        while let Some(tag) = self.core.values.line.queue.fire_first() {
            future_with_id(tag).inspect(|future| Future::resolve(future, Err(self.closed_error())));
        }
        self.core.places.line.wake_all();
        self.handing_over.wake_all();
        self.completion.settle(Ok(Value::NULL));
    }

    #[cold]
    fn closed_error(&self) -> Object {
        let reason = self.closed.get().unwrap_or(Reason::Explicit);
        let error = match REASONS[reason as usize].1 {
            Backing::Text(why) if reason != Reason::Explicit => {
                errors::new(&errors::CHANNEL, format!("Channel is closed: {why}"))
            }
            _ => errors::new(&errors::CHANNEL, "Channel is closed"),
        };
        error.set_property(errors::CHANNEL.get(), "reason", REASON.case(reason as usize));
        error
    }

    /// Call after anything that may have promised a value.
    #[inline(always)]
    fn serve_future(&self) {
        #[cold]
        fn serve(channel: &Channel, future: u32) {
            if let Some((future, value)) = future_with_id(future).and_then(|future| Some((future, channel.claim()?))) {
                Future::resolve(&future, Ok(value));
            }
        }
        if let Some(future) = self.core.values.line.future.get() {
            self.core.values.line.future.set(None);
            serve(self, future);
        }
    }

    fn claim(&self) -> Option<Value> {
        self.core.values.claim().then(|| self.take())?
    }

    #[inline(always)]
    fn take(&self) -> Option<Value> {
        if self.capacity.get() == 0 {
            self.handing_over.wake_all();
        }
        self.core.take()
    }

    #[inline(always)]
    fn try_take(&self) -> Option<Value> {
        if self.core.values.try_acquire() { self.take() } else { None }
    }

    #[inline(always)]
    fn put(&self, value: Value) -> bool {
        let is_promised = self.core.put(value);
        self.serve_future();
        is_promised
    }

    /// Returns whether a permit came.
    #[inline(always)]
    fn wait_for<L: sync::Line + AsRef<Queue>>(
        &self,
        permits: &sync::Semaphore<L>,
        (timeout, reason): (Option<NonZeroU64>, Reason),
        token: Option<&Target>,
    ) -> Result<bool> {
        let awaited = Awaited::Object(self.id.get());
        match (timeout, token) {
            (None, None) => runtime::wait_for_permit(permits, awaited).map_err(|error| self.interrupted(error)),
            _ => self.wait(timeout, reason, move |wait| wait.park_for(permits, awaited, token)),
        }
    }

    /// A wait that closes the channel, for `reason`, when it lasts too long. Returns whether `park` was granted.
    #[inline(never)]
    fn wait(
        &self,
        timeout: Option<NonZeroU64>,
        reason: Reason,
        park: impl FnOnce(&Wait) -> Result<u32>,
    ) -> Result<bool> {
        let wait = Wait::new()?;
        match timeout.map(|ms| Instant::now() + Duration::from_millis(ms.get())) {
            Some(deadline) if !self.has_hard_timeouts.get() => wait.softly_until(deadline),
            deadline => wait.until(deadline),
        }
        let tag = park(&wait);
        drop(wait);
        match tag.map_err(|error| self.interrupted(error))? {
            Wait::GRANTED => return Ok(true),
            Wait::DEADLINE => self.close(reason),
            Wait::DEADLOCKED => self.close(Reason::Deadlock),
            _ => {}
        }
        Ok(false)
    }

    /// A coroutine that is cancelled with the channel's scope learns of it as the channel closing.
    #[cold]
    fn interrupted(&self, error: Object) -> Object {
        self.serve_future();
        let is_own_cancellation = !errors::is_error(&error);
        match Coroutine::current() {
            Ok(current) if is_own_cancellation && self.closed.get() == Some(Reason::ScopeDisposed) => {
                let closed = exception::chain(self.closed_error(), Some(error));
                current.disguise_cancellation(&closed);
                closed
            }
            _ => error,
        }
    }

    /// `None` once it is closed and empty.
    #[inline(always)]
    fn receive(&self, token: Option<&Target>) -> Result<Option<Value>> {
        Target::check(token)?;
        let values = &self.core.values;
        if values.has_free() {
            runtime::checkpoint()?;
        }
        while !values.try_acquire() {
            if self.closed.get().is_some() {
                return Ok(None);
            }
            if self.wait_for(values, (self.receive_timeout.get(), Reason::NoProducers), token)? {
                break;
            }
        }
        Ok(self.take())
    }

    #[inline(always)]
    fn receive_or_fail(&self, token: Option<&Target>) -> Result<Value> {
        self.receive(token)?.ok_or_else(|| self.closed_error())
    }

    /// The buffer is not on PHP's heap, so we hold it to `memory_limit` ourselves.
    #[inline(always)]
    fn check_memory(&self) -> Result<()> {
        if self.capacity.get() > SMALL_BUFFER { self.check_large_buffer() } else { Ok(()) }
    }

    #[inline(never)]
    fn check_large_buffer(&self) -> Result<()> {
        let length = self.core.contents().len();
        if length >= SMALL_BUFFER
            && length.is_power_of_two()
            && !engine::has_memory_for(2 * length * size_of::<Value>())
        {
            return Err(errors::misuse(format!(
                "Cannot send: a channel of more than {length} values would exceed memory_limit"
            )));
        }
        Ok(())
    }

    /// If it fails, the value was not sent.
    #[inline(always)]
    fn send(&self, value: &Value, token: Option<&Target>) -> Result<()> {
        Target::check(token)?;
        self.check_memory()?;
        let places = &self.core.places;
        if places.has_free() {
            runtime::checkpoint()?;
        }
        if self.closed.get().is_some() || !places.try_acquire() {
            self.wait_for_place(token)?;
        }
        let generation = self.core.times_emptied();
        let is_done = self.put(value.clone()) || self.capacity.get() > 0;
        if is_done { Ok(()) } else { self.hand_over(generation, token) }
    }

    /// Apart, so that a send that finds room has no switch to keep registers and stack for.
    #[inline(never)]
    fn wait_for_place(&self, token: Option<&Target>) -> Result<()> {
        let places = &self.core.places;
        while self.closed.get().is_none() {
            let has_place =
                places.try_acquire() || self.wait_for(places, (self.send_timeout.get(), Reason::NoConsumers), token)?;
            if has_place && self.closed.get().is_none() {
                return Ok(());
            }
        }
        Err(self.closed_error())
    }

    #[inline(never)]
    fn hand_over(&self, generation: u64, token: Option<&Target>) -> Result<()> {
        let is_taken = || self.core.times_emptied() != generation;
        let mut waited = Ok(false);
        while !is_taken() && waited.is_ok() && self.closed.get().is_none() {
            waited = self.wait(self.send_timeout.get(), Reason::NoConsumers, |wait| {
                wait.on_queue(&self.handing_over, Awaited::Object(self.id.get()), 0);
                wait.on_token(token);
                wait.park_or_token(token)
            });
        }
        match waited.err() {
            failure if !is_taken() && self.core.withdraw().is_some() => {
                Err(failure.unwrap_or_else(|| self.closed_error()))
            }
            // The value has been delivered, so the call must succeed. A cancellation comes at the next wait.
            Some(failure) => Coroutine::current()?.postpone(failure),
            None => Ok(()),
        }
    }

    fn receive_later(this: &Handle<Self>) -> Handle<Future> {
        let future = Future::pending();
        let outcome = this.try_take().map(Ok).or_else(|| this.closed.get().map(|_| Err(this.closed_error())));
        let place = outcome.is_none().then(|| this.core.values.line.queue.enlist(future.as_object().id()));
        future.set_origin(Origin { place, subject: Some(this.as_object().clone()), on_end: Self::take_back });
        outcome.into_iter().for_each(|outcome| Future::resolve(&future, outcome));
        future
    }

    /// The loser of a race between two `recvAsync()` calls must not take a value with it.
    fn take_back(channel: Option<&Object>, _: u32, unclaimed: Option<Value>) {
        if let Some((channel, value)) = channel.and_then(Handle::<Self>::downcast).zip(unclaimed) {
            channel.core.put_back(value);
            channel.serve_future();
        }
    }
}

fn future_with_id(id: u32) -> Option<Handle<Future>> {
    Object::with_id(id).as_ref().and_then(Handle::downcast).cloned()
}

pub fn register() {
    REASON.register();
    errors::CHANNEL.get().declare_property(sys::ZEND_ACC_PUBLIC, "Async\\ChannelCloseReason", "reason", None);
    let methods = functions! {
        "__construct(int $capacity = 0, int $noProducerTimeout = 0, int $noConsumerTimeout = 0, bool $hardTimeouts = false)" => construct,
        "send(mixed $value, ?Async\\Completable $cancellationToken = null): void" => |call| {
            if call.has(1) { send_with_token(call) } else { this(call).send(call.value(0), None) }
        },
        "sendAsync(mixed $value): bool" => |call| {
            this(call).check_memory()?;
            let has_place = this(call).closed.get().is_none() && this(call).core.places.try_acquire();
            Ok(has_place.then(|| this(call).put(call.value(0).clone())).is_some())
        },
        "recv(?Async\\Completable $cancellationToken = null): mixed" => |call| {
            if call.has(0) { receive_with_token(call) } else { this(call).receive_or_fail(None) }
        },
        "recvAsync(): Async\\Future" => |call| Ok(Channel::receive_later(this(call))),
        "close(): void" => |call| {
            this(call).close(Reason::Explicit);
            Ok(())
        },
        "isClosed(): bool" => |call| Ok(this(call).closed.get().is_some()),
        "capacity(): int" => |call| Ok(this(call).capacity.get()),
        "count(): int" => |call| Ok(this(call).core.contents().len()),
        "isEmpty(): bool" => |call| Ok(this(call).core.contents().is_empty()),
        "isFull(): bool" => |call| Ok(this(call).core.contents().len() >= this(call).capacity.get().max(1)),
        "getIterator(): Iterator" => Call::this_iterator,
    };
    let interfaces = [AWAITABLE.get(), Class::countable()];
    ClassBuilder::new("Async\\Channel")
        .implements(&interfaces)
        .methods(methods)
        .native::<Channel>()
        .iterable::<Channel>();
    runtime::register_awaitable::<Channel>();
}

#[inline(always)]
fn this(call: &Call) -> &Handle<Channel> {
    call.this()
}

#[inline(never)]
fn send_with_token(call: &Call) -> Result<()> {
    this(call).send(call.value(0), call.token(1, &COMPLETABLE)?.as_ref())
}

#[inline(never)]
fn receive_with_token(call: &Call) -> Result<Value> {
    this(call).receive_or_fail(call.token(0, &COMPLETABLE)?.as_ref())
}

fn construct(call: &Call) -> Result<()> {
    let (channel, capacity) = (this(call), call.count(0, i32::MAX as usize)?.unwrap_or(0));
    let timeouts = (call.milliseconds(1)?, call.milliseconds(2)?, call.get_or(3, false)?);
    if channel.membership.with(|membership| membership.is_some()) {
        return Err(super::constructed_twice());
    }
    channel.membership.set(Some(Scope::current()?.enlist(channel.as_object())));
    channel.id.set(channel.as_object().id());
    channel.capacity.set(capacity);
    channel.core.places.grow(capacity.max(1));
    channel.receive_timeout.set(NonZeroU64::new(timeouts.0.as_millis() as u64));
    channel.send_timeout.set(NonZeroU64::new(timeouts.1.as_millis() as u64));
    channel.has_hard_timeouts.set(timeouts.2);
    Ok(())
}
