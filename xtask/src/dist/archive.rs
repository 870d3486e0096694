//! The archive, which the shell installer and the Homebrew formula also download.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{Platform, copy_binary, copy_texts};
use crate::workspace::{run, sealed};

const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "throughline.bash"), ("zsh", "_throughline"), ("fish", "throughline.fish")];

/// Packs the binary with its man pages, completions and licences.
pub(super) fn pack(binary: &Path, platform: Platform, into: &Path) -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    let contents = scratch.path().join(platform.archive_stem());
    copy_binary(binary, &contents)?;
    copy_texts(&contents)?;
    run(sealed(binary, scratch.path()).arg("man").arg(contents.join("man1")))?;
    fs_err::create_dir_all(contents.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        let script = fs_err::File::create(contents.join("completions").join(file))?.into_file();
        run(sealed(binary, scratch.path()).args(["completions", shell]).stdout(script))?;
    }

    let archive = into.join(platform.archive_name());
    let mut tar = Command::new("tar");
    // Or macOS adds a file of attributes beside each.
    tar.env("COPYFILE_DISABLE", "1").current_dir(scratch.path());
    run(tar.arg("-czf").arg(&archive).arg(platform.archive_stem()))?;
    Ok(archive)
}

/// Unpacks an archive of one folder into `into`.
pub(crate) fn unpack(archive: &Path, into: &Path) -> Result<()> {
    fs_err::create_dir_all(into)?;
    let mut tar = Command::new("tar");
    run(tar.args(["-m", "--strip-components=1", "-xzf"]).arg(archive).arg("-C").arg(into))
}
