//! The books of channels, pools and task groups, which decide who gets a value.
//! Nothing here waits: callers stand in a [`Line`] and act on its verdicts.

mod channel;
mod roster;
mod semaphore;
mod stock;
#[cfg(test)]
mod tests;

pub use channel::Channel;
pub use roster::Roster;
pub use semaphore::{Line, Semaphore};
pub use stock::Stock;
