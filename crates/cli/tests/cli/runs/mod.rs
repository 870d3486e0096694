mod agents;
mod briefs;
mod effects;
mod history;
mod identity;
mod outcomes;
mod placeholder;
#[cfg(target_os = "linux")]
mod postgres;
#[cfg(target_os = "linux")]
mod processes;
mod safeguards;
mod slots;
#[cfg(target_os = "linux")]
mod storm;

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::{Finish, Outcome, Sandbox};

/// A wrapper in the background. It is killed if its test fails.
struct Background(Child);

impl Background {
    fn start(mut command: Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    #[cfg(target_os = "linux")]
    fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    fn code(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }

    fn kill(self) {
        drop(self);
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Scripts end with this to say that they have got there, and to go on when the test lets them.
const PAUSE: &str = "touch paused; until [ -e go ]; do sleep 0.05; done";

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never came to hold");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The shorthands of these tests.
trait Jobs {
    /// `run --job nightly` with `flags`, around a shell script.
    fn job(&self, flags: &[&str], script: &str) -> Command;
    fn once(&self, arguments: &[&str], script: &str) -> Outcome;
    /// Starts `command` and waits for its [`PAUSE`].
    fn paused(&self, command: Command) -> Background;
    fn last_run(&self) -> Value;
    fn outcomes(&self) -> Vec<String>;
    fn count_lines(&self, file: &str) -> usize;
}

impl Jobs for Sandbox {
    fn job(&self, flags: &[&str], script: &str) -> Command {
        self.command(&[&["run", "--job", "nightly"], flags, &["--", "sh", "-c", script]].concat())
    }

    fn once(&self, arguments: &[&str], script: &str) -> Outcome {
        self.command(&[&["once"], arguments, &["--", "sh", "-c", script]].concat()).finish()
    }

    fn paused(&self, command: Command) -> Background {
        let background = Background::start(command);
        eventually(|| fs_err::remove_file(self.project.join("paused")).is_ok());
        background
    }

    fn last_run(&self) -> Value {
        self.json(&["runs", "--json"])[0].clone()
    }

    fn outcomes(&self) -> Vec<String> {
        let runs = self.json(&["runs", "--json"]);
        runs.as_array()
            .unwrap()
            .iter()
            .map(|run| run["outcome"].as_str().unwrap().to_owned())
            .collect()
    }

    fn count_lines(&self, file: &str) -> usize {
        fs_err::read_to_string(self.project.join(file)).unwrap_or_default().lines().count()
    }
}
