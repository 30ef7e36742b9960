//! `async.stall_warning_ms`. A watchdog thread interrupts the VM when one turn lasts too long, so that even a
//! coroutine that never waits is named, with its line.

use std::{
    cell::Cell,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use super::{Coroutine, dump::coroutine_name, in_background};
use crate::{
    reactor::Instant,
    zend::{PhpThread, engine, entry_points, output},
};

const NO_TURN: u64 = 0;
const OVERDUE: u64 = u64::MAX;

/// When the running turn began, in nanoseconds.
static TURN: AtomicU64 = AtomicU64::new(NO_TURN);
/// A watchdog ends when this changes.
static WATCH: AtomicU64 = AtomicU64::new(0);
static LIMIT: PhpThread<Cell<Option<Duration>>> = PhpThread::new(Cell::new(None));
/// The VM's interrupt flag is still up for a turn that has been reported.
static HAS_STRAY_INTERRUPT: PhpThread<Cell<bool>> = PhpThread::new(Cell::new(false));

fn now() -> u64 {
    Instant::now().since(Instant::ZERO).as_nanos() as u64
}

pub(super) fn start() {
    // The reader takes the number for seconds.
    let Some(limit) = engine::limit_setting("async.stall_warning_ms").map(|limit| limit / 1000) else { return };
    LIMIT.set(Some(limit));
    entry_points::on_interrupt(|| {
        HAS_STRAY_INTERRUPT.set(false);
        _ = TURN.compare_exchange(OVERDUE, NO_TURN, Relaxed, Relaxed).inspect(|_| report());
    });
    let (watch, interrupt) = (WATCH.load(Relaxed), engine::interrupter());
    in_background(move || {
        while WATCH.load(Relaxed) == watch {
            let turn = TURN.load(Relaxed);
            let is_overdue = turn != NO_TURN && Duration::from_nanos(now().saturating_sub(turn)) > limit;
            if is_overdue && TURN.compare_exchange(turn, OVERDUE, Relaxed, Relaxed).is_ok() {
                interrupt();
            }
            std::thread::sleep((limit / 4).clamp(Duration::from_millis(1), Duration::from_millis(50)));
        }
    });
    begin_turn();
}

pub(super) fn stop() {
    if LIMIT.take().is_some() {
        WATCH.fetch_add(1, Relaxed);
        TURN.store(NO_TURN, Relaxed);
    }
}

#[inline(always)]
pub(super) fn is_watching() -> bool {
    LIMIT.get().is_some()
}

#[cold]
pub(super) fn begin_turn() {
    TURN.store(now(), Relaxed);
}

#[cold]
pub(super) fn end_turn() {
    if TURN.swap(NO_TURN, Relaxed) == OVERDUE {
        HAS_STRAY_INTERRUPT.set(true);
        report();
    }
}

/// If so, no signal has come.
pub(super) fn has_interrupted() -> bool {
    HAS_STRAY_INTERRUPT.get()
}

fn report() {
    if let Some((coroutine, limit)) = Coroutine::current().ok().zip(LIMIT.get()) {
        let (name, place, limit) = (coroutine_name(&coroutine), coroutine.innermost_place(), limit.as_millis());
        output::log(&format!("Stall: {name} has held the thread for more than {limit} ms, at {place}"));
    }
}
