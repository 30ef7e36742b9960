//! `stream_select()` on `poll()`, so that it takes any descriptor number and waits only its coroutine.

use std::{cell::LazyCell, io, os::fd::RawFd, time::Duration};

use libc::{POLLNVAL, pollfd};

use super::{
    error_text, poll,
    poll::{SETS, count_answers},
};
use crate::{
    handler,
    reactor::{Instant, poll_blocking, signals::Seen},
    runtime::{self, Held, Wait},
    zend::{Array, Call, Class, Handler, Result, Value, exception, patch::Original, stream::Stream, sys},
};

static SELECT: Original<Handler> = Original::new();

type Sets = [Option<Array>; 3];

pub fn install() {
    SELECT.replace_function("stream_select", handler!(stream_select));
}

fn stream_select(call: &Call) -> Result<Value> {
    if !runtime::is_started() {
        return call.forward(SELECT.get());
    }
    let sets: Sets = [call.get(0)?, call.get(1)?, call.get(2)?];
    let (seconds, micros) = (call.get::<Option<i64>>(3)?, call.get::<Option<i64>>(4)?);
    let no_streams = || exception::new(Class::value_error(), "No stream arrays were passed");
    let has_streams = sets.iter().flatten().flat_map(Array::iter).any(|(_, value)| Stream::from_value(value).is_some());
    let mut round = Round::collect(&sets, true)
        .map_err(|error| if has_streams { error } else { exception::chain(no_streams(), Some(error)) })?;
    if round.descriptors.is_empty() {
        return Err(no_streams());
    }
    let deadline = timeout(call, seconds, micros)?.map(|timeout| Instant::now() + timeout);

    let is_buffered = |value: &Value| Stream::from_value(value).is_some_and(Stream::has_buffered_input);
    if sets[0].iter().flat_map(Array::iter).any(|(_, value)| is_buffered(value)) {
        return keep_only(call, &sets, |set, _, value| set == 0 && is_buffered(value)).map(Value::from);
    }
    let (mut has_yielded, mut seen, was_closed) = (false, Seen::now(), runtime::watch_closings());
    let watched = LazyCell::new(|| Held::new(Vec::new()));
    loop {
        let left = deadline.map(|deadline| deadline.since(Instant::now()));
        let is_polite = runtime::would_block_others();
        let ready = match round.poll(if is_polite { Some(Instant::ZERO) } else { deadline }) {
            Ok(ready) => ready,
            Err(error) => return round.fail(error.raw_os_error().unwrap_or(0)),
        };
        let is_final = ready > 0 || left == Some(Duration::ZERO) || !is_polite;
        // A loop around a select that never has to wait would starve every other coroutine.
        if is_final && (has_yielded || !is_polite || !runtime::is_turn_over()) {
            // PHP complains of each stream that it cannot watch a second time.
            round.elements.contains(&-1).then(|| Round::collect(&sets, true)).transpose()?;
            return keep_only(call, &sets, |set, index, _| round.events_of(index) & SETS[set].1 != 0)
                .map(|_| ready.into());
        }
        let highest = round.highest();
        let wait = Wait::new()?;
        if !is_final {
            // A wrapper in PHP may give another descriptor each time.
            let are_watched =
                watched.with(|watched| *watched == round.elements) && !round.elements.iter().any(|&fd| was_closed(fd));
            poll::arm(&wait, round.descriptors.iter().copied(), are_watched)?;
            watched.with(|watched| std::mem::swap(watched, &mut round.elements));
            wait.until(deadline);
            wait.on_signal(&mut seen);
        }
        drop(round);
        has_yielded = true;
        if (if is_final { wait.pass_turn().map(|()| 0) } else { wait.park() })? == Wait::SIGNAL {
            return fail(libc::EINTR, highest);
        }
        // A stream may have been closed meanwhile, and its descriptor number reused.
        if sets.iter().flatten().flat_map(Array::iter).any(|(_, value)| Stream::from_value(value).is_none()) {
            return fail(libc::EBADF, highest);
        }
        round = Round::collect(&sets, false)?;
    }
}

fn timeout(call: &Call, seconds: Option<i64>, micros: Option<i64>) -> Result<Option<Duration>> {
    let unsigned = |index, number: i64| {
        u64::try_from(number).map_err(|_| call.wrong_value(index, "must be greater than or equal to 0"))
    };
    match (seconds, micros.unwrap_or(0)) {
        (None, 0) => Ok(None),
        (None, _) => Err(call.wrong_value(4, "must be null when argument #4 ($seconds) is null")),
        (Some(seconds), micros) => {
            Ok(Some(Duration::from_secs(unsigned(3, seconds)?) + Duration::from_micros(unsigned(4, micros)?)))
        }
    }
}

struct Round {
    /// One for each element of the three arrays, in order; -1 where there is nothing to watch.
    elements: Vec<RawFd>,
    /// Each once, in order, because `poll()` takes no more entries than the process may have descriptors.
    descriptors: Vec<pollfd>,
}

impl Round {
    fn collect(sets: &Sets, complain: bool) -> Result<Self> {
        let (mut elements, mut descriptors) = (Vec::new(), Vec::new());
        for (set, &(events, _)) in sets.iter().zip(&SETS) {
            for value in set.iter().flat_map(Array::values) {
                let fd = Stream::expect(value)?.selectable_descriptor(complain);
                exception::check()?;
                elements.push(fd.unwrap_or(-1));
                descriptors.extend(fd.map(|fd| pollfd { fd, events, revents: 0 }));
            }
        }
        descriptors.sort_by_key(|descriptor| descriptor.fd);
        descriptors.dedup_by(|next, kept| (next.fd == kept.fd).then(|| kept.events |= next.events).is_some());
        Ok(Self { elements, descriptors })
    }

    /// Counts as `select()` does: each descriptor once in each set.
    fn poll(&mut self, deadline: Option<Instant>) -> io::Result<usize> {
        loop {
            let reported = poll_blocking(&mut self.descriptors, deadline.map(|time| time.since(Instant::now())))?;
            if self.descriptors.iter().any(|descriptor| descriptor.revents & POLLNVAL != 0) {
                return Err(io::Error::from_raw_os_error(libc::EBADF));
            }
            match self.descriptors.iter().map(count_answers).sum() {
                // `poll()` reports a hang-up even where `select()` takes no notice of one.
                0 if reported > 0 => self.descriptors.retain(|descriptor| descriptor.revents == 0),
                ready => return Ok(ready),
            }
        }
    }

    fn events_of(&self, element: usize) -> i16 {
        let found = self.descriptors.binary_search_by_key(&self.elements[element], |descriptor| descriptor.fd);
        found.map_or(0, |index| self.descriptors[index].revents)
    }

    fn highest(&self) -> i32 {
        self.elements.iter().copied().max().unwrap_or(0)
    }

    fn fail(self, errno: i32) -> Result<Value> {
        let highest = self.highest();
        drop(self);
        fail(errno, highest)
    }
}

fn fail(errno: i32, highest: i32) -> Result<Value> {
    exception::raise_in_function(
        sys::E_WARNING,
        &format!("Unable to select [{errno}]: {} (max_fd={highest})", error_text(errno)),
    );
    exception::check().map(|()| false.into())
}

/// Leaves in each array the elements that `keep` accepts, given the set and the place among all elements.
fn keep_only(call: &Call, sets: &Sets, keep: impl Fn(usize, usize, &Value) -> bool) -> Result<usize> {
    let (mut places, mut total) = (0.., 0);
    for (set, streams) in sets.iter().enumerate() {
        let Some(streams) = streams else { continue };
        let mut kept = Array::default();
        for ((key, value), place) in streams.iter().zip(places.by_ref()) {
            if keep(set, place, value) {
                kept.insert(&key, value.clone());
            }
        }
        total += kept.len();
        call.assign(set, kept.into())?;
    }
    Ok(total)
}
