//! What stands behind a rule or a conversation: the prompts, and what was blocked.

use std::collections::HashMap;

use anyhow::Result;
use throughline_rules::Source;

use crate::Project;

/// How much of a prompt is given on each side of a rule.
const SURROUNDING_BYTES: usize = 240;

/// The part of a prompt around `words`, or its start if it put them differently.
pub fn passage(project: &Project, source: &Source, words: &str) -> Result<Option<String>> {
    Ok(project.store.turn_text(&project.id, source)?.map(|text| around(&text, words)))
}

/// How the first prompt of each of these conversations begins, where one is stored.
pub fn openings(project: &Project, conversations: &[&str]) -> Result<HashMap<String, String>> {
    project.store.openings(&project.id, conversations)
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
