use std::cell::Cell;

/// Waiters in order of arrival.
pub trait Line {
    /// Returns false if nobody is waiting.
    fn wake_first(&self) -> bool;
}

/// Permits that are promised to the longest waiter as they come free, so that a newcomer cannot barge in.
///
/// A woken waiter must [`claim`](Self::claim) or [`forfeit`](Self::forfeit). Both are also right for one that was
/// woken with the whole line and promised nothing.
#[derive(Default)]
pub struct Semaphore<L> {
    pub line: L,
    free: Cell<usize>,
    promised: Cell<usize>,
}

impl<L: Line> Semaphore<L> {
    pub fn new(permits: usize) -> Self
    where
        L: Default,
    {
        Self { line: L::default(), free: Cell::new(permits), promised: Cell::new(0) }
    }

    #[inline(always)]
    pub fn has_free(&self) -> bool {
        self.free.get() > 0
    }

    #[inline(always)]
    pub fn try_acquire(&self) -> bool {
        take_one(&self.free)
    }

    /// Returns whether the permit went to a waiter.
    #[inline(always)]
    pub fn release(&self) -> bool {
        if self.line.wake_first() {
            self.promised.update(|count| count + 1);
            return true;
        }
        self.free.update(|count| count + 1);
        false
    }

    /// Adds permits that nobody is waiting for yet.
    pub fn grow(&self, permits: usize) {
        self.free.update(|free| free.saturating_add(permits));
    }

    #[inline(always)]
    pub fn claim(&self) -> bool {
        take_one(&self.promised) || self.try_acquire()
    }

    pub fn forfeit(&self) {
        if take_one(&self.promised) {
            self.release();
        }
    }
}

#[inline(always)]
fn take_one(count: &Cell<usize>) -> bool {
    count.get().checked_sub(1).map(|rest| count.set(rest)).is_some()
}
