//! A large `fread()` from a TCP socket goes straight into its string. PHP would pass it through its buffer, with one
//! system call and one `fread()` for each 8 KiB.

use std::cell::Cell;

use super::{as_socket, sharing};
use crate::zend::{PhpThread, Value, stream::Stream, sys};

/// Any other size is the user's choice.
const DEFAULT_CHUNK: usize = 8192;

/// More would leave the CPU's cache, and fault in memory that PHP has only just mapped.
const LARGEST_READ: usize = 64 * 1024;

static UNBUFFERED: PhpThread<Cell<Option<Stream>>> = PhpThread::new(Cell::new(None));

/// Takes the arguments of an `fread()` that is about to start.
#[inline(always)]
pub fn bypass_buffer(arguments: &[Value]) {
    #[inline(never)]
    fn bypass(stream: &Value) {
        let is_suited = |stream: &Stream| {
            stream.chunk_size() == DEFAULT_CHUNK
                && !stream.has_buffered_input()
                && !stream.has_flag(sys::PHP_STREAM_FLAG_NO_BUFFER)
                && as_socket(*stream)
                    .is_some_and(|socket| socket.may_wait() && sharing::of(*stream).is_tcp(socket.fd()))
        };
        restore_buffer();
        let stream = Stream::from_value(stream).filter(is_suited);
        UNBUFFERED.set(stream.inspect(|stream| stream.set_flag(sys::PHP_STREAM_FLAG_NO_BUFFER, true)));
    }
    if let [stream, length] = arguments
        && length.as_int().is_some_and(|length| length > DEFAULT_CHUNK as i64)
    {
        bypass(stream);
    }
}

/// Call first in a socket's `read`, before any other code can see the stream. Returns how much to read.
#[inline(always)]
pub fn begin_read(length: usize) -> usize {
    if restore_buffer() { length.min(LARGEST_READ) } else { length }
}

/// Also for when no read comes: after the `fread()`, or at the close that follows a fatal error.
#[inline(always)]
pub fn restore_buffer() -> bool {
    UNBUFFERED.take().inspect(|stream| stream.set_flag(sys::PHP_STREAM_FLAG_NO_BUFFER, false)).is_some()
}
