//! Picks the rules out of a file's blocks, in the light of the headings and lines that lead to them.

use throughline_base::text::squeeze;

use super::Instruction;
use super::blocks::{Block, Shape};
use crate::capture::written::{self, Lead};

/// A line that ends in such a comment was promoted by a person, so it is a rule whatever its form.
const PIN: &str = "throughline";

/// A heading, or a line that introduces a list.
struct Context {
    /// Blocks of a greater rank are under it.
    rank: Rank,
    text: String,
    lead: Lead,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Heading(usize),
    Depth(usize),
}

pub(super) fn rules(blocks: &[Block]) -> Vec<Instruction> {
    let mut rules = Vec::new();
    let mut above: Vec<Context> = Vec::new();
    for (index, block) in
        blocks.iter().enumerate().filter(|(_, block)| block.shape != Shape::Exhibit)
    {
        let rank = match block.shape {
            Shape::Heading(level) => Rank::Heading(level),
            _ => Rank::Depth(block.depth),
        };
        above.truncate(above.partition_point(|context| context.rank < rank));
        let text = block.text();
        if matches!(rank, Rank::Heading(_)) {
            above.extend(Context::new(rank, &text));
            continue;
        }
        let has_items = blocks[index + 1..]
            .iter()
            .find(|next| next.shape != Shape::Exhibit)
            .is_some_and(|next| next.depth > block.depth);
        let lead = (has_items && is_lead(&text)).then(|| written::last_sentence(&text));
        rules.extend(rules_of(block, &text[..text.len() - lead.map_or(0, str::len)], &above));
        above.extend(lead.and_then(|lead| Context::new(rank, lead)));
    }
    rules
}

impl Context {
    fn new(rank: Rank, text: &str) -> Option<Self> {
        written::fits_a_rule(text).then(|| Self { rank, text: squeeze(text), lead: Lead::of(text) })
    }
}

/// "Never:", "**Don't**" or a bare "Avoid".
fn is_lead(text: &str) -> bool {
    let bare = text.trim_end_matches(['*', '_']);
    let is_short = text.split_whitespace().nth(1).is_none();
    let is_bold_title = text.starts_with("**")
        && text.ends_with("**")
        && text.matches("**").count() == 2
        && !bare.ends_with('.');
    bare.ends_with([':', '：', '…']) || bare.ends_with("...") || is_short || is_bold_title
}

fn rules_of(block: &Block, text: &str, above: &[Context]) -> Vec<Instruction> {
    let text = text.trim_end();
    if !block.has_prose || text.is_empty() {
        return Vec::new();
    }
    let is_pinned = block.comment.is_some_and(|comment| comment.starts_with(PIN));
    let governor = governor(above).filter(|_| !is_pinned);
    let lead = governor.map_or(Lead::Neutral, |context| context.lead);
    let mut spans = written::directives(text);
    let is_listed = match lead {
        Lead::Forbids => true,
        Lead::Completes => {
            governor.is_some_and(|context| matches!(context.rank, Rank::Depth(_)))
                || !written::is_entry(text)
        }
        Lead::Prescribes => !written::is_entry(text),
        Lead::Describes | Lead::Neutral => false,
    };
    let is_whole = is_pinned || (block.shape == Shape::Item && (is_listed || !spans.is_empty()));
    if is_whole && written::fits_a_rule(text) {
        spans = Vec::from_iter(Some(0..text.len()));
    }

    let heading = above.iter().rfind(|context| matches!(context.rank, Rank::Heading(_)));
    let (mut line, mut counted) = (block.line, 0);
    let mut rules = Vec::new();
    for span in spans {
        line += text[counted..span.start].matches('\n').count();
        counted = span.start;
        let own = squeeze(&text[span.clone()]);
        let needs_lead = match lead {
            Lead::Forbids => !written::forbids(&own),
            Lead::Completes => block.shape == Shape::Item,
            _ => false,
        };
        let wording = match governor.filter(|_| needs_lead) {
            Some(context) => format!("{} {own}", with_colon(&context.text)),
            None if written::only_introduces(&own) && !is_pinned => continue,
            None => own,
        };
        rules.extend(written::fits_a_rule(&wording).then(|| Instruction {
            text: wording,
            line,
            heading: heading.map(|context| context.text.clone()),
            comment: block.comment.filter(|_| span.end == text.len()).map(str::to_owned),
        }));
    }
    rules
}

/// The nearest context that says anything. A title speaks only for what is directly under it.
fn governor(above: &[Context]) -> Option<&Context> {
    let has_sections = above.iter().any(|context| matches!(context.rank, Rank::Heading(2..)));
    let speaks = |context: &&Context| {
        context.lead != Lead::Neutral
            && !(has_sections && context.rank == Rank::Heading(1) && context.lead != Lead::Forbids)
    };
    above.iter().rfind(speaks)
}

fn with_colon(lead: &str) -> String {
    let has_colon = lead.trim_end_matches(['*', '_']).ends_with([':', '：', '…', '.']);
    format!("{lead}{}", if has_colon { "" } else { ":" })
}
