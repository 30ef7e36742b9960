//! PHP values and strings.

use std::{borrow::Cow, fmt, hash::BuildHasher, mem::ManuallyDrop, ptr::NonNull, slice};

use rustc_hash::FxBuildHasher;

use super::{Array, Object, sys};

pub(super) const REFCOUNTED: u32 = sys::IS_TYPE_REFCOUNTED << sys::Z_TYPE_FLAGS_SHIFT;
pub(super) const COLLECTABLE: u32 = REFCOUNTED | sys::IS_TYPE_COLLECTABLE << sys::Z_TYPE_FLAGS_SHIFT;

/// An owned zval.
#[repr(C)]
pub struct Value {
    payload: usize,
    /// The type, and four bytes that belong to a zval's container. As padding they would be copied with the type, by
    /// a load that is wider than the store before it, and that stalls the CPU.
    tail: u64,
}

const _: () = assert!(size_of::<Value>() == size_of::<sys::zval>() && cfg!(target_endian = "little"));

impl Value {
    pub const NULL: Self = Self::from_parts(0, sys::IS_NULL);
    pub(super) const UNDEF: Self = Self::from_parts(0, sys::IS_UNDEF);

    #[inline(always)]
    pub(super) const fn from_parts(payload: usize, type_info: u32) -> Self {
        Self { payload, tail: type_info as u64 }
    }

    #[inline(always)]
    fn type_info(&self) -> u32 {
        // SAFETY: the type comes first. The engine writes the halves apart, so the load must not be wider.
        unsafe { *(&raw const self.tail).cast() }
    }

    /// # Safety
    /// `zval` must stay valid and unchanged for `'a`.
    #[inline(always)]
    pub unsafe fn view<'a>(zval: *const sys::zval) -> &'a Self {
        // SAFETY: the layouts agree, and the caller vouches for the pointer.
        unsafe { &*zval.cast() }
    }

    /// Lets the engine write a result. `fill` may leave it untouched.
    #[inline(always)]
    pub(super) fn receive(fill: impl FnOnce(*mut sys::zval)) -> Self {
        let mut value = ManuallyDrop::new(Self::NULL);
        fill((&raw mut value).cast());
        if value.is_undef() { Self::NULL } else { Self::from_parts(value.payload, value.type_info()) }
    }

    /// # Safety
    /// `zval` must be writable. What it held is not released.
    #[inline(always)]
    pub unsafe fn move_to(self, zval: *mut sys::zval) {
        let this = ManuallyDrop::new(self);
        // SAFETY: the layouts agree; the container's four bytes are left alone.
        unsafe { ((*zval).value.lval, (*zval).u1.type_info) = (this.payload as i64, this.type_info()) };
    }

    /// For engine functions that only read.
    #[inline(always)]
    pub(super) fn as_ptr(&self) -> *mut sys::zval {
        (&raw const *self).cast_mut().cast()
    }

    #[inline(always)]
    pub(super) fn kind(&self) -> u32 {
        self.type_info() & 0xff
    }

    #[inline(always)]
    pub(super) fn is_undef(&self) -> bool {
        self.kind() == sys::IS_UNDEF
    }

    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.kind() == sys::IS_NULL
    }

    /// Whether it could be part of a reference cycle.
    #[inline(always)]
    pub fn is_collectable(&self) -> bool {
        self.type_info() & COLLECTABLE == COLLECTABLE
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.kind() == sys::IS_LONG).then_some(self.payload as i64)
    }

    pub fn as_bool(&self) -> Option<bool> {
        matches!(self.kind(), sys::IS_TRUE | sys::IS_FALSE).then(|| self.kind() == sys::IS_TRUE)
    }

    #[inline(always)]
    pub fn as_object(&self) -> Option<&Object> {
        self.as_pointer_type(sys::IS_OBJECT)
    }

    pub fn as_array(&self) -> Option<&Array> {
        self.as_pointer_type(sys::IS_ARRAY)
    }

    pub fn as_text(&self) -> Option<&Text> {
        self.as_pointer_type(sys::IS_STRING)
    }

    pub(super) fn as_resource(&self) -> Option<NonNull<sys::zend_resource>> {
        self.as_pointer_type(sys::IS_RESOURCE).copied()
    }

    #[inline(always)]
    fn as_pointer_type<T>(&self, kind: u32) -> Option<&T> {
        // SAFETY: each caller pairs `kind` with the transparent wrapper of that kind's pointer.
        (self.kind() == kind).then(|| unsafe { &*(&raw const self.payload).cast() })
    }

    /// The value behind a PHP reference, or this one.
    #[inline(always)]
    pub fn dereferenced(&self) -> &Self {
        match self.as_pointer_type::<*const sys::zend_reference>(sys::IS_REFERENCE) {
            // SAFETY: we own a count on the reference (rule 2); callers copy the value before PHP code runs.
            Some(&reference) => unsafe { Self::view(&raw const (*reference).val) },
            None => self,
        }
    }

    #[inline(always)]
    pub fn into_object(self) -> Option<Object> {
        self.as_object()?;
        // SAFETY: the count that the value owned passes to the object.
        Some(unsafe { Object::from_raw(ManuallyDrop::new(self).payload as *mut _) })
    }

    pub fn is_truthy(&self) -> bool {
        // SAFETY: the engine only reads the value.
        unsafe { sys::zend_is_true(self.as_ptr()) as u8 != 0 }
    }

    /// PHP's `===`.
    #[inline(always)]
    pub fn is_identical(&self, other: &Self) -> bool {
        if let Some(object) = self.as_object() {
            return other.as_object() == Some(object);
        }
        // SAFETY: the engine only reads the values.
        unsafe { sys::zend_is_identical(self.as_ptr(), other.as_ptr()) }
    }

    #[inline(always)]
    pub(super) fn has_same_bits(&self, other: &Self) -> bool {
        (self.payload, self.type_info()) == (other.payload, other.type_info())
    }

    /// Whether both are arrays whose values match in order.
    #[inline(always)]
    pub(super) fn has_same_elements(&self, other: &Self, matches: impl Fn(&Self, &Self) -> bool) -> bool {
        self.as_array().zip(other.as_array()).is_some_and(|(own, other)| {
            own.len() == other.len() && own.values().zip(other.values()).all(|(own, other)| matches(own, other))
        })
    }

    /// Equal for identical values. Arrays below `depth` count only by their size.
    pub fn identity_hash(&self, depth: u32) -> u64 {
        match (self.as_text(), self.as_array(), self.kind()) {
            (Some(text), ..) => FxBuildHasher.hash_one(text.as_bytes()),
            (_, Some(array), _) => {
                array.values().take_while(|_| depth > 0).fold(array.len() as u64, |hash, element| {
                    FxBuildHasher.hash_one((hash, element.identity_hash(depth - 1)))
                })
            }
            (.., sys::IS_LONG | sys::IS_OBJECT | sys::IS_RESOURCE) => self.payload as u64,
            (.., sys::IS_DOUBLE) => (self.payload as u64) << 1,
            (.., kind) => kind.into(),
        }
    }

    /// Its type as PHP's own error messages give it.
    pub fn type_name(&self) -> Cow<'_, str> {
        let name = cfg_select! { php83 => sys::zend_zval_value_name, _ => sys::zend_zval_type_name };
        // SAFETY: the engine returns a literal, or a class name that lives as long as the value.
        unsafe { std::ffi::CStr::from_ptr(name(self.as_ptr())) }.to_string_lossy()
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Self {
        Self::NULL
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        if self.type_info() & REFCOUNTED != 0 {
            // SAFETY: a counted value points at a live header (rule 2).
            unsafe { (*(self.payload as *mut sys::zend_refcounted_h)).refcount += 1 };
        }
        Self::from_parts(self.payload, self.type_info())
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(payload: usize, type_info: u32) {
            let value = ManuallyDrop::new(Value::from_parts(payload, type_info));
            // SAFETY: we give up the count that we own (rule 2).
            unsafe { sys::zval_ptr_dtor(value.as_ptr()) }
        }
        if self.type_info() & REFCOUNTED != 0 {
            release(self.payload, self.type_info());
        }
    }
}

/// Lets each listed type become a [`Value`].
macro_rules! into_value {
    ($($name:tt: $type:ty => $value:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from($name: $type) -> Self {
                $value
            }
        }
    )*};
}

into_value! {
    _: () => Self::NULL;
    flag: bool => Self::from_parts(0, if flag { sys::IS_TRUE } else { sys::IS_FALSE });
    number: i64 => Self::from_parts(number as usize, sys::IS_LONG);
    number: usize => (number as i64).into();
    number: u32 => i64::from(number).into();
    number: f64 => Self::from_parts(number.to_bits() as usize, sys::IS_DOUBLE);
    text: &str => Text::new(text.as_bytes()).into();
    text: String => text.as_str().into();
    text: Text => {
        let type_info = if text.is_interned() { sys::IS_STRING } else { sys::IS_STRING | REFCOUNTED };
        Self::from_parts(ManuallyDrop::new(text).as_ptr() as usize, type_info)
    };
    object: Object => Self::from_parts(object.into_raw() as usize, sys::IS_OBJECT | COLLECTABLE);
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::NULL, Into::into)
    }
}

/// An owned PHP string.
#[repr(transparent)]
pub struct Text(NonNull<sys::zend_string>);

impl Text {
    pub fn new(bytes: &[u8]) -> Self {
        // SAFETY: both halves are valid for their lengths, and the engine never returns null.
        unsafe {
            Self(NonNull::new_unchecked(sys::zend_string_concat2(bytes.as_ptr().cast(), bytes.len(), c"".as_ptr(), 0)))
        }
    }

    /// A string that lives as long as the process. Only for module start-up.
    pub(super) fn permanent(text: &str) -> *mut sys::zend_string {
        // SAFETY: rule 1; the engine sets this pointer before it starts any module.
        unsafe { sys::zend_string_init_interned.unwrap_unchecked()(text.as_ptr().cast(), text.len(), true) }
    }

    /// # Safety
    /// `string` must be null or live.
    #[inline(always)]
    pub unsafe fn share(string: *mut sys::zend_string) -> Option<Self> {
        NonNull::new(string).map(|string| (*ManuallyDrop::new(Self(string))).clone())
    }

    /// # Safety
    /// `string` must be null or carry a count that the caller gives up.
    pub unsafe fn from_raw(string: *mut sys::zend_string) -> Option<Self> {
        NonNull::new(string).map(Self)
    }

    pub(super) fn as_ptr(&self) -> *mut sys::zend_string {
        self.0.as_ptr()
    }

    pub fn into_raw(self) -> *mut sys::zend_string {
        ManuallyDrop::new(self).as_ptr()
    }

    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: rule 2; a shared string does not change.
        unsafe { bytes_of(self.as_ptr()) }
    }

    #[inline(always)]
    fn is_interned(&self) -> bool {
        // SAFETY: rule 2.
        unsafe { self.0.as_ref().gc.u.type_info & sys::GC_IMMUTABLE != 0 }
    }
}

/// # Safety
/// `string` must be null, or live for `'a`.
pub(super) unsafe fn bytes_of<'a>(string: *const sys::zend_string) -> &'a [u8] {
    if string.is_null() {
        return &[];
    }
    // SAFETY: the bytes follow the header.
    unsafe { slice::from_raw_parts((&raw const (*string).val).cast(), (*string).len) }
}

impl Clone for Text {
    #[inline(always)]
    fn clone(&self) -> Self {
        if !self.is_interned() {
            // SAFETY: rule 2.
            unsafe { (*self.as_ptr()).gc.refcount += 1 };
        }
        Self(self.0)
    }
}

impl Drop for Text {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_interned() {
            return;
        }
        let string = self.as_ptr();
        // SAFETY: we give up the count that we own; the last one frees with the allocator that the flag names.
        unsafe {
            (*string).gc.refcount -= 1;
            match ((*string).gc.refcount, (*string).gc.u.type_info & sys::GC_PERSISTENT) {
                (0, 0) => sys::true_async_free(string.cast()),
                (0, _) => libc::free(string.cast()),
                _ => {}
            }
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self.as_bytes()).fmt(f)
    }
}
