//! The `await_*` family: one loop that collects outcomes until the answer is known.

use std::cell::Cell;

use super::{future::Future, interfaces::AWAITABLE};
use crate::{
    functions, native_class,
    runtime::{self, Awaited, Body, Cause, Coroutine, LentWait, Target, Wait, errors},
    zend::{self, Array, ArrayKey, Call, ClassBuilder, Collector, Cursor, Handle, Native, Object, Result, Slot, Value},
};

const END_OF_INPUT: u32 = Wait::DISMISSED;

/// The members, as they arrive. A `Traversable` is read by a helper, because it may wait.
#[derive(Default)]
struct Input {
    source: Slot<Option<Cursor>>,
    /// By position, where the key is not that position.
    keys: Slot<Array>,
    members: Slot<Array>,
    seen_keys: Slot<Array>,
    has_futures: Cell<bool>,
    /// `Some` when there is no more.
    end: Slot<Option<Result<()>>>,
    /// The caller's wait, for as long as it wants more.
    wait: Cell<Option<LentWait>>,
}

impl Native for Input {
    native_class!();

    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.source).visit(&self.members);
    }
}

impl Input {
    /// A null is skipped.
    #[inline(always)]
    fn add<'a>(&self, key: ArrayKey, member: &'a Value) -> Result<Option<Target<'a>>> {
        if member.is_null() {
            return Ok(None);
        }
        let refuse = || {
            errors::misuse(format!(
                "Expected item to be an Async\\Awaitable object, {} given for key {key}",
                member.type_name()
            ))
        };
        let is_awaitable =
            |object: &&Object| Handle::<Coroutine>::downcast(object).is_some() || object.is_a(AWAITABLE.get());
        let object = member.as_object().filter(is_awaitable).ok_or_else(refuse)?;
        let target = Target::of(object)?;
        self.has_futures.update(|has_futures| has_futures || Handle::<Future>::downcast(object).is_some());
        let position = self.len().into();
        if !matches!(key, ArrayKey::Index(index) if index == position) {
            self.keys.with(|keys| keys.insert(&ArrayKey::Index(position), key));
        }
        self.members.with(|members| members.push(object.clone()));
        Ok(Some(target))
    }

    fn read_source(input: &Object) -> Result<Value> {
        let Some((this, source)) = Handle::<Self>::downcast(input).and_then(|this| Some((this, this.source.take()?)))
        else {
            return Ok(Value::NULL);
        };
        let mut next_index = 0;
        let mut read = || {
            while let Some((key, member)) = if this.wait.get().is_some() { source.next()? } else { None } {
                let key = if key.is_null() { Some(ArrayKey::Index(next_index)) } else { ArrayKey::from_value(&key) };
                let key = key.ok_or_else(|| errors::misuse("Invalid key type: must be string, long or null"))?;
                if this.seen_keys.with(|seen| seen.get(&key).is_some()) {
                    return Err(errors::misuse(format!("Duplicate key {key}: one result would overwrite the other")));
                }
                if let ArrayKey::Index(index) = key {
                    next_index = next_index.max(index.saturating_add(1));
                }
                this.seen_keys.with(|seen| seen.insert(&key, ()));
                let position = this.len();
                if let Some((member, wait)) = this.add(key, &member)?.zip(this.wait.get()) {
                    member.completion().mark_read();
                    wait.with(|wait| match member.completion().is_settled() {
                        true => wait.post(position),
                        false => member.arm(wait, Awaited::object(member.object()), position),
                    });
                }
            }
            Ok(())
        };
        let end = read().map_err(runtime::shutdown::absorb_exit);
        let Some(wait) = this.wait.get() else { return end.map(Value::from) };
        this.end.set(Some(end));
        wait.with(|wait| wait.post(END_OF_INPUT));
        Ok(Value::NULL)
    }

    fn len(&self) -> u32 {
        self.members.with(|members| members.len()) as u32
    }

    #[inline(always)]
    fn at(list: &Slot<Array>, position: u32) -> Option<Value> {
        list.with(|list| list.get(&ArrayKey::Index(position.into())).cloned())
    }

    #[inline(always)]
    fn key(&self, position: u32) -> ArrayKey {
        Self::at(&self.keys, position)
            .as_ref()
            .and_then(ArrayKey::from_value)
            .unwrap_or(ArrayKey::Index(position.into()))
    }
}

/// The members with their positions.
#[inline(always)]
fn targets(members: &Array) -> impl Iterator<Item = (u32, Target<'_>)> {
    (0..).zip(members.values()).filter_map(
        #[inline(always)]
        |(position, member)| {
            prefetch_after(members, position);
            Some((position, Target::of(member.as_object()?).ok()?))
        },
    )
}

/// In a crowd each member is a cache miss.
#[inline(always)]
fn prefetch_after(members: &Array, position: u32) {
    if members.len() > Coroutine::CACHED {
        let later = members.get(&ArrayKey::Index(i64::from(position) + 16)).and_then(Value::as_object);
        later.inspect(|later| Coroutine::prefetch(later.address()));
    }
}

/// What a call asks for.
#[derive(Clone, Copy)]
struct Goal {
    successes: usize,
    stops_at_error: bool,
}

const ALL: usize = usize::MAX;

struct Gathering {
    input: Handle<Input>,
    goal: Goal,
    /// By position, in the order of completion.
    results: Array,
    failures: Array,
}

impl Gathering {
    /// `first` is the index of the members argument; the token follows it.
    fn run(call: &Call, first: usize, goal: Goal) -> Result<Self> {
        let token = call.token(first + 1, &AWAITABLE)?;
        let (input, mut reader) = (Handle::new(Input::default()), None);
        if let Some(members) = call.value(first).as_array() {
            input.members.set(Array::with_capacity(members.len()));
            for (position, (key, member)) in (0..).zip(members.iter()) {
                prefetch_after(members, position);
                input.add(key, member)?;
            }
            input.end.set(Some(Ok(())));
        } else {
            let refuse = || {
                errors::misuse(format!("Expected an iterable of awaitables, {} given", call.value(first).type_name()))
            };
            input.source.set(Some(Cursor::new(call.value(first))?.ok_or_else(refuse)?));
            reader = Some(Coroutine::spawn(Body::Helper(Input::read_source, input.as_object().clone()))?);
        }
        let mut gathering = Self { input, goal, results: Array::default(), failures: Array::default() };
        let gathered = gathering.gather(token.as_ref());
        if let Some(reader) = reader.filter(|reader| !reader.completion.is_settled()) {
            reader.cancel(&errors::cancellation("No more items are needed"), Cause::Event);
        }
        // The source may have failed after the last look.
        gathering.input.end.take().unwrap_or(Ok(())).and(gathered)?;
        // Only now do the results count as taken: a channel wants back what a failed call had gathered.
        let has_result = |&(position, _): &(u32, _)| gathering.results.get(&ArrayKey::Index(position.into())).is_some();
        if gathering.input.has_futures.get() {
            let members = gathering.input.members.get();
            targets(&members).filter(has_result).for_each(|(_, member)| member.completion().mark_taken());
        }
        Ok(gathering)
    }

    fn gather(&mut self, token: Option<&Target>) -> Result<()> {
        let members = self.input.members.get();
        let mut recorded = Ok(());
        for (position, member) in targets(&members) {
            member.completion().mark_read();
            recorded = recorded.and_then(|()| self.record(position, member));
        }
        recorded?;
        if self.is_decided()? {
            return runtime::checkpoint();
        }
        Target::check(token)?;
        let wait = Wait::new()?;
        wait.on_token(token);
        for (position, member) in targets(&members).filter(|&(position, _)| !self.has_recorded(position)) {
            member.arm(&wait, Awaited::object(member.object()), position);
        }
        drop(members);
        self.input.wait.set(Some(wait.lend()));
        let mut collect = || {
            while !self.is_decided()? {
                match wait.park_or_token(token)? {
                    END_OF_INPUT => {}
                    position => {
                        self.input.members.with(|members| prefetch_after(members, position));
                        let member = Input::at(&self.input.members, position).and_then(Value::into_object);
                        let member = member.expect("a known position");
                        self.record(position, Target::of(&member)?)?;
                        // The input still holds it.
                        member.drop_unsuspected();
                    }
                }
            }
            Ok(())
        };
        let collected = collect();
        self.input.wait.set(None);
        collected
    }

    #[inline(always)]
    fn is_decided(&self) -> Result<bool> {
        let has_ended = self.input.end.get().transpose()?.is_some();
        let is_exhausted = has_ended && self.results.len() + self.failures.len() == self.input.len() as usize;
        Ok(is_exhausted || self.results.len() >= self.goal.successes)
    }

    #[inline(always)]
    fn has_recorded(&self, position: u32) -> bool {
        let position = ArrayKey::Index(position.into());
        self.results.get(&position).is_some() || self.failures.get(&position).is_some()
    }

    /// Takes the member's outcome, if it has one and we still want it.
    #[inline(always)]
    fn record(&mut self, position: u32, member: Target) -> Result<()> {
        let completion = member.completion();
        if !completion.is_settled() || self.results.len() >= self.goal.successes || self.has_recorded(position) {
            return Ok(());
        }
        let key = ArrayKey::Index(position.into());
        match completion.peek() {
            Ok(result) => self.results.insert(&key, result),
            Err(error) if self.goal.stops_at_error => return Err(error),
            Err(error) => self.failures.insert(&key, error),
        }
        Ok(())
    }

    /// Gives each outcome the caller's key, keeping the order of completion.
    fn keyed(&self, outcomes: &Array) -> Array {
        let mut keyed = Array::default();
        for (position, outcome) in
            outcomes.iter().filter_map(|(key, outcome)| Some((Value::from(key).as_int()?, outcome)))
        {
            keyed.insert(&self.input.key(position as u32), outcome.clone());
        }
        keyed
    }

    fn results(&self, in_input_order: bool, fill_null: bool) -> Array {
        let is_complete = self.results.len() == self.input.len() as usize;
        if is_complete && self.results.is_plain_list() && self.input.keys.with(|keys| keys.is_empty()) {
            return self.results.clone();
        }
        let mut results =
            if in_input_order { Array::with_capacity(self.results.len()) } else { self.keyed(&self.results) };
        for position in (0..self.input.len()).take_while(|_| in_input_order || fill_null) {
            let result = self.results.get(&ArrayKey::Index(position.into())).cloned();
            if let Some(result) = result.or(fill_null.then_some(Value::NULL)) {
                results.insert(&self.input.key(position), result);
            }
        }
        results
    }

    fn first_result(&self) -> Value {
        self.results.iter().next().map(|(_, result)| result.clone()).unwrap_or_default()
    }

    fn with_errors(&self, results: impl Into<Value>) -> Array {
        Array::from_iter([results.into(), self.keyed(&self.failures).into()])
    }
}

fn or_fail(call: &Call, first: usize, successes: usize) -> Result<Array> {
    let in_input_order = call.get_or(first + 2, true)?;
    Ok(Gathering::run(call, first, Goal { successes, stops_at_error: true })?.results(in_input_order, false))
}

fn collecting(call: &Call, first: usize, successes: usize) -> Result<Array> {
    let (in_input_order, fill_null) = (call.get_or(first + 2, true)?, call.get_or(first + 3, false)?);
    let gathering = Gathering::run(call, first, Goal { successes, stops_at_error: false })?;
    Ok(gathering.with_errors(gathering.results(in_input_order, fill_null)))
}

fn wanted(call: &Call) -> Result<usize> {
    call.count(0, i64::MAX as usize).map(Option::unwrap_or_default)
}

pub fn register() {
    ClassBuilder::new("Async\\Internal\\Input").native::<Input>();
    zend::register_functions(functions! {
        "Async\\await_any_or_fail(iterable $triggers, ?Async\\Awaitable $cancellation = null): mixed" => |call| {
            Ok(Gathering::run(call, 0, Goal { successes: 1, stops_at_error: true })?.first_result())
        },
        "Async\\await_first_success(iterable $triggers, ?Async\\Awaitable $cancellation = null): mixed" => |call| {
            let gathering = Gathering::run(call, 0, Goal { successes: 1, stops_at_error: false })?;
            Ok(gathering.with_errors(gathering.first_result()))
        },
        "Async\\await_all_or_fail(iterable $triggers, ?Async\\Awaitable $cancellation = null, \
         bool $preserveKeyOrder = true): array" => |call| or_fail(call, 0, ALL),
        "Async\\await_all(iterable $triggers, ?Async\\Awaitable $cancellation = null, bool $preserveKeyOrder = true, \
         bool $fillNull = false): array" => |call| collecting(call, 0, ALL),
        "Async\\await_any_of_or_fail(int $count, iterable $triggers, ?Async\\Awaitable $cancellation = null, \
         bool $preserveKeyOrder = true): array" => |call| or_fail(call, 1, wanted(call)?),
        "Async\\await_any_of(int $count, iterable $triggers, ?Async\\Awaitable $cancellation = null, \
         bool $preserveKeyOrder = true, bool $fillNull = false): array" => |call| {
            // TrueAsync takes 0 for all in this function only.
            collecting(call, 1, Some(wanted(call)?).filter(|&count| count > 0).unwrap_or(ALL))
        },
    });
}
