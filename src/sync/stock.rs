use std::{
    cell::{Cell, Ref, RefCell},
    collections::VecDeque,
};

use super::{Line, Semaphore};

/// The books of a pool. Each resource that is not idle is covered by a permit, and one is made only when none is
/// idle, so there are never more resources than permits.
pub struct Stock<T, L> {
    pub permits: Semaphore<L>,
    idle: RefCell<VecDeque<T>>,
    total: Cell<usize>,
}

impl<T, L: Default> Default for Stock<T, L> {
    fn default() -> Self {
        Self { permits: Semaphore::default(), idle: RefCell::default(), total: Cell::new(0) }
    }
}

impl<T, L: Line> Stock<T, L> {
    pub fn idle(&self) -> Ref<'_, VecDeque<T>> {
        self.idle.borrow()
    }

    /// Counts those that are being made, checked or destroyed too.
    pub fn total(&self) -> usize {
        self.total.get()
    }

    /// The one that has been idle longest.
    pub fn take_idle(&self) -> Option<T> {
        self.idle.borrow_mut().pop_front()
    }

    /// Counts the resource that `make` is making, for as long as that takes.
    pub fn make<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.total.update(|total| total + 1);
        make().inspect_err(|_| self.write_off())
    }

    pub fn write_off(&self) {
        self.total.update(|total| total - 1);
    }

    /// Gives back a permit, with its resource if that is still good.
    #[inline(always)]
    pub fn give_back(&self, resource: Option<T>) {
        if let Some(resource) = resource {
            self.idle.borrow_mut().push_back(resource);
        }
        self.permits.release();
    }
}
