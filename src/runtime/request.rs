//! The runtime's life within one request.
//!
//! ```text
//! first use -> script ends -> drain -> shutdown functions -> drain -> destructors -> drain -> ended
//! ```
//! The engine has no hook between those steps. So the first drain is a shutdown function registered before any other,
//! the second is appended when needed, and the last is the destructor of an object that makes itself the last.

use std::cell::Cell;

use super::{
    Awaited, Coroutine, Queue, RT, Scope, Wait, deadlock, errors, gate, lifecycle, sched, shutdown, signals, switch,
    worker,
};
use crate::{
    functions, native_class,
    reactor::Poller,
    reactor::{Instant, handover},
    sched::{Scheduler, State, TaskId},
    zend::{
        Array, ClassBuilder, Handle, Native, Object, PhpThread, Result, Slot, Value, engine, entry_points, exception,
        in_own_frame, output, survive, survive_in_call,
    },
};

/// What the layers above do at the runtime's turning points.
#[derive(Clone, Copy)]
pub struct Callbacks {
    /// The first time in this process that the runtime starts.
    pub first_start: fn(),
    /// Every coroutine is gone, perhaps without unwinding: drop what they held.
    pub reset: fn(),
    /// Comes before that, if they did not unwind.
    pub wreck: fn(),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Script,
    /// A drain is running, or is sure to.
    DrainAhead,
    /// Shutdown functions or destructors are running, and new work needs another drain.
    Late,
    Ended,
}

struct Request {
    phase: Cell<Phase>,
    /// Spawning takes the slow path.
    is_guarded: Cell<bool>,
    is_draining: Cell<bool>,
    drained: Queue,
    /// A fatal error has stopped the coroutines, and they have not been cleared away yet.
    is_wrecked: Cell<bool>,
    /// The engine's mark of a bailout is set, but we have dealt with it, or an extension caught it.
    is_past_bailout: Cell<bool>,
    /// A fatal error has kept the destructors of scopes from running.
    wants_scopes_closed: Cell<bool>,
    has_failures: Cell<bool>,
    /// Earlier ones stay, because the engine would not free one that loses its last reference in its destructor.
    sentinels: Slot<Option<Array>>,
    /// Thrown at the main script because it waited for a scope that was cancelled on purpose.
    excused: Slot<Option<Object>>,
}

static REQUEST: PhpThread<Request> = PhpThread::new(Request {
    phase: Cell::new(Phase::Script),
    is_guarded: Cell::new(false),
    is_draining: Cell::new(false),
    drained: Queue::new(),
    is_wrecked: Cell::new(false),
    is_past_bailout: Cell::new(false),
    wants_scopes_closed: Cell::new(false),
    has_failures: Cell::new(false),
    sentinels: Slot::new(None),
    excused: Slot::new(None),
});

static CALLBACKS: PhpThread<Cell<Callbacks>> =
    PhpThread::new(Cell::new(Callbacks { first_start: || (), reset: || (), wreck: || () }));

#[derive(Default)]
struct Sentinel;

impl Native for Sentinel {
    const HAS_DESTRUCTOR: bool = true;

    native_class!();

    fn destruct(this: &Handle<Self>) -> Result<()> {
        if this.as_object().is_newest() {
            engine::without_frames(drain);
        }
        // The engine destructs in order of id and reuses none now, so a new object comes after all that exist.
        match this.as_object().is_newest() {
            true => set_phase(Phase::Ended),
            false => add_sentinel(),
        }
        Ok(())
    }
}

fn add_sentinel() {
    REQUEST.sentinels.with(|all| all.get_or_insert_default().push(Handle::new(Sentinel)));
}

pub fn register(callbacks: Callbacks) {
    CALLBACKS.set(callbacks);
    exception::BEFORE_THROW.set(Coroutine::note_thrown);
    exception::AFTER_FAILED_CALL.set(bail_out_if_fatal);
    let methods = functions! {
        "static drain(): void" => |_| in_shutdown_function(drain),
        "static closeScopes(): void" => |_| in_shutdown_function(|| {
            shutdown::start_timeout();
            Scope::close_all();
            drain();
        }),
    };
    ClassBuilder::new("Async\\Internal\\Shutdown").methods(methods).native::<Sentinel>();
}

fn in_shutdown_function(step: fn()) -> Result<()> {
    let is_called_by_engine = crate::zend::Frame::current().is_some_and(|frame| frame.caller().is_none());
    if !is_called_by_engine || !engine::is_shutting_down() {
        return Err(errors::misuse("This method is for the runtime's own use"));
    }
    // A fatal error that left this call would skip the script's own shutdown functions.
    engine::without_frames(|| survive_in_call(step) || survive_in_call(drain));
    Ok(())
}

fn set_phase(phase: Phase) {
    REQUEST.phase.set(phase);
    REQUEST.is_guarded.set(matches!(phase, Phase::Late | Phase::Ended) || shutdown::is_forcing());
}

pub fn begin() {
    engine::call_at_shutdown(Sentinel::class().get(), "drain");
}

/// Makes the running script the main coroutine.
#[cold]
pub(super) fn start() -> Result<TaskId> {
    if has_ended() {
        return Err(too_late());
    }
    let callbacks = CALLBACKS.get();
    CALLBACKS.set(Callbacks { first_start: || (), ..callbacks });
    (callbacks.first_start)();
    handover::prepare();
    switch::reset();
    REQUEST.is_past_bailout.set(engine::has_bailed_out());
    let mut main = Coroutine::default();
    main.born_at = Instant::roughly_now();
    let main = Coroutine::register(|| main);
    main.started.set(true);
    let task = sched(|sched| sched.adopt(main.downgrade().address()));
    main.task.set(Some(task));
    RT.main.set(Some(task));
    RT.current.set(Some(task));
    RT.global_scope.set(Some(Scope::new_global(task)));
    add_sentinel();
    super::stall::start();
    Ok(task)
}

fn too_late() -> Object {
    errors::misuse("Cannot start a coroutine: the request has ended")
}

pub fn has_ended() -> bool {
    REQUEST.phase.get() == Phase::Ended
}

#[inline(always)]
pub fn is_wrecked() -> bool {
    REQUEST.is_wrecked.get()
}

/// Some releases of PHP unwind from `memory_limit` as they do from `exit()`.
pub(super) fn bail_out_if_fatal(thrown: &Object) {
    if is_wrecked() && exception::is_exit(thrown) {
        engine::bail_out();
    }
}

pub fn note_fatal_error() {
    REQUEST.is_wrecked.set(super::is_started());
}

/// The engine also bails out for `exit()` or an exception in a shutdown function, and for a client that has gone.
/// The other coroutines are then whole, and are shut down like after any `exit()`.
fn recover_from_bailout() {
    let has_bailed_out = engine::has_bailed_out() && !REQUEST.is_past_bailout.replace(true);
    let was_switching =
        || !gate::can_switch() || RT.main.get().is_some_and(|main| sched(|sched| sched.state(main)) != State::Running);
    if is_wrecked() || (has_bailed_out && was_switching()) {
        abandon_coroutines();
    } else if has_bailed_out && super::is_started() {
        shutdown::begin(None, Coroutine::main().ok().as_ref());
    }
}

/// Lets a new coroutine in. Returns whether it comes after the shutdown timeout.
#[inline(always)]
pub(super) fn admit_coroutine() -> Result<bool> {
    #[cold]
    fn admit_late() -> Result<bool> {
        expect_late_work();
        if has_ended() { Err(too_late()) } else { Ok(shutdown::is_forcing()) }
    }
    if REQUEST.is_guarded.get() { admit_late() } else { Ok(false) }
}

/// Makes sure that a drain follows.
pub(super) fn expect_late_work() {
    if REQUEST.phase.get() == Phase::Late {
        engine::call_at_shutdown(Sentinel::class().get(), "drain");
        REQUEST.phase.set(Phase::DrainAhead);
    }
    set_phase(REQUEST.phase.get());
}

pub(super) fn note_failure() {
    REQUEST.has_failures.set(true);
}

#[inline(always)]
pub(super) fn note_task_ended() {
    if REQUEST.is_draining.get() && super::live_coroutines() == 1 {
        REQUEST.drained.wake_all();
    }
}

pub(super) fn excuse(cancellation: &Object) {
    if super::is_main() {
        REQUEST.excused.set(Some(cancellation.clone()));
    }
}

/// Those that still have code to run: the main script has none while it drains.
pub(super) fn unfinished_coroutines() -> Vec<Handle<Coroutine>> {
    let mut all = Coroutine::all();
    all.retain(|coroutine| !(coroutine.is_main() && REQUEST.is_draining.get()));
    all
}

/// A top-level script has returned, perhaps with an exception pending.
pub fn script_ended(from_file: bool) {
    let Some(main) = RT.main.get().map(Coroutine::of) else { return };
    let escaped = exception::check().err();
    if escaped.is_some() && is_wrecked() {
        engine::bail_out();
    }
    REQUEST.is_past_bailout.set(engine::has_bailed_out());
    REQUEST.is_wrecked.set(false);
    let is_set = |name| engine::setting(name).is_some_and(|text| !text.as_bytes().is_empty());
    let is_last = escaped.is_some() || !(is_set("auto_prepend_file") || is_set("auto_append_file"));
    let stops_early = escaped.is_some();
    if let Some(escaped) = escaped {
        in_own_frame(|| end_main(&main, Err(escaped))).unwrap_or_else(shutdown::escalate);
    }
    // Draining here, and not in the shutdown function, keeps the script's working directory.
    if is_last && from_file {
        drain();
    }
    if stops_early {
        exception::restore(exception::unwind_exit());
    }
}

fn end_main(main: &Handle<Coroutine>, outcome: Result<Value>) -> Result<()> {
    let Some(task) = main.task.get().filter(|_| !main.completion.is_settled()) else { return outcome.map(drop) };
    let outcome = lifecycle::begin_ending(task, main, outcome);
    if let Err(escaped) = &outcome {
        let is_expected =
            main.is_cancel_requested() || shutdown::is_under_way() || REQUEST.excused.take().as_ref() == Some(escaped);
        let is_own = main.is_cancel_requested() && main.cancellation() == *escaped;
        if !is_own && (errors::is_error(escaped) || !is_expected) {
            shutdown::fail(escaped.clone());
        }
    }
    main.completion.mark_read();
    lifecycle::settle(main, outcome);
    Ok(())
}

/// Runs every coroutine to its end, then reports what went wrong. Call it outside any frame.
fn drain() {
    recover_from_bailout();
    if has_ended() || REQUEST.is_draining.get() {
        return;
    }
    if let Some(main) = RT.main.get().map(Coroutine::of) {
        if REQUEST.wants_scopes_closed.take() {
            engine::call_at_shutdown(Sentinel::class().get(), "closescopes");
        }
        set_phase(Phase::DrainAhead);
        in_own_frame(|| end_main(&main, Ok(Value::NULL))).unwrap_or_else(shutdown::escalate);
        loop {
            wait_for_the_rest();
            report_unread_errors();
            if super::live_coroutines() == 1 {
                shutdown::finish();
            }
            if super::live_coroutines() == 1 && !shutdown::has_report() {
                break;
            }
        }
    }
    set_phase(if engine::is_shutting_down() { Phase::Late } else { Phase::Script });
}

fn wait_for_the_rest() {
    let Some(main) = RT.main.get().filter(|_| super::live_coroutines() > 1) else { return };
    shutdown::bound_by_time_limit();
    REQUEST.is_draining.set(true);
    while super::live_coroutines() > 1 {
        let wait = Wait::of(main);
        wait.on_queue(&REQUEST.drained, Awaited::Hidden, 0);
        Coroutine::of(main).pardon();
        wait.park().map(drop).unwrap_or_else(shutdown::escalate);
    }
    REQUEST.is_draining.set(false);
}

fn report_unread_errors() {
    if REQUEST.has_failures.take() {
        for object in Object::all_of(Coroutine::class().get()) {
            let report = |coroutine: &Handle<Coroutine>| in_own_frame(|| lifecycle::report_if_unread(coroutine));
            Handle::downcast(&object).map_or(Ok(()), report).unwrap_or_else(shutdown::escalate);
        }
    }
}

/// At shutdown the engine closes Generators and Fibers, even those that a waiting coroutine is inside.
pub fn before_forced_close() {
    if engine::is_shutting_down() && super::is_main() && super::live_coroutines() > 1 && gate::can_switch() {
        drain();
    }
}

/// After a fatal error no coroutine runs again. Their objects are left to the end of the request.
pub(super) fn abandon_coroutines() {
    gate::reopen();
    let Some(main) = RT.main.get() else { return };
    for task in sched(|sched| sched.tasks()).into_iter().filter(|&task| task != main) {
        let coroutine = Coroutine::of(task);
        coroutine.task.set(None);
        coroutine.worker.set(None);
    }
    sched(|sched| {
        sched.abandon(main);
        sched.take_emptied_scopes();
    });
    RT.current.set(Some(main));
    switch::reset();
    signals::reset();
    (CALLBACKS.get().wreck)();
    (CALLBACKS.get().reset)();
    REQUEST.is_draining.set(false);
    REQUEST.has_failures.set(false);
    REQUEST.is_wrecked.set(false);
    REQUEST.is_past_bailout.set(true);
    REQUEST.wants_scopes_closed.set(true);
}

/// The request's PHP code has run.
pub fn end() {
    super::stall::stop();
    entry_points::forget_expected_script();
    output::forget_shared_buffers();
    if !super::is_started() {
        return set_phase(Phase::Ended);
    }
    // There is work left only if the engine skipped our destructor, or the runtime started after it.
    survive(drain);
    set_phase(Phase::Ended);
    if super::live_coroutines() > 1 || is_wrecked() {
        abandon_coroutines();
    }
    _ = in_own_frame(|| {
        shutdown::finish();
        signals::reset();
        (CALLBACKS.get().reset)();
        RT.current.set(None);
        RT.main.set(None);
        let coroutines: Vec<_> = sched(|sched| sched.tasks()).into_iter().map(lifecycle::remove).collect();
        drop((coroutines, RT.global_scope.take(), REQUEST.excused.take(), errors::take_last_trace()));
        let sentinels = REQUEST.sentinels.take().unwrap_or_default();
        sentinels.iter().filter_map(|(_, sentinel)| sentinel.as_object()).for_each(|it| it.set_destructible(false));
        Ok(())
    });
}

/// The request's objects and memory are gone. This must work even if `end` did not run.
pub fn forget() {
    std::mem::forget((RT.global_scope.take(), REQUEST.excused.take(), REQUEST.sentinels.take()));
    std::mem::forget(errors::take_last_trace());
    RT.current.set(None);
    RT.main.set(None);
    [&REQUEST.drained, &switch::SIGNAL_WAITERS, &deadlock::SOFT_WAITERS].into_iter().for_each(Queue::forget);
    signals::forget();
    super::held::forget();
    super::relations::forget();
    RT.sched.replace(Scheduler::new(Poller::new()));
    worker::retire_all();
    shutdown::forget();
    gate::reopen();
    let flags = [
        &REQUEST.is_draining,
        &REQUEST.is_wrecked,
        &REQUEST.is_past_bailout,
        &REQUEST.has_failures,
        &REQUEST.wants_scopes_closed,
    ];
    flags.into_iter().for_each(|flag| flag.set(false));
    set_phase(Phase::Script);
}

/// In the child of a fork, whose epoll instance is still shared with the parent.
pub fn forked() -> Result<()> {
    super::poller(|poller| *poller = Poller::new());
    super::offload::forked();
    super::stall::start();
    signals::forked()
}
