//! Picks the rules out of a file's blocks, in the light of the headings and lines that lead to them.

use throughline_base::text::squeeze;

use super::Instruction;
use super::blocks::{Block, Shape};
use super::exceptions::{exceptions_to, followed_by, is_ban, with_exceptions, without_exceptions};
use super::setting::{self, Setting};
use crate::capture::written::{self, Force, Lead};

/// A line that ends in such a comment was promoted by a person, so it is a rule whatever its form.
const PIN: &str = "throughline";

const MOST_CONTEXTS: usize = 16;
/// A longer condition is not repeated before each of its rules.
const CONDITION_BYTES: usize = 120;

/// A heading, or a line that introduces a list.
struct Context {
    /// Blocks of a greater rank are under it.
    rank: Rank,
    text: String,
    lead: Lead,
    setting: Setting,
    /// What a paragraph of its section has added to that.
    note: Setting,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Heading(usize),
    Depth(usize),
}

/// In a file that `is_local` to some paths, a permission is a rule too: it overrules a wider file.
pub(super) fn rules(blocks: &[Block], is_local: bool) -> Vec<Instruction> {
    let blocks: Vec<&Block> = blocks.iter().filter(|block| block.shape != Shape::Exhibit).collect();
    let mut rules = Vec::new();
    let mut above: Vec<Context> = Vec::new();
    let mut joined = vec![false; blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        let rank = match block.shape {
            Shape::Heading(level) => Rank::Heading(level),
            _ => Rank::Depth(block.depth),
        };
        // Deeper nesting than this says nothing more, and would make each block cost more.
        above.truncate(MOST_CONTEXTS);
        above.truncate(above.partition_point(|context| context.rank < rank));
        let mut text = block.text();
        if matches!(rank, Rank::Heading(_)) {
            let is_title = index == 0 && rank == Rank::Heading(1);
            let setting = if is_title { Setting::of_title(&text) } else { Setting::of(&text) };
            // A note under the title speaks for the whole file only if it has no rules of its own.
            if let Some(title) = above.first_mut().filter(|it| it.rank == Rank::Heading(1))
                && blocks[index - 1].depth > 0
            {
                title.note = Setting::Anywhere;
            }
            if !text.is_empty() {
                above.push(Context::new(rank, &text, setting));
            }
            continue;
        } else if joined[index] {
            continue;
        }
        let has_items = blocks.get(index + 1).is_some_and(|next| next.depth > block.depth);
        let last = written::last_sentence(&text).to_owned();
        let is_lead = has_items && is_lead(&text);
        if is_lead {
            text.truncate(text.len() - last.len());
        } else if block.comment.is_none() && is_ban(&text) {
            for later in exceptions_to(&blocks[index..]) {
                joined[index + later] = true;
                text = followed_by(&text, &blocks[index + later].text());
            }
        }
        let introduced =
            setting_from(index.checked_sub(1).map(|before| blocks[before]), block, &text);
        rules.extend(rules_of(block, &text, &above, &introduced, is_local));
        let note = Setting::of_section_note(&text);
        let names_places = matches!(note, Setting::Places(_));
        if let (Some(section), 0) = (above.last_mut(), block.depth) {
            section.note = note.max(section.note.clone());
        }
        if is_lead {
            above.push(Context::new(rank, &last, Setting::of(&last)));
        } else if has_items && !names_places && is_a_condition(&last, &text) {
            // It is a rule or a remark in itself, and still says when its items hold.
            above.push(Context::new(rank, "", Setting::Conditional));
        }
    }
    rules
}

impl Context {
    fn new(rank: Rank, text: &str, setting: Setting) -> Self {
        let text = if written::fits_a_rule(text) { text } else { "" };
        let lead = if text.is_empty() { Lead::Neutral } else { Lead::of(text) };
        // A ban that names a place already says in its own words where it holds.
        let is_own_place = lead == Lead::Forbids && matches!(setting, Setting::Places(_));
        let setting = if is_own_place { Setting::Anywhere } else { setting };
        Self { rank, text: squeeze(text), lead, setting, note: Setting::Anywhere }
    }
}

/// What a quotation, or the colon at the end of the paragraph before, makes of a block.
fn setting_from(before: Option<&Block>, block: &Block, text: &str) -> Setting {
    let lead = before.filter(|it| it.shape == Shape::Paragraph && it.depth == block.depth);
    let lead = lead.map(Block::text).filter(|it| it.trim_end_matches(['*', '_']).ends_with(':'));
    let introduced = lead.map_or(Setting::Anywhere, |it| Setting::of(written::last_sentence(&it)));
    let is_exhibit = block.is_quoted && !setting::is_stressed(text);
    introduced.max(if is_exhibit { Setting::Conditional } else { Setting::Anywhere })
}

/// Whether the `last` sentence of a text sets a condition, and is no exception to a ban before it.
fn is_a_condition(last: &str, text: &str) -> bool {
    Setting::of(last) == Setting::Conditional && without_exceptions(text) == text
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

fn rules_of(
    block: &Block,
    text: &str,
    above: &[Context],
    introduced: &Setting,
    is_local: bool,
) -> Vec<Instruction> {
    let text = text.trim_end();
    if !block.has_prose || text.is_empty() {
        return Vec::new();
    }
    let is_pinned = block.comment.is_some_and(|comment| comment.starts_with(PIN));
    let governors = if is_pinned { Vec::new() } else { governors(above) };
    let settings =
        above.iter().flat_map(|context| [&context.setting, &context.note]).chain([introduced]);
    let settings: Vec<&Setting> = if is_pinned { Vec::new() } else { settings.collect() };
    let weakest = settings.iter().copied().max().unwrap_or(&Setting::Anywhere);
    if *weakest == Setting::Retired || (*weakest == Setting::Example && block.is_quoted) {
        return Vec::new();
    }
    let places = settings.iter().rev().find_map(|setting| match setting {
        Setting::Places(places) => Some(places.clone()),
        _ => None,
    });
    let is_permission =
        (is_local || places.is_some()) && (setting::permits(text) || setting::names_a_choice(text));
    let whole = || Vec::from_iter(Some(0..text.len()));
    let spans = if is_pinned {
        whole()
    } else {
        let least = least_force(block, text, &governors);
        let directives = written::directives(text, least.max(Force::Implied));
        let is_rule = least == Force::None || !directives.is_empty();
        let is_one =
            block.shape == Shape::Item && is_rule || is_permission && directives.is_empty();
        if is_one && written::fits_a_rule(text) {
            whole()
        } else {
            with_exceptions(text, directives)
        }
    };

    let heading = above.iter().rfind(|context| matches!(context.rank, Rank::Heading(_)));
    let (mut line, mut counted) = (block.line, 0);
    let mut rules = Vec::new();
    for span in spans {
        line += text[counted..span.start].matches('\n').count();
        counted = span.start;
        let own = squeeze(&text[span.clone()]);
        let is_labelled = !is_pinned && Setting::of_own_label(&own) == Setting::Conditional;
        let wording = if is_pinned { own } else { with_leads(block, &own, above, &governors) };
        if written::fits_a_rule(&wording) && (is_pinned || !written::only_introduces(&wording)) {
            rules.push(Instruction {
                text: wording,
                line,
                heading: heading.map(|context| context.text.clone()).filter(|it| !it.is_empty()),
                comment: if span.end == text.len() {
                    block.comment.map(str::to_owned)
                } else {
                    None
                },
                globs: places.clone().unwrap_or_default(),
                is_advice: is_labelled || *weakest >= Setting::Conditional,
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
fn with_leads(block: &Block, own: &str, above: &[Context], governors: &[&Context]) -> String {
    let is_needed = |context: &&Context| {
        let governs = governors.iter().any(|governor| std::ptr::eq(*governor, *context));
        match context.lead {
            _ if is_ban(own) && setting::adds_nothing(&context.text, own) => false,
            _ if context.setting == Setting::Conditional
                && (1..=CONDITION_BYTES).contains(&context.text.len()) =>
            {
                true
            }
            Lead::Forbids => governs && !written::forbids(own),
            // The rule's scope says what such a lead does.
            Lead::Completes if matches!(context.setting, Setting::Places(_)) => false,
            Lead::Completes => governs && block.shape == Shape::Item,
            _ => false,
        }
    };
    let leads = above.iter().rev().filter(is_needed);
    leads.fold(own.to_owned(), |text, context| format!("{} {text}", with_colon(&context.text)))
}

fn with_colon(lead: &str) -> String {
    let has_colon = lead.trim_end_matches(['*', '_']).ends_with([':', '：', '…', '.']);
    format!("{lead}{}", if has_colon { "" } else { ":" })
}
