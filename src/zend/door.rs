//! The ways in from C. Each stops a Rust panic before it reaches a C frame.

use std::{
    cell::Cell,
    ffi::c_void,
    mem,
    ops::RangeInclusive,
    panic::{AssertUnwindSafe, catch_unwind},
    ptr,
};

use super::{Call, Frame, PhpThread, Result, Text, Value, exception, sys};

/// Runs `body`. A panic becomes a fatal error, because the runtime's state can no longer be trusted.
#[inline(always)]
pub fn contain<R>(body: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| report_panic(panic))
}

#[cold]
fn report_panic(panic: Box<dyn std::any::Any + Send>) -> ! {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    let message = Text::new(format!("Internal error in true_async: {}", text.unwrap_or("panic")).as_bytes());
    drop(panic);
    exception::fatal(&String::from_utf8_lossy(message.as_bytes()))
}

/// The body of every function and method: checks the number of arguments, then returns or throws. Numbers that are
/// `known` to be right need no look at the declaration.
///
/// # Safety
/// The arguments must be those that the engine passed to a handler.
#[inline(always)]
pub unsafe fn enter<R: Into<Value>>(
    frame: *mut sys::zend_execute_data,
    result: *mut sys::zval,
    known: RangeInclusive<u32>,
    body: impl FnOnce(&Call) -> Result<R>,
) {
    // SAFETY: the same arguments.
    unsafe { enter_unchecked(frame, result, |call| call.check_count(&known).and_then(|()| body(call))) }
}

/// For a wrapper of another extension's function, whose declared parameters may not be those that it takes.
///
/// # Safety
/// As for [`enter`].
#[inline(always)]
pub unsafe fn enter_unchecked<R: Into<Value>>(
    frame: *mut sys::zend_execute_data,
    result: *mut sys::zval,
    body: impl FnOnce(&Call) -> Result<R>,
) {
    contain(|| {
        // SAFETY: a handler gets its own frame.
        let (frame, collections) = (unsafe { Frame::from_raw(frame) }, COLLECTIONS.get());
        match body(&Call::new(frame)) {
            // SAFETY: the result starts as null, so nothing is overwritten.
            Ok(value) => unsafe { value.into().move_to(result) },
            Err(error) => exception::throw(error),
        }
        if COLLECTIONS.get() != collections {
            suspect_arguments(frame);
        }
    });
}

/// Counts the runs of the cycle collector.
pub(super) static COLLECTIONS: PhpThread<Cell<u32>> = PhpThread::new(Cell::new(0));

/// A collection has cleared the cycles that only the call holds, and the engine releases arguments without putting
/// them under suspicion again. Releasing a copy does.
#[cold]
fn suspect_arguments(call: Frame) {
    call.arguments().iter().cloned().for_each(drop);
}

/// Runs `body` and returns false if it ended in a fatal error.
pub fn survive<F: FnOnce()>(body: F) -> bool {
    extern "C" fn run<F: FnOnce()>(body: *mut c_void) {
        // SAFETY: the pointer is the `Option<F>` below.
        contain(|| unsafe { (*body.cast::<Option<F>>()).take() }.map(|body| body()));
    }
    let mut body = Some(body);
    // SAFETY: the shim calls `run` once, before it returns.
    unsafe { sys::true_async_try(Some(run::<F>), (&raw mut body).cast()) }
}

/// For a handler that returns to the engine afterwards, and so needs the VM stack as it was. Pages that the failed
/// code added go with the request.
pub fn survive_in_call(body: impl FnOnce()) -> bool {
    // SAFETY: rule 1; the running call keeps its own page alive.
    unsafe {
        let saved = (eg!(vm_stack), eg!(vm_stack_top), eg!(vm_stack_end));
        let has_returned = survive(body);
        (eg!(vm_stack), eg!(vm_stack_top), eg!(vm_stack_end)) = saved;
        has_returned
    }
}

/// The nameless function of our own frames, which backtraces skip.
pub(super) static NAMELESS: PhpThread<sys::zend_function> = PhpThread::new({
    // SAFETY: all zeros is a valid function that has no name, scope or arguments.
    let mut function: sys::zend_function = unsafe { mem::zeroed() };
    function.type_ = sys::ZEND_INTERNAL_FUNCTION as u8;
    function
});

/// Runs `body` where PHP code may be called and its exceptions taken, wherever the engine is: in the middle of an
/// opcode, unwinding, or outside any frame.
pub fn in_own_frame<R>(body: impl FnOnce() -> Result<R>) -> Result<R> {
    in_frame_of((&raw const *NAMELESS).cast_mut(), body)
}

pub(super) fn in_frame_of<R>(func: *mut sys::zend_function, body: impl FnOnce() -> Result<R>) -> Result<R> {
    let mut frame = sys::zend_execute_data { func, ..Default::default() };
    // SAFETY: rule 1; the frame outlives its time as the current one, and everything is put back.
    unsafe {
        frame.prev_execute_data = mem::replace(&mut eg!(current_execute_data), &raw mut frame);
        let parked = (mem::replace(&mut eg!(exception), ptr::null_mut()), eg!(opline_before_exception));
        let result = body();
        let result = match exception::check() {
            Ok(()) => result,
            Err(from_destructor) => Err(exception::chain(from_destructor, result.err())),
        };
        (eg!(exception), eg!(opline_before_exception)) = parked;
        eg!(current_execute_data) = frame.prev_execute_data;
        result
    }
}
