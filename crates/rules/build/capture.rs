//! Compiles each folder of `data/capture` into static tables, so that a hook parses no word list.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DATA: &str = "data/capture";

pub(crate) fn generate(out_dir: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={DATA}");
    let mut folders = Vec::new();
    for entry in fs::read_dir(DATA)? {
        folders.push(entry?.path());
    }
    folders.retain(|folder| folder.is_dir());
    folders.sort();

    let mut source = String::from("&[\n");
    for folder in &folders {
        write_language(&mut source, folder)?;
    }
    source.push_str("]\n");
    Ok(fs::write(out_dir.join("languages.rs"), source)?)
}

fn write_language(source: &mut String, folder: &Path) -> Result<()> {
    let code = folder.file_name().unwrap_or_default().to_string_lossy();
    let WordList { script, phrases, .. } = WordList::read(&folder.join("words.txt"))?;
    // A new language has no model until `cargo xtask train` has run, which needs this build.
    let weights = if folder.join("model.bin").exists() {
        format!(
            "include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{DATA}/{code}/model.bin\"))"
        )
    } else {
        "&[]".to_owned()
    };
    writeln!(
        source,
        "Language {{ code: {code:?}, script: {script:?}, model: Model::new({weights}),"
    )?;
    phrases.write(source)?;
    Ok(writeln!(source, "}},")?)
}

#[derive(Default)]
struct WordList {
    script: Option<(char, char)>,
    spaces_are_optional: bool,
    phrases: Trie,
}

impl WordList {
    fn read(path: &Path) -> Result<Self> {
        let text =
            fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let mut list = Self::default();
        let mut cues = Vec::new();
        for (index, line) in text.lines().map(str::trim).enumerate() {
            list.read_line(line, &mut cues)
                .map_err(|cause| format!("{}:{}: {cause}", path.display(), index + 1))?;
        }
        Ok(list)
    }

    fn read_line<'a>(&mut self, line: &'a str, cues: &mut Vec<&'a str>) -> Result<()> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        if let Some(names) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            *cues = names.split_whitespace().collect();
        } else if let Some(range) = line.strip_prefix("script = ") {
            let (first, last) = range.split_once('-').ok_or("expected a range such as `가-힣`")?;
            self.script = Some((first.parse()?, last.parse()?));
        } else if line == "spaces = optional" {
            self.spaces_are_optional = true;
        } else if cues.is_empty() {
            return Err("expected a `[Cue]` heading before the first phrase".into());
        } else {
            for phrase in line.split(',').map(str::trim).filter(|phrase| !phrase.is_empty()) {
                for spelling in self.spellings(phrase)? {
                    self.phrases.insert(&spelling, cues);
                }
            }
        }
        Ok(())
    }

    /// Each way to write `phrase`, with a space at either end unless `*` leaves that end open.
    fn spellings(&self, phrase: &str) -> Result<Vec<String>> {
        if phrase != phrase.to_lowercase() {
            return Err(format!("`{phrase}` is not in lower case").into());
        }
        let gaps: &[&str] = if self.spaces_are_optional { &[" ", ""] } else { &[" "] };
        let mut spellings = vec![String::new()];
        for (index, word) in phrase.split_whitespace().enumerate() {
            let gaps = if index == 0 { &[" "] } else { gaps };
            let mut longer = Vec::new();
            for choice in word.split('|') {
                for gap in gaps {
                    longer.extend(spellings.iter().map(|start| format!("{start}{gap}{choice}")));
                }
            }
            spellings = longer;
        }
        Ok(spellings
            .iter()
            .map(|text| format!("{text} ").replace(" *", "").replace("* ", ""))
            .collect())
    }
}

#[derive(Default)]
struct Trie {
    cues: BTreeSet<String>,
    children: BTreeMap<char, Trie>,
}

impl Trie {
    fn insert(&mut self, spelling: &str, cues: &[&str]) {
        let node =
            spelling.chars().fold(self, |node, letter| node.children.entry(letter).or_default());
        node.cues.extend(cues.iter().map(|cue| format!("Cue::{cue}")));
    }

    /// Writes the nodes breadth first, so that each node's children are one sorted run.
    fn write(&self, source: &mut String) -> Result<()> {
        let none = BTreeSet::new();
        let mut sets = vec![&none];
        let mut queue = VecDeque::from([(' ', self)]);
        let mut first_child = 1;
        writeln!(source, "lexicon: Lexicon {{ nodes: &[")?;
        while let Some((letter, node)) = queue.pop_front() {
            let set = sets.iter().position(|set| **set == node.cues).unwrap_or_else(|| {
                sets.push(&node.cues);
                sets.len() - 1
            });
            let children = node.children.len();
            writeln!(source, "Node({letter:?}, {first_child}, {children}, {set}),")?;
            first_child += children;
            queue.extend(node.children.iter().map(|(letter, child)| (*letter, child)));
        }
        writeln!(source, "], cue_sets: &[")?;
        for set in sets {
            writeln!(
                source,
                "Cues::of(&[{}]),",
                Vec::from_iter(set.iter().map(String::as_str)).join(", ")
            )?;
        }
        Ok(writeln!(source, "] }},")?)
    }
}
