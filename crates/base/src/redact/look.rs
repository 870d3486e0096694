//! How much a value looks like a secret, whatever stands around it.

use super::words::{
    KEYS, ORDINARY, PASSWORDS, PLACEHOLDERS, SHORT_PASSWORDS, TECHNICAL, TOKENS, is_constant,
    words_of,
};

/// From the least like a secret to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Look {
    /// A placeholder, a location, or a word that describes a secret.
    Ordinary,
    /// Letters alone, in one word or several.
    Words,
    /// A number, or words and numbers joined as in an identifier.
    Name,
    /// Letters with digits or symbols, as people choose them.
    Mixed,
    /// Generated.
    Random,
}

const JOINERS: [char; 7] = ['_', '-', '.', '/', ':', ' ', '|'];
const ENDINGS: [&str; 10] =
    ["ed", "ing", "able", "ible", "ly", "ive", "less", "tion", "ment", "ous"];

impl Look {
    pub(super) fn of(value: &str) -> Self {
        if is_placeholder(value) || !value.chars().any(char::is_alphanumeric) {
            return Self::Ordinary;
        }
        // A mark at the end says that a type is required or optional.
        if ORDINARY.has(value.trim_end_matches(['!', '?'])) || is_version(value) {
            return Self::Ordinary;
        }
        let parts = || value.split(JOINERS).filter(|part| !part.is_empty());
        if is_location(value) {
            Self::Ordinary
        } else if parts().any(is_generated) || parts().filter(|it| changes(it) >= 2).count() >= 3 {
            Self::Random
        } else if parts().all(is_ordinary) {
            Self::Ordinary
        } else if parts().all(is_word) {
            Self::Words
        } else if parts().all(|part| {
            is_word(part) || is_number(part) || is_technical(part) || is_type_name(part)
        }) {
            Self::Name
        } else {
            Self::Mixed
        }
    }
}

/// Whether the value only shows where a secret goes or comes from.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let name = name.split(['/', '-', '[', ':', '.']).next().unwrap_or(name);
        is_constant(name) || name.len() == 1 || is_identifier(name) && changes(name) == 0
    });
    let is_enclosed = [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%'), ('(', ')')]
        .into_iter()
        .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    let is_template =
        ["${", "$(", "{{", "#{", "%(", "<%", "%s"].iter().any(|it| value.starts_with(it));
    let is_masked = ["xxxx", "XXXX", "***", "•••"].iter().any(|mask| value.contains(mask))
        || value.chars().all(|it| matches!(it, 'x' | 'X' | '*' | '.' | '…'));
    let is_named_so = || {
        value.split(JOINERS).all(|part| is_word(part) || is_number(part))
            && (value.starts_with("your")
                || words_of(value).iter().any(|word| PLACEHOLDERS.has(word)))
    };
    is_variable || is_enclosed || is_template || is_masked || is_named_so()
}

/// Whether the value is what code would call a secret, and so is not one.
pub(super) fn names_a_secret(value: &str) -> bool {
    let is_label = |word: &&str| {
        PASSWORDS.ends(word) || TOKENS.ends(word) || SHORT_PASSWORDS.has(word) || KEYS.has(word)
    };
    Look::of(value) <= Look::Words && words_of(value).iter().any(is_label)
}

/// Whether it is made as people make passwords: with a symbol, or with digits in place of letters.
pub(super) fn is_chosen(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_capitalised = value.starts_with(|first: char| first.is_ascii_uppercase());
    let has_symbol = value.char_indices().skip(1).any(|(index, symbol)| match symbol {
        '!' | '$' | '^' | '&' | '*' => true,
        // These also join an address to its host, and a reference to its number.
        '@' => !value.contains('.') && (is_capitalised || index <= 2),
        '#' => !value.contains('.') && (value.len() > index + 3 || changes(value) > 0),
        _ => false,
    });
    let is_disguised = |word: &str| {
        let inside = word.trim_end_matches(|digit: char| digit.is_ascii_digit());
        let before_letter =
            |pair: &[u8]| b"013457".contains(&pair[0]) && pair[1].is_ascii_lowercase();
        let stem = inside.split(|digit: char| digit.is_ascii_digit()).next().unwrap_or(inside);
        inside.as_bytes().windows(2).any(before_letter)
            && (stem.len() == 1 || !TECHNICAL.has(stem))
            && inside.bytes().filter(u8::is_ascii_digit).count() * 2 < inside.len()
            && inside.bytes().filter(u8::is_ascii_uppercase).count() <= 3
    };
    value.is_ascii()
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_lowercase)
        && (has_symbol || is_capitalised && value.split(JOINERS).any(is_disguised))
}

/// Whether it is a capitalised word or two with a number at the end.
pub(super) fn is_numbered_word(value: &str) -> bool {
    let words = value.trim_end_matches(|digit: char| digit.is_ascii_digit());
    value.starts_with(|first: char| first.is_ascii_uppercase())
        && value.len() >= words.len() + 2
        && words.split(JOINERS).all(is_word)
        && !is_constant(words.trim_end_matches(JOINERS))
        && !words_of(words).last().is_some_and(|word| TECHNICAL.has(word))
}

pub(super) fn is_identifier(value: &str) -> bool {
    value.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(super) fn is_number(part: &str) -> bool {
    part.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

fn is_version(value: &str) -> bool {
    let numbers = value.trim_start_matches(['^', '~', '>', '=', 'v']).split('.');
    value.contains('.') && numbers.take(2).all(is_number)
}

/// A URL, a path, a file's name or an address.
fn is_location(value: &str) -> bool {
    let is_path = |path: &str| {
        path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-~@".contains(&byte))
            && !path.split(JOINERS).any(is_generated)
    };
    let has_extension = value.rsplit_once('.').is_some_and(|(_, extension)| {
        (2..=4).contains(&extension.len()) && extension.bytes().all(|it| it.is_ascii_lowercase())
    });
    let has_scheme = value.split_once("://").is_some_and(|(scheme, _)| is_identifier(scheme));
    has_scheme
        || ["arn:", "unix:", "vault:", "file:"].iter().any(|scheme| value.starts_with(scheme))
        || (value.starts_with(['/', '~', '.']) || has_extension || value.matches('/').count() >= 2)
            && is_path(value)
}

fn is_word(part: &str) -> bool {
    part.chars().all(|letter| letter.is_alphabetic() || matches!(letter, '\'' | '’'))
}

fn is_ordinary(part: &str) -> bool {
    let has_ending = || is_word(part) && ENDINGS.iter().any(|ending| part.ends_with(ending));
    let is_quantity = || {
        let unit = part.trim_start_matches(|digit: char| digit.is_ascii_digit());
        (1..=3).contains(&(part.len() - unit.len())) && unit.len() <= 3
    };
    ORDINARY.has(part) || has_ending() || is_quantity() || is_technical(part)
}

fn is_technical(part: &str) -> bool {
    let stem = part.split(|digit: char| digit.is_ascii_digit()).next().unwrap_or(part);
    TECHNICAL.has(stem)
        && part.len() <= stem.len() + 5
        && changes(part) <= if stem.len() == 1 { 1 } else { 2 }
        && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Capitalised words with a number among them, and none at the end.
fn is_type_name(part: &str) -> bool {
    let last = part.rsplit(|digit: char| digit.is_ascii_digit()).next().unwrap_or(part);
    changes(part) <= 2
        && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && last.starts_with(char::is_uppercase)
        && last.len() >= 6
        && is_pronounceable(last)
}

/// Generated text changes between digits, small letters and capitals far more often than words do.
fn is_generated(part: &str) -> bool {
    let words = words_of(part);
    let letters: usize = words.iter().map(|word| word.len()).sum();
    let has_short_words = words.len() >= 4 && letters * 10 < words.len() * 28;
    let has_long_words =
        words.iter().filter(|word| is_pronounceable(word)).count() * 2 > words.len();
    part.len() >= 10 && (has_short_words || changes(part) >= 4 && !has_long_words)
}

fn is_pronounceable(word: &str) -> bool {
    let vowels = word.bytes().filter(|letter| b"aeiouy".contains(letter)).count();
    word.len() >= 4 && vowels * 4 >= word.len() && word.bytes().any(|letter| letter > b'f')
}

/// How often a digit stands beside a letter.
fn changes(part: &str) -> usize {
    let is_change = |pair: &&[u8]| {
        pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic)
    };
    part.as_bytes().windows(2).filter(is_change).count()
}
