//! What curl needs beyond its row: `curl_multi_select()`, letting go of a name look-up, and `SIGPIPE`.

use std::{
    cell::{Cell, OnceCell, RefCell},
    ffi::{CStr, c_int, c_long, c_void},
    time::Duration,
};

use libc::pollfd;

use super::{Entry, connection, connection::Connection, table::CURL};
use crate::{
    hooks::poll,
    reactor::{Instant, poll_blocking, signals},
    runtime::{self, Awaited, Coroutine, Held, Wait},
    zend::{ArrayKey, Call, Handle, Object, PhpThread, Result, Value, elf::find_symbol},
};

const NUDGED: u32 = 1;

type Request = (Vec<pollfd>, Option<Duration>);

/// `Some` while `curl_multi_select()` only asks libcurl what it would wait for.
static CAPTURE: PhpThread<RefCell<Option<Request>>> = PhpThread::new(RefCell::new(None));
/// How many calls may have changed it, and its action before the first.
static SIGPIPE: PhpThread<Cell<Option<(usize, libc::sigaction)>>> = PhpThread::new(Cell::new(None));
static TRANSFERS: PhpThread<Cell<usize>> = PhpThread::new(Cell::new(0));

pub fn reset() {
    CAPTURE.take();
    TRANSFERS.set(0);
    SIGPIPE.take().map(|(_, action)| signals::raw_action(libc::SIGPIPE, Some(&action)));
}

#[inline(always)]
pub fn is_curl(entry: &Entry) -> bool {
    entry.library.is(CURL)
}

#[inline(always)]
pub fn is_select(entry: &Entry) -> bool {
    is_curl(entry) && entry.name == "curl_multi_select"
}

pub fn is_transferring() -> bool {
    TRANSFERS.get() > 0
}

/// For the `poll()` hook: its answer, if it must not wait.
pub fn capture_descriptors(descriptors: &mut [pollfd], timeout: Option<Duration>) -> Option<usize> {
    CAPTURE.borrow_mut().as_mut().map(|request| {
        // libcurl drains its own wake-up descriptor, so what is ready now may not be so again.
        let ready = poll_blocking(descriptors, Some(Duration::ZERO)).unwrap_or(0);
        *request = (descriptors.to_vec(), if ready > 0 { Some(Duration::ZERO) } else { timeout });
        ready
    })
}

/// Any call but a select. It may change what the selectors should wait for, or use up what they are waiting for.
pub fn call(entry: &Entry, multi: &Connection, call: &Call) -> Result<Value> {
    match entry.name {
        "curl_setopt" | "curl_setopt_array" | "curl_reset" => wait_for_callbacks(multi)?,
        name @ ("curl_multi_add_handle" | "curl_multi_remove_handle") => {
            let owner =
                call.value(0).as_object().filter(|_| name == "curl_multi_add_handle").map_or(0, Object::address);
            let easy = call.value(1).as_object().and_then(|easy| entry.library.link_of(easy));
            easy.inspect(|easy| connection::of(entry.library, easy).multi.set(owner));
        }
        _ => {}
    }
    if matches!(entry.name, "curl_exec" | "curl_multi_add_handle") {
        [call.value(0), call.value(1)].into_iter().filter_map(Value::as_object).for_each(never_join_resolver);
    }
    TRANSFERS.update(|count| count + 1);
    let forward = || call.forward(entry.original);
    let result = if entry.name.ends_with("_exec") { keeping_sigpipe(forward) } else { forward() };
    TRANSFERS.update(|count| count.saturating_sub(1));
    let transfers = call.value(1).as_int().filter(|_| entry.name == "curl_multi_exec");
    let has_news = transfers.is_some_and(|transfers| multi.transfers.replace(transfers) != transfers)
        || entry.name.ends_with("_handle");
    // A coroutine that only answers a nudge passes none on, or two of them would keep each other awake.
    let is_nudged =
        || multi.nudged.with(|nudged| nudged.get(&ArrayKey::Index(runtime::current_serial() as i64)).is_some());
    if !multi.selectors.is_empty() && (has_news || !is_nudged()) {
        multi.selectors.wake_all();
    }
    result
}

/// The easy handle's multi handle may be in a callback that waits, and must find the options that it left.
fn wait_for_callbacks(easy: &Connection) -> Result<()> {
    let me = Coroutine::current()?;
    if let Some(multi) =
        connection::find(easy.multi.get()).filter(|multi| multi.is_in_call() && !multi.is_in_call_of(&me))
    {
        let turn = multi.enter(&me, Awaited::Hidden)?;
        multi.leave(&me, turn, false);
    }
    Ok(())
}

/// Waits outside libcurl and outside the lock, so that other coroutines can use the handle meanwhile.
pub fn select(
    multi: &Connection,
    me: &Handle<Coroutine>,
    call: &Call,
    forward: impl Fn() -> Result<Value>,
) -> Result<Value> {
    if !runtime::would_block_others() {
        return forward();
    }
    let (handle, serial) = (
        call.value(0).as_object().map_or(Awaited::Hidden, Awaited::object),
        ArrayKey::Index(runtime::current_serial() as i64),
    );
    let turn = multi.enter(me, handle)?;
    CAPTURE.replace(Some((Vec::new(), Some(Duration::ZERO))));
    let answer = runtime::without_switching("asking curl what to wait for", forward);
    let (descriptors, timeout) = CAPTURE.take().unwrap_or_default();
    let descriptors = Held::new(descriptors);
    multi.leave(me, turn, false);
    multi.nudged.with(|nudged| nudged.remove(&serial));
    let answer = answer?;

    let ready = || descriptors.with(|all| poll_blocking(all, Some(Duration::ZERO)).unwrap_or(0));
    if timeout == Some(Duration::ZERO) || ready() > 0 {
        // Callers spin on this function, which must not starve the other coroutines.
        runtime::yield_turn()?;
    } else {
        let wait = Wait::new()?;
        poll::arm_held(&wait, &descriptors)?;
        wait.on_queue(&multi.selectors, handle, NUDGED);
        wait.until(timeout.map(|timeout| Instant::now() + timeout));
        if wait.park()? == NUDGED {
            // Coroutines that never select again would pile up.
            multi.nudged.with(|nudged| {
                if nudged.len() > 2 * runtime::live_coroutines() {
                    *nudged = Default::default()
                }
            });
            multi.nudged.with(|nudged| nudged.insert(&serial, ()));
        }
    }
    Ok(if answer.as_int() == Some(0) { ready().into() } else { answer })
}

/// A transfer that ends early would join its resolver thread, and block us for as long as the look-up takes.
fn never_join_resolver(handle: &Object) {
    type SetOption = unsafe extern "C" fn(*mut c_void, c_int, ...) -> c_int;
    /// By kind of handle: the setter, and its `QUICK_EXIT`. Before 7.87 and 8.20, they answer "unknown option".
    const OPTIONS: [(&CStr, c_int); 2] = [(c"curl_easy_setopt", 322), (c"curl_multi_setopt", 21)];
    static SETTERS: PhpThread<[OnceCell<Option<SetOption>>; 2]> = PhpThread::new([const { OnceCell::new() }; 2]);
    let Some(kind) = CURL.kind_of(handle) else { return };
    // SAFETY: that is the setters' type, and both kinds of object start with libcurl's handle.
    unsafe {
        let setter = SETTERS[kind].get_or_init(|| find_symbol(OPTIONS[kind].0));
        setter.map(|set| set(handle.first_field(), OPTIONS[kind].1, 1 as c_long));
    }
}

/// libcurl ignores `SIGPIPE` during a transfer and then restores what it found, which goes wrong when they overlap.
fn keeping_sigpipe<R>(transfer: impl FnOnce() -> R) -> R {
    let (running, action) = SIGPIPE.get().unwrap_or_else(|| (0, signals::raw_action(libc::SIGPIPE, None)));
    SIGPIPE.set(Some((running + 1, action)));
    let result = transfer();
    match SIGPIPE.take() {
        Some((1, action)) if running > 0 => _ = signals::raw_action(libc::SIGPIPE, Some(&action)),
        Some((running @ 2.., action)) => SIGPIPE.set(Some((running - 1, action))),
        _ => {}
    }
    result
}
