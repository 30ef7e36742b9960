//! Guarded stacks, carved from large mappings so that their number is not bound by `vm.max_map_count`.
//!
//! ```text
//! low | guard | native stack, grows down ... | page | ... annex, grows up | high
//!                                               ^ base
//! ```
//! The native stack and the annex (PHP's VM stack) start in the same page, so a shallow coroutine touches only one.

use std::{collections::BTreeSet, fmt, fs, io, ptr};

use corosensei::stack::{StackPointer, valgrind::ValgrindStackRegistration};
use slab::Slab;

/// Linux 6.13: guard pages that need no mapping of their own.
const MADV_GUARD_INSTALL: i32 = 102;
/// Wider than the largest frames in PHP and libc (64 KiB), which could step over a single page.
const GUARD: usize = 128 * 1024;
const ANNEX: usize = 64 * 1024;
/// The annex's share of the common page.
const ANNEX_HEAD: usize = 1536;
const PER_MAPPING: usize = u32::BITS as usize;
/// Mappings left to PHP and libc when each guard costs one.
const SPARE_MAPPINGS: usize = 4096;

#[derive(Debug)]
pub enum StackError {
    MapCount(usize),
    System(io::Error),
}

impl fmt::Display for StackError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MapCount(most) => {
                write!(
                    f,
                    "the sysctl vm.max_map_count allows {most} stacks on this kernel; raise it, or use Linux 6.13+"
                )
            }
            Self::System(error) => write!(f, "{error}; check the address-space limit (ulimit -v) and fiber.stack_size"),
        }
    }
}

struct Mapping {
    start: usize,
    length: usize,
    used: u32,
    guarded: u32,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: we mapped this range, and nothing runs on its stacks any more.
        unsafe { libc::munmap(self.start as *mut _, self.length) };
    }
}

/// A slot of [`Stacks`], valid until it is released or the pool is dropped.
pub struct Stack {
    start: usize,
    length: usize,
    mapping: usize,
    _valgrind: ValgrindStackRegistration,
}

impl Stack {
    /// The usable native stack.
    pub fn native(&self) -> std::ops::Range<usize> {
        self.start + GUARD..self.annex().start
    }

    pub fn annex(&self) -> std::ops::Range<usize> {
        let end = self.start + self.length;
        end - ANNEX - ANNEX_HEAD..end
    }
}

// SAFETY: the range is mapped, 16-byte aligned, and begins with a guard.
unsafe impl corosensei::stack::Stack for Stack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.native().end).unwrap_or(StackPointer::MAX)
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.start).unwrap_or(StackPointer::MIN)
    }
}

#[derive(Default)]
pub struct Stacks {
    mappings: Slab<Mapping>,
    /// The lowest is filled first, which lets the others empty and go back to the system.
    with_room: BTreeSet<usize>,
    slot: usize,
    /// Set once the kernel has refused `MADV_GUARD_INSTALL`: how many stacks `mprotect` guards allow.
    map_limit: Option<usize>,
    in_use: usize,
}

impl Stacks {
    pub const fn new() -> Self {
        Self { mappings: Slab::new(), with_room: BTreeSet::new(), slot: 0, map_limit: None, in_use: 0 }
    }

    /// A stack of at least `size` bytes.
    pub fn allocate(&mut self, size: usize) -> Result<Stack, StackError> {
        if let Some(most) = self.map_limit.filter(|most| self.in_use >= *most) {
            return Err(StackError::MapCount(most));
        }
        let slot = size.saturating_add(GUARD + ANNEX + ANNEX_HEAD).min(isize::MAX as usize).next_multiple_of(page());
        if slot != self.slot {
            self.slot = slot;
            self.with_room.clear();
        }
        let key = match self.with_room.first() {
            Some(&key) => key,
            None => self.map().map_err(StackError::System)?,
        };
        let Mapping { start, used, guarded, .. } = self.mappings[key];
        let index = used.trailing_ones();
        let start = start + index as usize * slot;
        if guarded & (1 << index) == 0 {
            self.guard(start).map_err(StackError::System)?;
        }
        let mapping = &mut self.mappings[key];
        mapping.used |= 1 << index;
        mapping.guarded |= 1 << index;
        if mapping.used == u32::MAX {
            self.with_room.remove(&key);
        }
        self.in_use += 1;
        Ok(Stack { start, length: slot, mapping: key, _valgrind: ValgrindStackRegistration::new(start as _, slot) })
    }

    /// Gives the stack's memory back to the system.
    pub fn release(&mut self, stack: Stack) {
        self.in_use -= 1;
        let mapping = &mut self.mappings[stack.mapping];
        mapping.used &= !(1 << ((stack.start - mapping.start) / stack.length));
        if mapping.used == 0 {
            self.with_room.remove(&stack.mapping);
            self.mappings.remove(stack.mapping);
            return;
        }
        // SAFETY: the range is this stack's own, and giving it up means that nothing runs on it.
        unsafe { libc::madvise((stack.start + GUARD) as *mut _, stack.length - GUARD, libc::MADV_DONTNEED) };
        if stack.length == self.slot {
            self.with_room.insert(stack.mapping);
        }
    }

    fn map(&mut self) -> io::Result<usize> {
        let length = self.slot.saturating_mul(PER_MAPPING);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: advice on our own mapping. Before Linux 6.7, MAP_STACK alone does not keep huge pages out.
        unsafe { libc::madvise(start, length, libc::MADV_NOHUGEPAGE) };
        let key = self.mappings.insert(Mapping { start: start as usize, length, used: 0, guarded: 0 });
        self.with_room.insert(key);
        Ok(key)
    }

    fn guard(&mut self, start: usize) -> io::Result<()> {
        if self.map_limit.is_none() {
            // SAFETY: the range is the unused start of a slot of ours.
            if unsafe { libc::madvise(start as *mut _, GUARD, MADV_GUARD_INSTALL) } == 0 {
                return Ok(());
            }
            let mappings = fs::read_to_string("/proc/sys/vm/max_map_count").ok().and_then(|n| n.trim().parse().ok());
            self.map_limit = Some(mappings.unwrap_or(65_530usize).saturating_sub(SPARE_MAPPINGS) / 2);
        }
        // SAFETY: as above.
        match unsafe { libc::mprotect(start as *mut _, GUARD, libc::PROT_NONE) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

fn page() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsRawFd;

    use super::*;

    const SIZE: usize = 256 * 1024;

    /// Lets the kernel do the read, which answers `EFAULT` where we would crash.
    fn is_readable(address: usize) -> bool {
        let (_reader, writer) = io::pipe().unwrap();
        // SAFETY: the kernel checks the address.
        unsafe { libc::write(writer.as_raw_fd(), address as *const _, 1) == 1 }
    }

    #[test]
    fn stacks_are_full_size_and_guarded_with_either_kind_of_guard() {
        for map_limit in [None, Some(1000)] {
            let mut stacks = Stacks { map_limit, ..Stacks::new() };
            for _ in 0..PER_MAPPING + 1 {
                let native = stacks.allocate(SIZE).unwrap().native();
                assert!(native.len() >= SIZE);
                assert!(is_readable(native.start) && is_readable(native.end));
                assert!(!is_readable(native.start - 1) && !is_readable(native.start - GUARD));
            }
        }
    }

    #[test]
    fn the_map_count_limit_is_an_error_that_passes() {
        let mut stacks = Stacks { map_limit: Some(1), ..Stacks::new() };
        let only = stacks.allocate(SIZE).unwrap();
        assert!(stacks.allocate(SIZE).err().unwrap().to_string().contains("vm.max_map_count"));
        stacks.release(only);
        assert!(stacks.allocate(SIZE).is_ok());
    }

    #[test]
    fn released_stacks_are_unmapped_across_a_change_of_size() {
        let mut stacks = Stacks::new();
        let all: Vec<_> = (0..100).map(|i| stacks.allocate(SIZE * (1 + i / 50)).unwrap()).collect();
        all.into_iter().for_each(|stack| stacks.release(stack));
        assert!(stacks.mappings.is_empty() && stacks.with_room.is_empty());
    }
}
