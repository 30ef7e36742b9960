//! Timers and descriptors: blocking for them when idle, and glancing at them when busy.

use std::{io, os::fd::RawFd, time::Duration};

use super::{Scheduler, ready::Place};
use crate::reactor::{Driver, Instant};

/// Busy tasks keep descriptors waiting this long at most.
const POLL_INTERVAL: Duration = Duration::from_micros(500);
/// A clock reading costs half a switch, so short turns share one.
const SHORT_SPAN: Duration = Duration::from_micros(20);
const MOST_TURNS_PER_READING: u32 = 16;
/// Calls that need not wait, which one task may make in a row while a timer or descriptor has woken another.
const LONGEST_TURN: u32 = 32;

pub struct Pace {
    turns_left: u32,
    turns_per_reading: u32,
    last_reading: Instant,
    last_poll: Instant,
    /// The number of the turn that is being measured, and its calls so far.
    turn: (u32, u32),
    /// The end of the ready queue when a timer or descriptor last added to it.
    woken_until: Place,
}

impl Pace {
    pub const fn new() -> Self {
        Self {
            turns_left: 0,
            turns_per_reading: 1,
            last_reading: Instant::ZERO,
            last_poll: Instant::ZERO,
            turn: (0, 0),
            woken_until: Place::FIRST,
        }
    }
}

/// How blocking for events ended.
#[derive(Debug)]
pub enum Idle {
    /// Time passed, and tasks may be ready.
    Polled,
    Signalled,
    /// No timer or descriptor could ever wake a task.
    Deadlocked,
    Failed(io::Error),
}

impl<D: Driver> Scheduler<D> {
    /// Counts one turn of a busy task. Returns whether a timer or descriptor queued a task.
    #[inline(always)]
    pub fn tick(&mut self) -> bool {
        if self.descriptor_sources == 0 && self.timers.is_empty() {
            return false;
        }
        if self.pace.turns_left > 0 {
            self.pace.turns_left -= 1;
            return false;
        }
        self.glance()
    }

    /// Counts one call that need not wait. Returns whether the running task has kept woken ones waiting long enough.
    #[inline(always)]
    pub fn has_overstayed(&mut self) -> bool {
        if !self.ready.has_any_before(self.pace.woken_until) {
            return false;
        }
        let (turn, calls) = self.pace.turn;
        let calls = if turn == self.ready.turn() { calls.saturating_add(1) } else { 0 };
        self.pace.turn = (self.ready.turn(), calls);
        calls >= LONGEST_TURN
    }

    #[inline(never)]
    fn glance(&mut self) -> bool {
        let now = self.driver.now();
        let pace = &mut self.pace;
        let short = now.since(pace.last_reading) < SHORT_SPAN;
        pace.turns_per_reading = if short { MOST_TURNS_PER_READING.min(pace.turns_per_reading * 2) } else { 1 };
        (pace.turns_left, pace.last_reading) = (pace.turns_per_reading - 1, now);

        let armed = self.outside_sources;
        if self.descriptor_sources > 0 && now.since(self.pace.last_poll) >= POLL_INTERVAL {
            // A failure here comes back when we next block.
            let _ = self.poll(Some(Duration::ZERO));
            self.pace.last_poll = now;
        }
        let has_woken = self.fire_due_timers(now) || self.outside_sources < armed;
        if has_woken {
            self.pace.woken_until = self.ready.end();
        }
        has_woken
    }

    /// Blocks until the next timer or descriptor, or until `at_latest`. Call it when no task is ready.
    #[inline(never)]
    pub fn idle(&mut self, at_latest: Option<Instant>) -> Idle {
        if self.outside_sources == 0 {
            return Idle::Deadlocked;
        }
        let timeout = self.timers.earliest().map(|(_, deadline)| deadline).into_iter().chain(at_latest).min();
        let timeout = timeout.map(|deadline| deadline.since(self.driver.now()));
        let skip = timeout == Some(Duration::ZERO) && self.descriptor_sources == 0;
        let result = if skip { Ok(()) } else { self.poll(timeout) };
        self.pace.last_poll = self.driver.now();
        self.fire_due_timers(self.pace.last_poll);
        self.pace.woken_until = self.ready.end();
        match result {
            Ok(()) => Idle::Polled,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Idle::Signalled,
            Err(error) => Idle::Failed(error),
        }
    }

    fn poll(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        let mut queues = std::mem::take(&mut self.ready_descriptors);
        let descriptors = &self.descriptors;
        let result = self.driver.poll(timeout, |fd, direction| {
            queues.extend(descriptors.get(fd as usize).and_then(|queues| queues[direction as usize]));
        });
        queues.drain(..).for_each(|queue| self.fire_all(queue));
        self.ready_descriptors = queues;
        result
    }

    /// Ends every wait on `fd`, because it is being closed.
    pub fn fire_descriptor(&mut self, fd: RawFd) {
        let queues = self.descriptors.get(fd as usize).copied().unwrap_or_default();
        queues.into_iter().flatten().for_each(|queue| self.fire_all(queue));
        self.note_closed(fd);
    }

    fn note_closed(&mut self, fd: RawFd) {
        self.closings += 1;
        if self.closed_at.len() <= fd as usize {
            self.closed_at.resize(fd as usize + 1, 0);
        }
        self.closed_at[fd as usize] = self.closings;
    }

    /// A mark for [`Self::was_closed_since`].
    pub fn closings(&self) -> u64 {
        self.closings
    }

    /// If so, the number may stand for another descriptor by now.
    pub fn was_closed_since(&self, fd: RawFd, mark: u64) -> bool {
        self.closed_at.get(fd as usize).is_some_and(|&closed_at| closed_at > mark)
    }

    fn fire_due_timers(&mut self, now: Instant) -> bool {
        let mut fired = false;
        while let Some(key) = self.timers.first_due(now) {
            self.fire_timer(key);
            fired = true;
        }
        fired
    }
}
