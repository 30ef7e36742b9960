//! OpenSSL reads and writes the descriptor itself, which must then be non-blocking. Changing that costs two system
//! calls, so it stays so until PHP's own code gets the socket.

use std::cell::Cell;

use super::sharing::{self, Sharing};
use crate::{
    hooks::{errno, fail_as},
    reactor::{Direction, Instant, readiness, socket_option},
    runtime::{self, Coroutine, Wait},
    zend::{
        PhpThread, Result, exception,
        stream::{self, Socket},
    },
};

/// Streams with lower resource numbers are shared with another process, which may change their mode at any time.
static FIRST_UNSHARED: PhpThread<Cell<i64>> = PhpThread::new(Cell::new(0));

pub fn note_fork() {
    FIRST_UNSHARED.set(stream::next_resource_number());
}

pub fn forget() {
    FIRST_UNSHARED.set(0);
}

/// One turn of OpenSSL's own loop, which returns 0 both for "later" and for failure.
pub fn attempt(socket: Socket, sharing: &Sharing, operation: impl FnOnce() -> isize) -> isize {
    if !sharing.is_unblocked.replace(true) || socket.0.resource_number() < FIRST_UNSHARED.get() {
        stream::set_descriptor_blocking(socket.fd(), false);
    }
    socket.set_blocking(false);
    fail_as(0);
    let (done, errno) = (operation(), errno());
    if !sharing.is_closed() {
        socket.set_blocking(true);
    }
    if done == 0 && errno == libc::EAGAIN { fail_as(errno) as isize } else { done.max(0) }
}

/// `read` gets up to `room` bytes. Asking the kernel first is far cheaper than hearing "later" from OpenSSL.
pub fn attempt_read(socket: Socket, sharing: &Sharing, room: usize, read: impl FnOnce() -> isize) -> isize {
    if sharing.is_tls_drained.take() && readiness(socket.fd(), libc::POLLIN) == 0 {
        return fail_as(libc::EAGAIN) as isize;
    }
    let count = attempt(socket, sharing, read);
    sharing.is_tls_drained.set((1..room as isize).contains(&count));
    count
}

pub fn restore_mode(socket: Socket) {
    let Some(sharing) = sharing::find(socket.0) else { return };
    sharing.is_tls_drained.set(false);
    if sharing.is_unblocked.take() {
        stream::set_descriptor_blocking(socket.fd(), socket.is_blocking());
    }
}

/// Closing sends an alert, for which PHP would block until the peer makes room, however long that takes.
pub fn before_close(socket: Socket) {
    if runtime::live_coroutines() <= 1 {
        restore_mode(socket);
    } else if socket.is_blocking() && socket.is_encrypted() {
        stream::set_descriptor_blocking(socket.fd(), false);
        let is_intact = !socket.has_timed_out() && !sharing::is_in_use_or_given_up(socket.0);
        if is_intact && runtime::would_block_others() && !exception::is_pending() && is_full(socket) {
            socket.0.unlist();
            crate::zend::in_own_frame(|| wait_for_room(socket)).unwrap_or_else(runtime::shutdown::escalate);
        }
    }
}

/// `poll()` would already say so when a third is free.
fn is_full(socket: Socket) -> bool {
    let memory = socket_option(socket.fd(), libc::SO_MEMINFO, [0u32; 9]);
    let at = |index: libc::c_int| memory[index as usize];
    at(libc::SK_MEMINFO_WMEM_ALLOC).max(at(libc::SK_MEMINFO_WMEM_QUEUED)) >= at(libc::SK_MEMINFO_SNDBUF).max(1)
}

/// Closing cannot fail, so a cancellation comes at the next wait.
fn wait_for_room(socket: Socket) -> Result<()> {
    let (me, wait) = (Coroutine::current()?, Wait::new()?);
    if me.is_cancel_requested() || wait.on_descriptor(socket.fd(), Direction::Write, false).is_err() {
        return Ok(());
    }
    wait.until(socket.timeout().map(|timeout| Instant::now() + timeout));
    wait.park().map(drop).or_else(|interruption| me.postpone(interruption))
}
