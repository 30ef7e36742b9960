//! A `Throwable` that is neither `Exception` nor `Error`, which the engine does not foresee.
//!
//! The class is born a child of `Error`, to get its layout and methods, and then loses its parent. The engine still
//! treats every non-`Exception` as an `Error`, so each place where that matters is mended here.

use std::{
    cell::{Cell, UnsafeCell},
    ffi::{c_int, c_void},
    mem, ptr,
};

use super::{
    Array, Class, ClassBuilder, ClassSlot, Frame, PhpThread, Text, Value,
    class::find_pointer,
    contain,
    exception::{self, Field},
    patch::{self, Original},
    signature::Handler,
    sys,
    value::bytes_of,
};

type Implemented = unsafe extern "C" fn(*mut sys::zend_class_entry, *mut sys::zend_class_entry) -> c_int;

const PROTECTED: [(&str, &str); 4] = [("", "message"), ("", "code"), ("string", "file"), ("int", "line")];

static ROOT: PhpThread<Cell<*mut sys::zend_class_entry>> = PhpThread::new(Cell::new(ptr::null_mut()));
// SAFETY: a handler table is optional function pointers and an integer.
static HANDLERS: PhpThread<UnsafeCell<sys::zend_object_handlers>> =
    PhpThread::new(UnsafeCell::new(unsafe { mem::zeroed() }));
static IMPLEMENTED: Original<Implemented> = Original::new();
static TO_STRING: Original<Handler> = Original::new();

pub fn register(name: &str, slot: &ClassSlot) {
    let class = ClassBuilder::new(name).extends(Class::error()).class(slot);
    let entry = class.as_ptr();
    ROOT.set(entry);
    // SAFETY: rule 1; the class is new, and has its own copy of each inherited method.
    unsafe {
        for (type_name, name) in PROTECTED {
            let inherited = find_pointer::<sys::zend_property_info>(&raw const (*entry).properties_info, name);
            let default =
                inherited.map(|info| Value::view((*entry).default_properties_table.add(slot_of(info.as_ref()))));
            class.declare_property(sys::ZEND_ACC_PROTECTED, type_name, name, default.cloned());
            #[cfg(php84)]
            if let Some(mut info) = find_pointer::<sys::zend_property_info>(&raw const (*entry).properties_info, name) {
                info.as_mut().prototype = info.as_ptr();
            }
        }
        declare_methods_in(entry);
        (*entry).__bindgen_anon_1.parent = ptr::null_mut();
        (*entry).__bindgen_anon_2.create_object = Some(create);

        let handlers = &mut *HANDLERS.get();
        *handlers = sys::std_object_handlers;
        handlers.clone_obj = None;
        handlers.read_property = Some(read);
        handlers.write_property = Some(write);

        let hook = &raw mut (*Class::throwable().as_ptr()).__bindgen_anon_2.interface_gets_implemented;
        IMPLEMENTED.replace(hook, implemented);
    }
}

/// The engine frees what a class declares, and these methods still share their signatures with `Error`'s.
pub fn unregister() {
    declare_methods_in(Class::error().as_ptr());
}

fn declare_methods_in(scope: *mut sys::zend_class_entry) {
    // SAFETY: rule 1; the root class has its own copy of each inherited method.
    unsafe {
        for method in patch::pointers_in::<sys::zend_function>(&raw mut (*ROOT.get()).function_table) {
            (*method).common.scope = scope;
        }
    }
}

fn slot_of(property: &sys::zend_property_info) -> usize {
    (property.offset as usize - mem::offset_of!(sys::zend_object, properties_table)) / size_of::<Value>()
}

/// Call once every module has registered its exceptions.
pub fn mend_to_string() {
    // SAFETY: rule 1; before the first request every class and method is internal.
    unsafe {
        let Some(original) = (*(*Class::error().as_ptr()).__tostring).internal_function.handler else { return };
        for class in patch::pointers_in::<sys::zend_class_entry>(global!(compiler_globals.class_table)) {
            let method = (*class).__tostring.as_mut().map(|method| &mut method.internal_function);
            if let Some(method) = method.filter(|method| method.handler.is_some_and(|h| ptr::fn_addr_eq(h, original))) {
                TO_STRING.replace(&mut method.handler, to_string);
            }
        }
    }
}

/// The engine marks the chain while it prints, and stops clearing the marks at the first link that is no `Error`.
unsafe extern "C" fn to_string(frame: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: we stand in for this handler; each link is live while we hold it.
    contain(|| unsafe {
        TO_STRING.get()(frame, result);
        let mut link = Frame::from_raw(frame).this().cloned();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(exception) = link.filter(|link| link.is_a(Class::throwable()) && seen.insert(link.id())) {
            (*exception.as_ptr()).gc.u.type_info &= !sys::GC_PROTECTED;
            link = exception::previous_of(&exception);
        }
    });
}

unsafe extern "C" fn implemented(interface: *mut sys::zend_class_entry, class: *mut sys::zend_class_entry) -> c_int {
    // SAFETY: the engine passes a class whose ancestors are linked.
    unsafe {
        let mut root = class;
        while !(*root).__bindgen_anon_1.parent.is_null() {
            root = (*root).__bindgen_anon_1.parent;
        }
        if root == ROOT.get() { sys::SUCCESS } else { IMPLEMENTED.get()(interface, class) }
    }
}

/// Does what `Error`'s create handler does, which could not write to our properties.
unsafe extern "C" fn create(class: *mut sys::zend_class_entry) -> *mut sys::zend_object {
    // SAFETY: rule 1; the object starts with `Error`'s layout, and each value has its property's type.
    contain(|| unsafe {
        let object = sys::zend_objects_new(class);
        (*object).handlers = HANDLERS.get();
        sys::object_properties_init(object, class);
        let options = if eg!(exception_ignore_args) { sys::DEBUG_BACKTRACE_IGNORE_ARGS } else { 0 };
        let trace = Frame::current().map_or_else(|| Array::default().into(), |top| top.backtrace(options.into(), 0));
        let file =
            Text::share(sys::zend_get_executed_filename_ex()).map_or_else(|| "[no active file]".into(), Value::from);
        let line = sys::zend_get_executed_lineno().into();
        for (field, value) in [(Field::Trace, trace), (Field::File, file), (Field::Line, line)] {
            exception::replace_slot(exception::slot(object, field), value);
        }
        object
    })
}

/// Runs `access` as the root class where the engine poses as `Error` to reach a protected property.
unsafe fn as_root<R>(name: *mut sys::zend_string, access: impl FnOnce() -> R) -> R {
    // SAFETY: rule 1; the engine passes a live name.
    unsafe {
        let scope = eg!(fake_scope);
        if ptr::eq(scope, Class::error().as_ptr()) && PROTECTED.iter().any(|(_, own)| own.as_bytes() == bytes_of(name))
        {
            eg!(fake_scope) = ROOT.get();
        }
        let result = access();
        eg!(fake_scope) = scope;
        result
    }
}

/// The engine looks for `Error`'s private properties through the parent chain, and would find a subclass's instead.
unsafe fn private_slot(object: *mut sys::zend_object, name: *mut sys::zend_string) -> Option<*mut sys::zval> {
    // SAFETY: rule 1; the engine passes a live name, and the object starts with `Error`'s layout.
    unsafe {
        let field = match bytes_of(name) {
            _ if !ptr::eq(eg!(fake_scope), Class::error().as_ptr()) => return None,
            b"trace" => Field::Trace,
            b"previous" => Field::Previous,
            b"string" => Field::Text,
            _ => return None,
        };
        Some(exception::slot(object, field).cast()).filter(|&slot| !Value::view(slot).is_undef())
    }
}

unsafe extern "C" fn read(
    object: *mut sys::zend_object,
    name: *mut sys::zend_string,
    mode: c_int,
    cache: *mut *mut c_void,
    scratch: *mut sys::zval,
) -> *mut sys::zval {
    // SAFETY: the standard handler gets the engine's own arguments.
    unsafe {
        private_slot(object, name)
            .unwrap_or_else(|| as_root(name, || sys::zend_std_read_property(object, name, mode, cache, scratch)))
    }
}

unsafe extern "C" fn write(
    object: *mut sys::zend_object,
    name: *mut sys::zend_string,
    value: *mut sys::zval,
    cache: *mut *mut c_void,
) -> *mut sys::zval {
    // SAFETY: the standard handler gets the engine's own arguments. Only a value of the slot's type bypasses it.
    unsafe {
        let new = Value::view(value);
        let fits = match bytes_of(name) {
            b"previous" => new.is_null() || new.as_object().is_some_and(|previous| previous.is_a(Class::throwable())),
            b"trace" => new.as_array().is_some(),
            _ => new.as_text().is_some(),
        };
        match private_slot(object, name).filter(|_| fits) {
            Some(slot) => {
                exception::replace_slot(slot.cast(), new.clone());
                slot
            }
            None => as_root(name, || sys::zend_std_write_property(object, name, value, cache)),
        }
    }
}
