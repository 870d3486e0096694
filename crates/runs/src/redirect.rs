//! An agent's output that a script has sent to a file, where the wrapper's pipes do not see it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::output::Tail;
use crate::report::{AgentCli, Reader, Report};

/// Where one start of an agent writes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Redirects {
    output: Option<Redirect>,
    errors: Option<Redirect>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Redirect {
    path: PathBuf,
    /// What comes before was there already.
    start: u64,
}

impl Redirects {
    pub(crate) fn of_this_process() -> Self {
        let output = Redirect::of(io::stdout().as_fd());
        let errors = Redirect::of(io::stderr().as_fd());
        Self { errors: if errors == output { None } else { errors }, output }
    }

    /// Whether a later start has written over this one's output, or added to it.
    pub(crate) fn shares_output_with(&self, later: &Self) -> bool {
        self.output
            .as_ref()
            .zip(later.output.as_ref())
            .is_some_and(|(own, later)| own.path == later.path)
    }

    /// What the files show, as far as they can be read.
    pub(crate) fn read(&self, hosts: &[&'static dyn AgentCli]) -> Report {
        let (mut reader, mut tail) = (Reader::new(hosts), Tail::default());
        type Add = fn(&mut Reader, &[u8]);
        let streams: [(_, Add); 2] =
            [(&self.errors, Reader::add_errors), (&self.output, Reader::add_output)];
        for (redirect, add) in streams {
            let Some(mut file) = redirect.as_ref().and_then(Redirect::open) else { continue };
            let mut chunk = vec![0; 64 << 10];
            while let Ok(length @ 1..) = file.read(&mut chunk) {
                add(&mut reader, &chunk[..length]);
                tail.add(&chunk[..length]);
            }
        }
        reader.report(&tail.text())
    }
}

impl Redirect {
    fn of(stream: BorrowedFd) -> Option<Self> {
        let metadata = File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
        if !metadata.is_file() {
            return None;
        }
        Some(Self { path: path_of(stream)?, start: metadata.len() })
    }

    fn open(&self) -> Option<impl Read + use<>> {
        // The agent can change the note, and a pipe or a device might never end.
        let length = self.path.metadata().ok().filter(|it| it.is_file())?.len();
        let mut file = File::open(&self.path).ok()?;
        file.seek(SeekFrom::Start(self.start)).ok()?;
        Some(file.take(length.saturating_sub(self.start)))
    }
}

#[cfg(not(target_vendor = "apple"))]
fn path_of(stream: BorrowedFd) -> Option<PathBuf> {
    use std::os::fd::AsRawFd;

    std::fs::read_link(format!("/proc/self/fd/{}", stream.as_raw_fd())).ok()
}

#[cfg(target_vendor = "apple")]
fn path_of(stream: BorrowedFd) -> Option<PathBuf> {
    Some(rustix::fs::getpath(stream).ok()?.into_string().ok()?.into())
}
