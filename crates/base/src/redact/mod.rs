//! Taking secrets out of text.
//!
//! One pass finds triggers. At each, a secret is known by its [`shapes`], by its [`labels`], or by
//! the talk [`nearby`].

mod labels;
mod look;
mod nearby;
mod shapes;
mod value;
mod words;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use daachorse::DoubleArrayAhoCorasick;
use regex_lite::Regex;

use labels::Name;
use nearby::Talk;

/// What stands in the place of a secret.
pub const REDACTED: &str = "[redacted]";

/// What a few bytes of text may be the sign of.
struct Trigger {
    is_label: bool,
    shapes: &'static [usize],
}

static TRIGGERS: &[Trigger] = include!(concat!(env!("OUT_DIR"), "/triggers.rs"));

/// Gives indices into [`TRIGGERS`].
static FINDER: LazyLock<DoubleArrayAhoCorasick<u16>> = LazyLock::new(|| {
    let built = include_bytes!(concat!(env!("OUT_DIR"), "/triggers.bin"));
    DoubleArrayAhoCorasick::deserialize(built).expect("the build wrote it").0
});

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
    let mut secrets: Vec<Range<usize>> = Vec::new();
    let mut last_name = 0..0;
    let lower = text.bytes().map(|byte| byte.to_ascii_lowercase());
    for found in FINDER.find_overlapping_iter_from_iter(lower) {
        if secrets.last().is_some_and(|last| last.contains(&found.start())) {
            continue;
        }
        let trigger = &TRIGGERS[usize::from(found.value())];
        for &shape in trigger.shapes {
            secrets.extend(shapes::SHAPES[shape].secrets_at(text, found.start()));
        }
        if trigger.is_label && found.end() > last_name.end {
            last_name = labels::name_around(text, found.start()..found.end());
            let name = Name::at(text, last_name.clone());
            secrets
                .extend(name.as_ref().and_then(Name::secret).map(|secret| range_in(text, secret)));
            if let Some(talk) = Talk::of(&text[last_name.clone()], name.map(|name| name.label)) {
                secrets.extend(talk.secrets_around(text, last_name.clone()));
            }
        }
    }
    secrets
}

/// Where `part`, which is a slice of `text`, stands in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Up to `bytes` from the start of the text.
fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Up to `bytes` from the end of the text.
fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
