//! Ends a hook that takes too long. A timer does it, since starting and stopping a thread would
//! add a tenth to every hook.

#![expect(unsafe_code, reason = "no crate offers a timer signal behind a safe interface")]

use std::io;
use std::mem::MaybeUninit;
use std::time::Duration;

use signal_hook::consts::SIGALRM;
use signal_hook::low_level;
use throughline_engine::hosts::LogEntry;

pub(super) struct Deadline(());

impl Deadline {
    /// When the time is up, the process logs `entry` and exits 0.
    pub(super) fn start(patience: Duration, entry: LogEntry) -> io::Result<Self> {
        let give_up = move || {
            entry.append();
            low_level::exit(0);
        };
        // SAFETY: the handler makes only async-signal-safe system calls, and never returns.
        unsafe { low_level::register(SIGALRM, give_up) }?;
        unblock_alarm();
        let deadline = Self(());
        deadline.reset(patience);
        Ok(deadline)
    }

    pub(super) fn reset(&self, patience: Duration) {
        let timer = libc::itimerval {
            it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
            it_value: libc::timeval {
                tv_sec: patience.as_secs() as _,
                tv_usec: patience.subsec_micros() as _,
            },
        };
        // SAFETY: `timer` is valid for the call, which can then not fail, and no old value is asked for.
        unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
    }
}

/// A process inherits the signals that the thread which started it had blocked.
fn unblock_alarm() {
    let mut signals = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set before the other two read it.
    unsafe {
        libc::sigemptyset(signals.as_mut_ptr());
        libc::sigaddset(signals.as_mut_ptr(), SIGALRM);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, signals.as_ptr(), std::ptr::null_mut());
    }
}
