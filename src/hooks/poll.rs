//! A polite `poll()`, for the stream operations whose waiting is buried in PHP's code: connecting and TLS handshakes.

use std::{
    cell::Cell,
    ffi::{CStr, c_int},
    slice,
    time::Duration,
};

use libc::pollfd;

use super::{fail_as, fail_with, streams};
use crate::{
    reactor::{Direction, Instant, poll_blocking},
    runtime::{self, Wait},
    zend::{Frame, PhpThread, Result, contain, stream::Stream},
};

/// The call that may wait in `poll()`, and the stream that it works on. Other callers in the engine, such as
/// FastCGI's, hold state that must not be left halfway.
type Permit = (Option<Frame>, Stream);

static PERMIT: PhpThread<Cell<Option<Permit>>> = PhpThread::new(Cell::new(None));

pub fn imports() -> [(&'static CStr, usize); 1] {
    [(c"poll", poll as *const () as usize)]
}

pub fn reset() {
    PERMIT.set(None);
}

/// Runs an operation of PHP's on `stream`, during which `poll()` waits politely.
pub fn permitting<R>(stream: Stream, operation: impl FnOnce() -> R) -> R {
    let frame = Frame::current();
    let outer = PERMIT.replace(Some((frame, stream))).filter(|&(outer, _)| outer == frame);
    let result = operation();
    PERMIT.set(outer);
    result
}

/// Adds what `poll()` would wait for.
pub fn arm(wait: &Wait, descriptors: &[pollfd], tag: u32) -> Result<()> {
    for descriptor in descriptors.iter().filter(|descriptor| descriptor.fd >= 0) {
        let writes = descriptor.events & libc::POLLOUT != 0;
        if writes {
            wait.on_descriptor(descriptor.fd, Direction::Write, false, tag)?;
        }
        if !writes || descriptor.events & (libc::POLLIN | libc::POLLPRI) != 0 {
            wait.on_descriptor(descriptor.fd, Direction::Read, false, tag)?;
        }
    }
    Ok(())
}

unsafe extern "C" fn poll(descriptors: *mut pollfd, count: libc::nfds_t, ms: c_int) -> c_int {
    let permit = PERMIT.get().filter(|&(frame, _)| ms != 0 && count == 1 && frame == Frame::current());
    // SAFETY: the caller passes what libc's function takes.
    unsafe {
        let Some((_, stream)) = permit.filter(|_| runtime::would_block_others()) else {
            return libc::poll(descriptors, count, ms);
        };
        PERMIT.set(None);
        let deadline = u64::try_from(ms).ok().map(|ms| Instant::now() + Duration::from_millis(ms));
        let result = contain(|| poll_politely(stream, slice::from_raw_parts_mut(descriptors, 1), deadline));
        PERMIT.set(permit);
        if result < 0 {
            // The TLS handshake ignores a failed poll and would spin. A dead socket ends it.
            libc::shutdown((*descriptors).fd, libc::SHUT_RDWR);
            return fail_as(libc::ECANCELED);
        }
        result
    }
}

fn poll_politely(stream: Stream, descriptors: &mut [pollfd], deadline: Option<Instant>) -> c_int {
    while !runtime::is_interrupted() {
        if let Ok(ready @ 1..) = poll_blocking(descriptors, Some(Duration::ZERO)) {
            return ready as c_int;
        }
        match streams::wait_inside_operation(stream, deadline, |wait| arm(wait, descriptors, 0)) {
            Ok(streams::Woken::Ready) => {}
            Ok(streams::Woken::TimedOut) => return 0,
            Ok(streams::Woken::Closed) => break,
            Err(exception) => return fail_with(exception),
        }
    }
    -1
}
