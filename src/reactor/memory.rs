//! The memory of the process as a whole.

use std::mem;

pub fn page() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// A running total that no stack of this thread grows faster than: a page for each fault.
pub fn faulted_bytes() -> usize {
    // SAFETY: `usage` is plain data for the kernel to fill.
    let usage: libc::rusage = unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
        usage
    };
    usage.ru_minflt as usize * page()
}

/// glibc keeps freed blocks that lie between live ones until it is told not to.
pub fn return_free_blocks() {
    // SAFETY: no preconditions.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
}
