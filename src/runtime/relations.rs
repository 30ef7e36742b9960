//! Ties between coroutines, for those who share a connection: who spawned whom, and who waits for whom.

use std::cell::Cell;

use super::{Coroutine, RT, Scope, sched};
use crate::zend::{Handle, Object, PhpThread, exception};

/// A coroutine that may have ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct WeakCoroutine {
    id: u32,
    serial: u32,
}

impl WeakCoroutine {
    #[inline]
    pub fn of(coroutine: &Handle<Coroutine>) -> Self {
        Self { id: coroutine.as_object().id(), serial: coroutine.serial() as u32 }
    }

    pub fn get(self) -> Option<Handle<Coroutine>> {
        Object::with_id(self.id).as_ref().and_then(Handle::downcast).filter(|found| Self::of(found) == self).cloned()
    }

    pub fn to_int(self) -> i64 {
        i64::from(self.serial) << 32 | i64::from(self.id)
    }

    pub fn from_int(packed: i64) -> Self {
        Self { id: packed as u32, serial: (packed >> 32) as u32 }
    }
}

/// A right that a coroutine has, and passes on to those that it spawns.
#[derive(Clone, Copy)]
pub struct Grant {
    number: u64,
    is_inherited: bool,
    /// Only for the coroutine that it was made for: what to call, with a key and the number, if that ends first.
    on_end: Option<(OnEnd, usize)>,
}

type OnEnd = fn(usize, u64);

/// How many this request has made.
static GRANTS: PhpThread<Cell<u64>> = PhpThread::new(Cell::new(0));

pub(super) fn forget() {
    GRANTS.set(0);
}

#[inline(always)]
pub(super) fn inherit_grants(child: &Coroutine) {
    #[cold]
    fn inherit(child: &Coroutine) {
        let inherited: Vec<_> = RT
            .current
            .get()
            .map(Coroutine::of)
            .iter()
            .flat_map(|spawner| spawner.grants())
            .filter(|grant| grant.is_inherited)
            .map(|grant| Grant { on_end: None, ..grant })
            .collect();
        if !inherited.is_empty() {
            child.with_extras(|extras| extras.grants = inherited);
        }
    }
    if GRANTS.get() > 0 {
        inherit(child);
    }
}

/// Its body has ended. What is called may wait, and is not cancelled.
#[inline(always)]
pub(super) fn end_grants(coroutine: &Coroutine) {
    #[cold]
    fn end(coroutine: &Coroutine) {
        let from_destructor = exception::check();
        while let Some((Grant { number, .. }, (on_end, key))) =
            coroutine.grants().into_iter().find_map(|grant| Some((grant, grant.on_end?)))
        {
            on_end(key, number);
            coroutine.revoke_grant(number);
        }
        from_destructor.unwrap_or_else(exception::restore);
    }
    if GRANTS.get() > 0 {
        end(coroutine);
    }
}

impl Coroutine {
    /// Unique in the request. It is 0 once the coroutine has ended.
    pub fn serial(&self) -> u64 {
        self.task.get().map_or(0, |task| sched(|sched| sched.serial(task)))
    }

    fn grants(&self) -> Vec<Grant> {
        self.in_extras(|extras| Some(extras.grants.clone())).unwrap_or_default()
    }

    pub fn new_grant(&self, on_end: OnEnd, key: usize) -> u64 {
        let number = GRANTS.get() + 1;
        GRANTS.set(number);
        self.with_extras(|extras| {
            extras.grants.push(Grant { number, is_inherited: true, on_end: Some((on_end, key)) })
        });
        number
    }

    /// Calls `on_end` with `key`, once, when its body has ended.
    pub fn on_end(&self, on_end: OnEnd, key: usize) {
        let is_same = |grant: &Grant| {
            grant.on_end.is_some_and(|(own, own_key)| std::ptr::fn_addr_eq(own, on_end) && own_key == key)
        };
        if !self.extras_match(|extras| extras.grants.iter().any(is_same)) {
            self.new_grant(on_end, key);
            self.with_extras(|extras| _ = extras.grants.last_mut().map(|grant| grant.is_inherited = false));
        }
    }

    pub fn has_grant(&self, number: u64) -> bool {
        self.extras_match(|extras| extras.grants.iter().any(|grant| grant.number == number))
    }

    pub fn revoke_grant(&self, number: u64) {
        self.with_extras(|extras| extras.grants.retain(|grant| grant.number != number));
    }

    /// Whether it awaits `other`, or a scope that `other` is in, directly or through a few other coroutines.
    pub fn is_waiting_for(&self, other: &Handle<Coroutine>) -> bool {
        self.waits_for(other, 4)
    }

    fn waits_for(&self, other: &Handle<Coroutine>, depth: u32) -> bool {
        let targets = self
            .awaiting()
            .into_iter()
            .filter(|(kind, ..)| kind != "token")
            .filter_map(|(_, target, _)| target.into_object());
        let leads_there =
            |target: Object| match (Handle::<Coroutine>::downcast(&target), Handle::<Scope>::downcast(&target)) {
                (Some(next), _) => next == other || (depth > 0 && next.waits_for(other, depth - 1)),
                (_, Some(scope)) => {
                    std::iter::successors(other.scope(), |inner| inner.parent()).any(|around| around == *scope)
                }
                _ => false,
            };
        targets.into_iter().any(leads_there)
    }
}
