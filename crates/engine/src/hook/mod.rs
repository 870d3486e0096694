//! Answering one hook.

mod arrival;
mod gate;
mod judge;
mod run;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::de::IgnoredAny;
use throughline_base::text::printable;
use throughline_base::{BRIEF_END, BRIEF_MARK, Origin};
use throughline_checks::Action;
use throughline_hosts::install::Route;
use throughline_hosts::{Decision, Event, Host, Moment, Reply};
use throughline_rules::capture;
use throughline_runs::CurrentRun;
use throughline_store::is_busy;
use throughline_store::sessions::Compaction;
use throughline_store::upkeep::Firing;

use crate::guard::{Guard, Ruling};
use crate::hosts::connections::Connections;
use crate::hosts::log_fault;
use crate::pause::Pause;
use crate::project::{BeforeLongWork, Checkout, ProjectId};
use crate::rulebook::{FollowUps, Notices};
use crate::session::{Prompt, Session};
use crate::state::prune;
use crate::{Access, Environment, Project, explain};
use arrival::Arrival;

const UNHEARD: &str = "nothing in this prompt was saved; `throughline doctor` says why";

/// One event of one host.
pub struct Hook<'a> {
    pub environment: &'a Environment,
    pub host: Host,
    pub route: Route,
    pub event: &'a Event,
    pub before_long_work: BeforeLongWork,
}

/// A hook with the state of its project open.
struct Flow<'a> {
    hook: &'a Hook<'a>,
    project: &'a Project,
    event: &'a Event,
    conversation: String,
    run: Option<&'a CurrentRun>,
    arrival: &'a Arrival,
}

impl Hook<'_> {
    /// Gives `respond` the reply. Whatever fails is logged, and the reply has what did not.
    pub fn answer(&self, respond: impl FnOnce(Reply)) {
        if matches!(&self.event.moment, Moment::BeforeTool(actions) if actions.is_empty()) {
            return respond(Reply::default());
        }
        let run = CurrentRun::from_environment();
        let mut arrival = Arrival::default();
        let opened = self.open(run.as_ref(), &mut arrival);
        if matches!(opened, Ok(None)) {
            return respond(Reply::default());
        }
        let mut reply = Reply::default();
        // A run's brief needs no store, so it arrives even if the store fails.
        if let (Some(run), Moment::Prompt { sent, .. }, None) =
            (&run, &self.event.moment, &self.event.subagent)
        {
            reply.brief = self.tolerate(run.take_brief(&self.event.session, Some(sent))).flatten();
        }
        if let Some(run) = &run {
            self.tolerate(self.tell_run_of_conversation(run));
        }
        // Nor may a failing store leave a turn that we ended unfinished.
        if self.event.moment == Moment::Paused {
            let order = format!("{BRIEF_MARK} Carry on with the task at hand.{BRIEF_END}");
            reply.decision = Some(Decision::Correct(order));
        }
        let project = match opened {
            Err(error) if is_busy(&error) && arrival.leave() => None,
            opened => self.tolerate(opened).flatten(),
        };
        if let Some(project) = &project {
            let (event, conversation) = (self.event, self.event.conversation());
            let flow = Flow {
                hook: self,
                project,
                event,
                conversation,
                run: run.as_ref(),
                arrival: &arrival,
            };
            if let Some(run_brief) = &reply.brief {
                self.tolerate(FollowUps::new(project).count_brief(run_brief));
            }
            self.tolerate(flow.hear_asides());
            self.tolerate(flow.fill_in(&mut reply));
            self.tolerate(flow.attend_to_judge(&mut reply));
        }
        // Closing the store may take a while, so the host is answered first.
        respond(reply);
        drop(arrival);
        if let (Some(project), Moment::Prompt { .. }) = (&project, &self.event.moment) {
            self.tolerate(prune(project));
        }
    }

    fn tolerate<T>(&self, outcome: Result<T>) -> Option<T> {
        let log = |error: anyhow::Error| {
            log_fault(self.environment, self.host.name(), &error.context(self.event.name.clone()));
        };
        outcome.map_err(log).ok()
    }

    /// `None` if the event is not for this hook. Most hosts have one set of `init`'s hooks for all
    /// projects, which act only in the connected ones; hooks that were added by hand act everywhere.
    fn open(&self, run: Option<&CurrentRun>, arrival: &mut Arrival) -> Result<Option<Project>> {
        self.allow_for_migration();
        let checkout = self.checkout()?;
        let open = || Project::open(self.environment.clone(), &checkout.worktree, Access::Hook);
        let mut connections = Connections::<IgnoredAny>::load(self.environment)?.connections;
        connections.retain(|connection| connection.host == self.host);
        let covers = |id: Option<&ProjectId>| connections.iter().any(|it| it.covers(&checkout, id));
        // Only the store can tell whether this is a connected project that has moved, or its clone.
        let may_be_this =
            |root: &Path| Checkout::discover(root).map_or(true, |it| checkout.is_clone_of(&it));
        let mut roots = connections.iter().filter_map(|it| it.project.as_ref()).map(|it| &it.root);
        let is_unsure = !covers(None) && roots.any(|root| may_be_this(root));
        let project = is_unsure.then(open).transpose()?;
        let is_connected = match &project {
            Some(project) => covers(Some(&project.id)) || covers(Some(&project.own_id)),
            None => covers(None),
        };
        let has_plugin = || self.host.has_plugin(&self.environment.user_home, &checkout.root);
        let is_ours = match self.route {
            Route::Init if is_connected => true,
            Route::Init if has_plugin() => self.event.is_from_mod,
            Route::Init => run.is_some() || connections.is_empty(),
            Route::Plugin => !is_connected,
            Route::Team => !is_connected && !has_plugin(),
        };
        if !is_ours {
            return Ok(None);
        }
        *arrival = self.arrive(&checkout, run);
        let mut project = project.map_or_else(open, Ok)?;
        project.before_long_work = self.before_long_work.clone();
        Ok(Some(project))
    }

    /// An agent may move between the worktrees of its project, but it takes the project's rules
    /// along when it changes to any other folder.
    fn checkout(&self) -> Result<Checkout> {
        let here = Checkout::discover(&self.event.folder);
        let started_in = self.event.started_in.as_ref().filter(|it| **it != self.event.folder);
        match (here, started_in.and_then(|folder| Checkout::discover(folder).ok())) {
            (Ok(here), Some(start)) if here.root == start.root => Ok(here),
            (_, Some(start)) => Ok(start),
            (here, None) => here,
        }
    }
}

impl Flow<'_> {
    fn fill_in(&self, reply: &mut Reply) -> Result<()> {
        let project = self.project;
        add_brief(reply, self.hook.tolerate(self.owed_handoff()).flatten());
        match &self.event.moment {
            Moment::SubagentStart => reply.brief = self.standing_rules()?,
            Moment::Prompt { id, text, origin, .. } => {
                self.hear(id.as_deref(), text, *origin, reply)?;
            }

            Moment::BeforeTool(actions) => {
                add_ruling(reply, self.guard().before_call(actions, self.event.has_dialog)?);
                if reply.decision.is_some() {
                    // No hook follows a call that was denied.
                    self.meter();
                }
                self.tell_run_of_call(actions, reply)?;
            }
            Moment::AfterTool { actions, succeeded } => {
                self.follow_up(actions, *succeeded, reply)?;
            }
            Moment::Stop { output, was_prolonged } => {
                if let Some(output) = output {
                    let correction = self.guard().note_output(output)?;
                    reply.decision =
                        if *was_prolonged { None } else { correction.map(Decision::Correct) };
                }
                self.meter();
                add_notices(reply, Notices::new(project).take()?);
            }
            Moment::Boundary | Moment::OffersModel { .. } => {}
            Moment::Paused => self.resume_after_pause(reply)?,
            Moment::Calibrate(sizings) => {
                reply.decision =
                    Some(Decision::Triggers(project.settings.context.triggers(sizings)?));
                self.note_firing(Firing::Handoff)?;
            }
            Moment::BeforeStep { fill, latest_reply, summary } => {
                self.before_step(fill.as_ref(), latest_reply.as_deref(), summary, reply)?;
            }
            Moment::Anticipating => reply.decision = self.hands_off().then_some(Decision::Postpone),
            Moment::Compacting { held, reported, requested } => {
                self.instead_of_summary(held, *reported, *requested, reply)?;
            }
            Moment::Compacted => self.update(|it| it.owes_brief = true)?,
            Moment::AfterCompaction { room } => reply.brief = self.after_compaction(*room)?,
        }
        Ok(())
    }

    fn hear(&self, id: Option<&str>, text: &str, origin: Origin, reply: &mut Reply) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let (project, tokens) = (self.project, self.tokens());
        let mut remind = || {
            add_brief(reply, self.with_session(tokens, |it| it.remind(text))?);
            Ok(())
        };
        if self.arrival.is_behind && self.arrival.leave() {
            return remind();
        }
        let heard = project.store.write(|| {
            self.note_firing(Firing::Prompt)?;
            self.note_reply(None)?;
            self.tell_of_judge(origin)?;
            let owed = self.owed_rules()?;
            let answer = self.with_session(tokens, |it| it.answer(&Prompt { id, origin, text }))?;
            Ok((owed, answer, Notices::new(project).take()?))
        });
        if heard.as_ref().is_err_and(is_busy) && self.arrival.leave() {
            return remind();
        }
        let Some((owed, answer, notices)) = self.hook.tolerate(heard) else {
            let reminded = remind();
            add_notices(reply, [UNHEARD]);
            return reminded;
        };
        if project.origin_of(origin, self.run.is_some()) == Origin::Typed
            && self.hook.tolerate(Pause::new(project).is_on()) != Some(true)
        {
            add_notices(reply, capture::unheeded(text));
        }
        add_brief(reply, owed);
        add_brief(reply, answer.brief);
        add_notices(reply, notices);
        add_notices(reply, answer.warnings.iter().map(|warning| printable(warning)));
        if let Some(error) = answer.unread {
            let cause = printable(&explain(&error)).into_owned();
            add_notices(reply, [format!("the team's rules may be out of date: {cause}")]);
            return Err(error);
        }
        Ok(())
    }

    fn follow_up(
        &self,
        actions: &[Action],
        succeeded: Option<bool>,
        reply: &mut Reply,
    ) -> Result<()> {
        let (project, fill) = (self.project, self.fill());
        add_ruling(
            reply,
            self.hook.tolerate(self.guard().after_call(actions, succeeded)).unwrap_or_default(),
        );
        let paths: Vec<PathBuf> = actions.iter().filter_map(path_of).map(Into::into).collect();
        let (briefs, notices) = project.store.write(|| {
            let tokens = fill.map(|fill| self.record_fill(&fill));
            let briefs = [self.owed_rules()?, self.with_session(tokens, |it| it.touch(&paths))?];
            Ok((briefs, Notices::new(project).take()?))
        })?;
        briefs.into_iter().for_each(|brief| add_brief(reply, brief));
        add_notices(reply, notices);
        Ok(())
    }

    fn standing_rules(&self) -> Result<Option<String>> {
        self.with_session(None, |session| session.open())
    }

    fn owed_handoff(&self) -> Result<Option<String>> {
        match self.event.handoff_room {
            Some(room) if self.compaction()?.owes_brief => self.after_compaction(Some(room)),
            _ => Ok(None),
        }
    }

    fn owed_rules(&self) -> Result<Option<String>> {
        if !self.compaction()?.owes_brief {
            return Ok(None);
        }
        self.update(|it| it.owes_brief = false)?;
        self.standing_rules()
    }

    fn guard(&self) -> Guard<'_> {
        Guard::new(self.project, &self.event.session, self.run.map(CurrentRun::job))
    }

    fn with_session<T>(&self, tokens: Option<u64>, call: impl FnOnce(&Session) -> T) -> T {
        let (home, worktree) = (&self.hook.environment.user_home, &self.project.checkout.worktree);
        let start = self.event.started_in.as_ref().unwrap_or(&self.event.folder);
        // A host loads the files from the top of the worktree down to where it was started.
        let loaded_files = |file: &str| {
            let folders = start.ancestors().take_while(|folder| folder.starts_with(worktree));
            let mut folders = folders.chain([&**worktree]);
            let file = worktree.join(file);
            folders
                .any(|folder| self.hook.host.instructions(home, worktree, folder).contains(&file))
        };
        let briefed = self.run.and_then(|run| self.hook.tolerate(run.briefed_rules()));
        call(&Session {
            briefed: &briefed.unwrap_or_default(),
            agent: self.event.subagent.as_deref(),
            job: self.run.map(CurrentRun::job),
            tokens,
            loaded_files: &loaded_files,
            ..Session::new(self.project, &self.event.session)
        })
    }

    fn compaction(&self) -> Result<Compaction> {
        self.project.store.compaction(&self.project.id, &self.conversation)
    }

    fn update(&self, change: impl FnOnce(&mut Compaction)) -> Result<()> {
        let (project, store) = (self.project, &self.project.store);
        store.write(|| {
            let mut compaction = self.compaction()?;
            change(&mut compaction);
            store.set_compaction(&project.id, &self.conversation, &compaction, project.now())
        })
    }

    fn note_firing(&self, firing: Firing) -> Result<()> {
        if self.event.is_guest {
            return Ok(());
        }
        let project = self.project;
        project.store.note_firing(&project.id, self.hook.host.name(), firing, project.now())
    }
}

fn joined(first: Option<String>, rest: impl IntoIterator<Item = String>) -> Option<String> {
    first.into_iter().chain(rest).reduce(|all, next| format!("{all}\n{next}"))
}

fn add_ruling(reply: &mut Reply, Ruling { decision, brief, notices }: Ruling) {
    reply.decision = decision;
    add_brief(reply, brief);
    add_notices(reply, notices);
}

fn add_brief(reply: &mut Reply, brief: Option<String>) {
    reply.brief = joined(reply.brief.take(), brief);
}

fn add_notices(reply: &mut Reply, notices: impl IntoIterator<Item = impl Display>) {
    let lines = notices.into_iter().map(|notice| format!("throughline: {notice}"));
    reply.notice = joined(reply.notice.take(), lines);
}

fn path_of(action: &Action) -> Option<&Path> {
    match action {
        Action::Write { path, .. }
        | Action::Edit { path, .. }
        | Action::Delete { path }
        | Action::Read { path } => Some(path),
        Action::Shell { .. } | Action::Output { .. } => None,
    }
}
