//! A library's mutex that a suspended coroutine holds. Blocking on it would stop the one thread that can release it.

use std::{
    cell::Cell,
    ffi::c_int,
    sync::atomic::{AtomicI32, Ordering::Relaxed},
};

use libc::pthread_mutex_t;

use super::is_php_thread;
use crate::{
    runtime::{self, Backoff},
    zend::{PhpThread, contain, exception},
};

/// In a row, while nobody but those who wait for a mutex could run. One of those may be about to get its own.
const MOST_HOPELESS_TRIES: u32 = 12;

static WAITERS: PhpThread<Cell<usize>> = PhpThread::new(Cell::new(0));

/// Every coroutine is gone.
pub fn reset() {
    WAITERS.set(0);
}

pub unsafe extern "C" fn lock(mutex: *mut pthread_mutex_t) -> c_int {
    // SAFETY: the caller passes a mutex. glibc keeps its owner's thread id in the third of its numbers.
    unsafe {
        let owner = AtomicI32::from_ptr(mutex.cast::<c_int>().add(2)).load(Relaxed);
        if owner == 0 || !is_php_thread() {
            return libc::pthread_mutex_lock(mutex);
        }
        match libc::pthread_mutex_trylock(mutex) {
            libc::EBUSY if owner != libc::gettid() => libc::pthread_mutex_lock(mutex),
            libc::EBUSY => (contain(|| wait_for_holder(|| libc::pthread_mutex_trylock(mutex) == 0)), 0).1,
            result => result,
        }
    }
}

/// Taking a mutex cannot fail, so a cancellation comes at the next wait. With no other coroutine left, a fatal error
/// has ended the holder, and the mutex passes on as it is.
#[cold]
fn wait_for_holder(try_lock: impl Fn() -> bool) {
    let (mut backoff, mut hopeless_tries) = (Backoff::new(), 0);
    WAITERS.update(|count| count + 1);
    while runtime::has_suspended_coroutines() && !try_lock() {
        hopeless_tries = if runtime::signs_of_life() < WAITERS.get() { hopeless_tries + 1 } else { 0 };
        if hopeless_tries > MOST_HOPELESS_TRIES && !runtime::end_soft_waits() {
            exception::fatal("A library needs a lock whose holder cannot go on");
        }
        if !runtime::even_while_collecting(|| runtime::would_block_others() && backoff.pause_regardless()) {
            exception::fatal("A library needs a lock that a waiting coroutine holds, and no switch is possible here");
        }
    }
    WAITERS.update(|count| count - 1);
}
