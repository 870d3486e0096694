//! The files that tie the packages of all platforms together. Only these name the repository.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use super::{Platform, VERSION, npm};
use crate::workspace::root;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The web address of the repository whose release will hold the archives
    #[arg(long, value_name = "URL")]
    repository: String,
}

pub(crate) struct Release {
    pub(crate) installer: PathBuf,
    pub(crate) formula: PathBuf,
    pub(crate) npm: PathBuf,
}

struct Archive {
    platform: Platform,
    checksum: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let Release { installer, formula, npm } = complete(&super::folder(), &args.repository)?;
    [installer, formula, npm].iter().for_each(|path| println!("{}", path.display()));
    Ok(())
}

/// Adds them to a folder, for the platforms whose archives are in it.
pub(crate) fn complete(folder: &Path, repository: &str) -> Result<Release> {
    let repository = repository.trim_end_matches('/');
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ":/._-~%".contains(c);
    ensure!(
        repository.contains("://") && repository.chars().all(is_plain),
        "`{repository}` is no plain URL"
    );
    let downloads = format!("{repository}/releases/download/v{VERSION}");

    let mut archives = Vec::new();
    for platform in Platform::ALL.into_iter().filter(|it| folder.join(it.archive_name()).exists()) {
        archives
            .push(Archive { platform, checksum: checksum(&folder.join(platform.archive_name()))? });
    }
    ensure!(!archives.is_empty(), "{} has no archive; run `cargo xtask dist`", folder.display());
    let sums = archives.iter().map(|it| format!("{}  {}", it.checksum, it.platform.archive_name()));

    let fields = [
        ("@VERSION@", VERSION),
        ("@REPOSITORY@", repository),
        ("@DOWNLOADS@", &downloads),
        ("@CHECKSUMS@", &sums.collect::<Vec<_>>().join("\n")),
        ("@ARCHIVES@", &formula_blocks(&archives, &downloads)?),
    ];
    let fill_in = |name: &str| -> Result<PathBuf> {
        let template = fs_err::read_to_string(root().join("packaging").join(name))?;
        let text = fields.iter().fold(template, |text, (field, value)| text.replace(field, value));
        fs_err::write(folder.join(name), text)?;
        Ok(folder.join(name))
    };
    Ok(Release {
        installer: fill_in("install.sh")?,
        formula: fill_in("throughline.rb")?,
        npm: npm::pack_launcher(repository, folder)?,
    })
}

fn formula_blocks(archives: &[Archive], downloads: &str) -> Result<String> {
    let mut blocks = String::new();
    for of_os in archives.chunk_by(|a, b| a.platform.os == b.platform.os) {
        writeln!(blocks, "  on_{} do", of_os[0].platform.os)?;
        for Archive { platform, checksum } in of_os {
            writeln!(blocks, "    on_{} do", platform.homebrew_cpu)?;
            writeln!(blocks, "      url \"{downloads}/{}\"", platform.archive_name())?;
            writeln!(blocks, "      sha256 \"{checksum}\"\n    end")?;
        }
        writeln!(blocks, "  end")?;
    }
    Ok(blocks)
}

fn checksum(path: &Path) -> Result<String> {
    let mut hex = String::new();
    Sha256::digest(fs_err::read(path)?).iter().try_for_each(|byte| write!(hex, "{byte:02x}"))?;
    Ok(hex)
}
