//! Going from one stack to any other, with calls and returns that the CPU can predict.
//!
//! corosensei resumes with a `call` and suspends with a `ret`. Used in that way, it makes a coroutine return from a
//! function that another has entered, and two returns go wrong in each switch. So here every stack leaves by the same
//! step: it resumes a new coroutine on a side stack, which returns at once, but to another caller.

use std::{cell::Cell, mem::MaybeUninit, ops::Range, ptr::NonNull, sync::Once};

use corosensei::{
    Coroutine, Yielder,
    stack::{Stack, StackPointer, valgrind::ValgrindStackRegistration},
};

use super::{memory::page, stacks::GUARD};

/// With its guard. It is for the code that chooses, which does not recurse, and for any signal handler.
const SIDE_STACK_SIZE: usize = 512 * 1024;

#[repr(align(16))]
struct SideStack(#[allow(dead_code, reason = "only its address is used")] [u8; SIDE_STACK_SIZE]);

static mut SIDE_STACK: MaybeUninit<SideStack> = MaybeUninit::uninit();

/// Where a stack was left. Nothing below it is live.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Place(StackPointer);

impl Place {
    /// Where an unwinder finds the end of a stack: a caller whose registers and return address are all zero.
    #[inline(always)]
    fn nowhere() -> Self {
        static ZEROS: [usize; 4] = [0; 4];
        Self(NonNull::from(&ZEROS).addr())
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get()
    }
}

struct Span(Range<usize>);

// SAFETY: spans are mapped and aligned, and have a guard.
unsafe impl Stack for Span {
    #[inline(always)]
    fn base(&self) -> StackPointer {
        // SAFETY: nothing is mapped at 0.
        unsafe { StackPointer::new_unchecked(self.0.end) }
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.0.start).unwrap_or(StackPointer::MIN)
    }
}

#[inline(always)]
fn side_stack() -> Range<usize> {
    let start = &raw mut SIDE_STACK as usize;
    start..start + SIDE_STACK_SIZE
}

/// Call before the first switch.
pub fn prepare() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(guard_side_stack);
}

fn guard_side_stack() {
    // SAFETY: these whole pages are the unused end of the side stack.
    unsafe { libc::mprotect(side_stack().start.next_multiple_of(page()) as _, GUARD, libc::PROT_NONE) };
    std::mem::forget(ValgrindStackRegistration::new(side_stack().start as _, SIDE_STACK_SIZE));
}

/// Where the coroutine will return to. It is the one private fact of corosensei's that we use, hence the pin.
#[inline(always)]
fn caller_of(yielder: &Yielder<(), ()>) -> &Cell<Place> {
    const { assert!(size_of::<Yielder<(), ()>>() == size_of::<Cell<Place>>()) };
    // SAFETY: a yielder is a transparent cell with the stack pointer of whoever resumed the coroutine.
    unsafe { &*(&raw const *yielder).cast() }
}

/// Leaves this stack, gives its place to `choose`, and goes on at the place that `choose` returns.
///
/// # Safety
/// Only one thread may use this module. `choose` must not switch or unwind, and must return a place whose stack is
/// still there and has not run since.
#[inline(always)]
pub unsafe fn switch(choose: impl FnOnce(Place) -> Place + 'static) {
    let mut passage = Coroutine::with_stack(Span(side_stack()), move |yielder, ()| {
        // `choose` may unmap the stack that was left, where an unwinder would then look.
        caller_of(yielder).set(choose(caller_of(yielder).replace(Place::nowhere())));
    });
    passage.resume(());
    // Whoever comes back here has finished a passage of their own.
    std::mem::forget(passage);
}

/// For `choose`, in place of returning: runs `body` on a stack that has no place yet.
///
/// # Safety
/// The stack must be unused, and have a guard. `body` must never return or unwind.
pub unsafe fn start(stack: Range<usize>, body: impl FnOnce() + 'static) -> ! {
    let mut coroutine = Coroutine::with_stack(Span(stack), move |yielder, ()| {
        caller_of(yielder).set(Place::nowhere());
        body();
    });
    coroutine.resume(());
    unreachable!("nobody knows this place")
}

#[cfg(test)]
mod tests {
    use std::{backtrace::Backtrace, cell::RefCell, collections::VecDeque};

    use super::*;
    use crate::reactor::stacks::Stacks;

    thread_local! {
        static LINE: RefCell<VecDeque<Place>> = RefCell::default();
        static LOG: RefCell<Vec<(usize, usize)>> = RefCell::default();
    }

    fn take_turn() {
        let rotate = |left| LINE.with_borrow_mut(|line| (line.push_back(left), line.pop_front().unwrap()).1);
        // SAFETY: each place in the line is used once. No other test switches.
        unsafe { switch(rotate) }
    }

    #[test]
    fn stacks_take_turns_keep_their_locals_and_can_be_traced() {
        prepare();
        let mut stacks = Stacks::new();
        for id in 1..=2 {
            let stack = stacks.allocate(256 * 1024, false).unwrap().native;
            let body = move || {
                assert!(Backtrace::force_capture().to_string().contains("handover"));
                for turn in 0..usize::MAX {
                    LOG.with_borrow_mut(|log| log.push((id, turn)));
                    take_turn();
                }
            };
            // SAFETY: as above; the stack is new.
            unsafe {
                switch(move |left| {
                    LINE.with_borrow_mut(|line| line.push_back(left));
                    start(stack, body)
                });
            }
        }
        take_turn();
        assert_eq!(LOG.take(), [(1, 0), (2, 0), (1, 1), (2, 1), (1, 2)]);
    }
}
