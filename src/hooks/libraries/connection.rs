//! Whose turn it is on a shared connection.
//!
//! A call needs two permits. `turn` orders strangers, and stays taken for as long as a transaction holds the
//! connection. `call` orders single calls, and is all that the holder and the coroutines it spawns need.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    mem,
    time::Duration,
};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Entry, Library, Link, answers::Answers, pdo, table};
use crate::{
    reactor::Instant,
    runtime::{self, Awaited, Coroutine, Permits, Queue, Wait, WeakCoroutine, errors},
    zend::{Array, Handle, Location, Object, PhpThread, Result, Shared, Slot, drivers::Pdo, engine},
};

/// How often a waiter looks whether the holder has begun to wait for it, at first and at last.
const RECHECKS: (Duration, Duration) = (Duration::from_millis(1), Duration::from_millis(250));

#[derive(Clone)]
struct Hold {
    holder: WeakCoroutine,
    /// What the holder passes on to the coroutines that it spawns. `None` lets everyone in.
    grant: Option<u64>,
    place: Location,
}

pub struct Connection {
    pub library: &'static Library,
    key: usize,
    /// The object that stands for it. It is not held: dropping it must still close the connection.
    object_id: Cell<u32>,
    turn: Permits,
    call: Permits,
    caller: Slot<Option<Handle<Coroutine>>>,
    hold: Slot<Option<Hold>>,
    pub is_pinned: Cell<bool>,
    closings: Cell<u32>,
    pub answers: Answers,
    /// Statements that were dropped while it was somebody else's turn.
    pub graveyard: Slot<Option<Array>>,
    /// Coroutines in `curl_multi_select()`.
    pub selectors: Queue,
    /// By serial number: selectors that were woken only because of another coroutine's call.
    pub nudged: Slot<Array>,
    pub transfers: Cell<i64>,
    /// For an easy handle: the key of its multi handle.
    pub multi: Cell<usize>,
    /// For a socket, by serial number: who wrote last, and who gave up on a reply, with the socket's cookie.
    pub last_writer: Cell<u64>,
    pub abandoned_reply: Slot<Option<(u64, u64)>>,
}

static CONNECTIONS: PhpThread<RefCell<FxHashMap<usize, Shared<Connection>>>> =
    PhpThread::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher)));

pub fn reset() {
    drop(CONNECTIONS.take());
}

pub fn forget() {
    CONNECTIONS.take().into_values().for_each(mem::forget);
}

#[inline]
pub fn find(key: usize) -> Option<Shared<Connection>> {
    CONNECTIONS.borrow().get(&key).cloned()
}

#[inline]
pub fn of(library: &'static Library, link: &Link) -> Shared<Connection> {
    // We do not see connections being freed, so the address may have been another's.
    let known = find(link.key).filter(|known| known.library.is(library));
    let connection = known.unwrap_or_else(|| Connection::create(library, link));
    link.object.as_ref().inspect(|object| connection.object_id.set(object.id()));
    connection
}

/// Runs `work`, which must not wait, when no other coroutine is in a call on a wanted connection.
pub fn between_calls<R>(
    library: &'static Library,
    is_wanted: impl Fn(&Connection) -> bool,
    work: impl FnOnce() -> Result<R>,
) -> Result<R> {
    let (me, mut taken) = (Coroutine::current()?, Vec::new());
    let is_busy = |other: &&Shared<Connection>| {
        other.library.is(library) && other.is_in_call() && !other.is_in_call_of(&me) && is_wanted(other)
    };
    // The library's own lock comes first, or two of us could each hold what the other waits for.
    let mut next = Some(of(library, &Link { key: &raw const *library as usize, object: None }));
    let take_all = || {
        while let Some(connection) = next.take() {
            if connection.call.try_acquire() || runtime::wait_for_permit(&connection.call, Awaited::Hidden)? {
                taken.push(connection);
            }
            next = CONNECTIONS.borrow().values().find(is_busy).cloned();
        }
        work()
    };
    let result = { take_all }();
    taken.into_iter().for_each(|connection| _ = connection.call.release());
    result
}

/// Runs a call that uses several connections at once, of a library that has no holds.
pub fn on_all<R>(entry: &Entry, handles: &Array, call: impl FnOnce() -> Result<R>) -> Result<R> {
    let (library, me) = (entry.library, Coroutine::current()?);
    let needed = links_in(library, handles).filter(|link| find(link.key).is_none_or(|it| !it.is_in_call_of(&me)));
    // In one order, or two such calls could each hold what the other waits for.
    let by_key: BTreeMap<_, _> = needed.filter_map(|link| Some((link.key, link.object?))).collect();
    let handles: Array = by_key.into_values().collect();
    let mut entered = 0;
    let result = links_in(library, &handles).try_for_each(|link| {
        let handle = link.object.as_ref().map_or(Awaited::Hidden, Awaited::object);
        let connection = of(library, &link);
        connection.enter(&me, handle).map(|_| entered += 1)?;
        connection.answers.take_over(&connection, &me, entry)
    });
    let result = result.and_then(|()| call());
    links_in(library, &handles)
        .take(entered)
        .for_each(|link| of(library, &link).leave(&me, Turn { has_turn: true }, false));
    result
}

fn links_in(library: &Library, handles: &Array) -> impl Iterator<Item = Link> {
    handles.values().filter_map(|handle| library.link_of(handle.as_object()?))
}

/// The caller's permits, which [`Connection::leave`] takes back.
#[must_use]
pub struct Turn {
    has_turn: bool,
}

impl Connection {
    fn create(library: &'static Library, link: &Link) -> Shared<Self> {
        let connection = Shared::new(Self {
            library,
            key: link.key,
            object_id: Cell::new(link.object.as_ref().map_or(0, Object::id)),
            turn: Permits::new(1),
            call: Permits::new(1),
            caller: Slot::default(),
            hold: Slot::default(),
            is_pinned: Cell::new(false),
            closings: Cell::new(0),
            answers: Answers::default(),
            graveyard: Slot::default(),
            selectors: Queue::new(),
            nudged: Slot::default(),
            transfers: Cell::new(0),
            multi: Cell::new(0),
            last_writer: Cell::new(0),
            abandoned_reply: Slot::default(),
        });
        let stale = CONNECTIONS.borrow_mut().insert(link.key, connection.clone());
        drop(stale);
        // The main script began this before there were coroutines, so it has spawned them all meanwhile.
        if let Some(main) = Coroutine::main().ok().filter(|_| connection.is_held() && connection.turn.try_acquire()) {
            connection.hold.set(Some(Hold {
                holder: WeakCoroutine::of(&main),
                grant: None,
                place: Location::default(),
            }));
        }
        connection
    }

    pub fn object(&self) -> Option<Object> {
        let link = self.library.link_of(&Object::with_id(self.object_id.get())?)?;
        link.object.filter(|_| link.key == self.key)
    }

    /// Runs the library's own code for a call that has its turn.
    #[inline(always)]
    pub fn run<R>(&self, link: &Link, call: impl FnOnce() -> R) -> R {
        let pdo = link.object.as_ref().filter(|_| self.library.is(table::PDO));
        match pdo.and_then(pdo::pdo_of).is_some_and(Pdo::shares_cache) {
            true => runtime::without_switching("using SQLite's shared cache", call),
            false => call(),
        }
    }

    fn is_held(&self) -> bool {
        let ask = |is_held: fn(&Object) -> bool| {
            self.object().is_some_and(|object| self.is_pinned.get() || super::guard::unguarded(|| is_held(&object)))
        };
        self.library.is_held.is_some_and(ask)
    }

    #[inline]
    pub fn is_in_call_of(&self, coroutine: &Handle<Coroutine>) -> bool {
        self.caller.with(|caller| caller.as_ref() == Some(coroutine))
    }

    pub fn is_in_call(&self) -> bool {
        self.caller.is_some()
    }

    #[inline]
    fn lets_in(&self, coroutine: &Coroutine) -> bool {
        self.hold
            .with(|hold| hold.as_ref().is_some_and(|hold| hold.grant.is_none_or(|grant| coroutine.has_grant(grant))))
    }

    pub fn is_available_to(&self, me: &Handle<Coroutine>) -> bool {
        self.is_in_call_of(me) || (self.call.has_free() && (self.turn.has_free() || self.lets_in(me)))
    }

    /// Takes the connection if that needs no waiting.
    #[inline]
    pub fn try_enter(&self, me: &Handle<Coroutine>) -> Option<Turn> {
        let has_turn = !self.lets_in(me);
        if !self.call.has_free() || (has_turn && !self.turn.try_acquire()) {
            return None;
        }
        self.call.try_acquire();
        self.caller.set(Some(me.clone()));
        Some(Turn { has_turn })
    }

    #[inline]
    pub fn enter(&self, me: &Handle<Coroutine>, handle: Awaited) -> Result<Turn> {
        self.try_enter(me).map_or_else(|| self.queue_up(me, handle), Ok)
    }

    fn queue_up(&self, me: &Handle<Coroutine>, handle: Awaited) -> Result<Turn> {
        let closings = self.closings.get();
        let check_open = || (self.closings.get() == closings).ok_or_else(|| closed_error(self.library));
        loop {
            self.drop_stale_hold();
            let has_turn = !self.lets_in(me);
            if has_turn && !self.turn.try_acquire() && !self.wait_for_turn(me, handle)? {
                check_open()?;
                continue;
            }
            let has_call =
                if self.call.try_acquire() { Ok(true) } else { runtime::wait_for_permit(&self.call, handle) };
            // The hold may have ended while we waited for a relative's call.
            if matches!(has_call, Ok(true)) && (has_turn || self.lets_in(me)) && self.closings.get() == closings {
                self.caller.set(Some(me.clone()));
                return Ok(Turn { has_turn });
            }
            has_turn.then(|| self.turn.release());
            has_call?.then(|| self.call.release());
            check_open()?;
        }
    }

    /// A hold can end behind our back: its object is dropped, or `foreach` reads a result to its end.
    fn drop_stale_hold(&self) {
        if self.hold.is_some() && !self.is_in_call() && !self.is_held() {
            self.end_hold();
        }
    }

    /// Keeps its place in line while it looks, now and then, whether waiting for a hold can still end well.
    fn wait_for_turn(&self, me: &Handle<Coroutine>, handle: Awaited) -> Result<bool> {
        let wait = Wait::new()?;
        let (mut pause, mut held_since) = (RECHECKS.0, None);
        wait.park_for_while(&self.turn, handle, |fired| {
            self.drop_stale_hold();
            let hold = self.hold.get();
            held_since = hold.as_ref().map(|_| held_since.unwrap_or_else(Instant::now));
            let limit = held_since.zip(held_since.and_then(|_| engine::limit_setting("async.connection_wait_timeout")));
            if let Some(hold) = hold {
                let is_circular = fired == Some(Wait::DEADLOCKED)
                    || hold.holder.get().is_some_and(|holder| holder.is_waiting_for(me));
                if is_circular || limit.is_some_and(|(since, limit)| Instant::now() >= since + limit) {
                    return Err(self.held_error(&hold, is_circular));
                }
            }
            if self.library.is_held.is_some() {
                let recheck = Instant::now() + pause;
                pause = RECHECKS.1.min(pause * 2);
                wait.weakly_until(limit.map_or(recheck, |(since, limit)| recheck.min(since + limit)));
                fired.is_none_or(|tag| tag == Wait::DEADLOCKED).then(|| wait.on_deadlock());
            }
            Ok(())
        })
    }

    fn held_error(&self, hold: &Hold, is_circular: bool) -> Object {
        let why = if is_circular {
            "and its holder is waiting for this coroutine"
        } else {
            "for longer than async.connection_wait_timeout"
        };
        let (name, here, there) = (self.library.name, Location::here(), &hold.place);
        let message = format!(
            "Cannot use the {name} connection at {here}: a transaction or unread result begun at {there} holds it, {why}"
        );
        errors::new(&errors::INPUT_OUTPUT, message)
    }

    /// Ends a call. With `may_have_changed`, it looks whether the call began or ended a hold.
    #[inline]
    pub fn leave(&self, me: &Handle<Coroutine>, mut turn: Turn, may_have_changed: bool) {
        let was_held = self.hold.is_some();
        match (was_held, (may_have_changed || was_held) && self.is_held()) {
            (false, true) if mem::take(&mut turn.has_turn) => self.begin_hold(me),
            (true, false) => self.end_hold(),
            _ => {}
        }
        me.forget_interruption();
        self.caller.set(None);
        self.call.release();
        turn.has_turn.then(|| self.turn.release());
    }

    fn begin_hold(&self, me: &Handle<Coroutine>) {
        let grant = me.new_grant(Self::holder_ended, self.key);
        self.hold.set(Some(Hold { holder: WeakCoroutine::of(me), grant: Some(grant), place: Location::here() }));
    }

    fn end_hold(&self) {
        self.is_pinned.set(false);
        if let Some(hold) = self.hold.take() {
            hold.holder.get().zip(hold.grant).inspect(|(holder, grant)| holder.revoke_grant(*grant));
            self.turn.release();
        }
    }

    fn holder_ended(key: usize, grant: u64) {
        let Some(this) = find(key) else { return };
        let is_mine = || this.hold.get().is_some_and(|hold| hold.grant == Some(grant));
        if let Some(object) = this.object().filter(|_| is_mine() && this.is_held()) {
            // If this fails the connection is broken, and the server rolls back by itself.
            _ = (this.library.roll_back)(&object);
        }
        if is_mine() {
            this.end_hold();
        }
    }

    /// Fails every call that is waiting, and lets the one that is running leave. Returns false if it could not.
    pub fn evict(&self, me: &Handle<Coroutine>) -> bool {
        self.closings.update(|count| count.wrapping_add(1));
        self.turn.line.wake_all();
        self.call.line.wake_all();
        self.selectors.wake_all();
        while let Some(caller) = self.caller.get().filter(|caller| caller != me) {
            caller.interrupt(closed_error(self.library));
            if !runtime::yield_regardless() {
                return false;
            }
        }
        true
    }

    /// For a closing call, which has evicted the others: it comes before any newcomer, whoever holds the connection.
    pub fn close<R>(&self, me: &Handle<Coroutine>, close: impl FnOnce() -> R) -> R {
        let has_call = self.call.try_acquire();
        let outer = self.caller.get();
        self.caller.set(Some(me.clone()));
        let result = close();
        self.caller.set(outer);
        self.is_pinned.set(false);
        self.drop_stale_hold();
        has_call.then(|| self.call.release());
        result
    }
}

fn closed_error(library: &Library) -> Object {
    errors::new(&errors::INPUT_OUTPUT, format!("Another coroutine closed the {} handle during this call", library.name))
}
