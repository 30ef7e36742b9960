//! Child processes.

use std::{
    ffi::CStr,
    fs, io, mem,
    os::fd::{AsRawFd, FromRawFd, OwnedFd},
    ptr,
};

use libc::pid_t;

/// What `popen` does: runs `command` in a shell, with a pipe from its output or to its input. The child inherits
/// ignored signals and the signal mask, which `std::process` would reset.
pub fn spawn_shell(command: &CStr, reads: bool) -> io::Result<(pid_t, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    let (ours, theirs, target): (OwnedFd, OwnedFd, _) = match reads {
        true => (reader.into(), writer.into(), libc::STDOUT_FILENO),
        false => (writer.into(), reader.into(), libc::STDIN_FILENO),
    };
    let arguments = [c"sh".as_ptr(), c"-c".as_ptr(), command.as_ptr(), ptr::null()];
    let mut pid = 0;
    // SAFETY: the actions are initialized before use and destroyed after; both lists end in null.
    let error = unsafe {
        let mut actions = mem::zeroed();
        libc::posix_spawn_file_actions_init(&mut actions);
        libc::posix_spawn_file_actions_adddup2(&mut actions, theirs.as_raw_fd(), target);
        let error = libc::posix_spawn(
            &mut pid,
            c"/bin/sh".as_ptr(),
            &actions,
            ptr::null(),
            arguments.as_ptr().cast(),
            environment(),
        );
        libc::posix_spawn_file_actions_destroy(&mut actions);
        error
    };
    if error == 0 { Ok((pid, ours)) } else { Err(io::Error::from_raw_os_error(error)) }
}

/// The program may have its own copy of `environ`, which libc then uses. PHP loads us with `RTLD_DEEPBIND`, so that
/// our own reference would find the unused original.
fn environment() -> *const *mut libc::c_char {
    // SAFETY: the program's handle is always there, and libc defines this symbol as such a pointer.
    unsafe { *libc::dlsym(libc::dlopen(ptr::null(), libc::RTLD_LAZY), c"__environ".as_ptr()).cast() }
}

/// A descriptor that becomes readable when the process has ended.
pub fn exit_notice(pid: pid_t) -> Option<OwnedFd> {
    // SAFETY: a descriptor that is not negative is new, and ours.
    unsafe {
        let fd = libc::syscall(libc::SYS_pidfd_open, pid, 0);
        (fd >= 0).then(|| OwnedFd::from_raw_fd(fd as i32))
    }
}

/// Kills an unreaped child of ours and all that it has started, and reaps it. A process group would be simpler, but
/// would cut the command off from the terminal.
pub fn kill_tree(child: pid_t) {
    let signal = |pid, signal| {
        // SAFETY: no preconditions. Each pid is held by a stopped parent, or by us, so it cannot have been reused.
        unsafe { libc::kill(pid, signal) == 0 }
    };
    let (mut tree, mut next) = (vec![child], 0);
    while let Some(&pid) = tree.get(next) {
        signal(pid, libc::SIGSTOP);
        wait_until_stopped(pid);
        for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            tree.extend(children.split_ascii_whitespace().filter_map(|child| child.parse::<pid_t>().ok()));
        }
        next += 1;
    }
    // Our own child comes last. We may not kill one that changed its user, and must not wait for it then.
    if tree.iter().rev().fold(false, |_, &pid| signal(pid, libc::SIGKILL)) {
        // SAFETY: no status is asked for.
        while unsafe { libc::waitpid(child, ptr::null_mut(), 0) } < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
    }
}

/// A process that is in the middle of a fork gets its new child before it stops.
fn wait_until_stopped(pid: pid_t) {
    let is_running = || {
        fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| stat.rsplit(") ").next().is_some_and(|rest| rest.starts_with('R')))
    };
    for _ in (0..50).take_while(|_| is_running()) {
        std::thread::sleep(std::time::Duration::from_micros(100));
    }
}
