//! The insides of other extensions' objects. Only layouts are used, never symbols: the extension may be absent.

use std::{ffi::c_void, ptr::NonNull};

use super::{Object, Text, sys};

impl Object {
    /// The start of the extension's own struct, which ends in the object.
    fn container<T>(&self) -> *mut T {
        // SAFETY: rule 2; the handlers say how far back it starts.
        unsafe { self.as_ptr().byte_sub((*(*self.as_ptr()).handlers).offset as usize).cast() }
    }

    /// That struct's first field.
    ///
    /// # Safety
    /// It must be a `T`.
    pub unsafe fn first_field<T: Copy>(&self) -> T {
        // SAFETY: the caller vouches for the type.
        unsafe { *self.container() }
    }

    pub fn address(&self) -> usize {
        self.as_ptr() as usize
    }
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
            #[cfg(php85)]
            let owner = NonNull::new(statement.database_object_handle).map(|owner| Object::share(owner.as_ptr()));
            #[cfg(not(php85))]
            let owner = super::Value::view(&statement.database_object_handle).as_object().cloned();
            owner.filter(|owner| (*owner.as_ptr()).gc.u.type_info & sys::IS_OBJ_FREE_CALLED == 0)
        }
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
            let is_that_driver = std::ffi::CStr::from_ptr((*self.data().driver).driver_name).to_bytes() == driver;
            self.data().driver_data.cast::<*mut c_void>().as_ref().filter(|_| is_that_driver).copied()
        }
    }

    pub fn mysql(self) -> Option<Mysql> {
        // SAFETY: with mysqlnd loaded, that is what the driver is built on.
        self.library_handle(b"mysql")
            .filter(|_| super::annotation::is_extension_loaded("mysqlnd"))
            .and_then(|handle| unsafe { Mysql::of_handle(handle) })
    }

    pub fn postgres(self) -> Option<NonNull<c_void>> {
        NonNull::new(self.library_handle(b"pgsql")?)
    }

    pub fn is_in_transaction(self) -> bool {
        // SAFETY: the driver's own method, on its own handle; it does no I/O.
        unsafe {
            (*self.data().methods).in_transaction.map_or(self.data().in_txn() as u8 != 0, |ask| ask(self.0.as_ptr()))
        }
    }

    /// `lastInsertId()` without its reporting of errors, and without disturbing the last one.
    pub fn last_insert_id(self) -> Option<Text> {
        // SAFETY: the driver's own method, on its own handle; the string is ours.
        unsafe {
            let code = self.data().error_code;
            let id = Text::from_raw((*self.data().methods).last_id?(self.0.as_ptr(), std::ptr::null()));
            (*self.0.as_ptr()).error_code = code;
            id
        }
    }
}
