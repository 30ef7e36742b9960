use std::{
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

use super::sys;

/// Like `Box`, but in the request's memory, which is faster and counts against `memory_limit`. So making one can be a
/// fatal error (rule 4).
pub struct Boxed<T>(NonNull<T>);

impl<T> Boxed<T> {
    #[inline(always)]
    pub fn build(make: impl FnOnce() -> T) -> Self {
        const { assert!(align_of::<T>() <= 8) };
        // SAFETY: the block fits a `T`, and the engine never returns null.
        unsafe {
            let block = NonNull::new_unchecked(sys::true_async_allocate(size_of::<T>()).cast());
            block.write(make());
            Self(block)
        }
    }

    pub(super) fn into_raw(self) -> NonNull<T> {
        std::mem::ManuallyDrop::new(self).0
    }

    /// # Safety
    /// The pointer must come from [`Self::into_raw`], and have no other owner.
    pub(super) unsafe fn from_raw(block: NonNull<T>) -> Self {
        Self(block)
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: we own the block.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Boxed<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: we own the block.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Drop for Boxed<T> {
    fn drop(&mut self) {
        // SAFETY: we own the block, and this is its last use.
        unsafe {
            self.0.drop_in_place();
            sys::true_async_free(self.0.as_ptr().cast());
        }
    }
}
