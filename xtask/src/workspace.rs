//! The checkout, its binary, and running programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

pub(crate) fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

#[derive(Clone, Copy)]
pub(crate) enum Profile {
    Debug,
    Release,
}

/// Builds `throughline`, unless `THROUGHLINE_BINARY` names one to use.
pub(crate) fn binary(profile: Profile) -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("THROUGHLINE_BINARY") {
        return Ok(fs_err::canonicalize(path)?);
    }
    let (profile, folder) = match profile {
        Profile::Debug => ("dev", "debug"),
        Profile::Release => ("release", "release"),
    };
    run(cargo().args(["build", "--locked", "--package", "throughline", "--profile", profile]))?;
    Ok(target().join(folder).join("throughline"))
}

/// Runs a command that must succeed.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// A command with a cleared environment whose home and state are in `scratch`.
pub(crate) fn sealed(program: impl AsRef<std::ffi::OsStr>, scratch: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs([("PATH", "/usr/local/bin:/usr/bin:/bin"), ("TZ", "UTC")]);
    command
        .env("HOME", scratch)
        .env("THROUGHLINE_HOME", scratch.join("state"))
        .current_dir(scratch);
    command
}

/// The `bin` folder of a virtual environment, made on first use with these arguments to `pip install`.
pub(crate) fn python_environment(name: &str, to_install: &[&str]) -> Result<PathBuf> {
    let folder = target().join("python").join(name);
    let (stamp, wanted) = (folder.join("packages.txt"), to_install.join("\n"));
    if fs_err::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder))
            .context("this task needs Python 3.11 with its `venv` module")?;
        // Compiling every module of a hundred packages takes longer than the tests.
        let install = ["install", "--quiet", "--no-compile"];
        run(Command::new(folder.join("bin/pip")).args(install).args(to_install))?;
        fs_err::write(stamp, wanted)?;
    }
    Ok(folder.join("bin"))
}

/// Installs Debian packages, through `sudo` unless this is root.
pub(crate) fn apt_install(packages: &[&str]) -> Result<()> {
    let apt = || {
        let mut apt =
            Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
        apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        apt
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "--yes", "--no-install-recommends"]).args(packages))
}
