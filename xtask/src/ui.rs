//! The dashboard in headless Chromium. The cases are in `tests/ui`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::{self, Profile};

/// Debian's packages, each with the pattern by which fontconfig finds such a font.
const FONTS: [(&str, &str); 2] = [("fonts-noto-cjk", ":lang=ko"), ("fonts-inter", "Inter")];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the cases whose name matches this
    #[arg(short = 'k', value_name = "PATTERN")]
    cases: Option<String>,
    /// Also write docs/dashboard.png
    #[arg(long)]
    readme: bool,
    /// The browser [default: chromium on PATH, installed with apt if missing]
    #[arg(long, env = "THROUGHLINE_CHROMIUM", value_name = "FILE")]
    chromium: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let chromium = args.chromium.map_or_else(debian_chromium, Ok)?;
    let cases = workspace::root().join("tests/ui");
    let options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--silent"];
    workspace::run(Command::new("npm").arg("ci").args(options).current_dir(&cases))?;

    let screenshots = workspace::target().join("ui");
    let mut node = Command::new("node");
    node.arg("--test-reporter=spec");
    node.args(args.cases.map(|pattern| format!("--test-name-pattern={pattern}")));
    node.arg(cases.join("main.js"));
    node.env("UI_THROUGHLINE", workspace::binary(Profile::Debug)?);
    node.env("UI_CHROMIUM", std::path::absolute(chromium)?).env("UI_SCREENSHOTS", &screenshots);
    let mut status = node.status().context("cannot start node")?;
    if !status.success() {
        // A page refreshes by its own timer, which now and then falls between two steps of a case.
        println!("some cases failed, so all get a second try");
        status = node.status()?;
    }
    println!("the screenshots are in {}", screenshots.display());
    ensure!(status.success(), "some cases failed");
    if args.readme {
        fs_err::copy(screenshots.join("readme.png"), workspace::root().join("docs/dashboard.png"))?;
    }
    Ok(())
}

fn debian_chromium() -> Result<PathBuf> {
    let fonts = FONTS.into_iter().filter(|(_, pattern)| !has_font(pattern));
    let mut missing: Vec<_> = fonts.map(|(package, _)| package).collect();
    missing.extend(on_path("chromium").is_none().then_some("chromium"));
    if !missing.is_empty() {
        workspace::apt_install(&[&missing[..], &["fontconfig"]].concat())
            .with_context(|| format!("install {}, or pass --chromium", missing.join(" and ")))?;
    }
    on_path("chromium").context("chromium is not on PATH")
}

fn has_font(pattern: &str) -> bool {
    Command::new("fc-list").args(["--quiet", pattern]).status().is_ok_and(|status| status.success())
}

fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file())
}
