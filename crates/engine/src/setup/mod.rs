//! `init`, `uninstall` and `doctor`.

mod doctor;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use throughline_hosts::install::{Change, Draft, NAME, ProjectSite, Removal, Site};
use throughline_hosts::{Host, find_program};

use crate::context::Meter;
use crate::hosts::connections::{ConnectedProject, Connection, Connections};
use crate::{Environment, Project};
pub use doctor::{Depth, Doctor, Finding, Level, Topic, diagnose};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Project,
    /// Every project of this user.
    User,
}

/// Changes that have been worked out and not yet made.
pub struct Plan {
    draft: Draft,
    connections: Vec<Connection>,
    /// Each host concerned, and how far the change reaches.
    pub hosts: Vec<(Host, Reach)>,
}

impl Plan {
    pub fn changes(&self) -> Vec<Change> {
        self.draft.changes()
    }

    pub fn apply(self, environment: &Environment) -> Result<()> {
        // Saving the old record first proves that the new one can be saved.
        Connections::load(environment)?.save(environment)?;
        self.draft.apply()?;
        Connections { connections: self.connections, receipts: self.draft.receipts() }
            .save(environment)
    }
}

/// Plans changes to the settings of hosts.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    project: &'a Project,
}

impl<'a> Setup<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// A host that is connected to every project stays so.
    pub fn plan_connection(&self, hosts: &[Host], reach: Reach, program: &str) -> Result<Plan> {
        let mut plan = self.empty_plan()?;
        for &host in hosts {
            let reach = if is_everywhere(&plan.connections, host) { Reach::User } else { reach };
            let changes_before = plan.draft.changes().len();
            plan.draft.connect(host, &self.site(host, reach, program)?)?;
            let is_replaced = |it: &mut Connection| {
                it.host == host && (reach == Reach::User || self.is_covered_by(it))
            };
            let earlier = plan.connections.extract_if(.., is_replaced).map(|it| it.since).max();
            let is_unchanged = plan.draft.changes().len() == changes_before;
            plan.connections.push(Connection {
                host,
                project: (reach == Reach::Project).then(|| ConnectedProject {
                    id: self.project.own_id.clone(),
                    root: self.project.checkout.root.clone(),
                }),
                program: program.to_owned(),
                since: earlier.filter(|_| is_unchanged).unwrap_or_else(|| self.project.now()),
            });
            plan.hosts.push((host, reach));
        }
        Ok(plan)
    }

    /// A host that is connected to every project is disconnected from every project.
    pub fn plan_disconnection(&self, hosts: &[Host], reach: Reach, program: &str) -> Result<Plan> {
        let mut plan = self.empty_plan()?;
        for &host in hosts {
            let reach = if is_everywhere(&plan.connections, host) { Reach::User } else { reach };
            let before = (plan.connections.len(), plan.draft.changes().len());
            let was_recorded = plan.connections.iter().any(|it| it.host == host);
            plan.connections.retain(|it| {
                it.host != host || (reach == Reach::Project && !self.is_covered_by(it))
            });
            let others_stay = plan.connections.iter().any(|it| it.host == host);
            let removal = if others_stay { Removal::Local } else { Removal::All };
            let site = self.site(host, Reach::Project, program);
            let done = site.and_then(|site| plan.draft.disconnect(host, site, removal));
            // Settings that cannot be read are no concern of ours if we never touched them.
            if was_recorded {
                done?;
            }
            if before != (plan.connections.len(), plan.draft.changes().len()) {
                plan.hosts.push((host, reach));
            }
        }
        Ok(plan)
    }

    fn empty_plan(&self) -> Result<Plan> {
        let Connections { connections, receipts } = Connections::load(&self.project.environment)?;
        Ok(Plan { draft: Draft::new(receipts), connections, hosts: Vec::new() })
    }

    fn is_covered_by(&self, connection: &Connection) -> bool {
        connection.covers(&self.project.checkout, Some(&self.project.own_id))
    }

    pub(super) fn site(&self, host: Host, reach: Reach, program: &str) -> Result<Site> {
        let (home, root) =
            (self.project.environment.user_home.clone(), self.project.checkout.root.clone());
        let triggers = Meter::new(self.project).triggers(&host.sizings(&home, &root)?)?;
        let git_folder = self.project.checkout.git_folder.clone();
        // A bare repository has no main worktree in which to keep settings.
        let has_worktree = git_folder.as_ref() != Some(&root);
        let project =
            (reach == Reach::Project && has_worktree).then_some(ProjectSite { root, git_folder });
        Ok(Site { home, program: program.to_owned(), project, triggers })
    }
}

fn is_everywhere(connections: &[Connection], host: Host) -> bool {
    connections.iter().any(|it| it.host == host && it.project.is_none())
}

/// The path by which hosts should start this program. Package managers keep a link on `PATH` and
/// move its target with each release, so the link is preferred.
pub fn own_program() -> Result<String> {
    let running = std::env::current_exe().context("cannot tell where throughline is installed")?;
    let is_this = |path: &PathBuf| path.canonicalize().ok() == running.canonicalize().ok();
    let path = find_program(NAME).filter(is_this).unwrap_or(running);
    path.into_os_string().into_string().map_err(|path| anyhow!("{} is not UTF-8", path.display()))
}
