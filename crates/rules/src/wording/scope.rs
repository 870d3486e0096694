//! Where a rule says that it holds.
//!
//! A scope that is read wrongly hides a rule, while one that is missed only shows it too often. So
//! a place counts only where the wording makes it a condition: "put tests in tests/" and "never
//! edit migrations/" name a path, and hold everywhere.

use super::{Token, texts, tokens};
use crate::Scope;
use crate::words::lexicon::LANGUAGES;
use crate::words::words;

const ENVIRONMENTS: [(&str, &[&str]); 5] = [
    ("production", &["production", "prod", "운영", "프로덕션"]),
    ("staging", &["staging", "스테이징"]),
    ("development", &["development", "dev", "개발"]),
    ("prototype", &["prototype", "prototypes", "poc", "프로토타입"]),
    ("sandbox", &["sandbox", "샌드박스"]),
];

/// Verbs whose path is what they act on or where they put something.
const PLACING: [&str; 24] = [
    "put", "go", "goes", "live", "lives", "keep", "belong", "belongs", "store", "place", "move",
    "save", "write", "create", "edit", "touch", "modify", "change", "read", "delete", "anything",
    "nothing", "defined", "look",
];

/// What "this branch", "this job" and "this session" refer to.
#[derive(Clone, Copy)]
pub(crate) struct Here<'a> {
    pub branch: Option<&'a str>,
    pub job: Option<&'a str>,
    pub session: &'a str,
}

pub(crate) fn scope(text: &str, here: Here) -> Scope {
    let tokens = tokens(text);
    let sentence = Sentence { text, words: texts(&tokens), tokens: &tokens };
    let mut scope = Scope::default();
    for index in 0..tokens.len() {
        sentence.read_setting(index, here, &mut scope);
        if sentence.is_condition(index) {
            sentence.read_place(index, &mut scope);
        }
    }
    scope
}

/// The environments that a task or a path names.
pub(crate) fn environments_in(text: &str) -> impl Iterator<Item = &'static str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| *word != "개발").filter_map(|word| environment(&word.to_lowercase()))
}

fn environment(word: &str) -> Option<&'static str> {
    let word = ["에서는", "에서만", "에서", "은", "는"]
        .iter()
        .find_map(|particle| word.strip_suffix(particle))
        .unwrap_or(word);
    ENVIRONMENTS.iter().find(|(_, names)| names.contains(&word)).map(|(name, _)| *name)
}

struct Sentence<'a> {
    text: &'a str,
    tokens: &'a [Token],
    words: Vec<&'a str>,
}

impl Sentence<'_> {
    fn spelled(&self, index: usize) -> &str {
        &self.text[self.tokens[index].span.clone()]
    }

    /// The words of its clause that come before `index`.
    fn lead_up(&self, index: usize) -> &[&str] {
        let start = self.tokens[..index].iter().rposition(|token| token.ends_clause);
        &self.words[start.map_or(0, |end| end + 1)..index]
    }

    fn opens_clause(&self, index: usize) -> bool {
        let idle = [
            "only",
            "but",
            "and",
            "also",
            "just",
            "ok",
            "so",
            "when",
            "working",
            "you're",
            "anything",
            "everything",
            "code",
            "files",
            "단",
            "다만",
        ];
        self.lead_up(index).iter().all(|word| idle.contains(word))
    }

    /// Reads the user, branch, job and session.
    fn read_setting(&self, index: usize, here: Here, scope: &mut Scope) {
        let named = |offset| Some(self.spelled(index + offset).to_owned());
        let opens = self.opens_clause(index);
        match self.words[index..] {
            [
                "in" | "for" | "across" | "on",
                "all",
                "my" | "our",
                "projects" | "repos" | "repositories",
                ..,
            ]
            | [
                "in" | "for" | "across" | "on",
                "all" | "every" | "any",
                "projects" | "project" | "repos" | "repo",
                ..,
            ] => scope.user = true,
            ["모든" | "어느" | "어떤", next, ..] if next.starts_with("프로젝트") => {
                scope.user = true;
            }

            ["on" | "in" | "for", "this", "branch", ..] | ["this", "branch", "only", ..] => {
                scope.branch = here.branch.map(str::to_owned);
            }
            ["이" | "이번" | "현재", next, ..] if next.starts_with("브랜치") => {
                scope.branch = here.branch.map(str::to_owned);
            }
            ["on" | "in" | "for", "the", name, "branch" | "branches", ..]
                if opens && name != "current" =>
            {
                scope.branch = named(2);
            }
            ["on" | "in" | "for", name, "branch" | "branches", ..]
                if opens
                    && !matches!(
                        name,
                        "a" | "any" | "every" | "each" | "all" | "new" | "feature" | "that" | "my"
                    ) =>
            {
                scope.branch = named(1);
            }
            ["on" | "for", "branch", _, ..] if opens => scope.branch = named(2),
            ["on", name, ..] if opens && is_branch(name) => scope.branch = named(1),
            [
                name,
                "브랜치에서는" | "브랜치에서만" | "브랜치에선" | "브랜치는" | "브랜치만",
                ..,
            ] if name.is_ascii() => scope.branch = named(0),

            ["for" | "in", "this", "job", ..] => scope.job = here.job.map(str::to_owned),
            ["for" | "in", "job", _, ..] if opens => scope.job = named(2),
            ["for" | "in", "the", _, "job", ..]
                if self.text[..self.tokens[index + 2].span.start].ends_with('`') =>
            {
                scope.job = named(2);
            }

            ["for" | "in" | "during" | "of", "this", "session" | "conversation" | "chat", ..]
            | ["this", "session" | "conversation", "only", ..] => {
                scope.session = Some(here.session.to_owned());
            }
            ["이" | "이번", next, ..] if next.starts_with("세션") || next.starts_with("대화") =>
            {
                scope.session = Some(here.session.to_owned());
            }
            _ => {}
        }
    }

    /// Whether the word at `index` stands where a condition on the rule would.
    fn is_condition(&self, index: usize) -> bool {
        let after = self.words.get(index + 1).copied().unwrap_or_default();
        let lead_up = self.lead_up(index);
        if self.words.iter().any(|word| {
            matches!(*word, "outside" | "except" | "unless" | "빼고" | "제외하고")
                || word.starts_with("건드")
        }) {
            return false;
        }
        match lead_up.strip_suffix(&["the"]).unwrap_or(lead_up) {
            [before @ .., "in" | "under" | "inside" | "within" | "for" | "on"] => {
                let is_placed = before.iter().any(|word| PLACING.contains(word));
                let allows = self.words.iter().any(|word| {
                    matches!(*word, "fine" | "ok" | "okay" | "allowed" | "can" | "may")
                });
                let is_confined = before.last() == Some(&"only") && before.len() > 1 && !allows;
                self.opens_clause(index - 1 - usize::from(lead_up.ends_with(&["the"])))
                    || !(is_confined || (is_placed && !allows))
            }
            _ if self.opens_clause(index)
                && (matches!(
                    after,
                    "can" | "may" | "uses" | "gets" | "stays" | "keeps" | "code" | "files"
                ) || (after == "is" && self.words.contains(&"exception"))
                    || self.text[self.tokens[index].span.end..].starts_with(':')) =>
            {
                true
            }
            _ => {
                let marks_place = |word: &str| {
                    [
                        "에서는",
                        "에서만",
                        "에선",
                        "쪽은",
                        "쪽만",
                        "쪽",
                        "아래는",
                        "아래",
                        "밑은",
                        "밑에서는",
                        "안에서는",
                        "하위는",
                        "만큼은",
                    ]
                    .contains(&word)
                };
                let noun = ["폴더", "디렉터리", "환경", "코드", "파일", "패키지", "모듈"]
                    .iter()
                    .find_map(|noun| after.strip_prefix(noun));
                marks_place(after)
                    || ["밑에", "아래에", "안에", "하위", "쪽에", "내부"].iter().any(|place| {
                        after.starts_with(place)
                            && self.words.get(index + 2).is_some_and(|next| {
                                next.starts_with("있는") || !after.ends_with('에')
                            })
                    })
                    || noun
                        .is_some_and(|rest| marks_place(rest) || matches!(rest, "은" | "는" | "만"))
                    || (self.opens_clause(index) && matches!(after, "은" | "는" | "만"))
                    || self.words[index].ends_with("에서는")
            }
        }
    }

    /// Reads a path, a language or an environment, and those listed with it.
    fn read_place(&self, index: usize, scope: &mut Scope) {
        let after = self.words.get(index + 1).copied().unwrap_or_default();
        let stands_alone = self.tokens[index].ends_clause
            || self.opens_clause(index.saturating_sub(1))
            || !after.is_ascii();
        let spelled = self.spelled(index);
        if scope.branch.as_deref() == Some(spelled) {
            return;
        }
        if let Some(glob) = glob(spelled, matches!(after, "folder" | "directory" | "dir")) {
            scope.paths.push(glob);
        } else if let Some(language) = language(spelled)
            .filter(|_| stands_alone || matches!(after, "code" | "files" | "and" | "or"))
        {
            scope.languages.push(language.to_owned());
        } else if let Some(name) =
            environment(self.words[index]).filter(|_| stands_alone || after == "environment")
        {
            return scope.environment = Some(name.to_owned());
        } else {
            return;
        }
        if matches!(after, "and" | "or") && index + 2 < self.words.len() {
            self.read_place(index + 2, scope);
        }
    }
}

fn is_branch(word: &str) -> bool {
    ["release/", "feature/", "feat/", "hotfix/", "fix/", "spike/", "experiment/"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

fn language(word: &str) -> Option<&'static str> {
    let listed = || Some(LANGUAGES[usize::from(words(word).first()?.entry.language?)]);
    // In lower case it is the verb, except after a preposition, which is where this is asked.
    if word.eq_ignore_ascii_case("go") {
        Some("go")
    } else {
        listed().filter(|_| !word.contains(['-', '.', '/']))
    }
}

/// The glob for a word that is written as a folder or a pattern.
fn glob(word: &str, is_called_folder: bool) -> Option<String> {
    let path = word.trim_start_matches("./");
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-*".contains(c));
    if !is_plain || path.starts_with('/') || !path.contains(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let is_file =
        path.rsplit('/').next().is_some_and(|name| name.trim_start_matches('.').contains('.'));
    // "iOS/Android" and "CI/CD" are pairs.
    let is_pair = path.matches('/').count() == 1
        && !path.ends_with('/')
        && !is_file
        && (path.starts_with(char::is_uppercase)
            || path.split('/').any(|part| environment(part).is_some() && path.starts_with(part))
            || matches!(path, "ci/cd" | "and/or" | "i/o" | "iOS/Android" | "read/write"));
    match (path.contains('/'), path.contains('*')) {
        (false, true) if is_file => Some(format!("**/{path}")),
        (true, true) => Some(path.to_owned()),
        (true, false) if is_file => Some(format!("**/{path}")),
        (has_slash, false) if (has_slash && !is_pair) || is_called_folder => {
            Some(format!("**/{}/**", path.trim_end_matches('/')))
        }
        _ => None,
    }
}
