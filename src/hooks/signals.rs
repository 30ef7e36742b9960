//! Living beside pcntl's signal handlers.

use std::ffi::c_int;

use crate::{
    handler,
    reactor::signals::raw_action,
    runtime,
    zend::{Call, Handler, Result, Value, annotation::BuiltIn, patch::Original},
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

/// We cannot tell which signal came, only whether any handler was set up to cut system calls short.
pub fn interrupt_calls() -> bool {
    let Some(handler_of) = BuiltIn::function("pcntl_signal_get_handler") else { return false };
    (1..32).any(|signal: c_int| {
        raw_action(signal, None).sa_flags & libc::SA_RESTART == 0
            && handler_of.call(&[i64::from(signal).into()]).is_ok_and(|handler| handler.as_int().is_none())
    })
}
