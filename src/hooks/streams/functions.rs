//! The stream functions that need more than their operations can give.

use super::sharing;
use crate::{
    handler,
    hooks::libraries,
    runtime::{self, errors},
    zend::{Call, Frame, Handler, Result, Value, contain, exception, patch::Original, stream::Stream, sys},
};

/// Functions that take bytes out of PHP's buffer before they wait for more.
const GATHERERS: [&str; 3] = ["fgets", "fread", "stream_get_contents"];

static GATHER: [Original<Handler>; 3] = [const { Original::new() }; 3];
static FCLOSE: Original<Handler> = Original::new();
static REMOVE_FILTER: Original<Handler> = Original::new();

pub fn install() {
    for alias in ["fclose", "gzclose", "bzclose"] {
        FCLOSE.replace_function(alias, handler!(fclose));
    }
    REMOVE_FILTER.replace_function("stream_filter_remove", handler!(remove_filter));
    let wrappers: [Handler; 3] = [gather::<0>, gather::<1>, gather::<2>];
    GATHER
        .iter()
        .zip(GATHERERS)
        .zip(wrappers)
        .for_each(|((original, name), wrapper)| original.replace_function(name, wrapper));
}

/// An interrupted call returns what it has gathered, and the engine drops that. It goes back into the stream.
unsafe extern "C" fn gather<const WHICH: usize>(frame: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the original gets the engine's own arguments, and leaves a value in `result`.
    unsafe {
        GATHER[WHICH].get()(frame, result);
        if exception::is_pending() && runtime::is_started() {
            contain(|| {
                let stream = Frame::from_raw(frame)
                    .arguments()
                    .first()
                    .and_then(Stream::from_value)
                    .filter(|_| runtime::is_interrupted());
                if let Some((stream, gathered)) = stream.zip(Value::view(result).as_text()) {
                    stream.unread(gathered.as_bytes());
                    sharing::set_aside_reply(stream);
                }
            });
        }
    }
}

fn fclose(call: &Call) -> Result<Value> {
    let closable = Stream::from_value(call.value(0))
        .filter(|stream| runtime::is_started() && !stream.has_flag(sys::PHP_STREAM_FLAG_NO_FCLOSE));
    match closable {
        Some(stream) if sharing::close_if_in_use(stream) => Ok(true.into()),
        Some(stream) if stream.is_lent_as_file() && libraries::may_hold_files() => {
            Ok((stream.retire(false), true).1.into())
        }
        _ => call.forward(FCLOSE.get()),
    }
}

/// The waiting read has already decided to pass its bytes through the filters.
fn remove_filter(call: &Call) -> Result<Value> {
    if Stream::filtered_on_reading_by(call.value(0)).is_some_and(sharing::has_reader) {
        return Err(errors::new(
            &errors::INPUT_OUTPUT,
            "Cannot remove a filter while another coroutine is reading through it",
        ));
    }
    call.forward(REMOVE_FILTER.get())
}
