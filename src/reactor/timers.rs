use super::Instant;

const ARITY: usize = 4;

#[derive(Clone, Copy)]
struct Entry {
    deadline: Instant,
    sequence: u32,
    key: u32,
}

impl Entry {
    fn precedes(&self, other: &Self) -> bool {
        (self.deadline, self.sequence) < (other.deadline, other.sequence)
    }
}

/// Deadlines in a heap that can drop any entry at once: most timers are withdrawn, not fired.
/// Keys are small integers that the caller chooses; equal deadlines fire in order of arrival.
#[derive(Default)]
pub struct Timers {
    heap: Vec<Entry>,
    positions: Vec<u32>,
    sequence: u32,
}

impl Timers {
    pub const fn new() -> Self {
        Self { heap: Vec::new(), positions: Vec::new(), sequence: 0 }
    }

    pub fn insert(&mut self, key: u32, deadline: Instant) {
        if self.positions.len() <= key as usize {
            self.positions.resize(key as usize + 1, 0);
        }
        self.sequence = self.sequence.wrapping_add(1);
        let entry = Entry { deadline, sequence: self.sequence, key };
        self.heap.push(entry);
        self.rise(self.heap.len() - 1, entry);
    }

    /// `key` must be in the heap.
    pub fn remove(&mut self, key: u32) {
        let position = self.positions[key as usize] as usize;
        debug_assert_eq!(self.heap[position].key, key);
        if let Some(last) = self.heap.pop().filter(|last| last.key != key) {
            let leaf = self.sink_hole(position);
            self.rise(leaf, last);
        }
    }

    /// `key` must be in the heap.
    pub fn deadline(&self, key: u32) -> Instant {
        self.heap[self.positions[key as usize] as usize].deadline
    }

    pub fn earliest(&self) -> Option<(u32, Instant)> {
        self.heap.first().map(|entry| (entry.key, entry.deadline))
    }

    /// No key in the heap may be `keys` or above.
    pub fn shrink(&mut self, keys: usize) {
        self.positions.truncate(keys);
        self.positions.shrink_to_fit();
        self.heap.shrink_to_fit();
    }

    fn place(&mut self, position: usize, entry: Entry) {
        self.heap[position] = entry;
        self.positions[entry.key as usize] = position as u32;
    }

    fn rise(&mut self, mut position: usize, entry: Entry) {
        while position > 0 {
            let parent = (position - 1) / ARITY;
            if !entry.precedes(&self.heap[parent]) {
                break;
            }
            self.place(position, self.heap[parent]);
            position = parent;
        }
        self.place(position, entry);
    }

    /// Moves the hole down to a leaf, which is where the heap's last entry nearly always belongs.
    fn sink_hole(&mut self, mut position: usize) -> usize {
        loop {
            let first = position * ARITY + 1;
            let children = first..self.heap.len().min(first + ARITY);
            let Some(least) = children.reduce(|a, b| if self.heap[b].precedes(&self.heap[a]) { b } else { a }) else {
                return position;
            };
            self.place(position, self.heap[least]);
            position = least;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn survivors_fire_by_deadline_then_arrival(plan in prop::collection::vec((0..20u64, any::<bool>()), 0..200)) {
            let mut timers = Timers::new();
            let plan: Vec<_> = (0u32..).zip(plan).collect();
            for &(key, (ms, _)) in &plan {
                timers.insert(key, Instant::ZERO + Duration::from_millis(ms));
            }
            let (mut kept, withdrawn): (Vec<_>, Vec<_>) = plan.into_iter().partition(|(_, (_, keep))| *keep);
            withdrawn.iter().for_each(|&(key, _)| timers.remove(key));
            kept.sort_by_key(|&(key, (ms, _))| (ms, key));
            for (key, _) in kept {
                prop_assert_eq!(timers.earliest().map(|(key, _)| key), Some(key));
                timers.remove(key);
            }
            prop_assert_eq!(timers.earliest(), None);
        }
    }
}
