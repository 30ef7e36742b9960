use std::{
    alloc::{AllocError, Allocator, Layout},
    marker::PhantomData,
    ptr::NonNull,
};

use super::sys;

/// All that the engine promises.
const ALIGNMENT: usize = 8;

/// The request's memory, which is faster than the system's and counts against `memory_limit`. So allocating can be a
/// fatal error (rule 4).
pub struct RequestHeap(PhantomData<*mut ()>);

/// Its field keeps it on PHP's thread.
pub(super) const HEAP: RequestHeap = RequestHeap(PhantomData);

pub type Boxed<T> = Box<T, RequestHeap>;

#[inline(always)]
pub fn boxed<T>(value: T) -> Boxed<T> {
    const { assert!(align_of::<T>() <= ALIGNMENT) };
    Box::new_in(value, HEAP)
}

// SAFETY: there is one heap, and a block stays until it is freed, or until the request ends with all that it owns.
// A fatal error is a `longjmp`, so nothing unwinds.
unsafe impl Allocator for RequestHeap {
    #[inline(always)]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        (layout.align() <= ALIGNMENT).ok_or(AllocError)?;
        // SAFETY: rule 1; the engine never returns null.
        let block = unsafe { NonNull::new_unchecked(sys::true_async_allocate(layout.size())) };
        Ok(NonNull::slice_from_raw_parts(block.cast(), layout.size()))
    }

    #[inline(always)]
    unsafe fn deallocate(&self, block: NonNull<u8>, _: Layout) {
        // SAFETY: the caller passes a block of ours, and does not use it again.
        unsafe { sys::true_async_free(block.as_ptr().cast()) }
    }
}
