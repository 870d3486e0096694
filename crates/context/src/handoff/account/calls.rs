//! The passages of tool calls: what each changed, ran, found or was told.

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use throughline_base::text::{clip, squeeze};

use super::prose::{self, Voice};
use super::{Form, Passages};
use crate::files::{Touch, touched};
use crate::handoff::record::Record;
use crate::handoff::root::Root;
use crate::handoff::terms::names;
use crate::handoff::{output, quote};
use crate::message::strings;
use crate::shell::Script;
use crate::user_text::element;
use crate::{ToolCall, ToolKind, ToolResult};

const HEADING_BYTES: usize = 260;
/// Longer content is offered in parts, each of which needs the one before.
const PART_BYTES: usize = 450;
const MOST_PARTS: usize = 24;
const LINE_BYTES: usize = 400;
const OUTPUT_BYTES: usize = 700;
/// A look that shows no more than this is offered whole.
const GLANCE_BYTES: usize = 320;
const EXCERPT_BYTES: usize = 160;
/// What a passage keeps of its weight once the file has been written anew, or the command run again.
const SUPERSEDED: f32 = 0.3;
/// The files of this many of the latest steps are the ones being worked on.
const AT_HAND: usize = 10;
/// A line that this many commands print is routine.
const ROUTINE: usize = 3;
const WHOLE_FILE_FIELDS: [&str; 2] = ["content", "file_text"];
const DEFINITIONS: [&str; 10] = [
    "def ",
    "class ",
    "fn ",
    "function ",
    "func ",
    "struct ",
    "enum ",
    "interface ",
    "type ",
    "trait ",
];

/// What is known of the steps as a whole.
pub(super) struct Calls<'a> {
    root: &'a Root,
    /// The last step that ran each command.
    last_run: HashMap<String, usize>,
    /// The last step that wrote each file anew, removed it or undid its changes.
    last_replaced: HashMap<String, usize>,
    /// The last step in which the agent used each name itself.
    last_used: HashMap<&'a str, usize>,
    /// The files that the latest steps read or changed.
    at_hand: HashSet<String>,
    /// The lines that edits took out, trimmed.
    removed: HashSet<&'a str>,
    /// In how many commands' output each line stands.
    printed: HashMap<&'a str, usize>,
    steps: usize,
}

impl<'a> Calls<'a> {
    pub(super) fn new(record: &'a Record, from: usize, root: &'a Root) -> Self {
        let (mut last_run, mut last_replaced) = (HashMap::default(), HashMap::default());
        let (mut last_used, mut printed) = (HashMap::default(), HashMap::default());
        let (mut at_hand, mut removed) = (HashSet::default(), HashSet::default());
        for (index, step) in record.steps.iter().enumerate().skip(from) {
            for (call, result) in record.exchanges(step) {
                let Some(result) = result.filter(|result| !result.was_refused()) else { continue };
                let command = call.command();
                if let Some((old, new)) = replacement(&call.input) {
                    removed.extend(old.lines().map(str::trim).filter(|line| !new.contains(line)));
                }
                let writes_whole = call.any_field(&WHOLE_FILE_FIELDS).is_some()
                    || command
                        .as_ref()
                        .is_some_and(|it| it.starts_with("cat ") && !it.contains(">>"));
                if index + AT_HAND >= record.steps.len() {
                    at_hand.extend(touched(call, result).into_iter().map(|(path, _)| path));
                }
                let replaced = touched(call, result).into_iter().filter(|(_, touch)| match touch {
                    Touch::Changed => writes_whole,
                    other => *other != Touch::Read,
                });
                last_replaced.extend(replaced.map(|(path, _)| (path, index)));
                if command.as_ref().is_some_and(|it| Script::new(it).kind() == ToolKind::Shell) {
                    for line in output::lines(&result.text).collect::<HashSet<_>>() {
                        *printed.entry(line).or_default() += 1;
                    }
                }
                last_run.extend(command.map(|command| (command, index)));
            }

            last_used.extend(record.agent_texts(step).flat_map(names).map(|name| (name, index)));
        }
        Self {
            root,
            last_run,
            last_replaced,
            last_used,
            at_hand,
            removed,
            printed,
            steps: record.steps.len(),
        }
    }

    pub(super) fn offer(
        &self,
        passages: &mut Passages,
        call: &ToolCall,
        result: Option<&ToolResult>,
    ) {
        // A call that was interrupted, refused or blocked did nothing.
        let is_question = call.kind() == ToolKind::Ask;
        let Some(result) = result.filter(|it| is_question || !it.is_denial()) else { return };
        match (call.kind(), call.command()) {
            (_, Some(command)) => self.command(passages, call, &command, result),
            (ToolKind::Ask, _) => question(passages, call),
            (ToolKind::Delegate, _) => self.delegation(passages, call, result),
            (ToolKind::Edit, _) if !result.failed => self.edit(passages, call, result),
            (ToolKind::Read | ToolKind::Search, _) if !result.failed => {
                let subject =
                    call.paths().first().copied().or(call.any_field(&["pattern", "query"]));
                let heading = format!("{} {}", call.name, subject.unwrap_or_default());
                self.look(passages, &heading, call, result);
            }
            (ToolKind::Wait, _)
                if call.name.ends_with("agent") || result.text.contains("local_agent") =>
            {
                // Codex wraps the report in JSON.
                let wrapped: Value =
                    result.text.parse().unwrap_or_else(|_| result.text.as_str().into());
                prose::offer(
                    passages,
                    "A subagent reported:",
                    &strings(&wrapped).join("\n\n"),
                    Voice::Report,
                );
            }
            (ToolKind::Wait, _) => self.outcome(passages, &summary(call), 0.0, result, 0.5),
            (ToolKind::Other | ToolKind::Stop, _) => {
                self.outcome(passages, &summary(call), 0.4, result, 0.5);
            }
            // The state has plans, skills and tools as they now stand, and listings go stale.
            _ => {}
        }
    }

    /// Reports that came as notifications, and commands that the user ran.
    pub(super) fn offer_note(&self, passages: &mut Passages, note: &str) {
        let field = |name| element(note, name);
        if note.contains("<task-notification>") {
            let heading =
                quote::line(field("summary").unwrap_or("A background task ended"), HEADING_BYTES);
            match field("result") {
                Some(report) => prose::offer(
                    passages,
                    &format!("{heading}, and reported:"),
                    report,
                    Voice::Report,
                ),
                None => {
                    passages.add(Form::Heading, heading, 0.5, None);
                }
            }
        } else if note.starts_with("<teammate-message")
            || note.starts_with("<subagent_notification")
        {
            let bodies = note.split("</").filter_map(|element| Some(element.rsplit_once(">\n")?.1));
            // A teammate's status comes as JSON, and its reports as prose.
            for report in bodies.filter(|body| !body.starts_with("{\"type\"")) {
                prose::offer(passages, "A subagent reported:", report, Voice::Report);
            }
        } else if let Some(command) = field("bash-input") {
            self.heading(passages, &format!("The user ran: {command}"), 0.8);
        } else if let Some(printed) = field("bash-stdout") {
            let gist = output::gist(
                &format!("{printed}\n{}", field("bash-stderr").unwrap_or_default()),
                OUTPUT_BYTES,
            );
            let heading = self.heading(passages, "It printed:", 0.0);
            passages.add(Form::Output, gist, 0.6, Some(heading));
        }
    }

    fn heading(&self, passages: &mut Passages, text: &str, weight: f32) -> usize {
        let text = quote::line(&self.root.strip(text), HEADING_BYTES);
        let heading = passages.add(Form::Heading, text, weight, None);
        passages.last_call = Some(heading);
        heading
    }

    fn command(
        &self,
        passages: &mut Passages,
        call: &ToolCall,
        command: &str,
        result: &ToolResult,
    ) {
        let script = Script::new(command);
        let shown = format!("$ {}", script.lines.join("; "));
        match script.kind() {
            // The loop asked for the reply again.
            _ if result.was_refused() && call.id.is_empty() => {}
            _ if result.was_refused() => self.outcome(passages, &shown, 0.0, result, 0.2),
            ToolKind::Read | ToolKind::Search => self.look(passages, &shown, call, result),
            ToolKind::List => passages.last_call = None,
            ToolKind::Wait => self.outcome(passages, &shown, 0.0, result, 0.4),
            _ => {
                let is_rerun = self.last_run.get(command).is_some_and(|&last| last > passages.step);
                let holds = if is_rerun { 0.5 } else { 1.0 };
                let lasts = self.lasting(passages.step, call, result);
                let changes = touched(call, result).iter().any(|(_, touch)| *touch != Touch::Read);
                // A command that prints something is shown for that, or not at all.
                let is_silent = output::lines(&result.text).all(str::is_empty);
                let weight = match (changes, is_silent) {
                    (true, _) => 0.8 * lasts,
                    (_, true) => 0.4 * holds,
                    _ => 0.0,
                };
                let heading = self.heading(passages, &failed(&shown, result), weight);
                parts(
                    passages,
                    heading,
                    script.documents.iter().copied(),
                    weight.max(0.3 * holds * lasts),
                );
                self.output(passages, heading, result, 0.75 * holds);
            }
        }
    }

    fn outcome(
        &self,
        passages: &mut Passages,
        heading: &str,
        of_heading: f32,
        result: &ToolResult,
        weight: f32,
    ) {
        let heading = self.heading(passages, &failed(heading, result), of_heading);
        self.output(passages, heading, result, weight);
    }

    fn output(&self, passages: &mut Passages, heading: usize, result: &ToolResult, weight: f32) {
        let is_routine = |line: &str| {
            self.printed.get(line).is_some_and(|&it| it >= ROUTINE) && !output::is_telling(line)
        };
        let lines: Vec<&str> =
            output::lines(&result.text).filter(|line| !is_routine(line)).collect();
        let gist = output::gist(&self.root.strip(&lines.join("\n")), OUTPUT_BYTES);
        if !gist.is_empty() {
            let weight = if result.failed || gist.lines().any(output::is_telling) {
                weight
            } else {
                weight * 0.6
            };
            passages.last_call = Some(passages.add(Form::Output, gist, weight, Some(heading)));
        }
    }

    /// 1 unless every file that the call changed has been replaced since.
    fn lasting(&self, step: usize, call: &ToolCall, result: &ToolResult) -> f32 {
        let mut changed = touched(call, result);
        changed.retain(|(_, touch)| *touch == Touch::Changed);
        let is_replaced = |path| self.last_replaced.get(path).is_some_and(|&last| last > step);
        if !changed.is_empty() && changed.iter().all(|(path, _)| is_replaced(path)) {
            SUPERSEDED
        } else {
            1.0
        }
    }

    fn edit(&self, passages: &mut Passages, call: &ToolCall, result: &ToolResult) {
        let lasts = self.lasting(passages.step, call, result);
        let paths = call.paths().join(", ");
        let heading = self.heading(passages, &format!("{} {paths}", call.name), 0.4 * lasts);
        if let Some(content) = call.any_field(&WHOLE_FILE_FIELDS) {
            let name = paths.to_lowercase();
            if name.ends_with(".md")
                && ["plan", "todo", "spec", "design"].iter().any(|it| name.contains(it))
                && lasts == 1.0
            {
                return prose::offer(passages, "with this text:", content, Voice::Conclusion);
            }
            return parts(passages, heading, content.lines(), lasts);
        }
        let edits =
            call.input["edits"].as_array().map_or(std::slice::from_ref(&call.input), Vec::as_slice);
        let lines: Vec<String> = edits.iter().flat_map(difference).collect();
        parts(passages, heading, lines.iter().map(String::as_str), 1.2 * lasts);
    }

    /// Of a file or a search: the lines that the agent went on to use, what it lately saw defined,
    /// and any line with a name in the files that it is working on.
    fn look(&self, passages: &mut Passages, heading: &str, call: &ToolCall, result: &ToolResult) {
        let heading = self.heading(passages, heading, 0.0);
        let text = self.root.strip(&result.text);
        let lines = output::lines(&text).filter(|line| line.contains(char::is_alphabetic));
        if text.len() <= GLANCE_BYTES {
            let whole = lines.map(str::trim_start).collect::<Vec<_>>().join("\n");
            if !whole.is_empty() {
                passages.add(Form::Excerpt, whole, 0.3, Some(heading));
            }
            return;
        }
        let is_recent = self.steps - passages.step <= 4 * AT_HAND;
        let is_at_hand = touched(call, result).iter().any(|(path, _)| self.at_hand.contains(path));
        let weight = if is_at_hand { 0.8 } else { 0.25 };
        let lines = lines.filter(|line| !self.removed.contains(without_number(line)));
        let mut seen = HashSet::default();
        for line in lines.map(|line| clip(line.trim_start(), EXCERPT_BYTES)) {
            let is_used =
                |name: &str| self.last_used.get(name).is_some_and(|&last| last > passages.step);
            let defines = is_recent && DEFINITIONS.iter().any(|word| line.contains(word));
            let mut is_new = false;
            for name in names(&line).filter(|name| is_at_hand || defines || is_used(name)) {
                is_new |= seen.insert(name.to_owned());
            }
            if is_new && !line.contains("node_modules/") {
                passages.add(Form::Excerpt, squeeze(&line), weight, Some(heading));
            }
        }
    }

    fn delegation(&self, passages: &mut Passages, call: &ToolCall, result: &ToolResult) {
        let task = call.any_field(&["prompt", "message"]).unwrap_or_default();
        let name = quote::line(call.field("description").unwrap_or(task), 100);
        let heading = self.heading(
            passages,
            &failed(&format!("A subagent was given \"{name}\""), result),
            0.8,
        );
        parts(passages, heading, task.lines(), 0.35);
        let only_started = ["Async agent launched", "Spawned successfully", "{\"agent_id\""];
        if !only_started.iter().any(|opening| result.text.starts_with(opening)) {
            let report = output::lines(&result.text).collect::<Vec<_>>().join("\n");
            let heading = format!("The subagent for \"{name}\" reported:");
            prose::offer(passages, &heading, &self.root.strip(&report), Voice::Report);
        }
    }
}

/// The user's answer follows it, and repeats the question but not what each option meant.
fn question(passages: &mut Passages, call: &ToolCall) {
    let heading = passages.add(Form::Heading, "The agent asked:".to_owned(), 0.0, None);
    let questions =
        call.input["questions"].as_array().map_or(std::slice::from_ref(&call.input), Vec::as_slice);
    for question in questions {
        let options = question["options"].as_array().into_iter().flatten();
        let options = options.map(|option| format!("\n- {}", strings(option).join(": ")));
        let text = question["question"].as_str().unwrap_or_default().to_owned()
            + &options.collect::<String>();
        passages.add(Form::Input, clip(&text, 4 * LINE_BYTES).into_owned(), 1.1, Some(heading));
    }
}

fn summary(call: &ToolCall) -> String {
    format!("{} {}", call.name, quote::input(call))
}

fn failed(heading: &str, result: &ToolResult) -> String {
    match (result.was_refused(), result.failed) {
        (true, _) => format!("(did not run) {heading}"),
        (_, true) => format!("(failed) {heading}"),
        _ => heading.to_owned(),
    }
}

/// Offers content under its heading. Each part is worth a little less than the one before.
fn parts<'t>(
    passages: &mut Passages,
    heading: usize,
    lines: impl Iterator<Item = &'t str>,
    mut weight: f32,
) {
    let mut lines = lines.filter(|line| !line.trim().is_empty()).peekable();
    let mut needs = heading;
    for _ in 0..MOST_PARTS {
        let mut part = String::new();
        while let Some(line) = lines.next_if(|_| part.len() < PART_BYTES) {
            part.extend([&clip(line.trim_end(), LINE_BYTES), "\n"]);
        }
        if part.is_empty() {
            return;
        }
        needs = passages.add(Form::Input, part, weight, Some(needs));
        weight *= 0.9;
    }
}

/// The old and the new text of an edit.
fn replacement(edit: &Value) -> Option<(&str, &str)> {
    let field = |names: [&str; 4]| names.iter().find_map(|&name| edit[name].as_str());
    let old = field(["old_string", "oldString", "old_str", "old_source"]).unwrap_or_default();
    Some((old, field(["new_string", "newString", "new_str", "new_source"])?))
}

/// A line of a file without the number that a tool put before it, trimmed.
fn without_number(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(['\t', '→', ':']).unwrap_or(line).trim()
}

/// The lines that an edit or a patch added, and the first few that it removed.
fn difference(edit: &Value) -> Vec<String> {
    let Some((old, new)) = replacement(edit) else {
        let patch = strings(edit).into_iter().flat_map(str::lines);
        let changes = patch
            .filter(|line| line.starts_with(['+', '-']) || line.starts_with("*** Update File"));
        return changes.map(str::to_owned).collect();
    };
    let only_in = |mine: &str, theirs: &str, sign: char| -> Vec<String> {
        let theirs: HashSet<&str> = theirs.lines().collect();
        let own = mine.lines().filter(|line| !theirs.contains(line) && !line.trim().is_empty());
        own.map(|line| format!("{sign}{line}")).collect()
    };
    let mut removed = only_in(old, new, '-');
    if removed.len() > 3 {
        let more = format!("-… {} more lines", removed.len() - 2);
        removed.splice(2.., [more]);
    }
    removed.iter_mut().for_each(|line| *line = clip(line, EXCERPT_BYTES).into_owned());
    [removed, only_in(new, old, '+')].concat()
}
