//! The agent's list of things to do, from its planning tools or from its replies.

use serde_json::Value;
use throughline_base::text::clip;
use throughline_language::list::conversation::{DONE_WORDS, NOT_YET_WORDS, PLAN_WORDS};

use super::{list, quote};
use crate::user_text::{PLAN_MODE_BEGAN, PLAN_MODE_ENDED};
use crate::{ToolCall, ToolKind, ToolResult};

const ITEM_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct Todo {
    items: Vec<Item>,
    /// Whether the items are a numbered list in a reply, which nothing but prose keeps up to date.
    is_prose: bool,
    /// The items as they were at the last prompt, and how many prompts they have stood unchanged.
    unchanged: (Vec<Item>, usize),
    /// The latest plan that was put to the user, and whether they accepted it.
    proposal: Option<(String, bool)>,
    /// The host's note, while the agent may only plan.
    mode: Option<String>,
}

#[derive(Clone, PartialEq, Eq)]
struct Item {
    /// Set for tools that change one item at a time.
    id: Option<String>,
    text: String,
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Pending,
    Started,
    Done,
    Dropped,
}

impl Status {
    fn named(name: Option<&str>) -> Self {
        match name {
            Some("completed" | "done") => Self::Done,
            Some("in_progress") => Self::Started,
            Some("cancelled" | "deleted") => Self::Dropped,
            _ => Self::Pending,
        }
    }
}

impl Todo {
    pub(super) fn follow(&mut self, call: &ToolCall, result: &ToolResult) {
        match call.kind() {
            ToolKind::Propose => {
                self.proposal = call.field("plan").map(|plan| (plan.to_owned(), !result.failed));
                if !result.failed {
                    self.mode = None;
                }
            }
            _ if result.failed => {}
            ToolKind::Plan => {
                if let Some(items) =
                    ["todos", "plan"].iter().find_map(|&key| call.input[key].as_array())
                {
                    (self.items, self.is_prose) = (items.iter().filter_map(item).collect(), false);
                }
            }
            ToolKind::AddTask => {
                if std::mem::take(&mut self.is_prose) {
                    self.items.clear();
                }
                // The result reads "Task #3 created".
                let number =
                    result.text.split_once('#').and_then(|(_, rest)| rest.split(' ').next());
                let id = number.map_or_else(|| (self.items.len() + 1).to_string(), str::to_owned);
                self.items.extend(item(&call.input).map(|item| Item { id: Some(id), ..item }));
            }
            ToolKind::UpdateTask => {
                let id = call.input["taskId"].to_string().replace('"', "");
                if let Some(item) =
                    self.items.iter_mut().rfind(|item| item.id.as_ref() == Some(&id))
                {
                    item.status =
                        call.field("status").map_or(item.status, |s| Status::named(Some(s)));
                    item.text = call.field("subject").unwrap_or(&item.text).to_owned();
                }
            }
            _ => {}
        }
    }

    pub(super) fn hear_host(&mut self, note: &str) {
        if note.starts_with(PLAN_MODE_BEGAN) {
            self.mode = Some(quote::line(note, 3 * ITEM_BYTES) + "\n");
        } else if note == PLAN_MODE_ENDED {
            self.mode = None;
        }
    }

    /// Notes that the user has spoken.
    pub(super) fn age(&mut self) {
        self.unchanged = (self.items.clone(), self.prompts_since_change() + 1);
    }

    fn prompts_since_change(&self) -> usize {
        if self.items == self.unchanged.0 { self.unchanged.1 } else { 0 }
    }

    /// Checkboxes tick the items they repeat. Several new ones are a new plan.
    pub(super) fn hear(&mut self, reply: &str) {
        let boxes: Vec<Item> = reply.lines().filter_map(checkbox).collect();
        let is_known = |new: &Item| self.items.iter().any(|item| item.text == new.text);
        if boxes.len() > 1 && !boxes.iter().all(is_known) {
            (self.items, self.is_prose) = (boxes, false);
            return;
        }
        if self.is_prose || self.items.is_empty() {
            self.hear_prose(reply);
        }
        for item in &mut self.items {
            if let Some(repeated) = boxes.iter().find(|new| new.text == item.text) {
                item.status = repeated.status;
            }
        }
    }

    /// Follows "Plan: 1. … 2. …", and later "step 1 is done".
    fn hear_prose(&mut self, reply: &str) {
        if let Some(items) = numbered_plan(reply) {
            (self.items, self.is_prose) = (items, true);
            return;
        }
        if !self.is_prose {
            return;
        }
        for clause in reply.split(['.', ';', ',', '\n']).map(str::to_lowercase) {
            if !DONE_WORDS.is_mentioned_in(&clause) || NOT_YET_WORDS.is_mentioned_in(&clause) {
                continue;
            }
            let numbered = clause.split_once("step").map_or("", |(_, rest)| rest);
            let words =
                numbered.split([' ', ':', '*']).filter(|word| !matches!(*word, "" | "s" | "and"));
            let numbers: Vec<usize> = words.map_while(|word| word.parse().ok()).collect();
            for (index, item) in self.items.iter_mut().enumerate() {
                if numbers.contains(&(index + 1)) || clause.contains(&item.text.to_lowercase()) {
                    item.status = Status::Done;
                }
            }
        }
    }

    pub(super) fn write(&self, most: usize) -> String {
        // If prose never ticked an item, that says nothing of whether the first is still to do.
        let is_tracked =
            !self.is_prose || self.items.iter().any(|item| item.status == Status::Done);
        let items = if is_tracked { self.items.as_slice() } else { &[] };
        let with = |status| {
            let items = items.iter().filter(move |item| item.status == status);
            items.map(|item| quote::line(&item.text, ITEM_BYTES))
        };
        let mut open = with(Status::Started).chain(with(Status::Pending));
        let next = match self.prompts_since_change() {
            ..=1 => "Next".to_owned(),
            prompts => format!(
                "Next, in a list last changed {prompts} prompts ago that may no longer apply"
            ),
        };
        let mut text = self.mode.clone().unwrap_or_default();
        text.extend(open.next().map(|item| format!("{next}: {item}\n")));
        text += &list("After that", open.take(most * 2).collect(), most * 2);
        text += &list("Done", with(Status::Done).collect(), most);
        if let Some((plan, accepted)) = &self.proposal {
            let verdict = if *accepted { "accepted" } else { "did not accept" };
            let plan = quote::barred(&clip(plan, 2 * most * ITEM_BYTES));
            text += &format!("The last plan put to the user, who {verdict} it:\n{plan}");
        }
        text
    }
}

fn item(given: &Value) -> Option<Item> {
    let text = ["content", "step", "subject", "description"]
        .iter()
        .find_map(|&key| given[key].as_str())?;
    Some(Item { id: None, text: text.to_owned(), status: Status::named(given["status"].as_str()) })
}

fn checkbox(line: &str) -> Option<Item> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " -*.".contains(c));
    let (status, text) = match line.split_at_checked(4)? {
        ("[ ] ", text) => (Status::Pending, text),
        ("[x] " | "[X] ", text) => (Status::Done, text),
        _ => return None,
    };
    Some(Item { id: None, text: text.trim().to_owned(), status })
}

/// A list numbered from 1 that follows a line which announces a plan.
fn numbered_plan(reply: &str) -> Option<Vec<Item>> {
    let (before, _) = reply.split_once("\n1. ")?;
    let heading = before.trim_end().lines().next_back()?.to_lowercase();
    let mut items = Vec::new();
    for line in reply[before.len()..].lines() {
        if let Some(text) = line.strip_prefix(&format!("{}. ", items.len() + 1)) {
            let text = text.trim().trim_end_matches('.').to_owned();
            items.push(Item { id: None, text, status: Status::Pending });
        }
    }
    (items.len() > 1 && PLAN_WORDS.is_mentioned_in(&heading)).then_some(items)
}
