//! Classes, and their registration at module start-up.

use std::{
    cell::{Cell, OnceCell},
    ffi::CStr,
    mem::ManuallyDrop,
    ptr,
    ptr::NonNull,
};

use super::{Function, Native, Object, PhpThread, Result, Text, Value, callable, signature, sys, value::bytes_of};

/// An internal class, or the class of an object in hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Class(NonNull<sys::zend_class_entry>);

/// Accessors for the engine's own classes.
macro_rules! built_in {
    ($($name:ident: $entry:ident,)*) => {$(
        #[inline(always)]
        pub fn $name() -> Self {
            // SAFETY: the engine registers its classes before any module starts.
            unsafe { Self::from_raw(sys::$entry) }
        }
    )*};
}

impl Class {
    built_in! {
        throwable: zend_ce_throwable,
        exception: zend_ce_exception,
        error: zend_ce_error,
        type_error: zend_ce_type_error,
        value_error: zend_ce_value_error,
        closure: zend_ce_closure,
        fiber: zend_ce_fiber,
        generator: zend_ce_generator,
        countable: zend_ce_countable,
        weak_reference: zend_ce_weakref,
    }

    /// # Safety
    /// `entry` must outlive every use of the result.
    #[inline(always)]
    pub(super) unsafe fn from_raw(entry: *mut sys::zend_class_entry) -> Self {
        // SAFETY: a live class is not null.
        Self(unsafe { NonNull::new_unchecked(entry) })
    }

    #[inline(always)]
    pub(super) fn as_ptr(self) -> *mut sys::zend_class_entry {
        self.0.as_ptr()
    }

    pub fn name(self) -> String {
        // SAFETY: a class keeps its name alive. That of an anonymous class goes on after a NUL.
        let name = unsafe { bytes_of(self.0.as_ref().name) }.split(|&byte| byte == 0).next();
        String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
    }

    #[inline(always)]
    pub fn is_a(self, other: Self) -> bool {
        // SAFETY: both classes are live.
        self == other || unsafe { sys::instanceof_function_slow(self.as_ptr(), other.as_ptr()) }
    }

    pub fn is_internal(self) -> bool {
        // SAFETY: the class is live.
        unsafe { self.0.as_ref().type_ as u32 == sys::ZEND_INTERNAL_CLASS }
    }

    pub fn built_in_ancestor(self) -> Self {
        // SAFETY: the class of an object is linked, so it has its parent.
        let parent = |class: &Self| NonNull::new(unsafe { class.0.as_ref().__bindgen_anon_1.parent }).map(Self);
        std::iter::successors(Some(self), parent).find(|class| class.is_internal()).unwrap_or(self)
    }

    pub fn has_method(self, name: &str) -> bool {
        self.built_in_ancestor().method(name).is_some()
    }

    /// `name` is in lower case.
    pub(super) fn method(self, name: &str) -> Option<NonNull<sys::zend_function>> {
        // SAFETY: the class is live.
        unsafe { find_pointer(&raw const (*self.as_ptr()).function_table, name) }
    }

    pub(super) fn call_method(self, this: Option<&Object>, name: &str, arguments: &[Value]) -> Result<Value> {
        let mut cache = sys::zend_fcall_info_cache {
            function_handler: self.method(name).expect("a method that the class is known to have").as_ptr(),
            called_scope: self.as_ptr(),
            object: this.map_or(ptr::null_mut(), Object::as_ptr),
            ..Default::default()
        };
        // SAFETY: the class keeps the method alive, and the caller keeps the object.
        unsafe { callable::call(&Value::UNDEF, &mut cache, arguments, None) }
    }

    /// A class that is already declared. `name` is in lower case.
    pub fn find(name: &str) -> Option<Self> {
        // SAFETY: rule 1; callers ask only for internal classes.
        unsafe { find_pointer(global!(compiler_globals.class_table), name).map(|entry| Self::from_raw(entry.as_ptr())) }
    }

    pub fn iterator_slot(
        self,
    ) -> *mut Option<
        unsafe extern "C" fn(*mut sys::zend_class_entry, *mut sys::zval, i32) -> *mut sys::zend_object_iterator,
    > {
        // SAFETY: a class is live.
        unsafe { &raw mut (*self.as_ptr()).get_iterator }
    }

    /// The handlers of its objects. Call inside a request: they are only found through an object.
    pub fn object_handlers(self) -> Option<*mut sys::zend_object_handlers> {
        let sample = self.instantiate().ok()?;
        sample.set_destructible(false);
        // SAFETY: rule 2.
        Some(unsafe { (*sample.as_ptr()).handlers }.cast_mut())
    }

    pub fn record<const N: usize>(self, properties: [(&str, Value); N]) -> Result<Object> {
        let record = self.instantiate()?;
        properties.into_iter().for_each(|(name, value)| record.set_property(self, name, value));
        Ok(record)
    }

    /// Like the next, only for module start-up.
    pub fn declare_constant(self, name: &str, value: i64) {
        // SAFETY: rule 1; the engine copies the name.
        unsafe { sys::zend_declare_class_constant_long(self.as_ptr(), name.as_ptr().cast(), name.len(), value) };
    }

    pub fn declare_property(self, flags: u32, type_name: &str, name: &str, default: Option<Value>) -> Self {
        let mut declared = signature::declared_type(type_name);
        if !declared.ptr.is_null() {
            declared = sys::zend_type { ptr: Text::permanent(type_name).cast(), type_mask: sys::_ZEND_TYPE_NAME_BIT };
        }
        let default = ManuallyDrop::new(default.unwrap_or(Value::UNDEF));
        // SAFETY: rule 1; defaults are scalars or immutable, and the class takes them over.
        unsafe {
            let name = Text::permanent(name);
            sys::zend_declare_typed_property(
                self.as_ptr(),
                name,
                default.as_ptr(),
                flags as i32,
                ptr::null_mut(),
                declared,
            );
        }
        self
    }
}

/// # Safety
/// `table` must be a live table of pointers to `T`.
pub(super) unsafe fn find_pointer<T>(table: *const sys::HashTable, name: &str) -> Option<NonNull<T>> {
    // SAFETY: the caller vouches for the table.
    unsafe { NonNull::new(sys::zend_hash_str_find(table, name.as_ptr().cast(), name.len()).as_ref()?.value.ptr.cast()) }
}

unsafe extern "C" fn create_record(class: *mut sys::zend_class_entry) -> *mut sys::zend_object {
    static HANDLERS: PhpThread<OnceCell<sys::zend_object_handlers>> = PhpThread::new(OnceCell::new());
    // SAFETY: what the engine does for a plain object, with handlers that refuse `new` and `clone`.
    unsafe {
        let object = sys::zend_objects_new(class);
        sys::object_properties_init(object, class);
        (*object).handlers = HANDLERS.get_or_init(|| sys::zend_object_handlers {
            clone_obj: None,
            get_constructor: Some(super::native::refuse_construction),
            ..sys::std_object_handlers
        });
        object
    }
}

/// Where a class of ours is remembered once it is registered.
pub struct ClassSlot(PhpThread<Cell<Option<Class>>>);

impl ClassSlot {
    pub const fn new() -> Self {
        Self(PhpThread::new(Cell::new(None)))
    }

    #[inline(always)]
    pub fn get(&self) -> Class {
        self.0.get().expect("classes are registered at start-up")
    }

    pub(super) fn set(&self, class: Class) -> Class {
        self.0.set(Some(class));
        class
    }
}

/// A PHP enum of ours. Cases go by their place in the list.
pub struct Enum {
    class: ClassSlot,
    name: &'static CStr,
    cases: &'static [(&'static CStr, Backing)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backing {
    None,
    Int(i64),
    Text(&'static str),
}

impl Enum {
    pub const fn new(name: &'static CStr, cases: &'static [(&'static CStr, Backing)]) -> Self {
        Self { class: ClassSlot::new(), name, cases }
    }

    pub fn register(&self) {
        let value_of = |backing| match backing {
            Backing::None => Value::UNDEF,
            Backing::Int(number) => number.into(),
            Backing::Text(text) => Value::from_parts(Text::permanent(text) as usize, sys::IS_STRING),
        };
        // SAFETY: rule 1; the engine copies names, and values that are scalars or permanent.
        unsafe {
            let entry = sys::zend_register_internal_enum(
                self.name.as_ptr(),
                value_of(self.cases[0].1).kind() as u8,
                ptr::null(),
            );
            for &(name, backing) in self.cases {
                let mut value = value_of(backing);
                let value = if value.is_undef() { ptr::null_mut() } else { (&raw mut value).cast() };
                sys::zend_enum_add_case_cstr(entry, name.as_ptr(), value);
            }
            self.class.set(Class::from_raw(entry));
        }
    }

    pub fn class(&self) -> Class {
        self.class.get()
    }

    pub fn case(&self, index: usize) -> Object {
        // SAFETY: the case exists, and the class holds its object.
        unsafe { Object::share(sys::zend_enum_get_case_cstr(self.class().as_ptr(), self.cases[index].0.as_ptr())) }
    }

    pub fn case_for(&self, backing: Backing) -> Option<Object> {
        self.cases.iter().position(|case| case.1 == backing).map(|index| self.case(index))
    }
}

pub struct ClassBuilder<'a> {
    name: &'a str,
    parent: Option<Class>,
    interfaces: &'a [Class],
    methods: &'a [Function],
    flags: u32,
}

impl<'a> ClassBuilder<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, parent: None, interfaces: &[], methods: &[], flags: 0 }
    }

    pub fn extends(self, parent: Class) -> Self {
        Self { parent: Some(parent), ..self }
    }

    pub fn implements(self, interfaces: &'a [Class]) -> Self {
        Self { interfaces, ..self }
    }

    pub fn methods(self, methods: &'a [Function]) -> Self {
        Self { methods, ..self }
    }

    pub fn flags(self, flags: u32) -> Self {
        Self { flags, ..self }
    }

    pub fn interface(self, slot: &ClassSlot) {
        slot.set(self.flags(sys::ZEND_ACC_INTERFACE).finish());
    }

    pub fn class(self, slot: &ClassSlot) -> Class {
        slot.set(self.finish())
    }

    /// A final class of public read-only properties, given as types and names. [`Class::record`] makes its objects.
    pub fn record(self, properties: &[(&str, &str)], slot: &ClassSlot) {
        let flags =
            self.flags | sys::ZEND_ACC_FINAL | sys::ZEND_ACC_NO_DYNAMIC_PROPERTIES | sys::ZEND_ACC_NOT_SERIALIZABLE;
        let class = self.flags(flags).class(slot);
        for (type_name, name) in properties {
            class.declare_property(sys::ZEND_ACC_PUBLIC | sys::ZEND_ACC_READONLY, type_name, name, None);
        }
        // SAFETY: rule 1; no object of the class exists yet.
        unsafe { (*class.as_ptr()).__bindgen_anon_2.create_object = Some(create_record) };
    }

    /// A final class whose objects each hold a `T`. Without `__construct`, `new` is refused.
    pub fn native<T: Native>(self) -> Class {
        let flags =
            self.flags | sys::ZEND_ACC_FINAL | sys::ZEND_ACC_NO_DYNAMIC_PROPERTIES | sys::ZEND_ACC_NOT_SERIALIZABLE;
        let class = self.flags(flags).finish();
        T::class().bind::<T>(class);
        class
    }

    fn finish(self) -> Class {
        let mut template = sys::zend_class_entry { name: Text::permanent(self.name), ..Default::default() };
        template.info.internal.builtin_functions = signature::table(self.methods, sys::ZEND_ACC_PUBLIC);
        // SAFETY: rule 1; the engine copies the template into a class that lives as long as the process.
        unsafe {
            #[cfg(php83)]
            {
                template.default_object_handlers = &raw const sys::std_object_handlers;
            }
            let entry = match self.flags & sys::ZEND_ACC_INTERFACE {
                0 => sys::zend_register_internal_class_ex(
                    &mut template,
                    self.parent.map_or(ptr::null_mut(), Class::as_ptr),
                ),
                _ => sys::zend_register_internal_interface(&mut template),
            };
            (*entry).ce_flags |= self.flags;
            self.interfaces.iter().for_each(|interface| sys::zend_do_implement_interface(entry, interface.as_ptr()));
            Class::from_raw(entry)
        }
    }
}
