//! The module entry: what happens when PHP starts, and around each request.

use std::{
    cell::Cell,
    ffi::{CStr, c_void},
};

use anyhow::ensure;
use ext_php_rs::{
    ffi,
    flags::IniEntryPermission,
    info_table_end, info_table_row, info_table_start,
    prelude::*,
    zend::{IniEntryDef, IniEntryDefs, ModuleEntry},
};

use crate::{
    api, hooks,
    runtime::{self, request},
    zend::{PhpThread, Text, contain, engine, entry_points, sys, third_root},
};

static SETTINGS: IniEntryDefs<5> = IniEntryDefs::new([
    IniEntryDef::new(c"async.debug_deadlock", c"1", IniEntryPermission::All),
    duration(c"async.shutdown_timeout", c"30"),
    duration(c"async.connection_wait_timeout", c"30"),
    duration(c"async.stall_warning_ms", c"0"),
    IniEntryDef::end(),
]);

/// A setting that refuses anything but a number that is not negative.
const fn duration(name: &'static CStr, default: &'static CStr) -> IniEntryDef {
    unsafe extern "C" fn check(
        _: *mut ffi::zend_ini_entry,
        new: *mut ffi::zend_string,
        _: *mut c_void,
        _: *mut c_void,
        _: *mut c_void,
        _: i32,
    ) -> i32 {
        // SAFETY: the engine passes a live string, or none.
        let text = unsafe { Text::share(new.cast()) };
        if text.as_ref().and_then(engine::parse_seconds).is_some() { sys::SUCCESS } else { sys::FAILURE }
    }
    IniEntryDef { on_modify: Some(check), ..IniEntryDef::new(name, default, IniEntryPermission::All) }
}

static HAS_SERVED: PhpThread<Cell<bool>> = PhpThread::new(Cell::new(false));

#[php_module]
pub fn describe(module: ModuleBuilder) -> ModuleBuilder {
    module
        .startup_function(start_module)
        .shutdown_function(stop_module)
        .request_startup_function(begin_request)
        .request_shutdown_function(end_request)
        .post_deactivate_function(forget_request)
        .info_function(print_info)
}

fn register(kind: i32, number: i32) -> anyhow::Result<()> {
    ensure!(kind == sys::MODULE_PERSISTENT as i32, "dl() cannot load it; add extension=true_async.so to php.ini");
    IniEntryDef::register(SETTINGS.as_slice(), number);
    request::register(request::Callbacks {
        first_start: hooks::install_on_first_use,
        reset: hooks::reset,
        wreck: hooks::note_wreck,
    });
    api::register();
    hooks::register(number);
    Ok(())
}

extern "C" fn start_module(kind: i32, number: i32) -> i32 {
    match contain(|| register(kind, number)) {
        Ok(()) => sys::SUCCESS,
        Err(error) => {
            eprintln!("true_async: {error}");
            sys::FAILURE
        }
    }
}

extern "C" fn stop_module(_: i32, _: i32) -> i32 {
    runtime::finish_errands();
    contain(entry_points::uninstall);
    third_root::unregister();
    HAS_SERVED.set(false);
    sys::SUCCESS
}

extern "C" fn begin_request(_: i32, _: i32) -> i32 {
    contain(|| {
        // Only now has every other extension registered its functions and set its own hooks.
        if !HAS_SERVED.replace(true) {
            third_root::mend_to_string();
            hooks::install();
        }
        request::begin();
    });
    sys::SUCCESS
}

extern "C" fn end_request(_: i32, _: i32) -> i32 {
    contain(request::end);
    sys::SUCCESS
}

extern "C" fn forget_request() -> i32 {
    contain(|| {
        hooks::forget();
        request::forget();
    });
    sys::SUCCESS
}

extern "C" fn print_info(module: *mut ModuleEntry) {
    contain(|| {
        info_table_start!();
        info_table_row!("TrueAsync API", "enabled");
        info_table_row!("Version", env!("CARGO_PKG_VERSION"));
        info_table_row!("Reactor", "epoll");
        for (library, status) in hooks::coverage() {
            info_table_row!(library, status);
        }
        info_table_end!();
        // SAFETY: the engine passes our own module entry.
        unsafe { sys::display_ini_entries(module.cast()) };
    });
}
