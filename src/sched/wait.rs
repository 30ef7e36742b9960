//! The one wait: arm sources, park, read which of them fired, disarm.
//!
//! Each armed source is a ticket. A ticket that fires leaves its source and joins the wait's inbox, so the inbox
//! lists the sources in the order in which they fired. Firing only queues the task.

use std::{iter, os::fd::RawFd};

use super::{Key, Scheduler, State, TaskId};
use crate::reactor::{Direction, Instant};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct WaitId(Key<Ticket>);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TicketId(Key<Ticket>);

/// A line of tickets in order of arrival.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct QueueId(Key<Ticket>);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Source {
    Queue(QueueId),
    Descriptor(RawFd, Direction),
    Timer(Instant),
    /// A timer that does not count as progress to come: it cannot hide a deadlock.
    WeakTimer(Instant),
}

/// The caller's notes on a ticket: what it waits for, and how to tell it from its siblings.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[repr(C, packed)] // So that a ticket and its links take 32 bytes.
pub struct Label {
    pub kind: u8,
    pub target: u32,
    pub tag: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    QueueHead,
    Inbox,
    Fired,
    InQueue,
    OnDescriptor,
    OnTimer,
    OnWeakTimer,
}

#[derive(Clone, Copy, Default)]
pub struct Ticket {
    role: Role,
    label: Label,
    task: Option<TaskId>,
    wait: Option<WaitId>,
    /// Chains the tickets of one wait, starting at its inbox.
    sibling: Option<Key<Ticket>>,
}

impl<D> Scheduler<D> {
    pub fn new_queue(&mut self) -> QueueId {
        QueueId(self.tickets.insert(Ticket::default()))
    }

    /// Tickets still in the queue will never fire.
    pub fn drop_queue(&mut self, queue: QueueId) {
        self.tickets.remove(queue.0);
    }

    #[inline(always)]
    pub fn first_in(&self, queue: QueueId) -> Option<TicketId> {
        self.tickets.first(queue.0).map(TicketId)
    }

    #[inline(always)]
    pub fn label(&self, ticket: TicketId) -> Label {
        self.tickets[ticket.0].label
    }

    #[inline(always)]
    pub fn fire_all(&mut self, queue: QueueId) {
        while let Some(ticket) = self.first_in(queue) {
            self.fire(ticket);
        }
    }

    pub fn labels_in(&self, queue: QueueId) -> impl Iterator<Item = Label> {
        self.tickets.ring(queue.0).map(|ticket| self.tickets[ticket].label)
    }

    /// A place in line that belongs to no task. Whoever fires it acts on its tag.
    pub fn enlist(&mut self, queue: QueueId, tag: u32) -> TicketId {
        let label = Label { tag, ..Label::default() };
        let ticket = self.tickets.insert(Ticket { role: Role::InQueue, label, ..Ticket::default() });
        self.tickets.push_back(queue.0, ticket);
        TicketId(ticket)
    }

    /// Ends an enlistment, fired or not.
    pub fn discharge(&mut self, ticket: TicketId) {
        self.tickets.remove(ticket.0);
    }

    #[inline(always)]
    pub fn begin_wait(&mut self, task: TaskId) -> WaitId {
        WaitId(self.tickets.insert(Ticket { role: Role::Inbox, task: Some(task), ..Ticket::default() }))
    }

    #[inline(always)]
    pub fn arm(&mut self, wait: WaitId, source: Source, label: Label) -> TicketId {
        let role = match source {
            Source::Queue(_) => Role::InQueue,
            Source::Descriptor(..) => Role::OnDescriptor,
            Source::Timer(_) => Role::OnTimer,
            Source::WeakTimer(_) => Role::OnWeakTimer,
        };
        let Ticket { task, sibling, .. } = self.tickets[wait.0];
        let ticket = self.tickets.insert(Ticket { role, label, task, wait: Some(wait), sibling });
        self.tickets[wait.0].sibling = Some(ticket);
        match source {
            Source::Queue(queue) => self.tickets.push_back(queue.0, ticket),
            Source::Descriptor(fd, direction) => {
                let queue = self.descriptor_queue(fd, direction);
                self.tickets.push_back(queue.0, ticket);
                self.descriptor_sources += 1;
            }
            Source::Timer(deadline) | Source::WeakTimer(deadline) => self.timers.insert(ticket.index(), deadline),
        }
        self.outside_sources += usize::from(matches!(role, Role::OnDescriptor | Role::OnTimer));
        TicketId(ticket)
    }

    #[inline(always)]
    fn descriptor_queue(&mut self, fd: RawFd, direction: Direction) -> QueueId {
        if self.descriptors.len() <= fd as usize {
            self.descriptors.resize(fd as usize + 1, [None; 2]);
        }
        let queue = self.descriptors[fd as usize][direction as usize].unwrap_or_else(|| self.new_queue());
        *self.descriptors[fd as usize][direction as usize].insert(queue)
    }

    /// Parks the task on `wait`, unless a ticket has fired already. A dormant task stays dormant.
    #[inline(always)]
    #[must_use]
    pub fn park(&mut self, task: TaskId, wait: WaitId) -> bool {
        let must_wait = self.tickets.first(wait.0).is_none();
        if must_wait {
            let task = &mut self.tasks[task];
            task.wait = Some(wait);
            if task.state == State::Running {
                task.state = State::Parked;
            }
        }
        must_wait
    }

    /// Parks the running task in one queue. Such a wait needs no inbox: its ticket stands for all of it.
    #[inline(always)]
    pub fn park_in(&mut self, task: TaskId, queue: QueueId, label: Label) -> TicketId {
        let ticket = self.tickets.insert(Ticket { role: Role::InQueue, label, task: Some(task), ..Ticket::default() });
        self.tickets.push_back(queue.0, ticket);
        self.park_again(task, TicketId(ticket));
        TicketId(ticket)
    }

    #[inline(always)]
    pub fn park_again(&mut self, task: TaskId, ticket: TicketId) {
        let task = &mut self.tasks[task];
        (task.wait, task.state) = (Some(WaitId(ticket.0)), State::Parked);
    }

    /// Ends what [`Self::park_in`] began. Returns whether the ticket had fired.
    #[inline(always)]
    pub fn leave_queue(&mut self, task: TaskId, ticket: TicketId) -> bool {
        let has_fired = self.has_fired(ticket);
        if has_fired {
            self.tickets.discard(ticket.0)
        } else {
            self.tickets.remove(ticket.0)
        }
        self.tasks[task].wait = None;
        has_fired
    }

    /// The earliest ticket that fired and has not been taken.
    #[inline(always)]
    pub fn take_fired(&mut self, wait: WaitId) -> Option<Label> {
        let ticket = self.tickets.first(wait.0)?;
        self.tickets.unlink(ticket);
        Some(self.tickets[ticket].label)
    }

    #[inline(always)]
    pub fn has_fired(&self, ticket: TicketId) -> bool {
        self.tickets[ticket.0].role == Role::Fired
    }

    /// `ticket` must be armed.
    #[inline(always)]
    fn fire(&mut self, TicketId(ticket): TicketId) {
        self.leave_source(ticket, self.tickets[ticket].role);
        self.deliver(ticket);
    }

    /// Fires the first ticket of a queue that is no descriptor's, and returns its tag.
    #[inline(always)]
    pub fn fire_first(&mut self, queue: QueueId) -> Option<u32> {
        let ticket = self.tickets.first(queue.0)?;
        let tag = self.tickets[ticket].label.tag;
        self.deliver(ticket);
        Some(tag)
    }

    #[inline(always)]
    fn deliver(&mut self, ticket: Key<Ticket>) {
        let Ticket { task, wait, .. } = self.tickets[ticket];
        self.tickets[ticket].role = Role::Fired;
        self.tickets.unlink(ticket);
        let Some(task) = task else { return };
        wait.inspect(|wait| self.tickets.push_back(wait.0, ticket));
        if wait.is_none() || self.tasks[task].wait == wait {
            self.wake(task);
        }
    }

    pub(super) fn fire_timer(&mut self, key: u32) {
        self.fire(TicketId(Key::from_index(key)));
    }

    #[inline(always)]
    fn leave_source(&mut self, ticket: Key<Ticket>, role: Role) {
        match role {
            Role::OnDescriptor => self.descriptor_sources -= 1,
            Role::OnTimer | Role::OnWeakTimer => self.timers.remove(ticket.index()),
            _ => return,
        }
        self.outside_sources -= usize::from(role != Role::OnWeakTimer);
    }

    /// Disarms every source of the wait.
    #[inline(always)]
    pub fn end_wait(&mut self, wait: WaitId) {
        let Ticket { task, mut sibling, .. } = self.tickets[wait.0];
        while let Some(ticket) = sibling {
            let role = self.tickets[ticket].role;
            sibling = self.tickets[ticket].sibling;
            if role == Role::Fired {
                self.tickets.discard(ticket);
            } else {
                self.leave_source(ticket, role);
                self.tickets.remove(ticket);
            }
        }
        self.tickets.discard(wait.0);
        if let Some(task) = task {
            self.tasks[task].wait.take_if(|current| *current == wait);
        }
    }

    pub(super) fn end_all_waits(&mut self) {
        let waits: Vec<_> = self.tickets.keys().filter(|&key| self.tickets[key].role == Role::Inbox).collect();
        waits.into_iter().for_each(|wait| self.end_wait(WaitId(wait)));
        let lone: Vec<_> = self.tickets.keys().filter_map(|key| Some((self.tickets[key].task?, key))).collect();
        lone.into_iter().for_each(|(task, ticket)| _ = self.leave_queue(task, TicketId(ticket)));
    }

    /// What a parked task is waiting for, in the order it was armed, with each timer's deadline.
    pub fn awaited_by(&self, task: TaskId) -> Vec<(TicketId, Option<Instant>)> {
        let wait = self.tasks[task].wait.filter(|_| self.state(task) == State::Parked);
        let first =
            wait.and_then(
                |WaitId(wait)| {
                    if self.tickets[wait].role == Role::Inbox { self.tickets[wait].sibling } else { Some(wait) }
                },
            );
        let mut armed: Vec<_> = iter::successors(first, |&ticket| self.tickets[ticket].sibling)
            .filter_map(|ticket| match self.tickets[ticket].role {
                Role::Fired => None,
                Role::OnTimer | Role::OnWeakTimer => {
                    Some((TicketId(ticket), Some(self.timers.deadline(ticket.index()))))
                }
                _ => Some((TicketId(ticket), None)),
            })
            .collect();
        armed.reverse();
        armed
    }
}
