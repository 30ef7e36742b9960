//! Makes built-in functions wait politely, one file per family.
//!
//! A hook that is cancelled throws the cancellation and then fails in its C caller's own way. The caller's later
//! waits fail at once, and its warnings are dropped (`runtime::is_interrupted`).

mod engine;
mod fiber;
mod fork;
mod poll;
mod select;
mod sleep;
mod streams;

use std::ffi::c_int;

use crate::zend::{Object, entry_points, exception, patch};

pub fn register(module: c_int) {
    crate::zend::stream::register_retired_type(module);
}

/// The hooks that must be in place before any PHP code is compiled. Each costs a branch until the runtime starts.
pub fn install() {
    engine::install();
    fiber::install();
    fork::install();
    select::install();
    streams::install_functions();
}

/// The rest, so that a process that never uses the API runs PHP's own I/O code untouched.
pub fn install_on_first_use() {
    entry_points::watch_forced_close::<engine::Runtime>();
    streams::install_tables();
    let imports = [sleep::imports().as_slice(), &poll::imports()].concat();
    for object in patch::loaded_objects().iter().filter(|object| object.is_engine()) {
        // SAFETY: each replacement has the signature of the libc function that it is listed for.
        unsafe { object.rebind(&imports) };
    }
}

/// Every coroutine is gone.
pub fn reset() {
    streams::reset();
    poll::reset();
}

/// The request's memory is gone.
pub fn forget() {
    streams::forget();
    poll::reset();
}

/// Fails a libc-style call with an exception on its way.
#[cold]
fn fail_with(exception: Object) -> c_int {
    exception::throw(exception);
    fail_as(libc::ECANCELED)
}

fn fail_as(errno: c_int) -> c_int {
    // SAFETY: the location is this thread's own.
    unsafe { *libc::__errno_location() = errno };
    -1
}

fn errno() -> c_int {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

/// libc's text for an error number.
fn error_text(errno: c_int) -> String {
    // SAFETY: the text is terminated, and is copied at once.
    unsafe { std::ffi::CStr::from_ptr(libc::strerror(errno)) }.to_string_lossy().into_owned()
}
