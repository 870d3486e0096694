//! Standing aside in a project for a while: no capture, brief, check or judge.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use throughline_base::Hint;
use throughline_language::list::conversation::{PAUSING, RESUMING};
use throughline_runs::parse_span;
use throughline_store::log::{LogEntry, LogKind};

use crate::{Project, local_minute};

#[derive(Clone, Copy)]
pub struct Pause<'a> {
    project: &'a Project,
}

impl<'a> Pause<'a> {
    pub const USUAL_SPAN: Duration = Duration::from_secs(3600);

    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// When the pause that is under way ends.
    pub fn until(&self) -> Result<Option<Timestamp>> {
        self.project.store.pause_at(&self.project.id, self.project.now())
    }

    pub fn is_on(&self) -> Result<bool> {
        Ok(self.until()?.is_some())
    }

    /// What to tell the user while it lasts.
    pub fn notice(&self) -> Result<Option<String>> {
        let line = |until| format!("{}; `throughline pause --end` ends that", paused_until(until));
        Ok(self.until()?.map(line))
    }

    /// For work that was asked for, which should not come to nothing in silence.
    pub(crate) fn refuse(&self) -> Result<()> {
        let Some(until) = self.until()? else { return Ok(()) };
        Err(anyhow!("throughline is {}", paused_until(until))
            .hint("`throughline pause --end` ends the pause"))
    }

    /// `cause` is the command or the words that asked for it.
    pub fn start(&self, span: Duration, cause: &str) -> Result<()> {
        ensure!(!span.is_zero(), "a pause must end in the future");
        let (project, now) = (self.project, self.project.now());
        let until = project.time_in(span)?;
        project.store.write(|| {
            project.store.start_pause(&project.id, now, until)?;
            self.log(paused_until(until), cause)
        })
    }

    /// Whether there was a pause to end.
    pub fn end(&self, cause: &str) -> Result<bool> {
        let project = self.project;
        project.store.write(|| {
            let was_on = project.store.end_pause(&project.id, project.now())?;
            if was_on {
                self.log("ended the pause".to_owned(), cause)?;
            }
            Ok(was_on)
        })
    }

    /// Starts or ends the pause if a person's prompt asks for that, and says whether it ended one.
    pub fn heed(&self, prompt: &str) -> Result<bool> {
        match Request::opening(prompt) {
            Some((Request::Start(span), words)) => self.start(span, words).map(|()| false),
            Some((Request::End, words)) => self.end(words),
            None => Ok(false),
        }
    }

    fn log(&self, summary: String, cause: &str) -> Result<()> {
        let entry = LogEntry::new(self.project.now(), LogKind::Paused, summary);
        self.project.log(&LogEntry { cause: Some(cause.to_owned()), ..entry })
    }
}

fn paused_until(until: Timestamp) -> String {
    format!("paused until {}", local_minute(until))
}

/// What a person asks for in chat.
#[derive(Debug, PartialEq, Eq)]
enum Request {
    Start(Duration),
    End,
}

impl Request {
    /// The request and its words. It must be the whole of the prompt's first sentence, so that talk
    /// about pausing, a question or a quotation switches nothing off.
    fn opening(prompt: &str) -> Option<(Self, &str)> {
        const LONGEST: usize = 100;
        let line = prompt.trim_start().lines().next()?;
        let sentence = line.split(". ").next()?.split("! ").next()?;
        if sentence.len() > LONGEST {
            return None;
        }
        let lower = sentence.trim_end_matches(['.', '!', ' ']).to_lowercase();
        let words = lower.split([' ', ',', ':']).filter(|word| !matches!(*word, "" | "please"));
        let said = words.collect::<Vec<_>>().join(" ");
        if RESUMING.has(&said) {
            return Some((Self::End, sentence));
        }
        let rest = PAUSING.strip_prefix(&said)?;
        Some((Self::Start(span_in(rest)?), sentence))
    }
}

fn span_in(rest: &str) -> Option<Duration> {
    if matches!(rest, "" | " for now" | " for a bit" | " for a while") {
        return Some(Pause::USUAL_SPAN);
    }
    let span = rest.strip_prefix(" for ").or(rest.strip_prefix(' '))?;
    let span = match span.split_once(' ') {
        Some(("a" | "an" | "one", unit)) => format!("1 {unit}"),
        _ => span.to_owned(),
    };
    // A bare number would be read as seconds.
    if !span.ends_with(char::is_alphabetic) {
        return None;
    }
    parse_span(&span).ok().filter(|span| !span.is_zero())
}
