//! The scope tree: who belongs where, and whether a subtree still has work.

use super::{Key, Owner, Scheduler, TaskId, task::Task};

pub type ScopeId = Key<Scope>;

#[derive(Clone, Copy)]
enum Work {
    /// Any unfinished task.
    Any,
    /// One that is not a zombie.
    Active,
}

#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// 0 marks the head of a ring of children.
    owner: Owner,
    parent: Option<ScopeId>,
    members: Option<TaskId>,
    children: Option<ScopeId>,
    /// By kind of `Work`: own tasks plus children that have any. A change climbs only while it crosses zero.
    work: [u32; 2],
}

impl<D> Scheduler<D> {
    pub fn new_scope(&mut self, owner: Owner, parent: Option<ScopeId>) -> ScopeId {
        let scope = self.scopes.insert(Scope { owner, parent, ..Scope::default() });
        if let Some(parent) = parent {
            let head = self.scopes[parent].children.unwrap_or_else(|| self.scopes.insert(Scope::default()));
            self.scopes[parent].children = Some(head);
            self.scopes.push_back(head, scope);
        }
        scope
    }

    /// Its remaining tasks and children belong to no scope afterwards.
    pub fn remove_scope(&mut self, scope: ScopeId) {
        let Scope { members, children, .. } = self.scopes[scope];
        if let Some(head) = members {
            while let Some(task) = self.tasks.first(head) {
                self.leave_scope(task);
            }
            self.tasks.remove(head);
        }
        if let Some(head) = children {
            while let Some(child) = self.scopes.first(head) {
                self.detach_scope(child);
            }
            self.scopes.remove(head);
        }
        self.detach_scope(scope);
        self.emptied_scopes.retain(|&emptied| emptied != scope);
        self.scopes.remove(scope);
    }

    /// Makes `scope` a root.
    pub fn detach_scope(&mut self, scope: ScopeId) {
        let Some(parent) = self.scopes[scope].parent.take() else { return };
        self.scopes.unlink(scope);
        for work in [Work::Active, Work::Any] {
            if self.scopes[scope].work[work as usize] > 0 {
                self.remove_work(parent, work);
            }
        }
    }

    #[inline(always)]
    pub fn join_scope(&mut self, task: TaskId, scope: ScopeId) {
        let head = self.scopes[scope].members.unwrap_or_else(|| self.tasks.insert(Task::default()));
        self.scopes[scope].members = Some(head);
        self.tasks.push_back(head, task);
        self.tasks[task].scope = Some(scope);
        self.add_work(scope, Work::Any);
        self.add_work(scope, Work::Active);
    }

    #[inline(always)]
    pub fn leave_scope(&mut self, task: TaskId) {
        if let Some(scope) = self.tasks[task].scope {
            self.make_zombie(task);
            self.tasks[task].scope = None;
            self.tasks.unlink(task);
            self.remove_work(scope, Work::Any);
        }
    }

    /// The task runs on, but its scope no longer counts it as active.
    #[inline(always)]
    pub fn make_zombie(&mut self, task: TaskId) {
        let task = &mut self.tasks[task];
        if let (Some(scope), false) = (task.scope, std::mem::replace(&mut task.zombie, true)) {
            self.remove_work(scope, Work::Active);
        }
    }

    #[inline(always)]
    fn add_work(&mut self, scope: ScopeId, work: Work) {
        let mut next = Some(scope);
        while let Some(scope) = next.map(|id| &mut self.scopes[id]) {
            scope.work[work as usize] += 1;
            next = scope.parent.filter(|_| scope.work[work as usize] == 1);
        }
    }

    #[inline(always)]
    fn remove_work(&mut self, scope: ScopeId, work: Work) {
        let mut next = Some(scope);
        while let Some(id) = next {
            let scope = &mut self.scopes[id];
            scope.work[work as usize] -= 1;
            if scope.work[work as usize] > 0 {
                return;
            }
            next = scope.parent;
            self.emptied_scopes.push(id);
        }
    }

    /// The owners of scopes that ran out of active tasks, or of all tasks, children first. One may appear twice.
    #[inline(always)]
    pub fn take_emptied_scopes(&mut self) -> Option<Vec<Owner>> {
        let any = !self.emptied_scopes.is_empty();
        any.then(|| self.emptied_scopes.drain(..).map(|scope| self.scopes[scope].owner).collect())
    }

    pub fn has_tasks(&self, scope: ScopeId) -> bool {
        self.scopes[scope].work[Work::Any as usize] > 0
    }

    pub fn has_active_tasks(&self, scope: ScopeId) -> bool {
        self.scopes[scope].work[Work::Active as usize] > 0
    }

    #[inline(always)]
    pub fn scope_of(&self, task: TaskId) -> Option<ScopeId> {
        self.tasks[task].scope
    }

    #[inline(always)]
    pub fn scope_owner(&self, scope: ScopeId) -> Owner {
        self.scopes[scope].owner
    }

    pub fn parent_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        self.scopes[scope].parent
    }

    pub fn child_scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        self.scopes[scope].children.into_iter().flat_map(|head| self.scopes.ring(head))
    }

    pub fn members(&self, scope: ScopeId) -> impl Iterator<Item = TaskId> {
        self.scopes[scope].members.into_iter().flat_map(|head| self.tasks.ring(head))
    }

    pub fn is_within(&self, task: TaskId, scope: ScopeId) -> bool {
        self.has_tasks(scope)
            && std::iter::successors(self.scope_of(task), |&s| self.parent_scope(s)).any(|s| s == scope)
    }

    /// `root` and the scopes below it, children before parents, leaving out subtrees that `enter` refuses.
    pub fn subtree(&self, root: ScopeId, enter: impl Fn(Owner) -> bool) -> Vec<ScopeId> {
        let (mut order, mut pending) = (Vec::new(), vec![root]);
        while let Some(scope) = pending.pop() {
            if enter(self.scope_owner(scope)) {
                order.push(scope);
                pending.extend(self.child_scopes(scope));
            }
        }
        order.reverse();
        order
    }

    pub fn scope_owners(&self) -> Vec<Owner> {
        self.scopes.keys().map(|scope| self.scope_owner(scope)).filter(|&owner| owner != 0).collect()
    }
}
