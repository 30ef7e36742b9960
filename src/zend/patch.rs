//! Replacing function pointers in the engine and in loaded libraries, and putting them back at shutdown.

use std::{
    cell::{Cell, RefCell},
    ffi::{CStr, c_char, c_int, c_void},
    mem, slice,
};

use super::{Class, PhpThread, class::find_pointer, signature::Handler, sys};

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
    for (slot, original) in PATCHES.take().into_iter().rev() {
        if objects.iter().any(|object| object.contains(slot as usize)) {
            // SAFETY: the slot is in an object that is still loaded.
            unsafe { write_word(slot, original, &objects) };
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

/// The program or one shared library, as the loader mapped it.
pub struct LoadedObject {
    path: *const c_char,
    base: usize,
    segments: &'static [libc::Elf64_Phdr],
}

pub fn loaded_objects() -> Vec<LoadedObject> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, objects: *mut c_void) -> c_int {
        // SAFETY: the loader describes a mapped object, and `objects` is the list below.
        unsafe {
            (*objects.cast::<Vec<LoadedObject>>()).push(LoadedObject {
                path: (*info).dlpi_name,
                base: (*info).dlpi_addr as usize,
                segments: slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into()),
            });
        }
        0
    }
    let mut objects = Vec::<LoadedObject>::new();
    // SAFETY: the callback runs before this returns.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut objects).cast()) };
    objects
}

impl LoadedObject {
    pub fn file_name(&self) -> &[u8] {
        // SAFETY: the loader keeps the path for as long as the segments.
        unsafe { CStr::from_ptr(self.path) }.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default()
    }

    /// The object that holds the engine: the PHP program, or libphp.
    pub fn is_engine(&self) -> bool {
        self.contains(sys::zend_call_function as *const () as usize)
    }

    fn ranges(&self, kind: u32) -> impl Iterator<Item = (std::ops::Range<usize>, u32)> {
        self.segments.iter().filter(move |segment| segment.p_type == kind).map(|segment| {
            let start = self.base + segment.p_vaddr as usize;
            (start..start + segment.p_memsz as usize, segment.p_flags)
        })
    }

    fn contains(&self, address: usize) -> bool {
        self.ranges(libc::PT_LOAD).any(|(range, _)| range.contains(&address))
    }

    /// The protection of a page of this object, if it is not writable.
    fn protection_of(&self, page: usize, size: usize) -> Option<c_int> {
        let (_, flags) = self.ranges(libc::PT_LOAD).find(|(range, _)| range.start < page + size && page < range.end)?;
        // The loader locks only the pages that end inside the RELRO segment.
        let relro =
            self.ranges(libc::PT_GNU_RELRO).any(|(range, _)| range.start < page + size && page + size <= range.end);
        let execute = if flags & libc::PF_X == 0 { 0 } else { libc::PROT_EXEC };
        (relro || flags & libc::PF_W == 0).then_some(libc::PROT_READ | execute)
    }

    /// Where this object keeps the addresses of the named imports, each with the word that its name comes with.
    pub fn import_slots(&self, wanted: &[(&CStr, usize)]) -> Vec<(*mut usize, usize)> {
        const PLT_SIZE: usize = 2;
        const STRINGS: usize = 5;
        const SYMBOLS: usize = 6;
        const RELOCATIONS: usize = 7;
        const RELOCATIONS_SIZE: usize = 8;
        const PLT: usize = 23;
        /// `GLOB_DAT` and `JUMP_SLOT`.
        const IMPORTS: [usize; 2] = if cfg!(target_arch = "aarch64") { [1025, 1026] } else { [6, 7] };

        let Some((dynamic, _)) = self.ranges(libc::PT_DYNAMIC).next().filter(|_| !wanted.is_empty()) else {
            return Vec::new();
        };
        // SAFETY: the dynamic section and the tables that it names are mapped, in the layouts of the ELF standard.
        unsafe {
            let entries = slice::from_raw_parts(dynamic.start as *const [usize; 2], dynamic.len() / 16);
            let value =
                |wanted| entries.iter().take_while(|[tag, _]| *tag != 0).find(|[tag, _]| *tag == wanted).map(|e| e[1]);
            // glibc relocates these addresses in place; musl does not.
            let address = |tag| value(tag).map(|at| if at < self.base { self.base + at } else { at });
            let (Some(strings), Some(symbols)) = (address(STRINGS), address(SYMBOLS)) else { return Vec::new() };
            let tables = [(RELOCATIONS, RELOCATIONS_SIZE), (PLT, PLT_SIZE)].into_iter().filter_map(|(table, size)| {
                Some(slice::from_raw_parts(
                    address(table)? as *const [usize; 3],
                    value(size)? / mem::size_of::<[usize; 3]>(),
                ))
            });
            let imports = tables.flatten().filter(|[_, info, _]| IMPORTS.contains(&(info & 0xffff_ffff)));
            let slot = |&[offset, info, _]: &[usize; 3]| {
                let symbol = &*(symbols as *const libc::Elf64_Sym).add(info >> 32);
                let name = CStr::from_ptr((strings + symbol.st_name as usize) as *const _);
                wanted
                    .iter()
                    .find(|(wanted, _)| *wanted == name)
                    .map(|&(_, word)| ((self.base + offset) as *mut usize, word))
            };
            imports.filter_map(slot).collect()
        }
    }
}

/// A function of any loaded library.
///
/// # Safety
/// `F` must be its type.
pub unsafe fn find_symbol<F: Copy>(name: &CStr) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<usize>()) };
    // SAFETY: the caller vouches for the type.
    unsafe {
        std::ptr::NonNull::new(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()))
            .map(|symbol| mem::transmute_copy(&symbol))
    }
}
