//! Which coroutine has which connection of a pooled `PDO`, and when it goes back.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::{
    Dialect, Effects, pdo_error,
    source::{Cleanup, Session, Settings, Source},
};
use crate::{
    hooks::libraries::pdo::{self, pdo_of},
    native_class,
    runtime::{self, Coroutine},
    zend::{
        Collector, Frame, Handle, Native, Object, Result, Shared, Text, Value,
        drivers::{Mysql, Pdo},
        exception,
    },
};

/// A script that chooses ever new settings is not setting up.
const MOST_STEPS: usize = 64;

/// These count transaction depth themselves, and take all their SQL to be inside the transaction that they began.
const FRAMEWORKS: [&[u8]; 2] = [b"Doctrine\\DBAL\\Connection", b"Illuminate\\Database\\Connection"];

fn calling_framework() -> Option<Object> {
    let mut frames = std::iter::successors(Frame::current(), |frame| frame.caller()).take(24);
    frames.find(|frame| FRAMEWORKS.contains(&frame.class_name()))?.this().cloned()
}

/// What one coroutine has of the pool.
#[derive(Default)]
pub struct User {
    pub session: Option<Shared<Session>>,
    /// The address of the connection of its last insert, and the id.
    pub last_insert: Option<(usize, Value)>,
    pub error_info: Option<Value>,
    pub warning_count: Option<u32>,
}

#[derive(Default)]
pub struct Front {
    parts: OnceCell<(Handle<Source>, Object)>,
    users: RefCell<FxHashMap<u64, User>>,
    /// The coroutine that made it, until another one uses it.
    sole_user: Cell<Option<u64>>,
}

impl Native for Front {
    native_class!();

    fn trace(&self, collector: &mut Collector) {
        self.parts.get().inspect(|(source, pool)| _ = collector.visit(source).visit(pool));
    }
}

impl Front {
    pub fn new(source: Handle<Source>, pool: Object) -> Result<Handle<Self>> {
        let sole_user = Cell::new(Some(Coroutine::current()?.serial()));
        Ok(Handle::new(Self { parts: OnceCell::from((source, pool)), users: RefCell::default(), sole_user }))
    }

    fn parts(&self) -> &(Handle<Source>, Object) {
        self.parts.get().expect("only `new` makes one that is used")
    }

    pub fn source(&self) -> &Source {
        &self.parts().0
    }

    pub fn pool(&self) -> &Object {
        &self.parts().1
    }

    pub fn settings(&self) -> &Settings {
        self.source().settings.get().expect("set before the front is made")
    }

    /// `look` must not run PHP code.
    pub fn with_caller<R>(&self, look: impl FnOnce(&mut User) -> Option<R>) -> Option<R> {
        look(self.users.borrow_mut().get_mut(&runtime::current_serial())?)
    }

    /// The caller's connection, which it takes from the pool if it has none.
    /// With `wants_last`, that is the one on which it last ran SQL, if that is idle.
    fn lease(this: &Handle<Self>, wants_last: bool) -> Result<Shared<Session>> {
        if let Some(session) = this.with_caller(|user| user.session.clone()) {
            return Ok(session);
        }
        let me = Coroutine::current()?;
        me.on_end(Self::user_ended, this.as_object().id() as usize);
        this.sole_user.update(|sole_user| sole_user.filter(|&serial| serial == me.serial()));
        let acquire = || {
            let pdo = this.pool().call_method("acquire", &[])?;
            let session = pdo.as_object().and_then(|pdo| this.source().session(pdo.address()));
            session.ok_or_else(|| pdo_error("The pool has lost a connection"))
        };
        let mut session = acquire()?;
        // The pool lends its idle connections in rotation.
        for _ in 0..if wants_last { this.settings().max } else { 0 } {
            if session.speaker.get() == me.serial() || !this.source().has_idle_session_of(me.serial()) {
                break;
            }
            this.pool().call_method("release", &[session.pdo.clone().into()])?;
            session = acquire()?;
        }
        session.is_lent.set(true);
        session.user.set(me.serial());
        this.users.borrow_mut().entry(me.serial()).or_default().session = Some(session.clone());
        Ok(session)
    }

    /// Runs `work` on the caller's connection.
    pub fn with_session(
        this: &Handle<Self>,
        wants_last: bool,
        work: impl FnOnce(&Shared<Session>) -> Result<Value>,
    ) -> Result<Value> {
        let session = Self::lease(this, wants_last)?;
        this.using(&session, || {
            this.source().catch_up(&session).inspect_err(|_| session.is_broken.set(true))?;
            work(&session)
        })
    }

    pub fn using(&self, session: &Shared<Session>, work: impl FnOnce() -> Result<Value>) -> Result<Value> {
        session.uses.update(|uses| uses + 1);
        let was_in_transaction = session.is_in_transaction.get();
        let result = work();
        session.inspect();
        match (session.is_in_transaction.get(), session.framework.is_some()) {
            (true, false) if !was_in_transaction => session.framework.set(calling_framework()),
            (false, true) => session.framework.set(None),
            _ => {}
        }
        let result = result.and_then(|result| self.keep_insert_id(session).map(|()| result));
        match (result, self.end_use(session)) {
            (result, Ok(())) => result,
            (result, Err(late)) => Err(exception::chain(late, result.err())),
        }
    }

    /// Runs SQL with these effects. Only an outcome other than `false` counts as having had them.
    pub fn run_sql(
        &self,
        session: &Session,
        sql: &Value,
        effects: Effects,
        run: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let was_in_transaction = session.is_in_transaction.get();
        self.keep_callers_apart(session, effects)?;
        let result = run();
        let warning_count = pdo_of(&session.pdo).and_then(Pdo::mysql).map(Mysql::warning_count);
        warning_count.and_then(|count| self.with_caller(|user| user.warning_count.replace(count)));
        let has_succeeded = result.as_ref().is_ok_and(|result| result.as_bool() != Some(false));
        let is_setting = effects.is_setting && has_succeeded && !was_in_transaction;
        let source = self.source();
        if is_setting && self.sole_user.get() == Some(runtime::current_serial()) && source.step_count() < MOST_STEPS {
            source.add_step(session, "exec", std::slice::from_ref(sql), true);
        } else if effects.changes_session {
            let is_known = is_setting && source.has_step("exec", sql);
            session
                .cleanup
                .update(|cleanup| cleanup.max(if is_known { Cleanup::SetUpAgain } else { Cleanup::Replace }));
        }
        source.schema.update(|schema| schema + u64::from(effects.changes_schema || effects.is_setting));
        if effects.may_make_id && has_succeeded {
            // PostgreSQL's id costs a query, which a caller who says RETURNING does not want.
            let is_wanted = !(effects.is_returning && self.settings().dialect == Dialect::Postgres);
            session.has_new_id.set(is_wanted);
            let unknown = (session.pdo.address(), Value::NULL);
            self.with_caller(|user| if is_wanted { None } else { user.last_insert.replace(unknown) });
        }
        session.is_in_transaction.update(|is_in_one| is_in_one && !effects.ends_transaction);
        result
    }

    /// Nothing of the connection's earlier users may pass for the caller's own.
    fn keep_callers_apart(&self, session: &Session, effects: Effects) -> Result<()> {
        let me = runtime::current_serial();
        let own = self.with_caller(|user| user.session.clone());
        if own.is_some_and(|own| own.is_in_transaction.get() && own.pdo != session.pdo) {
            return Err(pdo_error(
                "This statement belongs to another connection of the pool, and would run outside the transaction. Prepare it in this coroutine",
            ));
        }
        let others = self.source().frameworks_beside(session);
        let is_stray = effects.makes_savepoint && !session.is_in_transaction.get() && self.source().has_transactions();
        if is_stray || (!others.is_empty() && calling_framework().is_some_and(|own| others.contains(&own))) {
            let what = if is_stray { "SAVEPOINT outside a transaction" } else { "SQL outside the transaction" };
            return Err(pdo_error(&format!(
                "{what}, while another coroutine has one: an object that counts transactions is shared between \
                 coroutines. Give each coroutine its own"
            )));
        }
        if effects.asks_about_last && ![0, me].contains(&session.speaker.get()) {
            return Err(pdo_error(
                "Another coroutine has used the connection since this one's last statement. Use lastInsertId(), or a transaction",
            ));
        }
        session.speaker.set(me);
        if effects.may_make_id || effects.begins_transaction {
            self.forget_foreign_id(session)?;
        }
        effects.may_make_id.then(|| session.id_maker.set(me));
        Ok(())
    }

    /// An insert that makes no id leaves the last one in place. Call this before a transaction too: inside one, it
    /// would fix PostgreSQL's snapshot.
    pub fn forget_foreign_id(&self, session: &Session) -> Result<()> {
        if ![0, runtime::current_serial()].contains(&session.id_maker.get()) {
            session.id_maker.set(0);
            match self.settings().dialect {
                Dialect::Postgres => _ = session.quietly("exec", "DISCARD SEQUENCES")?,
                _ => _ = pdo_of(&session.pdo).inspect(|pdo| pdo.set_sqlite_id(0)),
            }
        }
        Ok(())
    }

    /// The connection may go to another coroutine before this one asks. PostgreSQL needs a query for the id, and
    /// one that fails would abort a transaction.
    fn keep_insert_id(&self, session: &Session) -> Result<()> {
        let pdo = pdo_of(&session.pdo).filter(|pdo| pdo.postgres().is_none() || !session.is_in_transaction.get());
        if let Some(pdo) = pdo.filter(|_| session.has_new_id.take() && !session.is_broken.get()) {
            // The statement has taken effect, so a cancellation must wait for the next call.
            let id = Coroutine::current()?.shielded(|| Ok(pdo.last_insert_id()))?;
            let is_none = |id: &Text| id.as_bytes() == b"0" && self.settings().dialect == Dialect::Sqlite;
            let id = id.filter(|id| !is_none(id));
            self.with_caller(|user| user.last_insert.replace((session.pdo.address(), id?.into())));
        }
        Ok(())
    }

    pub fn end_use(&self, session: &Shared<Session>) -> Result<()> {
        session.uses.update(|uses| uses - 1);
        self.settle(session)
    }

    /// Gives the connection back, unless something pins it to its user.
    fn settle(&self, session: &Shared<Session>) -> Result<()> {
        let mut users = self.users.borrow_mut();
        let is_its_user = |user: &&mut User| user.session.as_ref().is_some_and(|own| own.pdo == session.pdo);
        let (user, is_broken) = (users.get_mut(&session.user.get()).filter(is_its_user), session.is_broken.get());
        let has_state = session.is_in_transaction.get() || (session.cleanup.get() != Cleanup::Nothing && !is_broken);
        let is_pinned = (user.is_some() && has_state) || (session.uses.get() > 0 && !is_broken);
        if is_pinned || !session.is_lent.take() {
            return Ok(());
        }
        let _lease = user.and_then(|user| user.session.take());
        drop(users);
        self.pool().call_method("release", &[session.pdo.clone().into()]).map(drop)
    }

    fn user_ended(front: usize, _: u64) {
        let front = Object::with_id(front as u32);
        let Some(this) = front.as_ref().and_then(Handle::<Self>::downcast) else { return };
        let user = this.users.borrow_mut().remove(&runtime::current_serial());
        let Some(session) = user.and_then(|user| user.session) else { return };
        // A connection that stays in its transaction is not reused, and then the server rolls back.
        _ = this.using(&session, || {
            if session.is_in_transaction.get() && !session.is_broken.get() {
                session.has_new_id.set(false);
                pdo::roll_back(&session.pdo)?;
            }
            Ok(Value::NULL)
        });
    }
}
