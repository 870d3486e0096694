//! Where a rule says that it holds.
//!
//! A scope that is read wrongly hides a rule, while one that is missed only shows it too often. So
//! a place counts only where the wording makes it a condition: "put tests in tests/" and "never
//! edit migrations/" name a path, and hold everywhere.

use super::list::List;
use super::{Token, texts, tokens};
use crate::Scope;
use crate::words::language_named;

const ENVIRONMENTS: [(&str, List); 5] = [
    ("production", List::named("production")),
    ("staging", List::named("staging")),
    ("development", List::named("development")),
    ("prototype", List::named("prototype")),
    ("sandbox", List::named("sandbox")),
];
const OPENERS: List = List::named("openers");
const PREPOSITIONS: List = List::named("prepositions");
const PLACING: List = List::named("placing");
const ALLOWING: List = List::named("allowing");
const EXCLUDING: List = List::named("excluding");
const PREDICATES: List = List::named("predicates");
const FOLDER_NOUNS: List = List::named("folder nouns");
const LANGUAGE_NOUNS: List = List::named("language nouns");
const KOREAN_NOUNS: List = List::named("korean nouns");
const KOREAN_MARKERS: List = List::named("korean markers");
const KOREAN_LOCATIVES: List = List::named("korean locatives");
const KOREAN_PARTICLES: List = List::named("korean particles");
const PAIRS: List = List::named("pairs");
const UNNAMED: List = List::named("unnamed");
const BRANCH_PREFIXES: List = List::named("branch prefixes");
const PROJECTS: List = List::named("projects");
const SESSIONS: List = List::named("sessions");

/// What "this branch", "this job" and "this session" refer to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Here<'a> {
    pub branch: Option<&'a str>,
    pub job: Option<&'a str>,
    pub session: Option<&'a str>,
}

pub(crate) fn scope(text: &str, here: Here) -> Scope {
    let tokens = tokens(text);
    let sentence = Sentence { text, words: texts(&tokens), tokens: &tokens };
    let mut scope = Scope::default();
    let mut is_listed = false;
    for index in 0..tokens.len() {
        sentence.read_setting(index, here, &mut scope);
        let is_joined = is_listed && matches!(sentence.words[index], "and" | "or");
        let place = sentence
            .place(index)
            .filter(|_| scope.branch.as_deref() != Some(sentence.spelled(index)));
        let place = place.filter(|_| is_listed || sentence.is_condition(index));
        is_listed =
            is_joined || (place.is_some() && matches!(sentence.word(index + 1), "and" | "or"));
        match place {
            Some(Named::Path(glob)) => scope.paths.push(glob),
            Some(Named::Language(name)) => scope.languages.push(name.to_owned()),
            Some(Named::Environment(name))
                if !is_listed && sentence.word(index.wrapping_sub(1)) != "and" =>
            {
                scope.environment = Some(name.to_owned());
            }
            _ => {}
        }
    }
    scope
}

/// The environments that a path or a name stands for.
pub(crate) fn environments_in(text: &str) -> impl Iterator<Item = &'static str> {
    text.split(|c: char| !c.is_alphanumeric()).filter_map(|word| environment(&word.to_lowercase()))
}

enum Named {
    Path(String),
    Language(&'static str),
    Environment(&'static str),
}

struct Sentence<'a> {
    text: &'a str,
    tokens: &'a [Token],
    words: Vec<&'a str>,
}

impl Sentence<'_> {
    fn word(&self, index: usize) -> &str {
        self.words.get(index).copied().unwrap_or_default()
    }

    fn spelled(&self, index: usize) -> &str {
        &self.text[self.tokens[index].span.clone()]
    }

    /// The words of its clause that come before `index`.
    fn lead_up(&self, index: usize) -> &[&str] {
        let start = self.tokens[..index].iter().rposition(|token| token.ends_clause);
        &self.words[start.map_or(0, |end| end + 1)..index]
    }

    fn opens_clause(&self, index: usize) -> bool {
        are_openers(self.lead_up(index))
    }

    fn is_label(&self, index: usize) -> bool {
        self.text[self.tokens[index].span.end..].starts_with(':')
    }

    /// Reads the user, branch, job and session.
    fn read_setting(&self, index: usize, here: Here, scope: &mut Scope) {
        let named = |offset| Some(self.spelled(index + offset).to_owned());
        let this = |name: Option<&str>| name.map(str::to_owned);
        let is_quoted =
            |offset: usize| self.text[..self.tokens[index + offset].span.start].ends_with('`');
        let words = &self.words[index..];
        if let ["in" | "for" | "on" | "across" | "during" | "of", rest @ ..] = words {
            let is_name = |name| self.opens_clause(index) && !UNNAMED.has(name);
            match *rest {
                ["all", "my" | "our", noun, ..] | ["all" | "every" | "any", noun, ..]
                    if PROJECTS.has(noun) =>
                {
                    scope.user = true;
                }
                ["this", "branch", ..] => scope.branch = this(here.branch),
                ["this", "job", ..] => scope.job = this(here.job),
                ["this", noun, ..] if SESSIONS.has(noun) => scope.session = this(here.session),
                ["the", name, "branch" | "branches", ..] | ["branch", name, ..]
                    if is_name(name) =>
                {
                    scope.branch = named(2);
                }
                [name, "branch" | "branches", ..] if is_name(name) => scope.branch = named(1),
                [name, ..] if is_branch(name) && is_name(name) => scope.branch = named(1),
                ["job", name, ..] if is_name(name) => scope.job = named(2),
                ["the", _, "job", ..] if is_quoted(2) => scope.job = named(2),
                _ => {}
            }
        }
        match *words {
            ["this", "branch", "only", ..] => scope.branch = this(here.branch),
            [name, "branch", ..]
                if self.is_label(index + 1)
                    && self.opens_clause(index)
                    && !UNNAMED.has(name)
                    && !matches!(name, "this" | "default" | "base" | "target") =>
            {
                scope.branch = named(0);
            }
            ["this", noun, "only", ..] if SESSIONS.has(noun) => scope.session = this(here.session),
            ["모든" | "어느" | "어떤", noun, ..] if noun.starts_with("프로젝트") => {
                scope.user = true;
            }
            ["이" | "이번" | "현재", noun, ..] if noun.starts_with("브랜치") => {
                scope.branch = this(here.branch);
            }
            ["이" | "이번", noun, ..] if noun.starts_with("세션") || noun.starts_with("대화") =>
            {
                scope.session = this(here.session);
            }
            [name, noun, ..]
                if noun.strip_prefix("브랜치").is_some_and(is_korean_marker) && name.is_ascii() =>
            {
                scope.branch = named(0);
            }
            _ => {}
        }
    }

    /// The path, language or environment that the word at `index` names.
    fn place(&self, index: usize) -> Option<Named> {
        let (word, after) = (self.words[index], self.word(index + 1));
        // "in production code" and "for Python developers" are about something else.
        let stands_alone = || {
            self.tokens[index].ends_clause
                || !after.is_ascii()
                || self.opens_clause(index.saturating_sub(1))
        };
        let path = glob(self.spelled(index), FOLDER_NOUNS.has(after)).map(Named::Path);
        let language = || {
            let name = language_named(word).filter(|_| stands_alone() || LANGUAGE_NOUNS.has(after));
            name.map(Named::Language)
        };
        let environment = || {
            let name = environment(word).filter(|_| stands_alone() || after == "environment");
            name.map(Named::Environment)
        };
        path.or_else(language).or_else(environment)
    }

    /// Whether the word at `index` stands where a condition on the rule would.
    fn is_condition(&self, index: usize) -> bool {
        let (lead_up, after) = (self.lead_up(index), self.word(index + 1));
        if EXCLUDING.has_any(&self.words) {
            return false;
        }
        if let [before @ .., preposition] = lead_up.strip_suffix(&["the"]).unwrap_or(lead_up)
            && PREPOSITIONS.has(preposition)
        {
            // "Use mocks only in tests/" forbids them everywhere else.
            let is_confined = before.last() == Some(&"only");
            // "Thin views with the logic in services/" says where things go.
            let is_arrangement =
                before.contains(&"with") && before.iter().any(|word| matches!(*word, "is" | "are"));
            return are_openers(before)
                || ALLOWING.has_any(&self.words)
                || !(is_confined || PLACING.has_any(before) || is_arrangement);
        }
        // "vendor/ is not ours, so skip the linter there".
        let is_referred_to =
            || self.words[index..].iter().any(|word| matches!(*word, "exception" | "there"));
        let is_subject = PREDICATES.has(after) || (after == "is" && is_referred_to());
        let is_marked = KOREAN_MARKERS.has(after)
            || (KOREAN_LOCATIVES.has(after) && self.word(index + 2).starts_with("있는"))
            || KOREAN_NOUNS
                .iter()
                .filter_map(|noun| after.strip_prefix(noun))
                .any(is_korean_marker)
            || self.words[index].ends_with("에서는");
        is_marked
            || (are_openers(lead_up)
                && (self.is_label(index) || is_subject)
                && self.words[index] != "go")
    }
}

fn are_openers(words: &[&str]) -> bool {
    words.iter().all(|word| OPENERS.has(word))
}

fn is_korean_marker(particle: &str) -> bool {
    KOREAN_MARKERS.has(particle) || matches!(particle, "은" | "는" | "만")
}

fn is_branch(word: &str) -> bool {
    word.contains('/') && BRANCH_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

fn environment(word: &str) -> Option<&'static str> {
    let stripped = KOREAN_PARTICLES
        .iter()
        .filter(|_| !word.is_ascii())
        .find_map(|particle| word.strip_suffix(particle));
    let word = stripped.unwrap_or(word);
    ENVIRONMENTS.iter().find(|(_, names)| names.has(word)).map(|(name, _)| *name)
}

/// The glob for a word that is written as a folder or a pattern.
fn glob(word: &str, is_called_folder: bool) -> Option<String> {
    let path = word.trim_start_matches("./");
    if !is_called_folder && !path.contains(['/', '*']) {
        return None;
    }
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-*".contains(c));
    if !is_plain
        || path.starts_with('/')
        || !path.contains(char::is_alphabetic)
        || UNNAMED.has(path)
        || path == "this"
    {
        return None;
    }
    let is_file =
        path.rsplit('/').next().is_some_and(|name| name.trim_start_matches('.').contains('.'));
    let is_pair = path.split_once('/').is_some_and(|(first, second)| {
        let are_alike = |test: fn(&str) -> bool| test(first) && test(second);
        PAIRS.has(path)
            || are_alike(|name| {
                environment(name).is_some() || language_named(&name.to_lowercase()).is_some()
            })
            || are_alike(|name| {
                name.starts_with(char::is_uppercase)
                    && !name.contains(['/', '.'])
                    && name.len() <= 4
            })
    });
    match (path.contains('/'), path.contains('*')) {
        _ if is_pair => None,
        (true, true) => Some(path.to_owned()),
        _ if is_file => Some(format!("**/{path}")),
        (_, false) => Some(format!("**/{}/**", path.trim_end_matches('/'))),
        (false, true) => None,
    }
}
