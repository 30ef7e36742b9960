//! Reading and writing: try without blocking, and wait on the poller only when the kernel says so.

use std::{
    ffi::{c_char, c_int},
    mem, ptr,
    time::Duration,
};

use super::sharing::{self, Sharing, Woken};
use crate::{
    hooks::{errno, error_text, fail_as},
    reactor::{Direction, Instant},
    runtime::{self, Coroutine, errors},
    zend::{
        Location, Object, Shared, exception,
        stream::{ReadOp, Socket, WriteOp},
        sys,
    },
};

/// Why a transfer stopped.
enum Failure {
    System(c_int),
    TimedOut,
    Closed,
    Thrown(Object),
}

impl Failure {
    /// The error number that PHP would complain about. An exception is thrown here instead.
    fn into_errno(self, socket: Socket) -> Option<c_int> {
        match self {
            Self::System(errno) => return Some(errno),
            Self::TimedOut => {
                socket.set_timed_out(true);
                return Some(libc::EAGAIN);
            }
            Self::Closed => {}
            Self::Thrown(exception) => exception::throw(exception),
        }
        None
    }
}

type Outcome<T> = Result<T, Failure>;

fn settle(woken: crate::zend::Result<Woken>) -> Outcome<()> {
    match woken.map_err(Failure::Thrown)? {
        Woken::Ready => Ok(()),
        Woken::TimedOut => Err(Failure::TimedOut),
        Woken::Closed => Err(Failure::Closed),
    }
}

/// One call's use of a socket.
struct Transfer {
    socket: Socket,
    sharing: Shared<Sharing>,
    fd: c_int,
    timeout: Option<Duration>,
}

impl Transfer {
    #[inline]
    fn new(socket: Socket) -> Self {
        Self { socket, sharing: sharing::of(socket.0), fd: socket.fd(), timeout: socket.timeout() }
    }

    fn deadline(&self) -> Option<Instant> {
        self.timeout.map(|timeout| Instant::now() + timeout)
    }

    /// An always-ready socket must not starve the other coroutines.
    #[inline]
    fn give_way(&self) -> Outcome<()> {
        if !runtime::is_turn_over() {
            return Ok(());
        }
        settle(self.sharing.wait(self.socket.0, |wait| wait.pass_turn().map(|()| 0)))
    }

    /// Repeats `attempt`, which returns as a system call does, until it no longer fails with `EAGAIN`.
    #[inline]
    fn retry(&self, direction: Direction, wait_first: bool, mut attempt: impl FnMut() -> isize) -> Outcome<usize> {
        let (mut deadline, mut woken) = (None, (!wait_first).then_some(Ok(())));
        loop {
            if let Some(woken) = woken {
                // Bytes that came in time are not a timeout, however late our turn is.
                if let Ok(()) | Err(Failure::TimedOut) = woken {
                    match usize::try_from(attempt()).map_err(|_| errno()) {
                        Err(libc::EAGAIN | libc::EINTR) => {}
                        done => return done.map_err(Failure::System),
                    }
                }
                woken?;
            }
            woken = Some(settle(self.sharing.wait(self.socket.0, |wait| {
                wait.on_descriptor(self.fd, direction, self.sharing.is_watched.get(), 0)?;
                self.sharing.is_watched.set(true);
                wait.until(*deadline.get_or_insert_with(|| self.deadline()));
                wait.park()
            })));
        }
    }

    /// One turn of OpenSSL's own loop, which returns 0 both for "later" and for failure.
    fn attempt_encrypted(&self, operation: impl FnOnce() -> isize) -> isize {
        self.socket.set_blocking(false);
        fail_as(0);
        let (done, errno) = (operation(), errno());
        if !self.sharing.is_closed() {
            self.socket.set_blocking(true);
        }
        if done == 0 && errno == libc::EAGAIN { fail_as(errno) as isize } else { done.max(0) }
    }

    /// A stream takes one reader at a time: PHP's buffer has no room for two.
    #[inline]
    fn admit_reader(&self) -> Outcome<()> {
        if runtime::is_interrupted() {
            return Err(Failure::Closed);
        }
        if self.sharing.is_closed_to_caller() {
            self.socket.0.mark_eof();
            return Err(Failure::Closed);
        }
        let Some(reader) = self.sharing.reader.get() else { return Ok(()) };
        self.give_up_on_reply(self.sharing.last_writer.get());
        let (theirs, ours) = (reader.innermost_place(), Location::here());
        let message =
            format!("Cannot read at {ours}: another coroutine is already reading from this stream at {theirs}");
        Err(Failure::Thrown(errors::new(&errors::INPUT_OUTPUT, message)))
    }

    fn give_up_on_reply(&self, last_writer: u64) {
        if last_writer == runtime::current_serial() && self.sharing.reply_owner.get() == 0 {
            self.sharing.reply_owner.set(last_writer);
        }
    }

    #[inline]
    fn read(&self, wait_first: bool, attempt: impl FnMut() -> isize) -> Outcome<usize> {
        let last_writer = self.sharing.last_writer.get();
        self.socket.set_timed_out(false);
        self.sharing.reader.set(Coroutine::current().ok());
        let outcome = self.give_way().and_then(|()| self.retry(Direction::Read, wait_first, attempt));
        self.sharing.reader.set(None);
        if let Err(Failure::Thrown(_)) = outcome {
            self.give_up_on_reply(last_writer);
        }
        outcome
    }

    /// Only on TCP does a short read prove that nothing is left.
    fn is_tcp(&self) -> bool {
        let is_tcp = self.sharing.is_tcp.get().unwrap_or_else(|| {
            let (mut protocol, mut size): (c_int, _) = (0, size_of::<c_int>() as libc::socklen_t);
            // SAFETY: the option is one int.
            unsafe {
                libc::getsockopt(self.fd, libc::SOL_SOCKET, libc::SO_PROTOCOL, (&raw mut protocol).cast(), &mut size)
            };
            protocol == libc::IPPROTO_TCP
        });
        self.sharing.is_tcp.set(Some(is_tcp));
        is_tcp
    }

    #[inline]
    fn admit_writer(&self) -> Outcome<()> {
        match (runtime::is_interrupted(), self.sharing.is_closed_to_caller()) {
            (true, _) => Err(Failure::Closed),
            (_, true) => Err(Failure::System(libc::EPIPE)),
            _ => Ok(()),
        }
    }

    /// Writes all of `bytes` in one turn, so that another writer's bytes cannot come between.
    #[inline]
    fn write(&self, bytes: &[u8], written: &mut usize, mut attempt: impl FnMut(&[u8]) -> isize) -> Outcome<()> {
        settle(self.sharing.take_turn(self.socket.0, self.fd, || self.deadline()))?;
        let outcome = self.give_way().and_then(|()| self.admit_writer()).and_then(|()| {
            self.sharing.last_writer.set(runtime::current_serial());
            loop {
                let sent = self.retry(Direction::Write, false, || attempt(&bytes[*written..]))?;
                *written += sent;
                if sent == 0 || *written >= bytes.len() {
                    return Ok(());
                }
            }
        });
        self.sharing.turn.release();
        outcome
    }

    fn may_wait(&self) -> bool {
        self.socket.is_blocking() && runtime::would_block_others()
    }
}

/// # Safety
/// As for the table's own `read`.
#[inline(always)]
pub unsafe fn read(socket: Socket, buffer: *mut c_char, length: usize, original: ReadOp) -> isize {
    let (transfer, stream) = (Transfer::new(socket), socket.0);
    let is_buffered = stream.spare_buffer().0 == buffer;
    // Another coroutine can make PHP move its buffer while we wait.
    let target = || if is_buffered { stream.spare_buffer() } else { (buffer, length) };
    // SAFETY: the target is the caller's buffer, or the one that took its place.
    let forward = || unsafe { original(stream.as_ptr(), target().0, target().1) };
    let outcome = transfer.admit_reader().and_then(|()| {
        if !transfer.may_wait() || stream.has_partial_result() {
            return Ok(forward());
        }
        if socket.is_encrypted() {
            return transfer.read(false, || transfer.attempt_encrypted(forward)).map(|count| count as isize);
        }
        let is_watched = || transfer.sharing.is_watched.get();
        let is_drained = is_watched()
            && transfer.timeout != Some(Duration::ZERO)
            && runtime::poller(|poller| poller.is_drained(transfer.fd));
        // SAFETY: as above.
        let count = transfer.read(is_drained, || unsafe {
            libc::recv(transfer.fd, target().0.cast(), target().1, libc::MSG_DONTWAIT)
        })?;
        if count == 0 {
            stream.mark_eof();
        } else {
            if count < target().1 && is_watched() && transfer.is_tcp() {
                runtime::poller(|poller| poller.note_drained(transfer.fd));
            }
            stream.report_progress(count);
        }
        Ok(count as isize)
    });
    outcome.unwrap_or_else(|failure| {
        if failure.into_errno(socket).is_some_and(|errno| errno != libc::EAGAIN) {
            stream.mark_eof();
        }
        -1
    })
}

/// # Safety
/// `original` must be the table's own `write`.
#[inline(always)]
pub unsafe fn write(socket: Socket, bytes: &[u8], original: WriteOp) -> isize {
    let (transfer, stream) = (Transfer::new(socket), socket.0);
    if transfer.sharing.failed_rest.take() == (bytes.as_ptr() as usize, bytes.len()) {
        return -1;
    }
    // SAFETY: the pointer and the length describe the slice.
    let forward = |bytes: &[u8]| unsafe { original(stream.as_ptr(), bytes.as_ptr().cast(), bytes.len()) };
    let (mut written, is_encrypted) = (0, socket.is_encrypted());
    let outcome = match transfer.admit_writer() {
        // Here we cannot queue, and must not cut into another coroutine's bytes.
        Ok(()) if !transfer.may_wait() && !transfer.sharing.turn.has_free() => return 0,
        Ok(()) if !transfer.may_wait() => {
            transfer.sharing.last_writer.set(runtime::current_serial());
            return forward(bytes);
        }
        Ok(()) if is_encrypted => {
            transfer.write(bytes, &mut written, |rest| transfer.attempt_encrypted(|| forward(rest)))
        }
        // SAFETY: as above.
        Ok(()) => transfer.write(bytes, &mut written, |rest| unsafe {
            libc::send(transfer.fd, rest.as_ptr().cast(), rest.len(), libc::MSG_DONTWAIT)
        }),
        refused => refused,
    };
    let rest = &bytes[written..];
    let errno = outcome.map_or_else(|failure| failure.into_errno(socket), |()| None);
    if written > 0 && !is_encrypted && !transfer.sharing.is_closed() {
        stream.report_progress(written);
    }
    if let Some(errno) = errno.filter(|_| !is_encrypted && !stream.has_flag(sys::PHP_STREAM_FLAG_SUPPRESS_ERRORS)) {
        let message = format!("Send of {} bytes failed with errno={errno} {}", rest.len(), error_text(errno));
        exception::raise_in_function(sys::E_NOTICE, &message);
    }
    if written > 0 && !rest.is_empty() {
        transfer.sharing.failed_rest.set((rest.as_ptr() as usize, rest.len()));
    }
    if written == 0 { -1 } else { written as isize }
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
    let mut transfer = Transfer::new(socket);
    transfer.timeout.take_if(|_| socket.has_default_timeout() && !transfer.sharing.has_own_timeout.get());
    // SAFETY: the request's buffer has its length, and the address has room for any kind.
    unsafe {
        let (mut sender, mut size) = (mem::zeroed::<libc::sockaddr_storage>(), 0);
        let (sender, flags) = ((&raw mut sender).cast::<libc::sockaddr>(), system_flags(request));
        let attempt = || {
            size = size_of::<libc::sockaddr_storage>() as libc::socklen_t;
            libc::recvfrom(transfer.fd, request.inputs.buf.cast(), request.inputs.buflen, flags, sender, &mut size)
        };
        // Urgent data is there or it is not.
        transfer.timeout = if flags & libc::MSG_OOB == 0 { transfer.timeout } else { Some(Duration::ZERO) };
        let outcome = transfer.admit_reader().and_then(|()| transfer.read(false, attempt));
        request.outputs.returncode =
            outcome.map_or_else(|failure| failure.into_errno(socket).map_or(-1, fail_as), |count| count as c_int);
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
    let transfer = Transfer { timeout: None, ..Transfer::new(socket) };
    let (mut written, flags, inputs) = (0, system_flags(request) & !libc::MSG_PEEK, &request.inputs);
    // SAFETY: the request's buffer and address have their lengths.
    let outcome = unsafe {
        let attempt = |rest: &[u8]| {
            libc::sendto(transfer.fd, rest.as_ptr().cast(), rest.len(), flags, inputs.addr.cast(), inputs.addrlen)
        };
        let bytes = std::slice::from_raw_parts(inputs.buf.cast(), inputs.buflen);
        transfer.admit_writer().and_then(|()| transfer.write(bytes, &mut written, attempt))
    };
    let has_failed = outcome.is_err() && written == 0;
    if let Some(errno) = outcome.err().and_then(|failure| failure.into_errno(socket)).filter(|_| has_failed) {
        exception::raise_in_function(sys::E_WARNING, &format!("{}\n", error_text(errno)));
    }
    request.outputs.returncode = if has_failed { -1 } else { written as c_int };
}
