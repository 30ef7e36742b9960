use std::time::Duration;

use super::Wait;
use crate::{reactor::Instant, zend::Result};

/// Growing pauses, for things that can only be tried again: the kernel has no event for them.
pub struct Backoff(Duration);

impl Backoff {
    const LONGEST: Duration = Duration::from_millis(25);

    pub fn new() -> Self {
        Self(Duration::from_micros(500))
    }

    pub fn next_try(&mut self) -> Instant {
        self.0 = Self::LONGEST.min(self.0 * 2);
        Instant::now() + self.0
    }

    pub fn pause(&mut self) -> Result<()> {
        let wait = Wait::new()?;
        wait.until(Some(self.next_try()));
        wait.park().map(drop)
    }

    /// For what cannot fail: a cancellation stays pending. Returns false where no switch is possible.
    pub fn pause_regardless(&mut self) -> bool {
        Wait::new().inspect(|wait| wait.until(Some(self.next_try()))).inspect(Wait::park_regardless).is_ok()
    }
}
