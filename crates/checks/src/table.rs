//! Data files of `names<TAB>fact<TAB>values` rows, indexed when they are first asked.

use std::collections::HashMap;
use std::sync::OnceLock;

pub(crate) struct Table {
    text: &'static str,
    index: OnceLock<HashMap<&'static str, Facts>>,
}

/// What is known of command-line programs.
pub(crate) static PROGRAMS: Table = Table::new(include_str!("../data/programs.tsv"));
/// What is known of file types and source code.
pub(crate) static SOURCES: Table = Table::new(include_str!("../data/sources.tsv"));

#[derive(Clone, Copy, Debug)]
struct Row {
    fact: &'static str,
    values: &'static str,
}

impl Row {
    fn values(self) -> impl Iterator<Item = &'static str> {
        self.values.split_ascii_whitespace()
    }
}

/// The rows about one name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts(Vec<Row>);

impl Table {
    const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    pub(crate) fn about(&self, name: &str) -> Facts {
        self.index.get_or_init(|| index(self.text)).get(name).cloned().unwrap_or_default()
    }
}

fn index(text: &'static str) -> HashMap<&'static str, Facts> {
    let mut index = HashMap::<_, Facts>::with_capacity(text.len() / 24);
    for (names, rest) in text.lines().filter_map(|line| line.split_once('\t')) {
        let (fact, values) = rest.split_once('\t').unwrap_or((rest, ""));
        for name in names.split(',') {
            index.entry(name).or_default().0.push(Row { fact, values });
        }
    }
    index
}

impl Facts {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the facts of a subcommand, which come before those of its program.
    pub(crate) fn refine(&mut self, narrower: Self) {
        self.0.splice(0..0, narrower.0);
    }

    fn rows(&self, fact: &'static str) -> impl Iterator<Item = Row> {
        self.0.iter().copied().filter(move |row| row.fact == fact)
    }

    pub(crate) fn has(&self, fact: &'static str) -> bool {
        self.rows(fact).next().is_some()
    }

    pub(crate) fn values(&self, fact: &'static str) -> impl Iterator<Item = &'static str> {
        self.rows(fact).flat_map(Row::values)
    }

    pub(crate) fn lists(&self, fact: &'static str, value: &str) -> bool {
        self.values(fact).any(|listed| listed == value)
    }
}
