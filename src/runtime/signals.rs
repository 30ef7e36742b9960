//! Watching signals, beside any handler that pcntl has.
//!
//! Our handler only marks the signal and pokes an eventfd. A dormant helper on that descriptor does the rest.

use std::{
    cell::{Cell, RefCell},
    ffi::c_int,
    os::fd::RawFd,
};

use super::{Body, Coroutine, Enlistment, Queue, errors, yield_regardless};
use crate::{
    reactor::{Direction, signals},
    zend::{Handle, Object, PhpThread, Result, Slot, Value, engine},
};

type Deliver = fn(&Object, c_int);

struct Watch {
    /// Tagged with the ids of the objects to tell.
    watchers: Queue,
    is_installed: Cell<bool>,
}

static WATCHES: PhpThread<[Watch; signals::COUNT]> =
    PhpThread::new([const { Watch { watchers: Queue::new(), is_installed: Cell::new(false) } }; signals::COUNT]);
static BELL: PhpThread<RefCell<Option<signals::Bell>>> = PhpThread::new(RefCell::new(None));
/// Whether the script has given pcntl a handler.
static HAS_HANDLERS: PhpThread<Cell<bool>> = PhpThread::new(Cell::new(false));
static ECHO: PhpThread<RefCell<Option<signals::Bell>>> = PhpThread::new(RefCell::new(None));
static LINGERING: PhpThread<Cell<u32>> = PhpThread::new(Cell::new(0));
static LISTENER: PhpThread<Slot<Option<Handle<Coroutine>>>> = PhpThread::new(Slot::new(None));
static DELIVER: PhpThread<Cell<Deliver>> = PhpThread::new(Cell::new(|_, _| ()));

/// Calls `deliver` with `watcher` when the signal next comes, unless the enlistment is dropped. Call [`tidy`] then.
pub fn watch(signal: c_int, watcher: &Object, deliver: Deliver) -> Result<Enlistment> {
    DELIVER.set(deliver);
    listen()?;
    let watch = &WATCHES[signal as usize];
    if !watch.is_installed.replace(true) {
        signals::intercept(signal, engine::signal_action);
    }
    Ok(watch.watchers.enlist(watcher.id()))
}

fn listen() -> Result<()> {
    if LISTENER.is_some() {
        return Ok(());
    }
    let bell =
        BELL.take().map_or_else(signals::Bell::for_intercepted, Ok).map_err(|error| errors::poller_failed(&error))?;
    let fd = bell.fd();
    BELL.replace(Some(bell));
    let body = Body::Helper(|_| pump(), Coroutine::main()?.as_object().clone());
    LISTENER.set(Some(Coroutine::dormant(body, |wait| wait.on_descriptor(fd, Direction::Read, false))?));
    Ok(())
}

fn pump() -> Result<Value> {
    LISTENER.set(None);
    let arrived = BELL.borrow().as_ref().map_or(0, signals::Bell::take_arrived);
    for (signal, watch) in (0..).zip(&*WATCHES).filter(|(signal, _)| arrived & 1 << signal != 0) {
        // Counted as still watched during the turn below, so that a loop can ask again before a second one comes.
        LINGERING.update(|count| count + 1);
        while let Some(id) = watch.watchers.fire_first() {
            Object::with_id(id).inspect(|watcher| DELIVER.get()(watcher, signal));
        }
        yield_regardless();
        LINGERING.update(|count| count - 1);
    }
    listen()?;
    tidy();
    Ok(Value::NULL)
}

fn installed() -> impl Iterator<Item = (c_int, &'static Watch)> {
    (0..).zip(&*WATCHES).filter(|(_, watch)| watch.is_installed.get())
}

/// Gives each signal that nobody watches its earlier action back.
pub fn tidy() {
    if LINGERING.get() > 0 {
        return;
    }
    for (signal, watch) in installed().filter(|(_, watch)| watch.watchers.is_empty()) {
        watch.is_installed.set(false);
        signals::restore(signal, engine::signal_action);
    }
    if installed().next().is_none() {
        LISTENER.take().inspect(|listener| listener.dismiss());
    }
}

/// Call after `pcntl_signal()` has replaced the signal's action, which may have been ours.
pub fn note_new_action(signal: Option<c_int>) {
    let has_handler = signal.is_some_and(|signal| signals::add_echo(signal, engine::signal_action));
    HAS_HANDLERS.update(|earlier| earlier || has_handler);
    installed().for_each(|(signal, _)| signals::intercept(signal, engine::signal_action));
}

/// A descriptor that becomes readable at the next signal for pcntl, and whether it was there before. Without one,
/// only a signal that comes while every coroutine waits is noticed.
pub(super) fn next_echo() -> Option<(RawFd, bool)> {
    let mut echo = ECHO.borrow_mut();
    let is_old = echo.as_ref().inspect(|echo| echo.silence()).is_some();
    if !is_old && HAS_HANDLERS.get() {
        *echo = signals::Bell::for_echoes().ok();
    }
    Some((echo.as_ref()?.fd(), is_old))
}

/// In the child of a fork, whose eventfd is still shared with the parent.
pub(super) fn forked() -> Result<()> {
    LISTENER.take().inspect(|listener| listener.dismiss());
    BELL.take();
    ECHO.take();
    if installed().next().is_some() { listen() } else { Ok(()) }
}

/// Every coroutine is gone.
pub(super) fn reset() {
    for (signal, watch) in installed() {
        watch.is_installed.set(false);
        signals::restore(signal, engine::signal_action);
    }
    LINGERING.set(0);
    LISTENER.set(None);
    BELL.take();
}

/// The request's memory and scheduler are gone.
pub(super) fn forget() {
    std::mem::forget(LISTENER.take());
    reset();
    ECHO.take();
    HAS_HANDLERS.set(false);
    WATCHES.iter().for_each(|watch| watch.watchers.forget());
}
