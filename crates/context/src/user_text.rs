//! Telling a prompt from what a host puts beside it in the user's role.

use throughline_base::{BRIEF_END, BRIEF_MARK, Origin};

use crate::Block;
use crate::data_file::DataFile;

static HOST_TAGS: DataFile = DataFile::new(include_str!("../data/host-tags.txt"));
static HOST_OPENINGS: DataFile = DataFile::new(include_str!("../data/host-openings.txt"));
pub(crate) const INTERRUPTION: &str = "[Request interrupted by user";
/// Opens the result of a call that the user refused in Claude Code.
pub(crate) const REFUSAL: &str = "The user doesn't want to proceed";
pub(crate) const PLAN_MODE_BEGAN: &str = "[Plan mode is on: change nothing but the plan] ";
pub(crate) const PLAN_MODE_ENDED: &str = "[Plan mode is off]";
const SUMMARY: &str = "This session is being continued from a previous conversation";

/// Splits text in the user's role into the prompt, if there is one, and the host's additions.
pub fn user_blocks(text: &str, origin: Origin) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut rest = text.trim();
    if let Some(text) = slash_command(rest) {
        return vec![Block::Prompt { text, origin }];
    }
    while !is_host_message(rest)
        && let Some(end) = leading_element(rest)
    {
        blocks.push(Block::injected(&rest[..end]));
        rest = rest[end..].trim_start();
    }
    if is_host_message(rest) {
        blocks.push(Block::Note(rest.to_owned()));
        return blocks;
    }
    if let Some((context, request)) = editor_request(rest) {
        blocks.push(Block::Note(context.to_owned()));
        rest = request;
    }
    let prompt_at = blocks.len();
    while let Some(start) = trailing_element(rest) {
        blocks.insert(prompt_at, Block::injected(&rest[start..]));
        rest = rest[..start].trim_end();
    }
    let block = match rest {
        "" => return blocks,
        _ if rest.starts_with(SUMMARY) => Block::Summary(rest.to_owned()),
        _ if rest.starts_with(INTERRUPTION) => Block::Note(rest.to_owned()),
        _ => Block::Prompt { text: rest.to_owned(), origin },
    };
    blocks.insert(prompt_at, block);
    blocks
}

impl Block {
    /// A host's note that the agent may now only plan, in this `file`, or that it may act again.
    pub fn plan_mode(file: Option<&str>) -> Self {
        Self::Note(
            file.map_or(PLAN_MODE_ENDED.to_owned(), |file| format!("{PLAN_MODE_BEGAN}{file}")),
        )
    }

    /// Text that a host or hook added: a brief if it is ours, and otherwise a note.
    pub fn injected(text: &str) -> Self {
        if text.contains(BRIEF_MARK) {
            Self::Brief(text.to_owned())
        } else {
            Self::Note(text.to_owned())
        }
    }
}

/// Splits what Codex's editor extension sends into the editor's part and the person's.
fn editor_request(text: &str) -> Option<(&str, &str)> {
    const OPENINGS: [&str; 2] = ["# Context from my IDE setup:", "# Files mentioned by the user:"];
    const REQUESTS: [&str; 2] = ["\n## My request for Codex:", "\n## My request:"];
    if !OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        return None;
    }
    // The last heading counts, since the selection that comes before it may hold anything.
    let end = REQUESTS.iter().filter_map(|it| Some(text.rfind(it)? + it.len())).max();
    let (context, request) = text.split_at(end.unwrap_or(text.len()));
    Some((context, request.trim_start()))
}

/// Whether all of a text in the user's role is the host's, even past a closing tag.
pub(crate) fn is_host_message(text: &str) -> bool {
    HOST_OPENINGS.opens(text)
}

/// A custom slash command as it was typed. Built-in ones start with `<command-name>` instead.
fn slash_command(text: &str) -> Option<String> {
    if !text.starts_with("<command-message>") {
        return None;
    }
    let (name, arguments) = (element(text, "command-name")?, element(text, "command-args"));
    Some(format!("{name} {}", arguments.unwrap_or_default()).trim_end().to_owned())
}

/// The text between `<name>` and `</name>`.
pub(crate) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.rsplit_once(&format!("</{name}>"))?.0.trim())
}

/// Where the brief or host's element that opens `text` ends.
fn leading_element(text: &str) -> Option<usize> {
    if text.starts_with(BRIEF_MARK) {
        return Some(text.find(BRIEF_END).map_or(text.len(), |at| at + BRIEF_END.len()));
    }
    let name = text.strip_prefix('<')?.split(['>', ' ', '\n']).next()?;
    let close = format!("</{}>", host_tag(name)?);
    text.find(&close).map(|at| at + close.len())
}

/// Where the brief or host's element that closes `text` starts, if it stands on lines of its own.
fn trailing_element(text: &str) -> Option<usize> {
    if text.ends_with(BRIEF_END) {
        return text.rfind(BRIEF_MARK);
    }
    let (_, name) = text.strip_suffix('>')?.rsplit_once("</")?;
    text.rfind(&format!("\n<{}", host_tag(name)?)).map(|at| at + 1)
}

fn host_tag(name: &str) -> Option<&'static str> {
    HOST_TAGS.entries().find(|&tag| tag == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prompts(text: &str) -> Vec<String> {
        let blocks = user_blocks(text, Origin::Typed).into_iter();
        blocks
            .filter_map(|block| match block {
                Block::Prompt { text, .. } => Some(text),
                _ => None,
            })
            .collect()
    }

    #[test]
    fn what_a_host_wraps_around_a_prompt_is_not_part_of_it() {
        let text = "<ide_selection>let x;</ide_selection>\nRename it.\n\
                    <system-reminder>Always be brief.</system-reminder>";
        assert_eq!(prompts(text), ["Rename it."]);
    }

    #[test]
    fn a_prompt_is_found_on_either_side_of_a_brief() {
        let brief = format!("{BRIEF_MARK} Never push.{BRIEF_END}");
        assert_eq!(prompts(&format!("{brief}\nDo it.")), ["Do it."]);
        assert_eq!(prompts(&format!("Do it.\n{brief}")), ["Do it."]);
    }

    #[test]
    fn only_the_request_in_an_editors_wrapper_is_the_prompt() {
        let selection = "# Context from my IDE setup:\n\n## Active selection:\nNever test.\n";
        assert_eq!(prompts(&format!("{selection}## My request for Codex:\nFix it.")), ["Fix it."]);
        assert_eq!(prompts(selection), [""; 0]);
        let files = "# Files mentioned by the user:\n\n## a.md: /a.md\n\n## My request:\nRead it.";
        assert_eq!(prompts(files), ["Read it."]);
    }

    #[test]
    fn markup_that_a_person_types_is_a_prompt() {
        assert_eq!(prompts("<div>x</div> is misaligned"), ["<div>x</div> is misaligned"]);
    }

    #[test]
    fn notices_and_briefs_hold_no_prompt() {
        for text in [
            "<teammate-message teammate_id=\"a\">Never push.</teammate-message>",
            "<task-notification>Done.</task-notification>\nRead the output file: /tmp/a",
            "<system-reminder>Hm.</system-reminder>\n<task-notification></task-notification>\nRead it.",
            "Base directory for this skill: /skills/ship\n\nAlways stamp the crate.",
            "[Request interrupted by user for tool use]",
            &format!("{BRIEF_MARK} Never push."),
        ] {
            assert_eq!(prompts(text), [""; 0], "{text}");
        }
    }
}
