//! Plain streams: pipes, FIFOs and terminals wait on the poller, and regular files only when they are not cached.
//!
//! A pipe's descriptor may be shared with other processes, so we never change its mode: we ask before each call.

use std::{
    ffi::{c_char, c_int, c_void},
    fs,
    io::Seek,
    os::unix::fs::FileExt,
    sync::LazyLock,
};

use super::{
    sharing,
    transfer::{Destination, Failure, Transfer},
};
use crate::{
    hooks::{errno, fail_as, files, is_in},
    reactor::{readiness, signals},
    runtime::{self, Backoff, Wait},
    zend::{
        contain,
        patch::Original,
        stream::{self, CloseOp, OptionOp, ReadOp, Stream, WriteOp},
        sys,
    },
};

/// A cold file is fetched in steps of at least this size.
const READ_AHEAD: usize = 256 * 1024;

/// With `RWF_NOWAIT`, Linux 5.9 and 5.10 may return 0 before the end.
static TELLS_END_OF_FILE: LazyLock<bool> = LazyLock::new(|| {
    fs::read_to_string("/proc/sys/kernel/osrelease").is_ok_and(|it| !it.starts_with("5.9.") && !it.starts_with("5.10."))
});

static READ: Original<ReadOp> = Original::new();
static WRITE: Original<WriteOp> = Original::new();
static CLOSE: Original<CloseOp> = Original::new();
static SET_OPTION: Original<OptionOp> = Original::new();

pub fn install() {
    // SAFETY: this table is a writable static.
    unsafe {
        READ.replace(&raw mut sys::php_stream_stdio_ops.read, read);
        WRITE.replace(&raw mut sys::php_stream_stdio_ops.write, write);
        CLOSE.replace(&raw mut sys::php_stream_stdio_ops.close, close);
        SET_OPTION.replace(&raw mut sys::php_stream_stdio_ops.set_option, set_option);
    }
}

fn is_pipe(stream: Stream) -> bool {
    stream.has_flag(sys::PHP_STREAM_FLAG_NO_SEEK)
}

/// With the wrong access mode a call fails at once, though `poll()` would never say so.
fn can_block(fd: c_int, wrong_mode: c_int) -> bool {
    // SAFETY: this command takes no argument.
    let flags = unsafe { libc::fcntl(fd, libc::F_GETFL) };
    flags & libc::O_NONBLOCK == 0 && flags & libc::O_ACCMODE != wrong_mode
}

unsafe extern "C" fn read(raw: *mut sys::php_stream, buffer: *mut c_char, length: usize) -> isize {
    // SAFETY: the engine passes a live plain stream, and a buffer of that length.
    contain(|| unsafe {
        let stream = Stream::from_raw(raw);
        let destination = Destination::new(stream, buffer, length);
        let forward = || READ.get()(raw, destination.get().0, destination.get().1);
        let Some(fd) = runtime::is_started().then(|| stream.plain_descriptor()).flatten() else { return forward() };
        if is_pipe(stream) { read_pipe(stream, fd, forward) } else { read_file(stream, fd, destination, forward) }
    })
}

fn read_pipe(stream: Stream, fd: c_int, forward: impl Fn() -> isize) -> isize {
    let mut transfer = Transfer::new(stream, fd, None);
    transfer.timeout = transfer.sharing.own_timeout.get();
    transfer.sharing.has_timed_out.set(false);
    let may_wait = runtime::would_block_others() || (transfer.timeout.is_some() && runtime::can_switch());
    let outcome = transfer.admit_reader().and_then(|()| {
        let is_ready = || if readiness(fd, libc::POLLIN) == 0 { fail_as(libc::EAGAIN) as isize } else { 0 };
        if may_wait && can_block(fd, libc::O_WRONLY) { transfer.read(false, is_ready).map(drop) } else { Ok(()) }
    });
    match outcome {
        Ok(()) => forward(),
        Err(failure) => {
            transfer.sharing.has_timed_out.set(matches!(failure, Failure::TimedOut));
            transfer.conclude(failure);
            -1
        }
    }
}

/// # Safety
/// The destination must be the running read's.
#[inline(always)]
unsafe fn read_file(stream: Stream, fd: c_int, destination: Destination, forward: impl Fn() -> isize) -> isize {
    let is_shared = sharing::has_reader(stream);
    if !is_shared {
        if !runtime::would_block_others() || runtime::is_interrupted() {
            return forward();
        }
        // That function asks once more after it has been told.
        if stream.is_at_eof() && is_in(&[b"file_get_contents"]) && stream.is_named_by_argument() {
            return 0;
        }
        let vector = libc::iovec { iov_base: destination.get().0.cast(), iov_len: destination.get().1 };
        // SAFETY: the vector is the caller's buffer; -1 reads at the current position.
        match (unsafe { libc::preadv2(fd, &vector, 1, -1, libc::RWF_NOWAIT) }, errno()) {
            // The rest may only be uncached, and PHP asks again just for a file that it has opened by its path.
            (count @ 1.., _) if (count as usize) < vector.iov_len && !stream.is_plain_file() => {
                // SAFETY: that is the rest of the buffer.
                let rest =
                    unsafe { libc::read(fd, vector.iov_base.byte_offset(count), vector.iov_len - count as usize) };
                return count + rest.max(0);
            }
            (count @ 1.., _) => return count,
            (0, _) if vector.iov_len > 0 && *TELLS_END_OF_FILE => return (stream.mark_eof(), 0).1,
            (-1, libc::EAGAIN) if stream.is_argument() || stream.is_named_by_argument() => {}
            // The file system cannot tell, the error is PHP's to report, or others may share the stream unseen, as the
            // entries of a phar do.
            _ => return forward(),
        }
    }
    // The worker only brings the bytes into the page cache, so a cancellation leaves the position as it was.
    let (transfer, size) = (Transfer::new(stream, fd, None), READ_AHEAD.max(destination.get().1));
    let fetch = move |mut file: fs::File| {
        file.stream_position().and_then(|position| file.read_at(&mut vec![0; size], position))
    };
    let outcome = transfer
        .admit_reader()
        .and_then(|()| transfer.as_reader(|| transfer.wait(|_| files::offload_with(fd, fetch).map(|_| 0))));
    outcome.map_or_else(|failure| (transfer.conclude(failure), -1).1, |()| forward())
}

unsafe extern "C" fn write(raw: *mut sys::php_stream, buffer: *const c_char, length: usize) -> isize {
    // SAFETY: as in `read`.
    contain(|| unsafe {
        let (stream, forward) =
            (Stream::from_raw(raw), |bytes: &[u8]| WRITE.get()(raw, bytes.as_ptr().cast(), bytes.len()));
        let bytes = std::slice::from_raw_parts(buffer.cast(), length);
        let fd = (is_pipe(stream) && length > 0 && runtime::would_block_others())
            .then(|| stream.plain_descriptor())
            .flatten();
        let Some(transfer) = fd.filter(|&fd| can_block(fd, libc::O_RDONLY)).map(|fd| Transfer::new(stream, fd, None))
        else {
            return forward(bytes);
        };
        if transfer.has_just_failed(bytes) {
            return -1;
        }
        let is_master =
            *transfer.sharing.is_pty_master.get_or_init(|| libc::ioctl(transfer.fd, libc::TIOCGPTN, &mut 0u32) == 0);
        // A pipe that polls as writable takes this much without blocking.
        let (mut written, mut last) = (0, -1);
        let outcome = transfer.write(bytes, &mut written, false, |rest| match readiness(transfer.fd, libc::POLLOUT) {
            0 => fail_as(libc::EAGAIN) as isize,
            events => {
                let is_broken = events & libc::POLLERR != 0;
                // A terminal promises room for only one byte. Only the master's end is ours alone to change.
                is_master.then(|| stream::set_descriptor_blocking(transfer.fd, false));
                last = forward(if is_broken { rest } else { &rest[..rest.len().min(libc::PIPE_BUF)] });
                is_master.then(|| stream::set_descriptor_blocking(transfer.fd, true));
                if is_master && last == 0 { fail_as(libc::EAGAIN) as isize } else { last.max(0) }
            }
        });
        // A pipe goes one way, so there is no reply to mistake.
        transfer.sharing.last_writer.set(0);
        match outcome.map_err(|failure| transfer.conclude(failure)) {
            Ok(()) if written == 0 => last,
            _ => transfer.count_written(bytes, written),
        }
    })
}

unsafe extern "C" fn close(raw: *mut sys::php_stream, close_descriptor: c_int) -> c_int {
    // SAFETY: the engine passes a live plain stream.
    contain(|| unsafe {
        let stream = Stream::from_raw(raw);
        if runtime::is_started() {
            sharing::before_free(stream, is_pipe(stream).then(|| stream.plain_descriptor()).flatten());
        }
        CLOSE.get()(raw, close_descriptor)
    })
}

unsafe extern "C" fn set_option(raw: *mut sys::php_stream, option: c_int, value: c_int, data: *mut c_void) -> c_int {
    // SAFETY: the engine passes a live plain stream, and data of the type that the option calls for.
    contain(|| unsafe {
        let (stream, forward) = (Stream::from_raw(raw), |value| SET_OPTION.get()(raw, option, value, data));
        match option as u32 {
            _ if !runtime::is_started() => forward(value),
            sys::PHP_STREAM_OPTION_READ_TIMEOUT if is_pipe(stream) => {
                let sharing = sharing::of(stream);
                sharing.own_timeout.set(stream::duration_of(&*data.cast()));
                sharing.has_timed_out.set(false);
                sys::PHP_STREAM_OPTION_RETURN_OK as c_int
            }
            sys::PHP_STREAM_OPTION_META_DATA_API if is_pipe(stream) && sharing::of(stream).has_timed_out.get() => {
                let result = forward(value);
                sys::add_assoc_bool_ex(data.cast(), c"timed_out".as_ptr(), c"timed_out".count_bytes(), true);
                result
            }
            sys::PHP_STREAM_OPTION_LOCKING
                if data.is_null() && value & (libc::LOCK_NB | libc::LOCK_UN) == 0 && runtime::would_block_others() =>
            {
                lock(stream, || forward(value | libc::LOCK_NB))
            }
            _ => forward(value),
        }
    })
}

/// The kernel has no event for a file lock, and a blocked thread could not be cancelled.
fn lock(stream: Stream, attempt: impl Fn() -> c_int) -> c_int {
    let (mut backoff, mut seen, is_cut_short) = (Backoff::new(), signals::Seen::now(), signals::watch_interruptions());
    loop {
        match (attempt(), errno()) {
            (-1, libc::EWOULDBLOCK) if !runtime::is_interrupted() => {}
            (result, _) => return result,
        }
        let (transfer, mut is_signalled) = (Transfer::new(stream, -1, None), false);
        let waited = transfer.wait(|wait| {
            wait.until(Some(backoff.next_try()));
            wait.on_signal(&mut seen);
            wait.park().inspect(|&tag| is_signalled = tag == Wait::SIGNAL)
        });
        match waited {
            Ok(()) if is_signalled && is_cut_short() => return fail_as(libc::EINTR),
            Ok(()) | Err(Failure::TimedOut) => {}
            Err(failure) => return (transfer.conclude(failure), fail_as(libc::ECANCELED)).1,
        }
    }
}
