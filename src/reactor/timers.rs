use super::Instant;

const ARITY: usize = 4;
const LANES: usize = 4;
/// No key: it lies beyond every table.
const NONE: u32 = u32::MAX;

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

/// Where a key's entry is.
#[derive(Clone, Copy)]
enum Spot {
    Heap(u32),
    Lane { lane: u8, previous: u32, next: u32, sequence: u32, deadline: Instant },
}

/// The keys at the ends of a list that is in order of deadline.
#[derive(Clone, Copy)]
struct Lane {
    first: u32,
    last: u32,
    /// No deadline in it is later.
    latest: Instant,
}

const EMPTY: Lane = Lane { first: NONE, last: NONE, latest: Instant::ZERO };

/// Deadlines, any of which can be dropped at once: most timers are withdrawn, not fired.
/// Keys are small integers that the caller chooses; equal deadlines fire in order of arrival.
///
/// Timers of one duration arrive in order, and a program uses few durations. So a deadline joins the end of a list
/// if it can, and goes into the heap only otherwise.
pub struct Timers {
    lanes: [Lane; LANES],
    heap: Vec<Entry>,
    spots: Vec<Spot>,
    sequence: u32,
    count: usize,
    /// No deadline is earlier. It may be that of a timer that has been withdrawn.
    floor: Instant,
}

impl Timers {
    pub const fn new() -> Self {
        Self { lanes: [EMPTY; LANES], heap: Vec::new(), spots: Vec::new(), sequence: 0, count: 0, floor: Instant::ZERO }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn insert(&mut self, key: u32, deadline: Instant) {
        if self.spots.len() <= key as usize {
            self.spots.resize(key as usize + 1, Spot::Heap(0));
        }
        let sequence = self.sequence.wrapping_add(1);
        (self.sequence, self.count, self.floor) = (sequence, self.count + 1, self.floor.min(deadline));
        let Some(lane) = self.lanes.iter().position(|lane| lane.latest <= deadline) else {
            let entry = Entry { deadline, sequence, key };
            self.heap.push(entry);
            return self.rise(self.heap.len() - 1, entry);
        };
        let previous = self.lanes[lane].last;
        self.spots[key as usize] = Spot::Lane { lane: lane as u8, previous, next: NONE, sequence, deadline };
        *self.link_after(lane, previous) = key;
        (self.lanes[lane].last, self.lanes[lane].latest) = (key, deadline);
    }

    /// `key` must be armed.
    pub fn remove(&mut self, key: u32) {
        self.count -= 1;
        match self.spots[key as usize] {
            Spot::Lane { lane, previous: NONE, next: NONE, .. } => self.lanes[usize::from(lane)] = EMPTY,
            Spot::Lane { lane, previous, next, .. } => {
                *self.link_after(lane.into(), previous) = next;
                match self.spots.get_mut(next as usize) {
                    Some(Spot::Lane { previous: link, .. }) => *link = previous,
                    _ => self.lanes[usize::from(lane)].last = previous,
                }
            }
            Spot::Heap(position) => {
                if let Some(last) = self.heap.pop().filter(|last| last.key != key) {
                    let leaf = self.sink_hole(position as usize);
                    self.rise(leaf, last);
                }
            }
        }
    }

    #[inline(always)]
    fn link_after(&mut self, lane: usize, key: u32) -> &mut u32 {
        match self.spots.get_mut(key as usize) {
            Some(Spot::Lane { next, .. }) => next,
            _ => &mut self.lanes[lane].first,
        }
    }

    #[inline(always)]
    fn entry(&self, key: u32) -> Entry {
        match self.spots[key as usize] {
            Spot::Heap(position) => self.heap[position as usize],
            Spot::Lane { sequence, deadline, .. } => Entry { deadline, sequence, key },
        }
    }

    /// `key` must be armed.
    pub fn deadline(&self, key: u32) -> Instant {
        self.entry(key).deadline
    }

    pub fn earliest(&self) -> Option<(u32, Instant)> {
        let mut earliest = self.heap.first().copied();
        for entry in self.lanes.iter().filter(|lane| lane.first != NONE).map(|lane| self.entry(lane.first)) {
            if earliest.is_none_or(|earliest| entry.precedes(&earliest)) {
                earliest = Some(entry);
            }
        }
        earliest.map(|entry| (entry.key, entry.deadline))
    }

    /// The earliest key, if its time has come.
    #[inline(always)]
    pub fn first_due(&mut self, now: Instant) -> Option<u32> {
        let (key, deadline) = (self.floor <= now).then(|| self.earliest())??;
        self.floor = deadline;
        (deadline <= now).then_some(key)
    }

    /// No armed key may be `keys` or above.
    pub fn shrink(&mut self, keys: usize) {
        self.spots.truncate(keys);
        self.spots.shrink_to_fit();
        self.heap.shrink_to_fit();
    }

    fn place(&mut self, position: usize, entry: Entry) {
        self.heap[position] = entry;
        self.spots[entry.key as usize] = Spot::Heap(position as u32);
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
        fn timers_come_up_by_deadline_then_arrival(plan in prop::collection::vec((0..40u32, 0..20u64), 0..400)) {
            let (mut timers, mut armed) = (Timers::new(), Vec::<(u32, Instant)>::new());
            // An armed key is withdrawn, and any other is armed. At the end they all fire.
            let mut plan = plan.into_iter();
            while let Some((key, ms)) = plan.next().or_else(|| Some((timers.earliest()?.0, 0))) {
                if let Some(index) = armed.iter().position(|&(own, _)| own == key) {
                    prop_assert_eq!(timers.deadline(key), armed.remove(index).1);
                    timers.remove(key);
                } else {
                    armed.push((key, Instant::ZERO + Duration::from_millis(ms)));
                    timers.insert(key, armed[armed.len() - 1].1);
                }
                prop_assert_eq!(timers.earliest(), armed.iter().copied().min_by_key(|&(_, deadline)| deadline));
                let now = Instant::ZERO + Duration::from_millis(u64::from(key) / 2);
                prop_assert_eq!(timers.first_due(now), timers.earliest().filter(|due| due.1 <= now).map(|due| due.0));
                prop_assert_eq!(timers.is_empty(), armed.is_empty());
            }
        }
    }
}
