//! `PDO::ATTR_POOL_ENABLED`. The user's `PDO` object never connects: its calls go to plain `PDO` objects, which an
//! `Async\Pool` lends to one coroutine at a time.

mod front;
mod source;
mod statements;

use front::Front;
use source::{Cleanup, Settings, Source};
pub use statements::{Streaming, dropped as statement_dropped, execute, forget, is_open, reset};

use super::sql::{Dialect, Effects};
use crate::{
    functions, runtime,
    zend::{
        Array, ArrayKey, Call, Class, ClassBuilder, Frame, Handle, Native, Object, Result, Text, Value,
        annotation::BuiltIn, drivers::Pdo, exception, sys,
    },
};

// Between PDO's own attributes and those of its drivers.
const ENABLED: i64 = 900;
const MIN: i64 = 901;
const MAX: i64 = 902;
const INTERVAL: i64 = 903;
const CACHE_SIZE: i64 = 904;
const ATTRIBUTES: [(i64, &str); 5] = [
    (ENABLED, "ATTR_POOL_ENABLED"),
    (MIN, "ATTR_POOL_MIN"),
    (MAX, "ATTR_POOL_MAX"),
    (INTERVAL, "ATTR_POOL_HEALTHCHECK_INTERVAL"),
    (CACHE_SIZE, "ATTR_POOL_STMT_CACHE_SIZE"),
];
const PERSISTENT: i64 = sys::PDO_ATTR_PERSISTENT as i64;
const EMULATE_PREPARES: i64 = sys::PDO_ATTR_EMULATE_PREPARES as i64;

const DRIVERS: [(&str, Dialect); 3] =
    [("mysql", Dialect::Mysql), ("pgsql", Dialect::Postgres), ("sqlite", Dialect::Sqlite)];
const CLASSES: [&str; 4] = ["pdo", "pdo\\mysql", "pdo\\pgsql", "pdo\\sqlite"];

/// Calls that every connection gets, and whether one outdates an earlier one with the same first argument.
const SET_UP_CALLS: [(&str, bool); 9] = [
    ("setattribute", true),
    ("createfunction", false),
    ("createaggregate", false),
    ("createcollation", true),
    ("sqlitecreatefunction", false),
    ("sqlitecreateaggregate", false),
    ("sqlitecreatecollation", true),
    ("setauthorizer", false),
    ("setnoticecallback", false),
];

fn pdo_error(message: &str) -> Object {
    exception::new(Class::find("pdoexception").unwrap_or(Class::exception()), message)
}

pub fn register() {
    ClassBuilder::new("Async\\Internal\\PdoSource").methods(Source::METHODS).native::<Source>();
    // PDO finds these through `extra_method`.
    let methods = functions! {
        "getPool(): ?Async\\Pool" => |call| Ok(front_of(call.this_object()).map(|front| front.pool().clone())),
        "sqliteCreateFunction(mixed ...$arguments): mixed" => driver_method,
        "sqliteCreateAggregate(mixed ...$arguments): mixed" => driver_method,
        "sqliteCreateCollation(mixed ...$arguments): mixed" => driver_method,
        "pgsqlCopyFromArray(mixed ...$arguments): mixed" => driver_method,
        "pgsqlCopyFromFile(mixed ...$arguments): mixed" => driver_method,
        "pgsqlCopyToArray(mixed ...$arguments): mixed" => driver_method,
        "pgsqlCopyToFile(mixed ...$arguments): mixed" => driver_method,
        "pgsqlLOBCreate(mixed ...$arguments): mixed" => driver_method,
        "pgsqlLOBOpen(mixed ...$arguments): mixed" => driver_method,
        "pgsqlLOBUnlink(mixed ...$arguments): mixed" => driver_method,
        "pgsqlGetNotify(mixed ...$arguments): mixed" => driver_method,
        "pgsqlGetPid(mixed ...$arguments): mixed" => driver_method,
    };
    ClassBuilder::new("Async\\Internal\\PooledPdo").methods(methods).native::<Front>();
}

/// Call once every extension has registered its classes.
pub fn declare_constants() {
    for class in CLASSES.into_iter().filter_map(Class::find) {
        ATTRIBUTES.into_iter().for_each(|(number, name)| class.declare_constant(name, number));
    }
}

/// A method that PDO does not know.
pub fn extra_method(pdo: &Object, name: &Text) -> Option<BuiltIn> {
    let name = name.to_string().to_ascii_lowercase();
    let is_wanted = || front_of(pdo).is_some() || (name == "getpool" && !pdo.class().has_method("__call"));
    BuiltIn::method(Front::class().get(), &name).filter(|_| !pdo.class().has_method(&name) && is_wanted())
}

fn driver_method(call: &Call) -> Result<Value> {
    let frame = Frame::current().expect("a method is running");
    let name = String::from_utf8_lossy(frame.function_name()).to_ascii_lowercase();
    if call.has_named_arguments() {
        return Err(pdo_error("A pooled PDO takes the arguments of a driver's method by position"));
    }
    match front_of(call.this_object()) {
        Some(front) => call_method(&front, &name, call),
        // The engine remembers methods by class.
        None if is_pdo(call.this_object()) => call.this_object().call_by_name(&name, frame.arguments()),
        None => Err(pdo_error("This is a method of PDO")),
    }
}

fn is_pdo(object: &Object) -> bool {
    super::table::PDO.kind_of(object) == Some(0)
}

#[inline]
fn front_of(object: &Object) -> Option<Handle<Front>> {
    // SAFETY: it is a `PDO`.
    is_pdo(object).then(|| unsafe { Pdo::attachment(object) })?.as_ref().and_then(Handle::downcast).cloned()
}

/// The result of a call of a `PDO` method, if pooling has to do with it.
#[inline]
pub fn intercept(name: &str, call: &Call) -> Option<Result<Value>> {
    let frame = Frame::current()?;
    match (frame.this().and_then(front_of), name) {
        (Some(_), "__construct") => Some(Err(pdo_error("A pooled PDO cannot be constructed twice"))),
        (_, "__construct" | "connect") => construct(frame, call).transpose(),
        (Some(front), _) => Some(call_method(&front, name, call)),
        (None, "getattribute") if frame.this().is_some_and(is_pdo) => {
            call.value(0).as_int().filter(|number| (ENABLED..=MAX).contains(number)).map(|_| Ok(false.into()))
        }
        (None, _) => None,
    }
}

pub fn asks_for_persistence(name: &str, call: &Call) -> bool {
    let option = call.value(3).as_array().and_then(|options| options.get(&ArrayKey::Index(PERSISTENT)));
    name != "getattribute" && option.is_some_and(Value::is_truthy)
}

/// `None` without the option.
fn construct(frame: Frame, call: &Call) -> Result<Option<Value>> {
    super::statements::install_methods();
    let mut options = call.value(3).as_array().cloned().unwrap_or_default();
    let mut take = |number| options.remove(&ArrayKey::Index(number)).map(|value| value.dereferenced().clone());
    if !take(ENABLED).is_some_and(|is_enabled| is_enabled.is_truthy()) {
        return Ok(None);
    }
    let mut number = |attribute, default, least| {
        let given = take(attribute)
            .map_or(Some(default), |value| value.as_int().or_else(|| value.as_text()?.to_string().parse().ok()));
        let name = ATTRIBUTES[(attribute - ENABLED) as usize].1;
        let refuse = || call.wrong_value(3, &format!("must have an integer of at least {least} for PDO::{name}"));
        given.filter(|&given| given >= least).ok_or_else(refuse)
    };
    let (min, interval, cache_size) = (number(MIN, 0, 0)?, number(INTERVAL, 0, 0)?, number(CACHE_SIZE, 0, 0)? as usize);
    let max = number(MAX, min.max(10), min.max(1))?;
    if take(PERSISTENT).is_some_and(|is_persistent| is_persistent.is_truthy()) {
        return Err(pdo_error("PDO::ATTR_POOL_ENABLED cannot be used with PDO::ATTR_PERSISTENT"));
    }
    let dsn: Text = call.get(0)?;
    let (driver, dialect) = driver_of(&dsn.to_string())?;
    let is_in_memory = dialect == Dialect::Sqlite && dsn.to_string().contains("memory");
    let pdo = object_for(frame, driver)?;
    let arguments = Array::from_iter([
        dsn.into(),
        call.get::<Option<Text>>(1)?.into(),
        call.get::<Option<Text>>(2)?.into(),
        Value::from(options),
    ]);
    let source = Handle::new(Source::default());
    source.settings.get_or_init(|| Settings {
        class: pdo.class().built_in_ancestor(),
        arguments,
        dialect,
        min,
        max,
        cache_size,
        is_in_memory,
    });

    let hook = |name: &str| Value::from(Array::from_iter([Value::from(source.clone()), name.into()]));
    let pool = Class::find("async\\pool").expect("our own class").instantiate()?;
    let milliseconds = interval.saturating_mul(1000);
    let arguments = [
        hook("connect"),
        hook("forget"),
        hook("ping"),
        Value::NULL,
        hook("isReusable"),
        min.into(),
        max.into(),
        milliseconds.into(),
    ];
    pool.call_method("__construct", &arguments)?;
    // SAFETY: it is a `PDO`: this is its constructor.
    if !unsafe { Pdo::attach(&pdo, Front::new(source, pool)?.as_object().clone()) } {
        return Err(pdo_error("A PDO that has connected cannot become pooled"));
    }
    Ok(Some(if frame.this().is_some() { Value::NULL } else { pdo.into() }))
}

/// `$this`, or a new object for `connect()`. PHP refuses the same classes.
fn object_for(frame: Frame, driver: &str) -> Result<Object> {
    let called = frame.this().map(Object::class).or(frame.called_class()).expect("a method has a class");
    let (general, method) = (Class::find("pdo"), String::from_utf8_lossy(frame.function_name()));
    match (frame.this(), Class::find(&format!("pdo\\{driver}")).filter(|&specific| !called.is_a(specific))) {
        (Some(this), specific) if specific.is_none() || Some(called.built_in_ancestor()) == general => Ok(this.clone()),
        (None, Some(specific)) if Some(called) == general => specific.instantiate(),
        (_, Some(specific)) => Err(pdo_error(&format!(
            "{}::{method}() cannot be used for connecting to the \"{driver}\" driver, either call {}::{method}() or \
             PDO::{method}() instead",
            called.name(),
            specific.name()
        ))),
        (_, None) => called.instantiate(),
    }
}

fn driver_of(dsn: &str) -> Result<(&'static str, Dialect)> {
    let (prefix, rest) = dsn.split_once(':').unwrap_or_default();
    let is_in_memory =
        matches!(rest, "" | ":memory:") || rest.starts_with("file::memory:") || rest.contains("mode=memory");
    match DRIVERS.into_iter().find(|&(name, _)| name == prefix) {
        Some((_, Dialect::Sqlite)) if is_in_memory && !rest.contains("cache=shared") => {
            Err(pdo_error("Cannot pool a private in-memory or temporary database: each connection would get its own"))
        }
        driver => driver
            .ok_or_else(|| pdo_error("PDO::ATTR_POOL_ENABLED needs a DSN that starts with mysql:, pgsql: or sqlite:")),
    }
}

/// What can be answered without a connection.
fn answer(front: &Front, name: &str, call: &Call) -> Option<Result<Value>> {
    let session = front.with_caller(|user| user.session.clone());
    let error_info = || {
        let none = || Array::from_iter([Value::from("00000"), Value::NULL, Value::NULL]).into();
        front.with_caller(|user| user.error_info.clone()).unwrap_or_else(none)
    };
    let attribute = call.value(0).as_int().and_then(|number| ATTRIBUTES.into_iter().find(|&(own, _)| own == number));
    Some(Ok(match (name, attribute) {
        // PDO has the complaint.
        ("errorinfo" | "errorcode" | "intransaction" | "getwarningcount", _) if call.has(0) => return None,
        ("errorinfo", _) => error_info(),
        ("errorcode", _) => error_info().as_array()?.get(&ArrayKey::Index(0))?.clone(),
        ("getwarningcount", _) => front.with_caller(|user| user.warning_count).unwrap_or(0).into(),
        ("intransaction", _) => session.is_some_and(|session| session.is_in_transaction.get()).into(),
        ("lastinsertid", _) if !session.is_some_and(|session| session.has_new_id.get()) => {
            return Some(last_insert_id(front, call));
        }
        ("getattribute", Some((ENABLED, _))) => true.into(),
        ("getattribute", Some((MIN, _))) => front.settings().min.into(),
        ("getattribute", Some((MAX, _))) => front.settings().max.into(),
        ("getattribute" | "setattribute", Some((_, attribute))) => {
            let verb = if name == "getattribute" { "read" } else { "changed" };
            return Some(Err(pdo_error(&format!(
                "SQLSTATE[IM001]: Driver does not support this function: PDO::{attribute} is a construction-only \
                 attribute and cannot be {verb} at runtime"
            ))));
        }
        ("openblob" | "loadextension", _) => {
            return Some(Err(pdo_error("A pooled PDO has no single connection for this call. Use an unpooled one")));
        }
        _ => return None,
    }))
}

fn last_insert_id(front: &Front, call: &Call) -> Result<Value> {
    call.get::<Option<Text>>(0)?;
    let last = front.with_caller(|user| user.last_insert.clone());
    let (is_postgres, sequence) = (front.settings().dialect == Dialect::Postgres, call.value(0));
    if !is_postgres || (sequence.is_null() && last.as_ref().is_some_and(|(_, id)| !id.is_null())) {
        return Ok(last.map_or("0".into(), |(_, id)| id));
    }
    let session = front.with_caller(|user| user.session.clone()).or_else(|| front.source().session(last?.0));
    match session.filter(|session| [session.user.get(), session.id_maker.get()] == [runtime::current_serial(); 2]) {
        Some(session) => session.pdo.call_method("lastinsertid", std::slice::from_ref(sequence)),
        None => {
            Err(pdo_error("This coroutine's last insert has left no id to ask for. Use RETURNING, or a transaction"))
        }
    }
}

fn call_method(front: &Handle<Front>, name: &str, call: &Call) -> Result<Value> {
    if let Some(answer) = answer(front, name, call) {
        return answer;
    }
    let mut arguments: Vec<_> = Frame::current().iter().flat_map(Frame::arguments).cloned().collect();
    let mut effects = Effects::default();
    if matches!(name, "exec" | "query" | "prepare") && !arguments.is_empty() {
        let sql: Text = call.get(0)?;
        effects = Effects::of(sql.as_bytes(), front.settings().dialect);
        arguments[0] = sql.into();
    }
    Front::with_session(front, effects.asks_about_last && name != "prepare", |session| {
        let forward = || session.pdo.call_by_name(name, &arguments);
        let result = match name {
            "begintransaction" => front.forget_foreign_id(session).and_then(|()| forward()),
            _ if arguments.is_empty() => forward(),
            "exec" => front.run_sql(session, &arguments[0], effects, forward),
            "query" => statements::query(front, session, &arguments, effects),
            "prepare" => statements::prepare(front, session, &arguments, effects),
            _ => forward(),
        };
        let has_failed = !result.as_ref().is_ok_and(|result| result.as_bool() != Some(false));
        if let Some((method, replaces)) =
            SET_UP_CALLS.into_iter().find(|&(method, _)| method == name && !has_failed && !arguments.is_empty())
        {
            front.source().add_step(session, method, &arguments, replaces);
            // A statement keeps the names of its columns as it first found them.
            front.source().schema.update(|schema| schema + u64::from(arguments[0].as_int() != Some(EMULATE_PREPARES)));
        }
        match name {
            "commit" | "rollback" => session.is_in_transaction.set(false),
            // The stream that it returns needs the connection.
            "lobopen" | "pgsqllobopen" => session.cleanup.update(|cleanup| cleanup.max(Cleanup::SetUpAgain)),
            _ => {}
        }
        let error_info = has_failed.then(|| session.pdo.call_method("errorinfo", &[]).ok()).flatten();
        front.with_caller(|user| std::mem::replace(&mut user.error_info, error_info));
        result
    })
}
