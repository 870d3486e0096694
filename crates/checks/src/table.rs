//! The tables that `build.rs` compiles from files of `names<TAB>fact<TAB>values` rows.

use std::borrow::Cow;

/// Its rows, sorted by name.
pub(crate) struct Table(&'static [Row]);

/// The checks that stop an act, by the words for it.
pub(crate) static ACTS: Table = include!(concat!(env!("OUT_DIR"), "/acts.rs"));
/// What is known of command-line programs.
pub(crate) static PROGRAMS: Table = include!(concat!(env!("OUT_DIR"), "/programs.rs"));
/// What is known of file types and source code.
pub(crate) static SOURCES: Table = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

static TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/tables.txt"));

/// A part of [`TEXT`]. A `&str` in a static would cost a relocation at every start of the process.
#[derive(Clone, Copy, Debug)]
struct Span(u32, u32);

impl Span {
    fn text(self) -> &'static str {
        &TEXT[self.0 as usize..self.1 as usize]
    }
}

#[derive(Clone, Copy, Debug)]
struct Row {
    name: Span,
    fact: Span,
    values: Span,
}

/// The rows about one name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts(Cow<'static, [Row]>);

impl Table {
    pub(crate) fn about(&self, name: &str) -> Facts {
        let rest = &self.0[self.0.partition_point(|row| row.name.text() < name)..];
        Facts(rest[..rest.iter().take_while(|row| row.name.text() == name).count()].into())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.chunk_by(|a, b| a.name.text() == b.name.text()).map(|rows| rows[0].name.text())
    }
}

impl Facts {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the facts of a subcommand, which come before those of its program.
    pub(crate) fn refine(&mut self, narrower: Self) {
        self.0 = [&*narrower.0, &*self.0].concat().into();
    }

    /// Each fact, with its values as they are written.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.iter().map(|row| (row.fact.text(), row.values.text()))
    }

    /// Whether they are those of a program that does nothing but handle files or text.
    pub(crate) fn handles_files(&self) -> bool {
        let facts = ["reads", "prints", "writes", "alters", "deletes", "copies", "moves"];
        facts.into_iter().any(|fact| self.has(fact))
    }

    fn rows(&self, fact: &'static str) -> impl Iterator<Item = Row> {
        self.0.iter().copied().filter(move |row| row.fact.text() == fact)
    }

    pub(crate) fn has(&self, fact: &'static str) -> bool {
        self.rows(fact).next().is_some()
    }

    pub(crate) fn values(&self, fact: &'static str) -> impl Iterator<Item = &'static str> {
        self.rows(fact).flat_map(|row| row.values.text().split_ascii_whitespace())
    }

    pub(crate) fn lists(&self, fact: &'static str, value: &str) -> bool {
        // Searching a long row is much quicker than splitting it, and most words are in none.
        let mut rows = self.rows(fact).map(|row| row.values.text()).filter(|it| it.contains(value));
        rows.any(|values| values.split_ascii_whitespace().any(|listed| listed == value))
    }
}
