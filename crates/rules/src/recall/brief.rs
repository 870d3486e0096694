//! The text that goes in front of a model: dated quotations under short orders.

use foldhash::HashSet;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use throughline_base::text::{clip, counted, quotable};
use throughline_base::tokens::estimate;
use throughline_base::{BRIEF_END, BRIEF_MARK};
use throughline_language::Cue;

use super::{Occasion, Task, Unloaded};
use crate::{Firmness, Reason, Registry, Relation, Rule};

/// Enough of a lapsed rule for the agent to know which is meant.
const LAPSED_BYTES: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Firm,
    Team,
    Tentative,
    Lapsed,
    Overridden,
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
            Self::Tentative => {
                "The user said this earlier, perhaps only for that task. Follow what still applies:"
            }
            Self::Lapsed => "These no longer hold. Stop following them:",
            Self::Overridden => {
                "These no longer hold where the user's rule differs. The rest of each still does:"
            }
        }
    }
}

/// The sentences of one rule, or of one turn, with their slots.
struct Line {
    section: Section,
    slots: Vec<usize>,
    text: String,
}

pub(super) struct Brief<'a> {
    registry: &'a Registry,
    task: &'a Task,
    /// The best first.
    lines: Vec<Line>,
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
    pub(super) fn add_lapsed(&mut self, slot: usize, reason: &Reason) -> bool {
        // A remark in a conversation lifts only what it names, as the checks have it too.
        let is_remark =
            |id| self.registry.get(id).is_some_and(|it| it.firm != Some(Firmness::User));
        let section = match reason {
            Reason::Overridden(by) if is_remark(by) => Section::Overridden,
            _ => Section::Lapsed,
        };
        let text =
            format!("- \"{}\"", quoted(&clip(&self.registry.rules[slot].text, LAPSED_BYTES)));
        let line = Line { section, slots: Vec::new(), text };
        self.put(line, None, self.task.budget / 2)
    }

    /// Takes as many of these rules as fit, the first first.
    pub(super) fn fill(&mut self, ranked: &[usize]) {
        // Once several in a row have not fitted, the rest are not worth measuring.
        const MOST_MISSES: usize = 12;
        let mut misses = 0;
        for &slot in ranked {
            if self.add_rule(slot) {
                self.slots.insert(slot);
            } else if misses == MOST_MISSES {
                break;
            } else {
                misses += 1;
            }
        }
    }

    fn add_rule(&mut self, slot: usize) -> bool {
        let rules = &self.registry.rules;
        let section = Section::of(&rules[slot]);
        let home = self.lines.iter().position(|line| {
            line.section == section
                && line.slots.iter().any(|&other| belong_together(&rules[slot], &rules[other]))
        });
        let mut slots = home.map(|home| self.lines[home].slots.clone()).unwrap_or_default();
        slots.push(slot);
        slots.sort_unstable();
        let text = self.line(&slots);
        self.put(Line { section, slots, text }, home, self.task.budget)
    }

    /// Adds a line, or puts it in the place of another, if the brief then stays within `limit`.
    fn put(&mut self, line: Line, place: Option<usize>, limit: usize) -> bool {
        let mut spent = self.spent + cost(&line.text);
        if let Some(place) = place {
            spent -= cost(&self.lines[place].text);
        } else if self.lines.iter().all(|known| known.section != line.section) {
            spent += cost(line.section.heading());
        }
        if spent > limit {
            return false;
        }
        self.spent = spent;
        match place {
            Some(place) => self.lines[place] = line,
            None => self.lines.push(line),
        }
        true
    }

    fn line(&self, slots: &[usize]) -> String {
        let (mut line, mut last_notes) = ("-".to_owned(), String::new());
        for &slot in slots {
            let rule = &self.registry.rules[slot];
            let notes = self.notes(rule);
            if notes != last_notes {
                line += &format!(" {notes}");
            }
            line += &format!(" \"{}\"", quoted(&rule.text));
            if let Some(gloss) = &rule.gloss {
                line += &format!(" (a model's reading: {})", quoted(gloss));
            } else if slot == slots[0] {
                line.extend(self.referent(slot));
            }
            last_notes = notes;
        }
        line
    }

    /// What a quotation points at that has few words of its own.
    fn referent(&self, slot: usize) -> Option<String> {
        const FEW: usize = 2;
        let rule = &self.registry.rules[slot];
        if rule.context.is_empty() && rule.touched.is_empty() {
            return None;
        }
        let reading = self.registry.reading(slot);
        if !reading.has(Cue::Pronoun) || reading.main_terms().count() > FEW {
            return None;
        }
        match rule.context.lines().next() {
            Some(sentence) => Some(format!(" (said with \"{}\")", quoted(sentence))),
            None => Some(format!(" (said during work on {})", quoted(rule.touched.first()?))),
        }
    }

    fn notes(&self, rule: &Rule) -> String {
        let mut notes =
            vec![rule.file().map_or_else(|| self.day(utc_date(rule.said_at())), quoted)];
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
        notes.extend(rule.expires.map(|end| self.end((self.task.zone)().to_datetime(end))));
        notes.join(", ")
    }

    /// The last day, or the day and time of an end that is not at midnight.
    fn end(&self, end: DateTime) -> String {
        match end.date().yesterday() {
            Ok(last) if end == end.start_of_day() => format!("through {}", self.day(last)),
            _ => format!("until {} {}", self.day(end.date()), end.strftime("%H:%M")),
        }
    }

    /// A date in digits takes twice the tokens, which every line would pay.
    fn day(&self, date: Date) -> String {
        let is_this_year = date.year() == utc_date(self.task.place.now).year();
        date.strftime(if is_this_year { "%b %-d" } else { "%b %-d %Y" }).to_string()
    }

    pub(super) fn render(mut self, left_out: usize) -> String {
        if self.lines.is_empty() {
            return String::new();
        }
        self.lines.sort_by_key(|line| line.section);
        let mut lines = Vec::new();
        for section in self.lines.chunk_by(|one, other| one.section == other.section) {
            lines.push(section[0].section.heading());
            lines.extend(section.iter().map(|line| line.text.as_str()));
        }
        let footer = footer(left_out);
        if left_out > 0 && self.task.occasion != Occasion::Touch {
            lines.push(&footer);
        }
        format!("{BRIEF_MARK} {}\n{BRIEF_END}", lines.join("\n"))
    }
}

/// Whether they were said in one breath, or one completes the other.
fn belong_together(one: &Rule, other: &Rule) -> bool {
    let completes =
        |part: &Rule, whole: &Rule| part.linked(Relation::DependsOn).any(|id| *id == whole.id);
    (one.file().is_none() && one.sources.first() == other.sources.first())
        || completes(one, other)
        || completes(other, one)
}

fn utc_date(moment: Timestamp) -> Date {
    Offset::UTC.to_datetime(moment).date()
}

fn footer(left_out: usize) -> String {
    let over = if left_out > Unloaded::COUNTED { "Over " } else { "" };
    let rules = counted(left_out.min(Unloaded::COUNTED), "more rule");
    format!("{over}{rules} left out: run `throughline recall TASK`.")
}

fn cost(line: &str) -> usize {
    estimate(&format!("{line}\n"))
}

/// Hosts wrap a brief in tags of their own, which a rule must not be able to close.
fn quoted(text: &str) -> String {
    quotable(text).replace("</", "<\\/")
}
