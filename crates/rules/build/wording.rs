//! Compiles each list of `data/wording` into a `match`, which costs nothing until it is used.

use std::cmp::Reverse;
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::notation::{lines, spellings};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DATA: &str = "data/wording";

/// Gives the text of all the lists, on which the keys of a rule also depend.
pub(crate) fn generate(out_dir: &Path) -> Result<String> {
    println!("cargo::rerun-if-changed={DATA}");
    let mut all = String::new();
    for name in ["dates", "places", "grammar"] {
        let text = fs::read_to_string(format!("{DATA}/{name}.txt"))?;
        let lines: Vec<_> = lines(&text).collect();
        let mut source = String::new();
        for list in lines.chunk_by(|_, next| !next.starts_with('[')) {
            write_list(&mut source, list[0].trim_matches(['[', ']']), &list[1..].join(" "))?;
        }
        fs::write(out_dir.join(format!("{name}.rs")), source)?;
        all.push_str(&text);
    }
    Ok(all)
}

fn write_list(source: &mut String, name: &str, entries: &str) -> Result<()> {
    let mut phrases = Vec::new();
    for (number, synonyms) in entries.split_whitespace().enumerate() {
        phrases.extend(synonyms.split('=').flat_map(spellings).map(|phrase| (phrase, number)));
    }
    phrases.sort_by_key(|(phrase, _)| Reverse(phrase.matches('_').count()));

    let entries = entries.split_whitespace().collect::<Vec<_>>().join(",").replace('_', " ");
    let name = name.to_uppercase().replace(' ', "_");
    writeln!(
        source,
        "pub(crate) const {name}: List = List::new({entries:?}, |words| match words {{"
    )?;
    for (phrase, number) in phrases {
        let pattern: String = phrase.split('_').map(|word| format!("{word:?}, ")).collect();
        writeln!(source, "[{pattern}rest @ ..] => Some(({number}, rest)),")?;
    }
    Ok(writeln!(source, "_ => None }});")?)
}
