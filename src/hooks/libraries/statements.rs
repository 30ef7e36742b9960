//! Uses of a connection that are no call of a listed function: freeing a statement, and PDO's driver methods.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeMap,
};

use super::{
    Entry, Library, Role, connection,
    connection::Connection,
    guard,
    pooled::{self, Streaming},
    table::{MYSQLI, PDO, PGSQL},
};
use crate::{
    runtime::{self, Coroutine},
    zend::{
        Class, Object, PhpThread, Result, Shared, Text, annotation::BuiltIn, contain, exception, in_own_frame,
        patch::Original, permanent, sys,
    },
};

type Destroy = unsafe extern "C" fn(*mut sys::zend_object);
type GetMethod = unsafe extern "C" fn(
    *mut *mut sys::zend_object,
    *mut sys::zend_string,
    *const sys::zval,
) -> *mut sys::zend_function;

/// Classes whose objects talk to the server when they are freed.
const CLASSES: [&str; 4] = ["pdostatement", "mysqli_stmt", "mysqli_result", "pgsql\\connection"];
static OWNERS: [&Library; 4] = [PDO, MYSQLI, MYSQLI, PGSQL];

static DESTRUCT: [Original<Destroy>; 4] = [const { Original::new() }; 4];
static FREE: [Original<Destroy>; 4] = [const { Original::new() }; 4];
static CARRIERS: PhpThread<[OnceCell<BuiltIn>; 4]> = PhpThread::new([const { OnceCell::new() }; 4]);
static GET_METHOD: Original<GetMethod> = Original::new();

pub fn install() {
    let wrappers: [(Destroy, Destroy); 4] = [
        (destruct::<0>, free::<0>),
        (destruct::<1>, free::<1>),
        (destruct::<2>, free::<2>),
        (destruct::<3>, free::<3>),
    ];
    let handlers_of = |name| Class::find(name).and_then(Class::object_handlers);
    // SAFETY: the tables are writable statics of their extensions.
    unsafe {
        for (kind, (destruct, free)) in wrappers.into_iter().enumerate() {
            let Some(handlers) = handlers_of(CLASSES[kind]) else { continue };
            DESTRUCT[kind].replace(&raw mut (*handlers).dtor_obj, destruct);
            FREE[kind].replace(&raw mut (*handlers).free_obj, free);
        }
    }
}

/// Call whenever a `PDO` is constructed.
pub fn install_methods() {
    static IS_INSTALLED: PhpThread<Cell<bool>> = PhpThread::new(Cell::new(false));
    if let Some(handlers) = (!IS_INSTALLED.replace(true)).then(|| Class::find("pdo")?.object_handlers()).flatten() {
        // SAFETY: as above.
        unsafe { GET_METHOD.replace(&raw mut (*handlers).get_method, get_method) };
    }
}

fn connection_of(kind: usize, statement: &Object) -> Option<Shared<Connection>> {
    connection::find(runtime::is_started().then(|| OWNERS[kind].link_of(statement))??.key)
}

/// Runs `body` as if inside a call of the library, so that its waits are polite.
pub fn in_carrier(kind: usize, library: &'static Library, body: impl FnOnce() -> Result<()>) -> Result<()> {
    let carrier = CARRIERS[kind].get_or_init(|| {
        let entry = Entry { original: guard::HANDLER, library, role: Role::Quiet, name: "" };
        BuiltIn::carrier(permanent().alloc(entry), guard::HANDLER)
    });
    carrier.in_frame(body)
}

/// If it is not our turn, the statement is kept for whoever's it is. So dropping one never has to queue.
unsafe extern "C" fn destruct<const KIND: usize>(object: *mut sys::zend_object) {
    // SAFETY: the engine holds the object during this call.
    contain(|| unsafe {
        DESTRUCT[KIND].get()(object);
        let statement = Object::share(object);
        if let Some((connection, me)) = connection_of(KIND, &statement).zip(Coroutine::current().ok())
            && !connection.is_available_to(&me)
        {
            connection.graveyard.with(|graveyard| graveyard.get_or_insert_default().push(statement.clone()));
        }
        if KIND == 0 && pooled::is_open(&statement) {
            // Ours and the engine's.
            let is_unreachable = statement.reference_count() == 2;
            in_own_frame(|| pooled::statement_dropped(&statement, is_unreachable)).unwrap_or_else(exception::throw);
        }
    });
}

unsafe extern "C" fn free<const KIND: usize>(object: *mut sys::zend_object) {
    contain(|| {
        // SAFETY: the engine holds the object's memory during this call.
        let statement = unsafe { Object::borrow_dying(object) };
        let streaming = (KIND == 0).then(|| Streaming::take(&statement)).flatten();
        // SAFETY: the engine frees the object once.
        let free = || unsafe { FREE[KIND].get()(object) };
        free_in_turn(KIND, connection_of(KIND, &statement), streaming.as_ref(), free);
        if let Some(streaming) = streaming {
            in_own_frame(|| streaming.end()).unwrap_or_else(exception::throw);
        }
    });
}

#[inline(always)]
fn free_in_turn(
    kind: usize,
    connection: Option<Shared<Connection>>,
    streaming: Option<&Streaming>,
    free: impl FnOnce(),
) {
    let Some((connection, me)) = connection.and_then(|connection| Some((connection, Coroutine::current().ok()?)))
    else {
        return free();
    };
    let turn = connection.try_enter(&me);
    if turn.is_none() && !connection.is_in_call_of(&me) {
        return runtime::without_switching("freeing a statement", free);
    }
    // Cancelling this short exchange would cost the connection.
    let freed = me.shielded(|| {
        in_carrier(kind, connection.library, || {
            free();
            streaming.map(Streaming::drop_unread_rows);
            Ok(())
        })
    });
    turn.into_iter().for_each(|turn| connection.leave(&me, turn, false));
    freed.unwrap_or_else(exception::throw);
}

/// PDO makes methods such as `pgsqlCopyFromArray()` when they are first asked for.
unsafe extern "C" fn get_method(
    object: *mut *mut sys::zend_object,
    name: *mut sys::zend_string,
    key: *const sys::zval,
) -> *mut sys::zend_function {
    // SAFETY: the original gets the engine's own arguments; a driver's method lives as long as its connection.
    contain(|| unsafe {
        if let Some(extra) = Text::share(name).and_then(|name| pooled::extra_method(&Object::share(*object), &name)) {
            return extra.as_ptr();
        }
        let method = GET_METHOD.get()(object, name, key);
        let is_new = |method: &BuiltIn| {
            method.name().starts_with(b"pgsql") && !std::ptr::fn_addr_eq(method.handler(), guard::HANDLER)
        };
        BuiltIn::from_raw(method).filter(is_new).into_iter().for_each(wrap_driver_method);
        method
    })
}

/// Each connection has copies of its own, which share one note.
fn wrap_driver_method(method: BuiltIn) {
    static ENTRIES: PhpThread<RefCell<BTreeMap<Vec<u8>, Option<&Entry>>>> =
        PhpThread::new(RefCell::new(BTreeMap::new()));
    let make = || super::entry_for(method, PDO);
    ENTRIES
        .borrow_mut()
        .entry(method.name().into())
        .or_insert_with(make)
        .inspect(|&entry| method.annotate(entry, guard::HANDLER));
}
