//! Turns signatures written as in PHP into the engine's function tables, once, at module start-up.

use std::{ffi::c_char, ops::RangeInclusive, ptr};

use super::{permanent, sys};

pub type Handler = unsafe extern "C" fn(*mut sys::zend_execute_data, *mut sys::zval);

/// A function or method. The signature reads `[static] name(type $a, ?type $b = null, type ...$c): type`.
#[derive(Clone)]
pub struct Function {
    pub signature: &'static str,
    /// `None` in an interface.
    pub handler: Option<Handler>,
}

/// A list of [`Function`]s from `"signature" => body` pairs, where `body` takes a `&Call` and returns a `Result`.
#[macro_export]
macro_rules! functions {
    ($($signature:expr => $body:expr,)*) => {
        &[$($crate::zend::Function { signature: $signature, handler: Some($crate::handler!($crate::zend::arity($signature), $body)) }),*]
    };
}

/// The C entry point for `body`.
#[macro_export]
macro_rules! handler {
    ($body:expr) => {
        $crate::handler!(u32::MAX..=u32::MAX, $body)
    };
    ($arity:expr, $body:expr) => {{
        unsafe extern "C" fn handler(
            frame: *mut $crate::zend::sys::zend_execute_data,
            result: *mut $crate::zend::sys::zval,
        ) {
            fn typed<R, F: FnOnce(&$crate::zend::Call) -> $crate::zend::Result<R>>(body: F) -> F {
                body
            }
            let body = typed($body);
            // SAFETY: only the engine calls this, as a handler.
            unsafe { $crate::zend::enter(frame, result, const { $arity }, body) }
        }
        handler
    }};
}

/// The numbers of arguments that a signature allows.
pub const fn arity(signature: &str) -> RangeInclusive<u32> {
    let (mut rest, mut all, mut optional) = (signature.as_bytes(), 0, 0);
    while let [first, after @ ..] = rest {
        match (first, after) {
            (b'.', [b'$', ..]) => return all - optional..=u32::MAX,
            (b'$', _) => all += 1,
            (b'=', _) => optional += 1,
            _ => {}
        }
        rest = after;
    }
    all - optional..=all
}

pub fn register_functions(functions: &[Function]) {
    // SAFETY: rule 1; the table is terminated and lives as long as the process.
    unsafe {
        sys::zend_register_functions(
            ptr::null_mut(),
            table(functions, 0),
            ptr::null_mut(),
            sys::MODULE_PERSISTENT as i32,
        )
    };
}

pub(super) fn table(functions: &[Function], flags: u32) -> *const sys::zend_function_entry {
    let entries = functions.iter().map(|function| entry(function, flags));
    entries.chain([Default::default()]).collect::<Vec<_>>().leak().as_ptr()
}

fn entry(function: &Function, flags: u32) -> sys::zend_function_entry {
    let unprefixed = function.signature.strip_prefix("static ");
    let (name, rest) = unprefixed.unwrap_or(function.signature).split_once('(').expect("a parameter list");
    let (parameters, returns) = rest.rsplit_once(')').expect("a parameter list");
    let count = parameters.bytes().filter(|&byte| byte == b'$').count();
    let mut parameters = parameters.split(',').map(str::trim).map(parameter);
    let required = *arity(function.signature).start() as usize;
    let header = sys::zend_internal_arg_info {
        name: required as *const c_char,
        type_: declared_type(returns.trim_start_matches([':', ' '])),
        default_value: ptr::null(),
    };
    let next = |index| if index == 0 { header } else { parameters.next().expect("one for each name") };
    let infos = permanent().alloc_slice_fill_with(count + 1, next);
    let mut entry = sys::zend_function_entry::default();
    (entry.fname, entry.handler) = (leak(name), function.handler);
    (entry.num_args, entry.arg_info) = (count as u32, infos.as_ptr());
    entry.flags = flags | unprefixed.map_or(0, |_| sys::ZEND_ACC_STATIC);
    entry.flags |= function.handler.map_or(sys::ZEND_ACC_ABSTRACT, |_| 0);
    entry
}

fn parameter(text: &str) -> sys::zend_internal_arg_info {
    let (text, default) = text
        .split_once('=')
        .map_or((text, ptr::null()), |(text, default)| (text.trim_end(), leak(default.trim_start())));
    let (type_name, name) = text.split_once('$').expect("a parameter name");
    let mut type_ = declared_type(type_name.trim_end_matches(['.', ' ']));
    if type_name.ends_with("...") {
        type_.type_mask |= sys::_ZEND_IS_VARIADIC_BIT;
    }
    sys::zend_internal_arg_info { name: leak(name), type_, default_value: default }
}

/// A class is named by a C string, as in a function's table.
pub(super) fn declared_type(text: &str) -> sys::zend_type {
    const NAMED: u32 = cfg_select! { php83 => sys::_ZEND_TYPE_LITERAL_NAME_BIT, _ => sys::_ZEND_TYPE_NAME_BIT };
    let mut declared = sys::zend_type::default();
    for part in text.trim_start_matches('?').split_terminator('|').chain(text.starts_with('?').then_some("null")) {
        declared.type_mask |= match part {
            "null" => sys::MAY_BE_NULL,
            "bool" => sys::MAY_BE_BOOL,
            "int" => sys::MAY_BE_LONG,
            "float" => sys::MAY_BE_DOUBLE,
            "string" => sys::MAY_BE_STRING,
            "array" => sys::MAY_BE_ARRAY,
            "object" => sys::MAY_BE_OBJECT,
            "callable" => sys::MAY_BE_CALLABLE,
            "iterable" => sys::_ZEND_TYPE_ITERABLE_BIT,
            "mixed" => sys::MAY_BE_ANY,
            "void" => sys::MAY_BE_VOID,
            class => {
                declared.ptr = leak(class).cast_mut().cast();
                NAMED
            }
        };
    }
    declared
}

fn leak(text: &str) -> *const c_char {
    let terminated = permanent().alloc_slice_fill_copy(text.len() + 1, 0);
    terminated[..text.len()].copy_from_slice(text.as_bytes());
    terminated.as_ptr().cast()
}
