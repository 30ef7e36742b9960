//! Decides who runs next. It never runs anything itself: callers switch stacks on its verdicts.
//!
//! ```text
//! Dormant -> Queued -> Running -> (removed)
//!              ^  ^------'  |
//!              '-- Parked <-'
//! ```

mod arena;
mod events;
mod ready;
mod scope;
mod task;
#[cfg(test)]
mod tests;
mod wait;

use arena::{Arena, Key};
pub use events::Idle;
use ready::ReadyQueue;
pub use scope::ScopeId;
pub use task::{State, TaskId};
pub use wait::{Label, QueueId, Source, TicketId, WaitId};

use crate::reactor::Timers;

/// What the caller attaches to a task or a scope, to find its own data again.
pub type Owner = usize;

pub struct Scheduler<D> {
    pub driver: D,
    tasks: Arena<task::Task>,
    scopes: Arena<scope::Scope>,
    tickets: Arena<wait::Ticket>,
    ready: ReadyQueue,
    timers: Timers,
    /// The waiters of each descriptor, by direction.
    descriptors: Vec<[Option<QueueId>; 2]>,
    /// Scratch space for one poll.
    ready_descriptors: Vec<QueueId>,
    /// By descriptor: the value of `closings` when it was last closed.
    closed_at: Vec<u64>,
    closings: u64,
    pace: events::Pace,
    /// Armed timers and descriptors that can end a wait with no task's help.
    outside_sources: usize,
    descriptor_sources: usize,
    /// Scopes whose work ran out and that the caller has not looked at yet.
    emptied_scopes: Vec<ScopeId>,
    live_tasks: usize,
    spawned: u64,
}

impl<D> Scheduler<D> {
    pub const fn new(driver: D) -> Self {
        Self {
            driver,
            tasks: Arena::new(),
            scopes: Arena::new(),
            tickets: Arena::new(),
            ready: ReadyQueue::new(),
            timers: Timers::new(),
            descriptors: Vec::new(),
            ready_descriptors: Vec::new(),
            closed_at: Vec::new(),
            closings: 0,
            pace: events::Pace::new(),
            outside_sources: 0,
            descriptor_sources: 0,
            emptied_scopes: Vec::new(),
            live_tasks: 0,
            spawned: 0,
        }
    }
}
