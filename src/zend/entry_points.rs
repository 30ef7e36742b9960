//! The engine's replaceable function pointers, turned into calls on one [`Listener`].

use std::{
    cell::{Cell, OnceCell},
    ffi::{c_char, c_int},
    ptr,
};

use super::{Class, Frame, PhpThread, contain, door::COLLECTIONS, patch, patch::Original, sys, value::bytes_of};

pub trait Listener {
    /// Runs `section`, during which the engine keeps state that a switch would corrupt.
    fn without_switching<R>(activity: &'static str, section: impl FnOnce() -> R) -> R;

    fn script_starts();

    /// A top-level script has returned. Its exception, if any, is pending and not yet reported.
    fn script_ended(from_file: bool);

    /// Whether to drop a diagnostic that is not fatal.
    fn mutes_warnings() -> bool;

    /// An error after which no coroutine may run again. An uncaught exception is not one.
    fn fatal_error();

    /// The engine is about to destroy a Generator or Fiber from outside any frame, as it does at shutdown.
    fn before_forced_close();
}

pub const COLLECTING: &str = "collecting cycles";

type Execute = unsafe extern "C" fn(*mut sys::zend_execute_data);
type Destroy = unsafe extern "C" fn(*mut sys::zend_object);
type Code = *mut sys::zend_op_array;

static COMPILE_FILE: Original<unsafe extern "C" fn(*mut sys::zend_file_handle, c_int) -> Code> = Original::new();
static COMPILE_STRING: Original<unsafe extern "C" fn(*mut sys::zend_string, *const c_char, u32) -> Code> =
    Original::new();
static AUTOLOAD: Original<
    unsafe extern "C" fn(*mut sys::zend_string, *mut sys::zend_string) -> *mut sys::zend_class_entry,
> = Original::new();
static COLLECT: Original<unsafe extern "C" fn() -> c_int> = Original::new();
static INTERRUPT: Original<Execute> = Original::new();
static TICK: Original<unsafe extern "C" fn(c_int)> = Original::new();
static ERROR: Original<unsafe extern "C" fn(c_int, *mut sys::zend_string, u32, *mut sys::zend_string)> =
    Original::new();
static DESTROY: [Original<Destroy>; 2] = [const { Original::new() }; 2];

/// The executor that we displaced for one call, and the script that we expect in it.
static EXPECTED: super::PhpThread<std::cell::Cell<Option<(Execute, Code, bool)>>> =
    super::PhpThread::new(std::cell::Cell::new(None));

/// Defines a replacement that runs the original without switching.
macro_rules! without_switching {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty, $original:ident, $activity:expr) => {
        unsafe extern "C" fn $name<L: Listener>($($argument: $type),*) -> $result {
            // SAFETY: the original gets the engine's own arguments.
            L::without_switching($activity, || unsafe { $original.get()($($argument),*) })
        }
    };
}

without_switching!(
    autoload(name: *mut sys::zend_string, lower: *mut sys::zend_string) -> *mut sys::zend_class_entry,
    AUTOLOAD,
    "autoloading a class"
);
without_switching!(interrupt(frame: *mut sys::zend_execute_data) -> (), INTERRUPT, "running a signal handler");
without_switching!(tick(count: c_int) -> (), TICK, "running a tick function");

unsafe extern "C" fn collect<L: Listener>() -> c_int {
    COLLECTIONS.update(|count| count.wrapping_add(1));
    // SAFETY: we stand in for that function.
    L::without_switching(COLLECTING, || unsafe { COLLECT.get()() })
}

/// Call at the first request, when opcache and every other extension have set theirs: ours must be outermost.
pub fn install<L: Listener>() {
    // SAFETY: these are the engine's own statics, and each replacement has the original's type.
    unsafe {
        COMPILE_FILE.replace(&raw mut sys::zend_compile_file, compile_file::<L>);
        COMPILE_STRING.replace(&raw mut sys::zend_compile_string, compile_string::<L>);
        AUTOLOAD.replace(&raw mut sys::zend_autoload, autoload::<L>);
        COLLECT.replace(&raw mut sys::gc_collect_cycles, collect::<L>);
        INTERRUPT.replace(&raw mut sys::zend_interrupt_function, interrupt::<L>);
        TICK.replace(&raw mut sys::zend_ticks_function, tick::<L>);
        ERROR.replace(&raw mut sys::zend_error_cb, error::<L>);
    }
}

/// Call once, inside a request: the handlers are only found through an object.
pub fn watch_forced_close<L: Listener>() {
    let watched: [(Class, Destroy); 2] = [(Class::generator(), destroy::<L, 0>), (Class::fiber(), destroy::<L, 1>)];
    for (original, (class, replacement)) in DESTROY.iter().zip(watched) {
        // SAFETY: both tables are writable statics of the engine.
        class
            .object_handlers()
            .inspect(|&handlers| unsafe { original.replace(&raw mut (*handlers).dtor_obj, replacement) });
    }
}

unsafe extern "C" fn destroy<L: Listener, const KIND: usize>(object: *mut sys::zend_object) {
    if Frame::current().is_none() {
        contain(L::before_forced_close);
    }
    // SAFETY: the engine holds the object during this call.
    unsafe { DESTROY[KIND].get()(object) }
}

unsafe extern "C" fn error<L: Listener>(
    kind: c_int,
    file: *mut sys::zend_string,
    line: u32,
    message: *mut sys::zend_string,
) {
    let is_fatal = kind & sys::E_FATAL_ERRORS as c_int != 0;
    // Some builds report `memory_limit` without bailing out, and then unwind as `exit()` does.
    // SAFETY: the message is live.
    let is_uncaught = || kind & sys::E_ERROR as c_int == 0 || unsafe { bytes_of(message) }.starts_with(b"Uncaught ");
    if is_fatal && (kind & sys::E_DONT_BAIL as c_int == 0 || !is_uncaught()) {
        L::fatal_error();
    }
    if is_fatal || !contain(L::mutes_warnings) {
        // SAFETY: the original gets the engine's own arguments.
        unsafe { ERROR.get()(kind, file, line, message) }
    }
}

unsafe extern "C" fn compile_file<L: Listener>(file: *mut sys::zend_file_handle, kind: c_int) -> Code {
    // SAFETY: the original gets the engine's own arguments.
    expect_script::<L>(L::without_switching("compiling a file", || unsafe { COMPILE_FILE.get()(file, kind) }), true)
}

unsafe extern "C" fn compile_string<L: Listener>(
    source: *mut sys::zend_string,
    name: *const c_char,
    position: u32,
) -> Code {
    // SAFETY: the original gets the engine's own arguments.
    expect_script::<L>(
        L::without_switching("compiling code", || unsafe { COMPILE_STRING.get()(source, name, position) }),
        false,
    )
}

/// Nothing tells an extension how the main script ended. Replacing the executor would, but it turns the JIT off and
/// slows every call. So it is replaced only between compiling a top-level script and starting it.
fn expect_script<L: Listener>(code: Code, from_file: bool) -> Code {
    if Frame::current().is_none() && !code.is_null() {
        forget_expected_script();
        // SAFETY: rule 1.
        let executor = unsafe { ptr::replace(&raw mut sys::zend_execute_ex, Some(execute_script::<L>)) };
        EXPECTED.set(executor.map(|executor| (executor, code, from_file)));
    }
    code
}

/// Puts the executor back if the script was compiled but never run.
pub fn forget_expected_script() {
    if let Some((executor, ..)) = EXPECTED.take() {
        // SAFETY: rule 1.
        unsafe { sys::zend_execute_ex = Some(executor) };
    }
}

unsafe extern "C" fn execute_script<L: Listener>(frame: *mut sys::zend_execute_data) {
    let expected = EXPECTED.get();
    forget_expected_script();
    // SAFETY: the real executor gets the engine's own frame.
    unsafe {
        let script = expected.filter(|&(_, code, _)| ptr::eq((*frame).func.cast(), code));
        script.inspect(|_| contain(L::script_starts));
        sys::zend_execute_ex.unwrap_unchecked()(frame);
        script.inspect(|&(_, _, from_file)| contain(|| L::script_ended(from_file)));
    }
}

/// Runs `work` at each interrupt of the VM, from now on.
pub fn on_interrupt(work: fn()) {
    type Chain = (Option<unsafe extern "C" fn(*mut sys::zend_execute_data)>, fn());
    static CHAIN: PhpThread<OnceCell<Chain>> = PhpThread::new(OnceCell::new());
    unsafe extern "C" fn run(frame: *mut sys::zend_execute_data) {
        let Some(&(earlier, work)) = CHAIN.get() else { return };
        contain(work);
        // SAFETY: we stand in for that function.
        earlier.inspect(|earlier| unsafe { earlier(frame) });
    }
    // SAFETY: rule 1.
    CHAIN.get_or_init(|| (unsafe { (&raw mut sys::zend_interrupt_function).replace(Some(run)) }, work));
}

/// Undoes every replacement.
pub fn uninstall() {
    forget_expected_script();
    patch::restore_all();
}

/// Runs `work` once every extension has started, while strings are still made for the life of the process.
pub fn after_startup(work: fn()) {
    type Callback = Option<unsafe extern "C" fn() -> sys::zend_result>;
    type Chain = (Callback, fn());
    static CHAIN: PhpThread<Cell<Chain>> = PhpThread::new(Cell::new((None, || ())));
    unsafe extern "C" fn run() -> sys::zend_result {
        let (earlier, work) = CHAIN.get();
        contain(work);
        // SAFETY: we stand in for that callback.
        earlier.map_or(sys::SUCCESS, |earlier| unsafe { earlier() })
    }
    // SAFETY: rule 1.
    CHAIN.set((unsafe { (&raw mut sys::zend_post_startup_cb).replace(Some(run)) }, work));
}
