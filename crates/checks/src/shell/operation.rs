//! Commands known by a verb and its object, whichever program has them: `<delete docker volumes>`.

use super::invocation::Invocation;
use crate::table::PROGRAMS;

/// A verb stands among this many operands, or in the name of the program or of a flag.
const VERB_DEPTH: usize = 3;
/// A spelling of this length also matches as a prefix, as in `FLUSHALL`.
const STEM: usize = 5;

#[derive(PartialEq, Eq)]
pub(crate) struct Operation {
    verb: Vec<&'static str>,
    nouns: Vec<String>,
}

impl Operation {
    pub(crate) fn parse(pattern: &str) -> Option<Self> {
        let mut words = pattern.strip_prefix('<')?.strip_suffix('>')?.split(' ');
        let verb: Vec<_> = PROGRAMS.about(&format!("<{}>", words.next()?)).values("verb").collect();
        let nouns = words.map(str::to_lowercase).collect();
        (!verb.is_empty()).then_some(Self { verb, nouns })
    }

    pub(super) fn has_verb_of(&self, other: &Self) -> bool {
        self.verb == other.verb
    }

    /// Whether it is done to whatever lies in a namespace or the like, and not to that itself.
    fn reaches_into(&self) -> bool {
        self.verb.contains(&"*") || self.verb.contains(&"edit")
    }

    /// Whether a long flag is its verb, alone or before one of its nouns.
    fn is_done_by_flag(&self, name: &str) -> bool {
        let (verb, object) = name.split_once('-').unwrap_or((name, ""));
        self.verb.contains(&verb)
            && (object.is_empty() || self.nouns.iter().any(|it| singular(it) == singular(object)))
    }

    pub(super) fn matches(&self, command: &Invocation) -> bool {
        if command.only_handles_files() || command.is_harmless() || !command.launches().is_empty() {
            return false;
        }
        // Git's later operands are names that people chose.
        let depth = if command.program == "git" { 1 } else { VERB_DEPTH };
        let plain = command.texts().take(depth).filter(|text| !text.contains([' ', '/', '.']));
        let plain =
            plain.take_while(|text| !is_listed("shows", text.split('-').next().unwrap_or(text)));
        let verbs = parts(plain.chain([&*command.program]));
        let acting = Vec::from_iter(command.flags.iter().filter_map(|flag| {
            let name = flag.name.strip_prefix("--")?;
            self.is_done_by_flag(name).then_some(name)
        }));
        let has_verb = |verb: &&str| *verb == "*" || has(&verbs, verb) || !acting.is_empty();
        let values = command.flags.iter().filter_map(|flag| flag.value.as_deref());
        let names = command.texts().chain(values).filter(|text| !text.contains(' '));
        let names: Vec<&str> = names.chain([&*command.program]).chain(acting.clone()).collect();
        let flags = parts(command.flags.iter().map(|flag| &*flag.name));
        let has_noun = |noun: &&str| match noun.contains(|c: char| !c.is_alphanumeric()) {
            true => names.iter().any(|name| name.to_lowercase().contains(noun)),
            false => {
                has(&parts(names.iter().copied()), noun)
                    || (self.reaches_into() && is_listed("scopes", noun) && has(&flags, noun))
            }
        };

        let nouns = self.nouns.iter().filter(|noun| !is_listed("vague", noun));
        let spelled: Vec<Vec<&str>> = nouns.clone().map(|noun| spellings(noun)).collect();
        let is_another_kind = |operand: &str| {
            is_listed("resources", operand)
                && !spelled.iter().flatten().any(|it| singular(it) == singular(operand))
        };
        let names_a_kind = nouns.clone().any(|noun| {
            is_listed("resources", noun) && !(self.reaches_into() && is_listed("scopes", noun))
        });
        // The last operand is a name that somebody chose.
        let mut leading = command.texts().take(command.operands.len().saturating_sub(1).min(2));
        self.verb.iter().any(has_verb)
            && (command.program != "git" || self.nouns.iter().all(|noun| has(&verbs, noun)))
            && spelled.iter().all(|noun| noun.iter().any(has_noun))
            && !(names_a_kind && leading.any(is_another_kind))
    }
}

/// Whether a word names a program, a service or a kind of thing that commands work on.
pub(crate) fn is_resource(word: &str) -> bool {
    let facts = PROGRAMS.about(word);
    is_listed("resources", word)
        || is_listed("services", word)
        || (!facts.is_empty() && !facts.has("word") && word != "git" && !word.contains(['<', ' ']))
}

fn is_listed(fact: &'static str, word: &str) -> bool {
    PROGRAMS.about("<any>").values(fact).any(|listed| singular(listed) == singular(word))
}

fn spellings(noun: &str) -> Vec<&str> {
    let mut all = vec![noun];
    for name in [noun, singular(noun)] {
        all.extend(PROGRAMS.about(&format!("<{name}>")).values("noun").map(|it| -> &str { it }));
    }
    all
}

/// The runs of letters and digits in some words, in lower case.
pub(super) fn parts<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    words
        .flat_map(|word| word.split(|c: char| !c.is_alphanumeric()))
        .map(str::to_lowercase)
        .collect()
}

fn has(parts: &[String], word: &str) -> bool {
    let word = singular(word);
    parts
        .iter()
        .any(|part| singular(part) == word || (word.len() >= STEM && part.starts_with(word)))
}

/// A word without the `s` of a plural, for comparing.
pub(crate) fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word)
}
