use crate::{
    handler,
    runtime::{self, request},
    zend::{Call, Class, Handler, Result, Value, exception, patch::Original},
};

static FORK: Original<Handler> = Original::new();

pub fn install() {
    FORK.replace_function("pcntl_fork", handler!(fork));
}

/// Every coroutine would go on in both processes, and do its work twice.
fn fork(call: &Call) -> Result<Value> {
    if runtime::live_coroutines() > 1 {
        let message = "Cannot fork() while coroutines other than the main one are running. \
                       fork() is only allowed when just the main coroutine is active.";
        return Err(exception::new(Class::error(), message));
    }
    let pid = call.forward(FORK.get())?;
    super::streams::note_fork();
    if pid.as_int() == Some(0) {
        request::forked()?;
    }
    Ok(pid)
}
