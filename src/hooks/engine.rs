//! The places in the engine where a switch is impossible, and the end of the main script.

use crate::{
    runtime::{self, request},
    zend::{
        entry_points::{self, Listener},
        output,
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

pub fn install() {
    entry_points::install::<Runtime>();
}
