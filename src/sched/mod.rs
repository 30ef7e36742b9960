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

/// Tables of so many nodes are not worth shrinking.
const SMALL_SIZE: usize = 32 * 1024;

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
    /// The turn of the last shrinking. Until a task has run, another would gain nothing.
    shrunk_at: u32,
    /// The value of `spawned` at which to look at the order of the free nodes again.
    sort_at: u64,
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
            shrunk_at: 0,
            sort_at: SMALL_SIZE as u64,
        }
    }

    fn size(&self) -> usize {
        self.tasks.size() + self.tickets.size() + self.scopes.size()
    }

    /// Whether the tables are far larger than today's tasks need.
    pub fn may_shrink(&self) -> bool {
        self.size() > SMALL_SIZE + 16 * self.live_tasks && self.shrunk_at != self.ready.turn()
    }

    /// Crowd after crowd shuffles the free nodes, until each use is a cache miss. Between two, they are put in order.
    #[cold]
    fn sort_free_nodes(&mut self) {
        let is_due = self.size() > SMALL_SIZE && self.live_tasks < self.tasks.size() / 16;
        if is_due {
            self.tasks.sort_free_nodes();
            self.tickets.sort_free_nodes();
        }
        self.sort_at = self.spawned + if is_due { self.size() / 8 } else { SMALL_SIZE / 32 } as u64;
    }

    /// Returns whether the tables lost much.
    pub fn shrink(&mut self) -> bool {
        let before = self.size();
        self.tasks.shrink();
        self.tickets.shrink();
        self.scopes.shrink();
        self.timers.shrink(self.tickets.size());
        self.ready.resize();
        self.shrunk_at = self.ready.turn();
        before - self.size() >= SMALL_SIZE / 2
    }
}
