//! `lastInsertId()`, the last error and the like answer for the caller's own last call. A connection has room for
//! only one of each, so they are put aside for a coroutine when another is about to replace them.

use std::{
    cell::Cell,
    ffi::{c_int, c_void},
};

use super::{Entry, Role, connection, connection::Connection, guard, pdo, sql, sql::Dialect, table};
use crate::{
    runtime::{self, Coroutine, WeakCoroutine},
    zend::{
        Array, ArrayKey, Class, Frame, Handle, Object, Result, Slot, Text, Value, annotation::call_function, contain,
        exception, patch::Original, sys,
    },
};

const INSERT_ID: &str = "lastinsertid";

#[derive(Default)]
pub struct Answers {
    last_caller: Cell<Option<WeakCoroutine>>,
    last_inserter: Cell<Option<WeakCoroutine>>,
    /// By coroutine, then by the name of the question.
    put_aside: Slot<Array>,
    /// Those of ended coroutines are swept out when there are this many.
    sweep_at: Cell<usize>,
}

fn name_key(name: &str) -> ArrayKey {
    ArrayKey::Name(Text::new(name.as_bytes()))
}

impl Answers {
    fn of(&self, coroutine: WeakCoroutine) -> Option<Array> {
        self.put_aside.with(|all| all.get(&ArrayKey::Index(coroutine.to_int()))?.as_array().cloned())
    }

    pub fn recall(&self, question: &str) -> Option<Value> {
        self.of(WeakCoroutine::of(&Coroutine::current().ok()?))?.get(&name_key(question)).cloned()
    }

    fn edit(&self, coroutine: WeakCoroutine, change: impl FnOnce(&mut Array)) {
        let mut answers = self.of(coroutine).unwrap_or_default();
        change(&mut answers);
        self.put_aside.with(|all| {
            if all.len() >= self.sweep_at.get() {
                let is_alive =
                    |key: &ArrayKey| matches!(key, ArrayKey::Index(id) if WeakCoroutine::from_int(*id).get().is_some());
                all.clone().iter().filter(|(key, _)| !is_alive(key)).for_each(|(key, _)| _ = all.remove(&key));
                self.sweep_at.set(2 * all.len() + 16);
            }
            all.insert(&ArrayKey::Index(coroutine.to_int()), answers);
        });
    }

    /// Call before an exchange.
    #[inline]
    pub fn take_over(&self, connection: &Connection, me: &Handle<Coroutine>, entry: &Entry) -> Result<()> {
        let me = WeakCoroutine::of(me);
        let previous = self.last_caller.replace(Some(me)).filter(|&previous| previous != me);
        let pdo = || pdo::pdo_of(&connection.object()?);
        let sql = entry.library.is(table::PDO).then(|| sql_of(entry)).flatten();
        let dialect = || pdo().map_or(Dialect::Sqlite, pdo::dialect_of);
        let is_insert = sql.as_ref().is_some_and(|sql| sql::may_make_id(sql.as_bytes(), dialect));
        // Inside a transaction, the query for the other's id would fix its snapshot.
        let begins = || entry.name == "begintransaction" || sql.as_ref().is_some_and(|sql| sql::begins(sql.as_bytes()));
        let displaces = |&inserter: &_| inserter != me && (is_insert || (begins() && dialect() == Dialect::Postgres));
        let previous_inserter = self.last_inserter.get().filter(displaces);
        if previous.is_some() || previous_inserter.is_some() {
            self.hand_over(connection, me, previous, previous_inserter)?;
        }
        if previous_inserter.is_some() {
            self.last_inserter.set(None);
            // A statement that makes no id would leave the other's in place.
            let own_id = || self.recall(INSERT_ID)?.as_text()?.to_string().parse().ok();
            pdo().inspect(|pdo| pdo.set_sqlite_id(own_id().unwrap_or(0)));
        }
        is_insert.then(|| self.become_inserter(me));
        Ok(())
    }

    fn hand_over(
        &self,
        connection: &Connection,
        me: WeakCoroutine,
        caller: Option<WeakCoroutine>,
        inserter: Option<WeakCoroutine>,
    ) -> Result<()> {
        let (library, Some(object)) = (connection.library, connection.object()) else { return Ok(()) };
        let questions = || library.roles.iter().filter(|(_, role)| *role == Role::Answer).map(|&(name, _)| name);
        let ask = |name| {
            guard::unguarded(|| {
                if object.class().has_method(name) {
                    object.call_built_in_method(name, &[])
                } else {
                    call_function(name, &[object.clone().into()])
                }
            })
        };
        if let Some(caller) = caller {
            let answers: Option<Vec<_>> =
                caller.get().map(|_| questions().filter_map(|name| Some((name_key(name), ask(name).ok()?))).collect());
            if let Some(answers) = answers.filter(|answers| !answers.is_empty()) {
                self.edit(caller, |own| answers.into_iter().for_each(|(name, answer)| own.insert(&name, answer)));
            }
            library.clear_error.filter(|name| object.class().has_method(name)).map(ask);
        }
        // MySQL forgets the id at the next statement of any kind; the others at the next insert.
        let pdo = (library.is(table::PDO)).then(|| pdo::pdo_of(&object)).flatten();
        let owner = inserter.or(caller.filter(|&caller| {
            self.last_inserter.get() == Some(caller) && pdo.is_some_and(|pdo| pdo.postgres().is_none())
        }));
        if let Some((owner, pdo)) = owner.zip(pdo).filter(|(owner, _)| owner.get().is_some()) {
            let has_one = self.of(owner).is_some_and(|own| own.get(&name_key(INSERT_ID)).is_some());
            let id = if has_one { None } else { pdo::last_insert_id(pdo) };
            exception::check()?;
            id.into_iter().for_each(|id| self.edit(owner, |own| own.insert(&name_key(INSERT_ID), id)));
        }
        if self.of(me).is_some() {
            self.edit(me, |own| questions().for_each(|name| _ = own.remove(&name_key(name))));
        }
        Ok(())
    }

    /// The connection has the caller's id from now on, so the one that was put aside is out of date.
    fn become_inserter(&self, me: WeakCoroutine) {
        self.last_inserter.set(Some(me));
        if self.put_aside.with(|all| !all.is_empty()) && self.of(me).is_some() {
            self.edit(me, |own| _ = own.remove(&name_key(INSERT_ID)));
        }
    }
}

/// The SQL that the running PDO call executes.
fn sql_of(entry: &Entry) -> Option<Text> {
    let sql = match entry.name {
        "exec" | "query" => Frame::current()?.arguments().first().cloned(),
        "execute" => entry.handle().map(|statement| statement.property(statement.class(), "queryString")),
        _ => None,
    };
    sql?.as_text().cloned()
}

type ReadProperty = unsafe extern "C" fn(
    *mut sys::zend_object,
    *mut sys::zend_string,
    c_int,
    *mut *mut c_void,
    *mut sys::zval,
) -> *mut sys::zval;

static READ_PROPERTY: Original<ReadProperty> = Original::new();

/// mysqli also answers through properties.
pub fn install() {
    if let Some(handlers) = Class::find("mysqli").and_then(Class::object_handlers) {
        // SAFETY: the table is a writable static of the extension.
        unsafe { READ_PROPERTY.replace(&raw mut (*handlers).read_property, read_property) };
    }
}

unsafe extern "C" fn read_property(
    object: *mut sys::zend_object,
    name: *mut sys::zend_string,
    mode: c_int,
    cache: *mut *mut c_void,
    scratch: *mut sys::zval,
) -> *mut sys::zval {
    // SAFETY: the engine passes a live object and name, and an empty place for a result.
    contain(|| unsafe {
        let recall = || {
            let (library, handle) = (table::MYSQLI, Object::share(object));
            let connection = connection::find(library.link_of(&handle).filter(|link| link.object.is_some())?.key)?;
            connection.answers.recall(&format!("mysqli_{}", Text::share(name)?))
        };
        match runtime::is_started().then(recall).flatten() {
            Some(answer) => {
                answer.move_to(scratch);
                scratch
            }
            None => READ_PROPERTY.get()(object, name, mode, cache, scratch),
        }
    })
}
