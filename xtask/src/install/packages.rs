//! The ways to install a release. Each gives the programs that it has installed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::server;
use crate::dist::release::{self, Release};
use crate::dist::{self, Packages, VERSION, archive};
use crate::workspace::{self, root, run, sealed};

const PYTHON_TOOLS: &[&str] = &["pipx==1.21.8", "uv==0.13.15"];

/// A release of this platform, as if it had been published at `address`.
pub(super) struct Published {
    site: TempDir,
    address: String,
    packages: Packages,
    release: Release,
}

impl Published {
    pub(super) fn new(build: &dist::Build) -> Result<Self> {
        let site = tempfile::tempdir()?;
        let address = server::serve(site.path().to_owned())?;
        let downloads = site.path().join(format!("releases/download/v{VERSION}"));
        let packages = dist::pack(build, &downloads)?;
        let release = release::complete(&downloads, &address)?;
        Ok(Self { site, address, packages, release })
    }

    pub(super) fn with_tar(&self, home: &Path) -> Result<Vec<PathBuf>> {
        archive::unpack(&self.packages.archive, home)?;
        for file in ["man1/throughline-rule-add.1", "completions/_throughline", "LICENSE-MIT"] {
            ensure!(fs_err::metadata(home.join(file))?.len() > 0, "the archive's {file} is empty");
        }
        Ok(vec![home.join("throughline")])
    }

    pub(super) fn with_installer(&self, home: &Path) -> Result<Vec<PathBuf>> {
        let install = || {
            let url = self.url_of(&self.release.installer)?;
            anyhow::Ok(sealed("sh", home).args(["-c", r#"curl -fsSL "$0" | sh"#, &url]).output()?)
        };
        let output = install()?;
        ensure!(output.status.success(), "the installer gave {output:?}");

        let archive = fs_err::read(&self.packages.archive)?;
        fs_err::write(&self.packages.archive, &archive[..archive.len() / 2])?;
        let output = install()?;
        fs_err::write(&self.packages.archive, archive)?;
        let is_refused = String::from_utf8_lossy(&output.stderr).contains("checksum");
        ensure!(is_refused && !output.status.success(), "half an archive gave {output:?}");
        let folder = home.join(".local/bin");
        ensure!(fs_err::read_dir(&folder)?.count() == 1, "the installer left files behind");
        Ok(vec![folder.join("throughline")])
    }

    /// Hooks must work when npx's cache has gone, and must never start a launcher.
    pub(super) fn with_npm(&self, home: &Path) -> Result<Vec<PathBuf>> {
        [&self.packages.npm, &self.release.npm].into_iter().try_for_each(|it| self.register(it))?;
        let npm = |program: &OsStr| {
            let mut command = sealed(program, home);
            command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
            command.env("npm_config_registry", &self.address).env("npm_config_audit", "false");
            command.env("npm_config_update_notifier", "false");
            command
        };
        let init = ["init", "--host", "codex", "--user", "--yes", "--no-learn"];

        run(npm("npx".as_ref()).args(["--yes", "throughline"]).args(init))?;
        fs_err::remove_dir_all(home.join(".npm"))?;
        let copy = hooked_program(home)?;
        ensure!(copy == home.join(".local/bin/throughline"), "hooks start {}", copy.display());

        let prefix = home.join("global");
        run(npm("npm".as_ref())
            .args(["install", "--global", "throughline", "--prefix"])
            .arg(&prefix))?;
        let launcher = prefix.join("bin/throughline");
        run(sealed(&launcher, home).args(init))?;
        let binary = hooked_program(home)?;
        let is_script = fs_err::read(&binary)?.starts_with(b"#!");
        ensure!(binary.starts_with(prefix) && !is_script, "hooks start {}", binary.display());
        Ok(vec![copy, launcher, binary])
    }

    pub(super) fn with_formula(&self, home: &Path) -> Result<Vec<PathBuf>> {
        if sealed("ruby", home).arg("--version").output().is_err() {
            workspace::apt_install(&["ruby"])?;
        }
        // Homebrew's prefix has no spaces, so a formula's test does not quote it.
        let prefix = self.site.path().join("homebrew");
        let mut ruby = sealed("ruby", home);
        run(ruby
            .arg(root().join("tests/homebrew/install.rb"))
            .args([&self.release.formula, &prefix]))?;
        Ok(vec![prefix.join("bin/throughline")])
    }

    pub(super) fn with_python(&self, home: &Path) -> Result<Vec<PathBuf>> {
        let tools = workspace::python_environment("packaging", PYTHON_TOOLS)?;
        let (pipx, uv) = (home.join("pipx"), home.join("uv"));
        let installer = |name: &str| {
            let mut command = Command::new(tools.join(name));
            command.current_dir(home).env("UV_NO_CACHE", "1");
            command.envs(["PIPX_HOME", "PIPX_BIN_DIR", "PIPX_MAN_DIR"].map(|name| (name, &pipx)));
            command.envs([("UV_TOOL_DIR", &uv.join("tools")), ("UV_TOOL_BIN_DIR", &uv)]);
            command
        };
        run(installer("pipx").arg("install").arg(&self.packages.wheel))?;
        let mut install = installer("uv");
        install.args(["tool", "install", "--offline", "--python"]).arg(tools.join("python"));
        run(install.arg(&self.packages.wheel))?;
        Ok(vec![pipx.join("throughline"), uv.join("throughline")])
    }

    /// Lists an npm package as a registry does.
    fn register(&self, package: &Path) -> Result<()> {
        let mut tar = Command::new("tar");
        let manifest = tar.arg("-xzOf").arg(package).arg("package/package.json").output()?.stdout;
        let mut manifest: Value = serde_json::from_slice(&manifest)?;
        manifest["dist"] = json!({ "tarball": self.url_of(package)? });
        let name = manifest["name"].as_str().context("the package has no name")?;
        let listing = json!({ "name": name, "dist-tags": { "latest": VERSION }, "versions": { VERSION: manifest } });
        Ok(fs_err::write(self.site.path().join(name), listing.to_string())?)
    }

    fn url_of(&self, file: &Path) -> Result<String> {
        Ok(format!("{}/{}", self.address, file.strip_prefix(self.site.path())?.display()))
    }
}

/// The program that Codex's hooks start.
fn hooked_program(home: &Path) -> Result<PathBuf> {
    let hooks: Value = serde_json::from_slice(&fs_err::read(home.join(".codex/hooks.json"))?)?;
    let command = hooks["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap_or_default();
    Ok(shlex::Shlex::new(command).next().context("there is no hook")?.into())
}
