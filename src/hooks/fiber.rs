//! Native Fibers. `Fiber::getCurrent()` is null in a coroutine, because a library that sees a Fiber may suspend it.

use crate::{
    handler,
    runtime::{self, Coroutine},
    zend::{Call, Class, Frame, Handler, Result, Value, patch::Original, sys},
};

/// Classes that use the current Fiber only as a key for per-task state. They get one for each coroutine.
const KEY_USERS: [&[u8]; 1] = [b"Monolog\\Logger"];

static GET_CURRENT: Original<Handler> = Original::new();
static RESUME: [Original<Handler>; 3] = [const { Original::new() }; 3];

pub fn install() {
    GET_CURRENT.replace_method(Class::fiber(), "getcurrent", handler!(get_current));
    let resumers: [(_, Handler); 3] = [("start", resume::<0>), ("resume", resume::<1>), ("throw", resume::<2>)];
    for (original, (name, handler)) in RESUME.iter().zip(resumers) {
        original.replace_method(Class::fiber(), name, handler);
    }
}

unsafe extern "C" fn resume<const METHOD: usize>(frame: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the original gets the engine's own arguments.
    runtime::keeping_sections(|| unsafe { RESUME[METHOD].get()(frame, result) });
}

fn get_current(call: &Call) -> Result<Value> {
    let fiber = call.forward(GET_CURRENT.get())?;
    let wants_key =
        || Frame::current().and_then(Frame::caller).is_some_and(|caller| KEY_USERS.contains(&caller.class_name()));
    if fiber.is_null() && !runtime::is_main() && wants_key() {
        return Coroutine::current()?.stand_in_fiber().map(Value::from);
    }
    Ok(fiber)
}
