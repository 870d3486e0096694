//! A throwaway PostgreSQL on loopback that takes only TLS and a password.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::workspace;

/// Also what tests crash and restart the server with. Its variables are set above it.
const CONTROL: &str = include_str!("control.sh");
const PASSWORD: &str = "correct-battery";

/// It stops when dropped.
pub(crate) struct Server {
    folder: TempDir,
    port: u16,
    pooler_port: u16,
}

impl Server {
    pub(crate) fn start() -> Result<Self> {
        let programs = match find_programs() {
            Some(programs) => programs,
            None => install()?,
        };
        let listeners = [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?];
        let (port, pooler_port) =
            (listeners[0].local_addr()?.port(), listeners[1].local_addr()?.port());
        drop(listeners);
        let folder = tempfile::Builder::new().prefix("throughline-postgres-").tempdir_in("/tmp")?;
        let control = folder.path().join("control");
        let settings = format!(
            "BIN='{}' PORT={port} POOLER_PORT={pooler_port} PASSWORD={PASSWORD}",
            programs.display()
        );
        fs_err::write(&control, format!("#!/bin/sh\n{settings}\n{CONTROL}"))?;
        fs_err::set_permissions(&control, PermissionsExt::from_mode(0o755))?;

        let server = Self { folder, port, pooler_port };
        server.control(&["create"])?;
        server.control(&["start"])?;
        Ok(server)
    }

    pub(crate) fn url(&self) -> String {
        format!("postgres://runner:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    /// Puts PgBouncer in front of it, lending one connection a transaction at a time. Returns its URL.
    pub(crate) fn start_pooler(&self) -> Result<String> {
        if find_pooler().is_none() {
            workspace::apt_install(&["pgbouncer"])
                .context("install PgBouncer, and put it on the PATH")?;
        }
        let pooler = find_pooler().context("the PgBouncer package has no `pgbouncer`")?;
        self.control(&["start-pooler", &pooler.to_string_lossy()])?;
        Ok(format!("postgres://runner:{PASSWORD}@127.0.0.1:{}/postgres", self.pooler_port))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn execute(&self, sql: &str) -> Result<()> {
        self.control(&["sql", sql])
    }

    fn control(&self, arguments: &[&str]) -> Result<()> {
        workspace::run(
            Command::new(self.folder().join("control")).args(arguments).stdout(Stdio::null()),
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for order in ["stop-pooler", "crash"] {
            if let Err(error) = self.control(&[order]) {
                eprintln!("cannot stop PostgreSQL: {error}");
            }
        }
    }
}

/// The folder of the newest of Debian's servers, or else of one on the `PATH`.
fn find_programs() -> Option<PathBuf> {
    let mut debians: Vec<_> = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin"))
        .collect();
    debians.sort();
    let path = std::env::var_os("PATH").unwrap_or_default();
    debians
        .into_iter()
        .rev()
        .chain(std::env::split_paths(&path))
        .find(|folder| folder.join("initdb").is_file())
}

fn find_pooler() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join("pgbouncer")).find(|program| program.is_file())
}

fn install() -> Result<PathBuf> {
    workspace::apt_install(&["postgresql", "openssl"])
        .context("install PostgreSQL, and put `initdb` on the PATH")?;
    find_programs().context("the PostgreSQL package has no `initdb`")
}
