//! The memory that is not on PHP's heap: holding stacks to `memory_limit`, and giving back what a burst has left.

use std::{cell::Cell, time::Duration};

use super::{sched, worker};
use crate::{
    reactor::{Instant, memory},
    zend::{PhpThread, engine, exception},
};

/// What has not been needed for this long goes back to the system.
const IDLE_PERIOD: Duration = Duration::from_secs(1);
/// Between two looks at the clock. Each turn can fill one stack unseen.
const TURNS_PER_LOOK: u8 = 32;
const MOST_PERIODS_UNSCANNED: u32 = 32;
/// They hold about 8 MB.
const MANY_STACKS: usize = 1024;

struct Upkeep {
    turns: Cell<u8>,
    last_look: Cell<Instant>,
    period_start: Cell<Instant>,
    faulted_at_audit: Cell<usize>,
    has_freed_much: Cell<bool>,
    /// Periods in which the tables have been too large.
    periods_oversized: Cell<u32>,
}

static UPKEEP: PhpThread<Upkeep> = PhpThread::new(Upkeep {
    turns: Cell::new(1),
    last_look: Cell::new(Instant::ZERO),
    period_start: Cell::new(Instant::ZERO),
    faulted_at_audit: Cell::new(0),
    has_freed_much: Cell::new(false),
    periods_oversized: Cell::new(0),
});

/// Returns whether the main script should [`audit_stacks`].
#[inline(always)]
pub fn count_turn() -> bool {
    UPKEEP.turns.update(|left| left - 1);
    UPKEEP.turns.get() == 0 && look()
}

#[cold]
#[inline(never)]
fn look() -> bool {
    UPKEEP.turns.set(TURNS_PER_LOOK);
    let now = Instant::roughly_now();
    if UPKEEP.last_look.replace(now) == now {
        return false;
    }
    give_back();
    // An audit costs a system call for each stack, so it waits for at least two page faults for each.
    let stacks = worker::stack_counts();
    let allowance = (engine::memory_limit() / 2).max(stacks.total * 2 * worker::STACK_CHARGE);
    stacks.total > stacks.kept && memory::faulted_bytes().abs_diff(UPKEEP.faulted_at_audit.get()) > allowance
}

/// Only for the main script.
pub fn audit_stacks() {
    let (held, limit) = (worker::shed_all(), engine::memory_limit());
    UPKEEP.faulted_at_audit.set(memory::faulted_bytes());
    if held > limit {
        exception::fatal(&format!(
            "Allowed memory size of {limit} bytes exhausted (coroutine stacks hold {held} bytes)"
        ));
    }
}

/// Returns when to call it again, if there may be more to give.
pub fn give_back() -> Option<Instant> {
    let stacks = worker::stack_counts();
    if stacks.idle <= stacks.kept && !sched(|sched| sched.may_shrink()) {
        return None;
    }
    let now = Instant::now();
    if now.since(UPKEEP.period_start.get()) >= IDLE_PERIOD {
        UPKEEP.period_start.set(now);
        let (has_many_going, has_shrunk) = (worker::mark_surplus() > MANY_STACKS, shrink_tables());
        UPKEEP.has_freed_much.update(|earlier| earlier || has_many_going || has_shrunk);
    }
    if worker::retire_surplus() {
        return Some(now);
    }
    if UPKEEP.has_freed_much.take() {
        engine::return_free_pages();
        memory::return_free_blocks();
    }
    Some(UPKEEP.period_start.get() + IDLE_PERIOD)
}

/// One wait at the end of a table can hold it at its size for long, so a scan that gains nothing is repeated ever less.
fn shrink_tables() -> bool {
    if !sched(|sched| sched.may_shrink()) {
        return false;
    }
    let periods = UPKEEP.periods_oversized.get().wrapping_add(1);
    let has_shrunk =
        (periods.is_power_of_two() || periods.is_multiple_of(MOST_PERIODS_UNSCANNED)) && sched(|sched| sched.shrink());
    UPKEEP.periods_oversized.set(if has_shrunk { 0 } else { periods });
    has_shrunk
}

/// If so, even a script that is alone should wait through the scheduler, which is where memory is given back.
pub fn has_much_to_give_back() -> bool {
    worker::stack_counts().idle > MANY_STACKS
}
