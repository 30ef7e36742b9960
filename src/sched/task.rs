//! A task's states, its place in the ready queue and its cancellation.

use super::{Key, Owner, ReadyQueue, Scheduler, ScopeId, WaitId, ready::Place};

pub type TaskId = Key<Task>;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum State {
    /// Starts when its wait ends. Until then it needs no stack and keeps nothing alive.
    #[default]
    Dormant,
    Queued,
    Running,
    Parked,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Cancel {
    #[default]
    None,
    Requested,
    /// Reaches the task even behind a shield.
    Forced,
}

#[derive(Clone, Copy, Default)]
pub struct Task {
    owner: Owner,
    /// Counts from 1 and is never reused; 0 marks the head of a scope's ring.
    serial: u64,
    pub(super) scope: Option<ScopeId>,
    pub(super) wait: Option<WaitId>,
    place: Place,
    shields: u32,
    pub(super) state: State,
    cancel: Cancel,
    started: bool,
    urgent: bool,
    pub(super) zombie: bool,
}

impl Task {
    fn is_cancel_due(&self) -> bool {
        self.cancel != Cancel::None && (self.shields == 0 || self.cancel == Cancel::Forced)
    }
}

impl<D> Scheduler<D> {
    /// Adds a dormant task. [`Self::wake`], or the end of a wait that it is parked on, queues it.
    #[inline(always)]
    pub fn create(&mut self, owner: Owner) -> TaskId {
        self.spawned += 1;
        if self.spawned >= self.sort_at {
            self.sort_free_nodes();
        }
        self.tasks.insert(Task { owner, serial: self.spawned, ..Task::default() })
    }

    /// Adds the task that is already executing.
    pub fn adopt(&mut self, owner: Owner) -> TaskId {
        let task = self.create(owner);
        self.live_tasks += 1;
        self.mark_running(task);
        task
    }

    /// `task` must not be in the ready queue.
    #[inline(always)]
    pub fn remove(&mut self, task: TaskId) {
        self.leave_scope(task);
        self.live_tasks -= usize::from(self.tasks[task].state != State::Dormant);
        self.end_dormant_wait(task);
        self.tasks.discard(task);
    }

    /// Disarms the wait that a task had before its start.
    #[inline(always)]
    pub fn end_dormant_wait(&mut self, task: TaskId) {
        if let Some(wait) = self.tasks[task].wait {
            self.end_wait(wait);
        }
    }

    /// After a fatal error: forgets every wait, and every task but `survivor`, which is running again.
    pub fn abandon(&mut self, survivor: TaskId) {
        self.end_all_waits();
        self.ready = ReadyQueue::new();
        for task in self.tasks().into_iter().filter(|&task| task != survivor) {
            self.remove(task);
        }
        let task = &mut self.tasks[survivor];
        (task.state, task.cancel, task.shields) = (State::Running, Cancel::None, 0);
    }

    /// Queues a parked or dormant task; does nothing to others.
    #[inline(always)]
    pub fn wake(&mut self, task: TaskId) {
        if self.tasks[task].state == State::Parked {
            self.enqueue(task);
        } else {
            self.start_if_dormant(task);
        }
    }

    #[cold]
    fn start_if_dormant(&mut self, task: TaskId) {
        self.start(task);
    }

    /// Queues a dormant task; does nothing to others.
    #[inline(always)]
    pub fn start(&mut self, task: TaskId) {
        if self.tasks[task].state == State::Dormant {
            self.live_tasks += 1;
            self.enqueue(task);
        }
    }

    /// Puts the running task at the back of the queue.
    #[inline(always)]
    pub fn enqueue(&mut self, id: TaskId) {
        let task = &mut self.tasks[id];
        task.state = State::Queued;
        if task.urgent {
            self.ready.push_urgent(id);
        } else {
            task.place = self.ready.push(id);
        }
    }

    pub fn prioritize(&mut self, id: TaskId) {
        let task = &mut self.tasks[id];
        if !std::mem::replace(&mut task.urgent, true) && task.state == State::Queued {
            self.ready.promote(task.place);
        }
    }

    /// The task whose turn it is, now marked as running.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<TaskId> {
        self.ready.pop_if(|_| true).inspect(|&task| self.mark_running(task))
    }

    /// Like [`Self::pop`], if that task has not started: it can then borrow the caller's stack.
    #[inline(always)]
    pub fn pop_unstarted(&mut self) -> Option<TaskId> {
        self.ready.pop_if(|task| !self.tasks[task].started).inspect(|&task| self.mark_running(task))
    }

    #[inline(always)]
    fn mark_running(&mut self, task: TaskId) {
        let task = &mut self.tasks[task];
        (task.state, task.started) = (State::Running, true);
    }

    #[inline(always)]
    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// The owner of the task that is likely to run after so many others.
    #[inline(always)]
    pub fn upcoming(&self, ahead: usize) -> Option<Owner> {
        self.ready.peek(ahead).map(|task| self.owner(task))
    }

    /// At least the ready tasks, and the timers and descriptors that could wake one.
    pub fn signs_of_life(&self) -> usize {
        self.ready.places() + self.outside_sources
    }

    pub fn ready_tasks(&self) -> usize {
        self.ready.len()
    }

    /// Marks a cancellation as pending and, unless a shield holds it back, ends the task's wait.
    pub fn cancel(&mut self, id: TaskId, forced: bool) {
        let task = &mut self.tasks[id];
        task.cancel = task.cancel.max(if forced { Cancel::Forced } else { Cancel::Requested });
        if task.is_cancel_due() && task.state == State::Parked {
            self.wake(id);
        }
    }

    pub fn is_cancel_pending(&self, task: TaskId) -> bool {
        self.tasks[task].cancel != Cancel::None
    }

    /// Whether a cancellation must be delivered now. It is reported once.
    #[inline(always)]
    pub fn take_cancel(&mut self, task: TaskId) -> bool {
        let task = &mut self.tasks[task];
        let due = task.is_cancel_due();
        if due {
            task.cancel = Cancel::None;
        }
        due
    }

    #[inline(always)]
    pub fn is_cancel_due(&self, task: TaskId) -> bool {
        self.tasks[task].is_cancel_due()
    }

    #[inline(always)]
    pub fn clear_cancel(&mut self, task: TaskId) {
        self.tasks[task].cancel = Cancel::None;
    }

    pub fn raise_shield(&mut self, task: TaskId) {
        self.tasks[task].shields += 1;
    }

    pub fn lower_shield(&mut self, id: TaskId) {
        let task = &mut self.tasks[id];
        task.shields = task.shields.saturating_sub(1);
        if task.is_cancel_due() {
            self.wake(id);
        }
    }

    #[inline(always)]
    pub fn owner(&self, task: TaskId) -> Owner {
        self.tasks[task].owner
    }

    pub fn state(&self, task: TaskId) -> State {
        self.tasks[task].state
    }

    pub fn serial(&self, task: TaskId) -> u64 {
        self.tasks[task].serial
    }

    /// Tasks that are not dormant.
    #[inline(always)]
    pub fn live_tasks(&self) -> usize {
        self.live_tasks
    }

    /// Whether blocking the thread in `task` could hold anything up, its own cancellation included.
    #[inline(always)]
    pub fn has_company(&self, task: TaskId) -> bool {
        self.live_tasks > 1 || self.outside_sources > 0 || !self.timers.is_empty() || self.is_cancel_due(task)
    }

    /// Every task, oldest first.
    pub fn tasks(&self) -> Vec<TaskId> {
        let mut tasks: Vec<_> = self.tasks.keys().filter(|&task| self.serial(task) != 0).collect();
        tasks.sort_unstable_by_key(|&task| self.serial(task));
        tasks
    }
}
