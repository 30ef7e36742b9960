//! What curl needs beyond its row: `curl_multi_select()`, and letting go of a name look-up.

use std::{
    cell::{Cell, RefCell},
    ffi::{c_int, c_long, c_void},
    time::Duration,
};

use libc::pollfd;

use super::{Entry, connection, connection::Connection};
use crate::{
    hooks::poll,
    reactor::{Instant, poll_blocking},
    runtime::{self, Awaited, Coroutine, Held, Wait},
    zend::{ArrayKey, Call, Handle, Object, PhpThread, Result, Value, elf::find_symbol},
};

const NUDGED: u32 = 1;

type Request = (Vec<pollfd>, Option<Duration>);

/// `Some` while `curl_multi_select()` only asks libcurl what it would wait for.
static CAPTURE: PhpThread<RefCell<Option<Request>>> = PhpThread::new(RefCell::new(None));
static TRANSFERS: PhpThread<Cell<usize>> = PhpThread::new(Cell::new(0));

pub fn reset() {
    CAPTURE.take();
    TRANSFERS.set(0);
}

#[inline(always)]
pub fn is_curl(entry: &Entry) -> bool {
    entry.library.is(super::table::CURL)
}

#[inline(always)]
pub fn is_select(entry: &Entry) -> bool {
    is_curl(entry) && entry.name == "curl_multi_select"
}

pub fn is_transferring() -> bool {
    TRANSFERS.get() > 0
}

/// For the `poll()` hook: returns true if it should only report that nothing is ready.
pub fn capture_descriptors(descriptors: &[pollfd], timeout: Option<Duration>) -> bool {
    CAPTURE.borrow_mut().as_mut().map(|request| *request = (descriptors.to_vec(), timeout)).is_some()
}

/// Any call but a select. It may change what the selectors should wait for, or use up what they are waiting for.
pub fn call(entry: &Entry, multi: &Connection, call: &Call) -> Result<Value> {
    match entry.name.as_str() {
        "curl_setopt" | "curl_setopt_array" | "curl_reset" => wait_for_callbacks(multi)?,
        name @ ("curl_multi_add_handle" | "curl_multi_remove_handle") => {
            let owner =
                call.value(0).as_object().filter(|_| name == "curl_multi_add_handle").map_or(0, Object::address);
            let easy = call.value(1).as_object().and_then(|easy| entry.library.link_of(easy));
            easy.inspect(|easy| connection::of(entry.library, easy).multi.set(owner));
        }
        _ => {}
    }
    TRANSFERS.update(|count| count + 1);
    let result = call.forward(entry.original);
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

/// A failed transfer joins its resolver thread, which would block us for as long as the look-up takes.
pub fn abandon_lookup(handle: &Object) {
    const QUICK_EXIT: c_int = 322;
    type SetOption = unsafe extern "C" fn(*mut c_void, c_int, ...) -> c_int;
    // SAFETY: a `CurlHandle` starts with libcurl's handle. Before 7.87, libcurl only answers "unknown option".
    unsafe {
        if let Some(set_option) =
            find_symbol::<SetOption>(c"curl_easy_setopt").filter(|_| handle.class().name() == "CurlHandle")
        {
            set_option(handle.first_field(), QUICK_EXIT, 1 as c_long);
        }
    }
}
