//! The wrapper around every function of a covered extension.

use std::cell::Cell;

use super::{Entry, Link, Role, connection, connection::Connection, curl, pdo, pooled, postgres, sockets, table};
use crate::{
    runtime::{self, Awaited, Coroutine, errors},
    zend::{
        Call, Frame, Handle, Handler, Object, PhpThread, Result, Value, annotation::call_function, drivers::Pdo,
        enter_unchecked, exception, sys,
    },
};

/// A static, so that it has one address to be known by.
pub static HANDLER: Handler = handler;

/// The id of the last connection that was opened.
static DEFAULT_HANDLE: PhpThread<Cell<u32>> = PhpThread::new(Cell::new(0));
static IS_UNGUARDED: PhpThread<Cell<bool>> = PhpThread::new(Cell::new(false));

pub fn forget() {
    DEFAULT_HANDLE.set(0);
    IS_UNGUARDED.set(false);
}

/// For questions of our own to a handle, which do no I/O and take no turn.
pub fn unguarded<R>(ask: impl FnOnce() -> R) -> R {
    let outer = IS_UNGUARDED.replace(true);
    let answer = runtime::without_switching("inspecting a connection", ask);
    IS_UNGUARDED.set(outer);
    answer
}

unsafe extern "C" fn handler(frame: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the engine calls this only for a function that `wrap` gave a note, with its own arguments.
    unsafe {
        let entry = Entry::of(Frame::from_raw(frame)).unwrap_unchecked();
        if (runtime::is_started() && !IS_UNGUARDED.get()) || matches!(entry.role, Role::Open | Role::Pooling) {
            enter_guarded(frame, result, entry);
        } else {
            (entry.original)(frame, result);
        }
    }
}

/// Apart, so that a script without coroutines pays only for a jump.
#[inline(never)]
unsafe extern "C" fn enter_guarded(frame: *mut sys::zend_execute_data, result: *mut sys::zval, entry: &'static Entry) {
    // SAFETY: the caller passes the engine's own arguments.
    unsafe { enter_unchecked(frame, result, |call| dispatch(entry, call).map_err(uncover_interruption)) }
}

/// The connection of the running call.
pub fn link(entry: &Entry) -> Option<Link> {
    link_through(entry, entry.handle().as_ref())
}

#[inline(always)]
fn link_through(entry: &Entry, handle: Option<&Object>) -> Option<Link> {
    let library = entry.library;
    match handle {
        Some(handle) => library.link_of(handle),
        None if !library.has_default_handle || matches!(entry.role, Role::Open | Role::Unlocked) => None,
        None if library.classes.is_empty() => Some(Link { key: &raw const *library as usize, object: None }),
        None => library.link_of(&Object::with_id(DEFAULT_HANDLE.get())?),
    }
}

#[inline(always)]
fn dispatch(entry: &'static Entry, call: &Call) -> Result<Value> {
    let guarded = || match entry.role {
        Role::Pooling if !runtime::is_started() => call.forward(entry.original),
        Role::Open if entry.name == "pg_pconnect" && runtime::is_started() => open_persistent(
            entry,
            |other| other.object().is_none_or(|link| postgres::is_persistent(&link)),
            || guard(entry, call),
        ),
        Role::Pooling if pooled::asks_for_persistence(entry.name, call) => {
            let is_persistent = |pdo: Object| pdo::pdo_of(&pdo).is_some_and(Pdo::is_persistent);
            open_persistent(entry, |other| other.object().is_some_and(is_persistent), || call.forward(entry.original))
        }
        Role::Exchange if entry.library.is(table::LDAP) => match call.value(0).as_array() {
            Some(handles) => connection::on_all(entry, handles, || call.forward(entry.original)),
            None => guard(entry, call),
        },
        _ => guard(entry, call),
    };
    match entry.library.is(table::PDO) {
        true if entry.name == "execute" => pooled::execute(call, guarded),
        true => pooled::intercept(entry.name, call).unwrap_or_else(guarded),
        false => guarded(),
    }
}

/// A driver pings a connection that it finds again, and we cannot tell beforehand which one that is. If two opened
/// one at once, the second would free the first.
fn open_persistent(
    entry: &Entry,
    may_be_pinged: impl Fn(&Connection) -> bool,
    open: impl FnOnce() -> Result<Value>,
) -> Result<Value> {
    connection::between_calls(entry.library, may_be_pinged, || {
        runtime::without_switching("opening a persistent connection", open)
    })
}

fn guard(entry: &'static Entry, call: &Call) -> Result<Value> {
    let forward = || call.forward(entry.original);
    let handle = entry.handle();
    let Some(mut link) = link_through(entry, handle.as_ref()).filter(|_| entry.role != Role::Unlocked) else {
        let result = forward()?;
        result.as_object().filter(|_| entry.role == Role::Open).inspect(|opened| DEFAULT_HANDLE.set(opened.id()));
        return Ok(result);
    };
    // Addresses are even, so this is no other connection's key.
    link.key += usize::from(entry.role == Role::Send);
    let (connection, me) = (connection::of(entry.library, &link), Coroutine::current()?);
    if connection.is_in_call_of(&me) {
        return forward();
    }
    let is_own_object = link.object.is_some() && (handle.is_none() || link.object == handle);
    match entry.role {
        Role::Close if is_own_object => return close(&connection, link.key, &me, forward),
        Role::Answer | Role::InsertId if is_own_object => match connection.answers.recall(entry.name) {
            Some(answer) => return Ok(answer),
            None if entry.role == Role::Answer && !connection.is_in_call() => return forward(),
            None => {}
        },
        Role::Answer => return forward(),
        _ if curl::is_select(entry) => return curl::select(&connection, &me, call, forward),
        _ => {}
    }
    let turn = connection.enter(&me, link.object.as_ref().map_or(Awaited::Hidden, Awaited::object))?;
    // A coroutine that was ahead of us may have replaced our answer, after putting it aside.
    let recalled =
        matches!(entry.role, Role::Answer | Role::InsertId).then(|| connection.answers.recall(entry.name)).flatten();
    let result = match recalled {
        Some(answer) => Ok(answer),
        None if entry.library.is(table::SOCKETS) => {
            sockets::exchange(entry, &link, &me, || exchange(entry, &connection, &link, &me, call))
        }
        None => exchange(entry, &connection, &link, &me, call),
    };
    drop(connection.graveyard.take());
    // Asking phpredis whether it is held costs a call, and only its pins can change the answer.
    let may_have_changed = matches!(entry.role, Role::Pin | Role::Unpin) || !entry.library.is(table::REDIS);
    connection.leave(&me, turn, may_have_changed);
    result
}

#[inline(always)]
fn exchange(entry: &Entry, connection: &Connection, link: &Link, me: &Handle<Coroutine>, call: &Call) -> Result<Value> {
    if !matches!(entry.role, Role::Quiet | Role::Pooling | Role::Answer | Role::InsertId) {
        connection.answers.take_over(connection, me, entry)?;
    }
    let result = if curl::is_curl(entry) {
        curl::call(entry, connection, call)
    } else {
        connection.run(link, || call.forward(entry.original))
    };
    match (entry.role, &result) {
        (Role::Pin, Ok(accepted)) => connection.is_pinned.set(accepted.is_truthy()),
        (Role::Pin | Role::Unpin, _) => connection.is_pinned.set(false),
        // PHP goes on without the lock when waiting for it fails, and would write the session at the end.
        (_, Err(_)) if entry.name == "session_start" => _ = call_function("session_abort", &[]),
        _ => {}
    }
    result
}

fn close(
    connection: &Connection,
    key: usize,
    me: &Handle<Coroutine>,
    forward: impl FnOnce() -> Result<Value>,
) -> Result<Value> {
    let senders = connection::find(key + 1);
    if connection.evict(me) & senders.is_none_or(|senders| senders.evict(me)) {
        if connection.library.is(table::SOCKETS) {
            // Calls that take no turn may be waiting on it.
            connection
                .object()
                .map(|socket| sockets::descriptor_of(&socket))
                .filter(|&fd| fd >= 0)
                .inspect(|&fd| runtime::closing_descriptor(fd));
        }
        return connection.close(me, forward);
    }
    Err(errors::misuse("Cannot close a handle that another coroutine is using: no switch is possible here"))
}

/// A driver throws its own exception on top of the cancellation that made it fail.
#[cold]
fn uncover_interruption(thrown: Object) -> Object {
    let interruption =
        exception::links(&thrown).take_while(|link| link.class().is_internal()).find(runtime::is_interruption);
    interruption.unwrap_or(thrown)
}
