use super::{Class, Collector, Object, Trace, Value, sys};

/// Objects that it does not keep alive: a `WeakMap`, used without running any PHP code.
#[derive(Clone)]
pub struct WeakSet(Object);

impl WeakSet {
    pub fn new() -> Self {
        let class = Class::find("weakmap").expect("a class of the engine").as_ptr();
        // SAFETY: the class has that handler, and a new object comes with one count.
        Self(unsafe { Object::from_raw((*class).__bindgen_anon_2.create_object.unwrap_unchecked()(class)) })
    }

    pub fn insert(&self, object: &Object) {
        let (key, value) = (Value::from(object.clone()), Value::from(true));
        // SAFETY: a `WeakMap` has this handler, which copies the value.
        unsafe { self.handlers().write_dimension.unwrap_unchecked()(self.0.as_ptr(), key.as_ptr(), value.as_ptr()) }
    }

    pub fn contains(&self, object: &Object) -> bool {
        let key = Value::from(object.clone());
        // SAFETY: a `WeakMap` has this handler, which only reads.
        unsafe { self.handlers().has_dimension.unwrap_unchecked()(self.0.as_ptr(), key.as_ptr(), 0) != 0 }
    }

    fn handlers(&self) -> &sys::zend_object_handlers {
        // SAFETY: the table is a static of the engine.
        unsafe { &*(*self.0.as_ptr()).handlers }
    }
}

impl Trace for WeakSet {
    fn trace(&self, collector: &mut Collector) {
        self.0.trace(collector);
    }
}
