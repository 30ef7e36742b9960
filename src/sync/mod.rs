//! Decides who gets a value. Nothing here waits: callers stand in a [`Line`] and act on its verdicts.

mod channel;
mod semaphore;
mod stock;
#[cfg(test)]
mod tests;

pub use channel::Channel;
pub use semaphore::{Line, Semaphore};
pub use stock::Stock;
