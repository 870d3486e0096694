//! How much a value looks like a secret, whatever stands around it.

use super::head;
use super::words::{
    ALGORITHMS, FAMILIAR, ORDINARY, PLACEHOLDERS, is_constant, is_identifier, words_of,
};

/// From the least like a secret to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Look {
    /// A placeholder, a location, or a word that describes a secret.
    Ordinary,
    /// Numbers and the words of a programmer's day, as in an identifier.
    Familiar,
    /// Letters alone, in words that code seldom uses.
    Unfamiliar,
    /// Such words with a number or a symbol, or enough of them for a passphrase.
    Mixed,
    /// Made to meet a password policy.
    Chosen,
    /// Generated.
    Random,
}

/// The start of a longer value says enough of it.
const TELLING_BYTES: usize = 160;
const JOINERS: [char; 7] = ['_', '-', '.', '/', ':', ' ', '|'];
const SYMBOLS: [char; 12] = ['!', '@', '#', '$', '%', '^', '&', '*', '+', '?', '~', ';'];
/// How public keys, certificates, pictures, JSON and addresses of content or accounts begin.
const ENCODED_DATA: [&str; 9] = ["AAAA", "MII", "MFk", "iVBOR", "R0lGOD", "eyJ", "Qm", "0x", "pk_"];
/// Words with these endings describe something.
const DESCRIBING_ENDINGS: [&str; 7] = ["ed", "able", "ible", "ly", "ive", "less", "tion"];
/// Most words with these do, but some would serve as passwords.
const LEARNED_ENDINGS: [&str; 9] = ["ing", "ment", "ous", "ic", "al", "ish", "ary", "ory", "ful"];
/// What else a familiar word may take on.
const ENDINGS: [&str; 10] = ["", "s", "es", "d", "r", "er", "ers", "or", "ing", "ment"];

impl Look {
    pub(super) fn of(value: &str) -> Self {
        let value = head(value, TELLING_BYTES);
        if is_placeholder(value) || is_version(value) || is_location(value) {
            return Self::Ordinary;
        }
        let parts = || value.split(JOINERS).filter(|part| !part.is_empty());
        if parts().any(is_generated) || parts().filter(|part| changes(part) >= 2).count() >= 3 {
            return Self::Random;
        }
        // A mark at the end says that a type is required or optional.
        if parts().all(|part| is_ordinary(part.trim_end_matches(['!', '?']))) {
            return Self::Ordinary;
        }
        let words = words_of(value);
        let unfamiliar = words.iter().filter(|word| !is_familiar(word)).count();
        let has_digit = value.contains(|it: char| it.is_ascii_digit());
        let has_lower = value.contains(|it: char| it.is_ascii_lowercase());
        let has_upper = value.contains(|it: char| it.is_ascii_uppercase());
        let is_passphrase = unfamiliar >= 2 && parts().count() >= 3 && unfamiliar * 2 > words.len();
        let is_made_up =
            unfamiliar > 0 || value.starts_with(char::is_uppercase) || value.ends_with('!');
        let is_disguised = parts().any(has_digit_for_letter);
        if has_digit && has_lower && is_made_up && has_added_symbol(value)
            || has_upper && is_disguised
        {
            Self::Chosen
        } else if (is_made_up || has_digit) && value.trim_end_matches(['!', '?']).contains(SYMBOLS)
            || has_digit && value.ends_with('!')
            || has_digit && has_lower && unfamiliar > 0
            || is_disguised
            || is_numbered_word(value)
            || is_passphrase
        {
            Self::Mixed
        } else if !has_digit
            && (unfamiliar > 0 || !value.is_ascii())
            && !has_ending(value, &LEARNED_ENDINGS)
        {
            Self::Unfamiliar
        } else {
            Self::Familiar
        }
    }
}

/// Whether the value only shows where a secret goes or comes from.
pub(super) fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let name = name.split(['/', '-', '[', ':', '.']).next().unwrap_or(name);
        is_constant(name) || name.len() == 1 || is_identifier(name) && changes(name) == 0
    });
    let is_enclosed = [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%'), ('(', ')'), ('@', '@')]
        .into_iter()
        .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    let is_template = ["${", "{{", "]("].iter().any(|sign| value.contains(sign))
        || ["$(", "#{", "%(", "<%", "%s"].iter().any(|sign| value.starts_with(sign));
    let is_call = value.ends_with(')')
        && value
            .split_once('(')
            .is_some_and(|(name, _)| words_of(name).into_iter().all(is_familiar));
    let is_pattern = [".*", "=%s", "[^", "[a-z", "[A-Z", "[0-9", "\\d+", "\\w+", "\\S+"]
        .iter()
        .any(|sign| value.contains(sign));
    let is_masked = ["xxxx", "XXXX", "***", "•••", "...", "…"].iter().any(|it| value.contains(it))
        || value.chars().all(|it| matches!(it, 'x' | 'X') || !it.is_alphanumeric());
    let is_named_so = || {
        value.split(JOINERS).all(|part| changes(part) == 0)
            && (value.starts_with("your") || words_of(value).iter().any(|it| PLACEHOLDERS.has(it)))
    };
    is_variable || is_enclosed || is_template || is_call || is_pattern || is_masked || is_named_so()
}

/// Whether a generated value is that of an id, a fingerprint, an address or a name with a hash in it.
pub(super) fn is_identifying(value: &str) -> bool {
    let is_fingerprint =
        [16, 40].contains(&value.len()) && is_hex(value) && !value.contains(char::is_lowercase);
    let mut parts = value.split(JOINERS);
    let is_named = parts.clone().count() > 1 && parts.any(|part| part.len() >= 7 && is_hex(part));
    is_fingerprint || is_named || ENCODED_DATA.iter().any(|it| value.starts_with(it))
}

pub(super) fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        || value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'))
}

pub(super) fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_familiar(word: &str) -> bool {
    let is_listed = |stem: &str| FAMILIAR.has(stem) || ORDINARY.has(stem) || ALGORITHMS.has(stem);
    let lower = word.to_ascii_lowercase();
    let mut stems = ENDINGS.iter().chain(&DESCRIBING_ENDINGS).filter_map(|ending| {
        lower.strip_suffix(ending).filter(|stem| stem.len() >= 3 || ending.is_empty())
    });
    word.len() == 1 || stems.any(|stem| is_listed(stem) || is_listed(&format!("{stem}e")))
}

fn has_ending(word: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| word.ends_with(ending))
}

fn is_version(value: &str) -> bool {
    let numbers = value.trim_start_matches(['^', '~', '>', '=', 'v']).split('.');
    value.contains('.') && numbers.take(2).all(is_number)
}

/// A URL, a path, a file's name, an address, or a key that is meant to be published.
fn is_location(value: &str) -> bool {
    let has_extension = value.rsplit_once('.').is_some_and(|(_, extension)| {
        (2..=4).contains(&extension.len()) && extension.bytes().all(|it| it.is_ascii_lowercase())
    });
    let is_path = || {
        value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/\\:._-~@".contains(&byte))
            && !value.split(JOINERS).any(is_generated)
    };
    let has_folders = value.starts_with(['/', '~', '.']) || value.matches(['/', '\\']).count() >= 2;
    value.split_once("://").is_some_and(|(scheme, _)| is_identifier(scheme))
        || ["arn:", "unix:", "vault:", "file:", "env:", "pk_live_", "pk_test_"]
            .iter()
            .any(|it| value.starts_with(it))
        || (has_folders || has_extension) && is_path()
}

/// A word that describes, a quantity or an algorithm.
fn is_ordinary(part: &str) -> bool {
    let rest = part.trim_start_matches(|it: char| it.is_ascii_alphabetic());
    let letters = &part[..part.len() - rest.len()];
    if rest.is_empty() {
        let describes =
            has_ending(part, &DESCRIBING_ENDINGS) || part.ends_with("ing") && is_familiar(part);
        return ORDINARY.has(part) || ALGORITHMS.has(part) || describes && part.len() <= 14;
    }
    let unit = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let digits = rest.len() - unit.len();
    let is_quantity = letters.is_empty() && digits <= 3;
    (is_quantity || ALGORITHMS.has(letters))
        && (1..=5).contains(&digits)
        && unit.len() <= if letters.len() == 1 { 1 } else { 3 }
        && unit.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// A word, or capitalised words, and then a number that is no part of an algorithm's name.
fn is_numbered_word(value: &str) -> bool {
    let letters = value.trim_end_matches(|it: char| it.is_ascii_digit());
    let words = words_of(letters);
    let is_one_word = words.len() == 1 && !letters.ends_with(JOINERS);
    value.len() >= letters.len() + 2
        && letters.contains(char::is_lowercase)
        && (is_one_word || value.starts_with(char::is_uppercase))
        && !words.last().is_some_and(|word| ALGORITHMS.has(word))
}

/// Whether it has a symbol that no name, address or reference would have there.
fn has_added_symbol(value: &str) -> bool {
    value.char_indices().skip(1).any(|(index, symbol)| match symbol {
        '!' | '$' | '^' | '&' | '*' => true,
        '@' if value.starts_with(char::is_uppercase) => !value.contains('.'),
        '@' => index <= 2 && !value.contains(['.', '-']),
        '#' => !value.contains('.') && (value.len() > index + 3 || changes(value) > 0),
        _ => false,
    })
}

/// Whether a digit stands in a word for the letter that it resembles.
fn has_digit_for_letter(part: &str) -> bool {
    let count = |class: fn(&u8) -> bool| part.bytes().filter(class).count();
    let is_disguise = |(index, _): (usize, &str)| {
        let after = &part[index + 1..];
        let is_in_a_name = |before: &str| {
            ALGORITHMS.has(before) && (before.len() > 1 || is_familiar(words_of(after)[0]))
        };
        after.starts_with(|it: char| it.is_ascii_lowercase())
            && words_of(&part[..index]).pop().is_some_and(|before| !is_in_a_name(before))
    };
    count(u8::is_ascii_digit) * 2 < part.len()
        && count(u8::is_ascii_uppercase) <= 3
        && !is_hex(part)
        && part.match_indices(['0', '1', '3', '4', '5', '7']).any(is_disguise)
}

/// Generated text falls into many runs of letters, of which few could be words.
fn is_generated(part: &str) -> bool {
    if part.len() < 10
        || is_number(part)
        || !part.contains(|it| matches!(it, '0'..='9' | 'A'..='Z'))
    {
        return false;
    }
    let runs = words_of(part);
    let is_word = |run: &&&str| is_pronounceable(run) || run.len() >= 3 && is_familiar(run);
    let in_words = || runs.iter().filter(is_word).map(|word| word.len()).sum::<usize>();
    part.len() >= 16 && is_hex(part) || runs.len() >= 3 && in_words() * 2 < part.len()
}

fn is_pronounceable(word: &str) -> bool {
    let is_vowel = |letter: char| "aeiouy".contains(letter.to_ascii_lowercase());
    word.len() >= 4
        && word.matches(is_vowel).count() * 5 >= word.len()
        && word.split(is_vowel).all(|consonants| consonants.len() <= 3)
        && word.bytes().any(|letter| letter > b'f')
}

/// How often a digit stands beside a letter.
fn changes(part: &str) -> usize {
    let is_change = |pair: &&[u8]| {
        pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic)
    };
    part.as_bytes().windows(2).filter(is_change).count()
}
