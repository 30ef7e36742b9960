//! Settings and states of the engine as a whole.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{ffi::CStr, time::Duration};

use super::{Class, Text, Value, class::find_pointer, sys};

/// Jumps to the nearest fatal-error handler on the current stack.
pub fn bail_out() -> ! {
    // SAFETY: rule 4; each of our stacks has a handler of its own.
    unsafe { sys::_zend_bailout(c"true_async".as_ptr(), 0) }
}

/// Whether the engine has bailed out in this request, as it does for a fatal error or a client that has gone.
#[inline(always)]
pub fn has_bailed_out() -> bool {
    // SAFETY: rule 1.
    unsafe { global!(compiler_globals.unclean_shutdown) }
}

/// Whether the engine is in code that keeps its state in globals which a switch does not save.
#[inline(always)]
pub fn forbids_switching() -> bool {
    // SAFETY: rule 1.
    unsafe {
        global!(compiler_globals.in_compilation)
            | global!(core_globals.in_error_log)
            | super::output::is_handler_running()
    }
}

/// An older `serialize()` marks the arrays that it is inside, and a second call would write them as null.
#[inline(always)]
pub fn has_marked_arrays() -> bool {
    // SAFETY: rule 1.
    cfg!(not(php85)) && unsafe { global!(basic_globals.serialize.level) } != 0
}

pub fn is_in_fiber() -> bool {
    // SAFETY: rule 1.
    unsafe { !eg!(active_fiber).is_null() }
}

/// Whether the script has ended and shutdown functions or destructors are running.
pub fn is_shutting_down() -> bool {
    // SAFETY: rule 1.
    unsafe { u32::from(eg!(flags)) & sys::EG_FLAGS_IN_SHUTDOWN != 0 }
}

pub fn exit_status() -> i32 {
    // SAFETY: rule 1.
    unsafe { eg!(exit_status) }
}

pub fn set_exit_status(status: i32) {
    // SAFETY: rule 1.
    unsafe { eg!(exit_status) = status };
}

pub fn is_cli() -> bool {
    // SAFETY: the SAPI has a static name.
    matches!(unsafe { CStr::from_ptr(global!(sapi_module.name)) }.to_bytes(), b"cli" | b"phpdbg" | b"embed")
}

/// `max_execution_time`, unless it is off.
pub fn time_limit() -> Option<Duration> {
    // SAFETY: rule 1.
    u64::try_from(unsafe { eg!(timeout_seconds) }).ok().filter(|&seconds| seconds > 0).map(Duration::from_secs)
}

#[allow(clippy::unnecessary_cast, reason = "its type differs between versions of PHP")]
pub fn fiber_stack_size() -> usize {
    // SAFETY: rule 1.
    unsafe { eg!(fiber_stack_size) as usize }
}

/// Whether `bytes` more would stay within `memory_limit`.
pub fn has_memory_for(bytes: usize) -> bool {
    // SAFETY: rule 1.
    unsafe { sys::zend_memory_usage(false) + bytes <= memory_limit() }
}

/// A limit of -1 reads as the largest size.
pub fn memory_limit() -> usize {
    // SAFETY: rule 1.
    unsafe { global!(core_globals.memory_limit) as usize }
}

/// What `gc_mem_caches()` does.
pub fn return_free_pages() {
    // SAFETY: rule 1.
    unsafe { sys::zend_mm_gc(sys::zend_mm_get_heap()) };
}

/// The text of an ini setting, if it has one.
pub fn setting(name: &str) -> Option<Text> {
    // SAFETY: rule 1; the table holds ini entries.
    unsafe { Text::share(find_pointer::<sys::zend_ini_entry>(eg!(ini_directives), name)?.as_ref().value) }
}

pub fn parse_seconds(text: &Text) -> Option<Duration> {
    Duration::try_from_secs_f64(str::from_utf8(text.as_bytes()).ok()?.trim().parse().ok()?).ok()
}

/// A setting in seconds, unless it is 0, which means no limit.
pub fn limit_setting(name: &str) -> Option<Duration> {
    setting(name).as_ref().and_then(parse_seconds).filter(|limit| !limit.is_zero())
}

pub fn is_enabled(name: &str) -> bool {
    // SAFETY: the engine only reads the string.
    setting(name).is_some_and(|text| unsafe { sys::zend_ini_parse_bool(text.as_ptr()) })
}

#[cold]
pub(super) fn configured_error_reporting() -> i32 {
    // SAFETY: PHP strings are terminated.
    setting("error_reporting").map_or(sys::E_ALL as i32, |text| unsafe { libc::atoi(text.as_bytes().as_ptr().cast()) })
}

/// Whether a profiler or debugger may be following calls and Fiber switches.
pub fn has_observers() -> bool {
    // SAFETY: rule 1.
    unsafe {
        let opcache = !sys::zend_get_extension(c"Zend OPcache".as_ptr()).is_null();
        observes_calls() || global!(zend_extensions.count) > usize::from(opcache)
    }
}

pub(super) fn observes_calls() -> bool {
    // SAFETY: rule 1.
    unsafe { sys::zend_observer_fcall_op_array_extension != -1 }
}

/// Whether a signal or the time limit wants the VM's attention.
#[inline(always)]
pub fn has_interrupt() -> bool {
    // SAFETY: the flag is one byte, which signal handlers write.
    unsafe { (&raw const eg!(vm_interrupt)).cast::<u8>().read_volatile() != 0 }
}

/// Lets another thread raise that flag.
pub fn interrupter() -> impl Fn() + Send {
    // SAFETY: the flag is an atomic byte in a static of the engine.
    let flag = unsafe { AtomicBool::from_ptr((&raw mut eg!(vm_interrupt)).cast()) };
    || flag.store(true, Ordering::SeqCst)
}

/// Lets the engine deal with the interrupt, which it does around any call. Only it knows every cause: besides signals
/// and the time limit, some releases deliver `memory_limit` this way.
pub fn serve_interrupt() {
    let function_handler = (&raw const sys::zend_pass_function).cast_mut().cast();
    let mut cache = sys::zend_fcall_info_cache { function_handler, ..Default::default() };
    // SAFETY: that function is a static of the engine's, and does nothing. The flag is as above.
    Value::receive(|retval| unsafe {
        let mut call = sys::zend_fcall_info { size: size_of::<sys::zend_fcall_info>(), retval, ..Default::default() };
        // After a fatal error the engine may refuse, and would leave the flag up for ever.
        if sys::zend_call_function(&mut call, &mut cache) != sys::SUCCESS {
            (&raw mut eg!(vm_interrupt)).cast::<u8>().write_volatile(0);
        }
    });
}

/// Adds a static method of ours to the request's shutdown functions.
pub fn call_at_shutdown(class: Class, method: &str) {
    let mut entry = sys::php_shutdown_function_entry::default();
    entry.fci_cache.function_handler = class.method(method).expect("a method of ours").as_ptr();
    entry.fci_cache.called_scope = class.as_ptr();
    #[cfg(not(php85))]
    {
        entry.fci.size = size_of::<sys::zend_fcall_info>();
    }
    // SAFETY: the engine copies the entry, which owns nothing.
    unsafe { sys::append_user_shutdown_function(&mut entry) };
}

/// Runs `body` as if no PHP code were on the stack, so that what it reports has no misleading place.
pub fn without_frames<R>(body: impl FnOnce() -> R) -> R {
    // SAFETY: rule 1; the frame is put back.
    unsafe {
        let frame = std::mem::replace(&mut eg!(current_execute_data), std::ptr::null_mut());
        let result = body();
        eg!(current_execute_data) = frame;
        result
    }
}

/// `sigaction`, through the engine's own table of handlers. Returns the earlier action.
pub fn signal_action(signal: i32, action: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: each is null or points at a `sigaction`, for which all zeros is valid.
    unsafe {
        let mut earlier: libc::sigaction = std::mem::zeroed();
        sys::true_async_sigaction(
            signal,
            action.map_or(std::ptr::null(), std::ptr::from_ref).cast(),
            (&raw mut earlier).cast(),
        );
        earlier
    }
}

/// `path` must have no NUL byte.
pub fn is_within_open_basedir(path: &Text) -> bool {
    // SAFETY: PHP strings are terminated.
    unsafe { sys::php_check_open_basedir_ex(path.as_bytes().as_ptr().cast(), 0) == 0 }
}
