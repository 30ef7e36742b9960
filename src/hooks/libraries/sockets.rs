//! What ext/sockets needs beyond its row.

use std::{ffi::c_int, os::fd::RawFd};

use super::{Entry, Link, Role, connection};
use crate::{
    reactor::socket_option,
    runtime::{self, Coroutine, errors},
    zend::{ArrayKey, Object, Result, Text, Value, annotation::call_function, stream::Stream},
};

/// The object must be a handle of this row.
pub fn descriptor_of(socket: &Object) -> RawFd {
    // SAFETY: a `Socket` starts with its descriptor.
    unsafe { socket.first_field() }
}

/// What the script has asked for, whatever the descriptor's mode. The object must be a handle of this row.
pub fn is_meant_to_block(socket: &Object) -> bool {
    #[repr(C)]
    struct Start([c_int; 3], c_int, Value);
    // SAFETY: a `Socket` starts with three numbers, this flag and the stream that it was imported from or exported to.
    let Start(_, is_blocking, stream) = unsafe { &*socket.container() };
    let ask_stream = || {
        let facts = call_function("stream_get_meta_data", std::slice::from_ref(stream)).ok()?;
        facts.as_array()?.get(&ArrayKey::Name(Text::new(b"blocked")))?.as_bool()
    };
    Stream::from_value(stream).and_then(|_| ask_stream()).unwrap_or(*is_blocking != 0)
}

/// As on a stream: the reply that a cancelled reader had asked for must not reach another coroutine.
pub fn exchange(entry: &Entry, link: &Link, me: &Coroutine, exchange: impl FnOnce() -> Result<Value>) -> Result<Value> {
    let socket = connection::of(entry.library, &Link { key: link.key & !1, object: link.object.clone() });
    // The address may have been another socket's.
    let fd = link.object.as_ref().map_or(-1, descriptor_of);
    let identity = || socket_option(fd, libc::SO_COOKIE, 0u64);
    socket.abandoned_reply.with(|abandoned| abandoned.take_if(|(_, known)| *known != identity()));
    if socket.abandoned_reply.with(|abandoned| abandoned.as_ref().is_some_and(|&(owner, _)| owner != me.serial())) {
        return Err(errors::new(
            &errors::INPUT_OUTPUT,
            "Cannot use the socket: the reply to a cancelled coroutine is on its way",
        ));
    }
    let last_writer =
        if entry.role == Role::Send { (socket.last_writer.set(me.serial()), 0).1 } else { socket.last_writer.get() };
    exchange().inspect_err(|thrown| {
        if last_writer == me.serial() && runtime::is_interruption(thrown) {
            socket.abandoned_reply.set(Some((me.serial(), identity())));
        }
    })
}
