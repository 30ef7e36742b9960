//! The other extensions of this PHP.

use std::cell::Cell;

use super::{Frame, PhpThread, class::find_pointer, sys};

/// By module number.
static REENTRANT: PhpThread<[Cell<bool>; 256]> = PhpThread::new([const { Cell::new(false) }; 256]);

pub(super) fn find(name: &str) -> Option<&'static sys::zend_module_entry> {
    // SAFETY: rule 1; the registry holds modules.
    unsafe { find_pointer(&raw const sys::module_registry, &name.to_ascii_lowercase()).map(|module| module.as_ref()) }
}

pub fn number(name: &str) -> Option<usize> {
    find(name).map(|module| module.module_number as usize)
}

pub fn is_loaded(name: &str) -> bool {
    number(name).is_some()
}

/// Does nothing if the extension is not loaded.
pub fn mark_reentrant(name: &str) {
    number(name).and_then(|index| REENTRANT.get(index)).inspect(|mark| mark.set(true));
}

/// Whether the running function is PHP code, or belongs to no extension or to a marked one.
#[inline(always)]
pub fn is_in_reentrant_code() -> bool {
    // SAFETY: rule 3; an internal function's module is null or loaded.
    let module_of = |frame: Frame| unsafe { (*frame.data().func).internal_function.module.as_ref() };
    let module = Frame::current().filter(|frame| frame.is_internal()).and_then(module_of);
    module.is_none_or(|module| REENTRANT.get(module.module_number as usize).is_some_and(Cell::get))
}
