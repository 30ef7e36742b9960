//! Stacks that run coroutines. A worker runs unstarted coroutines back to back, stays with one that waits, and
//! returns to the pool when the next in line has a stack of its own.

use std::{
    cell::{Cell, RefCell, UnsafeCell},
    ptr::{self, NonNull},
    time::Duration,
};

use corosensei::{CoroutineResult, Yielder};
use slab::Slab;

use super::{Coroutine, RT, lifecycle, sched, switch};
use crate::{
    reactor::{Instant, Stack, Stacks},
    zend::{
        Frame, PhpThread, WeakHandle, engine,
        state::{self, Extras, Registers, StackContext},
        survive,
    },
};

/// The least that a waiting coroutine's stack holds, counted against `memory_limit`.
const STACK_CHARGE: usize = 4096;
const SMALLEST_STACK: usize = 64 * 1024;
/// More idle workers than this are retired at once.
const MOST_IDLE: usize = 4096;
/// The others are retired once they have not been needed for this long.
const IDLE_PERIOD: Duration = Duration::from_secs(1);
/// All but so many.
const KEPT: usize = 16;

/// Why a worker gave the thread back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Waiting,
    Idle,
    Fatal,
}

struct Worker {
    fiber: UnsafeCell<Option<corosensei::Coroutine<(), Pause, (), Stack>>>,
    yielder: Cell<*const Yielder<(), Pause>>,
    /// Where its coroutine is suspended.
    frame: Cell<Option<Frame>>,
    context: UnsafeCell<StackContext>,
    key: usize,
    /// The `fiber.stack_size` that it was made for.
    size: usize,
}

/// A worker of the pool. It is retired only when idle, or when the request ends.
#[derive(Clone, Copy)]
pub struct WorkerRef(NonNull<Worker>);

struct Pool {
    stacks: Stacks,
    workers: Slab<WorkerRef>,
    idle: Vec<WorkerRef>,
    /// The fewest idle workers since `period_start`: so many were not needed.
    unneeded: usize,
    period_start: Instant,
}

impl Pool {
    const fn new() -> Self {
        Self { stacks: Stacks::new(), workers: Slab::new(), idle: Vec::new(), unneeded: 0, period_start: Instant::ZERO }
    }
}

static POOL: PhpThread<RefCell<Pool>> = PhpThread::new(RefCell::new(Pool::new()));
/// The engine state of a coroutine that died, on its way to the main script.
pub(super) static WRECKAGE: PhpThread<Cell<Option<Extras>>> = PhpThread::new(Cell::new(None));

impl WorkerRef {
    #[inline(always)]
    fn get(&self) -> &Worker {
        // SAFETY: see the type.
        unsafe { self.0.as_ref() }
    }

    /// A worker for the current task, or the limit that was reached.
    #[inline(always)]
    pub fn acquire() -> Result<Self, String> {
        let mut pool = POOL.borrow_mut();
        let worker = pool.idle.pop();
        pool.unneeded = pool.unneeded.min(pool.idle.len());
        worker.filter(|worker| worker.is_right_size()).map_or_else(|| Self::create(&mut pool, worker), Ok)
    }

    #[inline(always)]
    fn is_right_size(self) -> bool {
        self.get().size == engine::fiber_stack_size()
    }

    #[inline(never)]
    fn create(pool: &mut Pool, outdated: Option<Self>) -> Result<Self, String> {
        outdated.inspect(|worker| worker.retire(pool));
        if !engine::has_memory_for((pool.workers.len() + 1) * STACK_CHARGE) {
            return Err(format!("{} stacks of {STACK_CHARGE} bytes each fill memory_limit", pool.workers.len()));
        }
        let stack = pool.stacks.allocate(engine::fiber_stack_size().max(SMALLEST_STACK)).map_err(|e| e.to_string())?;
        let (native, annex) = (stack.native(), stack.annex());
        let worker = Self(NonNull::from(Box::leak(Box::new(Worker {
            fiber: UnsafeCell::new(None),
            yielder: Cell::new(ptr::null()),
            frame: Cell::new(None),
            context: UnsafeCell::default(),
            key: pool.workers.vacant_key(),
            size: engine::fiber_stack_size(),
        }))));
        pool.workers.insert(worker);
        let fiber = corosensei::Coroutine::with_stack(stack, move |yielder, ()| {
            worker.get().yielder.set(yielder);
            let context = worker.get().context.get();
            // SAFETY: we run on that stack, and the worker is on the heap. After a fatal error nothing resumes it.
            unsafe {
                (*context).begin(native, annex);
                survive(|| worker.serve());
                (*context).abandon();
            }
            survive(|| WRECKAGE.set(Some(Extras::take())));
            switch::report_leaving();
            yielder.suspend(Pause::Fatal);
        });
        // SAFETY: nobody else knows the worker yet.
        unsafe { *worker.get().fiber.get() = Some(fiber) };
        Ok(worker)
    }

    #[inline(always)]
    fn serve(self) -> ! {
        switch::report_start();
        let idle_registers = Registers::save();
        loop {
            let mut next = RT.current.get();
            while let Some(task) = next {
                RT.current.set(next);
                let owner = WeakHandle::<Coroutine>::from_address(sched(|sched| sched.owner(task)));
                // SAFETY: rule 1; the task is removed only after the last use.
                let coroutine = unsafe { owner.peek() };
                coroutine.worker.set(Some(self));
                lifecycle::run(task, coroutine);
                lifecycle::retire(task, state::release_own_state);
                next = sched(|sched| {
                    sched.tick();
                    if self.is_right_size() { sched.pop_unstarted() } else { None }
                });
            }
            self.pause(Pause::Idle);
            idle_registers.restore();
            switch::report_arrival();
        }
    }

    /// Gives the thread back to whoever resumed this worker. Call it on the worker.
    #[inline(always)]
    pub fn pause(self, why: Pause) {
        switch::report_leaving();
        // SAFETY: the yielder lives at the base of the worker's stack. It also works from a Fiber's stack above it.
        unsafe { (*self.get().yielder.get()).suspend(why) };
    }

    /// The worker must be paused.
    #[inline(always)]
    pub fn resume(self) -> Pause {
        // SAFETY: only the one who resumes a paused worker touches its fiber.
        match unsafe { (*self.get().fiber.get()).as_mut().unwrap_unchecked() }.resume(()) {
            CoroutineResult::Yield(why) => why,
            CoroutineResult::Return(()) => Pause::Fatal,
        }
    }

    #[inline(always)]
    pub fn note_frame(self) {
        self.get().frame.set(Frame::current());
    }

    pub fn frame(self) -> Option<Frame> {
        self.get().frame.get()
    }

    /// Returns a worker that paused as idle.
    #[inline(always)]
    pub fn release(self) {
        let mut pool = POOL.borrow_mut();
        if pool.idle.len() < MOST_IDLE {
            pool.idle.push(self);
        } else {
            self.retire(&mut pool);
        }
    }

    #[inline(never)]
    fn retire(self, pool: &mut Pool) {
        // SAFETY: the worker came from a box, and leaves the pool here.
        let mut worker = unsafe { Box::from_raw(self.0.as_ptr()) };
        pool.workers.remove(worker.key);
        worker.context.get_mut().end();
        if let Some(mut fiber) = worker.fiber.get_mut().take() {
            // SAFETY: an idle worker's frames own nothing, and an abandoned one's own only request memory.
            unsafe { fiber.force_reset() };
            pool.stacks.release(fiber.into_stack());
        }
    }
}

/// Retires workers that have not been needed lately. Returns when to call it again, if any are left.
pub fn trim() -> Option<Instant> {
    let mut pool = POOL.borrow_mut();
    if pool.idle.len() <= KEPT {
        return None;
    }
    let now = Instant::now();
    if now.since(pool.period_start) >= IDLE_PERIOD {
        let count = pool.unneeded.min(pool.idle.len() - KEPT);
        pool.idle.drain(..count).collect::<Vec<_>>().into_iter().for_each(|worker| worker.retire(&mut pool));
        (pool.period_start, pool.unneeded) = (now, pool.idle.len());
    }
    Some(pool.period_start + IDLE_PERIOD)
}

pub struct StackCounts {
    pub total: usize,
    pub idle: usize,
    pub most_idle: usize,
    pub kept: usize,
}

pub fn stack_counts() -> StackCounts {
    let pool = POOL.borrow();
    StackCounts { total: pool.workers.len(), idle: pool.idle.len(), most_idle: MOST_IDLE, kept: KEPT }
}

/// Call when the request's objects are gone: after a fatal error, some point into these stacks.
pub fn retire_all() {
    let mut pool = POOL.replace(Pool::new());
    pool.workers.iter().map(|(_, &worker)| worker).collect::<Vec<_>>().into_iter().for_each(|w| w.retire(&mut pool));
    WRECKAGE.set(None);
}
