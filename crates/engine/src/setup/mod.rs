//! `init`, `uninstall` and `doctor`.

mod doctor;
mod program;

use std::path::Path;

use anyhow::{Result, ensure};
use throughline_hosts::Host;
use throughline_hosts::install::{
    ProjectSite, Receipts, Removal, SettingsChange, SettingsDraft, Site,
};

use crate::hosts::connections::{ConnectedProject, Connection, Connections};
use crate::settings::Settings;
use crate::{Environment, Project};
pub use doctor::{Depth, Doctor, Finding, Level, Topic, diagnose};
pub use program::{Installation, own_program};

/// A host's own prompt nearly fills this many tokens, so below it the host would compact at every step.
const LEAST_TRIGGER: u64 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Project,
    /// Every project of this user.
    User,
    /// Everyone who has this repository, through files that are committed.
    Team,
}

/// Changes that have been worked out and not yet made.
pub struct SetupPlan {
    draft: SettingsDraft,
    connections: Vec<Connection>,
    /// Each host concerned, and how far the change reaches.
    pub hosts: Vec<(Host, Reach)>,
    pub installation: Option<Installation>,
}

impl SetupPlan {
    pub fn changes(&self) -> Vec<SettingsChange> {
        self.draft.changes()
    }

    pub fn apply(self, environment: &Environment) -> Result<()> {
        if self.hosts.iter().any(|(_, reach)| *reach == Reach::Team) {
            return self.draft.apply();
        }
        // Saving the old record first proves that the new one can be saved.
        Connections::load(environment)?.save(environment)?;
        self.installation.iter().try_for_each(Installation::apply)?;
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
    pub fn plan_connection(
        &self,
        hosts: &[Host],
        reach: Reach,
        program: &str,
    ) -> Result<SetupPlan> {
        if reach == Reach::Team {
            return self.plan_team(hosts, SettingsDraft::share);
        }
        let (program, installation) =
            Installation::plan(program, &self.project.environment.user_home)?;
        let (program, mut plan) = (&*program, SetupPlan { installation, ..self.empty_plan()? });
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
                since: match earlier {
                    Some(since) if is_unchanged => since,
                    _ => self.project.now(),
                },
            });
            plan.hosts.push((host, reach));
        }
        Ok(plan)
    }

    /// A host that is connected to every project is disconnected from every project.
    pub fn plan_disconnection(
        &self,
        hosts: &[Host],
        reach: Reach,
        program: &str,
    ) -> Result<SetupPlan> {
        if reach == Reach::Team {
            let mut plan = self.plan_team(hosts, SettingsDraft::unshare)?;
            let changes = plan.changes();
            plan.hosts.retain(|(host, _)| changes.iter().any(|change| change.host == *host));
            return Ok(plan);
        }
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

    fn plan_team(
        &self,
        hosts: &[Host],
        edit: fn(&mut SettingsDraft, Host, &Path) -> Result<()>,
    ) -> Result<SetupPlan> {
        let checkout = &self.project.checkout;
        ensure!(checkout.git_folder.is_some(), "a team's set-up belongs in a git repository");
        let mut draft = SettingsDraft::new(Receipts::default());
        hosts.iter().try_for_each(|host| edit(&mut draft, *host, &checkout.worktree))?;
        let hosts = hosts.iter().map(|host| (*host, Reach::Team)).collect();
        Ok(SetupPlan { draft, connections: Vec::new(), hosts, installation: None })
    }

    fn empty_plan(&self) -> Result<SetupPlan> {
        let Connections { connections, receipts } = Connections::load(&self.project.environment)?;
        Ok(SetupPlan {
            draft: SettingsDraft::new(receipts),
            connections,
            hosts: Vec::new(),
            installation: None,
        })
    }

    fn is_covered_by(&self, connection: &Connection) -> bool {
        connection.covers(&self.project.checkout, Some(&self.project.own_id))
    }

    pub(super) fn site(&self, host: Host, reach: Reach, program: &str) -> Result<Site> {
        let (home, root) =
            (self.project.environment.user_home.clone(), self.project.checkout.root.clone());
        let git_folder = self.project.checkout.git_folder.clone();
        // A bare repository has no main worktree in which to keep settings.
        let has_worktree = git_folder.as_ref() != Some(&root);
        // A project in the home folder has the user's files for its own.
        let is_apart = has_worktree && root != home.canonicalize().unwrap_or_else(|_| home.clone());
        let triggers = match reach {
            Reach::User => {
                let settings = Settings::of_user(&self.project.environment);
                settings.context.triggers(&host.sizings(&home, &home)?)?
            }
            _ if is_apart => {
                self.project.settings.context.triggers(&host.sizings(&home, &root)?)?
            }
            _ => Vec::new(),
        };
        let triggers = triggers.into_iter().map(|trigger| trigger.max(LEAST_TRIGGER)).collect();
        let project =
            (reach == Reach::Project && has_worktree).then_some(ProjectSite { root, git_folder });
        Ok(Site { home, program: program.to_owned(), project, triggers })
    }
}

fn is_everywhere(connections: &[Connection], host: Host) -> bool {
    connections.iter().any(|it| it.host == host && it.project.is_none())
}
