//! `sleep()`, `usleep()`, `time_nanosleep()` and `time_sleep_until()`, through the libc calls behind them.

use std::{
    ffi::{c_int, c_uint},
    time::Duration,
};

use super::{fail_as, fail_with, is_in, is_php_thread, polite_call};
use crate::{
    reactor::{Instant, signals::Seen},
    runtime::{self, Wait},
    zend::contain,
};

/// The engine also sleeps in places where it holds a lock, such as opcache's.
const CALLERS: [&[u8]; 4] = [b"sleep", b"usleep", b"time_nanosleep", b"time_sleep_until"];

fn is_polite() -> bool {
    (is_php_thread() && runtime::would_block_others() && is_in(&CALLERS)) || polite_call(c"usleep").is_some()
}

/// The result for libc, and the time that was left.
fn rest(span: Duration) -> (c_int, Duration) {
    contain(|| {
        if runtime::is_interrupted() {
            return (fail_as(libc::ECANCELED), Duration::ZERO);
        }
        let deadline = Instant::now() + span;
        let woken_by = Wait::new().and_then(|wait| {
            wait.until(Some(deadline));
            wait.on_signal(&mut Seen::now());
            wait.park()
        });
        match woken_by {
            Ok(Wait::SIGNAL) => (fail_as(libc::EINTR), deadline.since(Instant::now())),
            Ok(_) => (0, Duration::ZERO),
            Err(exception) => (fail_with(exception), Duration::ZERO),
        }
    })
}

pub extern "C" fn sleep(seconds: c_uint) -> c_uint {
    match is_polite() {
        true => rest(Duration::from_secs(seconds.into())).1.as_secs() as c_uint,
        // SAFETY: no preconditions.
        false => unsafe { libc::sleep(seconds) },
    }
}

pub extern "C" fn usleep(micros: c_uint) -> c_int {
    match is_polite() {
        true => rest(Duration::from_micros(micros.into())).0,
        // SAFETY: no preconditions.
        false => unsafe { libc::usleep(micros) },
    }
}

pub unsafe extern "C" fn nanosleep(wanted: *const libc::timespec, left: *mut libc::timespec) -> c_int {
    let valid = |time: &libc::timespec| {
        Some(Duration::new(time.tv_sec.try_into().ok()?, time.tv_nsec.try_into().ok().filter(|&n| n < 1_000_000_000)?))
    };
    // SAFETY: the caller passes what libc's function takes.
    unsafe {
        let Some(span) = wanted.as_ref().and_then(valid).filter(|_| is_polite()) else {
            return libc::nanosleep(wanted, left);
        };
        let (result, rest) = rest(span);
        if let Some(left) = left.as_mut().filter(|_| result != 0) {
            *left = libc::timespec { tv_sec: rest.as_secs() as _, tv_nsec: rest.subsec_nanos().into() };
        }
        result
    }
}
