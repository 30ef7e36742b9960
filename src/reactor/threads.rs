//! Worker threads for calls that cannot be polled. A job owns all that it touches, so it can be left behind.
//!
//! The locks are std's, which are only futexes. Those of parking_lot list their waiters in one table for the process,
//! and in the child of a fork that points into threads that are gone.

use std::{
    any::Any,
    collections::VecDeque,
    io, mem,
    os::fd::{AsRawFd, RawFd},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use super::Doorbell;

const MOST_THREADS: usize = 64;
const IDLE_TIME: Duration = Duration::from_secs(10);
const STACK_SIZE: usize = 512 * 1024;

type Output = Box<dyn Any + Send>;

#[derive(Default)]
struct Backlog {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
    idle: usize,
}

#[derive(Default)]
pub struct Threads(Arc<(Mutex<Backlog>, Condvar)>);

/// The result of a job, to come. Dropping it withdraws a job that has not started.
pub struct Pending(Arc<(Doorbell, Mutex<Option<Output>>)>);

impl Pending {
    /// Becomes readable when the result is there.
    pub fn fd(&self) -> RawFd {
        self.0.0.as_raw_fd()
    }

    pub fn is_done(&self) -> bool {
        lock(&self.0.1).is_some()
    }

    pub fn copy<T: Clone + 'static>(&self) -> Option<T> {
        lock(&self.0.1).as_ref()?.downcast_ref().cloned()
    }

    pub fn take<T: 'static>(&self) -> Option<T> {
        lock(&self.0.1).take()?.downcast().ok().map(|output| *output)
    }
}

impl Threads {
    pub fn submit<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> io::Result<Pending> {
        let pending = Arc::new((Doorbell::new()?, Mutex::new(None)));
        let receiver = Arc::downgrade(&pending);
        self.detach(move || {
            let output = (receiver.strong_count() > 0).then(job);
            if let Some((output, receiver)) = output.zip(receiver.upgrade()) {
                *lock(&receiver.1) = Some(Box::new(output) as Output);
                Doorbell::ring(receiver.0.as_raw_fd());
            }
        })?;
        Ok(Pending(pending))
    }

    /// Runs a job whose result nobody wants.
    pub fn detach(&self, job: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let (backlog, wake_up) = &*self.0;
        let mut backlog = lock(backlog);
        if backlog.jobs.len() >= backlog.idle && backlog.threads < MOST_THREADS {
            match self.start_thread() {
                Ok(()) => backlog.threads += 1,
                Err(error) if backlog.threads == 0 => return Err(error),
                Err(_) => {}
            }
        }
        backlog.jobs.push_back(Box::new(job));
        let is_anyone_idle = backlog.idle > 0;
        drop(backlog);
        is_anyone_idle.then(|| wake_up.notify_one());
        Ok(())
    }

    /// The thread is born with every signal blocked: PHP's handlers must run on PHP's thread.
    fn start_thread(&self) -> io::Result<()> {
        let shared = self.0.clone();
        // SAFETY: both sets are plain data, and the mask is put back.
        unsafe {
            let (mut all, mut ours) = (mem::zeroed(), mem::zeroed());
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut ours);
            let started =
                thread::Builder::new().name("true_async".into()).stack_size(STACK_SIZE).spawn(move || serve(&shared));
            libc::pthread_sigmask(libc::SIG_SETMASK, &ours, std::ptr::null_mut());
            started.map(drop)
        }
    }
}

/// No job runs under a lock, so a panic leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn serve((shared, wake_up): &(Mutex<Backlog>, Condvar)) {
    // In the child of a fork, glibc gives a new thread the resolver state of one of the parent's. If that was in a
    // look-up, the two processes would share its socket and take each other's replies.
    // SAFETY: it touches only this thread's state.
    unsafe { libc::res_init() };
    let mut backlog = lock(shared);
    loop {
        while let Some(job) = backlog.jobs.pop_front() {
            drop(backlog);
            job();
            backlog = lock(shared);
        }
        backlog.idle += 1;
        let waited;
        (backlog, waited) = wake_up.wait_timeout(backlog, IDLE_TIME).unwrap_or_else(PoisonError::into_inner);
        backlog.idle -= 1;
        if waited.timed_out() && backlog.jobs.is_empty() {
            backlog.threads -= 1;
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::reactor::poll_blocking;

    #[test]
    fn jobs_run_side_by_side_and_ring_when_done() {
        let (threads, all_started) = (Threads::default(), Arc::new(Barrier::new(10)));
        let submit = |number: usize| {
            let all_started = all_started.clone();
            threads.submit(move || (all_started.wait(), number).1).unwrap()
        };
        for (number, pending) in (0..10).map(submit).collect::<Vec<_>>().into_iter().enumerate() {
            let mut bell = [libc::pollfd { fd: pending.fd(), events: libc::POLLIN, revents: 0 }];
            assert_eq!(poll_blocking(&mut bell, Some(Duration::from_secs(10))).unwrap(), 1);
            assert_eq!(pending.take(), Some(number));
        }
    }
}
