//! Compiles `data/secrets/` into tables and one automaton of triggers, so that a hook builds none.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use daachorse::DoubleArrayAhoCorasick;

/// The lists of `words.txt` whose words may label a secret or stand near one.
const LABELS: [&str; 6] =
    ["signing_in", "passwords", "short_passwords", "tokens", "keys", "cookies"];
const VALUE: &str = r#"(?:\\?"([^"\n\\]+)\\?"|'([^'\n]+)'|([^\s"'`\\-][^\s"'`\\]*))"#;
const ARGUMENTS: &str = r"(?:[^\n|;&`]|\\\n)*?";

/// For each trigger, whether it is a label, and the rows of `shapes.tsv` that it sets off.
type Triggers = BTreeMap<String, (bool, Vec<usize>)>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data/secrets");
    let output = PathBuf::from(env::var("OUT_DIR")?);
    let mut triggers = Triggers::new();
    fs::write(output.join("shapes.rs"), shapes(&mut triggers)?)?;
    fs::write(output.join("words.rs"), words(&mut triggers)?)?;
    let mut table = String::new();
    for (is_label, shapes) in triggers.values() {
        writeln!(table, "Trigger {{ is_label: {is_label}, shapes: &{shapes:?} }},")?;
    }
    fs::write(output.join("triggers.rs"), format!("&[{table}]"))?;
    let automaton =
        DoubleArrayAhoCorasick::<u16>::new(triggers.keys()).map_err(|error| error.to_string())?;
    Ok(fs::write(output.join("triggers.bin"), automaton.serialize())?)
}

fn lines(name: &str) -> Result<Vec<String>> {
    let text = fs::read_to_string(format!("data/secrets/{name}"))?;
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(lines.map(str::to_owned).collect())
}

fn shapes(triggers: &mut Triggers) -> Result<String> {
    let (rows, mut code) = (lines("shapes.tsv")?, String::new());
    for (index, row) in rows.iter().enumerate() {
        let [openings, kind, source, _example] = row.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("this row does not have four cells: {row}").into());
        };
        for opening in openings.split('|') {
            triggers.entry(opening.to_owned()).or_default().1.push(index);
        }
        let kind = kind[..1].to_uppercase() + &kind[1..];
        let anchor = if kind == "Around" { "" } else { "^" };
        let source = source.replace("{value}", VALUE).replace("{arguments}", ARGUMENTS);
        writeln!(code, "Shape::new(Kind::{kind}, {:?}),", format!("{anchor}(?:{source})"))?;
    }
    Ok(format!("pub(super) static SHAPES: [Shape; {}] = [{code}];", rows.len()))
}

fn words(triggers: &mut Triggers) -> Result<String> {
    let mut lists: Vec<(String, BTreeSet<String>)> = Vec::new();
    for line in lines("words.txt")? {
        if let Some(name) = line.strip_prefix('[') {
            lists.push((name.trim_end_matches(']').to_owned(), BTreeSet::new()));
        } else {
            let (_, words) = lists.last_mut().ok_or("words come before the name of a list")?;
            words.extend(line.split(' ').map(|word| word.replace('_', " ")));
        }
    }
    let mut code = String::new();
    for (name, words) in lists {
        if LABELS.contains(&name.as_str()) {
            for word in &words {
                triggers.entry(word.clone()).or_default().0 = true;
            }
        }
        let (name, words) = (name.to_uppercase(), Vec::from_iter(words));
        writeln!(code, "pub(super) static {name}: Words = Words(&{words:?});")?;
    }
    Ok(code)
}
