//! The text that goes in front of a model: dated quotations under short orders.

use foldhash::HashSet;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use throughline_base::text::{clip, counted, quotable};
use throughline_base::tokens::estimate;
use throughline_base::{BRIEF_END, BRIEF_MARK};

use super::{Occasion, Task, is_feedback};
use crate::{Registry, Relation, Rule};

/// The share of the budget that tentative rules cannot take from firm ones.
const KEPT_FOR_FIRM: f32 = 0.3;
/// Enough of a lapsed rule for the agent to know which is meant.
const LAPSED_BYTES: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Firm,
    Team,
    Tentative,
    Lapsed,
}

impl Section {
    fn of(rule: &Rule) -> Self {
        match (rule.file(), rule.firm) {
            (Some(_), _) => Self::Team,
            (None, Some(_)) => Self::Firm,
            (None, None) => Self::Tentative,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Firm => "Follow the user's standing rules:",
            Self::Team => "Follow the team's rules, unless the user's differ:",
            Self::Tentative => "The user said this earlier. Follow what applies:",
            Self::Lapsed => "These no longer hold. Stop following them:",
        }
    }
}

pub(super) struct Brief<'a> {
    registry: &'a Registry,
    task: &'a Task,
    /// Each with its rank, and its rule.
    lines: Vec<(Section, usize, String)>,
    slots: HashSet<usize>,
    spent: usize,
}

impl<'a> Brief<'a> {
    pub(super) fn new(registry: &'a Registry, task: &'a Task) -> Self {
        let spent = cost(BRIEF_MARK)
            + cost(&footer(registry.rules.len() + task.unloaded.firm))
            + cost(BRIEF_END);
        Self { registry, task, lines: Vec::new(), slots: HashSet::default(), spent }
    }

    pub(super) fn has(&self, slot: usize) -> bool {
        self.slots.contains(&slot)
    }

    /// Says that a rule no longer holds, unless such notes would crowd out the rules that do.
    pub(super) fn add_lapsed(&mut self, slot: usize) -> bool {
        let line =
            format!("- \"{}\"", quoted(&clip(&self.registry.rules[slot].text, LAPSED_BYTES)));
        self.add(Section::Lapsed, 0, line, self.task.budget / 2)
    }

    /// Takes as many of these rules as fit, the first first.
    pub(super) fn fill(&mut self, ranked: &[usize]) {
        let (rules, budget) = (&self.registry.rules, self.task.budget);

        let kept = (budget as f32 * KEPT_FOR_FIRM) as usize;
        for (rank, &slot) in
            ranked.iter().enumerate().filter(|(_, slot)| rules[**slot].firm.is_some())
        {
            if !self.add_rule(
                rank,
                slot,
                ranked,
                if is_feedback(&rules[slot]) { budget } else { kept },
            ) {
                break;
            }
        }
        // Once several in a row have not fitted, the rest are not worth measuring.
        let mut misses = 0;
        for (rank, &slot) in ranked.iter().enumerate() {
            misses += usize::from(!self.add_rule(rank, slot, ranked, budget));
            if misses > 12 {
                break;
            }
        }
    }

    /// Two rules in conflict come as one entry, the newer first, so neither is read alone.
    fn add_rule(&mut self, rank: usize, slot: usize, ranked: &[usize], limit: usize) -> bool {
        if self.has(slot) {
            return true;
        }
        let rules = &self.registry.rules;
        let rivals = self
            .registry
            .rivals(&rules[slot])
            .filter(|rival| ranked.contains(rival) && !self.has(*rival));
        let mut group: Vec<_> = rivals.take(2).chain([slot]).collect();
        group.sort_by_key(|&slot| std::cmp::Reverse((rules[slot].said_at(), slot)));
        let section =
            group.iter().map(|&slot| Section::of(&rules[slot])).min().unwrap_or(Section::Tentative);
        let entries: Vec<_> = group.iter().map(|&slot| self.entry(&rules[slot], section)).collect();
        let is_added =
            self.add(section, rank, format!("- {}", entries.join("\n  This may replace: ")), limit);
        if is_added {
            self.slots.extend(group);
        }
        is_added
    }

    fn add(&mut self, section: Section, rank: usize, line: String, limit: usize) -> bool {
        let has_heading = self.lines.iter().any(|(known, ..)| *known == section);
        let spent =
            self.spent + cost(&line) + if has_heading { 0 } else { cost(section.heading()) };
        if spent <= limit {
            self.spent = spent;
            self.lines.push((section, rank, line));
        }
        spent <= limit
    }

    fn entry(&self, rule: &Rule, section: Section) -> String {
        let mut notes = vec![rule.file().map_or_else(|| self.day(rule.said_at()), quoted)];
        if rule.firm.is_none() && section != Section::Tentative {
            notes.push("unconfirmed".to_owned());
        }
        if rule.linked(Relation::Excepts).next().is_some() {
            notes.push("an exception".to_owned());
        }
        let scope = &rule.scope;
        let places = scope
            .paths
            .iter()
            .chain(&scope.languages)
            .chain(&scope.environment)
            .chain(&scope.branch);
        let text = rule.text.to_lowercase();
        let is_unsaid = |place: &&String| {
            let name = crate::scope::root_of(place).to_lowercase();
            name.is_empty() || !text.contains(&name)
        };
        let unsaid: Vec<_> = places.filter(is_unsaid).map(|place| quoted(place)).collect();
        if !unsaid.is_empty() {
            notes.push(format!("only in {}", unsaid.join(", ")));
        }
        // The end is some time zone's midnight, so half a day before it lies within the last day.
        let last_day =
            rule.expires.and_then(|end| end.checked_sub(SignedDuration::from_hours(12)).ok());
        notes.extend(last_day.map(|last| format!("through {}", self.day(last))));
        let gloss =
            rule.gloss.iter().map(|gloss| format!(" (a model's reading: {})", quoted(gloss)));
        format!("{} \"{}\"{}", notes.join(", "), quoted(&rule.text), gloss.collect::<String>())
    }

    /// A date in digits takes twice the tokens, which every line would pay.
    fn day(&self, moment: Timestamp) -> String {
        let year = |moment| Offset::UTC.to_datetime(moment).year();
        let format = if year(moment) == year(self.task.place.now) { "%b %-d" } else { "%b %-d %Y" };
        moment.strftime(format).to_string()
    }

    pub(super) fn render(mut self, left_out: usize) -> String {
        if self.lines.is_empty() {
            return String::new();
        }
        self.lines.sort_by_key(|(section, rank, _)| (*section, *rank));
        let mut lines = Vec::new();
        for section in self.lines.chunk_by(|one, other| one.0 == other.0) {
            lines.push(section[0].0.heading());
            lines.extend(section.iter().map(|(_, _, line)| line.as_str()));
        }
        let footer = footer(left_out);
        if left_out > 0 && self.task.occasion != Occasion::Touch {
            lines.push(&footer);
        }
        format!("{BRIEF_MARK} {}\n{BRIEF_END}", lines.join("\n"))
    }
}

fn footer(left_out: usize) -> String {
    format!("{} left out: run `throughline recall TASK`.", counted(left_out, "more rule"))
}

fn cost(line: &str) -> usize {
    estimate(&format!("{line}\n"))
}

/// Hosts wrap a brief in tags of their own, which a rule must not be able to close.
fn quoted(text: &str) -> String {
    quotable(text).replace("</", "<\\/")
}
