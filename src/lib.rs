//! The TrueAsync API for stock PHP. `docs/architecture.md` shows the layers.
//!
//! The layers that need no PHP are the only ones that `cargo test` builds.
#![cfg_attr(test, allow(dead_code, unused_imports))]

#[cfg(not(test))]
mod api;
#[cfg(not(test))]
mod hooks;
#[cfg(not(test))]
mod module;
mod reactor;
#[cfg(not(test))]
mod runtime;
mod sched;
mod sync;
#[cfg(not(test))]
mod zend;
