//! PHP objects that carry Rust data.

use std::{
    cell::UnsafeCell,
    ffi::c_int,
    marker::PhantomData,
    mem::{self, ManuallyDrop, offset_of},
    ops::Deref,
    ptr,
};

use super::{Class, ClassSlot, Collector, Object, PhpThread, Result, Value, contain, exception, in_own_frame, sys};

/// The Rust side of a class. It is shared, since any call may suspend and let another in: use cells.
/// Its default must own nothing.
pub trait Native: Default + 'static {
    const HAS_DESTRUCTOR: bool = false;

    fn class() -> &'static NativeClass;

    fn trace(&self, _collector: &mut Collector) {}

    /// Runs once, like `__destruct`: not after a fatal error, and it may call PHP code or keep the object.
    fn destruct(_this: &Handle<Self>) -> Result<()> {
        Ok(())
    }
}

/// The body of [`Native::class`].
#[macro_export]
macro_rules! native_class {
    () => {
        #[inline(always)]
        fn class() -> &'static $crate::zend::NativeClass {
            static CLASS: $crate::zend::NativeClass = $crate::zend::NativeClass::new();
            &CLASS
        }
    };
}

pub struct NativeClass {
    class: ClassSlot,
    handlers: PhpThread<UnsafeCell<sys::zend_object_handlers>>,
}

#[repr(C)]
struct Instance<T> {
    data: T,
    object: sys::zend_object,
}

impl NativeClass {
    pub const fn new() -> Self {
        // SAFETY: a handler table is optional function pointers and an integer.
        Self { class: ClassSlot::new(), handlers: PhpThread::new(UnsafeCell::new(unsafe { mem::zeroed() })) }
    }

    #[inline(always)]
    pub fn get(&self) -> Class {
        self.class.get()
    }

    pub(super) fn bind<T: Native>(&self, class: Class) {
        self.class.set(class);
        // SAFETY: rule 1; no object of the class exists yet.
        unsafe {
            let handlers = &mut *self.handlers.get();
            *handlers = sys::std_object_handlers;
            handlers.offset = offset_of!(Instance<T>, object) as c_int;
            handlers.free_obj = Some(free::<T>);
            handlers.get_gc = Some(trace::<T>);
            handlers.clone_obj = None;
            handlers.compare = Some(sys::zend_objects_not_comparable);
            if T::HAS_DESTRUCTOR {
                handlers.dtor_obj = Some(destruct::<T>);
            }
            if (*class.as_ptr()).constructor.is_null() {
                handlers.get_constructor = Some(refuse_construction);
            }
            (*class.as_ptr()).__bindgen_anon_2.create_object = Some(create::<T>);
        }
    }
}

extern "C" fn create<T: Native>(_: *mut sys::zend_class_entry) -> *mut sys::zend_object {
    contain(|| Handle::new(T::default()).0.into_raw())
}

pub(super) unsafe extern "C" fn refuse_construction(object: *mut sys::zend_object) -> *mut sys::zend_function {
    // SAFETY: the engine passes a live object; the format matches its argument.
    unsafe {
        (*object).gc.u.type_info |= sys::IS_OBJ_DESTRUCTOR_CALLED;
        let name = &raw const (*(*(*object).ce).name).val;
        sys::zend_throw_error(ptr::null_mut(), c"Cannot directly construct %s".as_ptr(), name);
    }
    ptr::null_mut()
}

unsafe extern "C" fn free<T: Native>(object: *mut sys::zend_object) {
    // SAFETY: the engine frees each object once. Weak references go first, before a destructor could follow one.
    contain(|| unsafe {
        sys::zend_object_std_dtor(object);
        ptr::drop_in_place(data_of::<T>(object));
        // Members of a cycle, and all objects at shutdown, are freed while others still point at them.
        if (*object).gc.refcount > 1 {
            data_of::<T>(object).write(T::default());
        }
    });
}

unsafe extern "C" fn destruct<T: Native>(object: *mut sys::zend_object) {
    // SAFETY: the engine holds a count during the call.
    let this = ManuallyDrop::new(Handle(unsafe { Object::from_raw(object) }, PhantomData));
    contain(|| in_own_frame(|| T::destruct(&this)).unwrap_or_else(exception::throw));
}

unsafe extern "C" fn trace<T: Native>(
    object: *mut sys::zend_object,
    table: *mut *mut sys::zval,
    count: *mut c_int,
) -> *mut sys::HashTable {
    // SAFETY: the engine passes a live object and its places for the answer. One being freed has nothing to report.
    unsafe {
        let is_whole = (*object).gc.u.type_info & sys::IS_OBJ_FREE_CALLED == 0;
        Collector::answer(table, count, |collector| _ = is_whole.then(|| (*data_of::<T>(object)).trace(collector)))
    }
}

#[inline(always)]
fn data_of<T>(object: *mut sys::zend_object) -> *mut T {
    object.wrapping_byte_sub(offset_of!(Instance<T>, object)).cast()
}

/// An owned reference to an object that holds a `T`.
#[repr(transparent)]
pub struct Handle<T>(Object, PhantomData<T>);

impl<T: Native> Handle<T> {
    /// The class must declare no properties.
    #[inline(always)]
    pub fn new(data: T) -> Self {
        Self::build(|| data)
    }

    /// Makes the data after its place, which saves copying it.
    #[inline(always)]
    pub fn build(make: impl FnOnce() -> T) -> Self {
        const { assert!(align_of::<T>() <= 8) };
        let class = T::class();
        // SAFETY: the block fits an instance and both halves are initialized. Like the engine, we leave out the
        // object's one slot for a property.
        unsafe {
            let instance =
                sys::true_async_allocate(size_of::<Instance<T>>() - size_of::<Value>()).cast::<Instance<T>>();
            let object = &raw mut (*instance).object;
            (&raw mut (*instance).data).write(make());
            sys::zend_object_std_init(object, class.get().as_ptr());
            (*object).handlers = class.handlers.get();
            Self(Object::from_raw(object), PhantomData)
        }
    }

    #[inline(always)]
    pub fn downcast(object: &Object) -> Option<&Self> {
        // SAFETY: only instances of `T` have its handlers, and a handle is a transparent object.
        unsafe {
            ptr::eq((*object.as_ptr()).handlers, T::class().handlers.get()).then(|| &*(&raw const *object).cast())
        }
    }
}

impl<T> Handle<T> {
    #[inline(always)]
    pub fn as_object(&self) -> &Object {
        &self.0
    }

    #[inline(always)]
    pub fn downgrade(&self) -> WeakHandle<T> {
        WeakHandle(self.0.as_ptr() as usize, PhantomData)
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: rule 2; the data lives as long as the object.
        unsafe { &*data_of(self.0.as_ptr()) }
    }
}

impl<T> Clone for Handle<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> From<Handle<T>> for Value {
    #[inline(always)]
    fn from(handle: Handle<T>) -> Self {
        handle.0.into()
    }
}

/// The address of an object that holds a `T`. It owns no count: whoever stores one removes it when the object goes.
pub struct WeakHandle<T>(usize, PhantomData<T>);

impl<T> WeakHandle<T> {
    #[inline(always)]
    pub fn from_address(address: usize) -> Self {
        Self(address, PhantomData)
    }

    #[inline(always)]
    pub fn address(&self) -> usize {
        self.0
    }

    /// # Safety
    /// The object must not have been freed.
    #[inline(always)]
    pub unsafe fn upgrade(&self) -> Handle<T> {
        // SAFETY: the caller vouches for the object.
        Handle(unsafe { Object::share(self.0 as *mut _) }, PhantomData)
    }

    /// # Safety
    /// The object must outlive the borrow.
    #[inline(always)]
    pub unsafe fn peek(&self) -> &Handle<T> {
        // SAFETY: the caller vouches for the object, and both types are its address.
        unsafe { &*(&raw const self.0).cast() }
    }

    /// # Safety
    /// The address must carry a count, from a forgotten handle, that the caller gives up.
    #[inline(always)]
    pub unsafe fn into_owned(self) -> Handle<T> {
        // SAFETY: the caller vouches for the count.
        Handle(unsafe { Object::from_raw(self.0 as *mut _) }, PhantomData)
    }
}
