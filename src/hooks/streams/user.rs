//! Streams of wrappers that are written in PHP. Their methods may wait, so the rules for sharing apply to them too.

use std::ffi::{c_char, c_int, c_void};

use super::{
    sharing,
    transfer::{Destination, Transfer},
};
use crate::{
    runtime,
    zend::{
        PhpThread, contain, patch,
        stream::{self, Stream},
        sys,
    },
};

static ORIGINALS: PhpThread<std::cell::OnceCell<sys::php_stream_ops>> = PhpThread::new(std::cell::OnceCell::new());

/// Defines replacements that keep the stream in memory during the original.
macro_rules! pinning {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        unsafe extern "C" fn $name(raw: *mut sys::php_stream, $($argument: $type),*) -> $result {
            // SAFETY: the original gets the engine's own arguments.
            contain(|| unsafe { pinned(Stream::from_raw(raw), || original(|ops| ops.$name)(raw, $($argument),*)) })
        }
    )*};
}

pinning! {
    write(buffer: *const c_char, length: usize) -> isize;
    flush() -> c_int;
    seek(offset: sys::zend_off_t, whence: c_int, position: *mut sys::zend_off_t) -> c_int;
    cast(kind: c_int, result: *mut *mut c_void) -> c_int;
    stat(status: *mut sys::php_stream_statbuf) -> c_int;
    set_option(option: c_int, value: c_int, data: *mut c_void) -> c_int;
}

pub fn install() {
    let table = stream::user_table();
    // SAFETY: the table is a static of the engine, and each replacement has its operation's type.
    unsafe {
        ORIGINALS.get_or_init(|| *table);
        macro_rules! replace {
            ($($name:ident)*) => { $(patch::overwrite((&raw mut (*table).$name).cast(), $name as *const () as usize);)* };
        }
        replace!(read write close flush seek cast stat set_option);
    }
}

fn original<F>(pick: impl FnOnce(&sys::php_stream_ops) -> Option<F>) -> F {
    ORIGINALS.get().and_then(pick).expect("the table has every operation that we wrap")
}

fn pinned<R>(stream: Stream, operation: impl FnOnce() -> R) -> R {
    if runtime::is_started() { sharing::pinning(stream, operation) } else { operation() }
}

unsafe extern "C" fn read(raw: *mut sys::php_stream, buffer: *mut c_char, length: usize) -> isize {
    // SAFETY: the engine passes a live stream, and a buffer of that length. The copy fits both of its ends.
    contain(|| unsafe {
        let (stream, original) = (Stream::from_raw(raw), original(|ops| ops.read));
        if !runtime::is_started() {
            return original(raw, buffer, length);
        }
        // A second reader makes PHP move its buffer before we can refuse.
        let (destination, scratch) = (Destination::new(stream, buffer, length), sys::true_async_allocate(length));
        let read = || {
            let hidden = stream.hide_buffered_input();
            let count = original(raw, scratch.cast(), length);
            stream.reveal_buffered_input(hidden);
            let (place, room) = destination.get();
            let count = count.min(room as isize);
            place.copy_from(scratch.cast(), count.max(0) as usize);
            Ok(count)
        };
        let count = sharing::pinning(stream, || {
            let transfer = Transfer::new(stream, -1, None);
            let outcome = transfer.admit_reader().and_then(|()| transfer.as_reader(read));
            outcome.unwrap_or_else(|failure| (transfer.conclude(failure), -1).1)
        });
        sys::true_async_free(scratch);
        count
    })
}

unsafe extern "C" fn close(raw: *mut sys::php_stream, close_handle: c_int) -> c_int {
    // SAFETY: the engine passes a live stream.
    contain(|| unsafe {
        sharing::before_free(Stream::from_raw(raw), None);
        original(|ops| ops.close)(raw, close_handle)
    })
}
