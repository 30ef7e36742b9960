//! `foreach` in both directions: over our objects, and over the user's.

use std::{
    cell::Cell,
    ffi::c_int,
    ptr::{self, NonNull},
};

use super::{
    Array, Call, Class, Collector, Handle, Native, Object, Result, Slot, Trace, Value, contain, exception,
    in_own_frame, sys,
};

/// A class that `foreach` can run over, once, waiting between items.
pub trait Sequence: Native {
    /// For the error about iterating by reference.
    const NOUN: &'static str;

    /// The next key and value. `position` starts at 0 and is the implementation's to use.
    fn next(this: &Handle<Self>, position: &Cell<u64>) -> Result<Option<(Value, Value)>>;
}

#[repr(C)]
struct Iterator {
    base: sys::zend_object_iterator,
    position: Cell<u64>,
    /// Fetching waits until somebody looks, so that leaving a loop never takes an extra item.
    is_fetched: Cell<bool>,
    is_valid: Cell<bool>,
    key: Slot<Value>,
    value: Slot<Value>,
}

impl Class {
    /// Implements `IteratorAggregate`. The class needs a `getIterator()` method of its own.
    pub fn iterable<T: Sequence>(self) -> Self {
        // SAFETY: rule 1; the engine keeps an internal class's own `get_iterator`.
        unsafe {
            (*self.as_ptr()).get_iterator = Some(create::<T>);
            sys::zend_do_implement_interface(self.as_ptr(), sys::zend_ce_aggregate);
        }
        self
    }
}

impl Call {
    /// The body of `getIterator()`.
    pub fn this_iterator(&self) -> Result<Value> {
        let this = Value::from(self.this_object().clone());
        // SAFETY: the class has `get_iterator`.
        let iterator =
            Value::receive(|result| unsafe { _ = sys::zend_create_internal_iterator_zval(result, this.as_ptr()) });
        exception::check().map(|()| iterator)
    }
}

struct Functions<T>(T);

impl<T: Sequence> Functions<T> {
    const TABLE: sys::zend_object_iterator_funcs = sys::zend_object_iterator_funcs {
        dtor: Some(destroy),
        valid: Some(valid::<T>),
        get_current_data: Some(current::<T>),
        get_current_key: Some(key::<T>),
        move_forward: Some(advance::<T>),
        rewind: None,
        invalidate_current: None,
        get_gc: Some(trace),
    };
}

unsafe extern "C" fn create<T: Sequence>(
    _: *mut sys::zend_class_entry,
    object: *mut sys::zval,
    by_ref: c_int,
) -> *mut sys::zend_object_iterator {
    // SAFETY: the engine passes an object of the class, and frees the block that we return.
    contain(|| unsafe {
        if by_ref != 0 {
            exception::throw(exception::new(Class::error(), format!("Cannot iterate {} by reference", T::NOUN)));
            return ptr::null_mut();
        }
        let iterator = sys::true_async_allocate(size_of::<Iterator>()).cast::<Iterator>();
        let (position, is_fetched, is_valid, key, value) = Default::default();
        iterator.write(Iterator { base: Default::default(), position, is_fetched, is_valid, key, value });
        let base = &raw mut (*iterator).base;
        sys::zend_iterator_init(base);
        Value::view(object).clone().move_to(&raw mut (*base).data);
        (*base).funcs = &Functions::<T>::TABLE;
        base
    })
}

/// # Safety
/// `base` must come from `create::<T>`.
unsafe fn fetched<'a, T: Sequence>(base: *mut sys::zend_object_iterator) -> &'a Iterator {
    // SAFETY: the caller vouches for the type; whoever iterates holds the iterator.
    let (iterator, source) = unsafe { (&*base.cast::<Iterator>(), Value::view(&raw const (*base).data)) };
    if let Some(source) = source.as_object().and_then(Handle::<T>::downcast).filter(|_| !iterator.is_fetched.get()) {
        contain(|| {
            let item = in_own_frame(|| {
                iterator.key.set(Value::NULL);
                iterator.value.set(Value::NULL);
                T::next(source, &iterator.position)
            });
            iterator.is_fetched.set(item.is_ok());
            iterator.is_valid.set(matches!(item, Ok(Some(_))));
            let (key, value) = item.map_err(exception::throw).unwrap_or_default().unwrap_or_default();
            iterator.key.set(key);
            iterator.value.set(value);
        });
    }
    iterator
}

unsafe extern "C" fn valid<T: Sequence>(base: *mut sys::zend_object_iterator) -> c_int {
    // SAFETY: the engine passes one of our iterators, here and below.
    if unsafe { fetched::<T>(base) }.is_valid.get() { sys::SUCCESS } else { sys::FAILURE }
}

unsafe extern "C" fn current<T: Sequence>(base: *mut sys::zend_object_iterator) -> *mut sys::zval {
    // SAFETY: as above.
    unsafe { fetched::<T>(base) }.value.as_ptr().cast()
}

unsafe extern "C" fn key<T: Sequence>(base: *mut sys::zend_object_iterator, key: *mut sys::zval) {
    // SAFETY: as above; `key` is empty.
    unsafe { fetched::<T>(base).key.get().move_to(key) }
}

unsafe extern "C" fn advance<T: Sequence>(base: *mut sys::zend_object_iterator) {
    // SAFETY: as above.
    unsafe { fetched::<T>(base) }.is_fetched.set(false);
}

unsafe extern "C" fn destroy(base: *mut sys::zend_object_iterator) {
    // SAFETY: as above; this is the last call.
    contain(|| unsafe {
        let iterator = &*base.cast::<Iterator>();
        drop((iterator.key.take(), iterator.value.take(), ptr::read(Value::view(&raw const (*base).data))));
    });
}

unsafe extern "C" fn trace(
    base: *mut sys::zend_object_iterator,
    table: *mut *mut sys::zval,
    count: *mut c_int,
) -> *mut sys::HashTable {
    // SAFETY: as above, with the engine's places for the answer.
    unsafe {
        let (iterator, source) = (&*base.cast::<Iterator>(), Value::view(&raw const (*base).data));
        Collector::answer(table, count, |collector| {
            _ = collector.visit(source).visit(&iterator.key).visit(&iterator.value)
        })
    }
}

/// A place in an array or a `Traversable`.
pub enum Cursor {
    Array(Array, Cell<u32>),
    /// The engine's iterator, and whether it has been rewound.
    Object(Object, Cell<bool>),
}

impl Cursor {
    /// `None` if the value is not iterable.
    pub fn new(value: &Value) -> Result<Option<Self>> {
        if let Some(array) = value.as_array() {
            return Ok(Some(Self::Array(array.clone(), Cell::new(0))));
        }
        let Some(class) = value.as_object().map(|object| object.class().as_ptr()) else { return Ok(None) };
        // SAFETY: the class is the object's; an iterator starts with an object header, and comes with one count.
        unsafe {
            let Some(get_iterator) = (*class).get_iterator else { return Ok(None) };
            let iterator =
                NonNull::new(get_iterator(class, value.as_ptr(), 0)).map(|raw| Object::from_raw(raw.as_ptr().cast()));
            exception::check()?;
            Ok(iterator.map(|iterator| Self::Object(iterator, Cell::new(false))))
        }
    }

    #[inline(always)]
    pub fn may_wait(&self) -> bool {
        matches!(self, Self::Object(..))
    }

    /// The next key and value. A `Traversable` may wait, and must not be entered by two coroutines at once.
    #[inline(always)]
    pub fn next(&self) -> Result<Option<(Value, Value)>> {
        match self {
            Self::Array(array, position) => Ok(array.entry_from(position.get()).map(|(key, value, next)| {
                position.set(next);
                (key.into(), value.clone())
            })),
            // SAFETY: the object is an iterator, used as the engine's own `foreach` uses it.
            Self::Object(iterator, is_started) => unsafe {
                let iterator = iterator.as_ptr().cast::<sys::zend_object_iterator>();
                let functions = &*(*iterator).funcs;
                let was_started = is_started.replace(true);
                (*iterator).index = if was_started { (*iterator).index + 1 } else { 0 };
                (if was_started { functions.move_forward } else { functions.rewind }).inspect(|step| step(iterator));
                exception::check()?;
                let is_valid = functions.valid.is_some_and(|valid| valid(iterator) == sys::SUCCESS);
                exception::check()?;
                let Some(current) = functions.get_current_data.filter(|_| is_valid) else { return Ok(None) };
                let value = current(iterator).as_ref().map(|value| Value::view(value).dereferenced().clone());
                exception::check()?;
                let key = functions.get_current_key.map(|key| Value::receive(|result| key(iterator, result)));
                exception::check()?;
                let key = key.map_or_else(|| ((*iterator).index as i64).into(), |key| key.dereferenced().clone());
                Ok(value.map(|value| (key, value)))
            },
        }
    }
}

impl Trace for Cursor {
    fn trace(&self, collector: &mut Collector) {
        match self {
            Self::Array(array, _) => array.trace(collector),
            Self::Object(iterator, _) => iterator.trace(collector),
        }
    }
}
