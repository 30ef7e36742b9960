//! Waiting for a job on a worker thread.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    io,
    os::fd::RawFd,
    rc::{Rc, Weak},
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
static SHARED: PhpThread<RefCell<BTreeMap<String, Weak<SharedJob>>>> = PhpThread::new(RefCell::new(BTreeMap::new()));

/// Each of its waiters has a count.
struct SharedJob {
    question: String,
    pending: Pending,
}

impl Drop for SharedJob {
    fn drop(&mut self) {
        let mut shared = SHARED.borrow_mut();
        // A later job may have taken its place.
        if shared.get(&self.question).is_some_and(|listed| listed.strong_count() == 0) {
            shared.remove(&self.question);
        }
    }
}

/// In the child of a fork, which has none of the threads, and perhaps a lock that one of them held.
pub(super) fn forked() {
    std::mem::forget((THREADS.take(), ERRANDS.take(), SHARED.take()));
}

fn with_threads<R>(work: impl FnOnce(&Threads) -> R) -> R {
    work(THREADS.borrow().get_or_init(Threads::default))
}

/// Runs `job` on a worker thread. If the wait is cancelled, the job is left to finish on its own.
pub fn offload<T: Send + 'static>(failure: &ClassSlot, job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let wait = Wait::new()?;
    let pending = Held::new(submit(failure, job)?);
    wait_for_output(&wait, pending.with(|pending| pending.fd()), false, || pending.with(|pending| pending.take()))
}

/// Like [`offload`], but whoever has the same `question` while the job is under way gets a copy of its answer.
pub fn offload_shared<T: Clone + Send + 'static>(
    failure: &ClassSlot,
    question: String,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let wait = Wait::new()?;
    let under_way = SHARED.borrow().get(&question).and_then(Weak::upgrade).filter(|job| !job.pending.is_done());
    let is_watched = under_way.is_some();
    let shared = Held::new(match under_way {
        Some(shared) => (shared, drop((job, question))).0,
        None => {
            let shared = Rc::new(SharedJob { pending: submit(failure, job)?, question });
            SHARED.borrow_mut().insert(shared.question.clone(), Rc::downgrade(&shared));
            shared
        }
    });
    wait_for_output(&wait, shared.with(|job| job.pending.fd()), is_watched, || shared.with(|job| job.pending.copy()))
}

fn submit<T: Send + 'static>(failure: &ClassSlot, job: impl FnOnce() -> T + Send + 'static) -> Result<Pending> {
    with_threads(|threads| threads.submit(job)).map_err(|error| no_thread(failure, &error))
}

fn wait_for_output<T>(wait: &Wait, bell: RawFd, is_watched: bool, output: impl Fn() -> Option<T>) -> Result<T> {
    loop {
        wait.on_descriptor(bell, Direction::Read, is_watched)?;
        wait.park()?;
        if let Some(output) = output() {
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
