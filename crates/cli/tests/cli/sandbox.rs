use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_throughline");

/// The time on a sandbox's clock, a Monday.
pub(crate) const NOW: &str = "2026-03-02T09:00:00Z";

/// A scratch home, with a space in its name, that holds a git repository and all state.
pub(crate) struct Sandbox {
    _scratch: tempfile::TempDir,
    pub(crate) home: PathBuf,
    pub(crate) project: PathBuf,
    pub(crate) state: PathBuf,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("my home");
        let sandbox = Self {
            _scratch: scratch,
            project: home.join("project"),
            state: home.join("state"),
            home,
        };
        fs_err::create_dir_all(&sandbox.project).unwrap();
        sandbox.git(&["init", "-q", "-b", "main"]);
        sandbox
    }

    /// Any program, in the project, with a cleared environment and a fixed clock.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let binaries = Path::new(BINARY).parent().unwrap().display();
        command.current_dir(&self.project).stdin(Stdio::null()).env_clear();
        command.env("PATH", format!("{binaries}:/usr/local/bin:/usr/bin:/bin"));
        command.env("HOME", &self.home).env("THROUGHLINE_HOME", &self.state);
        command.envs([("THROUGHLINE_NOW", NOW), ("TZ", "UTC"), ("LANG", "C.UTF-8")]);
        command
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        self.command(arguments).finish()
    }

    /// The output of a command that must succeed and print JSON.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        self.run(arguments).json()
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        self.program("git").args(identity).args(arguments).finish().success().stdout
    }

    /// Writes a file, relative to the project.
    pub(crate) fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(&path, contents).unwrap();
        path
    }

    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        fs_err::read_to_string(self.project.join(path)).unwrap()
    }

    /// Sets the clock of one command.
    pub(crate) fn run_at(&self, time: &str, arguments: &[&str]) -> Outcome {
        self.command(arguments).env("THROUGHLINE_NOW", time).finish()
    }

    /// Whether any byte of any state file spells `text`.
    pub(crate) fn state_holds(&self, text: &str) -> bool {
        self.program("grep").args(["-rqaF", "--", text]).arg(&self.state).finish().code == Some(0)
    }
}

/// Runs a command to its end.
pub(crate) trait Finish {
    fn finish_with_input(&mut self, input: impl AsRef<[u8]>) -> Outcome;

    fn finish(&mut self) -> Outcome {
        self.finish_with_input("")
    }
}

impl Finish for Command {
    fn finish_with_input(&mut self, input: impl AsRef<[u8]>) -> Outcome {
        let piped = self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // The command is free to stop reading.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn success(self) -> Self {
        self.exits(0)
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in {self:#?}"
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.success().stdout).unwrap()
    }
}
