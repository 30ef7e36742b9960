//! Guarded stacks, carved from large mappings so that their number is not bound by `vm.max_map_count`.
//!
//! ```text
//! low | guard | native stack, grows down ... | page | ... annex, grows up | high
//!                                               ^ base
//! ```
//! The native stack and the annex (PHP's VM stack) start in the same page, so a shallow coroutine touches only one.
//!
//! Stacks of 2 MiB also need a page table each, which doubles that cost. So a crowd's stacks come in pairs, and the
//! second gives up 8% of its depth, so that both tops and both guards lie in the span of one table:
//! ```text
//! | first's native ... | its top, annex | guard | second's native ... top, annex | next guard |
//! | table never needed |                          one page table                              |
//! ```

use std::{collections::BTreeSet, fmt, fs, io, ops::Range, ptr};

use corosensei::stack::valgrind::ValgrindStackRegistration;
use slab::Slab;

use super::memory::page;

/// Linux 6.13: guard pages that need no mapping of their own.
const MADV_GUARD_INSTALL: i32 = 102;
/// Wider than the largest frames in PHP and libc (66 KiB), which could step over a single page.
pub(super) const GUARD: usize = 72 * 1024;
/// The annex's share of the common page.
const ANNEX_HEAD: usize = 1536;
const PER_MAPPING: usize = u32::BITS as usize;
/// Stacks beyond so many are laid out to save memory.
const CROWD: usize = 1024;
/// Mappings left to PHP and libc when each guard costs one.
const SPARE_MAPPINGS: usize = 4096;
/// Guards that may be taken from those.
const RESERVE: usize = 256;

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

/// How a mapping is divided. All lengths are whole pages.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Layout {
    /// The lengths of even and of odd slots.
    slots: [usize; 2],
    guard: usize,
    /// Without its head.
    annex: usize,
    /// The first native stack starts at a multiple of this.
    alignment: usize,
}

impl Layout {
    fn new(size: usize, is_crowded: bool) -> Self {
        let page = page();
        let pages = |bytes: usize| bytes.min(isize::MAX as usize).next_multiple_of(page);
        let (guard, annex) = (pages(GUARD), pages(if is_crowded { 8 * 1024 } else { 64 * 1024 }));
        let table_span = page * page / size_of::<usize>();
        if is_crowded && (table_span / 2 + 1..=table_span).contains(&size) {
            let first = guard + table_span + 2 * page + annex;
            return Self { slots: [first, 2 * table_span - first], guard, annex, alignment: table_span };
        }
        Self { slots: [pages(size.saturating_add(guard + annex + ANNEX_HEAD)); 2], guard, annex, alignment: page }
    }

    fn offset(&self, index: usize) -> usize {
        self.slots[0].saturating_mul(index.div_ceil(2)).saturating_add(self.slots[1].saturating_mul(index / 2))
    }
}

struct Mapping {
    range: Range<usize>,
    layout: Layout,
    used: u32,
    guarded: u32,
}

impl Mapping {
    fn new(layout: Layout) -> io::Result<Self> {
        let length = layout.offset(PER_MAPPING).saturating_add(layout.alignment);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: advice on our own mapping. Before Linux 6.7, MAP_STACK alone does not keep huge pages out.
        unsafe { libc::madvise(start, length, libc::MADV_NOHUGEPAGE) };
        Ok(Self { range: start as usize..start as usize + length, layout, used: 0, guarded: 0 })
    }

    /// Without its guard, which lies just below.
    fn slot(&self, index: u32) -> Range<usize> {
        let Layout { guard, alignment, .. } = self.layout;
        // Not at the very start: valgrind reads past the top of a Fiber's stack, which may lie just below.
        let first = (self.range.start + guard + 1).next_multiple_of(alignment) - guard;
        first + self.layout.offset(index as usize) + guard..first + self.layout.offset(index as usize + 1)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: we mapped this range, and nothing runs on its stacks any more.
        unsafe { libc::munmap(self.range.start as *mut _, self.range.len()) };
    }
}

/// A slot of [`Stacks`], valid until it is released or the pool is dropped.
pub struct Stack {
    /// The usable native stack.
    pub native: Range<usize>,
    mapping: u32,
    index: u32,
    _valgrind: ValgrindStackRegistration,
}

#[derive(Default)]
pub struct Stacks {
    mappings: Slab<Mapping>,
    /// The lowest of a layout is filled first, which lets the others empty and go back to the system.
    with_room: BTreeSet<(Layout, usize)>,
    /// Set once the kernel has refused `MADV_GUARD_INSTALL`: how many stacks `mprotect` guards allow.
    map_limit: Option<usize>,
    in_use: usize,
    /// Guards stay with their mapping, also those of free slots.
    guards: usize,
}

impl Stacks {
    pub const fn new() -> Self {
        Self { mappings: Slab::new(), with_room: BTreeSet::new(), map_limit: None, in_use: 0, guards: 0 }
    }

    /// A stack of at least `size` bytes, or in a crowd of nearly so many. A vital one may draw on the reserve.
    pub fn allocate(&mut self, size: usize, is_vital: bool) -> Result<Stack, StackError> {
        let layout = Layout::new(size, self.in_use >= CROWD);
        let key = match self.with_room.range((layout, 0)..=(layout, usize::MAX)).next() {
            Some(&(_, key)) => key,
            None => self.mappings.insert(Mapping::new(layout).map_err(StackError::System)?),
        };
        self.with_room.insert((layout, key));
        let index = self.mappings[key].used.trailing_ones();
        let slot = self.mappings[key].slot(index);
        if self.mappings[key].guarded & (1 << index) == 0 {
            self.guard(slot.start - layout.guard..slot.start, if is_vital { RESERVE } else { 0 })?;
        }
        let mapping = &mut self.mappings[key];
        mapping.used |= 1 << index;
        mapping.guarded |= 1 << index;
        if mapping.used == u32::MAX {
            self.with_room.remove(&(layout, key));
        }
        self.in_use += 1;
        let native = slot.start..slot.end - layout.annex - ANNEX_HEAD;
        Ok(Stack {
            native,
            mapping: key as u32,
            index,
            _valgrind: ValgrindStackRegistration::new(slot.start as _, slot.len()),
        })
    }

    pub fn annex(&self, stack: &Stack) -> Range<usize> {
        stack.native.end..self.mappings[stack.mapping as usize].slot(stack.index).end
    }

    /// Gives the stacks' memory back to the system.
    pub fn release(&mut self, stacks: Vec<Stack>) {
        self.in_use -= stacks.len();
        for stack in &stacks {
            let (key, mapping) = (stack.mapping as usize, &mut self.mappings[stack.mapping as usize]);
            mapping.used &= !(1 << stack.index);
            if mapping.used == 0 {
                self.guards -= mapping.guarded.count_ones() as usize;
                self.with_room.remove(&(self.mappings.remove(key).layout, key));
            } else {
                self.with_room.insert((mapping.layout, key));
            }
        }
        for stack in stacks {
            // SAFETY: giving a stack up means that nothing runs on it.
            self.mappings.get(stack.mapping as usize).inspect(|mapping| unsafe { discard(mapping.slot(stack.index)) });
        }
    }

    /// `range` is the unused start of a slot.
    fn guard(&mut self, range: Range<usize>, reserve: usize) -> Result<(), StackError> {
        let (start, length) = (range.start as *mut _, range.len());
        // SAFETY: the range is ours, and unused.
        if self.map_limit.is_some() || unsafe { libc::madvise(start, length, MADV_GUARD_INSTALL) } != 0 {
            let most = *self.map_limit.get_or_insert_with(|| {
                let mappings =
                    fs::read_to_string("/proc/sys/vm/max_map_count").ok().and_then(|n| n.trim().parse().ok());
                // Each guard splits off two mappings, and each of our mappings may add one.
                mappings.unwrap_or(65_530usize).saturating_sub(SPARE_MAPPINGS) * PER_MAPPING / (2 * PER_MAPPING + 1)
            });
            if self.guards >= most + reserve {
                return Err(StackError::MapCount(most));
            }
            // SAFETY: as above.
            if unsafe { libc::mprotect(start, length, libc::PROT_NONE) } != 0 {
                return Err(StackError::System(io::Error::last_os_error()));
            }
        }
        self.guards += 1;
        Ok(())
    }
}

/// Gives back the whole pages of `range`, whose start is that of a page.
///
/// # Safety
/// It must be a part of a stack whose contents are no longer needed.
pub unsafe fn discard(range: Range<usize>) {
    // SAFETY: the pages stay mapped, and read as zeros.
    unsafe { libc::madvise(range.start as *mut _, range.len() / page() * page(), libc::MADV_DONTNEED) };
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
                let native = stacks.allocate(SIZE, false).unwrap().native;
                assert!(native.len() >= SIZE);
                assert!(is_readable(native.start) && is_readable(native.end));
                assert!(!is_readable(native.start - 1) && !is_readable(native.start - GUARD));
            }
        }
    }

    #[test]
    fn a_crowd_shares_page_tables_and_keeps_its_guards() {
        let (mut stacks, span) = (Stacks { in_use: CROWD, ..Stacks::new() }, page() * page() / size_of::<usize>());
        for _ in 0..PER_MAPPING {
            let [first, second] = [(); 2].map(|()| stacks.allocate(span, false).unwrap());
            assert!(first.native.len() >= span && second.native.len() >= span / 100 * 91);
            assert_eq!(first.native.end / span, (stacks.annex(&second).end + GUARD - 1) / span);
            assert!(stacks.annex(&first).end + GUARD <= second.native.start);
            for stack in [first, second] {
                assert!(is_readable(stack.native.start) && is_readable(stacks.annex(&stack).end - 1));
                assert!(!is_readable(stack.native.start - 1) && !is_readable(stack.native.start - GUARD));
            }
        }
    }

    #[test]
    fn the_map_count_limit_is_an_error_that_passes() {
        let mut stacks = Stacks { map_limit: Some(1), ..Stacks::new() };
        let only = stacks.allocate(SIZE, false).unwrap();
        assert!(stacks.allocate(SIZE, false).err().unwrap().to_string().contains("vm.max_map_count"));
        stacks.release(vec![only]);
        assert!(stacks.allocate(SIZE, false).is_ok());
    }

    #[test]
    fn released_stacks_are_unmapped_across_a_change_of_size() {
        let mut stacks = Stacks::new();
        let all: Vec<_> = (0..100).map(|i| stacks.allocate(SIZE * (1 + i / 50), false).unwrap()).collect();
        stacks.release(all);
        assert!(stacks.mappings.is_empty() && stacks.with_room.is_empty());
    }
}
