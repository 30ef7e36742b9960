//! Waiting for a permit: the one fair queue behind channels, pools, task groups and locks.

use super::{Awaited, Queue, Target, Wait};
use crate::{
    sync::{Line, Semaphore},
    zend::Result,
};

pub type Permits = Semaphore<Queue>;

impl Line for Queue {
    #[inline(always)]
    fn wake_first(&self) -> bool {
        self.fire_first().is_some()
    }
}

impl AsRef<Queue> for Queue {
    #[inline(always)]
    fn as_ref(&self) -> &Queue {
        self
    }
}

/// Stands in line with no other source. Returns whether a permit came.
#[inline(always)]
pub fn wait_for_permit<L: Line + AsRef<Queue>>(permits: &Semaphore<L>, awaited: Awaited) -> Result<bool> {
    permits.line.as_ref().wait(awaited, || permits.forfeit())?;
    Ok(permits.claim())
}

impl Wait {
    /// Like [`Self::park_for`], but keeps its place when another source fires. `carry_on` runs before each park, gets
    /// the tag of that source, and may arm more. Returns whether a permit came.
    pub fn park_for_while(
        &self,
        permits: &Permits,
        awaited: Awaited,
        mut carry_on: impl FnMut(Option<u32>) -> Result<()>,
    ) -> Result<bool> {
        let (ticket, mut fired) = (self.on_queue(&permits.line, awaited, Self::DISMISSED), None);
        while !self.has_fired(ticket) {
            let parked = carry_on(fired).and_then(|()| self.park());
            fired = Some(parked.inspect_err(|_| _ = self.has_fired(ticket).then(|| permits.forfeit()))?);
        }
        Ok(permits.claim())
    }

    /// Stands in line until a permit comes or another source fires. On failure, a promised permit moves on.
    #[inline(always)]
    pub fn park_for<L: Line + AsRef<Queue>>(
        &self,
        permits: &Semaphore<L>,
        awaited: Awaited,
        token: Option<&Target>,
    ) -> Result<u32> {
        let ticket = self.on_queue(permits.line.as_ref(), awaited, Self::DISMISSED);
        self.on_token(token);
        match self.park_or_token(token) {
            Ok(_) if self.has_fired(ticket) && permits.claim() => Ok(Self::GRANTED),
            Err(error) if self.has_fired(ticket) => {
                permits.forfeit();
                Err(error)
            }
            other => other,
        }
    }
}
