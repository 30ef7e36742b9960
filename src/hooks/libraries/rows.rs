//! `foreach` over a `PDOStatement`, which fetches without calling a method.

use std::{cell::OnceCell, ffi::c_int};

use super::{connection, statements::in_carrier, table::PDO};
use crate::{
    runtime::{self, Awaited, Coroutine},
    zend::{
        Class, PhpThread, Value, contain, exception,
        patch::{self, Original},
        sys,
    },
};

type Iterator = *mut sys::zend_object_iterator;

static BEGIN: Original<unsafe extern "C" fn(*mut sys::zend_class_entry, *mut sys::zval, c_int) -> Iterator> =
    Original::new();
static ADVANCE: PhpThread<OnceCell<unsafe extern "C" fn(Iterator)>> = PhpThread::new(OnceCell::new());

/// Call before any subclass is declared.
pub fn install() {
    // SAFETY: a built-in class lives as long as the process.
    Class::find("pdostatement").inspect(|class| unsafe { BEGIN.replace(class.iterator_slot(), begin) });
}

fn in_turn<R>(statement: &Value, fetch: impl FnOnce() -> R) -> Option<R> {
    let library = PDO;
    let link =
        statement.as_object().filter(|_| runtime::live_coroutines() > 1).and_then(|object| library.link_of(object));
    let Some((link, me)) = link.zip(runtime::is_started().then(Coroutine::current).and_then(Result::ok)) else {
        return Some(fetch());
    };
    let (connection, mut fetched) = (connection::of(library, &link), None);
    let outcome = in_carrier(0, library, || {
        let turn = (!connection.is_in_call_of(&me)).then(|| connection.enter(&me, Awaited::Hidden)).transpose()?;
        fetched = Some(connection.run(&link, fetch));
        let outcome = exception::check();
        turn.into_iter().for_each(|turn| connection.leave(&me, turn, true));
        outcome
    });
    outcome.unwrap_or_else(exception::throw);
    fetched
}

unsafe extern "C" fn begin(
    class: *mut sys::zend_class_entry,
    statement: *mut sys::zval,
    by_reference: c_int,
) -> Iterator {
    // SAFETY: the original gets the engine's own arguments. Its iterators share one static table.
    contain(|| unsafe {
        let iterator = in_turn(Value::view(statement), || BEGIN.get()(class, statement, by_reference))
            .unwrap_or(std::ptr::null_mut());
        if let Some(table) =
            iterator.as_ref().filter(|_| ADVANCE.get().is_none()).map(|iterator| iterator.funcs.cast_mut())
        {
            (*table).move_forward.inspect(|&original| _ = ADVANCE.set(original));
            patch::overwrite((&raw mut (*table).move_forward).cast(), advance as *const () as usize);
        }
        iterator
    })
}

unsafe extern "C" fn advance(iterator: Iterator) {
    // SAFETY: the engine passes a live iterator, whose data is its statement.
    contain(|| unsafe {
        in_turn(Value::view(&(*iterator).data), || ADVANCE.get().inspect(|original| original(iterator)))
    });
}
