//! The npm packages: one with the binary of each platform, and `throughline`, which depends on all
//! of them as optional. npm installs the one that fits, and no install script runs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{DESCRIPTION, LICENSE, Platform, VERSION, copy_binary, copy_texts};
use crate::workspace::{root, run};

pub(super) fn pack_binary(binary: &Path, platform: Platform, into: &Path) -> Result<PathBuf> {
    let fields = json!({
        "description": format!("The throughline binary for {} on {}", platform.npm_os, platform.npm_cpu),
        "os": [platform.npm_os],
        "cpu": [platform.npm_cpu],
        "preferUnplugged": true,
    });
    pack(&platform.npm_name(), fields, binary, into)
}

pub(super) fn pack_launcher(repository: &str, into: &Path) -> Result<PathBuf> {
    let binaries: Map<_, _> =
        Platform::ALL.iter().map(|it| (it.npm_name(), VERSION.into())).collect();
    let fields = json!({
        "description": DESCRIPTION,
        "repository": { "type": "git", "url": format!("git+{repository}.git") },
        "bin": { "throughline": "bin/throughline" },
        "os": ["darwin", "linux"],
        "optionalDependencies": binaries,
    });
    pack("throughline", fields, &root().join("packaging/npm-launcher.sh"), into)
}

fn pack(name: &str, mut manifest: Value, program: &Path, into: &Path) -> Result<PathBuf> {
    let contents = tempfile::tempdir()?;
    for (key, value) in [("name", name), ("version", VERSION), ("license", LICENSE)] {
        manifest[key] = value.into();
    }
    fs_err::write(contents.path().join("package.json"), format!("{manifest:#}\n"))?;
    copy_binary(program, &contents.path().join("bin"))?;
    copy_texts(contents.path())?;
    let mut npm = Command::new("npm");
    npm.args(["pack", "--loglevel=warn", "--pack-destination"]).arg(into);
    run(npm.current_dir(contents.path()).stdout(Stdio::null()))?;
    Ok(into.join(format!("{name}-{VERSION}.tgz")))
}
