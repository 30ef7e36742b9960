//! Edge-triggered epoll, created on first use.
//!
//! A descriptor is registered once and stays so until it is closed. An edge is reported only once, so a
//! caller must see the descriptor not ready (`EAGAIN`, or an empty `poll`) before it waits.

use std::{
    io,
    os::fd::{AsRawFd, RawFd},
    time::Duration,
};

use mio::{Events, Interest, Poll, Token, unix::SourceFd};

use super::{Direction, Driver, Instant};

const EVENTS_PER_POLL: usize = 512;

#[derive(Clone, Copy, Default)]
struct Descriptor {
    interest: Option<Interest>,
    /// A read emptied it and no edge has come since.
    drained: bool,
    /// End of input, an error or urgent data was seen: a short read no longer proves that it is empty.
    irregular: bool,
}

#[derive(Default)]
pub struct Poller {
    epoll: Option<(Poll, Events)>,
    descriptors: Vec<Descriptor>,
    /// `epoll_wait` reports `EINTR` also after the process was merely stopped. Set this when that would mislead.
    pub exact_signals: bool,
}

impl Poller {
    pub const fn new() -> Self {
        Self { epoll: None, descriptors: Vec::new(), exact_signals: false }
    }

    /// Makes sure that `fd` reports edges in `direction`.
    ///
    /// We do not see every `close`, so our notes on a number may be about an earlier descriptor. They are trusted
    /// only if the caller has `watched_before` and has kept it open since.
    #[inline(always)]
    pub fn watch(&mut self, fd: RawFd, direction: Direction, watched_before: bool) -> io::Result<()> {
        let wanted = match direction {
            Direction::Read => Interest::READABLE | Interest::PRIORITY,
            Direction::Write => Interest::WRITABLE,
        };
        let current = self.descriptors.get(fd as usize).and_then(|descriptor| descriptor.interest);
        if watched_before && current.is_some_and(|current| current | wanted == current) {
            return Ok(());
        }
        self.register(fd, wanted)
    }

    fn register(&mut self, fd: RawFd, wanted: Interest) -> io::Result<()> {
        let index = usize::try_from(fd).map_err(|_| io::Error::from_raw_os_error(libc::EBADF))?;
        if self.descriptors.len() <= index {
            self.descriptors.resize(index + 1, Descriptor::default());
        }
        let descriptor = &mut self.descriptors[index];
        let interest = descriptor.interest.map_or(wanted, |current| current | wanted);
        let (poll, _) = match &mut self.epoll {
            Some(epoll) => epoll,
            none => none.insert((Poll::new()?, Events::with_capacity(EVENTS_PER_POLL))),
        };
        match poll.registry().register(&mut SourceFd(&fd), Token(index), wanted) {
            Ok(()) => *descriptor = Descriptor { interest: Some(wanted), ..Descriptor::default() },
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                poll.registry().reregister(&mut SourceFd(&fd), Token(index), interest)?;
                descriptor.interest = Some(interest);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Notes a short read from a TCP socket, so that the next read can wait without trying first.
    pub fn note_drained(&mut self, fd: RawFd) {
        if let Some(descriptor) = self.descriptors.get_mut(fd as usize) {
            descriptor.drained = descriptor.interest.is_some_and(Interest::is_readable) && !descriptor.irregular;
        }
    }

    pub fn is_drained(&self, fd: RawFd) -> bool {
        self.descriptors.get(fd as usize).is_some_and(|descriptor| descriptor.drained)
    }
}

impl Driver for Poller {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn poll(&mut self, mut timeout: Option<Duration>, mut ready: impl FnMut(RawFd, Direction)) -> io::Result<()> {
        let Some((poll, events)) = &mut self.epoll else {
            return poll_blocking(&mut [], timeout).map(drop);
        };
        if self.exact_signals && timeout != Some(Duration::ZERO) {
            poll_blocking(&mut [libc::pollfd { fd: poll.as_raw_fd(), events: libc::POLLIN, revents: 0 }], timeout)?;
            timeout = Some(Duration::ZERO);
        }
        poll.poll(events, timeout)?;
        for event in &*events {
            let index = event.token().0;
            let ended = event.is_error() || event.is_write_closed();
            let irregular = ended || event.is_read_closed() || event.is_priority();
            if event.is_readable() || irregular {
                let descriptor = &mut self.descriptors[index];
                descriptor.drained = false;
                descriptor.irregular |= irregular;
                ready(index as RawFd, Direction::Read);
            }
            if event.is_writable() || ended {
                ready(index as RawFd, Direction::Write);
            }
        }
        Ok(())
    }
}

/// libc's `poll`. It rounds up to milliseconds as epoll does, so timers close together share one wake-up.
pub fn poll_blocking(descriptors: &mut [libc::pollfd], timeout: Option<Duration>) -> io::Result<usize> {
    let ms = timeout.map_or(-1, |timeout| timeout.as_nanos().div_ceil(1_000_000).min(i32::MAX as u128) as i32);
    // SAFETY: the pointer and the count describe the slice.
    let ready = unsafe { libc::poll(descriptors.as_mut_ptr(), descriptors.len() as libc::nfds_t, ms) };
    usize::try_from(ready).map_err(|_| io::Error::last_os_error())
}

/// Which of `events` hold for `fd` now, with any error or hang-up.
pub fn readiness(fd: RawFd, events: i16) -> i16 {
    let mut descriptor = [libc::pollfd { fd, events, revents: 0 }];
    poll_blocking(&mut descriptor, Some(Duration::ZERO)).map_or(0, |_| descriptor[0].revents)
}

/// The value of a `SOL_SOCKET` option.
pub fn socket_option<T: Copy>(fd: RawFd, name: libc::c_int, mut value: T) -> T {
    let mut size = size_of::<T>() as libc::socklen_t;
    // SAFETY: the kernel writes at most `size` bytes; callers pass the option's own plain type.
    unsafe { libc::getsockopt(fd, libc::SOL_SOCKET, name, (&raw mut value).cast(), &mut size) };
    value
}
