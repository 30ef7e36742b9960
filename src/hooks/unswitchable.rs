//! Built-in functions that keep their state in private globals while they do I/O or call PHP code. Another coroutine
//! would overwrite it, so there is no switch inside them.

use crate::{
    runtime,
    zend::{ArrayKey, Class, Frame, Handler, Value, patch::Original, sys},
};

/// Patterns with so many groups cannot use PCRE's shared match data, and hand it back although another call has it.
const MANY_GROUPS: usize = 31;

/// Replaces each `"class", "function"`, with its activity for the error text, and the test for when it applies.
macro_rules! without_switching {
    ($($class:literal, $name:literal, $activity:literal, $applies:expr;)*) => {$({
        static ORIGINAL: Original<Handler> = Original::new();
        unsafe extern "C" fn handler(frame: *mut sys::zend_execute_data, result: *mut sys::zval) {
            // SAFETY: the original gets the engine's own arguments.
            let (call, forward) = unsafe { (Frame::from_raw(frame), || ORIGINAL.get()(frame, result)) };
            if $applies(call) { runtime::without_switching($activity, forward) } else { forward() }
        }
        match Class::find($class) {
            Some(class) => ORIGINAL.replace_method(class, $name, handler),
            None if $class.is_empty() => ORIGINAL.replace_function($name, handler),
            None => {}
        }
    })*};
}

pub fn install() {
    without_switching! {
        "", "pcntl_signal_dispatch", "running a signal handler", always;
        "", "array_multisort", "in array_multisort()", always;
        "", "parse_ini_file", "in parse_ini_file()", always;
        "", "mb_ereg_replace_callback", "in mb_ereg_replace_callback()", always;
        "", "preg_replace_callback", "matching a pattern of over 30 groups", has_large_pattern;
        "", "preg_replace_callback_array", "matching a pattern of over 30 groups", has_large_pattern;
        "", "collator_sort", "sorting with a Collator", always;
        "", "collator_asort", "sorting with a Collator", always;
        "collator", "sort", "sorting with a Collator", always;
        "collator", "asort", "sorting with a Collator", always;
        "soapclient", "__construct", "in a SOAP call", always;
        "soapclient", "__call", "in a SOAP call", always;
        "soapclient", "__soapcall", "in a SOAP call", always;
        "soapserver", "__construct", "in a SOAP call", always;
        "soapserver", "handle", "in a SOAP call", always;
    }
}

fn always(_: Frame) -> bool {
    true
}

/// The first argument is a pattern, or an array with patterns as its values or keys.
fn has_large_pattern(call: Frame) -> bool {
    let is_large = |pattern: &[u8]| pattern.iter().filter(|&&byte| byte == b'(').count() >= MANY_GROUPS;
    let is_large_text = |value: &Value| value.as_text().is_some_and(|text| is_large(text.as_bytes()));
    let Some(patterns) = call.arguments().first().filter(|_| runtime::is_started()) else { return false };
    let mut entries = patterns.as_array().into_iter().flat_map(|all| all.iter());
    is_large_text(patterns)
        || entries.any(|(key, value)| {
            matches!(key, ArrayKey::Name(name) if is_large(name.as_bytes())) || is_large_text(value)
        })
}
