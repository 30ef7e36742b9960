//! The program and its shared libraries, as the loader has mapped them.

use std::{
    ffi::{CStr, c_char, c_int, c_void},
    mem, slice,
};

use super::sys;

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
        self.span().contains(&(sys::zend_call_function as *const () as usize))
    }

    fn ranges(&self, kind: u32) -> impl Iterator<Item = (std::ops::Range<usize>, u32)> {
        self.segments.iter().filter(move |segment| segment.p_type == kind).map(|segment| {
            let start = self.base + segment.p_vaddr as usize;
            (start..start + segment.p_memsz as usize, segment.p_flags)
        })
    }

    /// From its first segment to its last. The loader keeps the gaps between them.
    pub(super) fn span(&self) -> std::ops::Range<usize> {
        self.ranges(libc::PT_LOAD)
            .map(|(range, _)| range)
            .reduce(|first, last| first.start..last.end)
            .unwrap_or_default()
    }

    /// The protection of a page of this object, if it is not writable.
    pub(super) fn protection_of(&self, page: usize, size: usize) -> Option<c_int> {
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
