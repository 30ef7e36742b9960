//! The `Async\` namespace, one file per class. `stubs/` documents each name.

mod context;
mod coroutine;
mod exceptions;
mod functions;
mod interfaces;
mod scope;
mod timeout;

use std::time::Duration;

use crate::{
    runtime::{Body, Target, errors},
    zend::{Call, Callable, ClassSlot, Object, Result},
};

pub fn register() {
    exceptions::register();
    interfaces::register();
    context::register();
    coroutine::register();
    scope::register();
    timeout::register();
    functions::register();
}

/// Readers for the kinds of argument that many calls share.
impl Call {
    /// `callable $task, mixed ...$args`, starting at `index`.
    #[inline(always)]
    fn task(&self, index: usize) -> Result<Body> {
        Ok(Body::Call(self.get::<Callable>(index)?, self.rest(index + 1)))
    }

    /// A cancellation token, declared with the given interface.
    #[inline(always)]
    fn token(&self, index: usize, interface: &ClassSlot) -> Result<Option<Target<'_>>> {
        self.optional_instance(index, interface.get())?.map(Target::of).transpose()
    }

    /// `?AsyncCancellation $cancellation = null`.
    fn cancellation(&self, index: usize) -> Result<Option<Object>> {
        Ok(self.optional_instance(index, errors::ASYNC_CANCELLATION.get())?.cloned())
    }

    /// A number of milliseconds; 0 if it was left out.
    #[inline(always)]
    fn milliseconds(&self, index: usize) -> Result<Duration> {
        let ms = u64::try_from(self.get_or(index, 0i64)?);
        ms.map(Duration::from_millis).map_err(|_| self.wrong_value(index, "must be greater than or equal to 0"))
    }
}
