//! Acts that are commands.

use throughline_language::list::bans;

use super::listed::{self, checks_of};
use super::{UNKNOWN_WORDS, has_unknown_place, is_means, unknown_names, uses};
use crate::shell::{Operation, singular};
use crate::table::PROGRAMS;
use crate::wording::gist::phrase::Role::*;
use crate::wording::gist::phrase::{Phrase, Word};
use crate::wording::terms::is_subcommand;
use crate::{Check, Deny};

fn running(pattern: impl Into<String>) -> Check {
    Check::new(Deny::Command, pattern)
}

fn is_operation(verb: &str) -> bool {
    verb != "use" && Operation::parse(&format!("<{verb}>")).is_some()
}

/// Flags, on the commands that the act names. A short flag means nothing without one.
pub(super) fn of_flags(act: &[Word]) -> Option<Vec<Check>> {
    let has_command = act.has(Command) || act.all(Verb).any(|verb| !checks_of(verb).is_empty());
    let is_plain = has_command && !act.has(Thing) && !act.does("skip") && !act.does("delete");
    if !(uses(act, Flag) || is_plain) || has_unknown_place(act) {
        return None;
    }
    let is_short = |flag: &str| flag.len() <= 2;
    let mut hosts = Vec::from_iter(act.all(Command).map(str::to_owned));
    if hosts.is_empty() && act.all(Flag).any(is_short) && !act.starting_at(Flag).has(Thing) {
        let checks = listed::rows(act).into_iter().flat_map(checks_of);
        let spelled = checks.filter(|it| it.deny == Deny::Command && !it.pattern.starts_with('<'));
        hosts.extend(spelled.map(|check| check.pattern));
    }
    let mut checks = Vec::new();
    for (at, flag) in act.iter().enumerate().filter(|(_, word)| word.role == Flag) {
        let takes_value =
            PROGRAMS.about("<any>").lists("settings", flag.name.trim_start_matches('-'));
        let flag = match act.get(at + 1) {
            Some(value) if takes_value && value.role == Thing => {
                format!("{} {}", flag.name, value.text)
            }
            _ => flag.name.clone(),
        };
        checks.extend(hosts.iter().map(|host| running(format!("{host} {flag}"))));
        if hosts.is_empty() && !is_short(&flag) {
            checks.push(running(flag));
        }
    }
    Some(checks)
}

/// The commands that it names, unless its other words pick one of their uses.
pub(super) fn of_names(act: &[Word]) -> Option<Vec<Check>> {
    let is_means = is_means(act, act.at(Command)?);
    let spelled = Vec::from_iter(act.all(Command).flat_map(|it| it.split(' ')).map(singular));
    let is_other = |word: &&Word| {
        matches!(word.role, Verb | Thing)
            && !spelled.contains(&&*word.name)
            && !spelled.contains(&singular(word.text))
    };
    let others = Vec::from_iter(act.iter().filter(is_other).cloned());
    let has_operation = others.all(Verb).any(is_operation);
    let has_resource =
        others.names("global") || others.iter().any(|it| it.role == Thing && it.is_resource());
    let is_bare = act.all(Command).any(|command| !command.contains(' '));
    let is_one_use = match (is_bare, is_means) {
        (false, true) if act.all(Command).all(|command| command.contains(" -")) => false,
        (_, true) if act.does("skip") => true,
        (_, false)
            if act.has(Path)
                || (act.does("change") && act.all(Command).any(|it| it.ends_with(" config"))) =>
        {
            true
        }
        (true, true) => {
            let has_one_use = act.all(Command).all(|it| PROGRAMS.about(it).has("serves"));
            ((has_operation || has_resource) && !has_one_use)
                || (act.all(Command).any(|it| PROGRAMS.about(it).handles_files())
                    && !act.names("like"))
        }
        (true, false) => {
            others.iter().any(|it| !["use", "open", "start", "system"].contains(&&*it.name))
        }
        (false, true) => {
            has_resource && act.all(Verb).any(is_operation) && listed::rows(act).is_empty()
        }
        (false, false) => others.all(Thing).count() > 1 || (has_operation && !act.has(To)),
    };
    (uses(act, Command) && !is_one_use && !has_unknown_place(act))
        .then(|| act.all(Command).map(running).collect())
}

/// Any command that has the verb and each of the other words.
pub(super) fn of_operation(act: &[Word]) -> Option<Vec<Check>> {
    // No command shows what has happened to a thing.
    let nouns = Vec::from_iter(
        act.iter().filter(|it| it.is_literal() || (it.is_telling() && !it.is_past())),
    );
    let has_owner = nouns.iter().any(|word| word.is_owner());
    let has_setting = nouns.iter().any(|word| word.is_setting() || word.role == Path);
    let verbs = act.all(Verb).filter(|verb| !["use", "access", "connect"].contains(verb));
    let verb = match Vec::from_iter(verbs)[..] {
        [] if act.names("production") || act.names("staging") || (has_owner && has_setting) => {
            "use"
        }
        // These mean something else in git and in files.
        ["change"]
            if !has_setting && nouns.iter().all(|it| it.role == Command || !it.is_owner()) =>
        {
            return None;
        }
        ["push"] if !has_owner && !has_setting => return None,
        [verb] if is_operation(verb) => verb,
        _ => return None,
    };
    let is_known = |word: &&Word| word.role == Command || word.is_resource() || word.is_setting();
    let is_vague = |word: &Word| PROGRAMS.about("<any>").lists("vague", &word.name);
    let unknown = nouns.iter().filter(|word| !is_known(word) && !is_vague(word)).count();
    // A word that we do not know may be a kind of thing that a program or service has.
    let room = if has_owner || has_setting { 1 + usize::from(verb != "use") } else { 0 };
    let is_noun = |word: &&Word| match word.role {
        Flag | Code | Sql => false,
        Command => !word.name.contains(" -") && !PROGRAMS.about(&word.name).handles_files(),
        _ => word.name.is_ascii(),
    };
    let fits =
        nouns.iter().any(is_known) && nouns.iter().all(is_noun) && unknown <= room && !act.has(Or);
    let nouns = Vec::from_iter(nouns.iter().map(|word| &*word.name)).join(" ");
    fits.then(|| vec![running(format!("<{verb} {nouns}>"))])
}

/// What is run and has subcommands is a program, and so is an everyday word that names one.
pub(super) fn of_unknown_names(act: &[Word]) -> Option<Vec<Check>> {
    let names = unknown_names(act)?;
    let is_program = match &names[..] {
        [program] => PROGRAMS.about(program.text).has("word"),
        _ => names[1..].iter().all(|word| is_subcommand(word.text)),
    };
    let is_run = act.iter().any(|word| word.is_spelled_in(bans::RUNNING));
    (is_program && is_run && !has_unknown_place(act)).then(|| vec![running(names.spelled())])
}

/// What is run, and is known only by a noun, is a script or a task of that name.
pub(super) fn of_script(act: &[Word]) -> Option<Vec<Check>> {
    let mut content =
        act.iter().filter(|it| it.is_content() && !["script", "job"].contains(&&*it.name));
    let (verb, name) = (content.next()?, content.next_back()?);
    let is_plain = content.count() <= 1 && !act.has(In) && !act.has(With) && !act.has(Or);
    (verb.is_spelled_in(bans::LAUNCHING)
        && act.names("the")
        && is_plain
        && !name.is_literal()
        && name.text.chars().all(|c| c.is_ascii_lowercase()))
    .then(|| vec![running(format!("<run {}>", name.text))])
}

/// Some verbs tell the command whatever they are done to.
pub(super) fn of_verb(act: &[Word]) -> Option<Vec<Check>> {
    let verb = act.iter().find(|word| word.is_content()).filter(|word| word.role == Verb)?;
    let operation = format!("<{}>", verb.name);
    let is_plain = |word: &Word| !word.is_literal() && !word.is_setting() && word.role != Or;
    let is_short = act.iter().filter(|word| word.is_content()).count() <= UNKNOWN_WORDS;
    let listed = checks_of(&verb.name);
    (PROGRAMS.about(&operation).has("telling") && is_short && act.iter().all(is_plain))
        .then(|| if listed.is_empty() { vec![running(operation)] } else { listed })
}

/// Words that follow a program and end the act are its arguments, even if we do not know them.
pub(super) fn of_arguments(act: &[Word]) -> Option<Vec<Check>> {
    let (before, words) = act.split_at(act.at(Command)?);
    let (command, rest) = words.split_at(words.iter().take_while(|it| it.is_content()).count());
    let is_argument = |word: &Word| {
        word.text.bytes().all(|it| it.is_ascii_lowercase()) && !word.has_s() && !word.is_past()
    };
    let is_alone = before.iter().chain(rest).all(|it| !it.is_content() || it.is_verb("use"));
    (is_alone
        && !command[0].text.starts_with('`')
        && (2..=UNKNOWN_WORDS).contains(&command.len())
        && command[1..].iter().all(is_argument))
    .then(|| vec![running(format!("<use {}>", command.spelled().to_lowercase()))])
}
