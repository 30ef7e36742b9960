//! Waiting for a job on a worker thread.

use std::{
    cell::{OnceCell, RefCell},
    io,
    sync::Arc,
    thread,
    time::Duration,
};

use super::{Held, Wait, errors};
use crate::{
    reactor::{Direction, Pending, Threads},
    zend::{ClassSlot, Object, PhpThread, Result},
};

const LONGEST_EXIT_MS: u32 = 500;

/// Each unfinished job of [`in_background_before_exit`] has a copy.
static ERRANDS: PhpThread<RefCell<OnceCell<Arc<()>>>> = PhpThread::new(RefCell::new(OnceCell::new()));
static THREADS: PhpThread<RefCell<OnceCell<Threads>>> = PhpThread::new(RefCell::new(OnceCell::new()));

/// In the child of a fork, which has none of the threads, and perhaps a lock that one of them held.
pub(super) fn forked() {
    std::mem::forget((THREADS.take(), ERRANDS.take()));
}

fn with_threads<R>(work: impl FnOnce(&Threads) -> R) -> R {
    work(THREADS.borrow().get_or_init(Threads::default))
}

/// Runs `job` on a worker thread. If the wait is cancelled, the job is left to finish on its own.
pub fn offload<T: Send + 'static>(failure: &ClassSlot, job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let wait = Wait::new()?;
    let pending = Held::new(with_threads(|threads| threads.submit(job)).map_err(|error| no_thread(failure, &error))?);
    loop {
        wait.on_descriptor(pending.with(|pending| pending.fd()), Direction::Read, false)?;
        wait.park()?;
        if let Some(output) = pending.with(|pending: &mut Pending| pending.take()) {
            return Ok(output);
        }
    }
}

/// Runs `job` on a worker thread, if there is one, without waiting for it.
pub fn in_background(job: impl FnOnce() + Send + 'static) {
    _ = with_threads(|threads| threads.detach(job));
}

/// Like [`in_background`], for a short job that the end of the process should not cut off.
pub fn in_background_before_exit(job: impl FnOnce() + Send + 'static) {
    let token = ERRANDS.borrow().get_or_init(Arc::default).clone();
    in_background(move || (job(), drop(token)).0);
}

pub fn finish_errands() {
    let is_busy = || ERRANDS.borrow().get().is_some_and(|errands| Arc::strong_count(errands) > 1);
    (0..LONGEST_EXIT_MS).take_while(|_| is_busy()).for_each(|_| thread::sleep(Duration::from_millis(1)));
}

fn no_thread(class: &ClassSlot, error: &io::Error) -> Object {
    let limit = if error.raw_os_error() == Some(libc::EMFILE) {
        "open files (ulimit -n)"
    } else {
        "threads (ulimit -u) or memory (ulimit -v)"
    };
    errors::new(class, format!("Cannot use a worker thread: {error}; raise the limit on {limit}"))
}
