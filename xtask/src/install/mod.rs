//! Installs throughline in each way that the manual offers, outside the checkout, and runs the main job.

mod packages;
mod server;
mod source;

use std::path::Path;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::packages::Published;
use crate::dist;
use crate::workspace::{root, sealed};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// [default: all]
    routes: Vec<Route>,
    #[command(flatten)]
    build: dist::Build,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Route {
    Archive,
    /// The shell installer
    Shell,
    /// With npx and with `npm install --global`
    Npm,
    /// The formula, by a stand-in for Homebrew
    Homebrew,
    /// With pipx and with `uv tool`
    Wheel,
    /// `cargo install --git`, of the last commit
    Git,
    /// The crates as they would be published
    Crates,
}

pub(crate) fn check(args: &Args) -> Result<()> {
    let routes = if args.routes.is_empty() { Route::value_variants() } else { &args.routes };
    let mut published = None;
    for route in routes {
        let scratch = tempfile::tempdir()?;
        // A home's name may have spaces, and on macOS the temporary folder is behind a link.
        let home = fs_err::canonicalize(scratch.path())?.join("my home");
        fs_err::create_dir(&home)?;
        let mut install = |from: fn(&Published, &Path) -> Result<_>| match &published {
            Some(published) => from(published, &home),
            None => from(published.insert(Published::new(&args.build)?), &home),
        };
        let binaries = match route {
            Route::Archive => install(Published::with_tar)?,
            Route::Shell => install(Published::with_installer)?,
            Route::Npm => install(Published::with_npm)?,
            Route::Homebrew => install(Published::with_formula)?,
            Route::Wheel => install(Published::with_python)?,
            Route::Git => vec![source::from_git(&home)?],
            Route::Crates => vec![source::from_crates(&home)?],
        };
        binaries.iter().try_for_each(|binary| run_main_job(binary, &home))?;
        println!("{route:?}: installed, and ran the main job");
    }
    Ok(())
}

fn run_main_job(binary: &Path, home: &Path) -> Result<()> {
    fs_err::copy(root().join("examples/history.jsonl"), home.join("history.jsonl"))?;
    let job = ["recall", "add a login flow", "--from", "history.jsonl"];
    let output = sealed(binary, home).args(job).output()?;
    let brief = String::from_utf8_lossy(&output.stdout);
    ensure!(
        brief.contains("Never expose internal database IDs"),
        "{} gave {output:?}",
        binary.display()
    );
    Ok(())
}
