//! Picks the rules out of a file's blocks, in the light of the headings and lines that lead to them.

use throughline_base::text::squeeze;

use super::Instruction;
use super::blocks::{Block, Shape};
use crate::capture::written::{self, Force, Lead};

/// A line that ends in such a comment was promoted by a person, so it is a rule whatever its form.
const PIN: &str = "throughline";

const MOST_CONTEXTS: usize = 16;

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
        // Deeper nesting than this says nothing more, and would make each block cost more.
        above.truncate(MOST_CONTEXTS);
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
    let governors = if is_pinned { Vec::new() } else { governors(above) };
    let whole = || Vec::from_iter(Some(0..text.len()));
    let spans = if is_pinned {
        whole()
    } else {
        let least = least_force(block, text, &governors);
        let directives = written::directives(text, least.max(Force::Implied));
        let is_rule = least == Force::None || !directives.is_empty();
        if block.shape == Shape::Item && is_rule && written::fits_a_rule(text) {
            whole()
        } else {
            directives
        }
    };

    let heading = above.iter().rfind(|context| matches!(context.rank, Rank::Heading(_)));
    let (mut line, mut counted) = (block.line, 0);
    let mut rules = Vec::new();
    for span in spans {
        line += text[counted..span.start].matches('\n').count();
        counted = span.start;
        let wording = with_leads(block, &squeeze(&text[span.clone()]), &governors);
        if written::fits_a_rule(&wording) && (is_pinned || !written::only_introduces(&wording)) {
            rules.push(Instruction {
                text: wording,
                line,
                heading: heading.map(|context| context.text.clone()),
                comment: block.comment.filter(|_| span.end == text.len()).map(str::to_owned),
            });
        }
    }
    rules
}

/// The contexts that bear on a block, nearest first. A title speaks only for what is directly under it.
fn governors(above: &[Context]) -> Vec<&Context> {
    let has_sections = above.iter().any(|context| matches!(context.rank, Rank::Heading(2..)));
    let redeemed = above.iter().rposition(|context| context.lead == Lead::Redeems).unwrap_or(0);
    let is_title = |context: &Context| {
        has_sections && context.rank == Rank::Heading(1) && context.text.contains(' ')
    };
    above[redeemed..]
        .iter()
        .rev()
        .filter(|context| context.lead != Lead::Neutral && !is_title(context))
        .collect()
}

/// How plainly a block must be worded to count as a rule where it stands.
fn least_force(block: &Block, text: &str, governors: &[&Context]) -> Force {
    let nearest = governors.first();
    let lead = nearest.map_or(Lead::Neutral, |context| context.lead);
    let is_introduced = nearest.is_some_and(|context| matches!(context.rank, Rank::Depth(_)));
    match (block.shape, lead) {
        (Shape::Item, Lead::Forbids | Lead::Redeems) => Force::None,
        (Shape::Item, Lead::Completes) if is_introduced => Force::None,
        (Shape::Item, _) if !written::fits_a_rule(text) => Force::Order,
        (Shape::Item, _) if written::is_entry(text) => Force::Demand,
        (Shape::Item, Lead::Completes | Lead::Prescribes) => Force::None,
        (_, Lead::Describes) => Force::Order,
        (Shape::Item, Lead::Neutral) => Force::Implied,
        _ => Force::Custom,
    }
}

/// `own` after each lead without which it would mean something else.
fn with_leads(block: &Block, own: &str, governors: &[&Context]) -> String {
    let is_needed = |context: &&&Context| match context.lead {
        Lead::Forbids => !written::forbids(own),
        Lead::Completes => block.shape == Shape::Item,
        _ => false,
    };
    governors
        .iter()
        .filter(is_needed)
        .fold(own.to_owned(), |text, context| format!("{} {text}", with_colon(&context.text)))
}

fn with_colon(lead: &str) -> String {
    let has_colon = lead.trim_end_matches(['*', '_']).ends_with([':', '：', '…', '.']);
    format!("{lead}{}", if has_colon { "" } else { ":" })
}
