//! What the text around a rule says of where it holds, and of its exceptions.

use throughline_language::list::sections::*;

/// A longer lead line is prose, in which the name of a system or a role is no condition.
const LABEL_WORDS: usize = 12;

/// What a heading or a lead line makes of the rules under it, the weakest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Setting {
    Anywhere,
    /// They hold in these folders or files.
    Places(Vec<String>),
    /// They hold under a condition that no check can evaluate.
    Conditional,
    /// They show something, and may be the opposite of what is wanted.
    Example,
    Retired,
}

impl Setting {
    pub(super) fn of(text: &str) -> Self {
        let places = places_in(text);
        let prose = places.iter().fold(text.to_owned(), |text, place| text.replace(place, " "));
        let prose = prose.to_lowercase();
        let all = words(&prose);
        let is_label = all.len() <= LABEL_WORDS;
        // A list names a setting only if every part does. Otherwise it lists topics.
        let names_setting = |part: &str| SETTINGS.is_among(&words(part));
        let topics = prose.replace(" and ", "&");
        let is_setting = is_label && topics.split('&').all(names_setting);
        let is_opened = OPENERS
            .after(&all)
            .is_some_and(|rest| places.is_empty() && !rest.iter().all(|word| GENERAL.has(word)));
        if is_label && (RETIRED.is_among(&all) || KOREAN_RETIRED.is_inside(&prose)) {
            Self::Retired
        } else if EXAMPLES.is_among(&all) && is_label {
            Self::Example
        } else if is_opened
            || is_setting
            || CONDITIONS.is_among(&all)
            || KOREAN_SETTINGS.is_inside(&prose)
        {
            Self::Conditional
        } else if is_label && !places.is_empty() && OUTSIDE.is_among(&all) {
            Self::Places(places.iter().map(|place| format!("!{place}")).collect())
        } else if is_label && !places.is_empty() {
            Self::Places(places)
        } else {
            Self::Anywhere
        }
    }

    /// A title names the project, whose name may well be "Windows Terminal".
    pub(super) fn of_title(text: &str) -> Self {
        let lower = text.to_lowercase();
        match Self::of(text) {
            Self::Retired => Self::Retired,
            setting if OPENERS.after(&words(&lower)).is_some() => setting,
            _ => Self::Anywhere,
        }
    }

    /// What a label before a rule, or a note in brackets, makes of that rule alone.
    pub(super) fn of_own_label(text: &str) -> Self {
        let lower = text.to_lowercase();
        let before = lower.split_once([':', ']']).map(|(label, _)| label);
        let after =
            lower.trim_end_matches('.').strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let is_setting = |label: &str| {
            let mut rest = words(label);
            rest.retain(|word| !AROUND_SETTINGS.has(word));
            !label.contains('`') && SETTINGS.after(&rest).is_some_and(<[_]>::is_empty)
        };
        // Within the sentence, such a note is about the banned thing.
        let is_retired = after.is_some_and(|(rule, note)| {
            rule.trim_end().ends_with('.') && (WITHDRAWN.has(note) || RETIRED.has(note))
        });
        let mut labels = before.into_iter().chain(after.map(|(_, note)| note));
        if is_retired || labels.any(is_setting) { Self::Conditional } else { Self::Anywhere }
    }

    /// What a paragraph such as "These rules apply only in CI" makes of the rest of its section.
    pub(super) fn of_section_note(text: &str) -> Self {
        let lower = text.to_lowercase();
        let all = words(&lower);
        if !THIS_SECTION.is_among(&all) || text.ends_with(':') {
            return Self::Anywhere;
        }
        let places = places_in(text);
        let names_general = |at: usize| {
            CONDITIONS.after(&all[at..]).is_some_and(|rest| rest.iter().all(|it| GENERAL.has(it)))
        };
        if RETIRED.is_among(&all) {
            Self::Conditional
        } else if !CONDITIONS.is_among(&all) && !SETTINGS.is_among(&all)
            || (0..all.len()).any(names_general)
        {
            Self::Anywhere
        } else if places.is_empty() {
            Self::Conditional
        } else {
            Self::Places(places)
        }
    }
}

pub(super) fn words(lower: &str) -> Vec<&str> {
    let words = lower.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words.filter(|word| word.contains(char::is_alphabetic)).collect()
}

/// The folders and globs that a text names: `web/`, or in backticks `packages/api` and `*.sql`.
fn places_in(text: &str) -> Vec<String> {
    let mut places = Vec::new();
    // After "in", a plain name is a folder too.
    if let [lead, name, "" | ":"] = text.split('`').collect::<Vec<_>>()[..]
        && INSIDE.has_in_any_case(lead.trim())
        && name.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    {
        return vec![format!("{name}/")];
    }
    for (index, span) in text.split('`').enumerate() {
        let is_code = index % 2 == 1;
        let names = span.split(|c: char| !c.is_ascii_graphic() || "(),:".contains(c));
        for name in names.map(|name| if is_code { name } else { name.trim_matches('*') }) {
            let last = name.rsplit('/').next().unwrap_or(name);
            let is_path = name.contains('/') && !last.contains('.') || last.starts_with("*.");
            let is_place = name.ends_with('/') || (is_code && span == name && is_path);
            if is_place
                && name.contains(char::is_alphanumeric)
                && !name.starts_with(['@', '~'])
                && !name.starts_with("//")
            {
                places.push(name.to_owned());
            }
        }
    }
    places
}

/// Whether a lead line says no more than that a ban is for whoever works here.
pub(super) fn adds_nothing(lead: &str, ban: &str) -> bool {
    let is_about_git = GIT_DEEDS.is_among(&words(&ban.to_lowercase()));
    let is_empty = |word: &&str| EMPTY.has(word) || (is_about_git && GIT_MOMENTS.has(word));
    words(&lead.to_lowercase()).iter().all(is_empty)
}

/// Whether a quotation is the author's own stressed words, and not an exhibit.
pub(super) fn is_stressed(text: &str) -> bool {
    STRESS.after(&words(&text.to_lowercase())).is_some()
}

pub(super) fn opens_exception(text: &str) -> bool {
    let lower = text.to_lowercase();
    // With no colon or verb, the word begins the name of a topic.
    let is_topic = |rest: &[&str]| {
        lower.contains("exception ") && !lower.contains(':') && !rest.contains(&"is")
    };
    EXCEPTION_OPENERS.after(&words(&lower)).is_some_and(|rest| !is_topic(rest))
}

pub(super) fn permits(text: &str) -> bool {
    let lower = text.to_lowercase();
    let all = words(&lower);
    (PERMISSIONS.is_among(&all) && REFUSALS.after(&all).is_none())
        || KOREAN_PERMISSIONS.is_inside(&lower)
}

pub(super) fn names_a_choice(text: &str) -> bool {
    let lower = text.to_lowercase();
    let all = words(&lower);
    all.len() <= LABEL_WORDS && CHOICES.is_among(&all)
}
