//! Compiles the sections that say what a word means into one table for all languages.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use crate::notation::{Folder, Section, lines, spellings};
use crate::{Result, cues, key};

/// The kinds of section that other tables are made of.
const OTHER_KINDS: [&str; 4] = ["form", "list", "script", "spaces-optional"];

/// What the files say of a word and its synonyms.
#[derive(Clone, Default)]
struct Sense {
    /// The first of the synonyms to be listed, which stands for them all.
    head: String,
    kinds: BTreeSet<String>,
    topics: BTreeSet<usize>,
    families: BTreeSet<usize>,
    cues: BTreeSet<String>,
    subject: Option<usize>,
    language: Option<usize>,
    unit: Option<usize>,
    number: Option<usize>,
}

/// Numbers names in the order in which they first appear.
#[derive(Default)]
struct Names(Vec<String>);

impl Names {
    fn number(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|_| {
            self.0.push(name.to_owned());
            self.0.len() - 1
        })
    }

    fn find(&self, name: &str) -> Result<usize> {
        Ok(self.0.iter().position(|known| known == name).ok_or(format!("unknown name {name}"))?)
    }
}

#[derive(Default)]
struct Lexicon {
    topics: Names,
    neighbours: Vec<BTreeSet<usize>>,
    family_names: Names,
    /// Each family's topics, and whether its members exclude each other.
    families: Vec<(BTreeSet<usize>, bool)>,
    groups: Names,
    /// The group of each subject.
    subjects: Vec<usize>,
    languages: Names,
    units: Names,
    /// Each word's index in `senses`.
    words: BTreeMap<String, usize>,
    senses: Vec<Sense>,
    open_stems: BTreeSet<String>,
}

pub(crate) fn code(folders: &[Folder], graph: &str) -> Result<String> {
    let all = || folders.iter().flat_map(|folder| &folder.sections);
    let own = || all().filter(|section| !OTHER_KINDS.contains(&section.kind.as_str()));
    let mut lexicon = Lexicon::default();
    lexicon.read_graph(graph)?;
    for entry in own().flat_map(|section| &section.entries) {
        spellings(entry).iter().for_each(|synonyms| lexicon.unite(synonyms));
    }
    for section in own() {
        lexicon.read(section).map_err(|error| format!("{}: {error}", section.file.display()))?;
    }
    let texts = all().flat_map(|section| [&section.name].into_iter().chain(&section.entries));
    lexicon.render(texts.fold(key::hash(graph), |sum, text| key::chain(sum, key::hash(text))))
}

/// The key of a phrase, or the stem of a single word.
fn phrase_key(phrase: &str) -> u64 {
    phrase.split('_').map(key::stem).reduce(key::chain).unwrap_or_default()
}

impl Lexicon {
    fn read_graph(&mut self, text: &str) -> Result<()> {
        let edges: Vec<_> = lines(text).filter_map(|line| line.split_once(':')).collect();
        self.topics = Names(edges.iter().map(|(topic, _)| (*topic).to_owned()).collect());
        for (_, neighbours) in edges {
            self.neighbours.push(self.topic_set(neighbours)?);
        }
        Ok(())
    }

    fn topic_set(&self, names: &str) -> Result<BTreeSet<usize>> {
        names.split_whitespace().map(|name| self.topics.find(name)).collect()
    }

    fn sense_of(&mut self, spelled: &str) -> usize {
        let word = spelled.trim_end_matches('*');
        if word != spelled {
            self.open_stems.extend(word.rsplit('_').next().map(str::to_owned));
        }
        *self.words.entry(word.to_owned()).or_insert_with(|| {
            self.senses.push(Sense { head: word.to_owned(), ..Sense::default() });
            self.senses.len() - 1
        })
    }

    fn unite(&mut self, synonyms: &str) {
        let senses: Vec<_> = synonyms.split('=').map(|word| self.sense_of(word)).collect();
        if let [first, _, ..] = senses[..] {
            self.words.values_mut().filter(|sense| senses.contains(sense)).for_each(|s| *s = first);
        }
    }

    fn read(&mut self, section: &Section) -> Result<()> {
        for synonyms in section.entries.iter().flat_map(|entry| spellings(entry)) {
            let sense = self.sense_of(synonyms.split('=').next().unwrap_or(&synonyms));
            self.senses[sense] = self.tagged(self.senses[sense].clone(), section)?;
        }
        Ok(())
    }

    fn tagged(&mut self, mut sense: Sense, section: &Section) -> Result<Sense> {
        let (name, topics) = section.name.split_once(':').unwrap_or((&section.name, ""));
        let kind = section.kind.as_str();
        match kind {
            "topic" => sense.topics.extend([self.topics.find(name)?]),
            "family" | "options" => {
                let (family, topics) = (self.family_names.number(name), self.topic_set(topics)?);
                if family == self.families.len() {
                    self.families.push((topics.clone(), kind == "family"));
                }
                sense.families.insert(family);
                sense.topics.extend(topics);
            }
            "subject" | "language" => {
                if kind == "language" {
                    sense.language = Some(self.languages.number(name));
                }
                sense.subject = Some(self.subjects.len());
                self.subjects.push(self.groups.number(if kind == "subject" { name } else { kind }));
            }
            "unit" => sense.unit = Some(self.units.number(name)),
            "number" => sense.number = Some(name.parse()?),
            "cue" => sense.cues.extend(name.split_whitespace().map(str::to_owned)),
            "stop" | "common" | "same" => {}
            _ => return Err(format!("unknown heading [{kind}]").into()),
        }
        sense.kinds.insert(kind.to_owned());
        Ok(sense)
    }

    fn render(mut self, version: u64) -> Result<String> {
        // Korean words are found by their listed start, so each word of a phrase must be listed.
        let phrases: Vec<_> =
            self.words.keys().filter(|word| word.contains('_')).cloned().collect();
        for part in phrases.iter().filter(|phrase| !phrase.is_ascii()).flat_map(|p| p.split('_')) {
            self.sense_of(part);
        }

        let mut code = format!("pub const VERSION: u32 = {};\n", version >> 33);
        let (keys, indexes): (Vec<_>, Vec<_>) = self.keys().into_iter().unzip();
        writeln!(code, "static KEYS: &[u64] = &{keys:?};")?;
        writeln!(code, "static INDEXES: &[u16] = &{indexes:?};")?;
        let mut array = |name: &str, item: &str, rows: Vec<String>| {
            writeln!(code, "pub static {name}: [{item}; {}] = [{}];", rows.len(), rows.join(",\n"))
        };
        let quoted = |names: &Names| names.0.iter().map(|name| format!("{name:?}")).collect();
        let family = |(topics, exclusive): &_| {
            format!("Family {{ topics: {}, exclusive: {exclusive} }}", set(topics))
        };
        let group = |group| {
            set(&(0..self.subjects.len()).filter(|&index| self.subjects[index] == group).collect())
        };
        array("TOPICS", "&str", quoted(&self.topics))?;
        array("LANGUAGES", "&str", quoted(&self.languages))?;
        array("NEIGHBOURS", "Set", self.neighbours.iter().map(set).collect())?;
        array("FAMILIES", "Family", self.families.iter().map(family).collect())?;
        array("SUBJECT_GROUPS", "Set", (0..self.groups.0.len()).map(group).collect())?;
        array("ENTRIES", "Entry", self.words.keys().map(|word| self.entry(word)).collect())?;
        Ok(code)
    }

    /// Every key with its index in `ENTRIES`. The unfinished start of a phrase points past the end.
    fn keys(&self) -> BTreeMap<u64, usize> {
        let mut words: Vec<_> = self.words.keys().enumerate().collect();
        words.sort_by_key(|(_, word)| word.len());
        let mut keys = BTreeMap::new();
        for &(index, word) in &words {
            let key = if word.contains('_') { phrase_key(word) } else { key::hash(word) };
            keys.entry(key).or_insert(index);
        }
        for &(index, word) in &words {
            for (end, _) in word.match_indices('_').skip(1) {
                keys.entry(phrase_key(&word[..end])).or_insert(usize::from(u16::MAX));
            }
            let sense = &self.senses[self.words[word]];
            if word.is_ascii() && !word.contains('_') && word.len() > 1 {
                keys.entry(key::hash(&format!("{word}s"))).or_insert(index);
                // The shortest word with a stem answers for its other forms. Names have no forms.
                if sense.families.is_empty() {
                    keys.entry(key::stem(word)).or_insert(index);
                }
            }
        }
        keys
    }

    fn entry(&self, word: &str) -> String {
        let sense = &self.senses[self.words[word]];
        let only = |kinds: &[&str]| sense.kinds.iter().all(|kind| kinds.contains(&kind.as_str()));
        let class = if sense.kinds.contains("stop")
            || (!sense.kinds.is_empty() && only(&["cue", "number"]))
        {
            "Stop"
        } else if sense.kinds.contains("common") || only(&["unit", "cue"]) {
            "Common"
        } else {
            "Telling"
        };
        let mut families = sense.families.iter();
        let cues = cues(&sense.cues);
        format!(
            "Entry {{ stem: {}, term: {}, class: Class::{class}, topics: {}, families: {:?}, \
             cues: {cues}, subject: {:?}, language: {:?}, unit: {:?}, number: {:?}, \
             takes_endings: {} }}",
            phrase_key(word),
            phrase_key(&sense.head),
            set(&sense.topics),
            [families.next(), families.next()],
            sense.subject,
            sense.language,
            sense.unit,
            sense.number,
            word.chars().count() > 1 || self.open_stems.contains(word),
        )
    }
}

fn set(members: &BTreeSet<usize>) -> String {
    format!("Set::of(&{:?})", Vec::from_iter(members))
}
