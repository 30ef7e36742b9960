//! Making, throwing, chaining and reporting exceptions.

use std::{cell::Cell, mem, ptr};

use super::{Class, Object, PhpThread, Result, Value, sys};

/// The engine walks the whole chain to add one link, so we make none much longer than this.
pub const LONGEST_CHAIN: usize = 16;

/// An exception of an internal class, placed at the current line.
pub fn new(class: Class, message: impl Into<Value>) -> Object {
    // SAFETY: the object is a new exception, and this slot takes any value.
    let fill = |new: &Object| unsafe { replace_slot(slot(new.as_ptr(), Field::Message), message.into()) };
    class.instantiate().inspect(fill).unwrap_or_else(|failure| failure)
}

/// The properties that `Exception` and `Error` declare alike, by their place in the object.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Message = 0,
    Text = 1,
    File = 3,
    Line = 4,
    Trace = 5,
    Previous = 6,
}

/// # Safety
/// `exception` must be a live `Throwable`.
#[inline(always)]
pub(super) unsafe fn slot(exception: *mut sys::zend_object, field: Field) -> *mut Value {
    // SAFETY: a subclass keeps the places of the properties that it inherits.
    unsafe { (&raw mut (*exception).properties_table).cast::<Value>().add(field as usize) }
}

/// # Safety
/// `slot` must be a live zval that may hold such a value. Its last four bytes are left alone.
pub(super) unsafe fn replace_slot(slot: *mut Value, value: Value) {
    // SAFETY: the old value is released only after it has left.
    unsafe {
        let _old = slot.read();
        value.move_to(slot.cast());
    }
}

/// The class that owns the exception's private properties.
fn base_of(exception: &Object) -> Class {
    // SAFETY: the engine returns `Exception` or `Error`.
    unsafe { Class::from_raw(sys::zend_get_exception_base(exception.as_ptr())) }
}

/// Exceptions that `make` makes have no arguments in their traces.
pub fn without_arguments(make: impl FnOnce() -> Object) -> Object {
    // SAFETY: rule 1.
    let swap = |ignores| unsafe { std::mem::replace(&mut eg!(exception_ignore_args), ignores) };
    let setting = swap(true);
    let exception = make();
    swap(setting);
    exception
}

/// Gives a new exception `known` in place of its own trace if the two are the same, and returns the one that it has.
pub fn share_trace(exception: &Object, known: Value) -> Value {
    // SAFETY: the object is an exception, and gets an array for an array.
    unsafe {
        let own = slot(exception.as_ptr(), Field::Trace);
        if is_same_trace(&*own, &known) {
            replace_slot(own, known);
        }
        (*own).clone()
    }
}

/// Traces of one place share their strings, so this needs a fifth of the time of `===`.
fn is_same_trace(one: &Value, other: &Value) -> bool {
    let is_same_call = |one: &Value, other: &Value| one.has_same_elements(other, Value::has_same_bits);
    one.has_same_elements(other, is_same_call)
}

pub fn message_of(exception: &Object) -> String {
    exception.property(base_of(exception), "message").as_text().map(ToString::to_string).unwrap_or_default()
}

pub fn previous_of(exception: &Object) -> Option<Object> {
    // SAFETY: anything else that can be thrown is an exit marker, which has no properties.
    let read = || unsafe { &*slot(exception.as_ptr(), Field::Previous) }.dereferenced().as_object().cloned();
    (!is_exit(exception)).then(read)?.filter(|previous| previous.is_a(Class::throwable()))
}

pub fn cut_chain(exception: &Object) {
    exception.set_property(base_of(exception), "previous", Value::NULL);
}

/// Appends `previous` to the exception's chain. An exit marker has no chain, and outranks any exception.
pub fn chain(exception: Object, previous: Option<Object>) -> Object {
    // The engine leaks one that is already part of the chain.
    let is_new = |previous: &Object| !is_exit(&exception) && links(&exception).all(|link| link != *previous);
    if let Some(previous) = previous.filter(is_new) {
        if is_exit(&previous) {
            return previous;
        }
        // SAFETY: the engine takes over the count on `previous`.
        unsafe { sys::zend_exception_set_previous(exception.as_ptr(), previous.into_raw()) };
    }
    exception
}

/// Like [`chain`], but if `exception` is already part of `chain`, that is the result.
pub fn join(exception: Object, chain: Object) -> Object {
    if links(&chain).any(|link| link == exception) { chain } else { self::chain(exception, Some(chain)) }
}

/// The exception and those before it. The bound is for chains that reflection has made circular.
pub fn links(exception: &Object) -> impl Iterator<Item = Object> {
    std::iter::successors(Some(exception.clone()), previous_of).take(1000)
}

/// Sees each exception that we throw at PHP code.
pub static BEFORE_THROW: PhpThread<Cell<fn(&Object)>> = PhpThread::new(Cell::new(|_| ()));

/// Sees each exception that comes out of a call of ours, before the caller could drop it.
pub static AFTER_FAILED_CALL: PhpThread<Cell<fn(&Object)>> = PhpThread::new(Cell::new(|_| ()));

/// Makes the exception pending. The current frame must be an internal one.
pub fn throw(exception: Object) {
    BEFORE_THROW.get()(&exception);
    // SAFETY: the engine takes over our count.
    unsafe { sys::zend_throw_exception_internal(exception.into_raw()) }
}

#[inline(always)]
pub fn is_pending() -> bool {
    // SAFETY: rule 1.
    unsafe { !eg!(exception).is_null() }
}

#[inline(always)]
pub fn pending() -> Option<Object> {
    // SAFETY: a pending exception is live.
    is_pending().then(|| unsafe { Object::share(eg!(exception)) })
}

/// Takes the pending exception away from the engine. The current frame must be an internal one, or none.
#[inline(always)]
pub fn check() -> Result<()> {
    if !is_pending() {
        return Ok(());
    }
    // SAFETY: the engine's count passes to us.
    Err(unsafe { Object::from_raw(mem::replace(&mut eg!(exception), ptr::null_mut())) })
}

/// The exception that an engine function has just thrown.
#[cold]
pub(super) fn take_thrown() -> Object {
    check().err().unwrap_or_else(|| new(Class::error(), "The engine refused the operation"))
}

/// Makes the exception pending where no frame is left to unwind.
pub fn restore(exception: Object) {
    // SAFETY: the engine takes over our count.
    unsafe { eg!(exception) = chain(exception, check().err()).into_raw() };
}

/// What `exit()` throws: no `catch` sees it and no `finally` runs.
pub fn unwind_exit() -> Object {
    // SAFETY: a new object comes with one count.
    unsafe { Object::from_raw(sys::zend_create_unwind_exit()) }
}

/// No `catch` sees it, but `finally` blocks run.
pub fn graceful_exit() -> Object {
    // SAFETY: a new object comes with one count.
    unsafe { Object::from_raw(sys::zend_create_graceful_exit()) }
}

/// Whether it is one of the two exit markers, which are not `Throwable` and must never reach PHP code.
pub fn is_exit(exception: &Object) -> bool {
    // SAFETY: rule 2.
    unsafe { sys::zend_is_unwind_exit(exception.as_ptr()) || sys::zend_is_graceful_exit(exception.as_ptr()) }
}

/// Gives the exception to the `set_exception_handler()` callback, or prints it as uncaught.
pub fn report_uncaught(exception: Object) {
    // SAFETY: rule 1. The handler is copied because it may replace itself.
    let handler = unsafe { Value::view(&raw const eg!(user_exception_handler)) }.clone();
    let unhandled = match handler.is_undef() {
        true => Some(exception),
        false => super::in_own_frame(|| super::callable::call_value(&handler, &[exception.into()]).map(drop)).err(),
    };
    if let Some(exception) = unhandled {
        // SAFETY: the engine takes over our count, and does not bail out.
        unsafe { sys::zend_exception_error(exception.into_raw(), sys::E_ERROR as i32) };
    }
}

/// Raises `E_WARNING`. An error handler may turn it into an exception.
pub fn warn(message: &str) -> Result<()> {
    let message = super::Text::new(message.as_bytes());
    // SAFETY: the engine borrows the string.
    unsafe { sys::zend_error_zstr(sys::E_WARNING as i32, message.as_ptr()) };
    check()
}

/// Raises a warning or notice in the name of the built-in function that is running.
pub fn raise_in_function(level: u32, message: &str) {
    // SAFETY: the format matches its arguments.
    unsafe {
        sys::php_error_docref(ptr::null(), level as i32, c"%.*s".as_ptr(), message.len() as i32, message.as_ptr())
    };
}

/// Ends the request with a fatal error.
pub fn fatal(message: &str) -> ! {
    // SAFETY: the format matches its arguments.
    unsafe { sys::zend_error(sys::E_ERROR as i32, c"%.*s".as_ptr(), message.len() as i32, message.as_ptr()) };
    super::engine::bail_out()
}
