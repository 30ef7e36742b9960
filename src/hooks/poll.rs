//! Polite `poll()` and `select()`, for covered libraries and for the stream operations whose waiting is buried in
//! PHP's code: connecting and TLS handshakes.

use std::{ffi::c_int, mem, slice, time::Duration};

use libc::{POLLERR, POLLHUP, POLLIN, POLLNVAL, POLLOUT, POLLPRI, fd_set, pollfd};

use super::{
    fail_as, fail_with, is_php_thread,
    libraries::{self, Entry, OnCancel},
    permit, polite_call, ssh, streams,
};
use crate::{
    reactor::{Direction, Instant, poll_blocking, signals::Seen},
    runtime::{self, Held, Wait},
    zend::{Frame, Result, contain, exception, stream::Stream},
};

/// For each of `select()`'s three sets: what to ask `poll()` for, and what counts as an answer.
pub const SETS: [(i16, i16); 3] =
    [(POLLIN, POLLIN | POLLHUP | POLLERR), (POLLOUT, POLLOUT | POLLERR), (POLLPRI, POLLPRI)];

/// Adds what `poll()` would wait for. Watching a descriptor anew reports its state again, whether wanted or not.
pub fn arm(wait: &Wait, descriptors: impl Iterator<Item = pollfd>, watched_before: bool) -> Result<()> {
    for descriptor in descriptors.filter(|descriptor| descriptor.fd >= 0) {
        let writes = descriptor.events & POLLOUT != 0;
        if writes {
            wait.on_descriptor(descriptor.fd, Direction::Write, watched_before)?;
        }
        if !writes || descriptor.events & (POLLIN | POLLPRI) != 0 {
            let armed = wait.on_descriptor(descriptor.fd, Direction::Read, watched_before);
            // A regular file cannot be watched. It is always ready, but never has urgent data.
            armed.or_else(|error| if descriptor.events == POLLPRI { Ok(()) } else { Err(error) })?;
        }
    }
    Ok(())
}

pub fn arm_held(wait: &Wait, descriptors: &Held<Vec<pollfd>>) -> Result<()> {
    arm(wait, (0..).map_while(|index| descriptors.with(|all| all.get(index).copied())), false)
}

pub unsafe extern "C" fn poll(descriptors: *mut pollfd, count: libc::nfds_t, ms: c_int) -> c_int {
    // SAFETY: the caller passes what libc's function takes.
    unsafe {
        if !is_php_thread() || !runtime::is_started() {
            return libc::poll(descriptors, count, ms);
        }
        let list = if count == 0 { &mut [] } else { slice::from_raw_parts_mut(descriptors, count as usize) };
        let timeout = u64::try_from(ms).ok().map(Duration::from_millis);
        if let Some(ready) = libraries::capture_descriptors(list, timeout) {
            return ready as c_int;
        }
        let stream = permit::holder();
        let entry = Entry::current().filter(|entry| entry.library.imports.contains(&c"poll"));
        ssh::before_poll(list, ms != 0);
        if ms == 0 || (stream.is_none() && entry.is_none()) || !runtime::would_block_others() {
            return libc::poll(descriptors, count, ms);
        }
        contain(|| {
            let deadline = timeout.map(|timeout| Instant::now() + timeout);
            permit::keeping(|| wait_for(list, deadline, stream, None))
                .unwrap_or_else(|| give_up(list, entry.filter(|_| stream.is_none())))
        })
    }
}

/// `None` if the wait was interrupted, and an exception is pending, or if the stream was closed. When a signal comes
/// and `ends_at_signal` agrees, it fails with `EINTR`.
pub fn wait_for(
    descriptors: &mut [pollfd],
    deadline: Option<Instant>,
    stream: Option<Stream>,
    ends_at_signal: Option<&dyn Fn() -> bool>,
) -> Option<c_int> {
    let (was_closed, mut are_watched, mut is_signalled) = (runtime::watch_closings(), false, false);
    let mut seen = Seen::now();
    while !runtime::is_interrupted() {
        if let Ok(ready @ 1..) = poll_blocking(descriptors, Some(Duration::ZERO)) {
            return Some(ready as c_int);
        }
        if mem::take(&mut is_signalled) && ends_at_signal.is_some_and(|agrees| agrees()) {
            return Some(fail_as(libc::EINTR));
        }
        let watched_before = mem::replace(&mut are_watched, true);
        let arm = |wait: &Wait| arm(wait, descriptors.iter().copied(), watched_before);
        let woken = match stream {
            Some(stream) => streams::wait_inside_operation(stream, deadline, arm),
            None => Wait::new().and_then(|wait| {
                arm(&wait)?;
                wait.until(deadline);
                ends_at_signal.inspect(|_| wait.on_signal(&mut seen));
                let tag = wait.park()?;
                is_signalled = tag == Wait::SIGNAL;
                Ok(match tag {
                    _ if descriptors.iter().any(|descriptor| was_closed(descriptor.fd)) => streams::Woken::Closed,
                    Wait::DEADLINE => streams::Woken::TimedOut,
                    _ => streams::Woken::Ready,
                })
            }),
        };
        match woken.map_err(exception::throw).ok()? {
            streams::Woken::Ready => {}
            streams::Woken::TimedOut => {
                let ready = poll_blocking(descriptors, Some(Duration::ZERO)).unwrap_or(0) as c_int;
                // The deadline may only be that of a pause between two tries.
                let is_cut_short = |agrees: &dyn Fn() -> bool| seen.catch_up() && Wait::heeds_signals() && agrees();
                return Some(if ready == 0 && ends_at_signal.is_some_and(is_cut_short) {
                    fail_as(libc::EINTR)
                } else {
                    ready
                });
            }
            streams::Woken::Closed if stream.is_some() => return None,
            streams::Woken::Closed => {
                descriptors.iter_mut().for_each(|descriptor| descriptor.revents = POLLNVAL);
                return Some(descriptors.len() as c_int);
            }
        }
    }
    None
}

/// A TLS handshake would spin on a failed poll, and libpq would keep the connection, with a reply still to come.
fn give_up(descriptors: &mut [pollfd], entry: Option<&Entry>) -> c_int {
    entry.inspect(|entry| entry.stop_query());
    if entry.is_some_and(|entry| entry.library.on_cancel == OnCancel::Fail) {
        return fail_as(libc::ECANCELED);
    }
    for descriptor in &mut *descriptors {
        super::cut_off(descriptor.fd);
        descriptor.revents = descriptor.events | POLLHUP;
    }
    if entry.is_some() && !descriptors.is_empty() { descriptors.len() as c_int } else { fail_as(libc::ECANCELED) }
}

/// In how many of its sets `select()` would report the descriptor.
pub fn count_answers(descriptor: &pollfd) -> usize {
    SETS.iter().filter(|&&(asked, answer)| descriptor.events & asked != 0 && descriptor.revents & answer != 0).count()
}

/// `poll()` reports a hang-up even where `select()` takes no notice of one.
fn wait_as_select(descriptors: &mut [pollfd], deadline: Option<Instant>) -> Option<c_int> {
    loop {
        let ready = wait_for(descriptors, deadline, None, Some(&|| true))?;
        if ready <= 0 || descriptors.iter().any(|entry| count_answers(entry) > 0 || entry.revents & POLLNVAL != 0) {
            return Some(ready);
        }
        descriptors.iter_mut().filter(|entry| entry.revents != 0).for_each(|entry| entry.fd = -1);
    }
}

pub unsafe extern "C" fn select(
    count: c_int,
    read: *mut fd_set,
    write: *mut fd_set,
    except: *mut fd_set,
    timeout: *mut libc::timeval,
) -> c_int {
    // SAFETY: the caller passes what libc's function takes: sets that are null, or hold `count` descriptors.
    unsafe {
        let is_for_waiting = || {
            Frame::current().is_some_and(|frame| {
                frame.function_name().ends_with(b"select") || frame.function_name().ends_with(b"poll")
            })
        };
        let is_invalid = timeout.as_ref().is_some_and(|time| time.tv_sec < 0 || time.tv_usec < 0);
        if polite_call(c"select").is_none() || !is_for_waiting() || is_invalid {
            return libc::select(count, read, write, except, timeout);
        }
        let sets = [read, write, except];
        let mut list = [pollfd { fd: -1, events: 0, revents: 0 }; libc::FD_SETSIZE];
        let events_of = |fd| {
            sets.iter()
                .zip(SETS)
                .filter(|(set, _)| !set.is_null() && libc::FD_ISSET(fd, **set))
                .fold(0, |all, (_, (asked, _))| all | asked)
        };
        let wanted = (0..count.min(libc::FD_SETSIZE as c_int))
            .map(|fd| pollfd { fd, events: events_of(fd), revents: 0 })
            .filter(|entry| entry.events != 0);
        let length = list.iter_mut().zip(wanted).map(|(place, entry)| *place = entry).count();
        let span = timeout
            .as_ref()
            .map(|time| Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64));
        contain(|| {
            if let Err(cancellation) = runtime::checkpoint() {
                return fail_with(cancellation);
            }
            let answer = match span {
                Some(Duration::ZERO) => Some(0),
                _ => wait_as_select(&mut list[..length], span.map(|span| Instant::now() + span)),
            };
            match list[..length].iter().any(|entry| entry.revents & POLLNVAL != 0) {
                _ if answer.is_none() => fail_as(libc::ECANCELED),
                _ if answer == Some(-1) => fail_as(libc::EINTR),
                true => fail_as(libc::EBADF),
                false => libc::select(count, read, write, except, &mut libc::timeval { tv_sec: 0, tv_usec: 0 }),
            }
        })
    }
}
