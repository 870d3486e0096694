//! Installs throughline in each way that the README offers, outside the checkout, and runs the main job.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::dist;
use crate::workspace::{self, cargo, root, run, sealed, target};

const PYTHON_TOOLS: &[&str] = &["maturin==1.16.0", "pipx==1.21.8", "uv==0.13.15"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// [default: all]
    routes: Vec<Route>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Route {
    /// `cargo install --git`, of the last commit
    Git,
    /// The crates as they would be published
    Crates,
    Archive,
    /// With pipx and with `uv tool`
    Wheel,
}

pub(crate) fn check(args: &Args) -> Result<()> {
    let routes = if args.routes.is_empty() { Route::value_variants() } else { &args.routes };
    for route in routes {
        let scratch = tempfile::tempdir()?;
        let binaries = match route {
            Route::Git => vec![from_git(scratch.path())?],
            Route::Crates => vec![from_crates(scratch.path())?],
            Route::Archive => vec![from_archive(scratch.path())?],
            Route::Wheel => from_wheel(scratch.path())?,
        };
        binaries.iter().try_for_each(|binary| run_main_job(binary, scratch.path()))?;
        println!("{route:?}: installed, and ran the main job");
    }
    Ok(())
}

fn run_main_job(binary: &Path, scratch: &Path) -> Result<()> {
    fs_err::copy(root().join("examples/history.jsonl"), scratch.join("history.jsonl"))?;
    let output = sealed(binary, scratch)
        .args(["recall", "add a login flow", "--from", "history.jsonl"])
        .output()?;
    let brief = String::from_utf8_lossy(&output.stdout);
    ensure!(
        brief.contains("Never expose internal database IDs"),
        "{} gave {output:?}",
        binary.display()
    );
    Ok(())
}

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

fn from_git(scratch: &Path) -> Result<PathBuf> {
    // Cargo would take the checkout's own builds for the clone's, and the other way round.
    let forget_builds = || run(cargo().args(["clean", "--workspace"]));
    let url = format!("file://{}", root().display());
    forget_builds()?;
    let installed = run(cargo_install(scratch).args(["--locked", "--git", &url, "throughline"]));
    forget_builds().and(installed)?;
    Ok(scratch.join("bin/throughline"))
}

fn from_crates(scratch: &Path) -> Result<PathBuf> {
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
        dist::unpack(&file, &source)?;
        // They find each other here, as they would in a registry.
        install.args([
            "--config",
            &format!("patch.crates-io.{name}.path={:?}", source.display().to_string()),
        ]);
    }
    run(install.arg("--path").arg(scratch.join("sources/throughline")))?;
    Ok(scratch.join("bin/throughline"))
}

fn from_archive(scratch: &Path) -> Result<PathBuf> {
    dist::unpack(&dist::archive()?, scratch)?;
    for file in ["man1/throughline-rule-add.1", "completions/_throughline", "LICENSE-MIT"] {
        ensure!(fs_err::metadata(scratch.join(file))?.len() > 0, "the archive's {file} is empty");
    }
    Ok(scratch.join("throughline"))
}

fn from_wheel(scratch: &Path) -> Result<Vec<PathBuf>> {
    let tools = workspace::python_environment("packaging", PYTHON_TOOLS)?;
    // Unoptimised, like `cargo_install`. The archive is the route that builds a release.
    let wheels = scratch.join("wheels");
    run(Command::new(tools.join("maturin"))
        .current_dir(root())
        .args(["build", "--out"])
        .arg(&wheels))?;
    let wheel = fs_err::read_dir(&wheels)?.next().context("maturin built no wheel")??.path();
    let (pipx, uv) = (scratch.join("pipx"), scratch.join("uv"));
    let installer = |name: &str| {
        let mut command = Command::new(tools.join(name));
        command.current_dir(scratch).envs([
            ("PIPX_HOME", &pipx),
            ("PIPX_BIN_DIR", &pipx),
            ("PIPX_MAN_DIR", &pipx),
        ]);
        command
            .envs([("UV_TOOL_DIR", &uv.join("tools")), ("UV_TOOL_BIN_DIR", &uv)])
            .env("UV_NO_CACHE", "1");
        command
    };
    run(installer("pipx").arg("install").arg(&wheel))?;
    run(installer("uv")
        .args(["tool", "install", "--offline", "--python"])
        .arg(tools.join("python"))
        .arg(&wheel))?;
    Ok(vec![pipx.join("throughline"), uv.join("throughline")])
}
