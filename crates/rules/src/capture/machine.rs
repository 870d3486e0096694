//! Tells a line that a program wrote from one that a person did.

/// Labels that open a line of a log, in lower case.
const LEVELS: &[&str] = &[
    "error", "err", "warning", "warn", "fatal", "hint", "help", "info", "debug", "trace", "panic",
    "remote", "usage",
];

/// How the name of an error's type ends.
const FAULTS: &[&str] = &["Error", "Exception", "Warning", "Violation"];

/// Marks that open a shell prompt, a comment, a table, a tree or a test report.
const OPENERS: &[&str] = &[
    "$ ",
    "% ",
    "➜",
    "❯",
    "//",
    "/*",
    "#!",
    "@@",
    "+++",
    "--- ",
    "-->",
    "|",
    "│",
    "├",
    "└",
    "┌",
    "╭",
    "╰",
    "⎿",
    "⏺",
    "●",
    "✓",
    "✔",
    "✗",
    "✘",
    "×",
    "{",
    "}",
    "diff --git",
    "npm ERR",
    "npm WARN",
    "npm warn",
    "npm error",
    "Traceback",
    "File \"",
    "E  ",
];

/// Whether `line`, already trimmed, is code, data or a log.
pub(super) fn is_machine_line(line: &str) -> bool {
    OPENERS.iter().any(|opener| line.starts_with(opener))
        || ends_as_code(line)
        || (line.starts_with('"') && line.contains("\": "))
        || (line.starts_with("at ")
            && line.ends_with(|c: char| c == ')' || c.is_ascii_digit())
            && line.contains(':'))
        || has_log_label(line)
        || starts_with_timestamp(line)
        || is_mostly_symbols(line)
}

/// "let x = f();", but not "never end a handler with next();".
fn ends_as_code(line: &str) -> bool {
    let plain_words = line.split(' ').take(4).filter(|word| word.chars().all(char::is_alphabetic));
    (line.ends_with(['{', '}', '[', '(']) || (line.ends_with(';') && line.contains(['(', '='])))
        && plain_words.count() < 4
}

/// "error: …", "[WARN] …", "TypeError: …", "API error 400: …", "src/a.rs:3:1: …".
fn has_log_label(line: &str) -> bool {
    let is_level = |word: &str| LEVELS.iter().any(|level| word.eq_ignore_ascii_case(level));
    let first = line.split_whitespace().next().unwrap_or_default();
    let bare = first.trim_matches(['[', ']']);
    let is_shouted_level = is_level(bare) && (bare != first || !bare.contains(char::is_lowercase));
    let Some((label, _)) = line.split_once(": ") else { return is_shouted_level };
    let names_fault = |word: &str| {
        let word = word.split('[').next().unwrap_or(word);
        // People state an exception to a rule under that very label.
        is_level(word) || (label != "Exception" && FAULTS.iter().any(|end| word.ends_with(end)))
    };
    let last_word = label.rsplit(' ').find(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    let words = label.split(' ').take(4).count();
    is_shouted_level
        || (words <= 3 && last_word.is_some_and(names_fault))
        || (words == 1 && label.contains(':'))
        || line.split(": ").skip(1).take(2).any(is_level)
}

/// A time to the second within the first two words.
fn starts_with_timestamp(line: &str) -> bool {
    let is_time = |bytes: &[u8]| {
        matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9', b':', b'0'..=b'9'])
    };
    line.starts_with(|c: char| c.is_ascii_digit() || c == '[')
        && line.split(' ').take(2).any(|word| word.as_bytes().windows(6).any(is_time))
}

/// Brackets and operators outweigh the words, inline code aside.
fn is_mostly_symbols(line: &str) -> bool {
    let (mut symbols, mut words) = (0, 0);
    for outside_code in line.split('`').step_by(2) {
        symbols +=
            outside_code.matches(['{', '}', '[', ']', '(', '=', ';', '<', '|', '\\', '\t']).count();
        words += outside_code.split_whitespace().count();
    }
    symbols >= 3 && symbols * 2 > words
}
