//! Living beside pcntl's signal handlers.

use crate::{
    handler, runtime,
    zend::{Call, Handler, Result, Value, patch::Original},
};

static SET_SIGNAL: Original<Handler> = Original::new();

pub fn install() {
    SET_SIGNAL.replace_function("pcntl_signal", handler!(set_signal));
}

fn set_signal(call: &Call) -> Result<Value> {
    let is_set = call.forward(SET_SIGNAL.get())?;
    let signal = call.value(0).as_int().filter(|_| is_set.is_truthy());
    runtime::signals::note_new_action(signal.map(|signal| signal as i32));
    Ok(is_set)
}
