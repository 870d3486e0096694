//! The real agent CLIs against scripted APIs. The cases are in `tests/hosts`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace::{self, Profile};

/// `plugins` has the cases of every host for its plugin and for a team's files.
const HOSTS: [&str; 6] = ["claude-code", "codex", "copilot", "gemini-cli", "opencode", "plugins"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// [default: all]
    #[arg(value_name = "HOST", value_parser = HOSTS)]
    hosts: Vec<String>,
    /// Run only the cases whose name holds this; may be repeated
    #[arg(short = 'k', value_name = "CASE")]
    cases: Vec<String>,
    /// Where the CLIs are installed [default: target/hosts]
    #[arg(long, env = "THROUGHLINE_HOST_CLIS", value_name = "DIR")]
    clis: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the CLIs are kept off the network by Linux namespaces");
    let cases = workspace::root().join("tests/hosts");
    let clis = std::path::absolute(args.clis.unwrap_or_else(|| workspace::target().join("hosts")))?;
    install(&cases.join("package.json"), &clis)?;
    // Outside the checkout, so that the CLIs find none of its instruction files above them.
    let labs = tempfile::Builder::new().prefix("hosts-").tempdir()?;

    let mut command = isolated(labs.path());
    command.arg(located("python3", &["-c", "import sys; print(sys.executable)"])?);
    command.arg("-B").arg(cases.join("run.py"));
    command.env("PYTHONPATH", workspace::root().join("tests"));
    command.env("LAB_FOLDER", labs.path()).env("LAB_MODULES", clis.join("node_modules"));
    command.env("LAB_THROUGHLINE", workspace::binary(Profile::Debug)?);
    command.env("LAB_NODE", located("node", &["-p", "process.execPath"])?);
    for host in
        HOSTS.iter().filter(|host| args.hosts.is_empty() || args.hosts.iter().any(|it| it == *host))
    {
        command.arg(format!("test_{}", host.replace('-', "_")));
    }
    command.args(args.cases.iter().flat_map(|case| ["-k", case]));
    let status = command.status().context("cannot start unshare, which is part of util-linux")?;
    ensure!(status.success(), "some cases failed; their homes are in {}", labs.keep().display());
    Ok(())
}

/// Installs the pinned CLIs, unless they are there. None needs its install script.
fn install(manifest: &Path, folder: &Path) -> Result<()> {
    let read = |path: &Path| -> Result<Value> { Ok(serde_json::from_slice(&fs_err::read(path)?)?) };
    let pinned = read(manifest)?;
    let is_installed = |(name, version): (&String, &Value)| {
        let installed = read(&folder.join("node_modules").join(name).join("package.json"));
        installed.is_ok_and(|package| package["version"] == *version)
    };
    if pinned["dependencies"].as_object().context("nothing is pinned")?.iter().all(is_installed) {
        return Ok(());
    }
    fs_err::create_dir_all(folder)?;
    fs_err::copy(manifest, folder.join("package.json"))?;
    let options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"];
    workspace::run(Command::new("npm").arg("install").args(options).current_dir(folder))
}

/// Runs the arguments that are added with only a loopback interface, and ends all that they start.
fn isolated(scratch: &Path) -> Command {
    let mut command = workspace::sealed("unshare", scratch);
    if !rustix::process::geteuid().is_root() {
        command.arg("--map-root-user");
    }
    command.args(["--net", "--pid", "--fork", "--mount-proc", "--kill-child"]);
    // The shell stays as process 1 and reaps orphans.
    command.args(["sh", "-c", r#""$@"; exit $?"#, "sh"]);
    command
}

/// The real path of an interpreter. Version managers put shims on `PATH` that need the user's home.
fn located(program: &str, printing_its_path: &[&str]) -> Result<PathBuf> {
    let output = Command::new(program).args(printing_its_path).output();
    let output =
        output.with_context(|| format!("cannot start {program}, which these tests need"))?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}
