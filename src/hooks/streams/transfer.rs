//! Reading and writing any stream that can block: try without blocking, and wait only when the kernel says so.

use std::{
    ffi::{c_char, c_int},
    time::Duration,
};

use super::sharing::{self, Sharing, Woken};
use crate::{
    hooks::{
        cut_off, errno,
        libraries::{Entry, OnCancel},
    },
    reactor::{Direction, Instant},
    runtime::{self, Coroutine, Wait, errors},
    zend::{self, Location, Object, Shared, exception, stream::Stream},
};

/// Why a transfer stopped.
pub enum Failure {
    System(c_int),
    TimedOut,
    Closed,
    Thrown(Object),
}

pub type Outcome<T> = Result<T, Failure>;

pub fn settle(woken: zend::Result<Woken>) -> Outcome<()> {
    match woken.map_err(Failure::Thrown)? {
        Woken::Ready => Ok(()),
        Woken::TimedOut => Err(Failure::TimedOut),
        Woken::Closed => Err(Failure::Closed),
    }
}

/// Where a read puts its bytes.
#[derive(Clone, Copy)]
pub struct Destination {
    stream: Stream,
    /// `None` for PHP's read buffer, which another coroutine can make PHP move while we wait.
    own: Option<(*mut c_char, usize)>,
}

impl Destination {
    #[inline(always)]
    pub fn new(stream: Stream, buffer: *mut c_char, length: usize) -> Self {
        Self { stream, own: (stream.spare_buffer().0 != buffer).then_some((buffer, length)) }
    }

    #[inline(always)]
    pub fn get(self) -> (*mut c_char, usize) {
        self.own.unwrap_or_else(|| self.stream.spare_buffer())
    }
}

/// One call's use of a stream.
pub struct Transfer {
    pub stream: Stream,
    pub sharing: Shared<Sharing>,
    pub fd: c_int,
    pub timeout: Option<Duration>,
}

impl Transfer {
    #[inline]
    pub fn new(stream: Stream, fd: c_int, timeout: Option<Duration>) -> Self {
        Self { stream, sharing: sharing::of(stream), fd, timeout }
    }

    /// Throws the failure's exception, if it has one. Returns the error number that PHP would complain about.
    pub fn conclude(&self, failure: Failure) -> Option<c_int> {
        match failure {
            Failure::System(errno) => return Some(errno),
            Failure::TimedOut => return Some(libc::EAGAIN),
            Failure::Closed => {}
            Failure::Thrown(exception) => {
                // A driver's exchange has been broken off. Its server should see that now.
                self.is_a_drivers().then(|| cut_off(self.fd));
                exception::throw(exception);
            }
        }
        None
    }

    fn is_a_drivers(&self) -> bool {
        let cuts_off = |entry: &Entry| entry.library.on_cancel == OnCancel::CutOff;
        !self.sharing.is_closed() && Entry::current().is_some_and(cuts_off) && !self.stream.is_argument()
    }

    pub fn is_cut_off(&self) -> bool {
        runtime::is_interrupted() && self.is_a_drivers()
    }

    fn deadline(&self) -> Option<Instant> {
        self.timeout.map(|timeout| Instant::now() + timeout)
    }

    #[inline]
    pub fn wait(&self, park: impl FnOnce(&Wait) -> zend::Result<u32>) -> Outcome<()> {
        settle(self.sharing.wait(self.stream, park))
    }

    /// An always-ready stream must not starve the other coroutines.
    #[inline(always)]
    pub fn give_way(&self) -> Outcome<()> {
        if runtime::is_turn_over() { self.pass_turn() } else { Ok(()) }
    }

    #[cold]
    fn pass_turn(&self) -> Outcome<()> {
        self.wait(|wait| wait.pass_turn().map(|()| 0))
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
            let hidden = (direction == Direction::Read).then(|| self.stream.hide_buffered_input());
            woken = Some(self.wait(|wait| {
                wait.on_descriptor(self.fd, direction, self.sharing.is_watched.get())?;
                self.sharing.is_watched.set(true);
                wait.until(*deadline.get_or_insert_with(|| self.deadline()));
                wait.park()
            }));
            hidden.inspect(|&hidden| self.stream.reveal_buffered_input(hidden));
        }
    }

    /// A stream takes one reader at a time: PHP's buffer has no room for two.
    #[inline]
    pub fn admit_reader(&self) -> Outcome<()> {
        if runtime::is_interrupted() {
            return Err(Failure::Closed);
        }
        if self.sharing.is_closed_to_caller()
            && (self.sharing.is_closed() || self.sharing.earlier_reader.get() != runtime::current_serial())
        {
            self.stream.mark_eof();
            return Err(Failure::Closed);
        }
        let Some(reader) = self.sharing.reader.get() else { return Ok(()) };
        if self.sharing.reply_owner.get() == 0 {
            self.sharing.earlier_reader.set(reader.serial());
        }
        self.give_up_on_reply(self.sharing.last_writer.get());
        let (theirs, ours) = (reader.innermost_place(), Location::here());
        let message =
            format!("Cannot read at {ours}: another coroutine is already reading from this stream at {theirs}");
        Err(Failure::Thrown(errors::new(&errors::INPUT_OUTPUT, message)))
    }

    /// If the caller is the one who wrote last, nobody else may use the stream from now on.
    pub fn give_up_on_reply(&self, last_writer: u64) {
        if last_writer == runtime::current_serial() && self.sharing.reply_owner.get() == 0 {
            self.sharing.reply_owner.set(last_writer);
        }
    }

    /// Runs `read` as the stream's one reader.
    #[inline]
    pub fn as_reader<T>(&self, read: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let last_writer = self.sharing.last_writer.get();
        self.sharing.reader.set(Coroutine::current().ok());
        let outcome = read();
        self.sharing.reader.set(None);
        if let Err(Failure::Thrown(_)) = outcome {
            self.sharing.earlier_reader.set(0);
            self.give_up_on_reply(last_writer);
            self.sharing.set_aside_reply(self.stream);
        }
        outcome
    }

    /// A stream that `is_empty` gives way by waiting.
    #[inline]
    pub fn read(&self, is_empty: bool, attempt: impl FnMut() -> isize) -> Outcome<usize> {
        self.as_reader(|| {
            if !is_empty {
                self.give_way()?;
            }
            self.retry(Direction::Read, is_empty, attempt)
        })
    }

    #[inline]
    pub fn admit_writer(&self) -> Outcome<()> {
        match (runtime::is_interrupted(), self.sharing.is_closed_to_caller()) {
            (true, _) => Err(Failure::Closed),
            (_, true) => {
                self.sharing
                    .earlier_reader
                    .update(|reader| if reader == runtime::current_serial() { 0 } else { reader });
                Err(Failure::System(libc::EPIPE))
            }
            _ => Ok(()),
        }
    }

    /// Writes all of `bytes` in one turn, so that another writer's bytes cannot come between.
    #[inline]
    pub fn write(
        &self,
        bytes: &[u8],
        written: &mut usize,
        gives_way: bool,
        mut attempt: impl FnMut(&[u8]) -> isize,
    ) -> Outcome<()> {
        settle(self.sharing.take_turn(self.stream, self.fd, || self.deadline()))?;
        let give_way = || if gives_way { self.give_way() } else { Ok(()) };
        let outcome = give_way().and_then(|()| self.admit_writer()).and_then(|()| {
            self.sharing.last_writer.set(runtime::current_serial());
            loop {
                let sent = self.retry(Direction::Write, false, || attempt(&bytes[*written..]))?;
                *written += sent;
                if sent == 0 || *written >= bytes.len() {
                    return Ok(());
                }
                // A peer that keeps up would never make it wait.
                give_way()?;
            }
        });
        self.sharing.turn.release();
        outcome
    }

    /// PHP retries the rest of a short write, which with us has already failed.
    #[inline]
    pub fn has_just_failed(&self, bytes: &[u8]) -> bool {
        self.sharing.failed_rest.take() == (bytes.as_ptr() as usize, bytes.len())
    }

    /// The result of the stream's `write`.
    #[inline]
    pub fn count_written(&self, bytes: &[u8], written: usize) -> isize {
        if (1..bytes.len()).contains(&written) {
            self.sharing.failed_rest.set((bytes[written..].as_ptr() as usize, bytes.len() - written));
        }
        if written == 0 { -1 } else { written as isize }
    }
}
