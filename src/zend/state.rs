//! The engine state that belongs to one coroutine, and its way across a switch.
//!
//! [`Registers`] change with every switch. [`RareState`] is seldom set, so a switch only looks at it unless it is.
//! Between two coroutines the registers are stale and the rare state is at its defaults.

use std::{mem, ops::Range, ptr};

use super::{Value, door::NAMELESS, engine, output, output::OwnBuffers, sys};

const VM_PAGE_SIZE: usize = 16 * 1024;

/// Declares a struct of copies of engine globals, and moves them out and back.
macro_rules! saved_globals {
    ($name:ident { $($(#[$gate:meta])? $field:ident: $type:ty = $place:expr,)* }) => {
        struct $name {
            $($(#[$gate])? $field: $type,)*
        }

        #[allow(dead_code, reason = "each set uses only some of these")]
        impl $name {
            #[inline(always)]
            fn copy() -> Self {
                // SAFETY: rule 1.
                unsafe { Self { $($(#[$gate])? $field: $place as _,)* } }
            }

            #[inline(always)]
            fn write(&self) {
                // SAFETY: rule 1; the values are those that the coroutine left, or the engine's defaults.
                unsafe { $($(#[$gate])? { $place = self.$field as _; })* }
            }

            fn take() -> Self {
                let taken = Self::copy();
                // SAFETY: the fields are plain C data, and all zeros is each one's idle value.
                unsafe { mem::zeroed::<Self>() }.write();
                taken
            }
        }
    };
}

saved_globals!(VmRegisters {
    stack_top: *mut sys::zval = eg!(vm_stack_top),
    stack_end: *mut sys::zval = eg!(vm_stack_end),
    stack: sys::zend_vm_stack = eg!(vm_stack),
    page_size: usize = eg!(vm_stack_page_size),
    frame: *mut sys::zend_execute_data = eg!(current_execute_data),
    bailout: *mut u8 = eg!(bailout),
    error_reporting: i32 = eg!(error_reporting),
    jit_trace: u32 = eg!(jit_trace_num),
    fiber_context: *mut sys::zend_fiber_context = eg!(current_fiber_context),
    fiber: *mut sys::zend_fiber = eg!(active_fiber),
    error_handler: sys::zval = eg!(user_error_handler),
    error_handler_mask: i32 = eg!(user_error_handler_error_reporting),
    #[cfg(php83)]
    native_base: *mut u8 = eg!(stack_base),
    #[cfg(php83)]
    native_limit: *mut u8 = eg!(stack_limit),
});

saved_globals!(InFlight {
    exception: *mut sys::zend_object = eg!(exception),
    previous_exception: *mut sys::zend_object = eg!(prev_exception),
    opline_before_exception: *const sys::zend_op = eg!(opline_before_exception),
    error_handling: sys::zend_error_handling_t = eg!(error_handling),
    exception_class: *mut sys::zend_class_entry = eg!(exception_class),
    fake_scope: *mut sys::zend_class_entry = eg!(fake_scope),
    file_override: *mut sys::zend_string = eg!(filename_override),
    serialize_lock: u32 = global!(basic_globals.serialize_lock),
    serialize_data: *mut u8 = global!(basic_globals.serialize.data),
    serialize_level: u32 = global!(basic_globals.serialize.level),
    unserialize_data: *mut u8 = global!(basic_globals.unserialize.data),
    unserialize_level: u32 = global!(basic_globals.unserialize.level),
    comparator: sys::zend_fcall_info = global!(basic_globals.user_compare_fci),
    comparator_cache: sys::zend_fcall_info_cache = global!(basic_globals.user_compare_fci_cache),
    user_stream_path: *const u8 = global!(file_globals.user_stream_current_filename),
    in_user_include: bool = global!(core_globals.in_user_include),
    pclose_wait: i32 = global!(file_globals.pclose_wait),
});

// These own memory, which must be released when their coroutine ends.
saved_globals!(Owned {
    wrapper_errors: *mut sys::HashTable = global!(file_globals.wrapper_errors),
    handlers: *mut u8 = eg!(user_error_handlers.elements),
    handlers_top: i32 = eg!(user_error_handlers.top),
    handlers_room: i32 = eg!(user_error_handlers.max),
    masks: *mut u8 = eg!(user_error_handlers_error_reporting.elements),
    masks_top: i32 = eg!(user_error_handlers_error_reporting.top),
    masks_room: i32 = eg!(user_error_handlers_error_reporting.max),
    #[cfg(php84)]
    http_headers: sys::zval = global!(basic_globals.last_http_headers),
});

saved_globals!(LastError {
    kind: i32 = global!(core_globals.last_error_type),
    line: i32 = global!(core_globals.last_error_lineno),
    message: *mut sys::zend_string = global!(core_globals.last_error_message),
    file: *mut sys::zend_string = global!(core_globals.last_error_file),
});

impl LastError {
    fn release(self) {
        // SAFETY: each string is null, or carries the count that the engine held.
        drop(unsafe { [super::Text::from_raw(self.message), super::Text::from_raw(self.file)] });
    }
}

/// What every switch saves.
pub struct Registers(VmRegisters);

impl Registers {
    #[inline(always)]
    pub fn save() -> Self {
        // SAFETY: rule 1. Reflection takes any Fiber but the active one to be at this frame.
        unsafe { eg!(active_fiber).as_mut().map(|fiber| fiber.execute_data = eg!(current_execute_data)) };
        Self(VmRegisters::copy())
    }

    #[inline(always)]
    pub fn restore(&self) {
        self.0.write();
    }
}

/// What a switch saves only when [`RareState::is_set`].
pub struct RareState {
    in_flight: InFlight,
    owned: Owned,
    last_error: LastError,
    buffers: Option<OwnBuffers>,
    line_override: i64,
    fiber_blocks: u32,
}

impl RareState {
    #[inline(always)]
    pub fn is_set() -> bool {
        // SAFETY: rule 1.
        let words = unsafe {
            eg!(exception) as usize
                | eg!(prev_exception) as usize
                | eg!(error_handling) as usize
                | eg!(fake_scope) as usize
                | eg!(filename_override) as usize
                | global!(basic_globals.serialize_lock) as usize
                | global!(basic_globals.serialize.level) as usize
                | global!(basic_globals.unserialize.level) as usize
                | global!(basic_globals.user_compare_fci.size)
                | global!(file_globals.user_stream_current_filename) as usize
                | global!(core_globals.in_user_include) as usize
                | global!(file_globals.pclose_wait) as usize
        };
        words != 0 || Self::own_anything() || blocks_fibers()
    }

    #[inline(always)]
    fn own_anything() -> bool {
        // SAFETY: rule 1.
        let words = unsafe {
            let headers =
                cfg_select! { php84 => global!(basic_globals.last_http_headers.u1.type_info) as usize, _ => 0 };
            headers
                | global!(file_globals.wrapper_errors) as usize
                | eg!(user_error_handlers.elements) as usize
                | global!(core_globals.last_error_message) as usize
        };
        words != 0 || output::may_have_own_buffers()
    }

    pub fn take() -> Self {
        let buffers = Some(OwnBuffers::take());
        let mut fiber_blocks = 0;
        // SAFETY: rule 1; `restore` blocks again as often as we unblock here.
        let line_override = unsafe {
            while blocks_fibers() {
                sys::zend_fiber_switch_unblock();
                fiber_blocks += 1;
            }
            mem::replace(&mut eg!(lineno_override), -1)
        };
        let (in_flight, owned, last_error) = (InFlight::take(), Owned::take(), LastError::take());
        Self { in_flight, owned, last_error, buffers, line_override, fiber_blocks }
    }

    pub fn restore(self) {
        self.in_flight.write();
        self.owned.write();
        self.last_error.write();
        // SAFETY: rule 1.
        unsafe {
            eg!(lineno_override) = self.line_override;
            (0..self.fiber_blocks).for_each(|_| sys::zend_fiber_switch_block());
        }
        self.buffers.or_else(|| output::PARKED.take()).into_iter().for_each(OwnBuffers::restore);
    }

    /// For the main script, whose buffers a coroutine may have to end.
    pub fn with_buffers_parked(mut self) -> Self {
        output::PARKED.set(self.buffers.take());
        self
    }

    /// Carries on from a coroutine that died of a fatal error: its error, and the output that shows it.
    pub fn adopt_fatal(self) {
        if !self.last_error.message.is_null() {
            LastError::take().release();
            self.last_error.write();
        }
        self.buffers.into_iter().for_each(OwnBuffers::restore);
    }
}

/// Before 8.4 the engine forbids Fiber switches inside any destructor, with a counter that all coroutines share.
#[inline(always)]
fn blocks_fibers() -> bool {
    // SAFETY: rule 1.
    cfg!(not(php84)) && unsafe { sys::zend_fiber_switch_blocked() }
}

/// What a coroutine takes over from its spawner: the error handler and the level of reporting.
pub struct Inheritance {
    handler: Value,
    handler_mask: i32,
    error_reporting: i32,
}

impl Default for Inheritance {
    #[inline(always)]
    fn default() -> Self {
        Self { handler: Value::UNDEF, handler_mask: 0, error_reporting: 0 }
    }
}

impl Inheritance {
    #[inline(always)]
    pub fn capture() -> Self {
        // SAFETY: rule 1.
        let (handler, handler_mask, level) = unsafe {
            let handler = Value::view(&raw const eg!(user_error_handler)).clone();
            (handler, eg!(user_error_handler_error_reporting), eg!(error_reporting))
        };
        // Only fatal bits are left inside `@`, and the setting still has the level from outside it.
        let maybe_silenced = level & !(sys::E_FATAL_ERRORS as i32) == 0;
        Self {
            handler,
            handler_mask,
            error_reporting: if maybe_silenced { engine::configured_error_reporting() } else { level },
        }
    }

    /// The current error handler must have been released, or saved.
    #[inline(always)]
    pub fn install(self) {
        // SAFETY: rule 1; the engine takes over the handler's count.
        unsafe {
            (eg!(user_error_handler_error_reporting), eg!(error_reporting)) = (self.handler_mask, self.error_reporting);
            self.handler.move_to(&raw mut eg!(user_error_handler));
        }
    }
}

/// Flushes the ending coroutine's output buffers.
#[inline(always)]
pub fn flush_own_output() {
    if output::may_have_own_buffers() {
        output::end_own_buffers();
    }
}

/// Releases what the ending coroutine left in the engine. Destructors may run, and may leave more.
#[inline(always)]
pub fn release_own_state() {
    // SAFETY: rule 1.
    while RareState::own_anything() || unsafe { !Value::view(&raw const eg!(user_error_handler)).is_undef() } {
        release_own_state_once();
    }
}

fn release_own_state_once() {
    flush_own_output();
    // SAFETY: rule 1; each value leaves the engine before it is released.
    unsafe {
        let handler = mem::replace(&mut *(&raw mut eg!(user_error_handler)).cast::<Value>(), Value::UNDEF);
        if RareState::own_anything() {
            LastError::take().release();
            let owned = Owned::take();
            #[cfg(php84)]
            drop(ptr::read(Value::view(&owned.http_headers)));
            if !owned.wrapper_errors.is_null() {
                sys::zend_hash_destroy(owned.wrapper_errors);
                sys::true_async_free(owned.wrapper_errors.cast());
            }
            (0..owned.handlers_top as usize).for_each(|index| drop(owned.handlers.cast::<Value>().add(index).read()));
            let blocks = [owned.handlers, owned.masks].into_iter().filter(|block| !block.is_null());
            blocks.for_each(|block| sys::true_async_free(block.cast()));
        }
        drop(handler);
    }
}

/// The engine's view of one of our stacks. Profilers and debuggers know it as a Fiber's context.
#[derive(Default)]
pub struct StackContext(sys::zend_fiber_context);

impl StackContext {
    /// Points the registers at an empty VM stack in `annex`, with a nameless bottom frame.
    ///
    /// # Safety
    /// We must be running on `native`. `self` and `annex` must stay in place while that stack is in use.
    pub unsafe fn begin(&mut self, native: Range<usize>, annex: Range<usize>) {
        let page = annex.start as sys::zend_vm_stack;
        let frame =
            (annex.start + size_of::<sys::_zend_vm_stack>().next_multiple_of(16)) as *mut sys::zend_execute_data;
        self.0.status = sys::ZEND_FIBER_STATUS_RUNNING;
        // SAFETY: the annex is ours. The engine frees a page only when it empties, which the bottom frame prevents.
        unsafe {
            page.write(sys::_zend_vm_stack { top: frame.cast(), end: annex.end as *mut _, prev: ptr::null_mut() });
            frame.write(sys::zend_execute_data { func: (&raw const *NAMELESS).cast_mut(), ..Default::default() });
            let registers = VmRegisters {
                stack_top: (frame.add(1) as usize).next_multiple_of(16) as *mut _,
                stack_end: annex.end as *mut _,
                stack: page,
                page_size: VM_PAGE_SIZE,
                frame,
                fiber_context: &mut self.0,
                #[cfg(php83)]
                native_base: native.end as *mut _,
                #[cfg(php83)]
                native_limit: match eg!(max_allowed_stack_size) {
                    -1 => ptr::null_mut(),
                    _ => (native.start + (eg!(reserved_stack_size) as usize).min(native.len() / 2)) as *mut _,
                },
                ..mem::zeroed()
            };
            _ = native;
            registers.write();
            sys::zend_observer_fiber_init_notify(&mut self.0);
        }
    }

    /// Tells observers that this stack is gone. It must have been left.
    pub fn end(&mut self) {
        self.0.status = sys::ZEND_FIBER_STATUS_DEAD;
        // SAFETY: observers were told of this context in `begin`.
        unsafe { sys::zend_observer_fiber_destroy_notify(&mut self.0) };
    }

    /// After a fatal error on this stack: ends its observed calls and frees its VM pages, which may be what filled
    /// the memory.
    ///
    /// # Safety
    /// The frames on the current VM stack must never run again.
    pub unsafe fn abandon(&mut self) {
        // SAFETY: every page but the first came from the engine's allocator.
        unsafe {
            sys::zend_observer_fcall_end_all();
            eg!(current_fiber_context) = &mut self.0;
            while eg!(active_fiber).is_null() && !(*eg!(vm_stack)).prev.is_null() {
                let page = mem::replace(&mut eg!(vm_stack), (*eg!(vm_stack)).prev);
                sys::true_async_free(page.cast());
            }
        }
    }
}

/// The context that coroutines switch through, as far as observers are concerned.
#[derive(Clone, Copy)]
pub struct Hub(*mut sys::zend_fiber_context);

impl Hub {
    pub fn current() -> Self {
        // SAFETY: rule 1.
        Self(unsafe { eg!(current_fiber_context) })
    }

    /// Call on the stack that is being left.
    pub fn report_leaving(self) {
        // SAFETY: both contexts are live: ours is current, and the hub is that of the main script, which waits.
        unsafe { sys::zend_observer_fiber_switch_notify(eg!(current_fiber_context), self.0) }
    }

    /// The first arrival on a stack. Xdebug learns of a context only from this status, and needs a file name.
    pub fn report_start(self) {
        // SAFETY: as above.
        unsafe {
            ((*eg!(current_fiber_context)).status, eg!(filename_override)) =
                (sys::ZEND_FIBER_STATUS_INIT, sys::zend_empty_string);
            self.report_arrival();
            ((*eg!(current_fiber_context)).status, eg!(filename_override)) =
                (sys::ZEND_FIBER_STATUS_RUNNING, ptr::null_mut());
        }
    }

    /// Call once the registers are restored.
    pub fn report_arrival(self) {
        // SAFETY: as above.
        unsafe { sys::zend_observer_fiber_switch_notify(self.0, eg!(current_fiber_context)) }
    }
}
