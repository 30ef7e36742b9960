//! Calling one callable many times in a row.
//!
//! `zend_call_function()` costs more than a short callback. Once it has accepted a first call, a plain PHP function is
//! entered as by a loop in PHP, which only looks out for exceptions and interrupts.

use std::ptr;

use super::{Callable, Result, Value, callable, engine, exception, frame::HEADER_SLOTS, sys};

/// For calls with `N` arguments, from an internal frame.
pub struct Repeated<'a, const N: usize> {
    callable: &'a Callable,
    /// `None` before the first call, and for what only the engine can call.
    shape: Option<Shape>,
}

/// What each of the frames starts with.
struct Shape {
    function: *mut sys::zend_function,
    /// An object or a class.
    this: usize,
    flags: u32,
    slots: usize,
}

impl<'a, const N: usize> Repeated<'a, N> {
    pub fn new(callable: &'a Callable) -> Self {
        Self { callable, shape: None }
    }

    #[inline(always)]
    pub fn call(&mut self, arguments: [Value; N]) -> Result<Value> {
        // SAFETY: rule 1; both point into the current page of the VM stack.
        let room = unsafe { eg!(vm_stack_end).offset_from_unsigned(eg!(vm_stack_top)) };
        match &self.shape {
            Some(shape) if shape.slots <= room && !engine::has_interrupt() && !exception::is_pending() => {
                // SAFETY: just checked.
                callable::conclude(Value::receive(|result| unsafe { self.enter(shape, arguments, result) }))
            }
            _ => self.call_through_engine(arguments),
        }
    }

    #[inline(never)]
    fn call_through_engine(&mut self, arguments: [Value; N]) -> Result<Value> {
        self.callable.call(&arguments).inspect(|_| self.shape = self.shape.take().or_else(|| self.find_shape()))
    }

    fn find_shape(&self) -> Option<Shape> {
        let target = self.callable.target();
        // SAFETY: the closure keeps its function, which is an op array if its type says so.
        let code = unsafe {
            let function = &*target.function_handler;
            (u32::from(function.type_) == sys::ZEND_USER_FUNCTION).then_some(&function.op_array)?
        };
        // Two bits for each of the first parameters say whether it is a reference.
        let is_plain = code.arg_flags == [0; 3] && code.fn_flags & sys::ZEND_ACC_DEPRECATED == 0;
        let has_object = code.fn_flags & sys::ZEND_ACC_STATIC == 0 && !target.object.is_null();
        let flag_if = |condition, flag| if condition { flag } else { 0 };
        (is_plain && !engine::observes_calls()).then(|| Shape {
            function: target.function_handler,
            this: if has_object { target.object as usize } else { target.called_scope as usize },
            flags: sys::ZEND_CALL_TOP_FUNCTION
                | sys::ZEND_CALL_DYNAMIC
                | sys::ZEND_CALL_CLOSURE
                | flag_if(code.fn_flags & sys::ZEND_ACC_FAKE_CLOSURE != 0, sys::ZEND_CALL_FAKE_CLOSURE)
                | flag_if(has_object, sys::IS_OBJECT | super::value::COLLECTABLE),
            slots: HEADER_SLOTS + code.last_var as usize + code.T as usize + N.saturating_sub(code.num_args as usize),
        })
    }

    /// # Safety
    /// The frame must fit the current page of the VM stack, and no argument may be a reference.
    #[inline(always)]
    unsafe fn enter(&self, shape: &Shape, arguments: [Value; N], result: *mut sys::zval) {
        // SAFETY: rule 1. The frame takes the arguments and a count on the closure, and the VM releases them.
        unsafe {
            let (start, trace) = (eg!(vm_stack_top), eg!(jit_trace_num));
            let frame = start.cast::<sys::zend_execute_data>();
            eg!(vm_stack_top) = start.add(shape.slots);
            (*frame).func = shape.function;
            Value::from_parts(shape.this, shape.flags).move_to(&raw mut (*frame).This);
            (*frame).This.u2.num_args = N as u32;
            (HEADER_SLOTS..).zip(arguments).for_each(|(slot, argument)| argument.move_to(start.add(slot)));
            std::mem::forget(self.callable.clone());
            sys::zend_init_func_execute_data(frame, &raw mut (*shape.function).op_array, result);
            ptr::read(&raw const sys::zend_execute_ex).unwrap_unchecked()(frame);
            (eg!(vm_stack_top), eg!(jit_trace_num)) = (start, trace);
        }
    }
}
