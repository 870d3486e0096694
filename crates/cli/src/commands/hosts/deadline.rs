//! Ends a hook that takes too long.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{io, process, thread};

/// Dropping it calls the limit off.
pub(super) struct Deadline(Sender<Duration>);

impl Deadline {
    /// When the time is up, `give_up` runs and the process exits 0.
    pub(super) fn start(
        mut patience: Duration,
        give_up: impl FnOnce() + Send + 'static,
    ) -> io::Result<Self> {
        let (sender, resets) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            loop {
                match resets.recv_timeout(patience) {
                    Ok(more) => patience = more,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => break,
                }
            }
            give_up();
            process::exit(0)
        })?;
        Ok(Self(sender))
    }

    pub(super) fn reset(&self, patience: Duration) {
        // The receiver is gone only if the process is ending.
        let _ = self.0.send(patience);
    }
}
