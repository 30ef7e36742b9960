//! The memory of the process as a whole.

use super::cpu::usage_of;

pub fn page() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// A running total that no stack of this thread grows faster than: a page for each fault.
pub fn faulted_bytes() -> usize {
    usage_of(libc::RUSAGE_THREAD).ru_minflt as usize * page()
}

/// Asks the CPU to load these addresses into its cache. They need not be valid.
#[inline(always)]
pub fn prefetch(start: usize, length: usize) {
    for address in (0..length).step_by(64).map(|offset| start.wrapping_add(offset)) {
        // SAFETY: a prefetch reads nothing and cannot fault.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address as *const i8)
        };
        _ = address;
    }
}

/// glibc keeps freed blocks that lie between live ones until it is told not to.
pub fn return_free_blocks() {
    // SAFETY: no preconditions.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}
