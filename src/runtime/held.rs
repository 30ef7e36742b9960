use std::{any::Any, cell::RefCell};

use slab::Slab;

use crate::zend::PhpThread;

static HELD: PhpThread<RefCell<Slab<Box<dyn Any>>>> = PhpThread::new(RefCell::new(Slab::new()));

/// A descriptor or buffer that a waiting coroutine needs. A fatal error abandons its stack, so the thing itself is
/// kept here, where the end of the request finds it.
pub struct Held<T>(usize, std::marker::PhantomData<T>);

impl<T: 'static> Held<T> {
    pub fn new(thing: T) -> Self {
        Self(HELD.borrow_mut().insert(Box::new(thing)), std::marker::PhantomData)
    }

    /// `work` must not wait or run PHP code.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        work(HELD.borrow_mut()[self.0].downcast_mut().expect("a key keeps its type"))
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        let thing = HELD.borrow_mut().try_remove(self.0);
        drop(thing);
    }
}

pub(super) fn forget() {
    drop(HELD.take());
}
