//! Reads the rules out of an instruction file: AGENTS.md, CLAUDE.md, Cursor and Copilot rules.

mod blocks;
mod exceptions;
mod frontmatter;
mod location;
mod outline;
mod setting;

use throughline_base::text::normalize;

pub(crate) use exceptions::without_exceptions;
pub use location::{FILE_NAMES, HOST_PLACES, folder_of, is_instruction_file, shadowing_file};

/// What an instruction file says, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InstructionFile {
    /// The paths that its rules govern, as globs from the root. Empty for the whole project.
    pub globs: Vec<String>,
    pub rules: Vec<Instruction>,
    /// The files that it includes with `@path`. Those outside the checkout are left out.
    pub imports: Vec<Import>,
}

/// One rule of an instruction file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The file's words on one line. An item that would mean something else alone follows the
    /// words that lead to it: `Never: commit to main`.
    pub text: String,
    /// Where it starts, counting from 1.
    pub line: usize,
    /// The nearest heading above it.
    pub heading: Option<String>,
    /// The inside of an HTML comment that ends its last line, trimmed.
    pub comment: Option<String>,
    /// The paths that its section names, as globs from the root. With none, it has its file's.
    pub globs: Vec<String>,
    /// It holds only in circumstances that no check can tell, so it gets none.
    pub is_advice: bool,
}

/// An `@path` in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// From the root, with `/` between its parts. The file need not exist.
    pub path: String,
    pub line: usize,
}

/// Reads `markdown`, the contents of the file at `path` from the root of the checkout.
pub fn parse(path: &str, markdown: &str) -> InstructionFile {
    let markdown = blocks::tags_as_headings(&normalize(markdown.trim_start_matches('\u{feff}')));
    let front = frontmatter::read(&markdown);
    // Such a file is loaded when the user names it, or when the agent picks it by its description.
    let is_on_request =
        location::needs_frontmatter(path) && !front.applies_always && front.globs.is_empty();
    if is_on_request && !front.has_description {
        return InstructionFile::default();
    }
    let blocks = blocks::read(&markdown, front.body_start);
    let globs = location::scope(path, &front.globs);
    let mut rules = outline::rules(&blocks, !globs.is_empty());
    for rule in &mut rules {
        rule.is_advice |= is_on_request;
        if !rule.globs.is_empty() {
            rule.globs = location::scope(path, &rule.globs);
        }
    }
    let mentions = blocks.iter().flat_map(|block| &block.mentions);
    let imports = mentions.filter_map(|(target, line)| {
        Some(Import { path: location::resolve(path, target)?, line: *line })
    });
    InstructionFile { globs, imports: imports.collect(), rules }
}
