//! The release archive.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{self, Profile, root, sealed};

/// Packs the binary with its man pages, completions and licences, and gives the archive's path.
pub(crate) fn archive() -> Result<PathBuf> {
    let binary = workspace::binary(Profile::Release)?;
    let (version, arch, os) =
        (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH, std::env::consts::OS);
    let name = format!("throughline-{version}-{arch}-{os}");
    let scratch = tempfile::tempdir()?;
    let contents = scratch.path().join(&name);

    fs_err::create_dir_all(contents.join("completions"))?;
    for file in [
        binary.clone(),
        root().join("README.md"),
        root().join("LICENSE-MIT"),
        root().join("LICENSE-APACHE"),
    ] {
        fs_err::copy(&file, contents.join(file.file_name().context("not a file")?))?;
    }
    workspace::run(sealed(&binary, scratch.path()).arg("man").arg(contents.join("man1")))?;
    for (shell, file) in
        [("bash", "throughline.bash"), ("zsh", "_throughline"), ("fish", "throughline.fish")]
    {
        let script = fs_err::File::create(contents.join("completions").join(file))?.into_file();
        workspace::run(
            sealed(&binary, scratch.path()).args(["completions", shell]).stdout(script),
        )?;
    }

    let archive = folder()?.join(format!("{name}.tar.gz"));
    workspace::run(
        Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(scratch.path()).arg(&name),
    )?;
    Ok(archive)
}

fn folder() -> Result<PathBuf> {
    let folder = workspace::target().join("dist");
    fs_err::create_dir_all(&folder)?;
    Ok(folder)
}

/// Unpacks an archive of one folder into `into`.
pub(crate) fn unpack(archive: &Path, into: &Path) -> Result<()> {
    fs_err::create_dir_all(into)?;
    workspace::run(
        Command::new("tar")
            .args(["-m", "--strip-components=1", "-xzf"])
            .arg(archive)
            .arg("-C")
            .arg(into),
    )
}
