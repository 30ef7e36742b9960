//! The statements of a pooled `PDO`. Each pins its connection, and a dropped one may be kept for the same SQL.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Dialect, EMULATE_PREPARES, Effects, front::Front, pdo_error, source::Session};
use crate::{
    hooks::libraries::{pdo::pdo_of, postgres},
    runtime::Coroutine,
    zend::{
        Array, ArrayKey, Call, Handle, Object, PhpThread, Result, Shared, Value,
        drivers::{Pdo, Statement},
    },
};

struct Open {
    front: Handle<Front>,
    session: Shared<Session>,
    sql: Value,
    effects: Effects,
    /// The schema that it was prepared for, if it may be cached.
    cacheable_at: Cell<Option<u64>>,
    is_reused: bool,
}

static OPEN: PhpThread<RefCell<FxHashMap<usize, Shared<Open>>>> =
    PhpThread::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher)));

/// By address: those that were dropped while rows were on their way, and stay open until they are freed.
static STREAMING: PhpThread<RefCell<FxHashMap<usize, Shared<Open>>>> =
    PhpThread::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher)));

pub fn reset() {
    drop((OPEN.take(), STREAMING.take()));
}

pub fn forget() {
    OPEN.take().into_values().chain(STREAMING.take().into_values()).for_each(std::mem::forget);
}

pub fn is_open(statement: &Object) -> bool {
    OPEN.borrow().contains_key(&statement.address())
}

fn track(statement: &Value, open: Open) {
    if let Some(statement) = statement.as_object() {
        open.session.uses.update(|uses| uses + 1);
        let _stale = OPEN.borrow_mut().insert(statement.address(), Shared::new(open));
    }
}

pub fn query(front: &Handle<Front>, session: &Shared<Session>, arguments: &[Value], effects: Effects) -> Result<Value> {
    let sql = arguments[0].clone();
    let statement = front.run_sql(session, &sql, effects, || session.pdo.call_method("query", arguments))?;
    let (front, session) = (front.clone(), session.clone());
    track(&statement, Open { front, session, sql, effects, cacheable_at: Cell::new(None), is_reused: false });
    Ok(statement)
}

pub fn prepare(
    front: &Handle<Front>,
    session: &Shared<Session>,
    arguments: &[Value],
    effects: Effects,
) -> Result<Value> {
    let (settings, schema, sql) = (front.settings(), front.source().schema.get(), arguments[0].clone());
    let is_emulated = || session.pdo.call_method("getattribute", &[EMULATE_PREPARES.into()]).map(|is| is.is_truthy());
    let is_cacheable = settings.cache_size > 0
        && arguments.get(1).is_none_or(|options| options.as_array().is_some_and(Array::is_empty))
        && (settings.dialect == Dialect::Sqlite || !is_emulated()?);
    if session.cached_schema.replace(schema) != schema {
        session.cache.set(Array::default());
    }
    let key = ArrayKey::from_value(&sql).filter(|_| is_cacheable);
    let cached = key.and_then(|key| session.cache.with(|cache| cache.remove(&key))).and_then(Value::into_object);
    // SAFETY: only statements are cached.
    let cached = cached.filter(|statement| unsafe { Statement::of(statement) }.has_defaults());
    cached.as_ref().inspect(|statement| statement.set_destructible(true));
    let is_reused = cached.is_some();
    let statement = cached.map_or_else(|| session.pdo.call_method("prepare", arguments), |cached| Ok(cached.into()))?;
    let (front, session, cacheable_at) = (front.clone(), session.clone(), Cell::new(is_cacheable.then_some(schema)));
    track(&statement, Open { front, session, sql, effects, cacheable_at, is_reused });
    Ok(statement)
}

/// `run` is the whole of `PDOStatement::execute()`.
#[inline]
pub fn execute(call: &Call, run: impl FnOnce() -> Result<Value>) -> Result<Value> {
    let statement = call.this_object();
    let Some(open) = OPEN.borrow().get(&statement.address()).cloned() else { return run() };
    // The driver would fall back on the values of the statement's last user.
    // SAFETY: only statements are tracked.
    let lacks_values = !unsafe { Statement::of(statement) }.has_values() && !call.value(0).is_truthy();
    if open.is_reused
        && open.front.settings().dialect != Dialect::Sqlite
        && open.effects.has_placeholders
        && lacks_values
    {
        return Err(pdo_error("SQLSTATE[HY093]: Invalid parameter number: no parameters were bound"));
    }
    let cacheable_at = open.cacheable_at.take();
    let result = open.front.using(&open.session, || open.front.run_sql(&open.session, &open.sql, open.effects, run))?;
    // One that failed may have an outdated plan.
    open.cacheable_at.set(cacheable_at.filter(|_| result.is_truthy()));
    Ok(result)
}

/// From its destructor. With `is_unreachable`, nobody but the caller holds it any more.
pub fn dropped(statement: &Object, is_unreachable: bool) -> Result<()> {
    let Some(open) = OPEN.borrow_mut().remove(&statement.address()) else { return Ok(()) };
    let (front, session) = (&open.front, &open.session);
    // One that fetches lazily from PostgreSQL stops its query only when it is freed.
    if busy_connection(session).is_some() {
        let _stale = STREAMING.borrow_mut().insert(statement.address(), open);
        return Ok(());
    }
    let is_current = open.cacheable_at.get() == Some(front.source().schema.get()) && !session.is_broken.get();
    // SAFETY: only statements are tracked.
    let inside = unsafe { Statement::of(statement) };
    let key = ArrayKey::from_value(&open.sql).filter(|_| is_unreachable && is_current && inside.has_defaults());
    let close = || Coroutine::current()?.shielded(|| statement.call_method("closecursor", &[]));
    if let Some(key) = key.filter(|_| close().is_ok_and(|closed| closed.is_truthy())) {
        inside.clear_values(front.settings().dialect == Dialect::Sqlite);
        let _evicted = session.cache.with(|cache| {
            let twin = cache.remove(&key);
            cache.insert(&key, statement.clone());
            let oldest = cache.iter().next().map(|(key, _)| key).filter(|_| cache.len() > front.settings().cache_size);
            (twin, oldest.and_then(|key| cache.remove(&key)))
        });
    }
    open.end()
}

fn busy_connection(session: &Session) -> Option<postgres::Connection> {
    pdo_of(&session.pdo).and_then(Pdo::postgres).filter(|&connection| postgres::is_active(connection))
}

impl Open {
    fn end(&self) -> Result<()> {
        self.session.inspect();
        self.front.end_use(&self.session)
    }
}

/// A statement that was dropped while rows were on their way, and is being freed.
pub struct Streaming(Shared<Open>);

impl Streaming {
    #[inline]
    pub fn take(statement: &Object) -> Option<Self> {
        STREAMING.borrow_mut().remove(&statement.address()).map(Self)
    }

    /// The driver may leave the end of the stopped query unread, which would pin the connection. This needs its turn.
    pub fn drop_unread_rows(&self) {
        let session = &self.0.session;
        if let Some(connection) = busy_connection(session).filter(|_| session.uses.get() == 1) {
            postgres::drop_results(connection);
        }
    }

    pub fn end(self) -> Result<()> {
        self.0.end()
    }
}
