//! Data on socket streams, plain and TLS.

use std::{
    ffi::{c_char, c_int},
    mem, ptr,
    time::Duration,
};

use super::{
    liveness, tls,
    transfer::{Destination, Failure, Transfer},
};
use crate::{
    hooks::{error_text, fail_as},
    runtime,
    zend::{
        exception,
        stream::{ReadOp, Socket, WriteOp},
        sys,
    },
};

impl Socket {
    #[inline]
    fn transfer(self) -> Transfer {
        Transfer::new(self.0, self.fd(), self.timeout())
    }

    #[inline]
    pub fn may_wait(self) -> bool {
        self.is_blocking() && runtime::would_block_others()
    }

    fn conclude(self, transfer: &Transfer, failure: Failure) -> Option<c_int> {
        if let Failure::TimedOut = failure {
            self.set_timed_out(true);
        }
        transfer.conclude(failure)
    }
}

/// # Safety
/// As for the table's own `read`.
#[inline(always)]
pub unsafe fn read(socket: Socket, buffer: *mut c_char, length: usize, original: ReadOp) -> isize {
    let (transfer, stream) = (socket.transfer(), socket.0);
    let (sharing, destination) = (&transfer.sharing, Destination::new(stream, buffer, length));
    // Another coroutine's reply may follow ours, and must not get into PHP's buffer, where anybody can read it.
    let target = || if sharing.is_closed_to_caller() { (destination.get().0, 1) } else { destination.get() };
    // SAFETY: the target is the caller's buffer, or the one that took its place.
    let forward = || unsafe { original(stream.as_ptr(), target().0, target().1) };
    let outcome = transfer.admit_reader().and_then(|()| {
        // SAFETY: as above.
        if let Some(count) = unsafe { sharing.take_set_aside(destination.get()) } {
            return Ok(count as isize);
        }
        if !socket.may_wait() || stream.has_partial_result() {
            tls::restore_mode(socket);
            return Ok(forward());
        }
        socket.set_timed_out(false);
        if socket.is_encrypted() {
            return transfer
                .read(false, || tls::attempt_read(socket, sharing, target().1, forward))
                .map(|count| count as isize);
        }
        if transfer.timeout == Some(Duration::ZERO) {
            return Ok(forward());
        }
        let is_drained = sharing.is_watched.get() && runtime::poller(|poller| poller.is_drained(transfer.fd));
        // SAFETY: as above.
        let count = transfer.read(is_drained, || unsafe {
            libc::recv(transfer.fd, target().0.cast(), target().1, libc::MSG_DONTWAIT)
        })?;
        if count == 0 {
            stream.mark_eof();
        } else {
            // Only on TCP does a short read prove that nothing is left.
            if count < target().1 && sharing.is_watched.get() && sharing.is_tcp(transfer.fd) {
                runtime::poller(|poller| poller.note_drained(transfer.fd));
            }
            liveness::note_heard(stream);
            stream.report_progress(count);
        }
        Ok(count as isize)
    });
    outcome.unwrap_or_else(|failure| {
        if socket.conclude(&transfer, failure).is_some_and(|errno| errno != libc::EAGAIN) {
            stream.mark_eof();
        }
        // Some drivers take only the end of input for a reason to stop reading.
        if transfer.is_cut_off() { (stream.mark_eof(), 0).1 } else { -1 }
    })
}

/// # Safety
/// `original` must be the table's own `write`.
#[inline(always)]
pub unsafe fn write(socket: Socket, bytes: &[u8], original: WriteOp) -> isize {
    let (transfer, stream) = (socket.transfer(), socket.0);
    if transfer.has_just_failed(bytes) {
        return -1;
    }
    // SAFETY: the pointer and the length describe the slice.
    let forward = |bytes: &[u8]| unsafe { original(stream.as_ptr(), bytes.as_ptr().cast(), bytes.len()) };
    let (mut written, is_encrypted, mut is_mid_record) = (0, socket.is_encrypted(), false);
    let may_wait = socket.may_wait();
    let outcome = match transfer.admit_writer() {
        // Here we cannot queue, and must not cut into another coroutine's bytes.
        Ok(()) if !may_wait && !transfer.sharing.turn.has_free() => return 0,
        Ok(()) if !may_wait => {
            transfer.sharing.last_writer.set(runtime::current_serial());
            tls::restore_mode(socket);
            return forward(bytes);
        }
        Ok(()) if is_encrypted => transfer.write(bytes, &mut written, true, |rest| {
            let sent = tls::attempt(socket, &transfer.sharing, || forward(rest));
            is_mid_record = sent < 0;
            sent
        }),
        // SAFETY: as above.
        Ok(()) => transfer.write(bytes, &mut written, true, |rest| unsafe {
            libc::send(transfer.fd, rest.as_ptr().cast(), rest.len(), libc::MSG_DONTWAIT)
        }),
        refused => refused,
    };
    // OpenSSL would take the next write, whoever's it is, for the rest of this one.
    match outcome {
        Err(Failure::Thrown(_)) if is_mid_record => transfer.sharing.close_to_everyone(),
        Err(Failure::TimedOut) if is_mid_record => transfer.give_up_on_reply(runtime::current_serial()),
        _ => {}
    }
    let errno = outcome.map_or_else(|failure| socket.conclude(&transfer, failure), |()| None);
    if written > 0 && !is_encrypted && !transfer.sharing.is_closed() {
        stream.report_progress(written);
    }
    if let Some(errno) = errno.filter(|&errno| {
        (!is_encrypted || errno == libc::EPIPE) && !stream.has_flag(sys::PHP_STREAM_FLAG_SUPPRESS_ERRORS)
    }) {
        let message =
            format!("Send of {} bytes failed with errno={errno} {}", bytes.len() - written, error_text(errno));
        exception::raise_in_function(sys::E_NOTICE, &message);
    }
    transfer.count_written(bytes, written)
}

fn system_flags(request: &sys::php_stream_xport_param) -> c_int {
    let translate = |ours: u32, theirs| if request.inputs.flags as u32 & ours == 0 { 0 } else { theirs };
    libc::MSG_DONTWAIT | translate(sys::STREAM_OOB, libc::MSG_OOB) | translate(sys::STREAM_PEEK, libc::MSG_PEEK)
}

/// `stream_socket_recvfrom()`, which PHP lets wait for ever. We honour a timeout that was set on purpose.
///
/// # Safety
/// `request` must be one that PHP made for this operation.
pub unsafe fn receive_from(socket: Socket, request: &mut sys::php_stream_xport_param) {
    let (mut transfer, flags) = (socket.transfer(), system_flags(request));
    transfer.timeout.take_if(|_| socket.has_default_timeout() && transfer.sharing.own_timeout.get().is_none());
    // Urgent data is there or it is not.
    transfer.timeout = if flags & libc::MSG_OOB == 0 { transfer.timeout } else { Some(Duration::ZERO) };
    socket.set_timed_out(false);
    // SAFETY: the request's buffer has its length, and the address has room for any kind.
    unsafe {
        let (mut sender, mut size) = (mem::zeroed::<libc::sockaddr_storage>(), 0);
        let sender = (&raw mut sender).cast::<libc::sockaddr>();
        let attempt = || {
            size = size_of::<libc::sockaddr_storage>() as libc::socklen_t;
            libc::recvfrom(transfer.fd, request.inputs.buf.cast(), request.inputs.buflen, flags, sender, &mut size)
        };
        let outcome = transfer.admit_reader().and_then(|()| transfer.read(false, attempt));
        request.outputs.returncode = outcome
            .map_or_else(|failure| socket.conclude(&transfer, failure).map_or(-1, fail_as), |count| count as c_int);
        if request.outputs.returncode >= 0 {
            let (wants_text, wants_address) = (request.want_textaddr() != 0, request.want_addr() != 0);
            let outputs = &mut request.outputs;
            let text = if wants_text { &raw mut outputs.textaddr } else { ptr::null_mut() };
            let address = if wants_address { &raw mut outputs.addr } else { ptr::null_mut() };
            if size > 0 {
                sys::php_network_populate_name_from_sockaddr(sender.cast(), size, text, address, &mut outputs.addrlen);
            } else if wants_text {
                *text = sys::zend_empty_string;
            }
        }
    }
}

/// `stream_socket_sendto()`, which has no timeout.
///
/// # Safety
/// `request` must be one that PHP made for this operation.
pub unsafe fn send_to(socket: Socket, request: &mut sys::php_stream_xport_param) {
    let transfer = Transfer { timeout: None, ..socket.transfer() };
    let (mut written, flags, inputs) = (0, system_flags(request) & !libc::MSG_PEEK, &request.inputs);
    // SAFETY: the request's buffer and address have their lengths.
    let outcome = unsafe {
        let attempt = |rest: &[u8]| {
            libc::sendto(transfer.fd, rest.as_ptr().cast(), rest.len(), flags, inputs.addr.cast(), inputs.addrlen)
        };
        let bytes = std::slice::from_raw_parts(inputs.buf.cast(), inputs.buflen);
        transfer.admit_writer().and_then(|()| transfer.write(bytes, &mut written, true, attempt))
    };
    let has_failed = outcome.is_err() && written == 0;
    if let Some(errno) = outcome.err().and_then(|failure| socket.conclude(&transfer, failure)).filter(|_| has_failed) {
        exception::raise_in_function(sys::E_WARNING, &format!("{}\n", error_text(errno)));
    }
    request.outputs.returncode = if has_failed { -1 } else { written as c_int };
}
