//! A hook's part in the judge's work, and in hearing only what a person typed.

use anyhow::{Result, anyhow};
use throughline_base::Origin;
use throughline_hosts::{Decision, Moment, Reply};

use super::Flow;
use crate::judge::{Background, reply_ending};
use crate::pause::Pause;
use crate::rulebook::{Notice, Notices};
use crate::session::Prompt;

const NEWS: &str = "your own model can now settle what is a rule, in the background; \
    `throughline init` says what it sends and costs, and asks you";

impl Flow<'_> {
    /// Takes in what comes beside an event, before the event itself.
    pub(super) fn hear_asides(&self) -> Result<()> {
        let (project, store) = (self.project, &self.project.store);
        for prompt in &self.event.scheduled {
            store.note_scheduled(&project.id, &project.clean(prompt), project.now())?;
        }
        for remark in &self.event.remarks {
            if !store.has_turn(&project.id, &self.event.session, &remark.id)? {
                let prompt =
                    Prompt { id: Some(&remark.id), origin: remark.origin, text: &remark.text };
                self.with_session(None, |session| session.hear(&prompt))?;
            }
        }
        Ok(())
    }

    /// Follows every event, and never waits for a model.
    pub(super) fn attend_to_judge(&self, reply: &mut Reply) -> Result<()> {
        let judge = Background::new(self.project);
        match (&self.event.moment, judge) {
            _ if self.event.subagent.is_some() || self.run.is_some() => Ok(()),
            (Moment::Stop { output, .. }, judge) => {
                self.note_reply(output.as_deref())?;
                judge.map_or(Ok(()), |judge| judge.start())
            }
            (Moment::Boundary, Some(judge)) => {
                judge.hurry()?;
                judge.start()
            }
            (Moment::OffersModel { answered }, Some(judge)) => {
                (self.hook.before_long_work)();
                if let Some((call, answer)) = answered {
                    judge.take_back(*call, answer.clone().map_err(|cause| anyhow!(cause)))?;
                }
                let loan = judge.lend(self.hook.host)?;
                reply.decision =
                    loan.map(|it| Decision::AskModel { call: it.call, prompt: it.prompt });
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn note_reply(&self, output: Option<&str>) -> Result<()> {
        let project = self.project;
        if self.event.is_guest || Pause::new(project).is_on()? {
            return Ok(());
        }
        let ending = output.map(|output| reply_ending(project, output));
        let (session, host) = (&self.event.session, self.hook.host.name());
        project.store.note_reply(&project.id, session, host, ending.as_deref(), project.now())
    }

    /// Tells someone who has upgraded, once.
    pub(super) fn tell_of_judge(&self, origin: Origin) -> Result<()> {
        let project = self.project;
        if origin == Origin::Typed
            && project.settings.judge.enabled.is_none()
            && project.store.take_announcement("judge")?
        {
            let news = Notice::without_undo(String::new().into(), NEWS.to_owned());
            Notices::new(project).post(&[news])?;
        }
        Ok(())
    }
}
