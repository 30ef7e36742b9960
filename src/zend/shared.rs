use std::{cell::Cell, ops::Deref, ptr::NonNull};

use super::boxed::{Boxed, HEAP, boxed};

struct Counted<T> {
    count: Cell<usize>,
    value: T,
}

/// Like `Rc`, but in the request's memory, so that a copy lost to a fatal error leaks nothing (rule 4).
pub struct Shared<T>(NonNull<Counted<T>>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Box::into_non_null_with_allocator(boxed(Counted { count: Cell::new(1), value })).0)
    }

    fn counted(&self) -> &Counted<T> {
        // SAFETY: our count keeps the block alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.counted().value
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        self.counted().count.update(|count| count + 1);
        Self(self.0)
    }
}

impl<T> Drop for Shared<T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn free<T>(block: Boxed<T>) {
            drop(block);
        }
        self.counted().count.update(|count| count - 1);
        if self.counted().count.get() == 0 {
            // SAFETY: that was the last count.
            free(unsafe { Box::from_non_null_in(self.0, HEAP) });
        }
    }
}
