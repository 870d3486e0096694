//! Whether each host really works with throughline, and what to do if it does not.

mod finding;
mod host;
mod judge;
mod memory;

use std::path::Path;

use anyhow::Result;
use jiff::SignedDuration;
use throughline_base::text::counted;
use throughline_base::time::utc_minute;
use throughline_hosts::Host;
use throughline_store::health::damage_in;

use crate::hosts::connections::Connections;
use crate::hosts::log;
use crate::state::state_files;
use crate::{Access, Environment, Project};
pub use finding::{Finding, Level, Topic};

/// How long a fault in the log stays news.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);
const FAULTS_SHOWN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Reads only settings and the log.
    Quick,
    /// Also starts each host for its version, and reads its latest conversation and the whole store.
    Thorough,
}

/// Examines the project that `folder` is in, even if its store cannot be opened.
pub fn diagnose(environment: Environment, folder: &Path) -> Result<Vec<Finding>> {
    match Project::open(environment.clone(), folder, Access::Command) {
        Ok(project) => Doctor::new(&project).findings(Depth::Thorough),
        Err(error) => {
            let project = Project::in_memory(environment.clone(), folder)?;
            let mut findings = Doctor::new(&project).findings(Depth::Quick)?;
            findings.retain(|finding| finding.topic != Topic::Fired);
            findings.push(damage(&environment).unwrap_or(Finding::of_error(Topic::Store, &error)));
            Ok(findings)
        }
    }
}

/// Examines a project's hosts, store and log.
#[derive(Clone, Copy)]
pub struct Doctor<'a> {
    project: &'a Project,
}

impl<'a> Doctor<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// What is right and wrong with each host that is connected or installed, and then with the rest.
    pub(crate) fn findings(&self, depth: Depth) -> Result<Vec<Finding>> {
        let connections: Connections = Connections::load(&self.project.environment)?;
        let mut findings = Vec::new();
        for host in Host::ALL {
            let examined =
                match connections.find(host, &self.project.checkout, Some(&self.project.id)) {
                    Some(connection) => self.examine(connection, &connections, depth),
                    None => self.examine_other(host, depth),
                };
            let mut of_host =
                examined.unwrap_or_else(|error| vec![Finding::of_error(Topic::Installed, &error)]);
            if depth == Depth::Thorough && !of_host.is_empty() {
                // A store that cannot be read has a finding of its own.
                of_host.extend(memory::findings(self.project, host).unwrap_or_default());
            }
            findings.extend(of_host.into_iter().map(|it| Finding { host: Some(host), ..it }));
        }
        if findings.is_empty() {
            let fix = "install one and run `throughline init`";
            findings.push(Finding::warning(Topic::Installed, "no host was found", fix));
        }
        let fix = "correct it; docs/settings.md lists the settings";
        let warnings = self.project.settings.warnings();
        findings.extend(warnings.map(|warning| Finding::fault(Topic::Settings, warning, fix)));
        if depth == Depth::Thorough {
            findings.push(self.examine_store());
        }
        findings.extend(judge::findings(self.project, depth)?);
        findings.extend(self.examine_log());
        Ok(findings)
    }

    fn examine_store(&self) -> Finding {
        let sound = format!("the store in {} is sound", self.project.environment.home.display());
        damage(&self.project.environment).unwrap_or_else(|| {
            match self.project.store.try_writing() {
                Ok(()) => Finding::ok(Topic::Store, sound),
                Err(error) => Finding::of_error(Topic::Store, &error),
            }
        })
    }

    fn examine_log(&self) -> Vec<Finding> {
        let mut entries = log::entries(&self.project.environment);
        entries.retain(|entry| self.project.now().duration_since(entry.at) < RECENT);
        let mut findings = Vec::new();
        while findings.len() < FAULTS_SHOWN
            && let Some(latest) = entries.pop()
        {
            let repeats = entries.extract_if(.., |it| it.error == latest.error).count();
            let times = counted(repeats + 1, "time");
            let message = format!(
                "a {} hook failed {times}, last at {}: {}",
                latest.host,
                utc_minute(latest.at),
                latest.error
            );
            let path = self.project.environment.home.join(log::FILE_NAME);
            let fix =
                latest.hint.unwrap_or(format!("if it goes on, report it with {}", path.display()));
            findings.push(Finding::warning(Topic::Log, message, fix));
        }
        if findings.is_empty() {
            findings.push(Finding::ok(Topic::Log, "no hook has logged a fault this week"));
        }
        findings
    }
}

/// The first of the store and the local ledger that is damaged.
fn damage(environment: &Environment) -> Option<Finding> {
    let files = state_files(environment);
    let mut databases = files.iter().filter(|path| path.extension().is_some_and(|it| it == "db"));
    databases.find_map(|path| {
        let message = format!("{} is damaged: {}", path.display(), damage_in(path)?);
        let fix = "move it away with its -wal and -shm files, then restore a backup or `import` an export";
        Some(Finding::fault(Topic::Store, message, fix))
    })
}

fn init(host: Host) -> String {
    format!("run `throughline init --host {host}`")
}
