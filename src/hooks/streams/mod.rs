//! Streams. Their tables of operations are patched in place, because a table's address tells PHP what kind of
//! socket it has.

mod accept;
mod bulk;
mod functions;
mod liveness;
mod plain;
mod sharing;
mod socket;
mod tls;
mod transfer;
mod user;

use std::{
    cell::{Cell, RefCell},
    ffi::{c_char, c_int, c_void},
};

pub use functions::install as install_functions;
pub use sharing::{Woken, reset, wait_inside_operation};
pub use tls::note_fork;

use super::{libraries::Entry, permit};
use crate::{
    runtime,
    zend::{
        PhpThread, contain, exception, patch,
        stream::{self, CloseOp, OptionOp, ReadOp, Socket, Stream, WriteOp},
        sys,
    },
};

/// Plain TCP, OpenSSL's TCP, UDP, Unix, Unix datagram, and sockets made from a descriptor.
const MOST_TABLES: usize = 6;

static ORIGINALS: PhpThread<[Cell<Option<sys::php_stream_ops>>; MOST_TABLES]> =
    PhpThread::new([const { Cell::new(None) }; MOST_TABLES]);
static PATCHED: PhpThread<RefCell<Vec<*const sys::php_stream_ops>>> = PhpThread::new(RefCell::new(Vec::new()));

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
    plain::install();
    user::install();
}

pub fn forget() {
    sharing::forget();
    tls::forget();
}

/// Whether we get to see the stream being closed.
fn is_patched(stream: Stream) -> bool {
    PATCHED.borrow().contains(&stream.table())
}

fn as_socket(stream: Stream) -> Option<Socket> {
    let has_socket_table = is_patched(stream) && stream.table() != &raw const sys::php_stream_stdio_ops;
    // SAFETY: just checked.
    has_socket_table.then(|| unsafe { Socket::from_raw(stream.as_ptr()) })?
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
        let (length, original) = (bulk::begin_read(length), original(TABLE, |ops| ops.read));
        match Socket::from_raw(stream).filter(|_| runtime::is_started()) {
            Some(socket) => socket::read(socket, buffer, length, original),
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
            Some(socket) => match socket::write(socket, std::slice::from_raw_parts(buffer.cast(), length), original) {
                // mysqlnd leaks a statement and its connection if it cannot say that the statement is closed, as after
                // a cancellation. That message has no reply, and the next exchange finds the connection broken.
                ..=0 if Entry::current().is_some_and(Entry::is_carrier) => length as isize,
                written => written,
            },
            None => original(stream, buffer, length),
        }
    })
}

unsafe extern "C" fn close<const TABLE: usize>(stream: *mut sys::php_stream, close_descriptor: c_int) -> c_int {
    // SAFETY: the engine passes a live socket stream.
    contain(|| unsafe {
        bulk::restore_buffer();
        Socket::from_raw(stream).into_iter().for_each(tls::before_close);
        liveness::forget();
        sharing::before_free(Stream::from_raw(stream), Socket::from_raw(stream).map(Socket::fd));
        original(TABLE, |ops| ops.close)(stream, close_descriptor)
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
        let forward = || {
            Socket::from_raw(stream).into_iter().for_each(tls::restore_mode);
            original(stream, option, value, data)
        };
        if !runtime::is_started() {
            return forward();
        }
        let is_polite = option as u32 == sys::PHP_STREAM_OPTION_XPORT_API && runtime::would_block_others();
        match (option as u32, Socket::from_raw(stream)) {
            (sys::PHP_STREAM_OPTION_CHECK_LIVENESS, Some(socket)) => liveness::check(socket, forward),
            (sys::PHP_STREAM_OPTION_READ_TIMEOUT, Some(socket)) => {
                sharing::of(socket.0).own_timeout.set(stream::duration_of(&*data.cast()));
                forward()
            }
            (sys::PHP_STREAM_OPTION_CRYPTO_API, Some(socket)) => {
                let transfer = transfer::Transfer::new(socket.0, socket.fd(), None);
                let handshake = transfer
                    .admit_reader()
                    .and_then(|()| transfer.as_reader(|| Ok(permit::permitting(socket.0, forward))));
                handshake.unwrap_or_else(|failure| (transfer.conclude(failure), sys::PHP_STREAM_OPTION_RETURN_ERR).1)
            }
            (sys::PHP_STREAM_OPTION_XPORT_API, socket) => {
                let request = data.cast::<sys::php_stream_xport_param>();
                match ((*request).op, socket) {
                    // It is already on PHP's list, where the next caller would find it dead, and free it.
                    (sys::STREAM_XPORT_OP_CONNECT | sys::STREAM_XPORT_OP_CONNECT_ASYNC, _)
                        if Stream::from_raw(stream).is_persistent() =>
                    {
                        return runtime::without_switching("opening a persistent connection", forward);
                    }
                    (sys::STREAM_XPORT_OP_CONNECT | sys::STREAM_XPORT_OP_CONNECT_ASYNC, _) => {
                        return permit::permitting(Stream::from_raw(stream), forward);
                    }
                    // TrueAsync programs rely on others getting a turn here, whether or not a name is looked up.
                    (sys::STREAM_XPORT_OP_BIND, _) if is_polite && !runtime::is_main() => match runtime::yield_turn() {
                        Ok(()) => return forward(),
                        Err(cancellation) => (*request).outputs.returncode = (exception::throw(cancellation), -1).1,
                    },
                    (sys::STREAM_XPORT_OP_ACCEPT, Some(socket)) if is_polite => {
                        accept::accept(socket, request, forward)
                    }
                    (sys::STREAM_XPORT_OP_RECV, Some(socket)) if is_polite && socket.is_blocking() => {
                        socket::receive_from(socket, &mut *request);
                    }
                    (sys::STREAM_XPORT_OP_SEND, Some(socket)) if is_polite && socket.is_blocking() => {
                        socket::send_to(socket, &mut *request);
                    }
                    _ => return forward(),
                }
                sys::PHP_STREAM_OPTION_RETURN_OK as c_int
            }
            _ => forward(),
        }
    })
}
