//! What PDO needs beyond its row.

use super::{Link, postgres, sql::Dialect};
use crate::zend::{Object, Result, Text, drivers::Pdo};

/// `pdo` is the object of a link of the PDO row.
pub fn pdo_of(pdo: &Object) -> Option<Pdo> {
    // SAFETY: `link` puts only `PDO` objects in links.
    unsafe { Pdo::of(pdo) }
}

/// Persistent connections are shared between objects, so the key is the connection's own address.
pub fn link(kind: usize, handle: &Object) -> Option<Link> {
    // SAFETY: the kind says which class it is.
    let object = if kind == 0 { handle.clone() } else { unsafe { Pdo::owner_of(handle) }? };
    Some(Link { key: pdo_of(&object)?.address(), object: Some(object) })
}

pub fn dialect_of(pdo: Pdo) -> Dialect {
    match (pdo.mysql(), pdo.postgres()) {
        (Some(_), _) => Dialect::Mysql,
        (_, Some(_)) => Dialect::Postgres,
        _ => Dialect::Sqlite,
    }
}

pub fn is_held(pdo: &Object) -> bool {
    pdo_of(pdo).is_some_and(|pdo| match (pdo.mysql(), pdo.postgres()) {
        (Some(mysql), _) => mysql.is_engaged(),
        (_, Some(connection)) => postgres::is_engaged(connection),
        _ => pdo.is_in_transaction(),
    })
}

/// PostgreSQL needs a query for it, and one that fails would abort a transaction.
pub fn last_insert_id(pdo: Pdo) -> Option<Text> {
    match pdo.postgres() {
        Some(connection) if postgres::is_active(connection) => None,
        Some(connection) if postgres::is_engaged(connection) => {
            let id = pdo.run_quietly("SAVEPOINT true_async").then(|| pdo.last_insert_id())?;
            pdo.run_quietly("ROLLBACK TO true_async; RELEASE true_async");
            id
        }
        _ => pdo.last_insert_id(),
    }
}

/// PDO does not know of every transaction that was begun with SQL.
pub fn roll_back(pdo: &Object) -> Result<()> {
    let attempt = || {
        pdo.call_built_in_method("rollback", &[]).or_else(|_| pdo.call_built_in_method("exec", &["ROLLBACK".into()]))
    };
    pdo_of(pdo).map_or(Ok(()), |pdo| pdo.silenced(attempt).map(drop))
}
