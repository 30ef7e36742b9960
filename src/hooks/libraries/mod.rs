//! Extensions and the C libraries behind them. Each is one row of [`table::LIBRARIES`]: we wrap the extension's
//! functions, so that calls on one handle take turns, and rebind the library's waiting calls.

mod answers;
mod connection;
mod curl;
mod guard;
mod mysqli;
mod pdo;
pub mod pooled;
mod postgres;
mod rows;
mod sockets;
mod sql;
mod statements;
mod table;

use std::{cell::OnceCell, ffi::CStr};

pub use curl::capture_descriptors;
pub use sockets::{descriptor_of, is_meant_to_block};
pub use table::LIBRARIES;

use crate::zend::{
    Class, Frame, Handler, Object, PhpThread, Result,
    annotation::{self, BuiltIn},
    elf::LoadedObject,
    extensions, permanent,
};

/// What a call means for its handle. Most are [`Role::Exchange`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Talks to the server, and replaces the handle's last error.
    Exchange,
    /// Takes its turn, but leaves the last error and the like alone.
    Quiet,
    /// Reports on the caller's last exchange, without I/O.
    Answer,
    /// Reports the id that the caller's last insert made.
    InsertId,
    /// Starts a mode that holds the handle, and that `is_held` cannot see.
    Pin,
    /// Ends such a mode.
    Unpin,
    /// Never queues: it fails the calls that are waiting.
    Close,
    /// Returns a new handle.
    Open,
    /// Like `Quiet`, but its arguments may ask for a pool, even before the first coroutine.
    Pooling,
    /// Goes in the other direction than the rest, and has a queue of its own.
    Send,
    /// Takes no turn, but may wait.
    Unlocked,
    /// Is safe at any time, and stays as it is.
    Untouched,
}

/// What a library's `poll()` does when its wait is cancelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnCancel {
    /// It fails, and the library cleans up.
    Fail,
    /// The socket is shut down, so that the late reply cannot reach the next caller.
    CutOff,
}

pub struct Library {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// Prefixes of the file names of the shared objects whose `imports` are rebound.
    objects: &'static [&'static str],
    /// `read` stands for `write` too.
    pub imports: &'static [&'static CStr],
    /// In lower case. A call's handle is `$this` or its first argument, if that is one of these.
    classes: &'static [&'static str],
    /// From a handle, given its place in `classes`, to its connection.
    link: fn(usize, &Object) -> Option<Link>,
    /// Calls without a handle use the last one opened or, if nothing opens one, a single lock.
    has_default_handle: bool,
    /// By name in lower case; a final `*` matches any ending. The first match counts.
    roles: &'static [(&'static str, Role)],
    /// Whether a transaction or an unread reply holds the connection.
    is_held: Option<fn(&Object) -> bool>,
    /// Ends the hold of a coroutine that has ended.
    roll_back: fn(&Object) -> Result<()>,
    /// A method that clears an error which would otherwise show to the next coroutine.
    clear_error: Option<&'static str>,
    pub on_cancel: OnCancel,
    /// Runs when a wait inside a call on this connection is cancelled, before `on_cancel` applies.
    stop_query: fn(&Object),
    resolved_classes: PhpThread<OnceCell<&'static [Option<Class>]>>,
}

/// A connection: what tells it from others, and the object that stands for it, if that is known.
pub struct Link {
    key: usize,
    object: Option<Object>,
}

impl Link {
    fn to(object: &Object) -> Option<Self> {
        Some(Self { key: object.address(), object: Some(object.clone()) })
    }
}

/// The note on each wrapped function.
pub struct Entry {
    original: Handler,
    pub library: &'static Library,
    role: Role,
    /// In lower case.
    name: &'static str,
}

impl Library {
    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    fn is_loaded(&self) -> bool {
        self.extensions.iter().any(|extension| extensions::is_loaded(extension))
    }

    /// Whether it names this shared object. A statically linked one is part of the engine's.
    pub fn is_in(&self, object: &LoadedObject) -> bool {
        self.objects.iter().any(|prefix| object.file_name().starts_with(prefix.as_bytes())) && self.is_loaded()
    }

    fn role_of(&self, name: &[u8]) -> Role {
        let matches = |pattern: &[u8]| match pattern {
            [prefix @ .., b'*'] => name.starts_with(prefix),
            whole => whole == name,
        };
        self.roles.iter().find(|(pattern, _)| matches(pattern.as_bytes())).map_or(Role::Exchange, |&(_, role)| role)
    }

    fn classes(&self) -> &[Option<Class>] {
        self.resolved_classes
            .get_or_init(|| self.classes.iter().map(|name| Class::find(name)).collect::<Vec<_>>().leak())
    }

    #[inline]
    fn kind_of(&self, object: &Object) -> Option<usize> {
        self.classes().iter().position(|class| class.is_some_and(|class| object.is_a(class)))
    }

    #[inline]
    fn link_of(&self, object: &Object) -> Option<Link> {
        (self.link)(self.kind_of(object)?, object)
    }

    /// For `php --ri`.
    pub fn status(&self, rebound: bool) -> &'static str {
        match (self.is_loaded(), annotation::has_slot() && (rebound || self.imports.is_empty())) {
            (false, _) => "not loaded",
            (true, true) => "waits politely",
            (true, false) => "blocks: its library could not be rebound",
        }
    }
}

impl Entry {
    /// The wrapped call that is running, if any.
    #[inline]
    pub fn current() -> Option<&'static Self> {
        Self::of(Frame::current()?)
    }

    #[inline]
    fn of(frame: Frame) -> Option<&'static Self> {
        // SAFETY: every note is an `Entry`.
        unsafe { frame.annotation(guard::HANDLER) }
    }

    /// Whether it stands for a use of a connection that is no call, such as freeing a statement.
    pub fn is_carrier(&self) -> bool {
        self.name.is_empty()
    }

    /// The running call's handle.
    pub fn handle(&self) -> Option<Object> {
        let frame = Frame::current()?;
        let handle = frame.this().or_else(|| frame.arguments().first()?.dereferenced().as_object());
        handle.filter(|object| self.library.kind_of(object).is_some()).cloned()
    }

    /// A wait inside the running call has been cancelled.
    pub fn stop_query(&self) {
        guard::link(self).and_then(|link| link.object).inspect(self.library.stop_query);
    }
}

/// The note that `function` needs, if any.
fn entry_for(function: BuiltIn, library: &'static Library) -> Option<&'static Entry> {
    let name = permanent().alloc_str(str::from_utf8(function.name()).ok()?);
    name.make_ascii_lowercase();
    let role = library.role_of(name.as_bytes());
    (role != Role::Untouched).then(|| &*permanent().alloc(Entry { original: function.handler(), library, role, name }))
}

pub fn install() {
    rows::install();
    let mut by_extension = Vec::new();
    for library in &LIBRARIES {
        for number in library.extensions.iter().filter_map(|name| extensions::number(name)) {
            by_extension.resize(by_extension.len().max(number + 1), None);
            by_extension[number] = Some(library);
        }
    }
    let library_of = |number: usize| *by_extension.get(number)?;
    let functions =
        LIBRARIES.iter().flat_map(|library| library.extensions).flat_map(|name| BuiltIn::functions_of(name));
    functions.chain(BuiltIn::methods(|number| library_of(number).is_some())).for_each(|function| {
        let library = function.extension().and_then(library_of);
        library
            .and_then(|library| entry_for(function, library))
            .inspect(|&entry| function.annotate(entry, guard::HANDLER));
    });
}

pub fn install_on_first_use() {
    statements::install();
    answers::install();
}

pub fn reset() {
    pooled::reset();
    connection::reset();
    curl::reset();
}

pub fn forget() {
    connection::forget();
    guard::forget();
    pooled::forget();
    curl::reset();
}

/// Whether `fclose()` must leave a stream's `FILE` alone, because a waiting transfer may be writing to it.
pub fn may_hold_files() -> bool {
    curl::is_transferring()
}
