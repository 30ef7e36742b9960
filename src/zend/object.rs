use std::{mem::ManuallyDrop, ptr::NonNull};

use super::{Class, Result, Value, exception, sys};

/// An owned reference to any PHP object.
#[repr(transparent)]
#[derive(PartialEq, Eq)]
pub struct Object(NonNull<sys::zend_object>);

impl Object {
    /// # Safety
    /// `object` must be live and carry a count that the caller gives up.
    #[inline(always)]
    pub(super) unsafe fn from_raw(object: *mut sys::zend_object) -> Self {
        // SAFETY: a live object is not null.
        Self(unsafe { NonNull::new_unchecked(object) })
    }

    /// # Safety
    /// `object` must be live.
    #[inline(always)]
    pub unsafe fn share(object: *mut sys::zend_object) -> Self {
        // SAFETY: the borrowed count is never given up.
        (*ManuallyDrop::new(unsafe { Self::from_raw(object) })).clone()
    }

    /// For a `free_obj` handler, where counting a reference would put the object on the collector's list.
    ///
    /// # Safety
    /// `object` must outlive the result.
    pub unsafe fn borrow_dying(object: *mut sys::zend_object) -> ManuallyDrop<Self> {
        // SAFETY: no count is ever given up.
        ManuallyDrop::new(unsafe { Self::from_raw(object) })
    }

    /// Every live object of exactly this class, by id.
    pub fn all_of(class: Class) -> Vec<Self> {
        // SAFETY: rule 1.
        let ids = 1..unsafe { eg!(objects_store.top) };
        let wanted = |&object: &NonNull<sys::zend_object>| {
            // SAFETY: the store lists only live objects.
            unsafe { object.as_ref().ce == class.as_ptr() }
        };
        ids.filter_map(Self::stored).filter(wanted).map(|object| (*ManuallyDrop::new(Self(object))).clone()).collect()
    }

    pub fn with_id(id: u32) -> Option<Self> {
        Self::stored(id).map(|object| (*ManuallyDrop::new(Self(object))).clone())
    }

    /// Counts no reference, so it is safe while the collector runs. `look` must not run PHP code.
    pub fn peek_id(id: u32, look: impl FnOnce(&Self)) {
        Self::stored(id).map(|object| ManuallyDrop::new(Self(object))).inspect(|object| look(object));
    }

    fn stored(id: u32) -> Option<NonNull<sys::zend_object>> {
        // SAFETY: rule 1; the index is checked, and a set low bit marks a free bucket.
        unsafe {
            let object = (1..eg!(objects_store.top))
                .contains(&id)
                .then(|| *eg!(objects_store.object_buckets).add(id as usize))?;
            NonNull::new(object).filter(|object| object.as_ptr() as usize & 1 == 0)
        }
    }

    /// Whether no object has a higher id.
    pub fn is_newest(&self) -> bool {
        // SAFETY: rule 1.
        self.id() + 1 == unsafe { eg!(objects_store.top) }
    }

    #[inline(always)]
    pub(super) fn into_raw(self) -> *mut sys::zend_object {
        ManuallyDrop::new(self).as_ptr()
    }

    #[inline(always)]
    pub(super) fn as_ptr(&self) -> *mut sys::zend_object {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        // SAFETY: rule 2.
        unsafe { (*self.as_ptr()).handle }
    }

    #[inline(always)]
    pub fn class(&self) -> Class {
        // SAFETY: rule 2; an object's class outlives it.
        unsafe { Class::from_raw((*self.as_ptr()).ce) }
    }

    #[inline(always)]
    pub fn is_a(&self, class: Class) -> bool {
        self.class().is_a(class)
    }

    #[inline(always)]
    pub fn reference_count(&self) -> u32 {
        // SAFETY: rule 2.
        unsafe { (*self.as_ptr()).gc.refcount }
    }

    /// Switches the destructor off, or on again. Skipping it makes freeing cheaper.
    #[inline(always)]
    pub fn set_destructible(&self, wanted: bool) {
        self.set_flag(sys::IS_OBJ_DESTRUCTOR_CALLED, !wanted);
    }

    /// An object that cannot be part of a garbage cycle may stay out of the collector's list of suspects.
    #[inline(always)]
    pub fn set_collectable(&self, wanted: bool) {
        self.set_flag(sys::GC_NOT_COLLECTABLE, !wanted);
    }

    /// Drops a reference that cannot have been the last way into a cycle, without listing the object as a suspect.
    #[inline(always)]
    pub fn drop_unsuspected(self) {
        if self.reference_count() > 1 {
            // SAFETY: we give up the count that we own, and it is not the last.
            unsafe { (*self.into_raw()).gc.refcount -= 1 };
        }
    }

    #[inline(always)]
    pub fn is_collectable(&self) -> bool {
        // SAFETY: rule 2.
        unsafe { (*self.as_ptr()).gc.u.type_info & sys::GC_NOT_COLLECTABLE == 0 }
    }

    #[inline(always)]
    fn set_flag(&self, flag: u32, set: bool) {
        // SAFETY: rule 2; neither flag bears on memory safety.
        let flags = unsafe { &mut (*self.as_ptr()).gc.u.type_info };
        *flags = if set { *flags | flag } else { *flags & !flag };
    }

    /// The start of the extension's own struct, which ends in the object.
    pub fn container<T>(&self) -> *mut T {
        // SAFETY: rule 2; the handlers say how far back it starts.
        unsafe { self.as_ptr().byte_sub((*(*self.as_ptr()).handlers).offset as usize).cast() }
    }

    /// That struct's first field.
    ///
    /// # Safety
    /// It must be a `T`.
    pub unsafe fn first_field<T: Copy>(&self) -> T {
        // SAFETY: the caller vouches for the type.
        unsafe { *self.container() }
    }

    pub fn address(&self) -> usize {
        self.as_ptr() as usize
    }

    /// Reads a property with the access rights of `scope`.
    pub fn property(&self, scope: Class, name: &str) -> Value {
        let mut scratch = Value::NULL;
        // SAFETY: the result points into the object or at `scratch`, and is copied at once.
        unsafe {
            let place = (&raw mut scratch).cast();
            let found =
                sys::zend_read_property(scope.as_ptr(), self.as_ptr(), name.as_ptr().cast(), name.len(), true, place);
            Value::view(found).dereferenced().clone()
        }
    }

    /// Writes a property with the access rights of `scope`.
    pub fn set_property(&self, scope: Class, name: &str, value: impl Into<Value>) {
        let value = value.into();
        // SAFETY: the engine copies the value.
        unsafe {
            sys::zend_update_property(scope.as_ptr(), self.as_ptr(), name.as_ptr().cast(), name.len(), value.as_ptr())
        };
    }

    /// A `WeakReference` to it.
    pub fn weak_reference(&self) -> Result<Object> {
        Class::weak_reference()
            .call_method(None, "create", &[self.clone().into()])?
            .into_object()
            .ok_or_else(exception::take_thrown)
    }

    /// The target of this `WeakReference`.
    pub fn follow(&self) -> Result<Option<Object>> {
        self.call_method("get", &[]).map(Value::into_object)
    }

    /// Like [`Self::call_method`], but past whatever a subclass in PHP has put in its place.
    pub fn call_built_in_method(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        match self.class().built_in_ancestor() {
            class if class.has_method(name) => class.call_method(Some(self), name, arguments),
            _ => Ok(Value::NULL),
        }
    }

    /// Calls a method, named in lower case, that the object's class or interface is known to have.
    pub fn call_method(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        self.class().call_method(Some(self), name, arguments)
    }

    /// Like [`Self::call_method`], for a method that the object may make up, or lack.
    pub fn call_by_name(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        if self.class().has_method(name) {
            return self.call_method(name, arguments);
        }
        let method = super::Array::from_iter([Value::from(self.clone()), name.into()]).into();
        super::Callable::resolve(&method)?.map_err(|reason| exception::new(Class::error(), reason))?.call(arguments)
    }
}

impl Clone for Object {
    #[inline(always)]
    fn clone(&self) -> Self {
        // SAFETY: rule 2.
        unsafe { (*self.as_ptr()).gc.refcount += 1 };
        Self(self.0)
    }
}

impl Drop for Object {
    #[inline(always)]
    fn drop(&mut self) {
        const ALREADY_SUSPECT: u32 = sys::GC_INFO_MASK | sys::GC_NOT_COLLECTABLE;
        let object = self.as_ptr();
        // SAFETY: the engine's `OBJ_RELEASE`, for the count that we own (rule 2).
        unsafe {
            (*object).gc.refcount -= 1;
            if (*object).gc.refcount == 0 {
                sys::zend_objects_store_del(object);
            } else if (*object).gc.u.type_info & ALREADY_SUSPECT == 0 {
                sys::gc_possible_root(object.cast());
            }
        }
    }
}

impl Class {
    /// A new object, whose constructor has not run.
    pub fn instantiate(self) -> Result<Object> {
        // SAFETY: the engine writes an object, or throws.
        let value = Value::receive(|zval| unsafe { _ = sys::object_init_ex(zval, self.as_ptr()) });
        value.into_object().ok_or_else(exception::take_thrown)
    }
}
