//! The `Async\` namespace, one file for each class or family of functions. `stubs/` documents each name.

mod channel;
mod combinators;
mod context;
mod coroutine;
mod exceptions;
mod functions;
mod future;
mod interfaces;
mod iterate;
mod loans;
mod pool;
mod scope;
mod signal;
mod spawn_with;
mod statistics;
mod task_group;
mod timeout;
mod watcher;

use std::time::Duration;

use crate::{
    runtime::{Body, Target, errors},
    zend::{Arguments, Call, Callable, Class, ClassSlot, Object, Result, Value, exception},
};

pub fn register() {
    exceptions::register();
    interfaces::register();
    context::register();
    coroutine::register();
    scope::register();
    timeout::register();
    functions::register();
    future::register();
    combinators::register();
    iterate::register();
    channel::register();
    pool::register();
    task_group::register();
    spawn_with::register();
    signal::register();
    watcher::register();
    statistics::register();
}

fn constructed_twice() -> Object {
    exception::new(Class::error(), "Cannot call constructor twice")
}

/// Readers for the kinds of argument that many calls share.
impl Call {
    /// `callable $task, mixed ...$args`, starting at `index`.
    #[inline(always)]
    fn task(&self, index: usize) -> Result<Body> {
        let (callable, arguments) = (self.get::<Callable>(index)?, self.rest(index + 1));
        Ok(match arguments {
            Arguments::Many(all) if self.has_named_arguments() => match Callable::magic_method(self.value(index)) {
                Some((method, name)) => {
                    Body::Call(method, Arguments::Many([Value::from(name), all.into()].into_iter().collect()))
                }
                None => Body::Call(callable, Arguments::Many(all)),
            },
            arguments => Body::Call(callable, arguments),
        })
    }

    /// A cancellation token, declared with the given interface.
    #[inline(always)]
    fn token(&self, index: usize, interface: &ClassSlot) -> Result<Option<Target<'_>>> {
        if !self.has(index) {
            return Ok(None);
        }
        self.optional_instance(index, interface.get())?.map(Target::of).transpose()
    }

    /// `?AsyncCancellation $cancellation = null`.
    fn cancellation(&self, index: usize) -> Result<Option<Object>> {
        Ok(self.optional_instance(index, errors::ASYNC_CANCELLATION.get())?.cloned())
    }

    /// A number from 0 to `most`, unless it was left out.
    fn count(&self, index: usize, most: usize) -> Result<Option<usize>> {
        let check = |number: i64| usize::try_from(number).ok().filter(|&count| count <= most);
        let refuse = || self.wrong_value(index, &format!("must be between 0 and {most}"));
        self.has(index).then(|| check(self.get(index)?).ok_or_else(refuse)).transpose()
    }

    /// A number of milliseconds; 0 if it was left out.
    #[inline(always)]
    fn milliseconds(&self, index: usize) -> Result<Duration> {
        if !self.has(index) {
            return Ok(Duration::ZERO);
        }
        let ms = u64::try_from(self.get::<i64>(index)?);
        ms.map(Duration::from_millis).map_err(|_| self.wrong_value(index, "must be greater than or equal to 0"))
    }
}
