//! `Fiber::getCurrent()` is null in a coroutine, because a library that sees a Fiber may suspend it.

use crate::{
    handler,
    runtime::{self, Coroutine},
    zend::{Call, Class, Frame, Handler, Result, Value, patch::Original},
};

/// Classes that use the current Fiber only as a key for per-task state. They get one for each coroutine.
const KEY_USERS: [&[u8]; 1] = [b"Monolog\\Logger"];

static GET_CURRENT: Original<Handler> = Original::new();

pub fn install() {
    GET_CURRENT.replace_method(Class::fiber(), "getcurrent", handler!(get_current));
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
