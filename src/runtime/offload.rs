//! Waiting for a job on a worker thread, and other waits that own something of the system's.

use std::{
    any::Any,
    cell::{OnceCell, RefCell},
    io,
    time::Duration,
};

use slab::Slab;

use super::{Wait, errors};
use crate::{
    reactor::{Direction, Instant, Pending, Threads},
    zend::{ClassSlot, Object, PhpThread, Result},
};

static THREADS: PhpThread<RefCell<OnceCell<Threads>>> = PhpThread::new(RefCell::new(OnceCell::new()));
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

/// In the child of a fork, which has none of the threads, and perhaps a lock that one of them held.
pub(super) fn forked() {
    std::mem::forget(THREADS.take());
}

fn with_threads<R>(work: impl FnOnce(&Threads) -> R) -> R {
    work(THREADS.borrow().get_or_init(Threads::default))
}

/// Runs `job` on a worker thread. If the wait is cancelled, the job is left to finish on its own.
pub fn offload<T: Send + 'static>(failure: &ClassSlot, job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let wait = Wait::new()?;
    let pending = Held::new(with_threads(|threads| threads.submit(job)).map_err(|error| no_thread(failure, &error))?);
    loop {
        wait.on_descriptor(pending.with(|pending| pending.fd()), Direction::Read, false, 0)?;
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

fn no_thread(class: &ClassSlot, error: &io::Error) -> Object {
    let limit = if error.raw_os_error() == Some(libc::EMFILE) {
        "open files (ulimit -n)"
    } else {
        "threads (ulimit -u) or memory (ulimit -v)"
    };
    errors::new(class, format!("Cannot use a worker thread: {error}; raise the limit on {limit}"))
}

/// Growing pauses, for things that can only be tried again: the kernel has no event for them.
pub struct Backoff(Duration);

impl Backoff {
    const LONGEST: Duration = Duration::from_millis(25);

    pub fn new() -> Self {
        Self(Duration::from_micros(500))
    }

    pub fn next_try(&mut self) -> Instant {
        self.0 = Self::LONGEST.min(self.0 * 2);
        Instant::now() + self.0
    }

    pub fn pause(&mut self) -> Result<()> {
        let wait = Wait::new()?;
        wait.until(Some(self.next_try()));
        wait.park().map(drop)
    }
}
