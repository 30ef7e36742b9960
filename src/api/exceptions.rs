use crate::{
    functions,
    runtime::errors,
    zend::{Array, Call, Class, ClassBuilder, Result, sys, third_root},
};

pub fn register() {
    third_root::register("Cancellation", &errors::CANCELLATION);
    let class = |name, parent, slot| ClassBuilder::new(name).extends(parent).class(slot);
    let cancellation = class("Async\\AsyncCancellation", errors::CANCELLATION.get(), &errors::ASYNC_CANCELLATION);
    class("Async\\OperationCanceledException", cancellation, &errors::OPERATION_CANCELED);
    class("Async\\DeadlockError", Class::error(), &errors::DEADLOCK);
    let general = class("Async\\AsyncException", Class::exception(), &errors::ASYNC);
    class("Async\\ContextException", general, &errors::CONTEXT);
    class("Async\\ChannelException", general, &errors::CHANNEL);
    class("Async\\PoolException", general, &errors::POOL);
    class("Async\\ServiceUnavailableException", general, &errors::SERVICE_UNAVAILABLE);
    class("Async\\InputOutputException", Class::exception(), &errors::INPUT_OUTPUT);
    class("Async\\DnsException", Class::exception(), &errors::DNS);
    class("Async\\TimeoutException", Class::exception(), &errors::TIMEOUT);
    class("Async\\PollException", Class::exception(), &errors::POLL);

    let methods = functions! {
        "addException(Throwable $exception): void" => add_exception,
        "getExceptions(): array" => |call| Ok(exceptions_of(call)),
    };
    ClassBuilder::new("Async\\CompositeException")
        .extends(Class::exception())
        .flags(sys::ZEND_ACC_FINAL)
        .methods(methods)
        .class(&errors::COMPOSITE)
        .declare_property(sys::ZEND_ACC_PRIVATE, "array", "exceptions", Some(Array::default().into()));
}

fn exceptions_of(call: &Call) -> Array {
    call.this_object().property(errors::COMPOSITE.get(), "exceptions").as_array().cloned().unwrap_or_default()
}

fn add_exception(call: &Call) -> Result<()> {
    let added = call.instance(0, Class::throwable())?.clone();
    let (this, mut all) = (call.this_object(), exceptions_of(call));
    // Taking the array out first saves a copy of it.
    this.set_property(errors::COMPOSITE.get(), "exceptions", Array::default());
    all.push(added);
    this.set_property(errors::COMPOSITE.get(), "exceptions", all);
    Ok(())
}
