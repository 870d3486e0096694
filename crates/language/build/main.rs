//! Compiles the files under `data/` into static tables. `data/README.md` describes their notation.

mod forms;
mod grammar;
#[allow(unreachable_pub)]
#[path = "../src/key.rs"]
mod key;
mod lexicon;
mod lists;
mod notation;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use notation::Folder;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const DATA: &str = "data";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={DATA}");
    let folders = Folder::all(Path::new(DATA))?;
    let graph = fs::read_to_string(Path::new(DATA).join("graph.txt"))?;
    let common = fs::read_to_string(Path::new(DATA).join("common.grammar"))?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    for (name, code) in [
        ("grammars.rs", grammar::code(&folders, &common)?),
        ("languages.rs", forms::code(&folders)?),
        ("lexicon.rs", lexicon::code(&folders, &graph)?),
        ("lists.rs", lists::code(&folders)?),
    ] {
        fs::write(out_dir.join(name), code)?;
    }
    Ok(())
}

/// The code of a `Table`.
fn table<K: AsRef<[u8]>>(entries: BTreeMap<K, usize>) -> Result<String> {
    let map = fst::Map::from_iter(entries.into_iter().map(|(key, number)| (key, number as u64)))?;
    Ok(format!("Table(b\"{}\")", map.as_fst().as_bytes().escape_ascii()))
}

/// The code of a `Cues`. The compiler then checks the names.
fn cues(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let members = names.into_iter().map(|name| format!("{} as u8,", variant("Cue", name.as_ref())));
    format!("Cues(Set::of(&[{}]))", String::from_iter(members))
}

/// `Cue::DropsNext` for `drops-next`.
fn variant(enumeration: &str, name: &str) -> String {
    let capitalized = |word: &str| {
        let (first, rest) = word.split_at_checked(1).unwrap_or_default();
        first.to_uppercase() + rest
    };
    format!("{enumeration}::{}", name.split('-').map(capitalized).collect::<String>())
}
