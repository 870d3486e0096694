//! Compiles `data/secrets/` into tables and one automaton of triggers, so that a hook builds none.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use daachorse::DoubleArrayAhoCorasick;

/// The lists of `words.txt` whose words may label a secret.
const LABELS: [&str; 5] = ["passwords", "short_passwords", "tokens", "keys", "cookies"];
const VALUE: &str = r#"(?:\\?"([^"\n\\]+)\\?"|'([^'\n]+)'|([^\s"'`\\-][^\s"'`\\]*))"#;
const ARGUMENTS: &str = r"(?:[^\n|;&`]|\\\n)*?";

#[derive(Default)]
struct Trigger {
    is_prefix: bool,
    is_label: bool,
    is_talk: bool,
    shapes: Vec<usize>,
}

type Triggers = BTreeMap<String, Trigger>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data/secrets");
    let output = PathBuf::from(env::var("OUT_DIR")?);
    let mut triggers = Triggers::new();
    fs::write(output.join("shapes.rs"), shapes(&mut triggers)?)?;
    fs::write(output.join("words.rs"), words(&mut triggers)?)?;
    let mut table = String::new();
    for Trigger { is_prefix, is_label, is_talk, shapes } in triggers.values() {
        let roles = format!("is_prefix: {is_prefix}, is_label: {is_label}, is_talk: {is_talk}");
        writeln!(table, "Trigger {{ {roles}, shapes: &{shapes:?} }},")?;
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
        let [openings, signs, kind, source, _example] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            return Err(format!("this row does not have five cells: {row}").into());
        };
        for opening in openings.split('|') {
            triggers.entry(opening.to_owned()).or_default().shapes.push(index);
        }
        let kind = kind[..1].to_uppercase() + &kind[1..];
        let anchor = if kind == "Around" { "" } else { "^" };
        let source = source.replace("{value}", VALUE).replace("{arguments}", ARGUMENTS);
        let (signs, source) = (Vec::from_iter(signs.split('|')), format!("{anchor}(?:{source})"));
        writeln!(code, "Shape::new(Kind::{kind}, &{signs:?}, {source:?}),")?;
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
            words.extend(line.split(' ').map(|word| word.replace('␣', " ")));
        }
    }
    let mut code = String::new();
    for (name, words) in lists {
        let role: Option<fn(&mut Trigger)> = match name.as_str() {
            "prefixes" => Some(|trigger| trigger.is_prefix = true),
            "signing_in" => Some(|trigger| trigger.is_talk = true),
            name if LABELS.contains(&name) => Some(|trigger| trigger.is_label = true),
            _ => None,
        };
        if let Some(give) = role {
            words.iter().for_each(|word| give(triggers.entry(word.clone()).or_default()));
        }
        if ["prefixes", "signing_in"].contains(&name.as_str()) {
            continue;
        }
        let (name, words) = (name.to_uppercase(), Vec::from_iter(words));
        writeln!(code, "pub(super) static {name}: Words = Words(&{words:?});")?;
    }
    Ok(code)
}
