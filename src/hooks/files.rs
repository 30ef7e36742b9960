//! The libc calls on files that can take long: `fsync()`, `flock()` on a session, and opening a FIFO.

use std::{
    ffi::{c_char, c_int, c_uint},
    fs::File,
    io, mem,
    os::fd::{AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd},
};

use super::{errno, fail_as, fail_with, is_in};
use crate::{
    reactor::{readiness, signals},
    runtime::{self, Backoff, Held, Wait, errors},
    zend::{Result, contain},
};

/// Runs `job` on a worker thread with a duplicate of `fd`, so that closing the stream meanwhile is harmless.
pub fn offload_with<T: Send + 'static>(
    fd: c_int,
    job: impl FnOnce(File) -> io::Result<T> + Send + 'static,
) -> Result<io::Result<T>> {
    // SAFETY: the descriptor is open: its stream's operation is running.
    match unsafe { BorrowedFd::borrow_raw(fd) }.try_clone_to_owned() {
        Ok(copy) => runtime::offload(&errors::INPUT_OUTPUT, move || job(copy.into())),
        Err(error) => Ok(Err(error)),
    }
}

fn sync(fd: c_int, job: fn(&File) -> io::Result<()>, inline: unsafe extern "C" fn(c_int) -> c_int) -> c_int {
    if !(runtime::would_block_others() && is_in(&[b"fsync", b"fdatasync"])) {
        // SAFETY: no preconditions.
        return unsafe { inline(fd) };
    }
    contain(|| match offload_with(fd, move |file| job(&file)) {
        Ok(result) => result.map_or_else(|error| fail_as(error.raw_os_error().unwrap_or(libc::EIO)), |()| 0),
        Err(cancellation) => fail_with(cancellation),
    })
}

pub extern "C" fn fsync(fd: c_int) -> c_int {
    sync(fd, File::sync_all, libc::fsync)
}

pub extern "C" fn fdatasync(fd: c_int) -> c_int {
    sync(fd, File::sync_data, libc::fdatasync)
}

/// Streams are locked through their own operation; only the session's file comes here to wait.
pub extern "C" fn flock(fd: c_int, operation: c_int) -> c_int {
    // SAFETY: no preconditions.
    let lock = |operation| unsafe { libc::flock(fd, operation) };
    if operation & libc::LOCK_NB != 0 || !runtime::would_block_others() || !is_in(&[b"session_start"]) {
        return lock(operation);
    }
    let mut backoff = Backoff::new();
    contain(|| {
        loop {
            match (lock(operation | libc::LOCK_NB), errno()) {
                (-1, libc::EWOULDBLOCK) => match backoff.pause() {
                    Ok(()) => {}
                    Err(cancellation) => return fail_with(cancellation),
                },
                (result, _) => return result,
            }
        }
    })
}

pub unsafe extern "C" fn open(path: *const c_char, flags: c_int, mut rest: ...) -> c_int {
    let makes_file = flags & libc::O_CREAT != 0 || flags & libc::O_TMPFILE == libc::O_TMPFILE;
    // SAFETY: with those flags, the caller passes a mode.
    let mode = if makes_file { unsafe { rest.next_arg::<c_uint>() } } else { 0 };
    // SAFETY: the caller passes what libc's function takes.
    let open = |flags| unsafe { libc::open(path, flags, mode) };
    let is_plain = flags & (libc::O_NONBLOCK | libc::O_EXCL) != 0 || flags & libc::O_ACCMODE == libc::O_RDWR;
    if is_plain
        || !super::is_php_thread()
        || !runtime::would_block_others()
        || !is_in(&[
            b"fopen",
            b"file_get_contents",
            b"file_put_contents",
            b"file",
            b"readfile",
            b"copy",
            b"md5_file",
            b"sha1_file",
            b"hash_file",
        ])
    {
        return open(flags);
    }
    contain(|| open_without_blocking(flags, open).unwrap_or_else(fail_with))
}

/// Opening a FIFO waits for its other end.
fn open_without_blocking(flags: c_int, open: impl Fn(c_int) -> c_int) -> Result<c_int> {
    let (mut backoff, is_cut_short) = (Backoff::new(), signals::watch_interruptions());
    let mut may_try_again = || backoff.pause().map(|()| !(is_cut_short() && Wait::heeds_signals()));
    let fd = loop {
        match (open(flags | libc::O_NONBLOCK), errno()) {
            (-1, libc::ENXIO) if is_fifo(open(libc::O_PATH | libc::O_CLOEXEC), true) => {}
            // Somebody has a lease on the file.
            (-1, libc::EWOULDBLOCK) => {}
            (-1, error) => return Ok(fail_as(error)),
            (fd, _) => break fd,
        }
        if !may_try_again()? {
            return Ok(fail_as(libc::EINTR));
        }
    };
    // SAFETY: the descriptor is new, and ours until we return it.
    unsafe {
        libc::fcntl(fd, libc::F_SETFL, flags);
        if flags & libc::O_ACCMODE == libc::O_RDONLY && is_fifo(fd, false) {
            let fifo = Held::new(Some(OwnedFd::from_raw_fd(fd)));
            while !has_had_writer(fd) {
                if !may_try_again()? {
                    drop(fifo);
                    return Ok(fail_as(libc::EINTR));
                }
            }
            fifo.with(Option::take).map(IntoRawFd::into_raw_fd);
        }
    }
    Ok(fd)
}

fn is_fifo(fd: c_int, then_close: bool) -> bool {
    // SAFETY: the status is plain data for the kernel to fill, and a bad descriptor only fails.
    unsafe {
        let (mut status, earlier): (libc::stat, _) = (mem::zeroed(), errno());
        let is_fifo = libc::fstat(fd, &mut status) == 0 && status.st_mode & libc::S_IFMT == libc::S_IFIFO;
        then_close.then(|| libc::close(fd));
        fail_as(earlier);
        is_fifo
    }
}

/// `tee()` copies without consuming, and tells an empty FIFO that has a writer from one that has none.
fn has_had_writer(fifo: c_int) -> bool {
    // SAFETY: both descriptors are open.
    readiness(fifo, libc::POLLIN) != 0
        || !io::pipe().is_ok_and(
            |(_reader, writer)| unsafe { libc::tee(fifo, writer.as_raw_fd(), 1, libc::SPLICE_F_NONBLOCK) } == 0,
        )
}
