//! What makes a pool's connections, and keeps them all set up alike. Its methods are the hooks of the `Async\Pool`.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::{Dialect, pdo_error};
use crate::{
    functions,
    hooks::libraries::pdo::pdo_of,
    native_class,
    zend::{Array, Call, Class, Collector, Function, Native, Object, Result, Shared, Slot, Value},
};

/// What it takes to make a connection fit for another coroutine.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cleanup {
    #[default]
    Nothing,
    SetUpAgain,
    Replace,
}

/// One real connection.
pub struct Session {
    pub pdo: Object,
    /// The number of the last step of the set-up that it has had.
    steps_taken: Cell<u64>,
    pub cleanup: Cell<Cleanup>,
    pub is_broken: Cell<bool>,
    pub is_lent: Cell<bool>,
    /// It stays true when the connection breaks, so that the rest of a transaction cannot run outside it.
    pub is_in_transaction: Cell<bool>,
    /// The connection object of a framework through which that transaction began.
    pub framework: Slot<Option<Object>>,
    pub has_new_id: Cell<bool>,
    /// Coroutines go by their serial numbers.
    pub user: Cell<u64>,
    /// Who last ran SQL on it, and who last inserted.
    pub speaker: Cell<u64>,
    pub id_maker: Cell<u64>,
    /// Running calls and open statements.
    pub uses: Cell<usize>,
    /// Idle prepared statements by their SQL, the least recently used first.
    pub cache: Slot<Array>,
    pub cached_schema: Cell<u64>,
}

/// A call that every connection gets.
#[derive(Clone)]
struct Step {
    number: u64,
    method: &'static str,
    arguments: Array,
}

pub struct Settings {
    pub class: Class,
    pub arguments: Array,
    pub dialect: Dialect,
    pub min: i64,
    pub max: i64,
    pub cache_size: usize,
    pub is_in_memory: bool,
}

#[derive(Default)]
pub struct Source {
    pub settings: OnceCell<Settings>,
    sessions: RefCell<FxHashMap<usize, Shared<Session>>>,
    /// An in-memory database goes with its last connection.
    anchor: Slot<Option<Object>>,
    steps: Slot<Vec<Step>>,
    last_step: Cell<u64>,
    /// Counts the statements that changed the schema.
    pub schema: Cell<u64>,
}

impl Native for Source {
    native_class!();

    fn trace(&self, collector: &mut Collector) {
        self.settings.get().inspect(|settings| _ = collector.visit(&settings.arguments));
        self.steps.with(|steps| steps.iter().for_each(|step| _ = collector.visit(&step.arguments)));
        self.sessions
            .borrow()
            .values()
            .for_each(|session| _ = collector.visit(&session.pdo).visit(&session.cache).visit(&session.framework));
    }
}

fn values(arguments: &Array) -> Vec<Value> {
    arguments.iter().map(|(_, value)| value.clone()).collect()
}

impl Source {
    pub const METHODS: &[Function] = functions! {
        "connect(): object" => |call| call.this::<Source>().connect(),
        "forget(object $connection): void" => |call| {
            let session = call.this::<Source>().sessions.borrow_mut().remove(&address_of(call));
            session.inspect(|session| session.cache.set(Array::default()));
            Ok(())
        },
        "ping(object $connection): bool" => |call| {
            call.this::<Source>().session(address_of(call)).map_or(Ok(false), |session| session.quietly("query", "SELECT 1"))
        },
        "isReusable(object $connection): bool" => |call| {
            Ok(call.this::<Source>().session(address_of(call)).is_some_and(|session| session.is_reusable()))
        },
    };

    pub fn session(&self, address: usize) -> Option<Shared<Session>> {
        self.sessions.borrow().get(&address).cloned()
    }

    pub fn has_idle_session_of(&self, speaker: u64) -> bool {
        self.sessions.borrow().values().any(|session| session.speaker.get() == speaker && !session.is_lent.get())
    }

    /// The framework objects that other connections have open transactions for.
    pub fn frameworks_beside(&self, own: &Session) -> Vec<Object> {
        self.sessions
            .borrow()
            .values()
            .filter(|other| other.pdo != own.pdo)
            .filter_map(|other| other.framework.get())
            .collect()
    }

    pub fn has_transactions(&self) -> bool {
        self.sessions.borrow().values().any(|session| session.is_in_transaction.get())
    }

    fn connect(&self) -> Result<Object> {
        let settings = self.settings.get().ok_or_else(|| pdo_error("The pool has no settings"))?;
        let pdo = settings.class.instantiate()?;
        pdo.call_method("__construct", &values(&settings.arguments))?;
        if settings.is_in_memory && !self.anchor.is_some() {
            self.anchor.set(Some(pdo.clone()));
        }
        let session = Session {
            pdo: pdo.clone(),
            steps_taken: Cell::default(),
            cleanup: Cell::default(),
            is_broken: Cell::default(),
            is_lent: Cell::default(),
            is_in_transaction: Cell::default(),
            framework: Slot::default(),
            has_new_id: Cell::default(),
            user: Cell::default(),
            speaker: Cell::default(),
            id_maker: Cell::default(),
            uses: Cell::default(),
            cache: Slot::default(),
            cached_schema: Cell::default(),
        };
        self.catch_up(&session)?;
        self.sessions.borrow_mut().insert(pdo.address(), Shared::new(session));
        Ok(pdo)
    }

    /// Gives the connection the steps that it lacks.
    pub fn catch_up(&self, session: &Session) -> Result<()> {
        while session.steps_taken.get() < self.last_step.get() {
            let next =
                self.steps.with(|steps| steps.iter().find(|step| step.number > session.steps_taken.get()).cloned());
            let Some(Step { number, method, arguments }) = next else { break };
            if session.pdo.call_by_name(method, &values(&arguments))?.as_bool() == Some(false) {
                return Err(pdo_error(&format!(
                    "Cannot repeat an earlier {method}() call on another connection of the pool"
                )));
            }
            session.steps_taken.set(number);
        }
        Ok(())
    }

    pub fn step_count(&self) -> usize {
        self.steps.with(|steps| steps.len())
    }

    pub fn has_step(&self, method: &str, first: &Value) -> bool {
        self.steps.with(|steps| steps.iter().any(|step| step.starts_like(method, first)))
    }

    /// Records a call that has just succeeded on `session`. With `replaces`, it outdates one with its first argument.
    pub fn add_step(&self, session: &Session, method: &'static str, arguments: &[Value], replaces: bool) {
        let (previous, number) = (self.last_step.get(), self.last_step.get() + 1);
        self.last_step.set(number);
        let (_outdated, mut steps): (Vec<_>, Vec<_>) =
            self.steps.take().into_iter().partition(|step| replaces && step.starts_like(method, &arguments[0]));
        steps.push(Step { number, method, arguments: arguments.iter().cloned().collect() });
        self.steps.set(steps);
        session.steps_taken.update(|taken| if taken == previous { number } else { taken });
    }
}

impl Step {
    fn starts_like(&self, method: &str, first: &Value) -> bool {
        self.method == method && self.arguments.iter().next().is_some_and(|(_, own)| own.is_identical(first))
    }
}

fn address_of(call: &Call) -> usize {
    call.value(0).as_object().map_or(0, Object::address)
}

impl Session {
    /// Looks at the connection after a call, without I/O.
    pub fn inspect(&self) {
        match pdo_of(&self.pdo).filter(|pdo| !self.is_broken.get() && !pdo.is_broken()) {
            Some(pdo) => self.is_in_transaction.set(pdo.is_in_transaction()),
            None => self.is_broken.set(true),
        }
    }

    fn is_reusable(&self) -> bool {
        self.inspect();
        if self.cleanup.get() == Cleanup::SetUpAgain {
            self.cleanup.set(Cleanup::Nothing);
            self.steps_taken.set(0);
        }
        !self.is_broken.get() && !self.is_in_transaction.get() && self.cleanup.get() == Cleanup::Nothing
    }

    /// SQL of our own, whose failure is only an answer.
    pub fn quietly(&self, method: &str, sql: &str) -> Result<bool> {
        let Some(pdo) = pdo_of(&self.pdo) else { return Ok(false) };
        pdo.silenced(|| self.pdo.call_method(method, &[sql.into()])).map(|result| result.as_bool() != Some(false))
    }
}
