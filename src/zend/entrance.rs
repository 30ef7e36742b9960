//! Calling a plain PHP function as the VM's own opcodes do. `zend_call_function()` costs more than a short callback.
//!
//! This is only for a coroutine's own job, which never runs once the script has died or the executor has stopped.
//! The engine also looks out for those.

use super::{Callable, Result, Value, callable, engine, exception, frame::HEADER_SLOTS, sys, value::COLLECTABLE};

/// What each frame of a callable starts with. Calls come from an internal frame.
pub struct Entrance<'a> {
    callable: &'a Callable,
    /// Null for what only the engine can call.
    code: *mut sys::zend_op_array,
    /// An object or a class.
    this: usize,
    flags: u32,
}

impl Callable {
    #[inline(always)]
    pub fn entrance(&self) -> Entrance<'_> {
        let mut target = sys::zend_fcall_info_cache::default();
        self.find_target(&mut target);
        // SAFETY: the closure keeps its function, and every kind of function starts with these fields.
        let function = unsafe { &(*target.function_handler).common };
        // Two bits for each of the first parameters say whether it is a reference.
        let is_plain = u32::from(function.type_) == sys::ZEND_USER_FUNCTION
            && function.arg_flags == [0; 3]
            && function.fn_flags & sys::ZEND_ACC_DEPRECATED == 0
            && !engine::observes_calls();
        let has_object = function.fn_flags & sys::ZEND_ACC_STATIC == 0 && !target.object.is_null();
        let flag_if = |condition, flag| if condition { flag } else { 0 };
        Entrance {
            callable: self,
            code: if is_plain { target.function_handler.cast() } else { std::ptr::null_mut() },
            this: if has_object { target.object as usize } else { target.called_scope as usize },
            flags: sys::ZEND_CALL_TOP_FUNCTION
                | sys::ZEND_CALL_DYNAMIC
                | sys::ZEND_CALL_CLOSURE
                | flag_if(function.fn_flags & sys::ZEND_ACC_FAKE_CLOSURE != 0, sys::ZEND_CALL_FAKE_CLOSURE)
                | flag_if(has_object, sys::IS_OBJECT | COLLECTABLE),
        }
    }
}

impl Entrance<'_> {
    /// For a few arguments, none of which is a reference.
    #[inline(always)]
    pub fn call(&self, arguments: &[Value]) -> Result<Value> {
        // SAFETY: rule 1; the closure keeps its code, and both ends lie in the current page of the VM stack.
        let (code, room) = unsafe { (self.code.as_ref(), eg!(vm_stack_end).offset_from_unsigned(eg!(vm_stack_top))) };
        let slots = code.map(|code| {
            let surplus = arguments.len().saturating_sub(code.num_args as usize);
            HEADER_SLOTS + code.last_var as usize + code.T as usize + surplus
        });
        match slots {
            Some(slots) if slots <= room && !exception::is_pending() => {
                // SAFETY: just checked.
                let result = Value::receive(|result| unsafe { self.enter(slots, arguments, result) });
                engine::has_interrupt().then(engine::serve_interrupt);
                callable::conclude(result)
            }
            _ => self.call_through_engine(arguments),
        }
    }

    #[inline(never)]
    fn call_through_engine(&self, arguments: &[Value]) -> Result<Value> {
        self.callable.call(arguments)
    }

    /// # Safety
    /// It must have code, whose frame takes so many slots, and they must fit the current page of the VM stack.
    #[inline(always)]
    unsafe fn enter(&self, slots: usize, arguments: &[Value], result: *mut sys::zval) {
        // SAFETY: rule 1. The frame gets a count on each argument and on the closure, and the VM releases them.
        unsafe {
            let (start, trace) = (eg!(vm_stack_top), eg!(jit_trace_num));
            let frame = start.cast::<sys::zend_execute_data>();
            eg!(vm_stack_top) = start.add(slots);
            (*frame).func = self.code.cast();
            Value::from_parts(self.this, self.flags).move_to(&raw mut (*frame).This);
            (*frame).This.u2.num_args = arguments.len() as u32;
            (HEADER_SLOTS..).zip(arguments).for_each(|(slot, argument)| argument.clone().move_to(start.add(slot)));
            std::mem::forget(self.callable.clone());
            sys::zend_init_func_execute_data(frame, self.code, result);
            sys::zend_execute_ex.unwrap_unchecked()(frame);
            (eg!(vm_stack_top), eg!(jit_trace_num)) = (start, trace);
        }
    }
}
