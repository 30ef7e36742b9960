//! The exception classes, which `api` registers, and the errors that the runtime itself raises.

use std::io;

use crate::zend::{Array, ClassSlot, Object, PhpThread, Slot, Value, exception};

pub static CANCELLATION: ClassSlot = ClassSlot::new();
pub static ASYNC_CANCELLATION: ClassSlot = ClassSlot::new();
pub static OPERATION_CANCELED: ClassSlot = ClassSlot::new();
pub static DEADLOCK: ClassSlot = ClassSlot::new();
pub static ASYNC: ClassSlot = ClassSlot::new();
pub static CONTEXT: ClassSlot = ClassSlot::new();
pub static CHANNEL: ClassSlot = ClassSlot::new();
pub static POOL: ClassSlot = ClassSlot::new();
pub static SERVICE_UNAVAILABLE: ClassSlot = ClassSlot::new();
pub static INPUT_OUTPUT: ClassSlot = ClassSlot::new();
pub static DNS: ClassSlot = ClassSlot::new();
pub static TIMEOUT: ClassSlot = ClassSlot::new();
pub static POLL: ClassSlot = ClassSlot::new();
pub static COMPOSITE: ClassSlot = ClassSlot::new();

/// Cancellations come in crowds from one place, and a trace takes ten times the memory of its exception.
static LAST_TRACE: PhpThread<Slot<Value>> = PhpThread::new(Slot::new(Value::NULL));

#[cold]
pub fn new(class: &ClassSlot, message: impl Into<Value>) -> Object {
    exception::new(class.get(), message)
}

/// An `AsyncException`: the call cannot be done as asked.
#[cold]
pub fn misuse(message: impl Into<Value>) -> Object {
    new(&ASYNC, message)
}

/// The arguments in its trace would often include what it cancels, and so make a cycle.
pub fn cancellation(message: &str) -> Object {
    let cancellation = exception::without_arguments(|| new(&ASYNC_CANCELLATION, message));
    LAST_TRACE.set(exception::share_trace(&cancellation, LAST_TRACE.take()));
    cancellation
}

pub fn coroutine_cancelled() -> Object {
    cancellation("Coroutine cancelled")
}

pub fn scope_cancelled() -> Object {
    cancellation("Scope was cancelled")
}

/// At the end of a request.
pub(super) fn take_last_trace() -> Value {
    LAST_TRACE.take()
}

pub fn is_cancellation(exception: &Object) -> bool {
    exception.is_a(CANCELLATION.get())
}

/// Whether ending with it is a failure. A token that fired unheeded is one; other cancellations are not.
pub fn is_error(exception: &Object) -> bool {
    !is_cancellation(exception) || exception.is_a(OPERATION_CANCELED.get())
}

pub fn operation_canceled(cause: Option<Object>) -> Object {
    exception::chain(new(&OPERATION_CANCELED, "Operation has been cancelled"), cause)
}

pub fn timed_out(ms: i64) -> Object {
    new(&TIMEOUT, format!("Timeout occurred after {ms} milliseconds"))
}

pub fn composite(errors: Array) -> Object {
    // If it goes uncaught, the message is all that shows of its members.
    let members: Vec<_> = errors.iter().filter_map(|(_, error)| error.as_object().map(describe)).take(100).collect();
    let composite = new(&COMPOSITE, format!("{} error(s): {}", errors.len(), members.join("; ")));
    composite.set_property(COMPOSITE.get(), "exceptions", errors);
    composite
}

/// "Class: message".
pub fn describe(exception: &Object) -> String {
    format!("{}: {}", exception.class().name(), exception::message_of(exception))
}

pub fn poller_failed(error: &io::Error) -> Object {
    let limit = match error.raw_os_error() {
        Some(libc::EMFILE) => "; raise the limit on open files (ulimit -n)",
        Some(libc::ENFILE) => "; raise the sysctl fs.file-max",
        Some(libc::ENOSPC) => "; raise the sysctl fs.epoll.max_user_watches",
        _ => "",
    };
    new(&POLL, format!("Cannot wait for a descriptor: {error}{limit}"))
}
