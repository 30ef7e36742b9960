//! Replacing function pointers in the engine and in loaded libraries, and putting them back at shutdown.

use std::{
    cell::{Cell, RefCell},
    slice,
};

use super::{
    Class, PhpThread,
    class::find_pointer,
    elf::{LoadedObject, loaded_objects},
    signature::Handler,
    sys,
};

/// Each replaced word, with what it held.
static PATCHES: PhpThread<RefCell<Vec<(*mut usize, usize)>>> = PhpThread::new(RefCell::new(Vec::new()));

/// What a replaced function pointer held, for its replacement to call.
pub struct Original<F>(PhpThread<Cell<Option<F>>>);

impl<F: Copy> Original<F> {
    pub const fn new() -> Self {
        Self(PhpThread::new(Cell::new(None)))
    }

    #[inline(always)]
    pub fn get(&self) -> F {
        self.0.get().expect("a replacement runs only after it is installed")
    }

    /// Does nothing to an empty slot.
    ///
    /// # Safety
    /// `slot` must be a writable function pointer that stays valid until [`restore_all`].
    pub unsafe fn replace(&self, slot: *mut Option<F>, replacement: F) {
        // SAFETY: the caller vouches for the slot, which is one word.
        unsafe {
            if let Some(original) = *slot {
                self.0.set(Some(original));
                PATCHES.borrow_mut().push((slot.cast(), *slot.cast::<usize>()));
                *slot = Some(replacement);
            }
        }
    }
}

impl Original<Handler> {
    /// Replaces a built-in function, if this PHP has it. Do it at start-up: the JIT copies handlers into its code.
    pub fn replace_function(&self, name: &str, replacement: Handler) {
        // SAFETY: rule 1; internal functions live until module shutdown.
        unsafe {
            if let Some(function) = find_pointer::<sys::zend_function>(global!(compiler_globals.function_table), name) {
                self.replace(&raw mut (*function.as_ptr()).internal_function.handler, replacement);
            }
        }
    }

    pub fn replace_method(&self, class: Class, name: &str, replacement: Handler) {
        if let Some(method) = class.method(name) {
            // SAFETY: as above.
            unsafe { self.replace(&raw mut (*method.as_ptr()).internal_function.handler, replacement) };
        }
    }
}

/// Writes one word, also where the loader has made it read-only.
///
/// # Safety
/// `slot` must be a function pointer of `replacement`'s type, valid until [`restore_all`].
pub unsafe fn overwrite(slot: *mut usize, replacement: usize) -> bool {
    // SAFETY: the caller vouches for the slot.
    unsafe {
        let original = *slot;
        let written = write_word(slot, replacement, &loaded_objects());
        PATCHES.borrow_mut().extend(written.then_some((slot, original)));
        written
    }
}

/// For servers that unload and reload PHP in one process. Only static data is restored: the rest is about to go.
pub fn restore_all() {
    let objects = loaded_objects();
    let mapped: Vec<_> = objects.iter().map(|object| (object.span(), object)).collect();
    for (slot, original) in PATCHES.take().into_iter().rev() {
        if let Some((_, object)) = mapped.iter().find(|(span, _)| span.contains(&(slot as usize))) {
            // SAFETY: the slot is in an object that is still loaded.
            unsafe { write_word(slot, original, slice::from_ref(object)) };
        }
    }
}

unsafe fn write_word(slot: *mut usize, word: usize, objects: &[LoadedObject]) -> bool {
    // SAFETY: the caller vouches for the slot. Its page is writable only while we write.
    unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let page = slot as usize & !(size - 1);
        let locked = objects.iter().find_map(|object| object.protection_of(page, size));
        if locked.is_some_and(|flags| libc::mprotect(page as *mut _, size, flags | libc::PROT_WRITE) != 0) {
            return false;
        }
        slot.write_volatile(word);
        locked.map(|flags| libc::mprotect(page as *mut _, size, flags));
        true
    }
}

/// The pointers that an engine table holds.
///
/// # Safety
/// `table` must be a live table of pointers to `T`, and get no new entry while the result is in use.
pub(super) unsafe fn pointers_in<T>(table: *mut sys::HashTable) -> impl Iterator<Item = *mut T> {
    // SAFETY: these tables have string keys, so they are made of buckets.
    unsafe {
        let buckets = slice::from_raw_parts((*table).__bindgen_anon_1.arData, (*table).nNumUsed as usize);
        let is_pointer =
            |bucket: &&sys::Bucket| [sys::IS_PTR, sys::IS_RESOURCE].contains(&bucket.val.u1.v.type_.into());
        buckets.iter().filter(is_pointer).map(|b| b.val.value.ptr.cast())
    }
}
