//! `stream_socket_accept()`: acceptors queue, and PHP's own code runs only with a timeout of zero.

use std::ffi::c_int;

use super::sharing::{self, Sharing, Woken};
use crate::{
    hooks::error_text,
    reactor::{Direction, Instant, readiness},
    runtime::{self, Wait},
    zend::{
        Result, Text, exception,
        stream::{self, Socket},
        sys,
    },
};

/// # Safety
/// `request` must be one that PHP made for this operation, and `forward` must run the original with it.
pub unsafe fn accept(socket: Socket, request: *mut sys::php_stream_xport_param, forward: impl Fn() -> c_int) {
    let (sharing, mut at_once) = (sharing::of(socket.0), sys::timeval::default());
    // SAFETY: the request outlives this call, and nothing else refers to it while we do.
    unsafe {
        let timeout = std::ptr::replace(&raw mut (*request).inputs.timeout, &mut at_once);
        let deadline = timeout.as_ref().and_then(stream::duration_of).map(|timeout| Instant::now() + timeout);
        let attempt = || {
            forward();
            let outputs = &mut (*request).outputs;
            let is_settled = outputs.returncode == 0 || ![libc::ETIMEDOUT, libc::EAGAIN].contains(&outputs.error_code);
            if !is_settled {
                drop(Text::from_raw(std::mem::take(&mut outputs.error_text)));
            }
            is_settled
        };
        let errno = match accept_in_turn(socket, &sharing, deadline, attempt) {
            Ok(None) => None,
            Ok(Some(errno)) => Some(errno),
            Err(exception) => {
                exception::throw(exception);
                Some(libc::ECANCELED)
            }
        };
        (*request).inputs.timeout = timeout;
        if let Some(errno) = errno {
            ((*request).outputs.returncode, (*request).outputs.error_code) = (-1, errno);
            if (*request).want_errortext() != 0 {
                (*request).outputs.error_text = Text::new(error_text(errno).as_bytes()).into_raw();
            }
        }
    }
}

/// `None` if PHP's code has given the answer, and otherwise the error number.
fn accept_in_turn(
    socket: Socket,
    sharing: &Sharing,
    deadline: Option<Instant>,
    attempt: impl Fn() -> bool,
) -> Result<Option<c_int>> {
    let (stream, fd) = (socket.0, socket.fd());
    let has_time = || deadline.is_none_or(|deadline| deadline > Instant::now());
    if !sharing.is_watched.get() {
        // Another process may take the connection between PHP's poll and its accept, which would then block.
        stream::set_descriptor_blocking(fd, false);
    }
    let mut woken = match has_time() && runtime::is_turn_over() {
        true => sharing.wait(stream, |wait| wait.pass_turn().map(|()| 0))?,
        false => Woken::Ready,
    };
    let mut is_first = true;
    while woken == Woken::Ready {
        // The turn is held only while waiting, so that one slow TLS handshake does not hold up other acceptors.
        if (!is_first || sharing.turn.has_free()) && attempt() {
            return Ok(None);
        }
        if !has_time() {
            return Ok(Some(libc::ETIMEDOUT));
        }
        is_first = false;
        let had_to_queue = !sharing.turn.has_free();
        woken = sharing.take_turn(stream, fd, || deadline)?;
        if woken == Woken::Ready {
            let waited = wait_for_connection(socket, sharing, deadline, had_to_queue);
            sharing.turn.release();
            woken = waited?;
        }
    }
    Ok(Some(match woken {
        Woken::Closed => libc::EBADF,
        _ => libc::ETIMEDOUT,
    }))
}

fn wait_for_connection(
    socket: Socket,
    sharing: &Sharing,
    deadline: Option<Instant>,
    look_first: bool,
) -> Result<Woken> {
    if look_first && readiness(socket.fd(), libc::POLLIN) != 0 {
        return Ok(Woken::Ready);
    }
    sharing.wait(socket.0, |wait: &Wait| {
        wait.on_descriptor(socket.fd(), Direction::Read, sharing.is_watched.get())?;
        sharing.is_watched.set(true);
        wait.until(deadline);
        wait.park()
    })
}
