//! The baseline: past turns ranked by BM25 against the task, as many as fit the budget.

use throughline_base::tokens::estimate;

use super::Brief;
use super::scenario::{Case, Scenario};

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;

pub(super) fn briefs(scenario: &Scenario, budget: usize) -> Vec<Brief> {
    let documents: Vec<_> = scenario.turns.iter().map(|turn| terms(&turn.text)).collect();
    let brief = |case: &Case| {
        let query =
            terms(&format!("{} {}", case.text, case.paths.clone().unwrap_or_default().join(" ")));
        let scores = documents.iter().map(|document| bm25(&query, document, &documents));
        let mut ranked: Vec<_> =
            scores.zip(&scenario.turns).filter(|(score, _)| *score > 0.0).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));

        let mut brief = Brief::default();
        for (_, turn) in ranked {
            let tokens = brief.tokens + estimate(&format!("- {}\n", turn.text));
            if tokens <= budget {
                brief.tokens = tokens;
                brief.entries.push(vec![turn.id.clone()]);
            }
        }
        brief
    };
    scenario.tasks.iter().map(brief).collect()
}

fn bm25(query: &[String], document: &[String], all: &[Vec<String>]) -> f64 {
    let count = all.len() as f64;
    let length = document.len() as f64 * count / all.iter().map(Vec::len).sum::<usize>() as f64;
    let score = |term: &String| {
        let having = all.iter().filter(|other| other.contains(term)).count() as f64;
        let rarity = (1.0 + (count - having + 0.5) / (having + 0.5)).ln();
        let times = document.iter().filter(|found| *found == term).count() as f64;
        rarity * times * (SATURATION + 1.0)
            / (times + SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length))
    };
    query.iter().map(score).sum()
}

/// Words cut short in place of stemming: five letters, or two syllables of Korean.
fn terms(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = |word: &str| {
        word.to_lowercase().chars().take(if word.is_ascii() { 5 } else { 2 }).collect()
    };
    words.map(stem).collect()
}
