//! Where a rule says that it holds.
//!
//! A scope that is read wrongly hides a rule, while one that is missed only shows it too often. So
//! a place counts only where the wording makes it a condition: "put tests in tests/" and "never
//! edit migrations/" name a path, and hold everywhere.

use throughline_language::language_named;
use throughline_language::list::List;
use throughline_language::list::places::*;

use super::{Token, texts, tokens};
use crate::Scope;
use crate::scope::language_with_extension;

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
        let is_joined = is_listed && JOINTS.has(sentence.words[index]);
        let is_the_branch = scope.branch.as_deref() == Some(sentence.spelled(index));
        let place = if is_the_branch { None } else { sentence.place(index) };
        let place = place.filter(|place| is_listed || sentence.is_condition(index, place));
        is_listed = is_joined || (place.is_some() && JOINTS.has(sentence.word(index + 1)));
        match place {
            Some(Named::Path(glob)) => scope.paths.push(glob),
            Some(Named::Language(name)) => scope.languages.push(name.to_owned()),
            Some(Named::Environment(name))
                if !is_listed && !JOINTS.has(sentence.word(index.wrapping_sub(1))) =>
            {
                scope.environment = Some(name.to_owned());
            }
            _ => {}
        }
    }
    scope
}

/// Whether `text` confines itself to the conversation in which it is said.
pub(crate) fn names_a_session(text: &str) -> bool {
    scope(text, Here { session: Some(""), ..Here::default() }).session.is_some()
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

    /// Whether the word at `index` opens the sentence as its subject, and is pointed back at.
    fn is_referred_to(&self, index: usize, verb: usize) -> bool {
        self.opens_clause(index)
            && BEING.has(self.word(verb))
            && THERE.is_among(&self.words[verb..])
    }

    /// Reads the user, branch, job and session.
    fn read_setting(&self, index: usize, here: Here, scope: &mut Scope) {
        let (word, next) = (self.words[index], self.word(index + 1));
        let is_set = SETTINGS.has(self.word(index.wrapping_sub(1)));
        let is_korean = |noun: List| noun.strip_prefix(next).is_some();
        let this = |name: Option<&str>| name.map(str::to_owned);
        if THIS.has(word) && (is_set || ONLY.has(self.word(index + 2))) {
            if BRANCH_NOUNS.has(next) {
                scope.branch = this(here.branch);
            } else if JOB_NOUNS.has(next) {
                scope.job = this(here.job);
            } else if SESSION_NOUNS.has(next) {
                scope.session = this(here.session);
            }
        } else if KOREAN_THIS.has(word) && is_korean(KOREAN_BRANCH) {
            scope.branch = this(here.branch);
        } else if KOREAN_THIS.has(word) && is_korean(KOREAN_SESSION) {
            scope.session = this(here.session);
        } else if (is_set && ALL_PROJECTS.after(&self.words[index..]).is_some())
            || (KOREAN_EVERY.has(word) && is_korean(KOREAN_PROJECT))
        {
            scope.user = true;
        } else if self.names_a_branch(index) {
            scope.branch = Some(self.spelled(index).to_owned());
        } else if self.names_a_job(index) {
            scope.job = Some(self.spelled(index).to_owned());
        }
    }

    /// The words before "on", "on the" or "on branch", if one of those leads to the word at `index`.
    fn before_setting(&self, index: usize, noun: List) -> Option<&[&str]> {
        match self.lead_up(index) {
            [before @ .., on, word]
                if SETTINGS.has(on) && (ARTICLES.has(word) || noun.has(word)) =>
            {
                Some(before)
            }
            [before @ .., on] if SETTINGS.has(on) => Some(before),
            _ => None,
        }
    }

    fn names_a_branch(&self, index: usize) -> bool {
        let (word, next) = (self.words[index], self.word(index + 1));
        if UNNAMED.has(word) || BRANCH_NOUNS.has(word) || !word.is_ascii() {
            return false;
        }
        let is_called_one = BRANCH_NOUNS.has(next) && !self.tokens[index].ends_clause;
        match self.before_setting(index, BRANCH_NOUNS) {
            Some(before) if are_openers(before) => {
                is_called_one || is_branch(word) || BRANCH_NOUNS.has(self.word(index - 1))
            }
            // Later in the sentence, a plain word may name a branch of code rather than of git.
            Some(before) => {
                is_called_one
                    && !word.chars().all(char::is_alphabetic)
                    && !GIT_VERBS.is_among(before)
                    && !before.last().is_some_and(|word| ONLY.has(word) || PLACING.has(word))
            }
            None if is_called_one => {
                let is_subject = self.is_label(index + 1) || PREDICATES.has(self.word(index + 2));
                ((is_subject && self.opens_clause(index)) || self.is_referred_to(index, index + 2))
                    && !BRANCH_ROLES.has(word)
            }
            None => KOREAN_BRANCH.strip_prefix(next).is_some_and(is_korean_marker),
        }
    }

    /// "For job nightly", "for the `nightly` job".
    fn names_a_job(&self, index: usize) -> bool {
        let is_quoted = self.text[..self.tokens[index].span.start].ends_with('`');
        self.before_setting(index, JOB_NOUNS).is_some_and(|before| {
            (is_quoted && JOB_NOUNS.has(self.word(index + 1)))
                || (JOB_NOUNS.has(self.word(index - 1))
                    && are_openers(before)
                    && !UNNAMED.has(self.words[index]))
        })
    }

    /// The path, language or environment that the word at `index` names.
    fn place(&self, index: usize) -> Option<Named> {
        let (word, after) = (self.words[index], self.word(index + 1));
        // A name that only describes the next word is about something else.
        let stands_alone = || {
            self.tokens[index].ends_clause
                || !after.is_ascii()
                || self.opens_clause(index.saturating_sub(1))
        };
        let path = glob(self.spelled(index), FOLDER_NOUNS.has(after)).map(Named::Path);
        let language = || {
            let has_files = FILE_NOUNS.has(after) || FILE_LANGUAGES.has(word);
            let name = language_named(word).or_else(|| {
                has_files.then(|| language_with_extension(word.trim_start_matches('.')))?
            });
            let named = Named::Language(name?);
            (stands_alone() || LANGUAGE_NOUNS.has(after)).then_some(named)
        };
        let environment = || {
            let named = Named::Environment(environment(word)?);
            (stands_alone() || ENVIRONMENT_NOUNS.has(after)).then_some(named)
        };
        path.or_else(language).or_else(environment)
    }

    /// Whether the word at `index` stands where a condition on the rule would.
    fn is_condition(&self, index: usize, place: &Named) -> bool {
        let (word, after) = (self.words[index], self.word(index + 1));
        if EXCLUDING.is_among(&self.words) || WIDENING.is_among(self.lead_up(index)) {
            return false;
        }
        if let Some(before) = self.before_preposition(index) {
            // To confine a thing to a place forbids it everywhere else.
            let is_confined = before.last().is_some_and(|word| ONLY.has(word))
                && PREPOSITIONS.has(self.lead_up(index)[before.len()]);
            let is_arrangement = WITH.is_among(before) && BEING.is_among(before);
            return are_openers(before)
                || !self.explains_a_ban(index)
                    && (ALLOWING.is_among(&self.words)
                        || !(is_confined || PLACING.is_among(before) || is_arrangement));
        }
        let is_marked = KOREAN_MARKERS.after(&self.words[index + 1..]).is_some()
            || KOREAN_NOUNS.strip_prefix(after).is_some_and(is_korean_marker)
            || KOREAN_WITHIN.strip_suffix(word).is_some();
        let is_label = self.is_label(index) || (ONLY.has(after) && self.is_label(index + 1));
        let is_subject = match place {
            Named::Language(_) => LANGUAGE_NOUNS.has(after) || DUTIES.has(after),
            _ => self.is_referred_to(index, index + 1 + usize::from(FOLDER_NOUNS.has(after))),
        };
        // A folder in a permission is where it is given.
        let is_exempted = matches!(place, Named::Path(glob) if glob.ends_with("/**"))
            && ALLOWING.is_among(&self.words[index..])
            && !DENYING.is_among(&self.words);
        is_marked
            || is_exempted
            || (self.opens_clause(index)
                && (is_label || is_subject || PREDICATES.has(after))
                && !VERBS.has(word))
    }

    /// Whether the word at `index` is in a statement after a ban: "no axios, we have our own in lib/".
    fn explains_a_ban(&self, index: usize) -> bool {
        let Some(ban) = self.words[..index].iter().position(|word| BANNING.has(word)) else {
            return false;
        };
        let start = index - self.lead_up(index).len();
        let between = &self.text[self.tokens[ban].span.end..self.tokens[index].span.start];
        REASONS.is_among(&self.words[ban..index])
            || (ban < start && (TELLING.is_among(self.lead_up(index)) || between.contains(". ")))
    }

    /// The words of its clause before the preposition that leads to the word at `index`.
    fn before_preposition(&self, index: usize) -> Option<&[&str]> {
        let lead_up = match self.lead_up(index) {
            [before @ .., last] if ARTICLES.has(last) => before,
            all => all,
        };
        let starts = lead_up.len().saturating_sub(2)..lead_up.len();
        let mut found = starts
            .filter(|&start| PREPOSITIONS.after(&lead_up[start..]).is_some_and(<[_]>::is_empty));
        found.next().map(|start| &lead_up[..start])
    }
}

fn are_openers(words: &[&str]) -> bool {
    words.iter().all(|word| OPENERS.has(word))
}

fn is_korean_marker(particle: &str) -> bool {
    KOREAN_MARKERS.has(particle) || KOREAN_TOPICS.has(particle)
}

fn is_branch(word: &str) -> bool {
    word.contains('/') && BRANCH_PREFIXES.strip_prefix(word).is_some()
}

fn environment(word: &str) -> Option<&'static str> {
    let stripped = (!word.is_ascii()).then(|| KOREAN_PARTICLES.strip_suffix(word)).flatten();
    ENVIRONMENTS.name(stripped.map_or(word, |(_, name)| name))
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
