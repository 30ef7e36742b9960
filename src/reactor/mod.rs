//! System calls: the clock, the poller, timers, signals, processes, threads and stack memory.
//! Knows nothing of PHP or of tasks.

mod clock;
pub mod cpu;
mod doorbell;
pub mod files;
pub mod handover;
pub mod memory;
mod poller;
pub mod process;
pub mod signals;
pub mod stacks;
mod threads;
mod timers;

use std::{io, os::fd::RawFd, time::Duration};

pub use clock::Instant;
pub use doorbell::Doorbell;
pub use poller::{Poller, poll_blocking, readiness, socket_option};
pub use threads::{Pending, Threads};
pub use timers::Timers;

/// What a descriptor may be waited for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    Read,
    Write,
}

/// The outside world as the scheduler sees it. Tests put a fake clock here.
pub trait Driver {
    fn now(&self) -> Instant;

    /// Waits for `timeout` at most and reports each descriptor that became ready.
    fn poll(&mut self, timeout: Option<Duration>, ready: impl FnMut(RawFd, Direction)) -> io::Result<()>;
}
