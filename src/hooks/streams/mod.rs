//! Socket streams. Their tables of operations are patched in place, because a table's address tells PHP what kind of
//! socket it has.

mod accept;
mod sharing;
mod transfer;

use std::{
    cell::{Cell, RefCell},
    ffi::{c_char, c_int, c_void},
};

pub use sharing::{Woken, forget, reset, wait_inside_operation};

use super::poll;
use crate::{
    handler, runtime,
    zend::{
        Call, Handler, PhpThread, Result, Value, contain,
        patch::{self, Original},
        stream::{self, CloseOp, OptionOp, ReadOp, Socket, Stream, WriteOp},
        sys,
    },
};

/// Plain TCP, OpenSSL's TCP, UDP, Unix, Unix datagram, and sockets made from a descriptor.
const MOST_TABLES: usize = 6;

static ORIGINALS: PhpThread<[Cell<Option<sys::php_stream_ops>>; MOST_TABLES]> =
    PhpThread::new([const { Cell::new(None) }; MOST_TABLES]);
static PATCHED: PhpThread<RefCell<Vec<*const sys::php_stream_ops>>> = PhpThread::new(RefCell::new(Vec::new()));
static CLOSE_PLAIN: Original<CloseOp> = Original::new();
static FCLOSE: Original<Handler> = Original::new();

pub fn install_functions() {
    for alias in ["fclose", "gzclose", "bzclose"] {
        FCLOSE.replace_function(alias, handler!(fclose));
    }
}

pub fn install_tables() {
    /// Each table gets functions of its own: OpenSSL's calls the plain one's with its own stream.
    const fn wrappers<const TABLE: usize>() -> (ReadOp, WriteOp, CloseOp, OptionOp) {
        (read::<TABLE>, write::<TABLE>, close::<TABLE>, set_option::<TABLE>)
    }
    let all = [wrappers::<0>(), wrappers::<1>(), wrappers::<2>(), wrappers::<3>(), wrappers::<4>(), wrappers::<5>()];
    let tables = stream::socket_tables();
    PATCHED
        .replace(tables.iter().map(|table| table.cast_const()).chain([&raw const sys::php_stream_stdio_ops]).collect());
    for ((table, original), (read, write, close, set_option)) in tables.into_iter().zip(&*ORIGINALS).zip(all) {
        // SAFETY: the tables are statics of the engine or of an extension, and the types match.
        unsafe {
            original.set(Some(*table));
            patch::overwrite((&raw mut (*table).close).cast(), close as usize);
            patch::overwrite((&raw mut (*table).read).cast(), read as usize);
            patch::overwrite((&raw mut (*table).write).cast(), write as usize);
            patch::overwrite((&raw mut (*table).set_option).cast(), set_option as usize);
        }
    }
    // SAFETY: this table is a writable static.
    unsafe { CLOSE_PLAIN.replace(&raw mut sys::php_stream_stdio_ops.close, close_plain) };
}

/// Whether we get to see the stream being closed.
fn is_patched(stream: Stream) -> bool {
    PATCHED.borrow().contains(&stream.table())
}

#[inline(always)]
fn original<F>(table: usize, pick: impl FnOnce(sys::php_stream_ops) -> Option<F>) -> F {
    ORIGINALS[table].get().and_then(pick).expect("socket tables have every operation that we wrap")
}

unsafe extern "C" fn read<const TABLE: usize>(
    stream: *mut sys::php_stream,
    buffer: *mut c_char,
    length: usize,
) -> isize {
    // SAFETY: the engine passes a live socket stream, and a buffer of that length.
    contain(|| unsafe {
        let original = original(TABLE, |ops| ops.read);
        match Socket::from_raw(stream).filter(|_| runtime::is_started()) {
            Some(socket) => transfer::read(socket, buffer, length, original),
            None => original(stream, buffer, length),
        }
    })
}

unsafe extern "C" fn write<const TABLE: usize>(
    stream: *mut sys::php_stream,
    buffer: *const c_char,
    length: usize,
) -> isize {
    // SAFETY: as in `read`.
    contain(|| unsafe {
        let original = original(TABLE, |ops| ops.write);
        match Socket::from_raw(stream).filter(|_| runtime::is_started() && length > 0) {
            Some(socket) => transfer::write(socket, std::slice::from_raw_parts(buffer.cast(), length), original),
            None => original(stream, buffer, length),
        }
    })
}

unsafe extern "C" fn close<const TABLE: usize>(stream: *mut sys::php_stream, close_descriptor: c_int) -> c_int {
    // SAFETY: the engine passes a live socket stream.
    contain(|| unsafe {
        sharing::before_free(Stream::from_raw(stream), Socket::from_raw(stream).map(Socket::fd));
        original(TABLE, |ops| ops.close)(stream, close_descriptor)
    })
}

unsafe extern "C" fn close_plain(stream: *mut sys::php_stream, close_descriptor: c_int) -> c_int {
    // SAFETY: the engine passes a live plain stream.
    contain(|| unsafe {
        if runtime::is_started() {
            sharing::before_free(Stream::from_raw(stream), Stream::from_raw(stream).plain_descriptor());
        }
        CLOSE_PLAIN.get()(stream, close_descriptor)
    })
}

unsafe extern "C" fn set_option<const TABLE: usize>(
    stream: *mut sys::php_stream,
    option: c_int,
    value: c_int,
    data: *mut c_void,
) -> c_int {
    // SAFETY: the engine passes a live socket stream, and data of the type that the option calls for.
    contain(|| unsafe {
        let original = original(TABLE, |ops| ops.set_option);
        let forward = || original(stream, option, value, data);
        if !runtime::is_started() {
            return forward();
        }
        let is_polite = runtime::would_block_others();
        match (option as u32, Socket::from_raw(stream)) {
            (sys::PHP_STREAM_OPTION_CHECK_LIVENESS, Some(socket)) if sharing::is_closed_to_caller(socket.0) => {
                sys::PHP_STREAM_OPTION_RETURN_ERR
            }
            (sys::PHP_STREAM_OPTION_READ_TIMEOUT, Some(socket)) => {
                sharing::of(socket.0).has_own_timeout.set(true);
                forward()
            }
            (sys::PHP_STREAM_OPTION_CRYPTO_API, _) => poll::permitting(Stream::from_raw(stream), forward),
            (sys::PHP_STREAM_OPTION_XPORT_API, socket) => {
                let request = data.cast::<sys::php_stream_xport_param>();
                match ((*request).op, socket) {
                    (sys::STREAM_XPORT_OP_CONNECT, _) => return poll::permitting(Stream::from_raw(stream), forward),
                    (sys::STREAM_XPORT_OP_ACCEPT, Some(socket)) if is_polite => {
                        accept::accept(socket, request, forward)
                    }
                    (sys::STREAM_XPORT_OP_RECV, Some(socket)) if is_polite && socket.is_blocking() => {
                        transfer::receive_from(socket, &mut *request);
                    }
                    (sys::STREAM_XPORT_OP_SEND, Some(socket)) if is_polite && socket.is_blocking() => {
                        transfer::send_to(socket, &mut *request);
                    }
                    _ => return forward(),
                }
                sys::PHP_STREAM_OPTION_RETURN_OK as c_int
            }
            _ => forward(),
        }
    })
}

fn fclose(call: &Call) -> Result<Value> {
    let closable = Stream::from_value(call.value(0))
        .filter(|stream| runtime::is_started() && !stream.has_flag(sys::PHP_STREAM_FLAG_NO_FCLOSE));
    if closable.is_some_and(sharing::close_if_in_use) { Ok(true.into()) } else { call.forward(FCLOSE.get()) }
}
