//! Running a command of the user's choice as a filter.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

/// Feeds `input` to a command, which is free to ignore it, and collects its standard output.
pub(crate) fn pipe_through(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })
}
