use crate::{
    native_class,
    zend::{Array, ArrayKey, Collector, Handle, Native, Slot, Value},
};

/// Values by string or object key, with an optional parent to fall back on.
#[derive(Default)]
pub struct Context {
    /// Object keys stand here as their ids.
    values: Slot<Array>,
    /// Keeps those objects, and so their ids, alive.
    object_keys: Slot<Array>,
    parent: Slot<Option<Handle<Context>>>,
}

impl Native for Context {
    native_class!();

    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.values).visit(&self.object_keys).visit(&self.parent);
    }
}

impl Drop for Context {
    /// A loop, because a long chain of parents would overflow the stack.
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(parent) = next.filter(|parent| parent.as_object().reference_count() == 1) {
            next = parent.parent.take();
        }
    }
}

impl Context {
    pub fn create(parent: Option<Handle<Self>>) -> Handle<Self> {
        Handle::new(Self { values: Slot::default(), object_keys: Slot::default(), parent: Slot::new(parent) })
    }

    /// `None` unless the value is a string or an object.
    #[inline(always)]
    pub fn key(value: &Value) -> Option<ArrayKey> {
        match value.as_text() {
            Some(name) => Some(ArrayKey::Name(name.clone())),
            None => Some(ArrayKey::Index(value.as_object()?.id().into())),
        }
    }

    #[inline(always)]
    pub fn find_local(&self, key: &ArrayKey) -> Option<Value> {
        self.values.with(|values| values.get(key).cloned())
    }

    #[inline(always)]
    pub fn find(&self, key: &ArrayKey) -> Option<Value> {
        match self.find_local(key) {
            None => self.find_above(key),
            found => found,
        }
    }

    #[inline(never)]
    fn find_above(&self, key: &ArrayKey) -> Option<Value> {
        std::iter::successors(self.parent.get(), |context| context.parent.get())
            .find_map(|context| context.find_local(key))
    }

    /// `key_value` is what `key` was made from.
    pub fn set(&self, key: &ArrayKey, key_value: &Value, value: Value) {
        // Holding the old value puts off its destructor until both arrays are back in place.
        let replaced = self.values.with(|values| values.remove(key));
        self.values.with(|values| values.insert(key, value));
        if let (ArrayKey::Index(_), None) = (key, &replaced) {
            self.object_keys.with(|keys| keys.insert(key, key_value.clone()));
        }
    }

    pub fn unset(&self, key: &ArrayKey) {
        drop((self.values.with(|values| values.remove(key)), self.object_keys.with(|keys| keys.remove(key))));
    }
}
