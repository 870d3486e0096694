//! The files that a command reads, writes or deletes, by what the table of programs says of it.

use std::path::{Path, PathBuf};

use super::{Effect, Replaces};
use crate::World;
use crate::action::searched;
use crate::shell::{Invocation, unescape_c};

pub(super) fn effects(command: &Invocation, world: &dyn World) -> Vec<Effect> {
    let (facts, folder) = (&command.facts, command.working_folder());
    let at = |name: &str| folder.join(name);
    let (script, names) = script_and_files(command);
    let paths = || names.iter().map(|name| at(name));
    let mut effects: Vec<Effect> =
        command.values_listed("output").map(|name| overwrite(at(name))).collect();
    effects.extend(command.values_listed("input").map(|name| Effect::Read(at(name))));

    if facts.values("in-place").any(|flag| command.has_flag(flag)) {
        let (old, new) = substitution(&script);
        let edit = |path| Effect::Write {
            path,
            added: new.clone(),
            replaces: Replaces::Part(old.clone()),
        };
        effects.extend(paths().map(edit));
    } else if facts.has("reads") {
        effects.extend(paths().map(Effect::Read));
        if names.is_empty() && command.searches_its_folder() {
            effects.push(Effect::Read(folder.clone()));
        }
        let folders = if names.is_empty() { vec![folder.clone()] } else { paths().collect() };
        let in_any_case = command.values_of("--iglob").map(str::to_lowercase);
        for filter in command.values_listed("filters").map(str::to_owned).chain(in_any_case) {
            effects.extend(folders.iter().flat_map(|it| searched(it, &filter)).map(Effect::Read));
        }
    } else if facts.has("writes") {
        let added = command.input.clone().unwrap_or_default();
        let replaces =
            || if command.has_flag("-a") { Replaces::Nothing } else { Replaces::Everything };
        effects.extend(paths().map(|path| Effect::Write {
            path,
            added: added.clone(),
            replaces: replaces(),
        }));
    } else if facts.has("alters") {
        let alter = |path| Effect::Write {
            path,
            added: String::new(),
            replaces: Replaces::Part(String::new()),
        };
        effects.extend(paths().map(alter));
    } else if facts.has("deletes") {
        effects.extend(paths().map(Effect::Delete));
    } else if facts.has("copies") || facts.has("moves") || facts.has("links") {
        effects.extend(transfer(command, &names, &folder, world));
    } else if command.program == "find" && command.has_flag("-delete") {
        effects.extend(command.found().iter().map(|name| Effect::Delete(at(name))));
    } else if command.program == "dd" {
        let named = |prefix| command.texts().filter_map(move |text| text.strip_prefix(prefix));
        effects.extend(named("if=").map(|name| Effect::Read(at(name))));
        effects.extend(named("of=").map(|name| overwrite(at(name))));
    }
    effects
}

fn overwrite(path: PathBuf) -> Effect {
    Effect::Write { path, added: String::new(), replaces: Replaces::Everything }
}

/// Tells the files apart from subcommands, and from the script or pattern that `sed` or `grep` take.
fn script_and_files(command: &Invocation) -> (String, Vec<&str>) {
    let skipped = command.facts.values("skips").next().and_then(|count| count.parse().ok());
    // BSD's `sed -i ''` has an empty operand.
    let mut operands = command.texts().skip(skipped.unwrap_or(0)).filter(|text| !text.is_empty());
    let mut script: Vec<&str> = command.values_listed("scripted").collect();
    if command.facts.has("scripted") && script.is_empty() {
        script.extend(operands.next());
    }
    (script.join("\n"), operands.filter(|text| *text != "-").collect())
}

/// What a `sed` or `perl` script takes out and puts in.
fn substitution(script: &str) -> (String, String) {
    let (mut old, mut new) = (String::new(), String::new());
    for line in script.lines() {
        let command = line.trim_start_matches(|c: char| c.is_ascii_digit() || "$, ".contains(c));
        let plain = |text: &str| unescape_c(text).replace('\\', "") + "\n";
        if let Some(rest) = command.strip_prefix('s')
            && let Some(delimiter) = rest.chars().next().filter(char::is_ascii_punctuation)
        {
            let escaped = rest.replace(&format!("\\{delimiter}"), "\0");
            let mut parts = escaped.split(delimiter).skip(1);
            for side in [&mut old, &mut new] {
                side.extend(
                    parts.next().map(|part| plain(part).replace('\0', &delimiter.to_string())),
                );
            }
        } else if let Some(text) = command.strip_prefix(['a', 'i', 'c']) {
            new += &plain(text.trim_start_matches('\\'));
        }
    }
    (old, new)
}

/// `cp`, `mv`, `ln` and their like.
fn transfer(command: &Invocation, names: &[&str], folder: &Path, world: &dyn World) -> Vec<Effect> {
    let named_folder = command.values_listed("into").next();
    let (target, sources) = match (named_folder, names.split_last()) {
        (Some(target), _) => (target, names),
        (None, Some((target, sources))) => (*target, sources),
        (None, None) => return Vec::new(),
    };
    let is_folder = named_folder.is_some()
        || sources.len() > 1
        || target.ends_with(['/', '.'])
        || world.is_folder(&folder.join(target));
    let mut effects = Vec::new();
    for source in sources.iter().map(|source| folder.join(source)) {
        let name = source.file_name().filter(|_| is_folder);
        effects.push(overwrite(name.iter().fold(folder.join(target), |at, name| at.join(name))));
        if command.facts.has("moves") {
            effects.push(Effect::Delete(source));
        } else if command.facts.has("copies") {
            effects.push(Effect::Read(source));
        }
    }
    effects
}
