//! What a piece of SQL does to its connection, as far as its words tell. In doubt it counts as changing the session.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Mysql,
    Postgres,
    Sqlite,
}

#[derive(Clone, Copy, Default, Debug, PartialEq, Eq)]
pub struct Effects {
    /// It leaves something behind that the next user of the connection would notice.
    pub changes_session: bool,
    /// It does nothing but choose settings, so it can be repeated on any connection.
    pub is_setting: bool,
    pub changes_schema: bool,
    pub may_make_id: bool,
    pub is_returning: bool,
    /// It asks about the statement before it.
    pub asks_about_last: bool,
    pub makes_savepoint: bool,
    pub begins_transaction: bool,
    pub ends_transaction: bool,
    pub has_placeholders: bool,
}

const HARMLESS: &[&str] = &[
    "select",
    "insert",
    "update",
    "delete",
    "replace",
    "merge",
    "with",
    "values",
    "table",
    "show",
    "explain",
    "describe",
    "desc",
    "begin",
    "start",
    "commit",
    "end",
    "rollback",
    "savepoint",
    "release",
    "notify",
    "truncate",
    "analyze",
    "vacuum",
    "copy",
    "comment",
    "grant",
    "revoke",
    "kill",
];
const SCHEMA: &[&str] = &["create", "alter", "drop", "rename"];
const BEGINNINGS: &[&str] = &["begin", "start"];
/// Code on the server may do anything.
const CODE: &[&str] = &["call", "do", "execute"];
const STATEFUL: &[&str] = &[
    "get_lock",
    "set_config",
    "pg_advisory_lock",
    "pg_advisory_lock_shared",
    "pg_try_advisory_lock",
    "pg_try_advisory_lock_shared",
];

const ABOUT_LAST: &[&str] =
    &["last_insert_id", "last_insert_rowid", "lastval", "currval", "found_rows", "row_count", "changes"];

fn is_any(token: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| token.eq_ignore_ascii_case(word.as_bytes()))
}

/// Words and single signs, without comments and quoted text.
fn tokens(mut rest: &[u8], dialect: Dialect) -> impl Iterator<Item = &[u8]> {
    let is_mysql = dialect == Dialect::Mysql;
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80;
    let past = |text: &[u8], end: &[u8]| {
        text.windows(end.len()).position(|part| part == end).map_or(text.len(), |at| at + end.len())
    };
    std::iter::from_fn(move || {
        loop {
            let (length, is_token) = match rest {
                [] => return None,
                // MySQL runs the inside of these.
                [b'/', b'*', b'!', ..] | [b'/', b'*', b'M', b'!', ..] if is_mysql => (past(rest, b"!"), false),
                [b'/', b'*', inside @ ..] => (2 + past(inside, b"*/"), false),
                [b'-', b'-', ..] => (past(rest, b"\n"), false),
                [b'#', ..] if is_mysql => (past(rest, b"\n"), false),
                [quote @ (b'\'' | b'"' | b'`'), inside @ ..] => {
                    let mut is_escaped = false;
                    let end = inside.iter().position(|byte| {
                        let was_escaped = is_escaped;
                        is_escaped = is_mysql && !was_escaped && *byte == b'\\';
                        !was_escaped && byte == quote
                    });
                    (end.map_or(rest.len(), |end| end + 2), false)
                }
                [b'@', b'@', ..] | [b':', b':', ..] => (2, false),
                [first, ..] if is_in_word(first) => (rest.iter().take_while(|byte| is_in_word(byte)).count(), true),
                [first, ..] => (1, !first.is_ascii_whitespace()),
            };
            let (token, later) = rest.split_at(length);
            rest = later;
            if is_token {
                return Some(token);
            }
        }
    })
}

fn starts_with_any(sql: &[u8], verbs: &[&str]) -> bool {
    tokens(sql, Dialect::Mysql).next().is_some_and(|verb| is_any(verb, verbs))
}

/// Whether it starts a transaction.
pub fn begins(sql: &[u8]) -> bool {
    starts_with_any(sql, BEGINNINGS)
}

/// [`Effects::may_make_id`], with less work for most other statements.
pub fn may_make_id(sql: &[u8], dialect: impl FnOnce() -> Dialect) -> bool {
    starts_with_any(sql, CODE)
        || sql.windows(6).any(|part| is_any(part, &["insert", "replac"])) && Effects::of(sql, dialect()).may_make_id
}

impl Effects {
    pub fn of(sql: &[u8], dialect: Dialect) -> Self {
        let (mut effects, mut does_more_than_set) = (Self::default(), false);
        let mut tokens = tokens(sql, dialect);
        while let Some(verb) = tokens.find(|token| token[0].is_ascii_alphabetic()) {
            let (mut second, mut assigns, mut is_stateful, mut inserts, mut returns) =
                (None, false, false, false, false);
            let is_schema = is_any(verb, SCHEMA);
            let mut previous = verb;
            for token in tokens.by_ref().take_while(|token| *token != b";") {
                second.get_or_insert(token);
                // `PRAGMA name(value)` assigns too, unless the name is that of a question.
                let is_question = || {
                    [&b"_info"[..], b"_xinfo", b"_list", b"_check"]
                        .iter()
                        .any(|end| previous.to_ascii_lowercase().ends_with(end))
                };
                assigns |= token == b"=" || (token == b"(" && is_any(verb, &["pragma"]) && !is_question());
                effects.asks_about_last |= token == b"(" && is_any(previous, ABOUT_LAST) && is_any(verb, &["select"]);
                inserts |= is_any(token, &["insert"]);
                returns |= is_any(token, &["returning"]);
                effects.has_placeholders |= matches!(token, b"?" | b":");
                is_stateful |= is_any(token, STATEFUL)
                    || (token == b"." && is_schema && is_any(previous, &["temp", "pg_temp"]))
                    || (token == b"@" && dialect == Dialect::Mysql)
                    || (is_any(token, &["temp", "temporary"])
                        && is_any(previous, &["create", "global", "local", "into", "replace"]));
                previous = token;
            }
            let second = second.unwrap_or_default();
            let is_set = is_any(verb, &["set"]);
            let is_local =
                is_set && dialect == Dialect::Postgres && is_any(second, &["local", "constraints", "transaction"]);
            let is_pragma = is_any(verb, &["pragma"]);
            let is_harmless = is_schema || is_local || is_any(verb, HARMLESS) || (is_pragma && !assigns);
            let is_lasting_set = is_set && !is_any(second, &["transaction", "global", "persist", "password"]);
            effects.changes_session |= is_stateful || !is_harmless;
            does_more_than_set |=
                is_stateful || is_harmless || !(is_lasting_set || is_pragma || is_any(verb, &["use"]));
            effects.changes_schema |= is_schema;
            effects.may_make_id |=
                (inserts || is_any(verb, &["insert", "replace"]) || is_any(verb, CODE)) && !is_schema;
            effects.is_returning |= returns;
            effects.makes_savepoint |= is_any(verb, &["savepoint"]);
            effects.begins_transaction |= is_any(verb, BEGINNINGS);
            effects.ends_transaction |= is_any(verb, &["commit", "rollback"]) && !is_any(second, &["to"]);
        }
        effects.is_setting = effects.changes_session && !does_more_than_set && !effects.has_placeholders;
        effects
    }
}

#[cfg(test)]
mod tests {
    use super::{Dialect::*, *};

    #[test]
    fn finds_what_may_make_an_id() {
        for sql in ["/* c */ REPLACE INTO t VALUES (1)", "SELECT 1; INSERT INTO t VALUES (1)", "CALL add_row()"] {
            assert!(may_make_id(sql.as_bytes(), || Mysql), "{sql}");
        }
        for sql in ["SELECT 'insert'", "UPDATE t SET inserted = replace(a, b, c)", ""] {
            assert!(!may_make_id(sql.as_bytes(), || Mysql), "{sql}");
        }
    }

    #[test]
    fn finds_what_stays_in_the_session() {
        let stateful = [
            ("SELECT 1; SET x = 1", Postgres),
            ("select pg_advisory_lock(1)", Postgres),
            ("/* c */ CREATE TEMP TABLE t (a int)", Postgres),
            ("SELECT @a := 1", Mysql),
            ("/*!40101 SET NAMES utf8 */", Mysql),
            ("SELECT 'a\\'; ', GET_LOCK('x', 0)", Mysql),
            ("LISTEN jobs", Postgres),
        ];
        let harmless = [
            ("SELECT 'a; SET x = 1', \"get_lock\" -- @a", Mysql),
            ("SELECT @@version, temp FROM weather", Mysql),
            ("UPDATE t SET a = a::int WHERE b @> c", Postgres),
            ("SET LOCAL x = 1", Postgres),
            ("(SELECT 1)", Sqlite),
            ("PRAGMA table_info(t)", Sqlite),
            ("'unclosed", Sqlite),
        ];
        for (sql, dialect) in stateful {
            assert!(Effects::of(sql.as_bytes(), dialect).changes_session, "{sql}");
        }
        for (sql, dialect) in harmless {
            assert!(!Effects::of(sql.as_bytes(), dialect).changes_session, "{sql}");
        }
    }

    #[test]
    fn only_plain_settings_can_be_repeated() {
        let is_setting = |sql: &str| Effects::of(sql.as_bytes(), Mysql).is_setting;
        assert!(
            ["set names 'utf8'", "use `app`;", "SET a = 1; SET b = 2", "set time_zone='+00:00'"]
                .into_iter()
                .all(is_setting)
        );
        assert!(
            !["SET @a = 1", "SET a = ?", "SET a = :b", "SET a = 1; DELETE FROM t", "SELECT 1"]
                .into_iter()
                .any(is_setting)
        );
    }
}
