//! A signal handler that marks the signal, rings a bell for the poller, and calls the handler that it displaced.

use std::{
    ffi::{c_int, c_void},
    io, mem,
    os::fd::{AsRawFd, RawFd},
    sync::atomic::{AtomicI32, AtomicU32, AtomicUsize, Ordering::SeqCst},
};

use super::Doorbell;

pub const COUNT: usize = 32;

/// Has the effect of `sigaction`, and returns the earlier action. PHP keeps its own table of handlers.
pub type SetAction = fn(c_int, Option<&libc::sigaction>) -> libc::sigaction;
type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

static ARRIVED: AtomicU32 = AtomicU32::new(0);
static BELL: AtomicI32 = AtomicI32::new(-1);
static DISPLACED: [(AtomicUsize, AtomicI32); COUNT] = [const { (AtomicUsize::new(0), AtomicI32::new(0)) }; COUNT];

/// An eventfd that a signal handler rings. There is one of each kind at a time.
pub struct Bell(Doorbell, &'static AtomicI32);

impl Bell {
    /// For the signals given to [`intercept`].
    pub fn for_intercepted() -> io::Result<Self> {
        ARRIVED.store(0, SeqCst);
        Self::at(&BELL)
    }

    /// For the handlers given to [`add_echo`]. `EINTR` tells of a signal only if it comes while we block.
    pub fn for_echoes() -> io::Result<Self> {
        Self::at(&ECHO)
    }

    fn at(place: &'static AtomicI32) -> io::Result<Self> {
        Doorbell::new().map(|bell| Self(bell, place)).inspect(|bell| place.store(bell.fd(), SeqCst))
    }

    pub fn fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }

    pub fn silence(&self) {
        self.0.silence();
    }

    /// One bit for each intercepted signal that has come since the last call.
    pub fn take_arrived(&self) -> u32 {
        self.silence();
        ARRIVED.swap(0, SeqCst)
    }
}

impl Drop for Bell {
    fn drop(&mut self) {
        self.1.store(-1, SeqCst);
    }
}

fn action(handler: usize, flags: c_int) -> libc::sigaction {
    // SAFETY: all zeros is the default action with an empty mask.
    libc::sigaction { sa_sigaction: handler, sa_flags: flags, ..unsafe { mem::zeroed() } }
}

/// The kernel's own `sigaction`, past PHP's table.
pub fn raw_action(signal: c_int, new: Option<&libc::sigaction>) -> libc::sigaction {
    let mut earlier = action(libc::SIG_DFL, 0);
    // SAFETY: each pointer is null or valid.
    unsafe { libc::sigaction(signal, new.map_or(std::ptr::null(), std::ptr::from_ref), &mut earlier) };
    earlier
}

pub fn intercept(signal: c_int, set_action: SetAction) {
    let ours = handle as *const () as usize;
    let displaced = set_action(signal, Some(&action(ours, libc::SA_SIGINFO | libc::SA_RESTART)));
    if displaced.sa_sigaction != ours {
        let (handler, flags) = &DISPLACED[signal as usize];
        handler.store(libc::SIG_DFL, SeqCst);
        flags.store(displaced.sa_flags, SeqCst);
        handler.store(displaced.sa_sigaction, SeqCst);
    }
}

pub fn restore(signal: c_int, set_action: SetAction) {
    let (handler, flags) = &DISPLACED[signal as usize];
    let displaced = action(handler.swap(libc::SIG_DFL, SeqCst), flags.load(SeqCst));
    set_action(signal, Some(&displaced));
    // PHP would leave a handler in place, so that a signal that should do nothing cuts sleeps short.
    if displaced.sa_sigaction == libc::SIG_DFL
        && [libc::SIGCHLD, libc::SIGCONT, libc::SIGURG, libc::SIGWINCH].contains(&signal)
    {
        raw_action(signal, Some(&displaced));
    }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: only async-signal-safe calls; the displaced handler is called as its flags say.
    unsafe {
        // Returning from a real fault would only repeat it.
        if [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE].contains(&signal)
            && info.as_ref().is_some_and(|info| info.si_code > 0)
        {
            libc::signal(signal, libc::SIG_DFL);
            return;
        }
        ARRIVED.fetch_or(1 << signal, SeqCst);
        Doorbell::ring(BELL.load(SeqCst));
        let (handler, flags) = &DISPLACED[signal as usize];
        match (handler.load(SeqCst), flags.load(SeqCst) & libc::SA_SIGINFO) {
            (libc::SIG_DFL | libc::SIG_IGN, _) => {}
            (handler, 0) => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
            (handler, _) => mem::transmute::<usize, Handler>(handler)(signal, info, context),
        }
    }
}

static ECHO: AtomicI32 = AtomicI32::new(-1);
static ECHOED_HANDLER: AtomicUsize = AtomicUsize::new(0);
static ECHOES: AtomicU32 = AtomicU32::new(0);
static INTERRUPTIONS: AtomicU32 = AtomicU32::new(0);

/// How many signals with a handler had come when somebody last looked.
pub struct Seen(u32);

impl Seen {
    pub fn now() -> Self {
        Self(ECHOES.load(SeqCst))
    }

    /// Returns whether more have come.
    pub fn catch_up(&mut self) -> bool {
        mem::replace(self, Self::now()).0 != self.0
    }
}

/// Returns a test for whether a signal has come, from now on, whose handler cuts system calls short.
pub fn watch_interruptions() -> impl Fn() -> bool {
    let mark = INTERRUPTIONS.load(SeqCst);
    move || INTERRUPTIONS.load(SeqCst) != mark
}

/// Returns whether the signal has a handler. That must be the same function each time.
pub fn add_echo(signal: c_int, set_action: SetAction) -> bool {
    extern "C" fn echo(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: it was installed with `SA_SIGINFO`.
        unsafe { mem::transmute::<usize, Handler>(ECHOED_HANDLER.load(SeqCst))(signal, info, context) };
        INTERRUPTIONS.fetch_add(u32::from(raw_action(signal, None).sa_flags & libc::SA_RESTART == 0), SeqCst);
        ECHOES.fetch_add(1, SeqCst);
        Doorbell::ring(ECHO.load(SeqCst));
    }
    let (theirs, ours) = (set_action(signal, None), echo as *const () as usize);
    let is_new_handler =
        ![libc::SIG_DFL, libc::SIG_IGN, ours].contains(&theirs.sa_sigaction) && theirs.sa_flags & libc::SA_SIGINFO != 0;
    if is_new_handler {
        ECHOED_HANDLER.store(theirs.sa_sigaction, SeqCst);
        set_action(signal, Some(&libc::sigaction { sa_sigaction: ours, ..theirs }));
    }
    is_new_handler
}
