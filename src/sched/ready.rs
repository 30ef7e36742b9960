use std::collections::VecDeque;

use super::TaskId;

/// Turns that urgent tasks may take in a row while an ordinary one is ready.
const URGENT_BURST: u8 = 4;

/// First in, first out, with a second lane for urgent tasks.
pub struct ReadyQueue {
    /// The ordinary lane, indexed by the low bits of a place. `None` is that of a task that moved to the other lane.
    /// Every switch passes here, and a `VecDeque` takes twice the instructions.
    ring: Vec<Option<TaskId>>,
    first: Place,
    end: Place,
    urgent: VecDeque<TaskId>,
    burst: u8,
}

/// Where a task stands in the ordinary lane.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Place(u32);

impl Place {
    pub const FIRST: Self = Self(0);

    #[inline(always)]
    fn plus(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count as u32))
    }

    #[inline(always)]
    fn since(self, earlier: Self) -> usize {
        self.0.wrapping_sub(earlier.0) as usize
    }

    /// The length is a power of two.
    #[inline(always)]
    fn index(self, length: usize) -> usize {
        self.0 as usize & length.wrapping_sub(1)
    }
}

impl ReadyQueue {
    pub const fn new() -> Self {
        Self { ring: Vec::new(), first: Place::FIRST, end: Place::FIRST, urgent: VecDeque::new(), burst: 0 }
    }

    #[inline(always)]
    fn slot(&mut self, place: Place) -> &mut Option<TaskId> {
        let index = place.index(self.ring.len());
        debug_assert!(index < self.ring.len());
        // SAFETY: callers have a place that is taken or has just been made, so the ring is not empty.
        unsafe { self.ring.get_unchecked_mut(index) }
    }

    fn ordinary(&self) -> impl Iterator<Item = (Place, TaskId)> {
        let places = (0..self.end.since(self.first)).map(|offset| self.first.plus(offset));
        places.filter_map(|place| Some((place, self.ring[place.index(self.ring.len())]?)))
    }

    /// Leaves room for at least one more.
    #[cold]
    pub fn resize(&mut self) {
        let length = (self.end.since(self.first) + 1).next_power_of_two();
        let mut ring = vec![None; length];
        self.ordinary().for_each(|(place, task)| ring[place.index(length)] = Some(task));
        self.ring = ring;
    }

    #[inline(always)]
    pub fn push(&mut self, task: TaskId) -> Place {
        if self.end.since(self.first) == self.ring.len() {
            self.resize();
        }
        let place = self.end;
        *self.slot(place) = Some(task);
        self.end = place.plus(1);
        place
    }

    #[inline(always)]
    pub fn end(&self) -> Place {
        self.end
    }

    /// The ordinary task that has so many before it.
    #[inline(always)]
    pub fn peek(&self, ahead: usize) -> Option<TaskId> {
        (ahead < self.end.since(self.first)).then(|| self.ring[self.first.plus(ahead).index(self.ring.len())])?
    }

    #[inline(always)]
    pub fn has_any_before(&self, place: Place) -> bool {
        place.since(self.first.plus(1)) < self.end.since(self.first) || !self.urgent.is_empty()
    }

    #[cold]
    pub fn push_urgent(&mut self, task: TaskId) {
        self.urgent.push_back(task);
    }

    pub fn promote(&mut self, place: Place) {
        let task = self.slot(place).take();
        self.urgent.extend(task);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.first == self.end && self.urgent.is_empty()
    }

    /// Changes whenever a task is taken.
    #[inline(always)]
    pub fn turn(&self) -> u32 {
        self.first.0 ^ (u32::from(self.burst) << 24)
    }

    /// Counts a task that has changed lanes twice.
    pub fn places(&self) -> usize {
        self.end.since(self.first) + self.urgent.len()
    }

    pub fn len(&self) -> usize {
        self.ordinary().count() + self.urgent.len()
    }

    /// Takes the task whose turn it is, if `accept` wants it.
    #[inline(always)]
    pub fn pop_if(&mut self, accept: impl Fn(TaskId) -> bool) -> Option<TaskId> {
        if self.urgent.is_empty()
            && self.first != self.end
            && let Some(task) = *self.slot(self.first)
        {
            return accept(task).then(|| self.pass_first(task));
        }
        self.pop_from_either_lane(accept)
    }

    #[inline(always)]
    fn pass_first(&mut self, task: TaskId) -> TaskId {
        (self.first, self.burst) = (self.first.plus(1), 0);
        task
    }

    #[inline(never)]
    fn pop_from_either_lane(&mut self, accept: impl Fn(TaskId) -> bool) -> Option<TaskId> {
        while self.first != self.end && self.slot(self.first).is_none() {
            self.first = self.first.plus(1);
        }
        match (self.urgent.front().copied(), (self.first != self.end).then(|| *self.slot(self.first)).flatten()) {
            (Some(task), ordinary) if self.burst < URGENT_BURST || ordinary.is_none() => {
                accept(task).then(|| self.burst = self.burst.saturating_add(1))?;
                self.urgent.pop_front()
            }
            (_, ordinary) => ordinary.filter(|&task| accept(task)).map(|task| self.pass_first(task)),
        }
    }
}
