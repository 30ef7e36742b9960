//! `iterate()`: workers in a child scope take items in turn, and each brings one more worker until there are enough.

use std::cell::{Cell, OnceCell};

use crate::{
    functions, native_class,
    runtime::{self, Awaited, Body, Cause, Coroutine, Permits, Scope, Wait, errors, shutdown},
    zend::{
        self, Call, Callable, ClassBuilder, Collector, Cursor, Handle, Native, Object, Result, Slot, Value, exception,
    },
};

struct Job {
    source: Cursor,
    callback: Callable,
    scope: Handle<Scope>,
    cancels_pending: bool,
}

#[derive(Default)]
struct Iteration {
    job: OnceCell<Job>,
    /// One worker at a time advances the source.
    source_turn: Permits,
    reader: Slot<Option<Handle<Coroutine>>>,
    workers_to_come: Cell<usize>,
    workers: Cell<usize>,
    is_over: Cell<bool>,
    failure: Slot<Option<Object>>,
    /// What we cancelled the scope with ourselves.
    end_reason: Slot<Option<Object>>,
}

impl Native for Iteration {
    native_class!();

    fn trace(&self, collector: &mut Collector) {
        self.job.get().inspect(|job| _ = collector.visit(&job.source).visit(&job.callback).visit(&job.scope));
        collector.visit(&self.failure).visit(&self.end_reason);
    }
}

impl Iteration {
    fn add_worker(this: &Handle<Self>, job: &Job, body: fn(&Object) -> Result<Value>) -> Result<()> {
        if this.workers_to_come.get() > 0 {
            job.scope.spawn(Body::Helper(body, this.as_object().clone()))?;
            this.workers_to_come.update(|count| count - 1);
            this.workers.update(|count| count + 1);
        }
        Ok(())
    }

    /// A later worker first lets the others have a turn: if their callbacks never wait, it finds nothing left to do.
    fn work(iteration: &Object, yields_first: bool) -> Result<Value> {
        let Some((this, job)) = Handle::<Self>::downcast(iteration).and_then(|this| Some((this, this.job.get()?)))
        else {
            return Ok(Value::NULL);
        };
        let worked =
            if yields_first { runtime::yield_turn() } else { Ok(()) }.and_then(|()| Self::take_items(this, job));
        this.workers.update(|count| count - 1);
        this.is_over.set(true);
        let is_cancelled = Coroutine::current()?.is_cancel_requested();
        match worked.map_err(runtime::uncover_error).map_err(shutdown::absorb_exit) {
            Err(error) if this.failure.is_some() || (is_cancelled && this.end_reason.is_some()) => return Err(error),
            Err(error) => this.failure.set(Some(error)),
            Ok(()) if this.workers.get() == 0 && job.cancels_pending && job.scope.has_several_tasks() => {}
            Ok(()) => return Ok(Value::NULL),
        }
        this.end(job);
        Ok(Value::NULL)
    }

    fn take_items(this: &Handle<Self>, job: &Job) -> Result<()> {
        let (mut has_recruited, callback) = (false, job.callback.entrance());
        while let Some((key, value)) = Self::next_item(this, job)? {
            if !std::mem::replace(&mut has_recruited, true) {
                Self::add_worker(this, job, |iteration| Self::work(iteration, true))?;
            }
            if callback.call(&[value, key])?.as_bool() == Some(false) {
                this.is_over.set(true);
                // A worker that waits for the source would take an item that nobody wants.
                this.reader.take().inspect(|reader| reader.interrupt(errors::cancellation("The iteration has ended")));
                break;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn next_item(this: &Handle<Self>, job: &Job) -> Result<Option<(Value, Value)>> {
        runtime::checkpoint()?;
        match job.source.may_wait() {
            true => Self::next_item_in_turn(this, job),
            false if this.is_over.get() => Ok(None),
            false => job.source.next(),
        }
    }

    #[inline(never)]
    fn next_item_in_turn(this: &Handle<Self>, job: &Job) -> Result<Option<(Value, Value)>> {
        if !this.source_turn.try_acquire() {
            runtime::wait_for_permit(&this.source_turn, Awaited::Hidden)?;
        }
        let me = Coroutine::current()?;
        this.reader.set(Some(me.clone()));
        let mut item = if this.is_over.get() { Ok(None) } else { job.source.next() };
        if this.reader.take().is_none() {
            me.forget_interruption();
            item = item.or_else(|thrown| {
                if errors::is_cancellation(&thrown) && !me.is_cancel_requested() { Ok(None) } else { Err(thrown) }
            });
        }
        this.is_over.update(|is_over| is_over || !matches!(item, Ok(Some(_))));
        this.source_turn.release();
        item
    }

    fn end(&self, job: &Job) {
        self.is_over.set(true);
        let reason = || self.end_reason.get_or_insert_with(|| errors::cancellation("The iteration has ended"));
        Scope::cancel(&job.scope, reason, Cause::Event);
    }
}

fn iterate(call: &Call) -> Result<()> {
    let (callback, cancels_pending) = (call.get(1)?, call.get_or(3, true)?);
    let concurrency = call.count(2, i64::MAX as usize)?.filter(|&count| count > 0);
    let source = Cursor::new(call.value(0))?.ok_or_else(|| call.wrong_type(0, "Traversable|array"))?;
    // Fail here, before any worker exists, if we could not wait for them.
    drop(Wait::new()?);
    let scope = Scope::child_of(&Scope::current()?)?;
    scope.is_safe.set(false);
    let this = Handle::new(Iteration { source_turn: Permits::new(1), ..Iteration::default() });
    this.workers_to_come.set(concurrency.unwrap_or(usize::MAX));
    let job = this.job.get_or_init(|| Job { source, callback, scope, cancels_pending });
    Iteration::add_worker(&this, job, |iteration| Iteration::work(iteration, false))?;

    let interruption =
        Scope::await_completion(&job.scope, None).err().filter(|thrown| this.end_reason.get().as_ref() != Some(thrown));
    this.end(job);
    // No callback outlives the call, so their cleanup is waited for even if the caller was cancelled.
    let mut thrown = [this.failure.get(), interruption].into_iter().flatten().reduce(add_to);
    while let Err(late) = Coroutine::current()?.shielded(|| Scope::await_after_cancellation(&job.scope, None, None)) {
        if exception::is_exit(&late) || !errors::is_error(&late) {
            return Err(late);
        }
        thrown = thrown.into_iter().chain([late]).reduce(add_to);
    }
    thrown.or(this.failure.take()).map_or(Ok(()), Err)
}

/// The first error stays on top, and an error always goes above a cancellation. The caller's own cancellation, which
/// comes after a worker's, stands alone.
fn add_to(first: Object, next: Object) -> Object {
    if !errors::is_error(&first) && !errors::is_error(&next) {
        return next;
    }
    let outranks = exception::is_exit(&next) || (errors::is_error(&next) && !errors::is_error(&first));
    if outranks { exception::chain(next, Some(first)) } else { exception::chain(first, Some(next)) }
}

pub fn register() {
    ClassBuilder::new("Async\\Internal\\Iteration").native::<Iteration>();
    zend::register_functions(functions! {
        "Async\\iterate(iterable $iterable, callable $callback, int $concurrency = 0, bool $cancelPending = true): void" => iterate,
    });
}
