//! The system's list of processes.

use rustix::process::Pid;

pub(super) use platform::living;

pub(super) struct Process {
    pub(super) id: Pid,
    pub(super) parent: Option<Pid>,
    pub(super) group: Option<Pid>,
    /// Whether it was started with the mark that was looked for.
    pub(super) is_marked: bool,
}

fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok().filter(|id| *id > 0)?)
}

#[cfg(target_os = "linux")]
mod platform {
    use std::path::Path;
    use std::time::Duration;
    use std::{fs, thread};

    use super::{Process, pid};
    use crate::process::family::MARKS_VARIABLE;

    /// The fields of `/proc/PID/stat`, numbered as in proc(5).
    struct Stat(Vec<String>);

    impl Stat {
        const STATE: usize = 3;
        const PARENT: usize = 4;
        const GROUP: usize = 5;
        const MEMORY: usize = 23;
        const CODE_START: usize = 26;
        const ENVIRONMENT_START: usize = 50;
        const ENVIRONMENT_END: usize = 51;

        fn read(folder: &Path) -> Option<Self> {
            let bytes = fs::read(folder.join("stat")).ok()?;
            let text = String::from_utf8_lossy(&bytes);
            // The name before it may hold spaces and brackets.
            Some(Self(text.rsplit_once(')')?.1.split_whitespace().map(str::to_owned).collect()))
        }

        fn field(&self, number: usize) -> &str {
            self.0.get(number - Self::STATE).map_or("", String::as_str)
        }

        /// In the middle of an `exec`, an environment reads as empty although it is not.
        fn has_environment(&self) -> bool {
            self.field(Self::MEMORY) != "0"
                && (self.field(Self::CODE_START) == "0"
                    || self.field(Self::ENVIRONMENT_START) != self.field(Self::ENVIRONMENT_END))
        }
    }

    /// The processes that have not ended.
    pub(in crate::process) fn living(mark: &str) -> Vec<Process> {
        // A sandbox may show the `/proc` of another namespace, whose ids mean other processes here.
        let own = fs::read_link("/proc/self").ok().and_then(|link| pid(link.to_str()?));
        if own != Some(rustix::process::getpid()) {
            return Vec::new();
        }
        let read = |entry: fs::DirEntry| {
            let (id, folder) = (pid(entry.file_name().to_str()?)?, entry.path());
            let stat =
                Stat::read(&folder).filter(|stat| !matches!(stat.field(Stat::STATE), "Z" | "X"))?;
            let is_marked = stat.field(Stat::MEMORY) != "0" && carries(&environment(&folder), mark);
            Some(Process {
                id,
                parent: pid(stat.field(Stat::PARENT)),
                group: pid(stat.field(Stat::GROUP)),
                is_marked,
            })
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
    }

    fn environment(folder: &Path) -> Vec<u8> {
        for _ in 0..500 {
            match fs::read(folder.join("environ")) {
                Ok(bytes)
                    if bytes.is_empty()
                        && Stat::read(folder).is_some_and(|stat| stat.has_environment()) =>
                {
                    thread::sleep(Duration::from_millis(1));
                }
                read => return read.unwrap_or_default(),
            }
        }
        Vec::new()
    }

    fn carries(environment: &[u8], mark: &str) -> bool {
        let mut marks = environment
            .split(|byte| *byte == 0)
            .filter_map(|entry| entry.strip_prefix(MARKS_VARIABLE.as_bytes()));
        marks.any(|marks| memchr::memmem::find(marks, mark.as_bytes()).is_some())
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::process::Command;

    use super::{Process, pid};
    use crate::process::family::MARKS_VARIABLE;

    /// The processes that have not ended.
    pub(in crate::process) fn living(mark: &str) -> Vec<Process> {
        // `-E` appends each process's environment to its command.
        let listing = Command::new("/bin/ps")
            .args(["-AEww", "-o", "pid=,ppid=,pgid=,state=,command="])
            .env_clear()
            .output();
        let listing = listing.map(|listing| listing.stdout).unwrap_or_default();
        let read = |line: &str| {
            let mut words = line.split_whitespace();
            let (id, parent, group) = (pid(words.next()?)?, pid(words.next()?), pid(words.next()?));
            words.next().filter(|state| !state.starts_with('Z'))?;
            let is_marked =
                words.any(|word| word.starts_with(MARKS_VARIABLE) && word.contains(mark));
            Some(Process { id, parent, group, is_marked })
        };
        String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
    }
}
