//! The keys by which a store finds the few rules that a turn or a task can concern.

use foldhash::{HashMap, HashSet};
use throughline_base::text::normalize;
use throughline_language::key::{chain, hash};
use throughline_language::lexicon::{self, NEIGHBOURS};
use throughline_language::{Cue, Set};

use crate::reading::{Reading, Term};
use crate::scope::language_of;
use crate::{Relation, Rule, keywords};

/// Changes whenever the keys of a rule may, so that a store knows to index its rules again.
pub const INDEX_VERSION: u32 = lexicon::VERSION ^ 5;

const MOST_LOOKUP_KEYS: usize = 48;

/// How many of the latest rules with one key are looked at. This bounds the work of a turn.
const DEPTH: usize = 48;

/// Marks a rule that has a predecessor, which "back to how it was" needs and does not name.
const HAS_PREDECESSOR: Key = Key::of(hash("has a predecessor"));

/// Marks a rule for certain files whose paths need have no name in common.
const ANY_FILE: Key = Key::of(hash("any file"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub i64);

impl Key {
    const fn of(hash: u64) -> Self {
        Self(hash.cast_signed())
    }

    fn topic(topic: usize) -> Self {
        Self::of(chain(hash("topic"), topic as u64))
    }

    fn keywords(text: &str) -> impl Iterator<Item = Self> + use<> {
        keywords::stems(text).into_iter().map(|stem| Self::of(chain(hash("keyword"), hash(&stem))))
    }

    fn place(name: &str) -> Self {
        Self::of(chain(hash("place"), hash(&normalize(name).to_ascii_lowercase())))
    }
}

/// The keys under which to store a rule, whatever its status.
pub fn index_keys(rule: &Rule) -> Vec<Key> {
    let mut keys = rule_keys(rule, &Reading::of_rule(rule));
    keys.extend(Key::keywords(&rule.keywords.join(" ")));
    let scope = &rule.scope;
    for glob in &scope.paths {
        let names = names_in_every_match(glob);
        keys.extend(names.iter().flatten().map(|name| Key::place(name)));
        keys.extend((names == [None, None]).then_some(ANY_FILE));
    }
    let usual = |name: &String| Key::place(language_of(&format!(".{name}")).unwrap_or(name));
    keys.extend(scope.languages.iter().flat_map(|name| [Key::place(name), usual(name)]));
    keys.extend(scope.environment.as_ref().map(|_| ANY_FILE));
    keys.extend(rule.touched.iter().filter_map(|path| path.rsplit('/').next()).map(Key::place));
    distinct(keys)
}

/// The folder in which a glob looks, and the last folder, file name or extension that it spells out.
/// Either may be the one that tells it from other globs.
fn names_in_every_match(glob: &str) -> [Option<&str>; 2] {
    const MARKS: [char; 9] = ['*', '?', '[', ']', '{', '}', '!', '/', '\\'];
    let is_literal = |name: &&str| !matches!(*name, "" | ".") && !name.contains(MARKS);
    // What follows the start of a choice may be only one of its arms.
    let certain = glob.split_inclusive('{').next().unwrap_or_default();
    let extension = || glob.rsplit_once('.').map(|(_, extension)| extension).filter(is_literal);
    let root =
        certain.split('/').skip_while(|name| !is_literal(name)).take_while(is_literal).last();
    [root, certain.rsplit('/').find(is_literal).or_else(extension)]
}

/// The keys of the rules whose scope may take in one of these paths, the narrowest first.
pub fn place_keys(paths: &[String]) -> Vec<Key> {
    let names = paths.iter().flat_map(|path| {
        let extensions = path.split('/').filter_map(|name| Some(name.rsplit_once('.')?.1));
        path.rsplit('/').chain(extensions).chain(language_of(path))
    });
    distinct(names.map(Key::place).chain(paths.first().map(|_| ANY_FILE)).collect())
}

/// The keys of the rules that `text` may restate or change, or that bear on it or on `paths`, the
/// most telling first.
pub fn lookup_keys(text: &str, paths: &[String]) -> Vec<Key> {
    let text = crate::recall::gist(text);
    let reading = Reading::of(&text, "");
    let of_paths = Reading::of(&paths.join(" "), "");
    let topics = reading.topics | of_paths.topics;
    let neighbours = topics.iter().fold(Set::default(), |set, topic| set | NEIGHBOURS[topic]);

    let mut keys = place_keys(paths);
    keys.truncate(MOST_LOOKUP_KEYS / 4);
    keys.extend(probes(&reading).into_iter().map(|(key, _)| key));
    keys.extend(
        term_keys(&of_paths.terms).chain(topics.iter().chain(neighbours.iter()).map(Key::topic)),
    );
    let mut keys = distinct(keys);
    keys.truncate(MOST_LOOKUP_KEYS);
    keys.extend(distinct(Key::keywords(&text).collect()).into_iter().take(MOST_LOOKUP_KEYS));
    keys
}

fn distinct(mut keys: Vec<Key>) -> Vec<Key> {
    let mut seen = HashSet::default();
    keys.retain(|key| seen.insert(*key));
    keys
}

fn term_keys(terms: &[Term]) -> impl Iterator<Item = Key> {
    terms.iter().filter(|term| term.is_telling()).map(|term| Key::of(term.id))
}

/// The same for sentences that differ only in order, inflection and words of no weight.
fn fingerprint(reading: &Reading) -> Key {
    Key::of(reading.terms.iter().fold(hash("fingerprint"), |sum, term| sum.wrapping_add(term.id)))
}

fn rule_keys(rule: &Rule, reading: &Reading) -> Vec<Key> {
    let mut keys = vec![fingerprint(reading)];
    keys.extend(reading.claims.iter().map(|claim| Key::of(claim.matter.key())));
    keys.extend(term_keys(&reading.terms).chain(reading.topics.iter().map(Key::topic)));
    keys.extend(rule.linked(Relation::Replaces).next().map(|_| HAS_PREDECESSOR));
    keys
}

/// The keys under which to look for rules that a sentence concerns, and what a hit is worth.
fn probes(reading: &Reading) -> Vec<(Key, u16)> {
    let mut probes = vec![(fingerprint(reading), 20)];
    probes.extend(reading.claims.iter().map(|claim| (Key::of(claim.matter.key()), 4)));
    probes.extend(reading.has_near(Cue::Returns).then_some((HAS_PREDECESSOR, 4)));
    let (names, others): (Vec<_>, Vec<_>) =
        reading.terms.iter().filter(|term| term.is_telling()).partition(|term| term.is_name);
    probes.extend(names.iter().map(|term| (Key::of(term.id), 5)));
    probes.extend(others.iter().map(|term| (Key::of(term.id), 3)));
    probes.extend(term_keys(&reading.around).map(|key| (key, 1)));
    probes.extend(reading.topics.iter().map(|topic| (Key::topic(topic), 1)));
    probes
}

/// The same keys in memory, for the rules of one registry.
#[derive(Default)]
pub(crate) struct Index {
    slots: HashMap<Key, Vec<usize>>,
    /// Scratch space for `nearest`, zero between calls.
    hits: Vec<u16>,
}

impl Index {
    pub(crate) fn insert(&mut self, slot: usize, rule: &Rule, reading: &Reading) {
        self.hits.resize(self.hits.len().max(slot + 1), 0);
        for key in rule_keys(rule, reading) {
            let slots = self.slots.entry(key).or_default();
            if !slots.iter().rev().take(DEPTH).any(|known| *known == slot) {
                slots.push(slot);
            }
        }
    }

    /// Up to `count` of the `eligible` rules that have most in common with a sentence.
    pub(crate) fn nearest(
        &mut self,
        reading: &Reading,
        count: usize,
        eligible: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        for (key, worth) in probes(reading) {
            for &slot in self.slots.get(&key).into_iter().flatten().rev().take(DEPTH) {
                if self.hits[slot] == 0 {
                    found.push(slot);
                }
                self.hits[slot] = self.hits[slot].saturating_add(worth);
            }
        }
        let mut ranked: Vec<_> =
            found.into_iter().map(|slot| (std::mem::take(&mut self.hits[slot]), slot)).collect();
        ranked.sort_unstable();
        ranked
            .into_iter()
            .rev()
            .map(|(_, slot)| slot)
            .filter(|&slot| eligible(slot))
            .take(count)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::scope::Fit;
    use crate::{FileLine, Place, Scope};

    #[test]
    fn globs_that_differ_at_either_end_have_keys_of_their_own() {
        assert_eq!(names_in_every_match("apps/web/**/tests/**"), [Some("web"), Some("tests")]);
        assert_eq!(names_in_every_match("./apps/*/billing/*.ts"), [Some("apps"), Some("billing")]);
    }

    #[test]
    fn a_rule_is_found_by_any_path_in_its_scope() {
        let glob = |glob: &str| Scope { paths: vec![glob.to_owned()], ..Scope::default() };
        let language = |name: &str| Scope { languages: vec![name.to_owned()], ..Scope::default() };
        for (scope, path) in [
            (glob("src/api/**"), "src/api/v1/user.ts"),
            (glob("**/migrations/*.sql"), "db/migrations/1.sql"),
            (glob("*.{ts,tsx}"), "app/page.tsx"),
            (glob("{web/app,lib}/**"), "lib/a.rb"),
            (glob("test_*.py"), "tests/test_user.py"),
            (glob("Dockerfile*"), "Dockerfile.dev"),
            (glob("*.xcodeproj"), "App.xcodeproj/settings"),
            (language("ts"), "app/page.tsx"),
            (language("Python"), "main.py"),
            (Scope { environment: Some("production".into()), ..Scope::default() }, "prod/a.yaml"),
        ] {
            let (at, paths) = (Timestamp::UNIX_EPOCH, vec![path.to_owned()]);
            let keys = place_keys(&paths);
            assert_eq!(scope.fit(&Place { paths, ..Place::at(at) }), Fit::Inside, "{path}");
            let line = FileLine { text: "Be brief.", path: "", line: 1, heading: None, scope, at };
            assert!(
                index_keys(&Rule::from_file(line)).iter().any(|key| keys.contains(key)),
                "{path}"
            );
        }
    }
}
