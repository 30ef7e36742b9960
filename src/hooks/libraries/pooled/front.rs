//! Which coroutine has which connection of a pooled `PDO`, and when it goes back.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::{
    pdo_error,
    source::{Cleanup, Session, Settings, Source},
    sql::Effects,
};
use crate::{
    hooks::libraries::table::pdo_of,
    native_class,
    runtime::{self, Coroutine},
    zend::{Collector, Handle, Native, Object, Result, Shared, Value, exception},
};

/// A script that chooses ever new settings is not setting up.
const MOST_STEPS: usize = 64;

/// What one coroutine has of the pool.
#[derive(Default)]
pub struct User {
    pub session: Option<Shared<Session>>,
    /// The address of the connection of its last insert, and the id.
    pub last_insert: Option<(usize, Value)>,
    pub error_info: Option<Value>,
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
    fn lease(this: &Handle<Self>) -> Result<Shared<Session>> {
        if let Some(session) = this.with_caller(|user| user.session.clone()) {
            return Ok(session);
        }
        let me = Coroutine::current()?;
        me.on_end(Self::user_ended, this.as_object().id() as usize);
        this.sole_user.update(|sole_user| sole_user.filter(|&serial| serial == me.serial()));
        let pdo = this.pool().call_method("acquire", &[])?;
        let session = pdo.as_object().and_then(|pdo| this.source().session(pdo.address()));
        let session = session.ok_or_else(|| pdo_error("The pool has lost a connection"))?;
        session.is_lent.set(true);
        session.user.set(me.serial());
        this.users.borrow_mut().entry(me.serial()).or_default().session = Some(session.clone());
        Ok(session)
    }

    /// Runs `work` on the caller's connection.
    pub fn with_session(this: &Handle<Self>, work: impl FnOnce(&Shared<Session>) -> Result<Value>) -> Result<Value> {
        let session = Self::lease(this)?;
        this.using(&session, || {
            this.source().catch_up(&session).inspect_err(|_| session.is_broken.set(true))?;
            work(&session)
        })
    }

    pub fn using(&self, session: &Shared<Session>, work: impl FnOnce() -> Result<Value>) -> Result<Value> {
        session.uses.update(|uses| uses + 1);
        let result = work();
        session.inspect();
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
        if effects.makes_savepoint && !was_in_transaction && self.source().has_transactions() {
            return Err(pdo_error(
                "SAVEPOINT outside a transaction, while another coroutine has one: an object that counts transactions \
                 is shared between coroutines. Give each coroutine its own",
            ));
        }
        let result = run();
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
        source.schema.update(|schema| schema + u64::from(effects.changes_schema));
        session.has_new_id.update(|has_one| has_one || (effects.may_make_id && has_succeeded));
        session.is_in_transaction.update(|is_in_one| is_in_one && !effects.ends_transaction);
        result
    }

    /// The connection may go to another coroutine before this one asks. PostgreSQL needs a query for the id, and
    /// one that fails would abort a transaction.
    fn keep_insert_id(&self, session: &Session) -> Result<()> {
        let pdo = pdo_of(&session.pdo).filter(|pdo| pdo.postgres().is_none() || !session.is_in_transaction.get());
        if let Some(pdo) = pdo.filter(|_| session.has_new_id.take() && !session.is_broken.get()) {
            // The statement has taken effect, so a cancellation must wait for the next call.
            let id = Coroutine::current()?.shielded(|| Ok(pdo.last_insert_id()))?;
            let id = id.map(|id| (session.pdo.address(), id.into()));
            self.with_caller(|user| std::mem::replace(&mut user.last_insert, id));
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
                crate::hooks::libraries::table::roll_back_pdo(&session.pdo)?;
            }
            Ok(Value::NULL)
        });
    }
}
