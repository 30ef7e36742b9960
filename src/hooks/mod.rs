//! Makes built-in functions and C libraries wait politely, one file per family.
//!
//! A hook that is cancelled throws the cancellation and then fails in its C caller's own way. The caller's later
//! waits fail at once, and its warnings are dropped (`runtime::is_interrupted`).

mod dns;
mod engine;
mod fiber;
mod files;
mod fork;
mod libraries;
mod mutex;
mod permit;
mod poll;
mod process;
mod rebinding;
mod response;
mod select;
mod signals;
mod sleep;
mod sockets;
mod ssh;
mod streams;
mod unswitchable;

use std::{
    ffi::{CStr, c_int},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

pub use mutex::note_wreck;
pub use rebinding::coverage;

use crate::{
    runtime,
    zend::{self, Frame, Object, entry_points, exception},
};

/// Besides the covered libraries, only these extensions may be suspended in the middle of their own I/O. Others keep
/// state in globals, as libxml and SOAP do, or in handles that take no turns.
const REENTRANT: [&str; 9] = ["true_async", "Core", "standard", "SPL", "hash", "openssl", "zlib", "bz2", "pcntl"];

static PHP_THREAD: AtomicUsize = AtomicUsize::new(0);

pub fn register(module: c_int) {
    zend::stream::register_retired_type(module);
    zend::annotation::reserve_slot();
    libraries::pooled::register();
    entry_points::after_startup(libraries::pooled::declare_constants);
}

/// The hooks that must be in place before any PHP code is compiled. Each costs a branch until the runtime starts.
pub fn install() {
    engine::install();
    fiber::install();
    fork::install();
    rebinding::install_for_listeners();
    response::install();
    select::install();
    signals::install();
    streams::install_functions();
    unswitchable::install();
    libraries::install();
}

/// The rest, so that a process that never uses the API runs PHP's own I/O code untouched.
pub fn install_on_first_use() {
    let covered = libraries::LIBRARIES.iter().flat_map(|library| library.extensions);
    REENTRANT.iter().chain(covered).for_each(|name| zend::extensions::mark_reentrant(name));
    entry_points::watch_forced_close::<engine::Runtime>();
    streams::install_tables();
    libraries::install_on_first_use();
    rebinding::install();
}

/// Every coroutine is gone.
pub fn reset() {
    streams::reset();
    libraries::reset();
    permit::reset();
}

/// The request's memory is gone.
pub fn forget() {
    streams::forget();
    libraries::forget();
    permit::reset();
}

fn note_php_thread() {
    PHP_THREAD.store(this_thread(), Relaxed);
}

fn this_thread() -> usize {
    // SAFETY: no preconditions.
    unsafe { libc::pthread_self() as usize }
}

/// Libraries call their rebound imports from threads of their own too, where no state of ours may be touched.
fn is_php_thread() -> bool {
    this_thread() == PHP_THREAD.load(Relaxed)
}

/// The running call of a covered library, if that library's `import` should wait politely now.
fn polite_call(import: &CStr) -> Option<&'static libraries::Entry> {
    let entry = (is_php_thread() && runtime::is_started()).then(libraries::Entry::current)??;
    (entry.library.imports.contains(&import) && runtime::would_block_others()).then_some(entry)
}

/// Whether one of these built-in functions is running.
fn is_in(functions: &[&[u8]]) -> bool {
    Frame::current().is_some_and(|frame| frame.is_internal() && functions.contains(&frame.function_name()))
}

/// Ends a connection, and leaves the descriptor to its owner.
fn cut_off(fd: c_int) {
    // SAFETY: no preconditions.
    unsafe { libc::shutdown(fd, libc::SHUT_RDWR) };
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
    unsafe { CStr::from_ptr(libc::strerror(errno)) }.to_string_lossy().into_owned()
}
