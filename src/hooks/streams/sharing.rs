//! What coroutines that share a stream must know of each other, and closing it under them.
//!
//! A call that waits pins its streams. `fclose()` on a pinned stream wakes the waiters and leaves the memory in
//! place; any other way of freeing it first lets them leave.

use std::{
    cell::{Cell, OnceCell, RefCell},
    mem,
    os::fd::RawFd,
    time::Duration,
};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    reactor::{Instant, socket_option},
    runtime::{self, Awaited, Coroutine, Permits, Queue, Wait},
    zend::{Frame, Handle, PhpThread, Result, Shared, Slot, Text, stream::Stream},
};

const CLOSED: u32 = 1;

#[derive(Default)]
pub struct Sharing {
    pins: Cell<u32>,
    /// Of those, the calls that wait inside PHP's own operation, and so still need the stream's inner data.
    inner_pins: Cell<u32>,
    closing: Queue,
    is_closed: Cell<bool>,
    pub reader: Slot<Option<Handle<Coroutine>>>,
    /// Writers queue here, and so do acceptors: a stream has only one of the two.
    pub turn: Permits,
    /// Coroutines go by their serial numbers here; 0 is none.
    pub last_writer: Cell<u64>,
    /// This one gave up on a reply that may still come. Nobody else may take it for their own.
    pub reply_owner: Cell<u64>,
    /// This one was reading at the time, so its reply comes first.
    pub earlier_reader: Cell<u64>,
    /// PHP retries the rest of a short write, which here has already failed: where that rest is, and its length.
    pub failed_rest: Cell<(usize, usize)>,
    pub is_watched: Cell<bool>,
    /// A TLS socket's descriptor is non-blocking, although PHP believes otherwise.
    pub is_unblocked: Cell<bool>,
    /// OpenSSL has no decrypted bytes left for it.
    pub is_tls_drained: Cell<bool>,
    is_tcp: OnceCell<bool>,
    pub is_pty_master: OnceCell<bool>,
    /// What `stream_set_timeout()` set. PHP keeps none for a pipe, and for a socket does not know who set it.
    pub own_timeout: Cell<Option<Duration>>,
    pub has_timed_out: Cell<bool>,
    /// The part of the owner's reply that had already been read, out of the others' reach.
    set_aside: Slot<Option<Text>>,
}

static STREAMS: PhpThread<RefCell<FxHashMap<Stream, Shared<Sharing>>>> =
    PhpThread::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher)));

pub fn reset() {
    drop(STREAMS.take());
}

pub fn forget() {
    STREAMS.take().into_values().for_each(mem::forget);
}

#[inline]
pub fn find(stream: Stream) -> Option<Shared<Sharing>> {
    STREAMS.borrow().get(&stream).cloned()
}

#[inline]
pub fn of(stream: Stream) -> Shared<Sharing> {
    find(stream).unwrap_or_else(|| {
        let sharing = Shared::new(Sharing { turn: Permits::new(1), ..Sharing::default() });
        STREAMS.borrow_mut().insert(stream, sharing.clone());
        sharing
    })
}

#[inline]
pub fn has_reader(stream: Stream) -> bool {
    STREAMS.borrow().get(&stream).is_some_and(|sharing| sharing.reader.is_some())
}

pub fn is_in_use_or_given_up(stream: Stream) -> bool {
    find(stream).is_some_and(|sharing| sharing.pins.get() > 0 || sharing.is_closed_to_caller())
}

pub fn set_aside_reply(stream: Stream) {
    find(stream).inspect(|sharing| sharing.set_aside_reply(stream));
}

#[derive(PartialEq, Eq)]
pub enum Woken {
    Ready,
    TimedOut,
    /// The stream's inner data may be gone.
    Closed,
}

/// One count of [`Sharing::pins`], on any kind of stream.
struct Pin(Stream, Shared<Sharing>);

impl Drop for Pin {
    fn drop(&mut self) {
        self.1.pins.update(|pins| pins - 1);
        // We do not see every kind of stream being freed, so nothing may be left behind for one.
        if self.1.pins.get() == 0 && !self.1.is_closed.get() && !super::is_patched(self.0) {
            drop(STREAMS.borrow_mut().remove(&self.0));
        }
    }
}

impl Sharing {
    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    #[inline]
    pub fn is_closed_to_caller(&self) -> bool {
        self.is_closed.get() || (self.reply_owner.get() != 0 && self.reply_owner.get() != runtime::current_serial())
    }

    #[inline]
    pub fn is_tcp(&self, fd: RawFd) -> bool {
        *self.is_tcp.get_or_init(|| socket_option(fd, libc::SO_PROTOCOL, 0) == libc::IPPROTO_TCP)
    }

    pub fn close_to_everyone(&self) {
        self.reply_owner.set(u64::MAX);
    }

    pub fn set_aside_reply(&self, stream: Stream) {
        if self.reply_owner.get() == runtime::current_serial() && stream.has_buffered_input() {
            let (first, rest) = (stream.take_buffered_input(), self.set_aside.take());
            self.set_aside
                .set(Some(Text::new(&[first.as_bytes(), rest.as_ref().map_or(&[], Text::as_bytes)].concat())));
        }
    }

    /// # Safety
    /// The buffer must have that length.
    #[inline]
    pub unsafe fn take_set_aside(&self, (buffer, length): (*mut std::ffi::c_char, usize)) -> Option<usize> {
        let all = self.set_aside.take()?;
        let (now, later) = all.as_bytes().split_at(length.min(all.as_bytes().len()));
        // SAFETY: `now` fits.
        unsafe { std::ptr::copy_nonoverlapping(now.as_ptr(), buffer.cast(), now.len()) };
        self.set_aside.set((!later.is_empty()).then(|| Text::new(later)));
        Some(now.len())
    }

    /// Runs `park` with the running call's streams pinned. It returns the tag that fired.
    #[inline]
    pub fn wait(&self, stream: Stream, park: impl FnOnce(&Wait) -> Result<u32>) -> Result<Woken> {
        let (wait, frame) = (Wait::new()?, Frame::current());
        let mut others =
            frame.iter().flat_map(Frame::arguments).filter_map(Stream::from_value).filter(|&other| other != stream);
        // Such as the source of `stream_copy_to_stream()`.
        let bystander = others.next().map(|other| Pin(other, of(other)));
        let pinned = || [self].into_iter().chain(bystander.as_ref().map(|bystander| &*bystander.1));
        for sharing in pinned() {
            sharing.pins.update(|pins| pins + 1);
            wait.on_queue(&sharing.closing, Awaited::Hidden, CLOSED);
        }
        let tag = park(&wait);
        self.pins.update(|pins| pins - 1);
        Ok(match tag? {
            _ if pinned().any(Self::is_closed) => Woken::Closed,
            Wait::DEADLINE => Woken::TimedOut,
            _ => Woken::Ready,
        })
    }

    /// Takes `self.turn`, behind those who asked earlier. The caller releases it, if the result is `Ready`.
    pub fn take_turn(&self, stream: Stream, fd: RawFd, deadline: impl FnOnce() -> Option<Instant>) -> Result<Woken> {
        if self.turn.try_acquire() {
            return Ok(Woken::Ready);
        }
        let mut is_granted = false;
        let woken = self.wait(stream, |wait| {
            wait.until(deadline());
            wait.park_for(&self.turn, Awaited::Turn(fd), None).inspect(|&tag| is_granted = tag == Wait::GRANTED)
        })?;
        if is_granted && woken == Woken::Closed {
            self.turn.release();
        }
        Ok(woken)
    }

    fn evict_waiters(&self) {
        self.is_closed.set(true);
        self.closing.wake_all();
    }
}

/// A wait from inside PHP's own operation on `stream`.
pub fn wait_inside_operation(
    stream: Stream,
    deadline: Option<Instant>,
    arm: impl FnOnce(&Wait) -> Result<()>,
) -> Result<Woken> {
    let sharing = of(stream);
    if sharing.is_closed() {
        return Ok(Woken::Closed);
    }
    pinning(stream, || {
        sharing.wait(stream, |wait| {
            arm(wait)?;
            wait.until(deadline);
            wait.park()
        })
    })
}

/// Runs a part of PHP's own operation that may wait.
pub fn pinning<R>(stream: Stream, operation: impl FnOnce() -> R) -> R {
    let pin = Pin(stream, of(stream));
    pin.1.pins.update(|pins| pins + 1);
    pin.1.inner_pins.update(|pins| pins + 1);
    let result = operation();
    pin.1.inner_pins.update(|pins| pins - 1);
    result
}

/// `fclose()` for a stream that a waiting call uses. Returns false for any other.
pub fn close_if_in_use(stream: Stream) -> bool {
    let Some(sharing) = find(stream).filter(|sharing| sharing.pins.get() > 0) else { return false };
    sharing.evict_waiters();
    let close_now = sharing.inner_pins.get() == 0;
    if close_now {
        drop(STREAMS.borrow_mut().remove(&stream));
    }
    stream.retire(close_now);
    true
}

/// The stream is being closed, and its memory goes when this returns.
pub fn before_free(stream: Stream, fd: Option<RawFd>) {
    fd.inspect(|&fd| runtime::closing_descriptor(fd));
    let Some(sharing) = find(stream) else { return };
    sharing.evict_waiters();
    (sharing.pins.get() > 0).then(|| stream.unlist());
    while sharing.pins.get() > 0 && runtime::even_while_collecting(runtime::yield_regardless) {}
    drop(STREAMS.borrow_mut().remove(&stream));
}
