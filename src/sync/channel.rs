use std::{
    cell::{Cell, Ref, RefCell},
    collections::VecDeque,
};

use super::{Line, Semaphore};

/// A buffer between two lines. A value stays in the buffer until its receiver runs, so a receiver that is cancelled
/// after its wake-up loses nothing.
pub struct Channel<T, R, S> {
    buffer: RefCell<VecDeque<T>>,
    /// A permit for each value.
    pub values: Semaphore<R>,
    /// A permit for each free place.
    pub places: Semaphore<S>,
    /// Values that were put back into a full buffer.
    overdraft: Cell<usize>,
    times_emptied: Cell<u64>,
}

impl<T, R: Default, S: Default> Default for Channel<T, R, S> {
    fn default() -> Self {
        let (values, places) = Default::default();
        Self { buffer: RefCell::default(), values, places, overdraft: Cell::new(0), times_emptied: Cell::new(0) }
    }
}

impl<T, R: Line, S: Line> Channel<T, R, S> {
    pub fn contents(&self) -> Ref<'_, VecDeque<T>> {
        self.buffer.borrow()
    }

    /// Spends a permit of `places`. Returns whether a receiver was waiting for the value.
    #[inline(always)]
    pub fn put(&self, value: T) -> bool {
        self.buffer.borrow_mut().push_back(value);
        self.values.release()
    }

    /// Spends a permit of `values`.
    #[inline(always)]
    pub fn take(&self) -> Option<T> {
        let mut buffer = self.buffer.borrow_mut();
        let (value, is_empty) = (buffer.pop_front(), buffer.is_empty());
        drop(buffer);
        self.vacate(is_empty);
        value
    }

    /// Takes the newest value back, unless it is promised.
    pub fn withdraw(&self) -> Option<T> {
        let value = self.values.try_acquire().then(|| self.buffer.borrow_mut().pop_back())?;
        self.vacate(self.contents().is_empty());
        value
    }

    /// Returns a value that was taken but never looked at.
    pub fn put_back(&self, value: T) {
        self.buffer.borrow_mut().push_front(value);
        self.overdraft.update(|count| count + usize::from(!self.places.try_acquire()));
        self.values.release();
    }

    /// Changes when the newest value has been taken.
    #[inline(always)]
    pub fn times_emptied(&self) -> u64 {
        self.times_emptied.get()
    }

    #[inline(always)]
    fn vacate(&self, is_empty: bool) {
        self.times_emptied.update(|times| times + u64::from(is_empty));
        match self.overdraft.get() {
            0 => _ = self.places.release(),
            count => self.overdraft.set(count - 1),
        }
    }
}
