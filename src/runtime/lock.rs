use std::cell::Cell;

use super::{Awaited, Queue, Wait};
use crate::sched::TicketId;

/// A lock that passes straight to the longest waiter, so that a newcomer cannot barge in.
#[derive(Default)]
pub struct Lock {
    held: Cell<bool>,
    waiters: Queue,
}

impl Lock {
    pub fn is_held(&self) -> bool {
        self.held.get()
    }

    pub fn try_acquire(&self) -> bool {
        !self.held.replace(true)
    }

    /// The waiter holds the lock once its ticket has fired, even if its wait then fails.
    pub fn enqueue(&self, wait: &Wait, awaited: Awaited, tag: u32) -> TicketId {
        wait.on_queue(&self.waiters, awaited, tag)
    }

    pub fn release(&self) {
        self.held.set(self.waiters.wake_first().is_some());
    }
}
