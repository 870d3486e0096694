//! The packages of one platform, all made from one binary.

pub(crate) mod archive;
mod npm;
mod platform;
pub(crate) mod release;
mod wheel;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use self::platform::Platform;
use crate::workspace::{self, Profile, cargo, root};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENSE: &str = env!("CARGO_PKG_LICENSE");
const DESCRIPTION: &str =
    "Keeps coding agents on course: standing rules, context handoff and scheduled runs";
const TEXTS: [&str; 3] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"];

#[derive(clap::Args)]
pub(crate) struct Build {
    /// A target that this machine can run, such as x86_64-unknown-linux-musl [default: its own]
    #[arg(long)]
    target: Option<String>,
}

pub(crate) struct Packages {
    pub(crate) archive: PathBuf,
    pub(crate) npm: PathBuf,
    pub(crate) wheel: PathBuf,
}

pub(crate) fn run(build: &Build) -> Result<()> {
    let Packages { archive, npm, wheel } = pack(build, &folder())?;
    [archive, npm, wheel].iter().for_each(|path| println!("{}", path.display()));
    Ok(())
}

pub(crate) fn pack(build: &Build, into: &Path) -> Result<Packages> {
    let (binary, platform) = (binary(build.target.as_deref())?, Platform::current()?);
    fs_err::create_dir_all(into)?;
    Ok(Packages {
        archive: archive::pack(&binary, platform, into)?,
        npm: npm::pack_binary(&binary, platform, into)?,
        wheel: wheel::pack(&binary, platform, into)?,
    })
}

fn folder() -> PathBuf {
    workspace::target().join("dist")
}

/// On Linux it holds its C library, so that it runs on old and musl systems alike.
fn binary(target: Option<&str>) -> Result<PathBuf> {
    if std::env::var_os("THROUGHLINE_BINARY").is_some() {
        return workspace::binary(Profile::Release);
    }
    let mut build = cargo();
    build.args(["rustc", "--locked", "--release", "--package=throughline", "--bin=throughline"]);
    build.args(target.map(|target| format!("--target={target}")));
    if cfg!(target_os = "linux") {
        build.args(["--", "-Ctarget-feature=+crt-static"]);
    }
    workspace::run(&mut build)?;
    let binary = workspace::target().join(target.unwrap_or_default()).join("release/throughline");
    if cfg!(target_os = "linux") {
        let listed = Command::new("ldd").arg(&binary).output().context("cannot start ldd")?;
        let libraries = String::from_utf8_lossy(&listed.stdout);
        ensure!(!libraries.contains("=>"), "{} needs libraries:\n{libraries}", binary.display());
    }
    Ok(binary)
}

/// Copies the README and the licences.
fn copy_texts(into: &Path) -> Result<()> {
    fs_err::create_dir_all(into)?;
    for name in TEXTS {
        fs_err::copy(root().join(name), into.join(name))?;
    }
    Ok(())
}

fn copy_binary(binary: &Path, into: &Path) -> Result<()> {
    fs_err::create_dir_all(into)?;
    fs_err::copy(binary, into.join("throughline"))?;
    Ok(())
}
