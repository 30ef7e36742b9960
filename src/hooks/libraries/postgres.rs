//! What we ask of libpq itself. It is found at run time, since it may not be loaded.

use std::{
    cell::OnceCell,
    ffi::{c_char, c_int, c_void},
    ptr::NonNull,
};

use super::Link;
use crate::{
    runtime,
    zend::{Object, PhpThread, Result, Value, annotation::call_function, elf::find_symbol},
};

pub type Connection = NonNull<c_void>;

#[derive(Clone, Copy)]
struct Libpq {
    transaction_status: unsafe extern "C" fn(Connection) -> c_int,
    get_result: unsafe extern "C" fn(Connection) -> Option<NonNull<c_void>>,
    result_status: unsafe extern "C" fn(NonNull<c_void>) -> c_int,
    clear: unsafe extern "C" fn(NonNull<c_void>),
    get_cancel: unsafe extern "C" fn(Connection) -> usize,
    cancel: unsafe extern "C" fn(usize, *mut c_char, c_int) -> c_int,
    free_cancel: unsafe extern "C" fn(usize),
}

const ACTIVE: c_int = 1;
const IN_TRANSACTION: c_int = 2;
const IN_FAILED_TRANSACTION: c_int = 3;

fn libpq() -> Option<Libpq> {
    static LIBPQ: PhpThread<OnceCell<Option<Libpq>>> = PhpThread::new(OnceCell::new());
    // SAFETY: these are the signatures in libpq-fe.h.
    *LIBPQ.get_or_init(|| unsafe {
        Some(Libpq {
            transaction_status: find_symbol(c"PQtransactionStatus")?,
            get_result: find_symbol(c"PQgetResult")?,
            result_status: find_symbol(c"PQresultStatus")?,
            clear: find_symbol(c"PQclear")?,
            get_cancel: find_symbol(c"PQgetCancel")?,
            cancel: find_symbol(c"PQcancel")?,
            free_cancel: find_symbol(c"PQfreeCancel")?,
        })
    })
}

/// `link` is a `PgSql\Connection`. `None` once it is closed.
pub fn connection_of(link: &Object) -> Option<Connection> {
    // SAFETY: connections, large objects and results all start with the address of libpq's connection.
    unsafe { link.first_field() }
}

pub fn is_persistent(link: &Object) -> bool {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Start([usize; 3], bool);
    // SAFETY: in a `PgSql\Connection`, the flag follows three pointers.
    unsafe { link.first_field::<Start>() }.1
}

/// A large object or a result may outlive its connection, so its address is only a key.
pub fn link(kind: usize, handle: &Object) -> Option<Link> {
    Some(Link { key: connection_of(handle)?.as_ptr() as usize, object: (kind == 0).then(|| handle.clone()) })
}

fn status(connection: Connection) -> c_int {
    // SAFETY: callers got the connection from a live object just now.
    libpq().map_or(0, |libpq| unsafe { (libpq.transaction_status)(connection) })
}

pub fn is_active(connection: Connection) -> bool {
    status(connection) == ACTIVE
}

/// Whether it is in a transaction, or has results that are yet to be read.
pub fn is_engaged(connection: Connection) -> bool {
    (ACTIVE..=IN_FAILED_TRANSACTION).contains(&status(connection))
}

/// Reads the rest of a reply. A COPY has results without end, and is left as it is.
pub fn drop_results(connection: Connection) {
    const COPYING: [c_int; 3] = [3, 4, 8];
    let Some(libpq) = libpq() else { return };
    // SAFETY: as in `status`. Each result is ours to free.
    unsafe {
        while let Some(result) = (libpq.get_result)(connection) {
            let kind = (libpq.result_status)(result);
            (libpq.clear)(result);
            if COPYING.contains(&kind) {
                break;
            }
        }
    }
}

/// Asks the server, over a new connection, to stop the running query.
pub fn cancel(connection: Connection) {
    let Some(libpq) = libpq() else { return };
    // SAFETY: as in `status`. The request is a copy that any thread may use.
    let request = unsafe { (libpq.get_cancel)(connection) };
    if request != 0 {
        // SAFETY: the buffer has that length, and the request is ours to free.
        runtime::in_background_before_exit(move || unsafe {
            (libpq.cancel)(request, [0; 256].as_mut_ptr(), 256);
            (libpq.free_cancel)(request);
        });
    }
}

pub fn roll_back(link: &Object) -> Result<()> {
    let (status, handle) = (|| connection_of(link).map_or(0, status), Value::from(link.clone()));
    // A COPY that was left open has results without end.
    for _ in (0..1000).take_while(|_| status() == ACTIVE) {
        call_function("pg_get_result", std::slice::from_ref(&handle))?;
    }
    match status() {
        ACTIVE => call_function("pg_connection_reset", &[handle]).map(drop),
        IN_TRANSACTION | IN_FAILED_TRANSACTION => call_function("pg_query", &[handle, "ROLLBACK".into()]).map(drop),
        _ => Ok(()),
    }
}
