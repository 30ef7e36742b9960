//! Holding PHP values inside shared Rust data, in sight of the cycle collector.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    ops::Deref,
};

use super::{Array, Boxed, Callable, Handle, Object, Value, sys};

/// A static that only PHP's thread touches. A thread-safe build would make this a thread local.
pub struct PhpThread<T>(T);

// SAFETY: rule 1. The few hooks that other threads can reach check the thread before they touch one.
unsafe impl<T> Sync for PhpThread<T> {}

impl<T> PhpThread<T> {
    pub const fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for PhpThread<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// A cell that is never borrowed while PHP code runs: an old value is dropped only after it has left.
#[derive(Default)]
pub struct Slot<T>(Cell<T>);

impl<T> Slot<T> {
    pub const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    pub(super) fn as_ptr(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T: Default> Slot<T> {
    #[inline(always)]
    pub fn take(&self) -> T {
        self.0.take()
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        drop(self.0.replace(value));
    }

    /// `look` must not run PHP code.
    #[inline(always)]
    pub fn with<R>(&self, look: impl FnOnce(&mut T) -> R) -> R {
        let mut value = self.take();
        let result = look(&mut value);
        std::mem::forget(self.0.replace(value));
        result
    }

    #[inline(always)]
    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.with(|value| value.clone())
    }
}

impl<T: Clone> Slot<Option<T>> {
    #[inline(always)]
    pub fn is_some(&self) -> bool {
        self.with(|value| value.is_some())
    }

    pub fn get_or_insert_with(&self, make: impl FnOnce() -> T) -> T {
        self.get().unwrap_or_else(|| {
            let value = make();
            self.set(Some(value.clone()));
            value
        })
    }
}

/// The cycle collector's list of what one object holds.
pub struct Collector(*mut sys::zend_get_gc_buffer);

impl Collector {
    /// The body of a `get_gc` handler.
    ///
    /// # Safety
    /// `table` and `count` must be the handler's arguments.
    pub(super) unsafe fn answer(
        table: *mut *mut sys::zval,
        count: *mut i32,
        trace: impl FnOnce(&mut Self),
    ) -> *mut sys::HashTable {
        // SAFETY: the engine's `zend_get_gc_buffer_use`.
        unsafe {
            let mut collector = Self(sys::zend_get_gc_buffer_create());
            super::contain(|| trace(&mut collector));
            let buffer = &*collector.0;
            (*table, *count) =
                (buffer.start, ((buffer.cur as usize - buffer.start as usize) / size_of::<Value>()) as i32);
        }
        std::ptr::null_mut()
    }

    pub fn visit(&mut self, held: &impl Trace) -> &mut Self {
        held.trace(self);
        self
    }

    pub(super) fn add(&mut self, payload: usize, kind: u32) {
        // SAFETY: the engine's `zend_get_gc_buffer_add_zval`; entries own no count.
        unsafe {
            if (*self.0).cur == (*self.0).end {
                sys::zend_get_gc_buffer_grow(self.0);
            }
            Value::from_parts(payload, kind | super::value::COLLECTABLE).move_to((*self.0).cur);
            (*self.0).cur = (*self.0).cur.add(1);
        }
    }
}

/// Reports each owned reference exactly once. Leaving one out is safe; reporting one too many is not.
pub trait Trace {
    fn trace(&self, collector: &mut Collector);
}

/// Implements [`Trace`] for each listed type.
macro_rules! traces {
    ($([$($generics:tt)*] $type:ty: |$this:ident, $collector:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Trace for $type {
            fn trace(&self, $collector: &mut Collector) {
                let $this = self;
                $body
            }
        }
    )*};
}

traces! {
    [] Object: |object, gc| gc.add(object.as_ptr() as usize, sys::IS_OBJECT);
    [] Array: |array, gc| if array.is_counted() { gc.add(array.as_ptr() as usize, sys::IS_ARRAY) };
    [] Callable: |callable, gc| callable.as_object().trace(gc);
    [] Value: |value, gc| {
        value.as_object().inspect(|object| object.trace(gc));
        value.as_array().inspect(|array| array.trace(gc));
    };
    [T] Handle<T>: |handle, gc| handle.as_object().trace(gc);
    [T: Trace + Default] Slot<T>: |slot, gc| slot.with(|held| held.trace(gc));
    [T: Trace] RefCell<T>: |cell, gc| if let Ok(held) = cell.try_borrow() { held.trace(gc) };
    [T: Trace] Boxed<T>: |boxed, gc| T::trace(boxed, gc);
    [T: Trace] Option<T>: |option, gc| option.iter().for_each(|held| held.trace(gc));
    [T: Trace] Vec<T>: |list, gc| list.iter().for_each(|held| held.trace(gc));
    [T: Trace] VecDeque<T>: |list, gc| list.iter().for_each(|held| held.trace(gc));
}
