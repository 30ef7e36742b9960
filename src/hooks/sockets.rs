//! The blocking socket calls of ext/sockets, and of libraries that use a blocking socket.

use std::{
    ffi::{CStr, c_int, c_void},
    time::Duration,
};

use libc::{MSG_DONTWAIT, POLLIN, POLLOUT, iovec, msghdr, pollfd, sockaddr, socklen_t};

use super::{errno, fail_as, fail_with, is_php_thread, libraries, libraries::Entry, polite_call, poll};
use crate::{
    reactor::{Instant, poll_blocking, readiness, signals, socket_option},
    runtime::{self, Backoff, Coroutine},
    zend::{
        contain, exception,
        stream::{is_descriptor_blocking as is_blocking, set_descriptor_blocking},
    },
};

fn deadline(fd: c_int, events: i16) -> Option<Instant> {
    let time = socket_option(
        fd,
        if events == POLLIN { libc::SO_RCVTIMEO } else { libc::SO_SNDTIMEO },
        libc::timeval { tv_sec: 0, tv_usec: 0 },
    );
    Some(Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
        .filter(|span| !span.is_zero())
        .map(|span| Instant::now() + span)
}

/// Whether `fd` is that of the running function's `Socket`. A warning that it prints is also a `write()`.
fn is_polite(name: &CStr, fd: c_int, flags: c_int) -> bool {
    let socket = || polite_call(name)?.handle();
    // Only the sockets row lists these imports.
    flags & (MSG_DONTWAIT | libc::MSG_ERRQUEUE) == 0
        && socket().is_some_and(|socket| libraries::descriptor_of(&socket) == fd)
}

/// Waits until `fd` is ready. The error is the one that the blocking call would give.
fn wait(fd: c_int, events: i16, deadline: Option<Instant>) -> Result<(), c_int> {
    wait_until(fd, events, deadline, deadline.is_some())
}

/// The kernel never restarts a call that has a timeout.
fn wait_until(fd: c_int, events: i16, end: Option<Instant>, has_timeout: bool) -> Result<(), c_int> {
    let (mut descriptor, is_cut_short) = ([pollfd { fd, events, revents: 0 }], signals::watch_interruptions());
    let ends_at_signal = || has_timeout || is_cut_short();
    match poll::wait_for(&mut descriptor, end, None, Some(&ends_at_signal)) {
        Some(-1) => Err(libc::EINTR),
        None => Err(libc::ECANCELED),
        Some(0) => Err(libc::EAGAIN),
        Some(_) if descriptor[0].revents & libc::POLLNVAL != 0 => Err(libc::EBADF),
        Some(_) => Ok(()),
    }
}

/// Like [`wait`], for what has no event.
fn pause(fd: c_int, backoff: &mut Backoff, deadline: Option<Instant>) -> Result<(), c_int> {
    if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
        return Err(libc::EAGAIN);
    }
    wait_until(fd, 0, Some(backoff.next_try()), deadline.is_some())
        .or_else(|error| if error == libc::EAGAIN { Ok(()) } else { Err(error) })
}

/// Waits for as many of `room` bytes as a blocking receive would. `attempt` is as for [`transfer`].
fn receive(fd: c_int, flags: c_int, room: usize, mut attempt: impl FnMut(usize) -> isize) -> isize {
    let low_water_mark = || socket_option(fd, libc::SO_RCVLOWAT, 1i32) as usize;
    let least = if flags & libc::MSG_WAITALL == 0 { room.min(low_water_mark()) } else { room };
    if flags & libc::MSG_PEEK == 0 {
        let adds_up = least > 1 && socket_option(fd, libc::SO_TYPE, 0) == libc::SOCK_STREAM;
        return transfer(fd, POLLIN, if adds_up { least } else { 0 }, attempt);
    }
    // Only on TCP does a peek wait for more, and the socket is readable all the while.
    let (mut backoff, limit) = (Backoff::new(), deadline(fd, POLLIN));
    let is_worth_waiting = || {
        socket_option(fd, libc::SO_PROTOCOL, 0) == libc::IPPROTO_TCP
            && is_blocking(fd)
            && readiness(fd, libc::POLLRDHUP) == 0
    };
    loop {
        let (may_grow, count) = (least > 1 && is_worth_waiting(), transfer(fd, POLLIN, 0, &mut attempt));
        if !may_grow || !(1..least as isize).contains(&count) {
            return count;
        }
        match contain(|| pause(fd, &mut backoff, limit)) {
            Ok(()) => {}
            Err(libc::EAGAIN | libc::EINTR) => return count,
            Err(error) => return fail_as(error) as isize,
        }
    }
}

/// Repeats `attempt`, which must not block and gets the bytes done so far, until at least `least` are done.
fn transfer(fd: c_int, events: i16, least: usize, mut attempt: impl FnMut(usize) -> isize) -> isize {
    contain(|| {
        if runtime::is_interrupted() {
            return fail_as(libc::ECANCELED) as isize;
        }
        if let Some(Err(cancellation)) = (runtime::is_turn_over() && is_blocking(fd)).then(runtime::yield_turn) {
            return fail_with(cancellation) as isize;
        }
        let (mut done, mut limit, earlier) = (0, None, errno());
        // Set once the socket has been called writable. For an unconnected one that says nothing of the receiver.
        let mut backoff: Option<Backoff> = None;
        let error = loop {
            match usize::try_from(attempt(done)).map_err(|_| errno()) {
                Ok(count) if count > 0 && done + count < least => (done, backoff) = (done + count, None),
                // PHP looks at `errno` even after a success.
                Ok(count) => return (fail_as(earlier), (done + count) as isize).1,
                Err(libc::EAGAIN) if is_blocking(fd) => {
                    let limit = *limit.get_or_insert_with(|| deadline(fd, events));
                    match backoff
                        .as_mut()
                        .map_or(Ok(()), |backoff| pause(fd, backoff, limit))
                        .and_then(|()| wait(fd, events, limit))
                    {
                        Ok(()) => backoff = backoff.or((events == POLLOUT).then(Backoff::new)),
                        Err(error) => break error,
                    }
                }
                Err(error) => break error,
            }
        };
        // As after a signal, the caller gets the bytes that have been taken. A cancellation comes at its next wait.
        if done > 0 && events == POLLIN {
            exception::check()
                .or_else(|thrown| Coroutine::current()?.postpone(thrown))
                .unwrap_or_else(exception::throw);
        }
        if done > 0 { done as isize } else { fail_as(error) as isize }
    })
}

pub unsafe extern "C" fn recv(fd: c_int, buffer: *mut c_void, length: usize, flags: c_int) -> isize {
    // SAFETY: here and below, the caller passes what libc's function takes.
    unsafe { recvfrom(fd, buffer, length, flags, std::ptr::null_mut(), std::ptr::null_mut()) }
}

pub unsafe extern "C" fn recvfrom(
    fd: c_int,
    buffer: *mut c_void,
    length: usize,
    flags: c_int,
    from: *mut sockaddr,
    size: *mut socklen_t,
) -> isize {
    // SAFETY: as above; less than `length` is ever done.
    let attempt =
        |done: usize, flags| unsafe { libc::recvfrom(fd, buffer.byte_add(done), length - done, flags, from, size) };
    if !is_polite(c"recvfrom", fd, flags) {
        return attempt(0, flags);
    }
    receive(fd, flags, length, |done| attempt(done, flags | MSG_DONTWAIT))
}

pub unsafe extern "C" fn send(fd: c_int, buffer: *const c_void, length: usize, flags: c_int) -> isize {
    // SAFETY: as above.
    unsafe { sendto(fd, buffer, length, flags, std::ptr::null(), 0) }
}

pub unsafe extern "C" fn sendto(
    fd: c_int,
    buffer: *const c_void,
    length: usize,
    flags: c_int,
    to: *const sockaddr,
    size: socklen_t,
) -> isize {
    // SAFETY: as above; less than `length` is ever done.
    let send = |done: usize, flags| unsafe { libc::sendto(fd, buffer.byte_add(done), length - done, flags, to, size) };
    if is_polite(c"sendto", fd, flags) {
        transfer(fd, POLLOUT, length, |done| send(done, flags | MSG_DONTWAIT))
    } else {
        send(0, flags)
    }
}

pub unsafe extern "C" fn write(fd: c_int, buffer: *const c_void, length: usize) -> isize {
    // SAFETY: as above.
    unsafe { if is_polite(c"write", fd, 0) { send(fd, buffer, length, 0) } else { libc::write(fd, buffer, length) } }
}

/// For a library that reads and writes its own blocking socket. An exchange that is cancelled ends the connection.
fn exchange(fd: c_int, events: i16, attempt: impl Fn() -> isize) -> Option<isize> {
    polite_call(c"read").filter(|_| socket_option(fd, libc::SO_TYPE, 0) == libc::SOCK_STREAM)?;
    let done = transfer(fd, events, 0, |_| attempt());
    if done < 0 && errno() == libc::ECANCELED {
        super::cut_off(fd);
        fail_as(libc::ECONNRESET);
    }
    Some(done)
}

pub unsafe extern "C" fn library_read(fd: c_int, buffer: *mut c_void, length: usize) -> isize {
    // SAFETY: as above.
    unsafe {
        exchange(fd, POLLIN, || libc::recv(fd, buffer, length, MSG_DONTWAIT))
            .unwrap_or_else(|| libc::read(fd, buffer, length))
    }
}

pub unsafe extern "C" fn library_write(fd: c_int, buffer: *const c_void, length: usize) -> isize {
    // SAFETY: as above.
    unsafe {
        exchange(fd, POLLOUT, || libc::send(fd, buffer, length, MSG_DONTWAIT))
            .unwrap_or_else(|| libc::write(fd, buffer, length))
    }
}

/// # Safety
/// The message must have that many parts.
unsafe fn parts_of<'a>(message: *const msghdr) -> impl Iterator<Item = &'a iovec> {
    // SAFETY: the caller vouches for the parts.
    unsafe { (0..(*message).msg_iovlen as isize).map(move |index| &*(*message).msg_iov.offset(index)) }
}

/// The rest of the part in which the first `done` bytes end.
fn next_part<'a>(mut parts: impl Iterator<Item = &'a iovec>, mut done: usize) -> (*mut c_void, usize) {
    let part = parts.find(|part| done.checked_sub(part.iov_len).map(|rest| done = rest).is_none());
    part.map_or((std::ptr::null_mut(), 0), |part| (part.iov_base.wrapping_byte_add(done), part.iov_len - done))
}

pub unsafe extern "C" fn recvmsg(fd: c_int, message: *mut msghdr, flags: c_int) -> isize {
    // SAFETY: as above.
    unsafe {
        if !is_polite(c"recvmsg", fd, flags) {
            return libc::recvmsg(fd, message, flags);
        }
        let (room, control_room) = (parts_of(message).map(|part| part.iov_len).sum(), (*message).msg_controllen);
        receive(fd, flags, room, |done| match (done, next_part(parts_of(message), done)) {
            (0, _) => ((*message).msg_controllen = control_room, libc::recvmsg(fd, message, flags | MSG_DONTWAIT)).1,
            // The kernel also stops after control data.
            _ if (*message).msg_controllen > 0 => 0,
            (_, (rest, length)) => {
                let mut part = iovec { iov_base: rest, iov_len: length };
                let mut next = *message;
                (next.msg_iov, next.msg_iovlen, next.msg_controllen) = (&mut part, 1, control_room);
                let count = libc::recvmsg(fd, &mut next, flags | MSG_DONTWAIT);
                if count > 0 {
                    ((*message).msg_controllen, (*message).msg_flags) = (next.msg_controllen, next.msg_flags);
                }
                count
            }
        })
    }
}

pub unsafe extern "C" fn sendmsg(fd: c_int, message: *const msghdr, flags: c_int) -> isize {
    // SAFETY: as above.
    unsafe {
        if !is_polite(c"sendmsg", fd, flags) {
            return libc::sendmsg(fd, message, flags);
        }
        let length = parts_of(message).map(|part| part.iov_len).sum();
        transfer(fd, POLLOUT, length, |done| match (done, next_part(parts_of(message), done)) {
            (0, _) => libc::sendmsg(fd, message, flags | MSG_DONTWAIT),
            (_, (rest, length)) => libc::send(fd, rest, length, flags | MSG_DONTWAIT),
        })
    }
}

pub unsafe extern "C" fn accept(fd: c_int, from: *mut sockaddr, size: *mut socklen_t) -> c_int {
    // SAFETY: as above.
    unsafe { accept4(fd, from, size, 0) }
}

pub unsafe extern "C" fn accept4(fd: c_int, from: *mut sockaddr, size: *mut socklen_t, flags: c_int) -> c_int {
    // SAFETY: as above.
    let accept = || unsafe { libc::accept4(fd, from, size, flags) };
    let socket = is_php_thread().then(|| Entry::current()?.handle()).flatten();
    let is_listener = |socket| libraries::descriptor_of(&socket) == fd && libraries::is_meant_to_block(&socket);
    if !contain(|| socket.is_some_and(is_listener)) || socket_option(fd, libc::SO_ACCEPTCONN, 0) == 0 {
        return accept();
    }
    // Other processes may share the listener, and its mode with it. So that changes once, and each waits here.
    let is_polite = polite_call(c"accept4").is_some();
    is_polite.then(|| set_descriptor_blocking(fd, false));
    let limit = deadline(fd, POLLIN);
    contain(|| {
        if let Some(Err(cancellation)) = is_polite.then(runtime::checkpoint) {
            return fail_with(cancellation);
        }
        loop {
            let waited = match (accept(), errno()) {
                (-1, libc::EAGAIN) if is_polite => wait(fd, POLLIN, limit),
                (-1, libc::EAGAIN) => block(fd, limit),
                (result, _) => return result,
            };
            if let Err(error) = waited {
                return fail_as(error);
            }
        }
    })
}

/// Like [`wait`] for input, with the whole thread.
fn block(fd: c_int, deadline: Option<Instant>) -> Result<(), c_int> {
    let (left, is_cut_short) = (deadline.map(|time| time.since(Instant::now())), signals::watch_interruptions());
    match poll_blocking(&mut [pollfd { fd, events: POLLIN, revents: 0 }], left).map_err(|_| errno()) {
        Ok(0) => Err(libc::EAGAIN),
        Err(error) if error != libc::EINTR || deadline.is_some() || is_cut_short() => Err(error),
        _ => Ok(()),
    }
}

fn without_blocking(fd: c_int, call: impl FnOnce() -> c_int) -> c_int {
    set_descriptor_blocking(fd, false);
    let (result, error) = (call(), errno());
    set_descriptor_blocking(fd, true);
    if result < 0 { fail_as(error) } else { result }
}

pub unsafe extern "C" fn connect(fd: c_int, to: *const sockaddr, size: socklen_t) -> c_int {
    // SAFETY: as above.
    let connect = || unsafe { libc::connect(fd, to, size) };
    if polite_call(c"connect").is_none() || !is_blocking(fd) {
        return connect();
    }
    contain(|| {
        let (limit, mut backoff) = (deadline(fd, POLLOUT), Backoff::new());
        loop {
            match (without_blocking(fd, connect), errno()) {
                (0, _) => return 0,
                // A Unix socket's backlog is full. Ours is not watched: until it connects, it reports a hang-up.
                (_, libc::EAGAIN) => match pause(-1, &mut backoff, limit) {
                    Ok(()) => {}
                    Err(error) => return fail_as(error),
                },
                (_, libc::EINPROGRESS) => break,
                (_, error) => return fail_as(error),
            }
        }
        match wait(fd, POLLOUT, limit).map(|()| socket_option(fd, libc::SO_ERROR, 0)) {
            // Only a second call makes the kernel count the socket as connected.
            Ok(0) => (without_blocking(fd, connect), 0).1,
            Err(libc::EAGAIN) => fail_as(libc::EINPROGRESS),
            Ok(error) | Err(error) => fail_as(error),
        }
    })
}
