use std::{
    io,
    os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd},
};

/// An eventfd, for waking the poller from another thread or a signal handler.
pub struct Doorbell(OwnedFd);

impl Doorbell {
    pub fn new() -> io::Result<Self> {
        // SAFETY: a descriptor that is not negative is new, and ours.
        unsafe {
            let fd = libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK);
            if fd < 0 { Err(io::Error::last_os_error()) } else { Ok(Self(OwnedFd::from_raw_fd(fd))) }
        }
    }

    /// Safe in a signal handler.
    pub fn ring(fd: RawFd) {
        // SAFETY: a bad descriptor only fails, and the error number is this thread's own.
        unsafe {
            let errno = *libc::__errno_location();
            libc::eventfd_write(fd, 1);
            *libc::__errno_location() = errno;
        }
    }

    pub fn silence(&self) {
        // SAFETY: the count goes to a valid place.
        unsafe { libc::eventfd_read(self.as_raw_fd(), &mut 0) };
    }
}

impl AsRawFd for Doorbell {
    fn as_raw_fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}
