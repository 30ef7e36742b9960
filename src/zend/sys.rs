//! The engine's headers, as bindgen reads them for the PHP we build for.
#![allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]

include!(concat!(env!("OUT_DIR"), "/engine.rs"));
