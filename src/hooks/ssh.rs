//! libcurl's SSH code, which does not always wait for the server, and takes no notice of a failed poll.

use std::{
    cell::Cell,
    ffi::{c_int, c_void},
    time::Duration,
};

use libc::{POLLIN, pollfd};

use super::{cut_off, errno, fail_as, is_in, is_php_thread, permit, poll};
use crate::{
    reactor::{Instant, socket_option},
    runtime,
    zend::{PhpThread, contain},
};

/// So many empty receives in a row, with no wait between them, are a spin.
const SPIN: u32 = 64;
/// What libcurl lacks may be room to send.
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

static EMPTY_RECEIVES: PhpThread<Cell<u32>> = PhpThread::new(Cell::new(0));

/// Call for each `poll()` on PHP's thread.
pub fn before_poll(descriptors: &[pollfd], may_wait: bool) {
    may_wait.then(|| EMPTY_RECEIVES.set(0));
    end_if_interrupted(descriptors);
}

/// It would ask again until the server answers. Local sockets are libcurl's own, for waking up.
fn end_if_interrupted(descriptors: &[pollfd]) {
    let is_remote = |fd: &c_int| socket_option(*fd, libc::SO_DOMAIN, libc::AF_UNIX) != libc::AF_UNIX;
    if runtime::is_interrupted() && is_in(&[b"curl_exec"]) {
        descriptors.iter().map(|descriptor| descriptor.fd).filter(is_remote).for_each(cut_off);
    }
}

/// libssh2's `recv()`. In some steps of a transfer, libcurl 8.14 receives again and again until the server answers.
pub unsafe extern "C" fn recv(fd: c_int, buffer: *mut c_void, length: usize, flags: c_int) -> isize {
    // SAFETY: the caller passes what libc's function takes.
    let count = unsafe { libc::recv(fd, buffer, length, flags) };
    if !is_php_thread() {
        return count;
    }
    let earlier = EMPTY_RECEIVES.take();
    if count >= 0 || errno() != libc::EAGAIN || !runtime::is_started() || !is_in(&[b"curl_exec"]) {
        return count;
    }
    if earlier < SPIN {
        EMPTY_RECEIVES.set(earlier + 1);
        return count;
    }
    contain(|| {
        let mut list = [pollfd { fd, events: POLLIN, revents: 0 }];
        if runtime::would_block_others() {
            permit::keeping(|| poll::wait_for(&mut list, Some(Instant::now() + LONGEST_PAUSE), None, None));
        }
        end_if_interrupted(&list);
        fail_as(libc::EAGAIN) as isize
    })
}
