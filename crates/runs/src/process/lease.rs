//! Keeping the hold on the ledger.
//!
//! A lease is counted in sixths from the moment its renewal was sent, which is before the database
//! starts counting. It is renewed after one. After four the command is asked to stop, and after
//! five the watchdog kills it. So the command is gone before another machine can take the job.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::ledger::{Lapsed, Ledger, Tenure};
use anyhow::Result;

use super::watchdog::Watchdog;
use crate::lock;

pub(super) struct Lease {
    ledger: Ledger,
    /// When the command must stop. A hold that needs no renewal has no such time.
    safe_until: Arc<Mutex<Option<Instant>>>,
    /// Dropping it ends the renewals.
    _renewing: Sender<()>,
}

impl Lease {
    pub(super) fn take(ledger: &Ledger, lease: Duration, watchdog: Arc<Watchdog>) -> Result<Self> {
        let (sixth, safe_until) = (lease / 6, Arc::new(Mutex::new(None)));
        let (renewing, stopped) = mpsc::channel();
        let asked_at = Instant::now();
        if ledger.hold(lease)? == Tenure::WhileRenewed {
            let (ledger, safe_until) = (ledger.clone(), Arc::clone(&safe_until));
            let set = move |stop_at: Instant| {
                *lock(&safe_until) = Some(stop_at);
                watchdog.kill_after((stop_at + sixth).saturating_duration_since(Instant::now()));
            };
            set(asked_at + sixth * 4);
            thread::spawn(move || {
                while stopped.recv_timeout(sixth) == Err(RecvTimeoutError::Timeout) {
                    let asked_at = Instant::now();
                    match ledger.renew() {
                        Ok(()) => set(asked_at + sixth * 4),
                        // Another run may have begun, so there is no time to be polite.
                        Err(error) if error.is::<Lapsed>() => {
                            return set(asked_at.checked_sub(sixth).unwrap_or(asked_at));
                        }
                        Err(_) => {}
                    }
                }
            });
        }
        Ok(Self { ledger: ledger.clone(), safe_until, _renewing: renewing })
    }

    pub(super) fn is_lost(&self) -> bool {
        lock(&self.safe_until).is_some_and(|limit| Instant::now() >= limit)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.ledger.release();
    }
}
