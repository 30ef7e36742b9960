//! Which imports of libc are replaced, and in which loaded objects.

use std::{ffi::CStr, sync::Once};

use super::{dns, files, libraries::LIBRARIES, mutex, note_php_thread, poll, process, sleep, sockets, ssh};
use crate::{
    handler,
    zend::{
        Handler,
        elf::{self, LoadedObject},
        patch::{self, Original},
    },
};

type Import = (&'static CStr, usize);

/// Pairs each name with the address of its replacement, which has the signature of libc's function.
macro_rules! imports {
    ($($name:literal => $replacement:path,)*) => { [$(($name, $replacement as *const () as usize)),*] };
}

/// The engine gets them all: it may have any extension linked in. Each replacement decides for itself whether its
/// caller may be suspended.
fn replacements() -> Vec<Import> {
    imports! {
        c"poll" => poll::poll,
        c"select" => poll::select,
        c"sleep" => sleep::sleep,
        c"usleep" => sleep::usleep,
        c"nanosleep" => sleep::nanosleep,
        c"getaddrinfo" => dns::getaddrinfo,
        c"gethostbyname_r" => dns::gethostbyname_r,
        c"getnameinfo" => dns::getnameinfo,
        c"res_nsearch" => dns::res_nsearch,
        c"__res_nsearch" => dns::res_nsearch,
        c"recv" => sockets::recv,
        c"recvfrom" => sockets::recvfrom,
        c"recvmsg" => sockets::recvmsg,
        c"send" => sockets::send,
        c"sendto" => sockets::sendto,
        c"sendmsg" => sockets::sendmsg,
        c"write" => sockets::write,
        c"accept" => sockets::accept,
        c"accept4" => sockets::accept4,
        c"connect" => sockets::connect,
        c"pthread_mutex_lock" => mutex::lock,
        c"pthread_mutex_trylock" => mutex::try_lock,
        c"popen" => process::popen,
        c"pclose" => process::pclose,
        c"wait" => process::wait,
        c"wait3" => process::wait3,
        c"wait4" => process::wait4,
        c"waitpid" => process::waitpid,
        c"waitid" => process::waitid,
        c"fsync" => files::fsync,
        c"fdatasync" => files::fdatasync,
        c"flock" => files::flock,
        c"open" => files::open,
        c"open64" => files::open,
    }
    .into()
}

fn wanted_in(object: &LoadedObject) -> Vec<Import> {
    if object.file_name().starts_with(b"libssh2.") {
        return imports! { c"recv" => ssh::recv, }.into();
    }
    let mut wanted = replacements();
    let is_named = |name: &str| object.file_name() == name.as_bytes();
    // Some distributions ship these two parts of the engine as modules.
    let is_engine = object.is_engine() || is_named("pcntl.so") || is_named("session.so");
    wanted.retain(|(name, _)| {
        is_engine || LIBRARIES.iter().any(|library| library.imports.contains(name) && library.is_in(object))
    });
    // The engine's own reads and writes, such as FastCGI's, must never be suspended.
    if !is_engine && LIBRARIES.iter().any(|library| library.imports.contains(&c"read") && library.is_in(object)) {
        wanted.retain(|&(name, _)| name != c"write");
        wanted.extend(imports! { c"read" => sockets::library_read, c"write" => sockets::library_write, });
    }
    wanted
}

/// A process that never uses the API may share a listener with one that has made it non-blocking.
pub fn install_for_listeners() {
    static ACCEPT: Original<Handler> = Original::new();
    ACCEPT.replace_function("socket_accept", handler!(|call| (install(), call.forward(ACCEPT.get())).1));
}

pub fn install() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(rebind_all);
}

fn rebind_all() {
    note_php_thread();
    for object in elf::loaded_objects() {
        let wanted = wanted_in(&object);
        for (slot, replacement) in object.import_slots(&wanted) {
            // SAFETY: the slot is the import that the replacement is listed for.
            unsafe { patch::overwrite(slot, replacement) };
        }
    }
}

/// For `php --ri`: each library, and whether it waits politely in this process.
pub fn coverage() -> Vec<(&'static str, &'static str)> {
    let objects = elf::loaded_objects();
    let is_rebound = |library: &super::libraries::Library| {
        let imports: Vec<_> = library.imports.iter().map(|&name| (name, 0)).collect();
        let own: Vec<_> = objects.iter().filter(|object| library.is_in(object)).collect();
        let mut candidates =
            objects.iter().filter(|object| own.is_empty() && object.is_engine()).chain(own.iter().copied());
        candidates.any(|object| !object.import_slots(&imports).is_empty())
    };
    LIBRARIES.iter().map(|library| (library.name, library.status(is_rebound(library)))).collect()
}
