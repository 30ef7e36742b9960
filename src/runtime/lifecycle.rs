//! Running one coroutine from start to end, and deciding who gets its error.

use std::cell::Cell;

use super::{Body, Coroutine, RT, Scope, Supervisor, errors, gate, request, sched, scheduler, shutdown, stall};
use crate::{
    sched::TaskId,
    zend::{Array, Callable, Handle, Object, PhpThread, Result, Value, WeakHandle, engine, exception, state},
};

type Notice = fn(&Object, u64);

/// Tells a [`Supervisor`]. It is not a field of that, which would make every coroutine larger.
pub static ON_SUPERVISED_END: PhpThread<Cell<Notice>> = PhpThread::new(Cell::new(|_, _| ()));

/// Runs a task that has not started, on the current stack, to its end.
#[inline(always)]
pub(super) fn run(task: TaskId, coroutine: &Handle<Coroutine>) {
    stall::is_watching().then(stall::begin_turn);
    coroutine.inheritance.take().install();
    let body = coroutine.body.take();
    let outcome = match &body {
        Body::Call(..) if sched(|sched| sched.take_cancel(task)) => Err(coroutine.cancellation()),
        // Some releases of PHP unwind from `memory_limit`, and what they free on the way may switch.
        Body::Call(..) if request::is_wrecked() => engine::bail_out(),
        Body::Call(callable, arguments) => {
            coroutine.started.set(true);
            callable.apply(arguments)
        }
        Body::Helper(job, subject) => {
            coroutine.started.set(true);
            sched(|sched| sched.end_dormant_wait(task));
            job(subject)
        }
        Body::Nothing => Ok(Value::NULL),
    };
    let mut outcome = begin_ending(task, coroutine, outcome);
    drop(body);
    super::relations::end_grants(coroutine);
    // With an exception pending, PHP would skip the output's callbacks.
    add_late_error(&mut outcome);
    state::flush_own_output();
    add_late_error(&mut outcome);
    settle(coroutine, outcome);
    let_go(task, coroutine);
    state::release_own_state();
    fail_on_destructor_error();
    stall::is_watching().then(stall::end_turn);
}

/// Ends a task that could get no stack. The caller has switching off.
pub(super) fn fail_unstarted(task: TaskId, error: Object) {
    let coroutine = Coroutine::of(task);
    let outcome = Err(if sched(|sched| sched.is_cancel_due(task)) { coroutine.cancellation() } else { error });
    let mut outcome = begin_ending(task, &coroutine, outcome);
    coroutine.body.set(Body::Nothing);
    add_late_error(&mut outcome);
    settle(&coroutine, outcome);
    let_go(task, &coroutine);
    drop(coroutine);
    retire(task, || ());
}

/// Fixes the outcome: from here on, only force can cancel the coroutine.
#[inline(always)]
pub(super) fn begin_ending(task: TaskId, coroutine: &Coroutine, outcome: Result<Value>) -> Result<Value> {
    coroutine.ending.set(true);
    let outcome = outcome.map_err(|thrown| dig_out_error(coroutine, thrown));
    if coroutine.is_cancel_requested() {
        sched(|sched| sched.clear_cancel(task));
        if outcome.as_ref().map_or_else(|thrown| coroutine.is_disguise(thrown), |_| coroutine.cancelled_itself.get()) {
            return Err(coroutine.cancellation());
        }
    }
    outcome.map_err(shutdown::absorb_exit)
}

/// A cancellation that is thrown inside `finally` buries the error that was on its way out: the engine appends that
/// to the cancellation's chain, which other coroutines share.
#[cold]
fn dig_out_error(coroutine: &Coroutine, thrown: Object) -> Object {
    let is_plain = !errors::is_error(&thrown);
    let buried = exception::links(&thrown).filter(|link| is_plain && coroutine.is_chain_end(link)).find_map(|end| {
        let error = exception::links(&exception::previous_of(&end)?).find(errors::is_error)?;
        exception::cut_chain(&end);
        Some(error)
    });
    buried.unwrap_or(thrown)
}

/// The same, for what has escaped a callback.
pub fn uncover_error(thrown: Object) -> Object {
    Coroutine::current().map_or(thrown.clone(), |caller| dig_out_error(&caller, thrown))
}

/// Adds what a destructor or an output handler threw while the coroutine let go of its things.
#[inline(always)]
fn add_late_error(outcome: &mut Result<Value>) {
    #[cold]
    fn add(outcome: &mut Result<Value>, late: Object) {
        if errors::is_error(&late) || outcome.is_ok() {
            *outcome = Err(exception::chain(late, std::mem::replace(outcome, Ok(Value::NULL)).err()));
        }
    }
    if let Err(late) = exception::check() {
        add(outcome, shutdown::absorb_exit(late));
    }
}

#[inline(always)]
fn fail_on_destructor_error() {
    if let Err(error) = exception::check() {
        shutdown::escalate(error);
    }
}

#[inline(always)]
pub(super) fn settle(coroutine: &Handle<Coroutine>, outcome: Result<Value>) {
    let has_extras = coroutine.extras.with(|extras| extras.is_some());
    let may_hold_itself =
        coroutine.cancellation.is_some() || coroutine.extras_match(|extras| extras.disguised_cancellation.is_some());
    if may_hold_itself || outcome.as_ref().map_or(true, Value::is_collectable) {
        coroutine.as_object().set_collectable(true);
    }
    match outcome {
        Ok(value) => coroutine.completion.settle(Ok(value)),
        Err(exception) => settle_with_exception(coroutine, exception),
    }
    if let Some(Supervisor { owner, key }) = coroutine.supervisor.take() {
        ON_SUPERVISED_END.get()(&owner, key);
    }
    if has_extras {
        let callbacks = coroutine.with_extras(|extras| std::mem::take(&mut extras.finally));
        if let Err(error) = call_each(callbacks, coroutine.clone().into()) {
            Scope::route_error(coroutine.scope(), coroutine, Coroutine::holding(error));
        }
    }
}

#[cold]
fn settle_with_exception(coroutine: &Handle<Coroutine>, exception: Object) {
    let is_own_cancellation = coroutine.is_cancel_requested() && coroutine.cancellation() == exception;
    let completion = &coroutine.completion;
    if is_own_cancellation || !errors::is_error(&exception) {
        completion.mark_read();
    }
    let is_claimed = completion.is_read() || completion.is_awaited() || coroutine.supervisor.is_some();
    completion.settle(Err(exception));
    if !completion.is_read() {
        coroutine.as_object().set_destructible(true);
        request::note_failure();
    }
    if !is_claimed {
        Scope::route_error(coroutine.scope(), coroutine, coroutine.clone());
    }
}

/// The job of a helper that runs the `finally` callbacks of `owner`.
pub fn call_protected(callbacks: Vec<Callable>, owner: &Object) -> Result<Value> {
    Coroutine::current()?.shielded(|| call_each(callbacks, owner.clone().into())).map(Value::from)
}

/// Calls every `finally` callback. One failure comes back bare, and several in a `CompositeException`.
fn call_each(callbacks: Vec<Callable>, owner: Value) -> Result<()> {
    if callbacks.is_empty() {
        return Ok(());
    }
    let (callbacks, mut failures): (Array, _) = (callbacks.into_iter().collect(), Array::default());
    for callback in callbacks.iter().filter_map(|(_, callback)| Callable::from_closure(callback)) {
        let result = callback.call(std::slice::from_ref(&owner)).map(drop).and_then(|()| exception::check());
        let result = result.map_err(uncover_error);
        if let Some(error) = result.map_err(shutdown::absorb_exit).err().filter(errors::is_error) {
            failures.push(error);
        }
    }
    let first = failures.iter().find_map(|(_, error)| error.as_object().cloned());
    first.map_or(Ok(()), |first| Err(if failures.len() == 1 { first } else { errors::composite(failures) }))
}

/// Drops what only the runtime still wants, while destructors can still wait.
#[inline(always)]
fn let_go(task: TaskId, coroutine: &Handle<Coroutine>) {
    if coroutine.as_object().reference_count() == 1 {
        coroutine.cancellation.set(None);
        coroutine.extras.set(None);
        if coroutine.completion.peek().is_ok() {
            coroutine.completion.discard();
        } else if coroutine.completion.is_abandoned() {
            // Its error handler is still in place.
            report_if_unread(coroutine).unwrap_or_else(shutdown::escalate);
        }
        fail_on_destructor_error();
    }
    if let Some(emptied) = sched(|sched| {
        sched.leave_scope(task);
        sched.take_emptied_scopes()
    }) {
        Scope::review_all(emptied);
        fail_on_destructor_error();
    }
}

/// Removes a task that has ended. If nobody holds its Coroutine, an unread error is reported here.
#[inline(always)]
pub(super) fn retire(task: TaskId, release_leftovers: impl FnOnce()) {
    let coroutine = remove(task);
    RT.current.set(RT.main.get());
    if coroutine.as_object().reference_count() > 1 && !coroutine.as_object().is_collectable() {
        drop(coroutine);
    } else {
        gate::without_switching("releasing a finished coroutine", || {
            drop(coroutine);
            fail_on_destructor_error();
            release_leftovers();
        });
    }
    request::note_task_ended();
}

/// Returns the runtime's reference (rule 1).
#[inline(always)]
pub(super) fn remove(task: TaskId) -> Handle<Coroutine> {
    let address = scheduler().owner(task);
    scheduler().remove(task);
    // SAFETY: rule 1; the task is gone, so this is the only time.
    let coroutine = unsafe { WeakHandle::<Coroutine>::from_address(address).into_owned() };
    coroutine.task.set(None);
    coroutine.worker.set(None);
    coroutine
}

/// No error is lost: one that nobody read is reported when its coroutine is released, or the script ends.
pub(super) fn report_if_unread(coroutine: &Coroutine) -> Result<()> {
    let completion = &coroutine.completion;
    let Some(error) = completion.take_unread_failure() else { return Ok(()) };
    if completion.is_abandoned() {
        let (place, error) = (coroutine.spawned_at(), errors::describe(&error));
        return exception::warn(&format!("A coroutine spawned at {place} failed after its awaiter gave up: {error}"));
    }
    shutdown::fail(error);
    Ok(())
}
