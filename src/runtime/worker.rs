//! Stacks that run coroutines. A worker runs unstarted coroutines back to back, stays with one that waits, and
//! returns to the pool when the next in line has a stack of its own.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    iter,
    ptr::{self, NonNull},
};

use slab::Slab;

use super::{Coroutine, RT, lifecycle, sched, switch};
use crate::{
    reactor::{
        handover::{self, Place},
        memory,
        stacks::{self, Stack, Stacks},
    },
    zend::{
        Frame, PhpThread, WeakHandle, engine,
        state::{self, RareState, Registers, StackContext},
        survive,
    },
};

/// The least that a waiting coroutine's stack holds, counted against `memory_limit`.
pub const STACK_CHARGE: usize = 4096;
const SMALLEST_STACK: usize = 64 * 1024;
/// Idle workers are retired once they are not needed, all but so many.
const KEPT: usize = 16;
/// Retiring so many takes about a millisecond.
const RETIRED_AT_ONCE: usize = 256;

struct Worker {
    stack: Stack,
    /// Where it was left. `None` until then.
    place: Cell<Option<Place>>,
    /// Where its coroutine is suspended.
    frame: Cell<Option<Frame>>,
    /// On its own stack. Null until it first runs.
    context: Cell<*mut StackContext>,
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
    /// Reused from the back, and retired from the front.
    idle: VecDeque<WorkerRef>,
    /// The fewest idle workers since the last [`mark_surplus`]: so many were not needed.
    unneeded: usize,
    /// Idle ones that are about to go. In order of address, so that whole mappings go with them.
    surplus: Vec<WorkerRef>,
}

impl Pool {
    const fn new() -> Self {
        Self { stacks: Stacks::new(), workers: Slab::new(), idle: VecDeque::new(), unneeded: 0, surplus: Vec::new() }
    }

    /// They must be idle or abandoned, and off the idle list.
    #[inline(never)]
    fn retire(&mut self, workers: Vec<WorkerRef>) {
        let stacks = workers.into_iter().map(|worker| {
            // SAFETY: the worker came from a box, and leaves the pool here.
            let worker = unsafe { Box::from_non_null(worker.0) };
            self.workers.remove(worker.key);
            // SAFETY: its stack is still there.
            unsafe { worker.context.get().as_mut() }.map(StackContext::end);
            // An idle worker's frames own nothing, and an abandoned one's own only request memory.
            worker.stack
        });
        self.stacks.release(stacks.collect());
    }

    /// After `None` no worker is idle, so none can keep a new one from fitting the limits.
    fn find_spare(&mut self, outdated: Option<WorkerRef>) -> Option<WorkerRef> {
        let mut outdated = Vec::from_iter(outdated);
        let mut spares = iter::from_fn(|| self.idle.pop_back().or_else(|| self.surplus.pop()));
        let spare = spares.find(|&worker| worker.is_right_size() || (outdated.push(worker), false).1);
        self.retire(outdated);
        spare
    }

    fn retire_surplus(&mut self) -> bool {
        if !self.surplus.is_empty() {
            let some = self.surplus.split_off(self.surplus.len().saturating_sub(RETIRED_AT_ONCE));
            self.retire(some);
            if self.surplus.is_empty() {
                self.surplus.shrink_to_fit();
                self.idle.shrink_to_fit();
                self.workers.shrink_to_fit();
            }
        }
        !self.surplus.is_empty()
    }
}

static POOL: PhpThread<RefCell<Pool>> = PhpThread::new(RefCell::new(Pool::new()));
/// The engine state of a coroutine that died, on its way to the main script.
pub(super) static WRECKAGE: PhpThread<Cell<Option<RareState>>> = PhpThread::new(Cell::new(None));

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
        let worker = pool.idle.pop_back();
        pool.unneeded = pool.unneeded.min(pool.idle.len());
        worker.filter(|worker| worker.is_right_size()).map_or_else(|| Self::create(&mut pool, worker), Ok)
    }

    #[inline(always)]
    fn is_right_size(self) -> bool {
        self.get().size == engine::fiber_stack_size()
    }

    #[inline(never)]
    fn create(pool: &mut Pool, outdated: Option<Self>) -> Result<Self, String> {
        if let Some(worker) = pool.find_spare(outdated) {
            return Ok(worker);
        }
        // Nobody could catch a helper's failure, and signals, timeouts and cleanup depend on helpers.
        let is_vital = RT.current.get().is_some_and(Coroutine::is_helper);
        if !is_vital && !engine::has_memory_for((pool.workers.len() + 1) * STACK_CHARGE) {
            return Err(format!("{} stacks of {STACK_CHARGE} bytes each fill memory_limit", pool.workers.len()));
        }
        let stack = pool
            .stacks
            .allocate(engine::fiber_stack_size().max(SMALLEST_STACK), is_vital)
            .map_err(|e| e.to_string())?;
        let worker = Self(Box::into_non_null(Box::new(Worker {
            stack,
            place: Cell::new(None),
            frame: Cell::new(None),
            context: Cell::new(ptr::null_mut()),
            key: pool.workers.vacant_key(),
            size: engine::fiber_stack_size(),
        })));
        pool.workers.insert(worker);
        Ok(worker)
    }

    /// For the dispatcher: where the worker goes on. A new one starts from here.
    #[inline(always)]
    pub fn place_or_start(self) -> Place {
        self.get().place.get().unwrap_or_else(|| self.start())
    }

    #[inline(always)]
    pub fn note_place(self, place: Place) {
        self.get().place.set(Some(place));
    }

    #[inline(never)]
    fn start(self) -> ! {
        let (native, annex) = (self.get().stack.native.clone(), POOL.borrow().stacks.annex(&self.get().stack));
        // SAFETY: the stack is new, and its first frame never ends. After a fatal error no PHP code runs on it.
        unsafe {
            handover::start(native.clone(), move || {
                let mut context = StackContext::default();
                let context = &raw mut context;
                self.get().context.set(context);
                (*context).begin(native, annex);
                survive(|| self.serve());
                (*context).abandon();
                survive(|| WRECKAGE.set(Some(RareState::take())));
                // Objects may point at frames below its last place, which must not be shed.
                self.get().place.set(None);
                switch::leave_after_fatal_error();
            })
        }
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
            self.release();
            switch::leave_worker(&idle_registers);
        }
    }

    /// Gives back the pages below the live frames, and returns the size of those. The worker must not be running.
    fn shed(self) -> usize {
        let native = &self.get().stack.native;
        // Otherwise it was left on a Fiber's stack, and we cannot tell what is live on its own.
        let Some(live) = self.get().place.get().map(Place::address).filter(|live| native.contains(live)) else {
            return 0;
        };
        // SAFETY: nothing is live below its place.
        unsafe { stacks::discard(native.start..live) };
        native.end - live
    }

    #[inline(always)]
    fn innermost(self) -> usize {
        self.get().place.get().map_or(0, Place::address)
    }

    #[inline(always)]
    pub fn prefetch(self) {
        memory::prefetch(self.0.as_ptr() as usize, size_of::<Worker>() + 63);
    }

    /// The first access to a page also has to read the page tables.
    #[inline(always)]
    pub fn prefetch_page(self) {
        memory::prefetch(self.innermost(), 1);
    }

    /// The innermost frames of its two stacks, which is all that a shallow coroutine has.
    #[inline(always)]
    pub fn prefetch_stack(self) {
        let innermost = self.innermost().wrapping_sub(256);
        memory::prefetch(innermost, (self.get().context.get() as usize).wrapping_sub(innermost).min(2560));
        self.frame().inspect(|frame| memory::prefetch(frame.address() - 256, 384));
    }

    #[inline(always)]
    pub fn note_frame(self) {
        self.get().frame.set(Frame::current());
    }

    pub fn frame(self) -> Option<Frame> {
        self.get().frame.get()
    }

    /// Returns the running worker to the pool, just before it leaves.
    #[inline(always)]
    fn release(self) {
        let mut pool = POOL.borrow_mut();
        // The short stacks of a crowd are the last to be reused, and the first to go.
        if self.get().stack.native.len() >= self.get().size - self.get().size / 64 {
            pool.idle.push_back(self);
        } else {
            pool.idle.push_front(self);
        }
    }
}

/// Sets aside the workers that have not been needed since the last call. Returns how many are aside.
pub fn mark_surplus() -> usize {
    let pool = &mut *POOL.borrow_mut();
    let count = pool.unneeded.min(pool.idle.len().saturating_sub(KEPT));
    pool.surplus.extend(pool.idle.drain(..count));
    pool.surplus.sort_by_cached_key(|worker| worker.get().stack.native.start);
    pool.unneeded = pool.idle.len();
    pool.surplus.len()
}

/// Retires a part of them. Returns whether more are left.
pub fn retire_surplus() -> bool {
    POOL.borrow_mut().retire_surplus()
}

/// Gives back the pages that stacks no longer use, and returns the bytes that they do. No worker may be running.
pub fn shed_all() -> usize {
    let pool = POOL.borrow();
    pool.workers.iter().map(|(_, worker)| worker.shed()).sum()
}

pub struct StackCounts {
    pub total: usize,
    pub idle: usize,
    pub capacity: usize,
    pub kept: usize,
}

pub fn stack_counts() -> StackCounts {
    let pool = POOL.borrow();
    let idle = pool.idle.len() + pool.surplus.len();
    StackCounts { total: pool.workers.len(), idle, capacity: pool.workers.capacity().max(KEPT), kept: KEPT }
}

/// Call when the request's objects are gone: after a fatal error, some point into these stacks.
pub fn retire_all() {
    let mut pool = POOL.replace(Pool::new());
    let all = pool.workers.iter().map(|(_, &worker)| worker).collect();
    pool.retire(all);
    WRECKAGE.set(None);
}
