//! Which stream operation may wait in `poll()`. Other callers in the engine, such as FastCGI's, hold state that must
//! not be left halfway.

use std::cell::Cell;

use crate::zend::{Frame, PhpThread, stream::Stream};

type Permit = (Option<Frame>, Stream);

static PERMIT: PhpThread<Cell<Option<Permit>>> = PhpThread::new(Cell::new(None));

pub fn reset() {
    PERMIT.set(None);
}

/// The stream whose operation is running in this call.
pub fn holder() -> Option<Stream> {
    PERMIT.get().filter(|&(frame, _)| frame == Frame::current()).map(|(_, stream)| stream)
}

fn grant(stream: Option<Stream>) {
    PERMIT.set(stream.map(|stream| (Frame::current(), stream)));
}

/// Runs an operation of PHP's on `stream`, during which `poll()` and name look-ups wait politely.
pub fn permitting<R>(stream: Stream, operation: impl FnOnce() -> R) -> R {
    replacing(Some(stream), operation)
}

/// Runs a wait inside such an operation. Other coroutines replace the permit meanwhile.
pub fn keeping<R>(wait: impl FnOnce() -> R) -> R {
    replacing(None, wait)
}

fn replacing<R>(stream: Option<Stream>, section: impl FnOnce() -> R) -> R {
    let outer = holder();
    grant(stream);
    let result = section();
    grant(outer);
    result
}
