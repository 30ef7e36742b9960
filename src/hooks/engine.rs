//! The places in the engine where a switch is impossible, and the end of the main script.

use crate::{
    handler,
    runtime::{self, request},
    zend::{
        Call, Handler, Result, Value,
        entry_points::{self, Listener},
        output,
        patch::Original,
    },
};

pub struct Runtime;

impl Listener for Runtime {
    #[inline(always)]
    fn without_switching<R>(activity: &'static str, section: impl FnOnce() -> R) -> R {
        runtime::without_switching(activity, section)
    }

    fn script_starts() {
        output::share_current_buffers_once();
    }

    fn script_ended(from_file: bool) {
        request::script_ended(from_file);
    }

    fn mutes_warnings() -> bool {
        runtime::is_started() && runtime::is_interrupted()
    }

    fn fatal_error() {
        request::note_fatal_error();
    }

    fn before_forced_close() {
        request::before_forced_close();
    }
}

static SET_SIGNAL: Original<Handler> = Original::new();

pub fn install() {
    SET_SIGNAL.replace_function("pcntl_signal", handler!(set_signal));
    entry_points::install::<Runtime>();
}

fn set_signal(call: &Call) -> Result<Value> {
    let is_set = call.forward(SET_SIGNAL.get())?;
    let signal = call.value(0).as_int().filter(|_| is_set.is_truthy());
    runtime::signals::note_new_action(signal.map(|signal| signal as i32));
    Ok(is_set)
}
