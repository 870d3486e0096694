//! What a job finds first on its `PATH`: throughline itself, and a launcher for each host.
//!
//! A launcher is a link to this binary under the host's name, so it is reached from any script. It
//! notes where its output goes, adapts its arguments, takes itself off the `PATH` and becomes the
//! real program.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use throughline_base::{Digest, files};

use crate::CurrentRun;
use crate::current::file;
use crate::mailbox::Client;
use crate::redirect::Redirects;
use crate::report::{AgentCli, ConversationId};

/// Where in the state folder the links are kept.
pub const LINKS_FOLDER: &str = "job-path";

/// What a shell searches when there is no `PATH`.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Makes the links under `folder`, where no sandboxed agent can write, and returns the job's `PATH`.
pub(crate) fn search_path(folder: &Path, hosts: &[&dyn AgentCli]) -> Result<OsString> {
    let own = own_binary()?;
    let folder = folder.join(Digest::of([own.as_os_str().as_encoded_bytes()]).id(12));
    let link = |name: &str| -> Result<PathBuf> {
        let folder = folder.join(name);
        files::create_private_folder(&folder)?;
        match fs_err::os::unix::fs::symlink(&own, folder.join(name)) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
            _ => Ok(folder),
        }
    };
    let inherited = inherited_path();
    let mut path = vec![link("throughline")?];
    for host in hosts {
        // A script that asks whether the host is installed must get the true answer.
        if inherited.iter().any(|folder| folder.join(host.program()).is_file()) {
            path.push(link(host.program())?);
        }
    }
    env::join_paths(path.into_iter().chain(inherited))
        .with_context(|| format!("cannot put {} on the PATH", folder.display()))
}

/// Becomes the host, if this process was started as its launcher. Otherwise it does nothing.
pub fn launch_if_host(hosts: &[&dyn AgentCli]) -> Result<()> {
    let mut arguments = env::args_os();
    let name = PathBuf::from(arguments.next().unwrap_or_default());
    let Some(host) = hosts.iter().find(|host| name.ends_with(host.program())) else {
        return Ok(());
    };
    let mut arguments = arguments.collect();
    // What has outlived its run starts the host as it is.
    if let Some(run) = CurrentRun::from_environment() {
        let _ = run.append(file::REDIRECTS, &Redirects::of_this_process());
        let _ = adapt(*host, &mut arguments, &run);
    }
    let own = own_binary()?;
    let mut path = inherited_path();
    // An agent that this one starts is its own affair, so all the launchers go.
    let is_launcher = |program: PathBuf| fs::canonicalize(program).is_ok_and(|it| it == own);
    path.retain(|folder| !hosts.iter().any(|host| is_launcher(folder.join(host.program()))));
    let error =
        Command::new(host.program()).args(arguments).env("PATH", env::join_paths(path)?).exec();
    Err(error).with_context(|| format!("cannot start {}", host.program()))
}

pub(crate) fn adapt(
    host: &dyn AgentCli,
    arguments: &mut Vec<OsString>,
    run: &CurrentRun,
) -> Result<()> {
    let Some(id) = host.adapt(arguments, &Client::new(run)?.manifest.own_calls) else {
        return Ok(());
    };
    run.note_conversation(&ConversationId {
        program: host.program().to_owned(),
        id,
        transcript: None,
    })
}

fn own_binary() -> Result<PathBuf> {
    Ok(fs_err::canonicalize(env::current_exe()?)?)
}

fn inherited_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or(DEFAULT_PATH.into())).collect()
}
