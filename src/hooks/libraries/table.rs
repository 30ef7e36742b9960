//! The covered libraries. `docs/io.md` tells how to add one.

use std::cell::OnceCell;

use super::{
    Library, Link, OnCancel,
    Role::*,
    mysqli,
    pdo::{self, pdo_of},
    postgres,
};
use crate::zend::{
    Object, PhpThread, Result, Value,
    drivers::{Mysql, Pdo},
};

/// A library whose objects are each one connection, and that has nothing like a transaction.
const fn plain(name: &'static str, extensions: &'static [&'static str], classes: &'static [&'static str]) -> Library {
    Library {
        name,
        extensions,
        objects: &[],
        imports: &[],
        classes,
        link: |_, object| Link::to(object),
        has_default_handle: false,
        roles: &[],
        is_held: None,
        roll_back: |_| Ok(()),
        clear_error: None,
        on_cancel: OnCancel::CutOff,
        stop_query: |_| (),
        resolved_classes: PhpThread::new(OnceCell::new()),
    }
}

pub static LIBRARIES: [Library; 10] = [
    Library {
        objects: &["libcurl"],
        imports: &[c"poll"],
        roles: &[
            ("curl_close", Close),
            ("curl_multi_close", Close),
            ("curl_errno", Answer),
            ("curl_error", Answer),
            ("curl_multi_getcontent", Untouched),
            ("curl_getinfo", Untouched),
            ("curl_pause", Untouched),
            ("curl_escape", Untouched),
            ("curl_unescape", Untouched),
        ],
        on_cancel: OnCancel::Fail,
        ..plain("curl", &["curl"], &["curlhandle", "curlmultihandle"])
    },
    Library {
        // SQLite sleeps while another connection has the database locked.
        objects: &["libpq.", "pdo_pgsql.", "libsqlite3."],
        imports: &[c"poll", c"getaddrinfo", c"usleep", c"nanosleep", c"pthread_mutex_lock", c"pthread_mutex_trylock"],
        link: pdo::link,
        roles: &[
            ("__construct", Pooling),
            ("connect", Pooling),
            ("getattribute", Pooling),
            ("lastinsertid", InsertId),
            ("errorcode", Answer),
            ("errorinfo", Answer),
            ("getwarningcount", Answer),
            ("rowcount", Untouched),
            ("columncount", Untouched),
            ("setfetchmode", Untouched),
            ("bind*", Quiet),
            ("fetch*", Quiet),
            ("get*", Quiet),
            ("intransaction", Quiet),
            ("closecursor", Quiet),
            ("quote", Quiet),
        ],
        is_held: Some(pdo::is_held),
        roll_back: pdo::roll_back,
        stop_query: |pdo| pdo_of(pdo).and_then(Pdo::postgres).into_iter().for_each(postgres::cancel),
        ..plain("PDO", &["PDO", "pdo_mysql", "pdo_pgsql", "pdo_sqlite"], &["pdo", "pdostatement"])
    },
    Library {
        objects: &["mysqlnd."],
        imports: &[c"select"],
        link: mysqli::link,
        roles: &[
            ("close", Close),
            ("mysqli_close", Close),
            ("mysqli_insert_id", Answer),
            ("mysqli_affected_rows", Answer),
            ("mysqli_errno", Answer),
            ("mysqli_error", Answer),
            ("mysqli_error_list", Answer),
            ("mysqli_sqlstate", Answer),
            ("mysqli_info", Answer),
            ("mysqli_warning_count", Answer),
            ("mysqli_thread_id", Untouched),
            ("real_escape_string", Untouched),
            ("mysqli_real_escape_string", Untouched),
            ("fetch*", Quiet),
            ("mysqli_fetch*", Quiet),
            ("free*", Quiet),
            ("mysqli_free*", Quiet),
        ],
        // SAFETY: a link's object is a `mysqli`.
        is_held: Some(|link| unsafe { Mysql::of_mysqli(link) }.is_some_and(Mysql::is_engaged)),
        roll_back: mysqli::roll_back,
        // Without mysqlnd's headers we cannot tell whose connection a statement uses, so its calls must block.
        ..plain(
            "mysqli",
            if cfg!(has_mysqlnd) { &["mysqli"] } else { &[] },
            &["mysqli", "mysqli_stmt", "mysqli_result"],
        )
    },
    Library {
        objects: &["libpq.", "pgsql."],
        imports: &[c"poll", c"getaddrinfo", c"usleep", c"pthread_mutex_lock"],
        link: postgres::link,
        has_default_handle: true,
        roles: &[
            ("pg_close", Close),
            ("pg_connect", Open),
            ("pg_pconnect", Open),
            ("pg_last_error", Answer),
            ("pg_socket_poll", Unlocked),
            ("pg_escape*", Quiet),
            ("pg_field_t*", Quiet),
            ("pg_fieldtype", Quiet),
            // These only read a result.
            ("pg_fetch*", Untouched),
            ("pg_field*", Untouched),
            ("pg_num*", Untouched),
            ("pg_result*", Untouched),
            ("pg_free*", Untouched),
            ("pg_affected_rows", Untouched),
            ("pg_cmdtuples", Untouched),
            ("pg_last_oid", Untouched),
            ("pg_getlastoid", Untouched),
            ("pg_unescape_bytea", Untouched),
        ],
        is_held: Some(|link| postgres::connection_of(link).is_some_and(postgres::is_engaged)),
        roll_back: postgres::roll_back,
        stop_query: |link| postgres::connection_of(link).into_iter().for_each(postgres::cancel),
        ..plain("pgsql", &["pgsql"], &["pgsql\\connection", "pgsql\\lob", "pgsql\\result"])
    },
    Library {
        objects: &["redis."],
        imports: &[c"poll", c"usleep"],
        roles: &[
            ("close", Close),
            ("getlasterror", Answer),
            ("multi", Pin),
            ("pipeline", Pin),
            ("watch", Pin),
            ("exec", Unpin),
            ("discard", Unpin),
            ("unwatch", Unpin),
            ("__destruct", Untouched),
        ],
        // `exec()` may end a MULTI and leave the pipeline around it.
        is_held: Some(|redis| call_built_in(redis, "getmode").is_ok_and(|mode| mode.is_truthy())),
        roll_back: |redis| {
            while call_built_in(redis, "getmode")?.is_truthy() && call_built_in(redis, "discard")?.is_truthy() {}
            call_built_in(redis, "unwatch").map(drop)
        },
        clear_error: Some("clearlasterror"),
        ..plain("redis", &["redis"], &["redis", "rediscluster", "redissentinel", "redisarray"])
    },
    Library {
        objects: &["sockets."],
        imports: &[
            c"recv",
            c"recvfrom",
            c"recvmsg",
            c"send",
            c"sendto",
            c"sendmsg",
            c"write",
            c"accept",
            c"accept4",
            c"connect",
            c"select",
            c"getaddrinfo",
        ],
        roles: &[
            ("socket_close", Close),
            ("socket_read", Exchange),
            ("socket_recv*", Exchange),
            ("socket_accept", Exchange),
            ("socket_connect", Exchange),
            ("socket_write", Send),
            ("socket_send*", Send),
            ("socket_select", Unlocked),
            ("socket_addrinfo*", Unlocked),
            ("*", Untouched),
        ],
        on_cancel: OnCancel::Fail,
        ..plain("sockets", &["sockets"], &["socket"])
    },
    Library {
        objects: &["ftp."],
        imports: &[c"poll"],
        roles: &[("ftp_close", Close), ("ftp_quit", Close)],
        ..plain("ftp", &["ftp"], &["ftp\\connection"])
    },
    Library {
        objects: &["libmemcached.", "memcached."],
        imports: &[c"poll", c"getaddrinfo", c"usleep"],
        // Objects with one persistent id share libmemcached's handle.
        link: |_, object| {
            // SAFETY: a `Memcached` starts with the address of that handle.
            let key = unsafe { object.first_field() };
            (key != 0).then(|| Link { key, object: Some(object.clone()) })
        },
        roles: &[("quit", Close), ("getresultcode", Answer), ("getresultmessage", Answer)],
        ..plain("memcached", &["memcached"], &["memcached"])
    },
    // Not `getaddrinfo`: libldap holds a process-wide mutex around it.
    Library {
        objects: &["libldap", "liblber"],
        imports: &[c"poll", c"connect", c"read", c"pthread_mutex_lock", c"pthread_mutex_trylock"],
        roles: &[("ldap_unbind", Close), ("ldap_close", Close), ("ldap_errno", Answer), ("ldap_error", Answer)],
        ..plain("ldap", &["ldap"], &["ldap\\connection"])
    },
    // The session is one handle. Starting it waits for the lock on its file.
    Library { has_default_handle: true, ..plain("session", &["session"], &[]) },
];

// The rows that have code of their own.
pub static CURL: &Library = &LIBRARIES[0];
pub static PDO: &Library = &LIBRARIES[1];
pub static MYSQLI: &Library = &LIBRARIES[2];
pub static PGSQL: &Library = &LIBRARIES[3];
pub static REDIS: &Library = &LIBRARIES[4];
pub static SOCKETS: &Library = &LIBRARIES[5];
pub static LDAP: &Library = &LIBRARIES[8];

fn call_built_in(object: &Object, method: &str) -> Result<Value> {
    object.call_built_in_method(method, &[])
}
