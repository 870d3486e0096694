//! The examination of one connected host.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use throughline_base::text::grouped;
use throughline_base::time::utc_minute;
use throughline_hosts::install::{NAME, Route, SettingsDraft};
use throughline_hosts::{Host, Sizing, find_program};
use throughline_store::upkeep::Firing;

use super::finding::{Finding, Topic};
use super::{Depth, Doctor, init};
use crate::context::Meter;
use crate::hosts;
use crate::hosts::connections::{Connection, Connections};
use crate::settings::HandoffMode;
use crate::setup::{Reach, Setup};

/// A host may record a prompt this much later than its hook ran.
const RECORDING_LAG: SignedDuration = SignedDuration::from_mins(5);
const VERSION_PATIENCE: Duration = Duration::from_secs(20);

impl Doctor<'_> {
    pub(super) fn examine(
        &self,
        connection: &Connection,
        all: &Connections,
        depth: Depth,
    ) -> Result<Vec<Finding>> {
        let Connection { host, ref program, .. } = *connection;
        let reach = if connection.project.is_some() { Reach::Project } else { Reach::User };
        let site = Setup::new(self.project).site(host, reach, program)?;
        let mut draft = SettingsDraft::new(all.receipts.clone());
        draft.connect(host, &site)?;
        let what = if host.has_hooks() { "hooks and MCP server are" } else { "MCP server is" };
        let place = if reach == Reach::User { "every project" } else { "this project" };
        let mut findings = vec![match draft.changes().first() {
            _ if !Path::new(program).is_file() => Finding::fault(
                Topic::Installed,
                format!("it starts {program}, which is gone"),
                init(host),
            ),
            Some(change) => {
                let message =
                    format!("our entries in {} are missing or out of date", change.path.display());
                Finding::fault(Topic::Installed, message, init(host))
            }
            None => Finding::ok(Topic::Installed, format!("{what} installed for {place}")),
        }];
        if !host.has_hooks() {
            return Ok(findings);
        }
        let faults = host.faults(&site)?;
        if faults.is_empty() {
            findings.push(Finding::ok(Topic::Trusted, "hooks are allowed to run"));
        }
        findings.extend(
            faults.into_iter().map(|it| Finding::fault(Topic::Trusted, it.message, it.fix)),
        );
        findings.push(self.examine_firing(host, connection.since, depth)?);
        findings.push(self.examine_handoff(host)?);
        findings.extend((depth == Depth::Thorough).then(|| examine_version(host)));
        Ok(findings)
    }

    /// A host that `init` has not connected to this project.
    pub(super) fn examine_other(&self, host: Host, depth: Depth) -> Result<Vec<Finding>> {
        let home = &self.project.environment.user_home;
        let source = match host.other_route(home, &self.project.checkout.root)? {
            _ if !host.is_installed(home) => return Ok(Vec::new()),
            Some(Route::Plugin) => "the plugin",
            Some(_) => "the team's files",
            None => {
                let message = "not connected to this project";
                return Ok(vec![Finding::warning(Topic::Installed, message, init(host))]);
            }
        };
        let installed = if find_program(NAME).is_some() {
            Finding::ok(Topic::Installed, format!("hooks come from {source}"))
        } else {
            let message = format!("hooks come from {source}, and find no {NAME} on PATH");
            Finding::fault(Topic::Installed, message, "add its folder to PATH")
        };
        // Nothing says since when these hooks are there, so no earlier prompt counts against them.
        let mut findings = vec![installed, self.examine_firing(host, Timestamp::MAX, depth)?];
        findings.extend((depth == Depth::Thorough).then(|| examine_version(host)));
        Ok(findings)
    }

    fn examine_firing(&self, host: Host, since: Timestamp, depth: Depth) -> Result<Finding> {
        let title = host.title();
        let fired = self.last_firing(host, Firing::Prompt)?;
        let heard_until = fired.and_then(|at| at.checked_add(RECORDING_LAG).ok());
        let heard_until = heard_until.unwrap_or(Timestamp::MIN).max(since);
        let prompted = if depth == Depth::Thorough { self.last_prompt(host) } else { None };
        Ok(match (prompted.filter(|at| *at > heard_until), fired) {
            (Some(at), _) => Finding::fault(
                Topic::Fired,
                format!("hooks did not fire for the prompt of {}", utc_minute(at)),
                format!(
                    "restart {title}, in a folder that it trusts and with no flag that turns hooks off"
                ),
            ),
            (None, Some(at)) => {
                Finding::ok(Topic::Fired, format!("hooks last fired at {}", utc_minute(at)))
            }
            (None, None) => Finding::warning(
                Topic::Fired,
                "hooks have never fired in this project",
                format!("start {title} here, send a prompt, and run `throughline doctor` again"),
            ),
        })
    }

    /// When the host's own history last shows a prompt. A history that cannot be read proves nothing.
    fn last_prompt(&self, host: Host) -> Option<Timestamp> {
        let latest = hosts::conversations_of(self.project, host)
            .ok()?
            .into_iter()
            .max_by_key(|it| it.modified())?;
        let mut last = None;
        latest.transcript.prompts(&mut |prompt| last = last.max(prompt.at)).ok()?;
        last
    }

    fn examine_handoff(&self, host: Host) -> Result<Finding> {
        let home = &self.project.environment.user_home;
        let (root, worktree) = (&self.project.checkout.root, &self.project.checkout.worktree);
        if let Some(fault) = host.handoff_fault(home, root) {
            return Ok(Finding::warning(Topic::Handoff, fault.message, fault.fix));
        }
        let mut sizings = host.sizings(home, root)?;
        if sizings.is_empty() {
            sizings.extend(self.latest_sizing(host)?);
        }
        let points = sizings.iter().zip(self.project.settings.context.triggers(&sizings)?);
        let points = points.map(|(it, at)| format!("{} of {}", grouped(at), grouped(it.window)));
        let when = match points.reduce(|a, b| format!("{a} or {b}")) {
            Some(points) => format!("at {points} tokens"),
            None => "at the gate of the model in use".to_owned(),
        };
        let is_unsupplied = host.hands_off_through_mod()
            && self.last_firing(host, Firing::Prompt)?.is_some()
            && self.last_firing(host, Firing::Handoff)?.is_none();
        Ok(if self.project.settings.context.handoff == HandoffMode::Host {
            Finding::ok(Topic::Handoff, "the host writes its own summary, as the settings ask")
        } else if let Some(when) = host.fixed_compaction() {
            Finding::ok(Topic::Handoff, format!("the handoff follows the host's summary, {when}"))
        } else if let Some(fault) = host.ignored_gate(home, root, worktree)? {
            Finding::warning(Topic::Handoff, fault.message, fault.fix)
        } else if is_unsupplied {
            let message = format!(
                "the plugin's script has never loaded, so the host's own summary comes {when}"
            );
            let fix = format!(
                "update {}, and allow plugins' scripts in its settings, which call them mods",
                host.title()
            );
            Finding::warning(Topic::Handoff, message, fix)
        } else {
            Finding::ok(Topic::Handoff, format!("the handoff comes {when}"))
        })
    }

    fn last_firing(&self, host: Host, firing: Firing) -> Result<Option<Timestamp>> {
        self.project.store.last_firing(&self.project.id, host.name(), firing)
    }

    fn latest_sizing(&self, host: Host) -> Result<Option<Sizing>> {
        let latest = Meter::new(self.project)
            .conversations(100)?
            .into_iter()
            .find(|it| it.host == host.name());
        Ok(latest.map(|it| Sizing {
            model: it.model,
            window: it.window,
            host_limit: it.host_limit,
        }))
    }
}

fn examine_version(host: Host) -> Finding {
    let (program, tested) = (host.program(), host.tested_version().unwrap_or_default());
    let fix = format!("if anything misbehaves, try {} {tested}", host.title());
    match find_program(program).and_then(|path| version_of(&path)) {
        Some(version) if version == tested => {
            Finding::ok(Topic::Version, format!("version {version} is the one tested"))
        }
        Some(version) => Finding::warning(
            Topic::Version,
            format!("version {version} is not the one tested"),
            fix,
        ),
        None => Finding::warning(
            Topic::Version,
            format!("`{program} --version` gives no version"),
            format!("put {program} on PATH; {tested} is the version tested"),
        ),
    }
}

fn version_of(program: &Path) -> Option<String> {
    let mut command = Command::new(program);
    command.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut child, started) = (command.spawn().ok()?, Instant::now());
    while child.try_wait().ok()?.is_none() {
        if started.elapsed() > VERSION_PATIENCE {
            return child.kill().and_then(|()| child.wait()).ok().and(None);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let output = String::from_utf8(child.wait_with_output().ok()?.stdout).ok()?;
    let is_version =
        |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
    output.split_whitespace().find(is_version).map(|word| word.trim_end_matches('.').to_owned())
}
