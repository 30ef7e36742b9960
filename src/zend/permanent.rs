//! Memory for the thousands of small things that are made at start-up and never freed.

use std::cell::OnceCell;

use bumpalo::Bump;

use super::PhpThread;

pub fn permanent() -> &'static Bump {
    static ARENA: PhpThread<OnceCell<Bump>> = PhpThread::new(OnceCell::new());
    ARENA.get_or_init(|| Bump::with_capacity(128 * 1024))
}
