//! How a rule came to be what it is, in words for a person.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::Origin;
use throughline_checks::describe;
use throughline_rules::{ChangeKind, Firmness, Rule, Source, Status};
use throughline_store::rules::RuleEvent;

use super::editor::BY_HAND;
use super::{Rulebook, short_quote};
use crate::{last_day, local_minute};

/// How much of a prompt is given on each side of a rule.
const SURROUNDING_BYTES: usize = 240;

/// One thing that happened to a rule.
#[derive(Clone, Debug, Serialize)]
pub struct StoryStep {
    pub at: Timestamp,
    /// A verb, such as "said" or "replaced".
    pub what: &'static str,
    /// Where, by whom or from what. It may be empty.
    pub detail: String,
    /// The part of the prompt behind it, for as long as that is stored.
    pub prompt: Option<String>,
}

impl Rulebook<'_> {
    /// Oldest first.
    pub fn story(&self, rule: &Rule) -> Result<Vec<StoryStep>> {
        let mut steps = Vec::new();
        for source in &rule.sources {
            let (what, detail) = how_it_came(source);
            steps.push(self.step(what, detail, source.at, Some(source), rule)?);
        }
        let events = self.history(rule)?;
        let afters = events.iter().skip(1).map(|next| next.before.as_ref().unwrap_or(rule));
        for (event, after) in events.iter().zip(afters.chain([rule])) {
            steps.extend(self.step_of(event, after)?);
        }
        if let Some(ending) = &rule.ended
            && !events
                .iter()
                .any(|it| matches!(it.kind, ChangeKind::Superseded | ChangeKind::Retired))
        {
            steps.push(self.ending(ending.at, rule)?);
        }
        if let (Some(source), None) = (&rule.doubted, rule.firm) {
            let detail = "this prompt may have withdrawn it, so it is not delivered".to_owned();
            steps.push(self.step("in doubt", detail, source.at, Some(source), rule)?);
        }
        if let (Some(end), Status::Expired) = (rule.expires, rule.status_at(self.project.now())) {
            steps.push(self.step("expired", String::new(), end, None, rule)?);
        }
        steps.sort_by_key(|step| step.at.as_microsecond());
        Ok(steps)
    }

    /// The part of a prompt around `words`, or its start if it put them differently.
    pub fn passage(&self, source: &Source, words: &str) -> Result<Option<String>> {
        let text = self.project.store.turn_text(&self.project.id, source)?;
        Ok(text.map(|text| around(&text, words)))
    }

    fn step_of(&self, event: &RuleEvent, after: &Rule) -> Result<Option<StoryStep>> {
        let Some(before) = &event.before else { return Ok(None) };
        let (what, detail) = match (event.kind, &event.checks_before, after.firm) {
            (_, Some((_, checks)), _) => ("check set", format!("before: {}", describe(checks))),
            (ChangeKind::Superseded | ChangeKind::Retired, ..) => {
                return self.ending(event.at, after).map(Some);
            }
            (ChangeKind::Restored, ..) => ("restored", String::new()),
            (ChangeKind::Edited, ..) => match differences(before, after) {
                changed if changed.is_empty() => return Ok(None),
                changed => ("changed", changed.join("; ")),
            },
            (.., Some(firmness)) if before.firm != after.firm => {
                ("made firm", why_firm(firmness).to_owned())
            }
            _ => return Ok(None),
        };
        self.step(what, detail, event.at, None, after).map(Some)
    }

    fn ending(&self, at: Timestamp, rule: &Rule) -> Result<StoryStep> {
        let what = if rule.status == Status::Superseded { "replaced" } else { "retired" };
        let source = rule.ended.as_ref().and_then(|ending| ending.by.as_ref());
        let detail = match source {
            _ if rule.overruled.is_some() => "by the judge",
            _ if rule.dismissed => "it was no rule",
            Some(source) if source.session != BY_HAND => "by a later prompt",
            _ => "by hand",
        };
        self.step(what, detail.to_owned(), at, source, rule)
    }

    fn step(
        &self,
        what: &'static str,
        detail: String,
        at: Timestamp,
        source: Option<&Source>,
        rule: &Rule,
    ) -> Result<StoryStep> {
        let prompt = source.map(|source| self.passage(source, &rule.text)).transpose()?;
        Ok(StoryStep { at, what, detail, prompt: prompt.flatten() })
    }
}

pub fn why_firm(firmness: Firmness) -> &'static str {
    match firmness {
        Firmness::Wording => "its wording leaves no doubt",
        Firmness::Repeated => "you said it on more than one occasion",
        Firmness::User => "you added or confirmed it",
        Firmness::File => "it stands in an instruction file",
        Firmness::Agent => "an agent confirmed it by quoting you",
        Firmness::Judge => "the judge confirmed it by quoting you",
    }
}

fn how_it_came(source: &Source) -> (&'static str, String) {
    match source.origin {
        Origin::File => ("read", format!("in {}", source.turn)),
        Origin::Typed if source.session == BY_HAND => ("added", "by hand".to_owned()),
        Origin::Typed => ("said", "in a prompt".to_owned()),
        Origin::Headless => ("said", "in a headless run".to_owned()),
        Origin::Api => ("said", "through the API".to_owned()),
        Origin::Agent => ("said", "by an agent".to_owned()),
    }
}

fn differences(before: &Rule, after: &Rule) -> Vec<String> {
    let aspects = |rule: &Rule| {
        [
            ("wording", short_quote(rule)),
            ("scope", rule.scope.to_string()),
            ("start", rule.starts.map_or("none".to_owned(), local_minute)),
            ("end", rule.expires.map_or("none".to_owned(), last_day)),
            ("priority", rule.priority.to_string()),
            ("standing", if rule.firm.is_some() { "firm" } else { "tentative" }.to_owned()),
        ]
    };
    let changed = aspects(before).into_iter().zip(aspects(after)).filter(|(was, is)| was != is);
    changed.map(|((aspect, was), _)| format!("its {aspect} was {was}")).collect()
}

fn around(text: &str, words: &str) -> String {
    let found = text.find(words).unwrap_or(0);
    let start = text.floor_char_boundary(found.saturating_sub(SURROUNDING_BYTES));
    let end = text.ceil_char_boundary(found + words.len() + SURROUNDING_BYTES);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &text[start..end], mark(end < text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_prompt_is_cut_around_the_rule_and_a_short_one_is_whole() {
        let (padding, kept) = ("가".repeat(500), "가".repeat(80));
        let long = format!("{padding}Use pnpm.{padding}");
        assert_eq!(around(&long, "Use pnpm."), format!("…{kept}Use pnpm.{kept}…"));
        assert_eq!(around("pnpm, please", "Always use pnpm."), "pnpm, please");
    }
}
