//! A library's mutex that a suspended coroutine holds. Blocking on it would stop the one thread that can release it.

use std::{
    cell::RefCell,
    ffi::c_int,
    sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed},
};

use libc::{EBUSY, pthread_mutex_t};
use rustc_hash::FxHashSet;

use super::is_php_thread;
use crate::{
    runtime::{self, Backoff},
    zend::{PhpThread, contain, exception},
};

type Mutex = *mut pthread_mutex_t;

/// In a row, while nobody but those who wait for a mutex could run. One of those may be about to get its own.
const MOST_HOPELESS_TRIES: u32 = 12;

/// Each waiter's mutex and serial number, in order of arrival.
static LINE: PhpThread<RefCell<Vec<(Mutex, u64)>>> = PhpThread::new(RefCell::new(Vec::new()));
/// Once a fatal error has ended coroutines, the mutexes that have been taken since. Any other that this thread holds
/// has no holder left, and passes on as it is. A persistent connection carries it into later requests.
static TAKEN_SINCE_WRECK: PhpThread<RefCell<Option<FxHashSet<Mutex>>>> = PhpThread::new(RefCell::new(None));
/// Until then, neither of those has anything in it.
static HAS_HAD_TROUBLE: AtomicBool = AtomicBool::new(false);

/// Coroutines have been ended without unwinding.
pub fn note_wreck() {
    LINE.take();
    TAKEN_SINCE_WRECK.replace(Some(FxHashSet::default()));
    HAS_HAD_TROUBLE.store(true, Relaxed);
}

/// # Safety
/// Here and below, the pointer must be that of a mutex.
unsafe fn owner(mutex: Mutex) -> c_int {
    // SAFETY: glibc keeps the owner's thread id in the third of a mutex's numbers.
    unsafe { AtomicI32::from_ptr(mutex.cast::<c_int>().add(2)).load(Relaxed) }
}

pub unsafe extern "C" fn lock(mutex: Mutex) -> c_int {
    // SAFETY: the caller passes a mutex.
    unsafe {
        if (owner(mutex) == 0 && !HAS_HAD_TROUBLE.load(Relaxed)) || !is_php_thread() {
            return libc::pthread_mutex_lock(mutex);
        }
        match try_lock(mutex) {
            EBUSY if is_behind_others(mutex) || owner(mutex) == libc::gettid() => {
                (contain(|| wait_in_line(mutex)), 0).1
            }
            EBUSY => note_taken(mutex, libc::pthread_mutex_lock(mutex)),
            result => result,
        }
    }
}

pub unsafe extern "C" fn try_lock(mutex: Mutex) -> c_int {
    // SAFETY: the caller passes a mutex.
    let attempt = || unsafe { libc::pthread_mutex_trylock(mutex) };
    match HAS_HAD_TROUBLE.load(Relaxed) && is_php_thread() {
        true if is_behind_others(mutex) => EBUSY,
        true => note_taken(mutex, attempt()),
        false => attempt(),
    }
}

/// A holder that locks again and again must not starve them.
fn is_behind_others(mutex: Mutex) -> bool {
    let first = LINE.borrow().iter().find(|&&(wanted, _)| wanted == mutex).map(|&(_, serial)| serial);
    first.is_some_and(|first| first != runtime::current_serial() && runtime::would_block_others())
}

fn note_taken(mutex: Mutex, result: c_int) -> c_int {
    if let (0, Some(taken)) = (result, &mut *TAKEN_SINCE_WRECK.borrow_mut()) {
        taken.insert(mutex);
    }
    result
}

/// Taking a mutex cannot fail, so a cancellation comes at the next wait.
///
/// # Safety
/// As for [`owner`].
#[cold]
unsafe fn wait_in_line(mutex: Mutex) {
    // SAFETY: the caller passes a mutex.
    let (is_locked_here, is_taken) = unsafe { (|| owner(mutex) == libc::gettid(), || try_lock(mutex) == 0) };
    let is_from_before = || TAKEN_SINCE_WRECK.borrow_mut().as_mut().is_some_and(|taken| taken.insert(mutex));
    if is_locked_here() && (runtime::request::is_wrecked() || is_from_before()) {
        return;
    }
    let (me, mut backoff, mut hopeless_tries) = ((mutex, runtime::current_serial()), Backoff::new(), 0);
    HAS_HAD_TROUBLE.store(true, Relaxed);
    LINE.borrow_mut().push(me);
    while !is_taken() {
        let is_hopeless = is_locked_here() && runtime::signs_of_life() < LINE.borrow().len();
        hopeless_tries = if is_hopeless { hopeless_tries + 1 } else { 0 };
        if hopeless_tries > MOST_HOPELESS_TRIES && !runtime::end_soft_waits() {
            exception::fatal("A library needs a lock whose holder cannot go on");
        }
        if !runtime::even_while_collecting(|| runtime::would_block_others() && backoff.pause_regardless()) {
            exception::fatal("A library needs a lock that a waiting coroutine holds, and no switch is possible here");
        }
    }
    LINE.borrow_mut().retain(|&waiter| waiter != me);
}
