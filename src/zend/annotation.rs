//! Attaching data of ours to the functions of other extensions. The engine copies it along with a function, into
//! subclasses and closures.

use std::{
    cell::Cell,
    ffi::{CStr, c_void},
    iter,
    ptr::NonNull,
};

use super::{
    Class, Frame, Handler, PhpThread, Result, Value, class::find_pointer, door, extensions, patch, sys, value::bytes_of,
};

static SLOT: PhpThread<Cell<Option<usize>>> = PhpThread::new(Cell::new(None));

/// Call at module start-up. The engine has only a few such slots, and all may be taken.
pub fn reserve_slot() {
    // SAFETY: rule 1.
    SLOT.set(usize::try_from(unsafe { sys::zend_get_resource_handle(c"true_async".as_ptr()) }).ok());
}

pub fn has_slot() -> bool {
    SLOT.get().is_some()
}

/// A built-in function or method.
#[derive(Clone, Copy)]
pub struct BuiltIn(pub(super) NonNull<sys::zend_function>);

impl BuiltIn {
    /// The methods of each class that a wanted extension declares, or that extends one. Call before any PHP code is
    /// compiled.
    pub fn methods(is_wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = Self> {
        // SAFETY: rule 1; the tables hold functions and classes. Preloaded ones are there too, linked or not.
        unsafe {
            let descends = move |&class: &*mut sys::zend_class_entry| {
                let linked = class.as_ref().filter(|class| class.ce_flags & sys::ZEND_ACC_LINKED != 0);
                iter::successors(linked, |class| class.__bindgen_anon_1.parent.as_ref())
                    .filter(|class| class.type_ as u32 == sys::ZEND_INTERNAL_CLASS)
                    .filter_map(|class| class.info.internal.module.as_ref())
                    .any(|module| is_wanted(module.module_number as usize))
            };
            let classes = patch::pointers_in(global!(compiler_globals.class_table)).filter(descends);
            let methods = classes.flat_map(|class| patch::pointers_in(&raw mut (*class).function_table));
            methods.filter_map(|method| Self::from_raw(method))
        }
    }

    pub fn functions_of(extension: &str) -> impl Iterator<Item = Self> {
        // SAFETY: a module's list is null, or ends in an entry without a name.
        unsafe {
            let list = extensions::find(extension).map(|module| module.functions).filter(|list| !list.is_null());
            let entries = list.into_iter().flat_map(|list| (0..).map(move |index| (*list.add(index)).fname));
            entries.take_while(|name| !name.is_null()).filter_map(|name| {
                let name = CStr::from_ptr(name);
                let found = sys::zend_hash_str_find_ptr_lc(
                    global!(compiler_globals.function_table),
                    name.as_ptr(),
                    name.count_bytes(),
                );
                Self::from_raw(found.cast())
            })
        }
    }

    /// # Safety
    /// `function` must be null, or outlive every use of the result.
    pub unsafe fn from_raw(function: *mut sys::zend_function) -> Option<Self> {
        // SAFETY: the caller vouches for the function.
        let is_built_in = |function: &NonNull<sys::zend_function>| unsafe {
            u32::from(function.as_ref().type_) == sys::ZEND_INTERNAL_FUNCTION
                && function.as_ref().internal_function.handler.is_some()
        };
        NonNull::new(function).filter(is_built_in).map(Self)
    }

    /// `name` is in lower case.
    pub fn function(name: &str) -> Option<Self> {
        // SAFETY: rule 1; built-in functions live as long as the process.
        unsafe { Self::from_raw(find_pointer(global!(compiler_globals.function_table), name)?.as_ptr()) }
    }

    /// `class` is built in, and `name` is in lower case.
    pub fn method(class: Class, name: &str) -> Option<Self> {
        // SAFETY: as above.
        unsafe { Self::from_raw(find_pointer(&raw const (*class.as_ptr()).function_table, name)?.as_ptr()) }
    }

    pub fn as_ptr(self) -> *mut sys::zend_function {
        self.0.as_ptr()
    }

    fn data(&self) -> &sys::zend_internal_function {
        // SAFETY: see `from_raw`.
        unsafe { &self.0.as_ref().internal_function }
    }

    pub fn name(&self) -> &[u8] {
        // SAFETY: a function keeps its name alive.
        unsafe { bytes_of(self.data().function_name) }
    }

    /// As `extensions::number` gives it.
    pub fn extension(&self) -> Option<usize> {
        // SAFETY: a function's module is null or loaded.
        unsafe { self.data().module.as_ref() }.map(|module| module.module_number as usize)
    }

    pub fn handler(&self) -> Handler {
        self.data().handler.expect("checked when it was found")
    }

    /// Gives it a new handler, and a note for [`Frame::annotation`]. All notes in the process have one type.
    pub fn annotate<T>(self, note: &'static T, handler: Handler) {
        if let Some(slot) = SLOT.get() {
            // SAFETY: rule 1; the slot is ours.
            let function = unsafe { &mut (*self.0.as_ptr()).internal_function };
            (function.reserved[slot], function.handler) =
                ((&raw const *note).cast_mut().cast::<c_void>(), Some(handler));
        }
    }

    /// A nameless function that only carries a note, for [`Self::in_frame`].
    pub fn carrier<T>(note: &'static T, handler: Handler) -> Self {
        let carrier = Self(Box::into_non_null(Box::new(*door::NAMELESS)));
        carrier.annotate(note, handler);
        carrier
    }

    /// Like `in_own_frame`, with this as the running function.
    pub fn in_frame<R>(self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        door::in_frame_of(self.0.as_ptr(), body)
    }

    pub fn call(self, arguments: &[Value]) -> Result<Value> {
        let mut cache = sys::zend_fcall_info_cache { function_handler: self.0.as_ptr(), ..Default::default() };
        // SAFETY: see `from_raw`.
        unsafe { super::callable::call(&Value::UNDEF, &mut cache, arguments, None) }
    }
}

impl Frame {
    /// The note on the running function, if `handler` is what we gave it with the note.
    ///
    /// # Safety
    /// `T` must be the type of the notes.
    #[inline(always)]
    pub unsafe fn annotation<T>(self, handler: Handler) -> Option<&'static T> {
        // SAFETY: rule 3; only `annotate` gives a function that handler. A closure has a handler of its own, and
        // the slots of the function that it was made from, which are null unless annotated.
        unsafe {
            let function = &self.is_internal().then(|| &*self.data().func)?.internal_function;
            let is_ours = function.handler.is_some_and(|own| std::ptr::fn_addr_eq(own, handler))
                || function.fn_flags & sys::ZEND_ACC_CLOSURE != 0;
            function.reserved[SLOT.get().filter(|_| is_ours)?].cast::<T>().as_ref()
        }
    }
}

/// Null if this PHP has no such function.
pub fn call_function(name: &str, arguments: &[Value]) -> Result<Value> {
    BuiltIn::function(name).map_or(Ok(Value::NULL), |function| function.call(arguments))
}
