use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use anyhow::{Context, Result};
use regex_lite::Regex;

/// What stands in the place of a secret.
pub const REDACTED: &str = "[redacted]";

const TABLE: &str = include_str!("../data/secrets.tsv");

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let mut patterns = Patterns { all: Vec::new(), openings: [false; OPENINGS] };
    for [trigger, kind, source, _example] in rows() {
        patterns.openings[opening(trigger.bytes().take(3).fold(0, shifted))] = true;
        patterns.all.push(Pattern { trigger, kind, source, compiled: OnceLock::new() });
    }
    patterns
});

struct Patterns {
    all: Vec<Pattern>,
    /// How triggers open, which rules out nearly every position of a text.
    openings: [bool; OPENINGS],
}

const OPENINGS: usize = 1 << 13;

/// The latest bytes, with one more.
fn shifted(window: u32, byte: u8) -> u32 {
    window << 8 | u32::from(byte)
}

/// Where the latest three bytes fall in [`Patterns::openings`], whatever their case.
fn opening(window: u32) -> usize {
    // The multiplier's low byte is zero, which shifts the fourth byte out.
    ((window | 0x20_2020).wrapping_mul(0x3779_B100) >> (u32::BITS - OPENINGS.ilog2())) as usize
}

fn rows() -> impl Iterator<Item = [&'static str; 4]> {
    TABLE.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut cells = line.split('\t');
        std::array::from_fn(|_| cells.next().unwrap_or_default())
    })
}

struct Pattern {
    trigger: &'static str,
    kind: &'static str,
    source: &'static str,
    /// Most texts trigger no pattern, and compiling them all would take longer than a hook may run.
    compiled: OnceLock<Regex>,
}

impl Pattern {
    fn secret_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let (before, rest) = text.as_bytes().split_at(start);
        if !rest.get(..self.trigger.len())?.eq_ignore_ascii_case(self.trigger.as_bytes()) {
            return None;
        }
        // In JSON, a line break before a token ends in a letter.
        let in_word = matches!(before, [.., previous, last] if last.is_ascii_alphabetic() && *previous != b'\\');
        if self.kind == "token" && in_word {
            return None;
        }
        let expression = self.compiled.get_or_init(|| {
            Regex::new(&format!("^(?:{})", self.source)).expect("every pattern is tested")
        });
        let found = expression.captures(&text[start..])?;
        let secret = found.get(1).or(found.get(0))?;
        let holds = |class: fn(&u8) -> bool| secret.as_str().as_bytes().iter().any(class);
        let plausible =
            self.kind != "mixed" || holds(u8::is_ascii_digit) && holds(u8::is_ascii_alphabetic);
        plausible.then(|| start + secret.start()..start + secret.end())
    }
}

/// Takes secrets out of text. The default knows the built-in patterns.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    extra: Vec<Regex>,
}

impl Redactor {
    /// A redactor that also takes out whatever these regular expressions match.
    pub fn with_patterns(patterns: &[String]) -> Result<Self> {
        let compile = |pattern: &String| {
            Regex::new(pattern).with_context(|| format!("`{pattern}` is not a regular expression"))
        };
        Ok(Self { extra: patterns.iter().map(compile).collect::<Result<_>>()? })
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut secrets = built_in_secrets(text);
        let extra = self.extra.iter().flat_map(|pattern| pattern.find_iter(text));
        secrets.extend(extra.filter(|found| !found.is_empty()).map(|found| found.range()));
        if secrets.is_empty() {
            return Cow::Borrowed(text);
        }
        secrets.sort_by_key(|secret| secret.start);
        let (mut redacted, mut copied) = (String::with_capacity(text.len()), 0);
        for secret in secrets {
            if secret.start >= copied {
                redacted.extend([&text[copied..secret.start], REDACTED]);
            }
            copied = copied.max(secret.end);
        }
        Cow::Owned(redacted + &text[copied..])
    }
}

fn built_in_secrets(text: &str) -> Vec<Range<usize>> {
    let Patterns { all, openings } = &*PATTERNS;
    let mut secrets: Vec<Range<usize>> = Vec::new();
    let mut window = 0;
    for (end, byte) in text.bytes().enumerate() {
        window = shifted(window, byte);
        if openings[opening(window)]
            && let Some(position) = end.checked_sub(2)
            && secrets.last().is_none_or(|last| last.end <= position)
        {
            secrets.extend(all.iter().find_map(|pattern| pattern.secret_at(text, position)));
        }
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Examples are spelled out only here, so that no secret scanner trips over the repository.
    fn spell_out(example: &str) -> String {
        let filler = |found: &regex_lite::Captures| {
            "a1B2c3".chars().cycle().take(found[1].parse().unwrap()).collect::<String>()
        };
        Regex::new(r"~(\d+)").unwrap().replace_all(example, filler).into_owned()
    }

    #[test]
    fn each_pattern_takes_out_the_secret_of_its_example() {
        let secret = Regex::new("«.*»").unwrap();
        for [.., example] in rows() {
            let example = format!("키 {}", spell_out(example));
            let text = example.replace(['«', '»'], "");
            assert_eq!(Redactor::default().redact(&text), secret.replace(&example, REDACTED));
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for line in include_str!("../data/not-secrets.txt").lines() {
            assert_eq!(Redactor::default().redact(line), line);
        }
    }

    #[test]
    fn a_token_after_an_escaped_line_break_is_found() {
        let json = spell_out(r#""one\nghp_~36""#);
        assert_eq!(Redactor::default().redact(&json), r#""one\n[redacted]""#);
    }

    #[test]
    fn extra_patterns_merge_with_built_in_ones() {
        let redactor = Redactor::with_patterns(&[r"corp-\S+".to_owned()]).unwrap();
        assert_eq!(redactor.redact(&spell_out("a corp-ghp_~36! b")), "a [redacted] b");
    }
}
