//! CPU time of the process and of the host.

use std::{fs, io, mem};

use super::Instant;

/// Nanoseconds, except for `cpus`.
#[derive(Clone, Copy)]
pub struct Times {
    pub wall: u64,
    pub user: u64,
    pub system: u64,
    pub host_idle: u64,
    pub host_busy: u64,
    pub cpus: u64,
}

impl Times {
    pub fn now() -> io::Result<Self> {
        let stat = fs::read_to_string("/proc/stat")?;
        let ticks: Vec<u64> = stat.split_ascii_whitespace().skip(1).map_while(|field| field.parse().ok()).collect();
        let [user, nice, system, idle, io_wait, irq, soft_irq, steal, ..] = ticks[..] else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let usage = usage_of(libc::RUSAGE_SELF);
        // SAFETY: `sysconf` has no preconditions.
        let (ticks_per_second, cpus) =
            unsafe { (libc::sysconf(libc::_SC_CLK_TCK), libc::sysconf(libc::_SC_NPROCESSORS_ONLN)) };
        let tick = 1_000_000_000 / ticks_per_second.max(1) as u64;
        let nanos = |time: libc::timeval| time.tv_sec as u64 * 1_000_000_000 + time.tv_usec as u64 * 1000;
        Ok(Self {
            wall: Instant::now().since(Instant::ZERO).as_nanos() as u64,
            user: nanos(usage.ru_utime),
            system: nanos(usage.ru_stime),
            host_idle: (idle + io_wait) * tick,
            host_busy: (user + nice + system + irq + soft_irq + steal) * tick,
            cpus: cpus.max(1) as u64,
        })
    }
}

pub(super) fn usage_of(who: libc::c_int) -> libc::rusage {
    // SAFETY: it is plain data for the kernel to fill.
    unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    }
}

/// Over 1, 5 and 15 minutes.
pub fn load_average() -> Option<[f64; 3]> {
    let mut loads = [0.0; 3];
    // SAFETY: the array has room for three.
    (unsafe { libc::getloadavg(loads.as_mut_ptr(), 3) } == 3).then_some(loads)
}
