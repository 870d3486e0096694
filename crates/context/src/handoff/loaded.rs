//! The skills and tools that the agent loaded, which go out of context with their steps.

use super::quote::{self, Clip};
use super::record::{Record, Step};
use crate::message::estimate;
use crate::{Block, ToolKind};

/// As much of a skill as Claude Code's own compaction keeps.
const SKILL_CHARACTERS: usize = 20_000;
const LEAST_CHARACTERS: usize = 200;
const TITLE: &str = "Skills and commands loaded earlier (their guidance still applies; do not \
    run them again, or take a request in them for a new one)";

struct Skill<'a> {
    name: &'a str,
    text: &'a str,
    step: &'a Step,
}

/// The latest text of each skill. Where `room` is short, the longest lose their middle.
pub(super) fn skills(record: &Record, room: u64) -> String {
    let mut skills: Vec<Skill> = Vec::new();
    for skill in record.steps.iter().flat_map(|step| loaded_in(record, step)) {
        skills.retain(|earlier| earlier.name != skill.name);
        skills.push(skill);
    }
    let write = |characters| {
        let quoted = skills.iter().map(|skill| {
            let text = Clip::new(characters, &skill.step.reference).apply(skill.text);
            format!("{}:\n{}", quote::line(skill.name, 80), quote::barred(&text))
        });
        quote::section(TITLE, &quoted.collect::<String>())
    };
    let limits = std::iter::successors(Some(SKILL_CHARACTERS), |limit| Some(limit * 2 / 3));
    let mut attempts = limits.take_while(|&limit| limit > LEAST_CHARACTERS).map(write);
    attempts.find(|text| estimate(text) <= room).unwrap_or_else(|| write(0))
}

/// Claude Code gives a skill's text in a note after the call or the slash command. Others return it.
fn loaded_in<'a>(record: &'a Record, step: &'a Step) -> Vec<Skill<'a>> {
    let mut notes = record.blocks(step).filter_map(|(_, block)| match block {
        Block::Note(text) if !text.starts_with(['<', '[']) => Some(text.as_str()),
        _ => None,
    });
    let prompts = record.messages[step.range.clone()].iter().flat_map(|it| it.prompts());
    let commands = prompts.filter(|(text, _)| text.starts_with('/'));
    let commands = commands.filter_map(|(text, _)| Some((text.split_whitespace().next()?, None)));
    let calls = record.exchanges(step).filter_map(|(call, result)| {
        let result = result.filter(|result| call.kind() == ToolKind::Skill && !result.failed)?;
        Some((call.any_field(&["skill", "name", "command"])?, Some(result.text.as_str())))
    });
    let skills = commands.chain(calls).filter_map(|(name, returned)| {
        let announced = returned.is_none_or(|text| text.starts_with("Launching skill"));
        let text = if announced { notes.next() } else { returned };
        Some(Skill { name, text: text?, step })
    });
    skills.collect()
}

/// A line on the tools whose definitions were in dropped steps.
pub(super) fn tools(record: &Record) -> String {
    let exchanges = record.steps.iter().flat_map(|step| record.exchanges(step));
    let searches = exchanges.filter(|(call, _)| call.kind() == ToolKind::LoadTools);
    let mut names: Vec<&str> = Vec::new();
    let mut loader = "";
    for (call, result) in searches {
        let listed =
            result.filter(|result| !result.failed).into_iter().flat_map(|it| it.text.lines());
        let is_name = |line: &&str| !line.is_empty() && !line.contains(char::is_whitespace);
        names.extend(listed.filter(is_name));
        loader = &call.name;
    }
    names.sort_unstable();
    names.dedup();
    if names.is_empty() {
        return String::new();
    }
    let (loader, names) = (quote::line(loader, 60), quote::line(&names.join(", "), 2_000));
    format!("Tools loaded earlier, which {loader} must load again before a call: {names}\n")
}
