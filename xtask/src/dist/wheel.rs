//! The wheel, for pipx and `uv tool`. It holds the binary and no Python.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::{DESCRIPTION, LICENSE, Platform, VERSION, copy_binary, copy_texts};
use crate::workspace::{python_environment, run};

pub(super) fn pack(binary: &Path, platform: Platform, into: &Path) -> Result<PathBuf> {
    let (contents, stem) = (tempfile::tempdir()?, format!("throughline-{VERSION}"));
    let info = contents.path().join(format!("{stem}.dist-info"));
    copy_binary(binary, &contents.path().join(format!("{stem}.data/scripts")))?;
    copy_texts(&info.join("licenses"))?;
    let metadata = format!(
        "Metadata-Version: 2.4\nName: throughline\nVersion: {VERSION}\nSummary: {DESCRIPTION}\n\
         License-Expression: {LICENSE}\n"
    );
    fs_err::write(info.join("METADATA"), metadata)?;
    let tags = platform.wheel_tags();
    let tag_lines =
        tags.iter().map(|tag| format!("Tag: py3-none-{tag}\n")).collect::<Vec<_>>().concat();
    let about =
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\n{tag_lines}");
    fs_err::write(info.join("WHEEL"), about)?;

    let mut wheel = Command::new(python_environment("wheel", &["wheel==0.45.1"])?.join("wheel"));
    run(wheel.arg("pack").arg(contents.path()).arg("--dest-dir").arg(into).stdout(Stdio::null()))?;
    Ok(into.join(format!("{stem}-py3-none-{}.whl", tags.join("."))))
}
