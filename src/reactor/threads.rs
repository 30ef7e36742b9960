//! Worker threads for calls that cannot be polled. A job owns all that it touches, so it can be left behind.

use std::{
    any::Any,
    collections::VecDeque,
    io, mem,
    os::fd::{AsRawFd, RawFd},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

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

    pub fn take<T: 'static>(&self) -> Option<T> {
        self.0.1.lock().take()?.downcast().ok().map(|output| *output)
    }
}

impl Threads {
    pub fn submit<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> io::Result<Pending> {
        let pending = Arc::new((Doorbell::new()?, Mutex::new(None)));
        let receiver = Arc::downgrade(&pending);
        self.detach(move || {
            let output = (receiver.strong_count() > 0).then(job);
            if let Some((output, receiver)) = output.zip(receiver.upgrade()) {
                *receiver.1.lock() = Some(Box::new(output) as Output);
                Doorbell::ring(receiver.0.as_raw_fd());
            }
        })?;
        Ok(Pending(pending))
    }

    /// Runs a job whose result nobody wants.
    pub fn detach(&self, job: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let (backlog, wake_up) = &*self.0;
        let mut backlog = backlog.lock();
        if backlog.jobs.len() >= backlog.idle && backlog.threads < MOST_THREADS {
            match self.start_thread() {
                Ok(()) => backlog.threads += 1,
                Err(error) if backlog.threads == 0 => return Err(error),
                Err(_) => {}
            }
        }
        backlog.jobs.push_back(Box::new(job));
        wake_up.notify_one();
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

fn serve((backlog, wake_up): &(Mutex<Backlog>, Condvar)) {
    let mut backlog = backlog.lock();
    loop {
        while let Some(job) = backlog.jobs.pop_front() {
            parking_lot::MutexGuard::unlocked(&mut backlog, job);
        }
        backlog.idle += 1;
        let is_bored = wake_up.wait_for(&mut backlog, IDLE_TIME).timed_out();
        backlog.idle -= 1;
        if is_bored && backlog.jobs.is_empty() {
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
