//! The judge on request: reading all waiting turns now, and saying how it stands.

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::Hint;
use throughline_base::text::counted;
use throughline_hosts::Host;
use throughline_hosts::model::ModelAnswer;
use throughline_store::judge::{Urgency, WaitingTurn};

use super::batch::{Batch, settle};
use super::calls::Calls;
use super::{Judged, Model};
use crate::Project;
use crate::pause::Pause;
use crate::rulebook::InstructionFiles;

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    project: &'a Project,
}

/// What reading all waiting turns would take.
#[derive(Debug, Default)]
pub struct Estimate {
    pub turns: usize,
    pub tokens: u64,
    pub models: Vec<Model>,
}

#[derive(Clone, Debug, Serialize)]
pub struct JudgeStatus {
    pub enabled: bool,
    /// In all projects.
    pub tokens_today: u64,
    pub daily_tokens: u64,
    /// This project's turns that it has not read, and how many of them it will read unasked.
    pub waiting: usize,
    pub queued: usize,
    pub stopped: Vec<Stoppage>,
}

/// Why queued turns are not being read.
#[derive(Clone, Debug, Serialize)]
pub struct Stoppage {
    pub cause: String,
    /// When it tries again after a failure. At the cap it goes on the next day.
    pub retry_at: Option<Timestamp>,
}

impl<'a> Judge<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Has every waiting turn read: by `model`, else by the one that the settings or the turn's
    /// host give. `report` is told of each batch.
    pub fn read_all(
        &self,
        model: Option<&Model>,
        report: &mut dyn FnMut(&Judged),
    ) -> Result<Judged> {
        self.read_with(model, &mut |model, prompt| model.ask(self.project, prompt), report)
    }

    /// Like [`Judge::read_all`], with a model that the caller runs.
    pub fn read_all_through(&self, ask: &mut dyn FnMut(&str) -> Result<String>) -> Result<Judged> {
        let mut ask =
            |_: &Model, prompt: &str| Ok(ModelAnswer { text: ask(prompt)?, tokens: None });
        self.read_with(Some(&Model::Command(String::new())), &mut ask, &mut |_| {})
    }

    fn read_with(
        &self,
        model: Option<&Model>,
        ask: &mut dyn FnMut(&Model, &str) -> Result<ModelAnswer>,
        report: &mut dyn FnMut(&Judged),
    ) -> Result<Judged> {
        let (project, calls) = (self.project, Calls { project: self.project });
        Pause::new(project).refuse()?;
        let lock = calls.lock()?;
        InstructionFiles::new(project).follow(&[])?;
        let mut total = Judged::default();
        loop {
            let waiting = self.waiting(Urgency::OnRequest)?;
            let left = waiting.len();
            let next = match model {
                _ if waiting.is_empty() => return Ok(total),
                Some(model) => Some((model.clone(), waiting)),
                None => self.by_model(waiting, self.usual_host()).into_iter().next(),
            };
            let unread = || format!("the judge has {} left to read", counted(left, "prompt"));
            let Some((model, turns)) = next else {
                let advice = "connect a host with `throughline init`, or set `judge.command`";
                return Err(anyhow!("it has no model to ask").context(unread()).hint(advice));
            };
            let batch = Batch::within_cap(project, &turns, &model)?;
            let batch = batch.ok_or_else(|| calls.cap_reached().context(unread()))?;
            let call = batch.open(project, &lock, None)?;
            let judged = settle(project, &call, ask(&model, &batch.prompt), |_| Ok(()))
                .map_err(|error| {
                    error
                        .context(format!("{model} failed, and that call changed nothing"))
                        .context(unread())
                })
                .hint("run the review again to go on from there")?;
            report(&judged);
            total.add(judged);
        }
    }

    /// Lets the judge read all waiting turns by itself, as the daily cap allows.
    pub fn queue_history(&self) -> Result<()> {
        self.project.store.hurry_turns(&self.project.id, Urgency::OnRequest)
    }

    pub fn waiting_count(&self) -> Result<usize> {
        Ok(self.project.store.unjudged_turn_count(&self.project.id)? as usize)
    }

    pub fn estimate(&self) -> Result<Estimate> {
        let mut estimate = Estimate::default();
        for (model, turns) in self.by_model(self.waiting(Urgency::OnRequest)?, self.usual_host()) {
            estimate.turns += turns.len();
            let mut rest = &turns[..];
            while !rest.is_empty() {
                let batch = Batch::of(self.project, rest, &model)?;
                estimate.tokens += batch.tokens();
                rest = &rest[batch.turns.len()..];
            }
            if !estimate.models.contains(&model) {
                estimate.models.push(model);
            }
        }
        Ok(estimate)
    }

    /// Makes one small call, which also ends the wait after a failure.
    pub(crate) fn try_model(&self, model: &Model) -> Result<()> {
        let (project, batch) = (self.project, Batch::empty(model));
        let lock = Calls { project }.lock()?;
        let call = batch.open(project, &lock, None)?;
        settle(project, &call, model.ask(project, &batch.prompt), |_| Ok(())).map(drop)
    }

    pub fn status(&self) -> Result<JudgeStatus> {
        let (settings, calls) = (&self.project.settings.judge, Calls { project: self.project });
        let queued =
            if settings.is_on() { self.waiting(Urgency::WithNextBatch)? } else { Vec::new() };
        let mut status = JudgeStatus {
            enabled: settings.is_on(),
            tokens_today: calls.spent_today()?,
            daily_tokens: settings.daily_tokens,
            waiting: self.waiting_count()?,
            queued: queued.len(),
            stopped: Vec::new(),
        };
        for (model, turns) in self.by_model(queued, None) {
            let stoppage = match calls.backoff(&model)? {
                _ if Batch::within_cap(self.project, &turns[..1], &model)?.is_none() => {
                    Stoppage { cause: calls.cap_reached().to_string(), retry_at: None }
                }
                Some(backoff) => Stoppage {
                    cause: format!("{model} failed: {}", backoff.fault),
                    retry_at: Some(backoff.retry_at),
                },
                None => continue,
            };
            if status.stopped.iter().all(|known| known.cause != stoppage.cause) {
                status.stopped.push(stoppage);
            }
        }
        Ok(status)
    }

    /// The models that would be asked about turns typed in these hosts.
    pub fn models(&self, hosts: impl IntoIterator<Item = Host>) -> Vec<Model> {
        let mut models: Vec<_> =
            hosts.into_iter().filter_map(|host| self.model(Some(host))).collect();
        models.extend(self.model(None));
        models.dedup();
        models
    }

    fn model(&self, host: Option<Host>) -> Option<Model> {
        let command = self.project.settings.judge.command.clone().map(Model::Command);
        command.or(host.filter(|host| host.small_model().is_some()).map(Model::Host))
    }

    /// Parts turns into runs that one model reads. A turn goes only to the host in which it was
    /// typed, or to `fallback` if that is unknown.
    pub(super) fn by_model(
        &self,
        turns: Vec<WaitingTurn>,
        fallback: Option<Host>,
    ) -> Vec<(Model, Vec<WaitingTurn>)> {
        let mut runs: Vec<(Model, Vec<WaitingTurn>)> = Vec::new();
        for waiting in turns {
            let host = waiting.host.as_deref().and_then(|name| name.parse().ok());
            let Some(model) = self.model(host.or(fallback)) else { continue };
            match runs.last_mut() {
                Some((last, run)) if *last == model => run.push(waiting),
                _ => runs.push((model, vec![waiting])),
            }
        }
        runs
    }

    fn usual_host(&self) -> Option<Host> {
        let connected = crate::hosts::connected_hosts(self.project).unwrap_or_default();
        connected.into_iter().find(|host| host.small_model().is_some())
    }

    fn waiting(&self, least: Urgency) -> Result<Vec<WaitingTurn>> {
        self.project.store.waiting_turns(&self.project.id, least)
    }
}
