//! Searching what the project's handoffs dropped.

use std::collections::{HashMap, HashSet};
use std::fmt;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::text::{squeeze, without_marks};
use throughline_context::handoff::{self, Archived};

use crate::Project;

/// How many hits a search gives unless it is asked for another number.
pub const USUAL_HITS: u32 = 10;
/// So that one long output does not crowd out the other steps.
const MOST_HITS_A_STEP: usize = 3;
/// Candidates for each hit, since some are copies of each other.
const CANDIDATES: u32 = 8;
/// Steps to index in one transaction, which keeps hooks waiting for a moment at most.
const BATCH: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hit {
    /// Of the whole step, for `expand`.
    pub reference: String,
    pub at: Option<Timestamp>,
    /// Whose text it is, or which call it came from.
    pub source: String,
    pub text: String,
}

/// Best first. As text, each line of a hit has a bar, so that none can pass for an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hits(pub Vec<Hit>);

impl fmt::Display for Hits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "nothing that was dropped holds any of these words");
        }
        for Hit { reference, at, source, text } in &self.0 {
            let at = at.map(|at| at.strftime(" %Y-%m-%d %H:%MZ").to_string()).unwrap_or_default();
            writeln!(out, "{reference}{at} {source}")?;
            let text = without_marks(text.clone());
            let mut lines = text.lines().filter(|line| !line.trim().is_empty());
            lines.try_for_each(|line| writeln!(out, "| {line}"))?;
        }
        Ok(())
    }
}

/// The passages that best match any of the words of `query`.
pub fn search(project: &Project, query: &str, most: u32) -> Result<Hits> {
    let phrases = handoff::phrases(query);
    ensure!(!phrases.is_empty(), "there is no word to search for");
    update_index(project).context("cannot bring the search index up to date")?;

    let candidates =
        project.store.search_dropped(&project.id, &phrases, most.saturating_mul(CANDIDATES))?;
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    let mut of_step = HashMap::<String, usize>::new();
    for found in candidates {
        let count = of_step.entry(found.reference.clone()).or_default();
        if hits.len() == most as usize || *count == MOST_HITS_A_STEP {
            continue;
        }
        let Some(step) = read(project, &found.reference)? else { continue };
        let Some(passage) = step.passages().into_iter().nth(found.part) else { continue };
        if seen.insert(squeeze(&passage.text)) {
            *count += 1;
            let (source, text) = (passage.source, passage.text);
            hits.push(Hit { reference: found.reference, at: step.at(), source, text });
        }
    }
    Ok(Hits(hits))
}

/// A handoff only stores its steps. Most are never searched, and a hook has no time to index them.
fn update_index(project: &Project) -> Result<()> {
    let store = &project.store;
    for batch in store.unindexed(&project.id)?.chunks(BATCH) {
        store.write(|| {
            batch.iter().try_for_each(|reference| {
                let passages =
                    read(project, reference)?.map(|it| it.passages()).unwrap_or_default();
                let words: Vec<String> = passages.iter().map(|passage| passage.words()).collect();
                store.index_dropped(reference, &words)
            })
        })?;
    }
    Ok(())
}

/// A damaged step must not keep the others from being found.
fn read(project: &Project, reference: &str) -> Result<Option<Archived<'static>>> {
    Ok(project.store.dropped(reference)?.and_then(|json| serde_json::from_str(&json).ok()))
}
