//! The scheduler under a clock that jumps to each deadline.

use std::{io, os::fd::RawFd, time::Duration};

use super::*;
use crate::reactor::{Direction, Driver, Instant};

#[derive(Default)]
pub struct FakeWorld {
    now: Instant,
    ready: Vec<(RawFd, Direction)>,
}

impl Driver for FakeWorld {
    fn now(&self) -> Instant {
        self.now
    }

    fn poll(&mut self, timeout: Option<Duration>, mut ready: impl FnMut(RawFd, Direction)) -> io::Result<()> {
        if self.ready.is_empty() {
            self.now = self.now + timeout.expect("this would block for ever");
        }
        self.ready.drain(..).for_each(|(fd, direction)| ready(fd, direction));
        Ok(())
    }
}

type Fake = Scheduler<FakeWorld>;

fn scheduler() -> Fake {
    Scheduler::new(FakeWorld::default())
}

fn at(ms: u64) -> Instant {
    Instant::ZERO + Duration::from_millis(ms)
}

fn tagged(tag: u32) -> Label {
    Label { tag, ..Label::default() }
}

fn queued(sched: &mut Fake) -> TaskId {
    let task = sched.create(1);
    sched.wake(task);
    task
}

fn parked(sched: &mut Fake, sources: &[Source]) -> (TaskId, WaitId) {
    let task = sched.adopt(1);
    let wait = sched.begin_wait(task);
    for (tag, &source) in (0..).zip(sources) {
        sched.arm(wait, source, tagged(tag));
    }
    assert!(sched.park(task, wait));
    (task, wait)
}

fn turns(sched: &mut Fake) -> Vec<TaskId> {
    std::iter::from_fn(|| sched.pop()).collect()
}

#[test]
fn tasks_run_in_order_of_arrival() {
    let mut sched = scheduler();
    let [a, b, c] = [(); 3].map(|()| queued(&mut sched));
    assert_eq!(sched.pop(), Some(a));
    sched.enqueue(a);
    assert_eq!([sched.pop_unstarted(), sched.pop_unstarted(), sched.pop_unstarted()], [Some(b), Some(c), None]);
    assert_eq!(turns(&mut sched), [a]);
}

#[test]
fn an_urgent_task_moves_ahead_without_starving_the_rest() {
    let mut sched = scheduler();
    let [ordinary, urgent] = [(); 2].map(|()| queued(&mut sched));
    sched.prioritize(urgent);
    let order: Vec<_> = (0..10).map(|_| sched.pop().inspect(|&task| sched.enqueue(task)).unwrap()).collect();
    assert_eq!(order[0], urgent);
    assert_eq!(order.iter().filter(|&&task| task == ordinary).count(), 2);
}

#[test]
fn timers_fire_in_deadline_order_and_never_early() {
    let mut sched = scheduler();
    let [late, early] = [30, 10].map(|ms| parked(&mut sched, &[Source::Timer(at(ms))]).0);
    for (task, ms) in [(early, 10), (late, 30)] {
        assert!(matches!(sched.idle(None), Idle::Polled));
        assert_eq!((turns(&mut sched), sched.driver.now), (vec![task], at(ms)));
    }
}

#[test]
fn the_first_source_wins_and_the_rest_are_disarmed() {
    let mut sched = scheduler();
    let queue = sched.new_queue();
    let sources = [Source::Timer(at(5)), Source::Queue(queue), Source::Descriptor(3, Direction::Read)];
    let (task, wait) = parked(&mut sched, &sources);
    sched.fire_all(queue);
    sched.driver.now = at(6);
    sched.tick();
    assert_eq!(turns(&mut sched), [task]);
    assert_eq!([sched.take_fired(wait), sched.take_fired(wait)], [Some(tagged(1)), Some(tagged(0))]);
    sched.end_wait(wait);
    assert!(matches!(sched.idle(None), Idle::Deadlocked));
}

#[test]
fn a_withdrawn_waiter_keeps_the_line_in_order() {
    let mut sched = scheduler();
    let queue = sched.new_queue();
    let [a, b, c] = [(); 3].map(|()| parked(&mut sched, &[Source::Queue(queue)]));
    sched.end_wait(b.1);
    sched.fire_all(queue);
    assert_eq!(turns(&mut sched), [a.0, c.0]);
}

#[test]
fn only_a_strong_source_hides_a_deadlock() {
    let mut sched = scheduler();
    parked(&mut sched, &[Source::WeakTimer(at(5))]);
    assert!(matches!(sched.idle(None), Idle::Deadlocked));
    parked(&mut sched, &[Source::Timer(at(50))]);
    assert!(matches!(sched.idle(None), Idle::Polled));
    assert_eq!(sched.driver.now, at(5));
}

#[test]
fn a_busy_task_delays_a_descriptor_by_under_a_millisecond() {
    for turn in [Duration::from_nanos(50), Duration::from_micros(300)] {
        let mut sched = scheduler();
        let (reader, _) = parked(&mut sched, &[Source::Descriptor(3, Direction::Read)]);
        sched.driver.ready.push((3, Direction::Read));
        while !sched.tick() {
            sched.driver.now = sched.driver.now + turn;
        }
        assert!(sched.driver.now < at(1));
        assert_eq!(turns(&mut sched), [reader]);
    }
}

#[test]
fn shields_count_and_only_force_breaks_them() {
    let mut sched = scheduler();
    let (task, _) = parked(&mut sched, &[]);
    (0..2).for_each(|_| sched.raise_shield(task));
    sched.cancel(task, false);
    sched.lower_shield(task);
    assert_eq!((sched.state(task), sched.take_cancel(task)), (State::Parked, false));
    sched.cancel(task, true);
    assert_eq!(turns(&mut sched), [task]);
    assert_eq!([sched.take_cancel(task), sched.take_cancel(task)], [true, false]);
}

#[test]
fn a_dormant_task_comes_alive_when_its_timer_fires() {
    let mut sched = scheduler();
    let task = sched.create(1);
    let wait = sched.begin_wait(task);
    sched.arm(wait, Source::Timer(at(5)), Label::default());
    assert!(sched.park(task, wait));
    assert_eq!(sched.live_tasks(), 0);
    sched.idle(None);
    assert_eq!((sched.live_tasks(), sched.pop_unstarted()), (1, Some(task)));
}

#[test]
fn work_climbs_the_scope_tree_and_zombies_are_not_active() {
    let mut sched = scheduler();
    let root = sched.new_scope(1, None);
    let [left, right] = [2, 3].map(|owner| sched.new_scope(owner, Some(root)));
    assert_eq!(sched.subtree(root, |_| true), [left, right, root]);
    let task = sched.adopt(1);
    sched.join_scope(task, right);
    assert!(sched.has_active_tasks(root) && sched.is_within(task, root) && !sched.is_within(task, left));
    sched.make_zombie(task);
    assert!(sched.has_tasks(root) && !sched.has_active_tasks(root));
    assert_eq!(sched.take_emptied_scopes(), Some(vec![3, 1]));
    sched.remove(task);
    assert!(!sched.has_tasks(root));
}

#[test]
fn abandoning_leaves_only_the_survivor() {
    let mut sched = scheduler();
    let queue = sched.new_queue();
    let (main, _) = parked(&mut sched, &[Source::Queue(queue)]);
    parked(&mut sched, &[Source::Timer(at(5))]);
    queued(&mut sched);
    sched.abandon(main);
    assert_eq!((sched.tasks(), sched.state(main), sched.first_in(queue)), (vec![main], State::Running, None));
    assert!(!sched.has_ready() && matches!(sched.idle(None), Idle::Deadlocked));
}
