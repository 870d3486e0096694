//! The ways to install that compile.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::dist::archive;
use crate::workspace::{cargo, root, run, target};

/// Without optimisation and with the checkout's compiled dependencies, which saves many minutes.
fn cargo_install(scratch: &Path) -> Command {
    let mut install = cargo();
    install
        .current_dir(scratch)
        .args(["install", "--debug", "--config", "profile.dev.debug=false", "--root"])
        .arg(scratch);
    install.arg("--target-dir").arg(target());
    install
}

pub(super) fn from_git(scratch: &Path) -> Result<PathBuf> {
    // Cargo would take the checkout's own builds for the clone's, and the other way round.
    let forget_builds = || run(cargo().args(["clean", "--workspace"]));
    let url = format!("file://{}", root().display());
    forget_builds()?;
    let installed = run(cargo_install(scratch).args(["--locked", "--git", &url, "throughline"]));
    forget_builds().and(installed)?;
    Ok(scratch.join("bin/throughline"))
}

pub(super) fn from_crates(scratch: &Path) -> Result<PathBuf> {
    let packed = scratch.join("packed");
    run(cargo()
        .args([
            "package",
            "--workspace",
            "--exclude",
            "xtask",
            "--no-verify",
            "--allow-dirty",
            "--target-dir",
        ])
        .arg(&packed))?;
    let mut install = cargo_install(scratch);
    let suffix = format!("-{}.crate", env!("CARGO_PKG_VERSION"));
    for entry in fs_err::read_dir(packed.join("package"))? {
        let file = entry?.path();
        let Some(name) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(&suffix))
        else {
            continue;
        };
        let source = scratch.join("sources").join(name);
        archive::unpack(&file, &source)?;
        // They find each other here, as they would in a registry.
        install.args([
            "--config",
            &format!("patch.crates-io.{name}.path={:?}", source.display().to_string()),
        ]);
    }
    run(install.arg("--path").arg(scratch.join("sources/throughline")))?;
    Ok(scratch.join("bin/throughline"))
}
