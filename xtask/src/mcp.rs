//! Runs `tests/mcp/client.py`, which uses the official Python client.

use anyhow::Result;

use crate::workspace::{self, Profile, root, sealed};

pub(crate) fn run() -> Result<()> {
    let binary = workspace::binary(Profile::Debug)?;
    let python = workspace::python_environment("mcp", &["mcp==2.4.1"])?.join("python");
    let scratch = tempfile::tempdir()?;
    workspace::run(
        sealed(python, scratch.path())
            .arg("-B")
            .arg(root().join("tests/mcp/client.py"))
            .arg(binary),
    )
}
