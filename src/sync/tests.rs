//! Random interleavings with cancellation at every point: nothing may be lost, doubled or left idle.

use std::cell::Cell;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

/// Waiters are alike, so counting them is enough.
#[derive(Default)]
struct Counter {
    parked: Cell<usize>,
    woken: Cell<usize>,
}

impl Counter {
    fn park(&self) {
        self.parked.update(|count| count + 1);
    }

    fn leave(count: &Cell<usize>) -> bool {
        count.get().checked_sub(1).map(|rest| count.set(rest)).is_some()
    }
}

impl Line for Counter {
    fn wake_first(&self) -> bool {
        Self::leave(&self.parked).then(|| self.woken.update(|count| count + 1)).is_some()
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Arrive,
    Resume,
    CancelParked,
    CancelWoken,
    WakeAll,
}

/// Returns whether a waiter now holds a permit.
fn play(semaphore: &Semaphore<Counter>, step: Step) -> bool {
    let line = &semaphore.line;
    let or_park = |acquired: bool| {
        if !acquired {
            line.park();
        }
        acquired
    };
    let mut acquired = false;
    match step {
        Step::Arrive => acquired = or_park(semaphore.try_acquire()),
        Step::Resume => acquired = Counter::leave(&line.woken) && or_park(semaphore.claim()),
        Step::CancelParked => _ = Counter::leave(&line.parked),
        Step::CancelWoken => _ = Counter::leave(&line.woken).then(|| semaphore.forfeit()),
        Step::WakeAll => while line.wake_first() {},
    }
    assert!(line.parked.get() == 0 || !semaphore.has_free(), "a permit is idle while somebody waits");
    acquired
}

fn steps() -> impl Strategy<Value = Vec<(Step, u8)>> {
    use Step::*;
    let step = prop::sample::select(&[Arrive, Arrive, Arrive, Resume, Resume, CancelParked, CancelWoken, WakeAll][..]);
    prop::collection::vec((step, 0..8u8), 0..300)
}

fn cancel_everyone(semaphore: &Semaphore<Counter>) {
    semaphore.line.parked.set(0);
    while semaphore.line.woken.get() > 0 {
        play(semaphore, Step::CancelWoken);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn a_channel_delivers_each_accepted_value_once_and_in_order(capacity in 1..4usize, steps in steps()) {
        let channel = Channel::<u32, Counter, Counter>::default();
        channel.places.grow(capacity);
        let (mut sent, mut received) = (Vec::new(), Vec::new());
        for (value, (step, dice)) in (0..).zip(steps) {
            match dice {
                0..3 if play(&channel.places, step) => {
                    sent.push(value);
                    channel.put(value);
                }
                3..6 if play(&channel.values, step) => received.push(channel.take().unwrap()),
                6 => received.pop().into_iter().for_each(|value| channel.put_back(value)),
                7 => channel.withdraw().into_iter().for_each(|value| assert_eq!(sent.pop(), Some(value))),
                _ => {}
            }
        }
        cancel_everyone(&channel.places);
        cancel_everyone(&channel.values);
        while channel.values.try_acquire() {
            received.push(channel.take().unwrap());
        }
        prop_assert_eq!(received, sent);
        prop_assert_eq!(std::iter::from_fn(|| channel.places.try_acquire().then_some(())).count(), capacity);
    }

    #[test]
    fn a_pool_lends_each_resource_to_one_borrower_and_stays_within_its_size(size in 1..5usize, steps in steps()) {
        let stock = Stock::<u32, Counter>::default();
        stock.permits.grow(size);
        let mut lent = Vec::new();
        for (fresh, (step, dice)) in (0..).zip(steps) {
            match dice {
                0..5 if play(&stock.permits, step) => {
                    match stock.take_idle().map_or_else(|| stock.make(|| if dice == 0 { Err(()) } else { Ok(fresh) }), Ok) {
                        Ok(resource) => {
                            prop_assert!(!lent.contains(&resource));
                            lent.push(resource);
                        }
                        Err(()) => stock.give_back(None),
                    }
                }
                5 | 6 if !lent.is_empty() => stock.give_back(lent.pop()),
                7 if lent.pop().is_some() => {
                    stock.write_off();
                    stock.give_back(None);
                }
                _ => {}
            }
            prop_assert!(stock.total() <= size);
            prop_assert_eq!(stock.total(), lent.len() + stock.idle().len());
        }
        cancel_everyone(&stock.permits);
        prop_assert_eq!(std::iter::from_fn(|| stock.permits.try_acquire().then_some(())).count(), size - lent.len());
    }
}
