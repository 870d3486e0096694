//! Runs tests/proxy: the official API clients and mini-swe-agent, through the proxy.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{self, Profile, sealed};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the tests whose name holds this
    filter: Option<String>,
    /// The Python to build the environment with, 3.11 or later
    #[arg(long, default_value = "python3")]
    python: PathBuf,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let tests = workspace::root().join("tests/proxy");
    let python = environment(&args.python, &tests.join("requirements.txt"))?;
    let (binary, scratch) = (workspace::binary(Profile::Debug)?, tempfile::tempdir()?);
    let mut unittest = sealed(python, scratch.path());
    unittest.env("THROUGHLINE_BINARY", binary);
    unittest.args(["-m", "unittest", "discover", "--verbose", "--start-directory"]).arg(tests);
    workspace::run(unittest.args(args.filter.iter().flat_map(|filter| ["-k", filter])))
}

/// The interpreter of a virtual environment that holds the pinned packages and no others.
fn environment(python: &Path, requirements: &Path) -> Result<PathBuf> {
    let folder = workspace::target().join("proxy-venv");
    let (interpreter, installed) = (folder.join("bin/python"), folder.join("installed.txt"));
    let wanted = fs_err::read_to_string(requirements)?;
    if !interpreter.exists() || fs_err::read_to_string(&installed).ok().as_ref() != Some(&wanted) {
        workspace::run(Command::new(python).args(["-m", "venv", "--clear"]).arg(&folder))
            .context("the proxy's tests need Python with its `venv` module")?;
        // Compiling every module of a hundred packages takes longer than the tests.
        let install =
            ["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--requirement"];
        workspace::run(Command::new(&interpreter).args(install).arg(requirements))?;
        fs_err::write(installed, wanted)?;
    }
    Ok(interpreter)
}
