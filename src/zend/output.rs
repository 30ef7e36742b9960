//! Output buffers: those that ini settings started are shared, and the rest belong to the coroutine that started them.

use std::{
    cell::{Cell, RefCell},
    ptr,
};

use super::{PhpThread, Text, sys};

type Buffer = *mut sys::php_output_handler;

/// The shared buffers, known by their name strings: those are held here, so no other buffer can get their addresses.
static SHARED: PhpThread<RefCell<Vec<Text>>> = PhpThread::new(RefCell::new(Vec::new()));
/// The name of the innermost shared buffer when we last looked.
static SHARED_TOP: PhpThread<Cell<*mut sys::zend_string>> = PhpThread::new(Cell::new(ptr::null_mut()));

static HAS_SHARED: PhpThread<Cell<bool>> = PhpThread::new(Cell::new(false));

fn stack() -> &'static mut [Buffer] {
    // SAFETY: rule 1; callers are done with the slice before the stack changes.
    unsafe {
        let stack = &global!(output_globals.handlers);
        if stack.top <= 0 { &mut [] } else { std::slice::from_raw_parts_mut(stack.elements.cast(), stack.top as usize) }
    }
}

fn name_of(buffer: Buffer) -> *mut sys::zend_string {
    // SAFETY: buffers on the stack are live.
    unsafe { buffer.as_ref().map_or(ptr::null_mut(), |buffer| buffer.name) }
}

/// Call before each top-level script. Only the first call of a request counts.
pub fn share_current_buffers_once() {
    if HAS_SHARED.replace(true) {
        return;
    }
    // SAFETY: a buffer's name is live.
    let names = stack().iter().filter_map(|&buffer| unsafe { Text::share(name_of(buffer)) }).collect();
    drop(SHARED.replace(names));
    shared_count();
}

pub fn forget_shared_buffers() {
    drop(SHARED.take());
    HAS_SHARED.set(false);
    SHARED_TOP.set(ptr::null_mut());
}

fn shared_count() -> usize {
    let count =
        stack().iter().zip(&*SHARED.borrow()).take_while(|&(&buffer, name)| name_of(buffer) == name.as_ptr()).count();
    SHARED_TOP.set(stack()[..count].last().map_or(ptr::null_mut(), |&buffer| name_of(buffer)));
    count
}

/// May be true once more after a shared buffer has ended.
#[inline(always)]
pub(super) fn may_have_own_buffers() -> bool {
    // SAFETY: rule 1.
    let active = unsafe { global!(output_globals.active) };
    !active.is_null() && name_of(active) != SHARED_TOP.get()
}

#[inline(always)]
pub fn is_handler_running() -> bool {
    // SAFETY: rule 1.
    unsafe { !global!(output_globals.running).is_null() }
}

/// Flushes and ends the current coroutine's buffers, also those that it may not remove.
pub(super) fn end_own_buffers() {
    while stack().len() > shared_count() {
        // SAFETY: the stack is not empty, so there is an active buffer.
        unsafe {
            (*global!(output_globals.active)).flags |= sys::PHP_OUTPUT_HANDLER_REMOVABLE as i32;
            sys::php_output_end();
        }
    }
}

/// The main script's buffers while it is suspended.
pub(super) static PARKED: PhpThread<Cell<Option<OwnBuffers>>> = PhpThread::new(Cell::new(None));

/// Flushes and ends those.
pub fn end_parked_buffers() {
    if let Some(parked) = PARKED.take() {
        let own = OwnBuffers::take();
        parked.restore();
        end_own_buffers();
        own.restore();
    }
}

/// Runs `send` so that a lost client causes no bailout. Also returns whether it would have.
pub fn catching_abort<R>(send: impl FnOnce() -> R) -> (R, bool) {
    // SAFETY: rule 1.
    unsafe {
        let is_aborted = || u32::from(global!(core_globals.connection_status) as u8) & sys::PHP_CONNECTION_ABORTED != 0;
        let (was_aborted, ignores) =
            (is_aborted(), std::mem::replace(&mut global!(core_globals.ignore_user_abort), true));
        let result = send();
        global!(core_globals.ignore_user_abort) = ignores;
        (result, is_aborted() && !was_aborted && !ignores)
    }
}

/// A suspended coroutine's buffers, innermost first.
pub(super) struct OwnBuffers(sys::zend_stack);

impl OwnBuffers {
    pub fn take() -> Self {
        let mut own = sys::zend_stack { size: size_of::<Buffer>() as i32, ..Default::default() };
        let shared = shared_count();
        // SAFETY: rule 1; each buffer is on one of the two stacks at all times.
        unsafe {
            while let Some(top) = stack()[shared..].last() {
                sys::zend_stack_push(&mut own, (&raw const *top).cast());
                sys::zend_stack_del_top(&raw mut global!(output_globals.handlers));
            }
            global!(output_globals.active) = stack().last().copied().unwrap_or(ptr::null_mut());
        }
        Self(own)
    }

    pub fn restore(mut self) {
        // SAFETY: as above. A fatal error in a handler shuts the output layer down; our buffers then stay off it.
        unsafe {
            let is_up = global!(output_globals.flags) & sys::PHP_OUTPUT_ACTIVATED as i32 != 0;
            while let Some(top) = sys::zend_stack_top(&self.0).cast::<Buffer>().as_ref().filter(|_| is_up) {
                (**top).level = stack().len() as i32;
                global!(output_globals.active) = *top;
                sys::zend_stack_push(&raw mut global!(output_globals.handlers), (&raw const *top).cast());
                sys::zend_stack_del_top(&mut self.0);
            }
            sys::zend_stack_destroy(&mut self.0);
        }
    }
}

/// Shows and logs a diagnostic as `display_errors` and `log_errors` direct.
pub fn diagnose(text: &str) {
    let Ok(text) = std::ffi::CString::new(text.replace('\0', "")) else { return };
    // SAFETY: rule 1; every string is terminated.
    unsafe {
        let display = u32::from(global!(core_globals.display_errors));
        let to_terminal = global!(core_globals.error_log).is_null() && super::engine::is_cli();
        if global!(core_globals.log_errors) && !(display != 0 && to_terminal) {
            sys::php_log_err_with_severity(text.as_ptr(), libc::LOG_WARNING);
        }
        if display == sys::PHP_DISPLAY_ERRORS_STDERR && super::engine::is_cli() {
            eprintln!("{}", text.to_string_lossy());
        } else if display != 0 && global!(core_globals.html_errors) {
            let escaped = text.to_string_lossy().replace('&', "&amp;").replace('<', "&lt;");
            let html = format!("<pre>{escaped}</pre>\n");
            sys::php_output_write(html.as_ptr().cast(), html.len());
        } else if display != 0 {
            sys::php_printf(c"\n%s\n".as_ptr(), text.as_ptr());
        }
    }
}

/// Writes to PHP's error log, and never to the page.
pub fn log(text: &str) {
    let text = std::ffi::CString::new(text.replace('\0', "")).unwrap_or_default();
    // SAFETY: rule 1; the string is terminated.
    unsafe { sys::php_log_err_with_severity(text.as_ptr(), libc::LOG_WARNING) };
}
