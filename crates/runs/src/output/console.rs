//! Where a run's output goes.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::AsFd;
use std::sync::Arc;

use anyhow::{Context, Result};
use throughline_base::text::printable;

pub(crate) struct Console {
    pub(crate) stdout: Arc<File>,
    pub(crate) stderr: Arc<File>,
    is_held_back: bool,
}

impl Console {
    /// Our own standard output and error, without the buffering of `std`.
    pub(crate) fn live() -> Result<Self> {
        let (stdout, stderr) = (
            io::stdout().as_fd().try_clone_to_owned()?,
            io::stderr().as_fd().try_clone_to_owned()?,
        );
        Ok(Self {
            stdout: Arc::new(stdout.into()),
            stderr: Arc::new(stderr.into()),
            is_held_back: false,
        })
    }

    /// Nameless files, which are shown only on request.
    pub(crate) fn held_back() -> Result<Self> {
        let spool =
            || tempfile::tempfile().map(Arc::new).context("cannot create a file for the output");
        Ok(Self { stdout: spool()?, stderr: spool()?, is_held_back: true })
    }

    pub(crate) fn note(&self, message: &str) {
        super::write(&self.stderr, format!("{}\n", printable(message)).as_bytes());
    }

    /// Prints what was held back.
    pub(crate) fn reveal(&self) {
        let replay = |mut spool: &File, sink: &mut dyn io::Write| {
            spool.rewind()?;
            io::copy(&mut spool, sink)?;
            sink.flush()
        };
        if self.is_held_back {
            let _ = replay(&self.stdout, &mut io::stdout());
            let _ = replay(&self.stderr, &mut io::stderr());
        }
    }
}
