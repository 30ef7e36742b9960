use std::collections::VecDeque;

use super::TaskId;

/// Turns that urgent tasks may take in a row while an ordinary one is ready.
const URGENT_BURST: u8 = 4;

/// First in, first out, with a second lane for urgent tasks.
pub struct ReadyQueue {
    /// `None` is the place of a task that moved to the other lane.
    ordinary: VecDeque<Option<TaskId>>,
    urgent: VecDeque<TaskId>,
    popped: u32,
    burst: u8,
}

/// Where a task stands in the ordinary lane.
#[derive(Clone, Copy, Default)]
pub struct Place(u32);

impl Place {
    pub const FIRST: Self = Self(0);
}

impl ReadyQueue {
    pub const fn new() -> Self {
        Self { ordinary: VecDeque::new(), urgent: VecDeque::new(), popped: 0, burst: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, task: TaskId) -> Place {
        let place = self.end();
        self.ordinary.push_back(Some(task));
        place
    }

    #[inline(always)]
    pub fn end(&self) -> Place {
        Place(self.popped.wrapping_add(self.ordinary.len() as u32))
    }

    #[inline(always)]
    pub fn has_any_before(&self, place: Place) -> bool {
        (place.0.wrapping_sub(self.popped).wrapping_sub(1) as usize) < self.ordinary.len() || !self.urgent.is_empty()
    }

    pub fn push_urgent(&mut self, task: TaskId) {
        self.urgent.push_back(task);
    }

    pub fn promote(&mut self, place: Place) {
        self.urgent.extend(self.ordinary[place.0.wrapping_sub(self.popped) as usize].take());
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.ordinary.is_empty() && self.urgent.is_empty()
    }

    /// Changes whenever a task is taken.
    #[inline(always)]
    pub fn turn(&self) -> u32 {
        self.popped ^ (u32::from(self.burst) << 24)
    }

    pub fn shrink(&mut self) {
        self.ordinary.shrink_to_fit();
        self.urgent.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.ordinary.iter().flatten().count() + self.urgent.len()
    }

    /// Takes the task whose turn it is, if `accept` wants it.
    #[inline(always)]
    pub fn pop_if(&mut self, accept: impl Fn(TaskId) -> bool) -> Option<TaskId> {
        loop {
            if let Some(&task) = self.urgent.front()
                && (self.burst < URGENT_BURST || self.ordinary.is_empty())
            {
                self.burst = self.burst.saturating_add(1);
                return if accept(task) { self.urgent.pop_front() } else { self.refuse_urgent() };
            }
            let front = *self.ordinary.front()?;
            if front.is_some_and(|task| !accept(task)) {
                return None;
            }
            self.ordinary.pop_front();
            self.popped = self.popped.wrapping_add(1);
            if front.is_some() {
                self.burst = 0;
                return front;
            }
        }
    }

    fn refuse_urgent(&mut self) -> Option<TaskId> {
        self.burst -= 1;
        None
    }
}
