//! The stream functions that need more than their operations can give.

use super::{bulk, sharing};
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
static PCLOSE: Original<Handler> = Original::new();
static PROC_CLOSE: Original<Handler> = Original::new();
static POPEN: Original<Handler> = Original::new();
static APPEND_FILTER: Original<Handler> = Original::new();
static PREPEND_FILTER: Original<Handler> = Original::new();
static REMOVE_FILTER: Original<Handler> = Original::new();

pub fn install() {
    for alias in ["fclose", "gzclose", "bzclose"] {
        FCLOSE.replace_function(alias, handler!(fclose));
    }
    PCLOSE.replace_function("pclose", handler!(pclose));
    PROC_CLOSE.replace_function("proc_close", handler!(proc_close));
    POPEN.replace_function("popen", handler!(popen));
    APPEND_FILTER.replace_function("stream_filter_append", handler!(|call| add_filter(call, APPEND_FILTER.get())));
    PREPEND_FILTER.replace_function("stream_filter_prepend", handler!(|call| add_filter(call, PREPEND_FILTER.get())));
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
        let is_fread = GATHERERS[WHICH] == "fread";
        is_fread.then(|| bulk::bypass_buffer(Frame::from_raw(frame).arguments()));
        GATHER[WHICH].get()(frame, result);
        is_fread.then(bulk::restore_buffer);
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

/// Returns false if PHP may close it.
fn close_if_in_use(stream: Stream) -> bool {
    let is_lent = || stream.is_lent_as_file() && libraries::may_hold_files();
    runtime::is_started() && (sharing::close_if_in_use(stream) || is_lent().then(|| stream.retire(false)).is_some())
}

fn fclose(call: &Call) -> Result<Value> {
    let closable = Stream::from_value(call.value(0)).filter(|stream| !stream.has_flag(sys::PHP_STREAM_FLAG_NO_FCLOSE));
    if closable.is_some_and(close_if_in_use) { Ok(true.into()) } else { call.forward(FCLOSE.get()) }
}

/// A stream's own `close` lets its waiters leave first, but only if we see it and can switch.
fn close_early(stream: Stream) -> bool {
    (stream.is_lent_as_file() || !runtime::can_switch() || !super::is_patched(stream)) && close_if_in_use(stream)
}

fn pclose(call: &Call) -> Result<Value> {
    if Stream::from_value(call.value(0)).is_some_and(close_early) {
        Ok((-1i64).into())
    } else {
        call.forward(PCLOSE.get())
    }
}

fn proc_close(call: &Call) -> Result<Value> {
    runtime::is_started().then(|| Stream::take_pipes(call.value(0), close_early));
    call.forward(PROC_CLOSE.get())
}

/// glibc keeps its pipes from its own later commands, but could not keep them from ours.
fn popen(call: &Call) -> Result<Value> {
    let pipe = call.forward(POPEN.get())?;
    // SAFETY: this command takes a number.
    Stream::from_value(&pipe)
        .and_then(Stream::plain_descriptor)
        .map(|fd| unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) });
    Ok(pipe)
}

/// The waiting read has already decided whether to pass its bytes through filters.
fn remove_filter(call: &Call) -> Result<Value> {
    let filtered = Stream::filtered_by(call.value(0));
    if filtered.is_some_and(|(stream, is_on_input)| is_on_input && sharing::has_reader(stream)) {
        return Err(errors::new(
            &errors::INPUT_OUTPUT,
            "Cannot remove a filter while another coroutine is reading through it",
        ));
    }
    // The flush may wait, and the caller holds only the filter.
    let _stream = filtered.map(|(stream, _)| stream.resource());
    call.forward(REMOVE_FILTER.get())
}

fn add_filter(call: &Call, original: Handler) -> Result<Value> {
    let is_on_input = call.value(2).as_int() != Some(sys::PHP_STREAM_FILTER_WRITE.into());
    if is_on_input && Stream::from_value(call.value(0)).is_some_and(sharing::has_reader) {
        return Err(errors::new(&errors::INPUT_OUTPUT, "Cannot add a filter while another coroutine is reading"));
    }
    call.forward(original)
}
