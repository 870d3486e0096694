//! The gist of a ban that the grammar cannot read whole. Its checks only ask.
//!
//! A few words tell which clause forbids something, and which of its words name the act. These are
//! then held against the names among them and against what tools do, or else given to the grammar
//! after the plainest negation. Words that are left over may narrow the ban, so few are tolerated.

mod act;
mod ban;
mod clauses;
mod holding;
mod literal;
mod mention;
mod negation;
mod phrase;
mod reference;
mod set_aside;
mod spelling;
mod words;

pub(super) use act::checks_of;
use clauses::{Clause, clauses};
use phrase::Role::*;
use phrase::{Phrase, Word};
use throughline_language::grammar::{Slot, Start};
use throughline_language::list::bans;
pub(super) use words::may_hold;

use super::{Reading, WORDING_CHARS, assemble, read};
use crate::check::Subject as About;
use crate::paths::is_secret;
use crate::shell::is_resource;
use crate::table::SOURCES;
use crate::{Check, Deny};

/// A negation further into a paragraph is part of an explanation.
const RULE_CLAUSES: usize = 5;

/// A rule lasts, so a word of time narrows it. A hold is said among other things, and to the agent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Rule,
    Hold,
}

fn words(text: &str) -> Vec<Word<'_>> {
    if text.chars().count() > WORDING_CHARS { Vec::new() } else { words::words(text) }
}

pub(super) fn of_rule(text: &str) -> Vec<Check> {
    let words = words(text);
    // What the user usually does casts no doubt on the rule, nor does a preference before it.
    let doubts = |at: usize| match &*words[at].name {
        "prefer" => !words[at..].starting_at(Mark('.')).has(Ban),
        "why" => words[at..].has_content() && !words[at..].starting_at(Mark('?')).has(Ban),
        _ => words[at].role == Doubt && words[..at].last().is_none_or(|it| it.role != Subject),
    };
    if (0..words.len()).any(doubts) || (words.names("unless") && !words.has(Ask)) {
        return Vec::new();
    }
    let mut clauses = clauses(words);
    mention::heed_gripes(&mut clauses);
    let read = clauses.len().min(RULE_CLAUSES);
    let mut checks = Vec::from_iter((0..read).flat_map(|at| forbidden(&clauses, at, Kind::Rule)));
    if checks.is_empty()
        && clauses.len() <= RULE_CLAUSES
        && let Some((at, names)) = mention::turned_down(&clauses)
    {
        checks
            .extend(act::checks(&names).into_iter().filter_map(|it| as_conceded(it, &clauses, at)));
    }
    asking(checks)
}

/// What a sentence holds back. The one before it may say what its "it" is.
pub(super) fn of_hold(previous: &str, sentence: &str) -> Vec<Check> {
    if !words::may_have_gist(sentence) {
        return Vec::new();
    }
    let own = clauses(words(sentence));
    let leans_back = own.iter().take(2).any(|it| it.words.has(Pronoun) || !it.words.has_content());
    let mut all = if leans_back { clauses(words(previous)) } else { Vec::new() };
    if let Some(last) = all.last_mut() {
        last.stop.get_or_insert('.');
    }
    let first = all.len();
    all.extend(own);
    let mut checks =
        Vec::from_iter((first..all.len()).flat_map(|at| forbidden(&all, at, Kind::Hold)));
    // What a prompt says of code describes the task in hand.
    checks.retain(|check| check.deny.subject() != About::Text || check.deny == Deny::Sql);
    if let Some(boundary) = holding::boundary(&all[first..]) {
        checks.retain(|check| check.deny != Deny::Write);
        checks.push(boundary);
    }
    asking(checks)
}

/// To keep out of a secret is also not to read it.
pub(super) fn of_secrets(checks: &[Check], text: &str) -> Vec<Check> {
    let mut protected = checks.iter().filter(|it| it.deny == Deny::Write).peekable();
    let words = if protected.peek().is_some() { words(text) } else { Vec::new() };
    let contents = words.iter().skip_while(|word| !word.is_spelled_in(bans::HOLDING));
    let holds_secrets = contents
        .take_while(|it| !matches!(it.role, Mark(_) | Break))
        .any(|it| bans::SECRETS.has(&it.name));
    let secrets =
        protected.filter(|it| is_secret(&it.pattern) || (holds_secrets && it.pattern != "*"));
    let says_more = words.does("change") || words.does("read") || words.has(Allowed);
    if says_more || !words.iter().any(|it| bans::KEEP_OUT.is_inside(&it.name)) {
        return Vec::new();
    }
    asking(secrets.map(|check| Check { deny: Deny::Read, ..check.clone() }))
}

/// Adds a gist to what the grammar found. Where both know a command only by its words, the gist has
/// put them in the spelling that the tables use.
pub(super) fn add(checks: &mut Vec<Check>, gist: Vec<Check>) {
    if gist.iter().any(Check::is_operation) {
        checks.retain(|check| !check.is_operation());
    }
    checks.extend(gist);
}

/// Whether a hold waits for something that the user does.
pub(super) fn awaits(sentence: &str) -> bool {
    let words = words(sentence);
    words.has(Ask) || words.windows(2).any(|pair| (pair[0].role, pair[1].role) == (Until, Subject))
}

/// What a sentence goes on to tell the agent to do, after any ban in it, and with no condition.
pub(super) fn ordered(sentence: &str) -> Vec<Check> {
    let clauses = clauses(words(sentence));
    let rest = clauses.rsplit(Clause::has_cue).next().unwrap_or_default();
    let is_unsure = |it: &Clause| {
        it.stop == Some('?')
            || [Untouched, Until, Doubt, Narrowing].iter().any(|role| it.words.has(*role))
    };
    if rest.iter().any(is_unsure) {
        return Vec::new();
    }
    let is_order = |clause: &&Clause| {
        let first = clause.words.iter().find(|word| word.is_content() || word.role == Subject);
        // To write a command down, or leave it to someone, is not to run it.
        let only_names = |verb: &Word| {
            let is_alone = clause.words.iter().filter(|it| it.is_content()).count() == 2;
            clause.words.has(Command)
                && bans::MAKING.has(&verb.name)
                && !(verb.name == "create" && is_alone)
        };
        first.is_some_and(|it| it.is_order() && !only_names(it)) && !clause.words.does("skip")
    };
    let checks = |clause: &Clause| {
        act::checks(&Vec::from_iter(clause.words.iter().filter(|it| it.role != Meanwhile).cloned()))
    };
    rest.iter().filter(is_order).flat_map(checks).collect()
}

/// The same without changes to files, which take more than a gist to tell.
pub(super) fn ordered_runs(sentence: &str) -> impl Iterator<Item = Check> {
    ordered(sentence).into_iter().filter(|order| !order.deny.protects_files())
}

fn asking(checks: impl IntoIterator<Item = Check>) -> Vec<Check> {
    let mut all = Vec::new();
    for check in checks.into_iter().map(|check| Check { asks: true, ..check }) {
        if !all.contains(&check) {
            all.push(check);
        }
    }
    all
}

/// The checks of what the clause at a place forbids.
fn forbidden(clauses: &[Clause], at: usize, kind: Kind) -> Vec<Check> {
    let clause = &clauses[at].words;
    let mut readings = ban::acts_at(clauses, at, kind)
        .into_iter()
        .map(|act| (checks_of_act(&act, clause, kind), act));
    let Some((mut checks, act)) = readings.find(|(checks, _)| !checks.is_empty()) else {
        return Vec::new();
    };
    // A contrast may be about one spot, and "avoid" leaves room for judgement. That is seldom so
    // of a tool, or of code that is known or named in full.
    let is_soft =
        kind == Kind::Rule && clause.names("avoid") && !act.all(Code).any(|it| it.contains('.'));
    let is_contrast =
        kind == Kind::Rule && (clause.has(Not) || clause.has(Instead)) && clause.has_content();
    if is_soft || is_contrast {
        let is_known = |check: &Check| {
            let is_member = check.pattern.contains('.') && !check.pattern.contains(['(', '/']);
            SOURCES.about("words").lists("code", &check.pattern)
                || (is_member && check.deny == Deny::Code)
        };
        checks.retain(|it| !it.deny.is_about_files() || it.deny == Deny::Import || is_known(it));
    }
    if is_contrast {
        let is_named = |check: &Check| {
            let is_used = |it: &Word| it.role == Command && check.pattern.contains(&it.name);
            act.iter().any(|it| {
                it.text.contains(&check.pattern) || it.name == check.pattern || is_used(it)
            })
        };
        checks.retain(is_named);
    }
    checks.into_iter().filter_map(|check| as_conceded(check, clauses, at)).collect()
}

/// The checks of an act as a whole, or else of each item that it lists.
fn checks_of_act(act: &[Word], clause: &[Word], kind: Kind) -> Vec<Check> {
    let checks_of = |act: &[Word]| match kind {
        // Nothing has told where that is.
        Kind::Rule if act.starting_at(To).has(Pronoun) && !act.has_literal() => Vec::new(),
        Kind::Rule => act::checks(act),
        Kind::Hold => holding::checks(act, clause),
    };
    let mut checks = checks_of(act);
    if checks.is_empty() {
        checks = by_grammar(act, clause, kind);
    }
    let lists_verbs = act.windows(2).any(|pair| (pair[0].role, pair[1].role) == (Or, Verb));
    if checks.is_empty() || lists_verbs {
        checks.extend(act::alternatives(act).iter().flat_map(|act| checks_of(act)));
    }
    if checks.is_empty()
        && let Some(examples) = act::examples(act)
    {
        checks = checks_of(&examples);
    }
    checks
}

/// What the grammar makes of an act after the plainest negation, or of its clause as it stands.
fn by_grammar(act: &[Word], clause: &[Word], kind: Kind) -> Vec<Check> {
    let is_one_word = act.iter().filter(|word| word.is_content()).count() < 2 && !act.has_literal();
    if act.has(Narrowing)
        || act.has(Meanwhile)
        || is_one_word
        || (kind == Kind::Hold && clause.has(No))
    {
        return Vec::new();
    }
    let is_said = |word: &&Word| {
        word.role != Verdict
            && word.name != "something"
            && !(word.role == Light && word.name.ends_with("ly"))
    };
    let act = Vec::from_iter(act.iter().skip_while(|it| it.role == To).filter(is_said).cloned())
        .spelled();
    let mut wordings = vec![format!("never {act}")];
    if kind == Kind::Rule {
        wordings.push(format!("no {act}"));
        wordings.extend((!clause.has(Verdict)).then(|| clause.spelled()));
    }
    let readings = wordings.iter().filter_map(|wording| read(Start::Rule, wording));
    let lasting = readings.filter(|reading| !assemble::has(&reading.slots, Slot::Needs));
    // After a program, a word with an ending is more likely the verb of a remark than an argument.
    let is_sure = |it: &Reading| {
        !assemble::values(&it.slots, Slot::Argument).any(|it| it.ends_with('s') && !is_resource(it))
    };
    lasting
        .filter(is_sure)
        .map(|it| assemble::checks(&it.slots))
        .find(|it| !it.is_empty())
        .unwrap_or_default()
}

/// The check without what the other clauses allow, unless they take back more than we can follow.
fn as_conceded(mut check: Check, clauses: &[Clause], own: usize) -> Option<Check> {
    for (at, clause) in clauses.iter().enumerate().filter(|(at, _)| *at != own) {
        let (words, is_later) = (&clause.words, at > own);
        let mut names = words.iter().filter(|word| word.is_literal()).map(|word| &*word.name);
        if words.has(Allowed) {
            let is_limited = is_later && (words.has(In) || words.has(Narrowing));
            if is_limited || names.any(|name| name == check.pattern) {
                return None;
            }
            let allowed = words.all(if check.deny.is_about_files() { Path } else { Command });
            let narrower = allowed.filter(|name| !check.pattern.starts_with(name));
            check.except.extend(narrower.map(str::to_owned));
        } else if !is_later && clause.is_offer() && check.deny == Deny::Command {
            let command = format!("{} ", check.pattern);
            check.except.extend(names.filter(|name| name.starts_with(&command)).map(str::to_owned));
        } else if is_later && !clause.has_cue() {
            if clauses[own].words.iter().any(|it| it.is_spelled_in(bans::BARE)) {
                let flags = words.all(Flag).filter(|_| check.deny == Deny::Command);
                check.except.extend(flags.map(str::to_owned));
            }
            let (command, method) = (format!("{} ", check.pattern), format!(".{}", check.pattern));
            if names.any(|name| {
                name.starts_with(&command) || (check.deny.reads_edits() && name.ends_with(&method))
            }) {
                return None;
            }
        }
    }
    Some(check)
}
