//! Runs tests/proxy: the official API clients and mini-swe-agent, through the proxy.

use anyhow::Result;

use crate::workspace::{self, Profile, sealed};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the tests whose name holds this
    filter: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let tests = workspace::root().join("tests/proxy");
    let requirements = fs_err::read_to_string(tests.join("requirements.txt"))?;
    let pinned = requirements.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let to_install: Vec<_> = pinned.chain(["--no-deps"]).collect();
    let python = workspace::python_environment("proxy", &to_install)?.join("python");
    let (binary, scratch) = (workspace::binary(Profile::Debug)?, tempfile::tempdir()?);
    let mut unittest = sealed(python, scratch.path());
    unittest.env("THROUGHLINE_BINARY", binary).env("PYTHONPATH", workspace::root().join("tests"));
    unittest.args(["-m", "unittest", "discover", "--verbose", "--start-directory"]).arg(tests);
    workspace::run(unittest.args(args.filter.iter().flat_map(|filter| ["-k", filter])))
}
