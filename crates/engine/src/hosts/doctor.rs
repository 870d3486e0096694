//! Whether each host really works with throughline, and what to do if it does not.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use throughline_base::hint_of;
use throughline_base::text::counted;
use throughline_hosts::install::Draft;
use throughline_hosts::{Host, find_program};

use super::connections::{Connection, Connections};
use super::hook::Firing;
use super::{Reach, log};
use crate::context::HandoffMode;
use crate::{Access, Engine, Environment};

/// How long a fault in the log stays news.
const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);
const FAULTS_SHOWN: usize = 3;
/// A host may record a prompt this much later than its hook ran.
const RECORDING_LAG: SignedDuration = SignedDuration::from_mins(5);
const VERSION_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// `None` for what concerns all hosts.
    pub host: Option<Host>,
    pub topic: Topic,
    pub level: Level,
    pub message: String,
    /// There is one for every warning and fault.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Installed,
    Trusted,
    Fired,
    Handoff,
    Version,
    Store,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Ok,
    Warning,
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Reads only settings and the log.
    Quick,
    /// Also starts each host for its version, and reads its latest conversation and the whole store.
    Thorough,
}

/// Examines the project that `folder` is in, even if its store cannot be opened.
pub fn diagnose(environment: Environment, folder: &Path) -> Result<Vec<Finding>> {
    match Engine::open(environment.clone(), folder, Access::Command) {
        Ok(engine) => engine.findings(Depth::Thorough),
        Err(error) => {
            let mut findings = Engine::in_memory(environment, folder)?.findings(Depth::Quick)?;
            findings.retain(|finding| finding.topic != Topic::Fired);
            findings.push(Finding::of_error(Topic::Store, &error));
            Ok(findings)
        }
    }
}

impl Finding {
    fn ok(topic: Topic, message: impl Into<String>) -> Self {
        Self { host: None, topic, level: Level::Ok, message: message.into(), fix: None }
    }

    fn warning(topic: Topic, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, fix: Some(fix.into()), ..Self::ok(topic, message) }
    }

    fn fault(topic: Topic, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Fault, ..Self::warning(topic, message, fix) }
    }

    fn of_error(topic: Topic, error: &anyhow::Error) -> Self {
        let fix = hint_of(error).unwrap_or("correct that and run `throughline doctor` again");
        Self::fault(topic, format!("{error:#}"), fix)
    }
}

impl Engine {
    /// What is right and wrong with each host that is connected or installed, and then with the rest.
    pub fn findings(&self, depth: Depth) -> Result<Vec<Finding>> {
        let connections: Connections = Connections::load(&self.environment)?;
        let mut findings = Vec::new();
        for host in Host::ALL {
            let of_host = match connections.find(host, &self.checkout, Some(&self.project.id)) {
                Some(connection) => (self.examine(connection, &connections, depth))
                    .unwrap_or_else(|error| vec![Finding::of_error(Topic::Installed, &error)]),
                None if host.is_installed(&self.environment.user_home) => {
                    vec![Finding::warning(
                        Topic::Installed,
                        "not connected to this project",
                        init(host),
                    )]
                }
                None => Vec::new(),
            };
            findings.extend(of_host.into_iter().map(|it| Finding { host: Some(host), ..it }));
        }
        if findings.is_empty() {
            let fix = "install one and run `throughline init`";
            findings.push(Finding::warning(Topic::Installed, "no host was found", fix));
        }
        if depth == Depth::Thorough {
            findings.push(self.examine_store());
        }
        findings.extend(self.examine_log());
        Ok(findings)
    }

    fn examine(
        &self,
        connection: &Connection,
        all: &Connections,
        depth: Depth,
    ) -> Result<Vec<Finding>> {
        let Connection { host, ref program, .. } = *connection;
        let reach = if connection.project.is_some() { Reach::Project } else { Reach::User };
        let site = self.site(host, reach, program)?;
        let mut draft = Draft::new(all.receipts.clone());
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
        findings.push(self.examine_firing(connection, depth)?);
        findings.push(self.examine_handoff(host)?);
        findings.extend((depth == Depth::Thorough).then(|| examine_version(host)));
        Ok(findings)
    }

    fn examine_firing(&self, connection: &Connection, depth: Depth) -> Result<Finding> {
        let (host, title) = (connection.host, connection.host.title());
        let fired = self.last_firing(host, Firing::Prompt)?;
        let heard_until = fired.and_then(|at| at.checked_add(RECORDING_LAG).ok());
        let heard_until = heard_until.unwrap_or(Timestamp::MIN).max(connection.since);
        let prompted = if depth == Depth::Thorough { self.last_prompt(host) } else { None };
        Ok(match (prompted.filter(|at| *at > heard_until), fired) {
            (Some(at), _) => Finding::fault(
                Topic::Fired,
                format!("hooks did not fire for the prompt of {}", minute(at)),
                format!(
                    "restart {title}, in a folder that it trusts and with no flag that turns hooks off"
                ),
            ),
            (None, Some(at)) => {
                Finding::ok(Topic::Fired, format!("hooks last fired at {}", minute(at)))
            }
            (None, None) => Finding::warning(
                Topic::Fired,
                "hooks have never fired in this project",
                format!("start {title} here, send a prompt, and run `throughline doctor` again"),
            ),
        })
    }

    fn last_firing(&self, host: Host, firing: Firing) -> Result<Option<Timestamp>> {
        self.store.fact(&self.project.id, &firing.fact(host))
    }

    /// When the host's own history last shows a prompt. A history that cannot be read proves nothing.
    fn last_prompt(&self, host: Host) -> Option<Timestamp> {
        let latest =
            self.conversations_of(host).ok()?.into_iter().max_by_key(|it| it.modified())?;
        let mut last = None;
        latest.transcript.prompts(&mut |prompt| last = last.max(prompt.at)).ok()?;
        last
    }

    fn examine_handoff(&self, host: Host) -> Result<Finding> {
        let mut sizings = host.sizings(&self.environment.user_home, &self.checkout.root)?;
        if sizings.is_empty() {
            sizings.extend(self.latest_sizing(host)?);
        }
        let points = sizings.iter().zip(self.triggers(&sizings)?);
        let points = points.map(|(it, at)| format!("{} of {}", grouped(at), grouped(it.window)));
        let when = match points.reduce(|a, b| format!("{a} or {b}")) {
            Some(points) => format!("at {points} tokens"),
            None => "at the gate of the model in use".to_owned(),
        };
        let is_unsupplied = host.hands_off_through_mod()
            && self.last_firing(host, Firing::Prompt)?.is_some()
            && self.last_firing(host, Firing::Handoff)?.is_none();
        Ok(if self.settings.context.handoff == HandoffMode::Host {
            Finding::ok(Topic::Handoff, "the host writes its own summary, as the settings ask")
        } else if is_unsupplied {
            let message =
                format!("the mod has never loaded, so the host's own summary comes {when}");
            let fix = format!("update {}, and allow the user's mods in its settings", host.title());
            Finding::warning(Topic::Handoff, message, fix)
        } else {
            Finding::ok(Topic::Handoff, format!("the handoff comes {when}"))
        })
    }

    fn latest_sizing(&self, host: Host) -> Result<Option<throughline_hosts::Sizing>> {
        let latest = self.conversations(100)?.into_iter().find(|it| it.host == host.name());
        Ok(latest.map(|it| throughline_hosts::Sizing {
            model: it.model,
            window: it.window,
            host_limit: it.host_limit,
        }))
    }

    fn examine_store(&self) -> Finding {
        let place = self.environment.home.display();
        match self.store.damage().unwrap_or_else(|error| Some(error.to_string())) {
            None => Finding::ok(Topic::Store, format!("the store in {place} is sound")),
            Some(damage) => Finding::fault(
                Topic::Store,
                format!("the store in {place} is damaged: {damage}"),
                "restore it from a backup, or move it away and run `throughline learn`",
            ),
        }
    }

    fn examine_log(&self) -> Vec<Finding> {
        let mut entries = log::entries(&self.environment);
        entries.retain(|entry| self.now().duration_since(entry.at) < RECENT);
        let mut findings = Vec::new();
        while findings.len() < FAULTS_SHOWN
            && let Some(latest) = entries.pop()
        {
            let repeats = entries.extract_if(.., |it| it.error == latest.error).count();
            let times = counted(repeats + 1, "time");
            let message = format!(
                "a {} hook failed {times}, last at {}: {}",
                latest.host,
                minute(latest.at),
                latest.error
            );
            let path = self.environment.home.join(log::FILE_NAME);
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
    output.split_whitespace().find(is_version).map(str::to_owned)
}

fn init(host: Host) -> String {
    format!("run `throughline init --host {host}`")
}

fn minute(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// `140,000`.
fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
