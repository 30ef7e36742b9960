//! Commands: `popen()` and all that is built on it, `proc_close()` and `pcntl_wait()`.

use std::{
    cell::RefCell,
    ffi::{CStr, c_char, c_int},
    os::fd::{AsRawFd, IntoRawFd},
    ptr,
};

use libc::{FILE, WNOHANG, pid_t, rusage};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{fail_as, fail_with, is_in};
use crate::{
    reactor::{Direction, process, signals},
    runtime::{self, Backoff, Coroutine, Held, Wait, errors},
    zend::{PhpThread, Result, contain, exception},
};

struct Child {
    pid: pid_t,
    /// It was started for its output, by work that had not been cancelled.
    is_expendable: bool,
}

/// glibc keeps the child of a `popen()` to itself and waits for it out of our sight, so we start our own.
static CHILDREN: PhpThread<RefCell<FxHashMap<*mut FILE, Child>>> =
    PhpThread::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher)));

pub unsafe extern "C" fn popen(command: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: here and below, the caller passes what libc's function takes.
    contain(|| unsafe {
        let direction = CStr::from_ptr(mode).to_bytes();
        if !runtime::is_started() || !matches!(direction, b"r" | b"w") {
            return libc::popen(command, mode);
        }
        match process::spawn_shell(CStr::from_ptr(command), direction == b"r") {
            Ok((child, pipe)) => {
                let file = libc::fdopen(pipe.into_raw_fd(), mode);
                CHILDREN
                    .borrow_mut()
                    .insert(file, Child { pid: child, is_expendable: direction == b"r" && !is_caller_cancelled() });
                file
            }
            Err(error) => (fail_as(error.raw_os_error().unwrap_or(libc::ENOMEM)), ptr::null_mut()).1,
        }
    })
}

pub unsafe extern "C" fn pclose(file: *mut FILE) -> c_int {
    // SAFETY: as above.
    contain(|| unsafe {
        let Some(child) = CHILDREN.borrow_mut().remove(&file) else { return libc::pclose(file) };
        libc::fclose(file);
        let mut status = -1;
        // Inside `finally`, no exception is pending.
        if child.is_expendable && is_caller_cancelled() {
            (libc::waitpid(child.pid, &mut status, WNOHANG) == 0).then(|| process::kill_tree(child.pid));
            return status;
        }
        while reap_command(child.pid, &mut status, 0) < 0 && super::errno() == libc::EINTR {}
        status
    })
}

/// Whether a cancellation is on its way out, so that whatever is being closed belongs to cancelled work.
fn is_cancelled() -> bool {
    exception::pending().is_some_and(|thrown| errors::is_cancellation(&thrown))
}

fn is_caller_cancelled() -> bool {
    runtime::is_started() && Coroutine::current().is_ok_and(|caller| caller.has_met_cancellation())
}

/// Waits for a command of PHP's own. If that is cancelled, the command ends too.
unsafe fn reap_command(child: pid_t, status: *mut c_int, options: c_int) -> pid_t {
    // SAFETY: the caller passes a place for the status.
    let try_wait = |options| unsafe { libc::waitpid(child, status, options) };
    let waited = match try_wait(options | WNOHANG) {
        0 if is_cancelled() => Ok(None),
        0 if options & WNOHANG == 0 && runtime::would_block_others() => {
            wait_for(child, options, false, try_wait).map(Some)
        }
        0 if options & WNOHANG == 0 => Ok(Some(try_wait(options))),
        result => Ok(Some(result)),
    };
    waited.unwrap_or_else(|cancellation| (exception::throw(cancellation), None).1).unwrap_or_else(|| {
        process::kill_tree(child);
        fail_as(libc::ECANCELED)
    })
}

/// Repeats `try_wait` without blocking until it has an answer.
fn wait_for(child: pid_t, options: c_int, heeds_signals: bool, try_wait: impl Fn(c_int) -> pid_t) -> Result<pid_t> {
    // The kernel has an event only for the end of one known process.
    let notice = (child > 0 && options == 0).then(|| process::exit_notice(child)).flatten().map(Held::new);
    let (mut backoff, mut seen, is_cut_short) = (Backoff::new(), signals::Seen::now(), signals::watch_interruptions());
    loop {
        match try_wait(options | WNOHANG) {
            0 => {}
            answer => return Ok(answer),
        }
        let wait = Wait::new()?;
        match &notice {
            Some(notice) => wait.on_descriptor(notice.with(|notice| notice.as_raw_fd()), Direction::Read, false)?,
            None => wait.until(Some(backoff.next_try())),
        }
        if heeds_signals {
            wait.on_signal(&mut seen);
        }
        if wait.park()? == Wait::SIGNAL && is_cut_short() {
            return Ok(Some(try_wait(options | WNOHANG))
                .filter(|&answer| answer != 0)
                .unwrap_or_else(|| fail_as(libc::EINTR)));
        }
    }
}

pub unsafe extern "C" fn wait4(child: pid_t, status: *mut c_int, options: c_int, usage: *mut rusage) -> pid_t {
    // SAFETY: as above.
    contain(|| unsafe {
        let try_wait = |options| libc::wait4(child, status, options, usage);
        if !runtime::is_started() || is_in(&[b"proc_get_status"]) {
            return try_wait(options);
        }
        match is_in(&[b"pcntl_wait", b"pcntl_waitpid"]) {
            true if options & WNOHANG == 0 && runtime::would_block_others() => {
                wait_for(child, options, true, try_wait).unwrap_or_else(fail_with)
            }
            // The engine's only other caller ends a `proc_open()` handle.
            false if child > 0 && usage.is_null() => reap_command(child, status, options),
            _ => try_wait(options),
        }
    })
}

pub unsafe extern "C" fn waitpid(child: pid_t, status: *mut c_int, options: c_int) -> pid_t {
    // SAFETY: as above.
    unsafe { wait4(child, status, options, ptr::null_mut()) }
}

pub unsafe extern "C" fn wait3(status: *mut c_int, options: c_int, usage: *mut rusage) -> pid_t {
    // SAFETY: as above.
    unsafe { wait4(-1, status, options, usage) }
}

pub unsafe extern "C" fn wait(status: *mut c_int) -> pid_t {
    // SAFETY: as above.
    unsafe { wait4(-1, status, 0, ptr::null_mut()) }
}

pub unsafe extern "C" fn waitid(
    kind: libc::idtype_t,
    id: libc::id_t,
    info: *mut libc::siginfo_t,
    options: c_int,
) -> c_int {
    // SAFETY: as above. With WNOHANG and nothing to report, the kernel leaves the pid at zero.
    contain(|| unsafe {
        if options & WNOHANG != 0 || info.is_null() || !runtime::would_block_others() || !is_in(&[b"pcntl_waitid"]) {
            return libc::waitid(kind, id, info, options);
        }
        let try_wait = |options| if libc::waitid(kind, id, info, options) < 0 { -1 } else { (*info).si_pid() };
        wait_for(-1, options, true, try_wait).unwrap_or_else(fail_with).min(0)
    })
}
