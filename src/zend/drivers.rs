//! The insides of other extensions' objects. Only layouts are used, never symbols: the extension may be absent.

use std::{
    cell::OnceCell,
    ffi::{CStr, c_int, c_void},
    ptr::NonNull,
    sync::LazyLock,
};

use super::{Class, Object, PhpThread, Text, Value, elf::find_symbol, sys};

type Question = PhpThread<OnceCell<Option<unsafe extern "C" fn(NonNull<c_void>) -> c_int>>>;

static PQ_STATUS: Question = PhpThread::new(OnceCell::new());
static CLEAR_BINDINGS: Question = PhpThread::new(OnceCell::new());
static AUTOCOMMIT: Question = PhpThread::new(OnceCell::new());

fn ask_library(question: &Question, name: &CStr, connection: NonNull<c_void>) -> Option<c_int> {
    // SAFETY: each function takes one handle of its library, which callers got from a live object just now.
    unsafe { question.get_or_init(|| find_symbol(name)).map(|ask| ask(connection)) }
}

/// A connection of the MySQL driver.
#[derive(Clone, Copy)]
pub struct Mysql(NonNull<c_void>);

impl Mysql {
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }
}

#[cfg(not(has_mysqlnd))]
impl Mysql {
    pub unsafe fn of_mysqli(_: &Object) -> Option<Self> {
        None
    }

    pub unsafe fn of_mysqli_statement(_: &Object) -> Option<Self> {
        None
    }

    pub unsafe fn of_mysqli_result(_: &Object) -> Option<Self> {
        None
    }

    unsafe fn of_handle(_: *mut c_void) -> Option<Self> {
        None
    }

    pub fn is_engaged(self) -> bool {
        false
    }

    fn is_broken(self) -> bool {
        false
    }

    pub fn method_to_read_on(self) -> Option<&'static str> {
        None
    }

    pub fn warning_count(self) -> u32 {
        0
    }
}

#[cfg(has_mysqlnd)]
impl Mysql {
    /// What a mysqli object stands for, unless it has been closed.
    unsafe fn resource<'a, T>(object: &Object) -> Option<&'a T> {
        // SAFETY: every mysqli object starts with a pointer to a resource, which starts with a pointer to its data.
        unsafe { object.first_field::<*const *const T>().as_ref()?.as_ref() }
    }

    /// # Safety
    /// For this and the next two: the object must be of that class.
    pub unsafe fn of_mysqli(link: &Object) -> Option<Self> {
        // SAFETY: a link's data starts with the driver's handle.
        unsafe { Self::of_handle(*Self::resource(link)?) }
    }

    pub unsafe fn of_mysqli_statement(statement: &Object) -> Option<Self> {
        // SAFETY: a statement's data starts with the driver's statement.
        NonNull::new(
            unsafe { Self::resource::<*const sys::MYSQLND_STMT>(statement)?.as_ref()?.data.as_ref()?.conn }.cast(),
        )
        .map(Self)
    }

    /// `None` for a buffered result, which no longer needs its connection.
    pub unsafe fn of_mysqli_result(result: &Object) -> Option<Self> {
        // SAFETY: a result's data is the driver's result.
        let result = unsafe { Self::resource::<sys::MYSQLND_RES>(result) }?;
        NonNull::new(result.conn.cast()).filter(|_| !result.unbuf.is_null()).map(Self)
    }

    unsafe fn of_handle(handle: *mut c_void) -> Option<Self> {
        // SAFETY: the caller passes the driver's handle, or null.
        NonNull::new(unsafe { handle.cast::<sys::MYSQLND>().as_ref() }?.data.cast()).map(Self)
    }

    fn is_broken(self) -> bool {
        // SAFETY: callers got it from a live object just now.
        let connection = unsafe { self.0.cast::<sys::MYSQLND_CONN_DATA>().as_ref() };
        matches!(connection.state.state, sys::CONN_ALLOCED | sys::CONN_QUIT_SENT)
    }

    /// The method of `mysqli` that takes the next part of an unread reply.
    pub fn method_to_read_on(self) -> Option<&'static str> {
        // SAFETY: as above.
        match unsafe { self.0.cast::<sys::MYSQLND_CONN_DATA>().as_ref() }.state.state {
            sys::CONN_QUERY_SENT => Some("reap_async_query"),
            sys::CONN_FETCHING_DATA => Some("store_result"),
            sys::CONN_NEXT_RESULT_PENDING => Some("next_result"),
            _ => None,
        }
    }

    pub fn warning_count(self) -> u32 {
        // SAFETY: as above.
        unsafe { (*self.0.cast::<sys::MYSQLND_CONN_DATA>().as_ref().upsert_status).warning_count }
    }

    /// Whether it is in a transaction, or has results that are yet to be read.
    pub fn is_engaged(self) -> bool {
        // SAFETY: callers got it from a live object just now.
        unsafe {
            let connection = self.0.cast::<sys::MYSQLND_CONN_DATA>().as_ref();
            match connection.state.state {
                sys::CONN_ALLOCED | sys::CONN_QUIT_SENT => false,
                sys::CONN_READY => (*connection.upsert_status).server_status & sys::SERVER_STATUS_IN_TRANS != 0,
                _ => true,
            }
        }
    }
}

/// The connection behind a `PDO` object, once its constructor has connected.
#[derive(Clone, Copy)]
pub struct Pdo(NonNull<sys::pdo_dbh_t>);

impl Pdo {
    /// # Safety
    /// The object must be a `PDO`, and outlive the result.
    pub unsafe fn of(object: &Object) -> Option<Self> {
        // SAFETY: the object starts with a pointer to its connection.
        unsafe {
            NonNull::new(object.first_field::<*mut sys::pdo_dbh_t>())
                .filter(|pdo| !pdo.as_ref().driver.is_null() && !pdo.as_ref().methods.is_null())
                .map(Self)
        }
    }

    /// # Safety
    /// The object must be a `PDOStatement`.
    pub unsafe fn owner_of(statement: &Object) -> Option<Object> {
        // SAFETY: a statement holds its `PDO` object. At the end of a request that may be freed first.
        unsafe {
            let statement = &*statement.container::<sys::pdo_stmt_t>();
            let owner = cfg_select! {
                php85 => NonNull::new(statement.database_object_handle).map(|owner| Object::share(owner.as_ptr())),
                _ => Value::view(&statement.database_object_handle).as_object().cloned(),
            };
            owner.filter(|owner| (*owner.as_ptr()).gc.u.type_info & sys::IS_OBJ_FREE_CALLED == 0)
        }
    }

    /// An object that a `PDO` holds in place of a connection. The field is one that PDO traces and frees.
    ///
    /// # Safety
    /// For this and the next: the object must be a `PDO`.
    #[inline]
    pub unsafe fn attachment(object: &Object) -> Option<Object> {
        // SAFETY: as in `of`.
        unsafe {
            let pdo = object.first_field::<*const sys::pdo_dbh_t>().as_ref().filter(|pdo| pdo.driver.is_null())?;
            Value::view(&pdo.def_stmt_ctor_args).as_object().cloned()
        }
    }

    /// Returns false if it has a connection or an attachment.
    pub unsafe fn attach(object: &Object, attachment: Object) -> bool {
        // SAFETY: as in `of`; the field holds nothing.
        unsafe {
            let is_blank = |pdo: &&mut sys::pdo_dbh_t| {
                pdo.driver.is_null() && pdo.def_stmt_ctor_args.u1.type_info == sys::IS_UNDEF
            };
            let pdo = object.first_field::<*mut sys::pdo_dbh_t>().as_mut().filter(is_blank);
            pdo.map(|pdo| Value::from(attachment).move_to(&raw mut pdo.def_stmt_ctor_args)).is_some()
        }
    }

    pub fn is_persistent(self) -> bool {
        u64::from(self.data().is_persistent()) != 0
    }

    /// Runs `calls` with errors shown only by results.
    pub fn silenced<R>(self, calls: impl FnOnce() -> R) -> R {
        // SAFETY: see `of`.
        let swap = |mode| unsafe { (&raw mut (*self.0.as_ptr()).error_mode).replace(mode) };
        let mode = swap(sys::PDO_ERRMODE_SILENT as _);
        let result = calls();
        swap(mode);
        result
    }

    /// Whether the driver has found the connection closed.
    pub fn is_broken(self) -> bool {
        const CONNECTION_OK: c_int = 0;
        let status = |connection| Some(ask_library(&PQ_STATUS, c"PQstatus", connection)? != CONNECTION_OK);
        self.mysql().is_some_and(Mysql::is_broken) || self.postgres().and_then(status) == Some(true)
    }

    fn data(&self) -> &sys::pdo_dbh_t {
        // SAFETY: see `of`.
        unsafe { self.0.as_ref() }
    }

    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// The handle of the driver's library, which these drivers keep first.
    fn library_handle(self, driver: &[u8]) -> Option<*mut c_void> {
        // SAFETY: a connected handle has a driver with a static name.
        unsafe {
            let is_that_driver = CStr::from_ptr((*self.data().driver).driver_name).to_bytes() == driver;
            self.data().driver_data.cast::<*mut c_void>().as_ref().filter(|_| is_that_driver).copied()
        }
    }

    /// SQLite connections that share a cache also share a mutex, which they hold while they sleep or call PHP code.
    pub fn shares_cache(self) -> bool {
        // SAFETY: a connected handle keeps its data source.
        let source = || unsafe { CStr::from_ptr(self.data().data_source) }.to_bytes();
        self.library_handle(b"sqlite").is_some() && source().windows(12).any(|part| part == b"cache=shared")
    }

    pub fn mysql(self) -> Option<Mysql> {
        static HAS_MYSQLND: LazyLock<bool> = LazyLock::new(|| super::extensions::is_loaded("mysqlnd"));
        // SAFETY: with mysqlnd loaded, that is what the driver is built on.
        self.library_handle(b"mysql").filter(|_| *HAS_MYSQLND).and_then(|handle| unsafe { Mysql::of_handle(handle) })
    }

    pub fn postgres(self) -> Option<NonNull<c_void>> {
        NonNull::new(self.library_handle(b"pgsql")?)
    }

    pub fn is_in_transaction(self) -> bool {
        let sqlite = self.library_handle(b"sqlite").and_then(NonNull::new);
        if let Some(autocommit) = sqlite.and_then(|sqlite| ask_library(&AUTOCOMMIT, c"sqlite3_get_autocommit", sqlite))
        {
            return autocommit == 0;
        }
        // SAFETY: the driver's own method, on its own handle; it does no I/O.
        unsafe {
            (*self.data().methods).in_transaction.map_or(self.data().in_txn() as u8 != 0, |ask| ask(self.0.as_ptr()))
        }
    }

    pub fn set_sqlite_id(self, id: i64) {
        type Set = unsafe extern "C" fn(*mut c_void, i64);
        // SAFETY: that is the function's type, and the handle is this connection's.
        unsafe {
            self.library_handle(b"sqlite")
                .and_then(|sqlite| find_symbol::<Set>(c"sqlite3_set_last_insert_rowid").map(|set| set(sqlite, id)))
        };
    }

    /// Runs SQL that makes no rows, without reporting an error or disturbing the last one. Returns whether it worked.
    pub fn run_quietly(self, sql: &str) -> bool {
        let sql = Text::new(sql.as_bytes());
        // SAFETY: the driver's own method, on its own handle; it only reads the string.
        self.keeping_error(|| unsafe {
            (*self.data().methods).doer.is_some_and(|run| run(self.0.as_ptr(), sql.as_ptr()) >= 0)
        })
    }

    fn keeping_error<R>(self, call: impl FnOnce() -> R) -> R {
        let (code, result) = (self.data().error_code, call());
        // SAFETY: see `of`.
        unsafe { (*self.0.as_ptr()).error_code = code };
        result
    }

    /// `lastInsertId()` without its reporting of errors, and without disturbing the last one.
    pub fn last_insert_id(self) -> Option<Text> {
        // SAFETY: the driver's own method, on its own handle; the string is ours.
        self.keeping_error(|| unsafe {
            Text::from_raw((*self.data().methods).last_id?(self.0.as_ptr(), std::ptr::null()))
        })
    }
}

/// The inside of a `PDOStatement`.
#[derive(Clone, Copy)]
pub struct Statement<'a>(&'a Object);

impl<'a> Statement<'a> {
    /// # Safety
    /// The object must be a statement that a live `PDO` has prepared.
    pub unsafe fn of(object: &'a Object) -> Self {
        Self(object)
    }

    fn data(self) -> &'a sys::pdo_stmt_t {
        // SAFETY: see `of`.
        unsafe { &*self.0.container() }
    }

    /// Whether, but for its values, it is as `prepare()` would make it now.
    pub fn has_defaults(self) -> bool {
        // SAFETY: see `of`.
        let (statement, pdo) = (self.data(), unsafe { &*self.data().dbh });
        Some(self.0.class()) == Class::find("pdostatement")
            && pdo.def_stmt_ce == self.0.class().as_ptr()
            && u64::from(statement.default_fetch_type) == u64::from(pdo.default_fetch_type)
            && statement.bound_columns.is_null()
    }

    pub fn has_values(self) -> bool {
        // SAFETY: see `of`.
        unsafe { self.data().bound_params.as_ref() }.is_some_and(|values| values.nNumOfElements > 0)
    }

    pub fn clear_values(self, is_sqlite: bool) {
        // SAFETY: see `of`; the data of SQLite's driver has the library's statement second.
        let inner =
            is_sqlite.then(|| unsafe { *self.data().driver_data.cast::<*mut c_void>().add(1) }).and_then(NonNull::new);
        inner.and_then(|inner| ask_library(&CLEAR_BINDINGS, c"sqlite3_clear_bindings", inner));
        // SAFETY: see `of`; the table tells the driver of each value that goes.
        NonNull::new(self.data().bound_params).inspect(|values| unsafe { sys::zend_hash_clean(values.as_ptr()) });
    }
}
