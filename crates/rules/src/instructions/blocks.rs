//! Flattens Markdown into headings, paragraphs and list items. Code and tables are dropped.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use throughline_base::text::squeeze;
use throughline_language::list::sections::HTML;

/// Below the level of any heading.
const FOLD_LEVEL: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Heading(usize),
    Paragraph,
    /// The first paragraph of a list item.
    Item,
    /// Code or a table, whose text is not kept.
    Exhibit,
}

pub(super) struct Block<'a> {
    pub(super) shape: Shape,
    /// The number of list items that it is in.
    pub(super) depth: usize,
    pub(super) line: usize,
    /// It stands in a block quotation that is not marked as an alert.
    pub(super) is_quoted: bool,
    source: &'a str,
    pub(super) comment: Option<&'a str>,
    /// Whether it has a word outside its links, as an entry in a table of contents has not.
    pub(super) has_prose: bool,
    /// The target and line of each `@path`.
    pub(super) mentions: Vec<(&'a str, usize)>,
}

impl Block<'_> {
    /// Its source, line for line, without the indentation and the marks of a block quotation.
    pub(super) fn text(&self) -> String {
        let lines =
            self.source.lines().map(|line| squeeze(line.trim_start_matches([' ', '\t', '>'])));
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// Makes headings of tags such as `<rules>`, after which Markdown would take all lines for HTML.
pub(super) fn tags_as_headings(markdown: &str) -> String {
    let heading = |line: &str| {
        let tag = line.trim_end().strip_prefix('<')?.strip_suffix('>')?;
        let name = tag.trim_start_matches('/').split(' ').next()?;
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let title = if tag.starts_with('/') { "" } else { tag };
        (is_name && !tag.contains('<') && !HTML.has_in_any_case(name))
            .then(|| format!("###### {}\n", title.replace('_', " ")))
    };
    markdown.split_inclusive('\n').map(|line| heading(line).unwrap_or(line.to_owned())).collect()
}

pub(super) fn read(markdown: &str, body_start: usize) -> Vec<Block<'_>> {
    let body = &markdown[body_start..];
    let line = 1 + markdown[..body_start].matches('\n').count();
    let mut reader = Reader {
        body,
        blocks: Vec::new(),
        open: None,
        shape: Shape::Paragraph,
        depth: 0,
        links: 0,
        quotations: 0,
        cursor: (0, line),
    };
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM
        | Options::ENABLE_STRIKETHROUGH;
    for (event, span) in Parser::new_ext(body, options).into_offset_iter() {
        reader.take(&event, span);
    }
    reader.blocks
}

struct Reader<'a> {
    body: &'a str,
    blocks: Vec<Block<'a>>,
    /// The offset of the last block, while more of it may follow.
    open: Option<usize>,
    /// Of the next block.
    shape: Shape,
    depth: usize,
    /// The number of links, images and struck-out stretches that the reader is in.
    links: usize,
    quotations: usize,
    /// An offset and its line, from which the next line is counted.
    cursor: (usize, usize),
}

impl<'a> Reader<'a> {
    fn take(&mut self, event: &Event, span: Range<usize>) {
        match event {
            Event::End(TagEnd::CodeBlock | TagEnd::Table) => self.close(Shape::Paragraph),
            _ if self.shape == Shape::Exhibit => {}
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_)) => {
                self.close(Shape::Exhibit);
                self.extend(span.start..span.start);
            }
            Event::Start(Tag::Heading { level, .. }) => self.close(Shape::Heading(*level as usize)),
            Event::Start(Tag::BlockQuote(None)) => self.quotations += 1,
            Event::End(TagEnd::BlockQuote(None)) => self.quotations -= 1,
            Event::Start(Tag::Item) => {
                self.close(Shape::Item);
                self.depth += 1;
            }
            Event::End(TagEnd::Item) => {
                self.close(Shape::Paragraph);
                self.depth -= 1;
            }
            Event::Start(Tag::Paragraph) if self.open.is_some() => self.close(Shape::Paragraph),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => self.close(Shape::Paragraph),
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Strikethrough) => {
                self.links += 1;
                self.extend(span);
            }
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::Strikethrough) => self.links -= 1,
            Event::Html(_) => self.fold(span),
            Event::InlineHtml(html) if html.starts_with("<!--") => self.comment(span),
            Event::Text(_) if self.links == 0 => self.prose(span),
            Event::Code(_) if self.links == 0 => self.extend(span).has_prose = true,
            Event::Start(Tag::Emphasis | Tag::Strong) | Event::InlineHtml(_) => {
                self.extend(span);
            }
            _ => {}
        }
    }

    fn close(&mut self, next: Shape) {
        self.open = None;
        self.shape = next;
    }

    /// Stretches the open block over `span`, or opens one there.
    fn extend(&mut self, span: Range<usize>) -> &mut Block<'a> {
        if self.open.is_none() {
            let (shape, depth, line) = (self.shape, self.depth, self.line_at(span.start));
            self.blocks.push(Block {
                shape,
                depth,
                line,
                is_quoted: self.quotations > 0,
                source: "",
                comment: None,
                has_prose: false,
                mentions: Vec::new(),
            });
        }
        let start = *self.open.get_or_insert(span.start);
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        block.source = &self.body[start..span.end.max(start + block.source.len())];
        block
    }

    /// The summary of a `<details>` element is a heading, and its end an empty one.
    fn fold(&mut self, span: Range<usize>) {
        let html = &self.body[span.clone()];
        let summary = html.split_once("<summary>").map(|(_, rest)| {
            let start = span.end - rest.len();
            start..start + rest.find("</summary>").unwrap_or(rest.len())
        });
        if let Some(title) = summary.or(html.contains("</details>").then_some(span.end..span.end)) {
            self.close(Shape::Heading(FOLD_LEVEL));
            self.extend(title);
            self.close(Shape::Paragraph);
        }
    }

    /// A comment that ends a line ends the block as well, so that it stays with its own rule.
    fn comment(&mut self, span: Range<usize>) {
        let after = self.body[span.end..].trim_start_matches([' ', '\t']);
        if (after.is_empty() || after.starts_with('\n'))
            && self.open.is_some()
            && let Some(block) = self.blocks.last_mut()
        {
            block.comment =
                Some(self.body[span].trim_start_matches("<!--").trim_end_matches("-->").trim());
            self.close(Shape::Paragraph);
        }
    }

    fn prose(&mut self, span: Range<usize>) {
        let body = self.body;
        self.extend(span.clone()).has_prose |= body[span.clone()].contains(char::is_alphabetic);
        for (offset, _) in body[span.clone()].match_indices('@') {
            let at = span.start + offset;
            if body[..at].chars().next_back().is_none_or(char::is_whitespace)
                && let Some(target) = import_target(&body[at + 1..])
            {
                let line = self.line_at(at);
                self.extend(span.clone()).mentions.push((target, line));
            }
        }
    }

    fn line_at(&mut self, offset: usize) -> usize {
        let (from, line) = self.cursor;
        let to = offset.max(from);
        self.cursor = (to, line + self.body[from..to].matches('\n').count());
        self.cursor.1
    }
}

/// The path at the start of `text`, if it names a text document and not a package, a person or code.
fn import_target(text: &str) -> Option<&str> {
    let word = text.split(|c: char| c.is_whitespace() || c == '#').next()?;
    let path = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
    let name = path.rsplit('/').next()?;
    let is_document = match name.rsplit_once('.') {
        Some((_, extension)) => ["md", "mdc", "mdx", "markdown", "txt"]
            .iter()
            .any(|e| extension.eq_ignore_ascii_case(e)),
        None => !name.is_empty() && name.bytes().all(|letter| letter.is_ascii_uppercase()),
    };
    is_document.then_some(path)
}
