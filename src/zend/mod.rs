//! The Zend engine behind safe types. Every version check is here, and nothing here imports the rest of the crate.
//!
//! `SAFETY` comments cite these rules:
//!
//! 1. All of this runs on PHP's one thread, between module start-up and shutdown, so the engine's globals are valid.
//! 2. [`Value`], [`Object`], [`Array`] and [`Text`] each own one reference, and none outlives its request.
//! 3. A [`Frame`] is live: it is executing, or its coroutine is suspended above it.
//! 4. Any engine call can `longjmp` past its Rust callers on a fatal error, and any dropped reference can run PHP
//!    code. So no `RefCell` borrow is held across either, and locals own only what the request's end frees anyway.

/// A field of the executor globals, as a place. Needs `unsafe` (rule 1).
macro_rules! eg {
    ($($field:tt).+) => { (*&raw mut $crate::zend::sys::executor_globals).$($field).+ };
}

/// A field of `basic_globals`, `core_globals` and the like, as a place. Needs `unsafe` (rule 1).
macro_rules! global {
    ($globals:ident . $($field:tt).+) => { (*&raw mut $crate::zend::sys::$globals).$($field).+ };
}

pub mod annotation;
mod array;
mod boxed;
mod call;
mod callable;
mod class;
mod door;
pub mod drivers;
pub mod elf;
pub mod engine;
mod entrance;
pub mod entry_points;
pub mod exception;
pub mod extensions;
mod frame;
mod iterator;
mod native;
mod object;
pub mod output;
pub mod patch;
mod permanent;
mod shared;
mod signature;
mod slot;
pub mod state;
pub mod stream;
pub mod sys;
pub mod third_root;
mod value;
mod weak_set;

pub use array::{Array, ArrayKey};
pub use boxed::{Boxed, boxed};
pub use call::Call;
pub use callable::{Arguments, Callable};
pub use class::{Backing, Class, ClassBuilder, ClassSlot, Enum};
pub use door::{contain, enter, enter_unchecked, in_own_frame, survive, survive_in_call};
pub use frame::{Frame, Location};
pub use iterator::{Cursor, Sequence};
pub use native::{Handle, Native, NativeClass, WeakHandle};
pub use object::Object;
pub use permanent::permanent;
pub use shared::Shared;
pub use signature::{Function, Handler, arity, register_functions};
pub use slot::{Collector, PhpThread, Slot, Trace};
pub use value::{Text, Value};
pub use weak_set::WeakSet;

/// The error is a PHP exception that has not been thrown yet.
pub type Result<T> = std::result::Result<T, Object>;
