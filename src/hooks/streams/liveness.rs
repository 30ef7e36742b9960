//! Whether a socket's peer is still there. phpredis asks before and after sending each command, which doubles its
//! system calls, although the answer can be out of date as soon as it is given.

use std::{cell::Cell, ffi::c_int, time::Duration};

use super::sharing;
use crate::{
    hooks::libraries::Entry,
    reactor::Instant,
    runtime,
    zend::{
        PhpThread,
        stream::{Socket, Stream},
        sys,
    },
};

const ALIVE: c_int = sys::PHP_STREAM_OPTION_RETURN_OK as c_int;
/// A sign of life stands in for a look for this long, which is less than a network's delay.
const FRESH: Duration = Duration::from_micros(50);

/// Only the latest sign counts: another socket's bytes could be the news that this one has been closed.
static HEARD: PhpThread<Cell<Option<(Stream, Instant)>>> = PhpThread::new(Cell::new(None));

/// PHP code's own `feof()` always looks.
#[inline(always)]
pub fn note_heard(stream: Stream) {
    HEARD.set(Entry::current().map(|_| (stream, Instant::now())));
}

pub fn forget() {
    HEARD.set(None);
}

/// `look` is PHP's own check.
pub fn check(socket: Socket, look: impl FnOnce() -> c_int) -> c_int {
    let Some(sharing) = sharing::find(socket.0) else { return look() };
    let is_fresh = |(stream, time)| stream == socket.0 && Instant::now().since(time) < FRESH;
    let is_quiet = || !sharing.is_watched.get() || runtime::poller(|poller| poller.is_drained(socket.fd()));
    if sharing.is_closed_to_caller() {
        return sys::PHP_STREAM_OPTION_RETURN_ERR;
    }
    // Peeking could take the bytes whose arrival a reader is waiting to hear of.
    if sharing.reader.is_some() || (Entry::current().is_some() && HEARD.get().is_some_and(is_fresh) && is_quiet()) {
        return ALIVE;
    }
    let answer = look();
    if answer == ALIVE {
        note_heard(socket.0)
    } else {
        forget()
    }
    answer
}
