//! What mysqli needs beyond its row.

use super::Link;
use crate::zend::{Object, Result, drivers::Mysql};

pub fn link(kind: usize, handle: &Object) -> Option<Link> {
    // SAFETY: the kind says which class it is.
    let connection = unsafe { [Mysql::of_mysqli, Mysql::of_mysqli_statement, Mysql::of_mysqli_result][kind](handle) };
    connection.map(|connection| Link { key: connection.address(), object: (kind == 0).then(|| handle.clone()) })
}

/// The server takes no command while results are unread.
pub fn roll_back(link: &Object) -> Result<()> {
    // SAFETY: a link's object is a `mysqli`.
    let next_step = || unsafe { Mysql::of_mysqli(link) }?.method_to_read_on();
    while let Some(method) = next_step() {
        if !link.call_built_in_method(method, &[]).is_ok_and(|result| result.is_truthy()) && next_step() == Some(method)
        {
            break;
        }
    }
    link.call_built_in_method("rollback", &[]).map(drop)
}
