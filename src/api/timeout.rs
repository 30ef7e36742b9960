use std::time::Duration;

use super::interfaces::{CANCEL, COMPLETABLE};
use crate::{
    functions, native_class,
    reactor::Instant,
    runtime::{self, Awaitable, Completion, errors},
    zend::{Call, Class, ClassBuilder, Collector, Handle, Native, Result, exception},
};

/// A deadline. It has a timer only while something waits for it.
#[derive(Default)]
pub struct Timeout {
    deadline: Instant,
    ms: i64,
    completion: Completion,
}

impl Native for Timeout {
    native_class!();

    fn trace(&self, collector: &mut Collector) {
        collector.visit(&self.completion);
    }
}

impl Awaitable for Timeout {
    fn completion(&self) -> &Completion {
        if !self.completion.is_settled() && Instant::now() >= self.deadline {
            // The arguments of the waiting call include this timeout, and would make a cycle.
            self.completion.settle(Err(crate::zend::exception::without_arguments(|| errors::timed_out(self.ms))));
        }
        &self.completion
    }

    fn deadline(&self) -> Option<(Instant, &Completion)> {
        Some((self.deadline, &self.completion))
    }
}

pub fn register() {
    let methods = functions! {
        CANCEL => |call| {
            let reason = call.cancellation(0)?.unwrap_or_else(|| errors::cancellation("Timeout has been cancelled"));
            call.this::<Timeout>().completion().settle(Err(reason));
            Ok(())
        },
        "isCompleted(): bool" => |call| Ok(call.this::<Timeout>().completion().is_settled()),
        "isCancelled(): bool" => |call| Ok(call.this::<Timeout>().completion.is_cancelled()),
    };
    ClassBuilder::new("Async\\Timeout").implements(&[COMPLETABLE.get()]).methods(methods).native::<Timeout>();
    runtime::register_awaitable::<Timeout>();
}

pub fn create(call: &Call) -> Result<Handle<Timeout>> {
    let ms: i64 = call.get(0)?;
    if ms <= 0 {
        return Err(exception::new(Class::value_error(), "Timeout value must be greater than 0"));
    }
    let deadline = Instant::now() + Duration::from_millis(ms.unsigned_abs());
    Ok(Handle::new(Timeout { deadline, ms, completion: Completion::default() }))
}
