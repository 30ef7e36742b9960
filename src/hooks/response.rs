//! The end of a web response while coroutines run: the client goes away, or a coroutine finishes the request.

use std::ffi::{c_char, c_void};

use crate::{
    handler, runtime,
    zend::{Handler, exception, output, patch::Original, sys},
};

static WRITE: Original<unsafe extern "C" fn(*const c_char, usize) -> usize> = Original::new();
static FLUSH: Original<unsafe extern "C" fn(*mut c_void)> = Original::new();
static FINISH: Original<Handler> = Original::new();

pub fn install() {
    FINISH.replace_function(
        "fastcgi_finish_request",
        handler!(|call| {
            output::end_parked_buffers();
            call.forward(FINISH.get())
        }),
    );
    // SAFETY: the SAPI's table is a writable static.
    unsafe {
        WRITE.replace(&raw mut sys::sapi_module.ub_write, write);
        FLUSH.replace(&raw mut sys::sapi_module.flush, flush);
    }
}

/// PHP's answer to a lost client is a bailout, which from a coroutine would skip the cleanup of all the others.
fn exit_if_aborted<R>(send: impl FnOnce() -> R) -> R {
    if !runtime::is_started() || runtime::is_main() {
        return send();
    }
    let (result, is_aborted) = output::catching_abort(send);
    if is_aborted && !exception::is_pending() {
        exception::throw(exception::unwind_exit());
    }
    result
}

unsafe extern "C" fn write(bytes: *const c_char, length: usize) -> usize {
    // SAFETY: the original gets the engine's own arguments.
    exit_if_aborted(|| unsafe { WRITE.get()(bytes, length) })
}

unsafe extern "C" fn flush(context: *mut c_void) {
    // SAFETY: as above.
    exit_if_aborted(|| unsafe { FLUSH.get()(context) });
}
