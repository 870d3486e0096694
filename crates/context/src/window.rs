//! The size of a model's context window, and how sure we are of it.

use serde::{Deserialize, Serialize};

use crate::data_file::DataFile;

static WINDOWS: DataFile = DataFile::new(include_str!("../data/windows.txt"));
const ASSUMED: u64 = 200_000;
const MILLION: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub tokens: u64,
    pub source: WindowSource,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WindowSource {
    /// A flag or a setting.
    Given,
    /// The host said so.
    Reported,
    /// Nobody said. One model name can have several windows, so even a known name is a guess.
    #[default]
    Assumed,
}

impl Window {
    pub fn given(tokens: u64) -> Self {
        Self { tokens, source: WindowSource::Given }
    }

    pub fn reported(tokens: u64) -> Self {
        Self { tokens, source: WindowSource::Reported }
    }

    /// The usual window of `model`, unless it has been seen to hold `reported` tokens, and more.
    pub fn assumed(model: Option<&str>, reported: u64) -> Self {
        Self::usually(model.and_then(usual_window).unwrap_or(ASSUMED), reported)
    }

    /// Like [`Self::assumed`], where a host gives the model less than its API does.
    pub fn usually(usual: u64, reported: u64) -> Self {
        let tokens = if reported > usual { usual.max(MILLION) } else { usual };
        Self { tokens, source: WindowSource::Assumed }
    }

    /// The share of the window that `tokens` fill, from 0 to 1.
    pub fn occupancy(self, tokens: u64) -> f64 {
        (tokens as f64 / self.tokens.max(1) as f64).min(1.0)
    }
}

fn usual_window(model: &str) -> Option<u64> {
    let model = model.to_ascii_lowercase();
    if model.ends_with("[1m]") {
        return Some(MILLION);
    }
    // Gateways put a vendor first: `google/gemini-3-pro`, `us.anthropic.claude-opus-4-6`.
    let names = || model.match_indices(['/', '.']).map(|(at, _)| &model[at + 1..]).chain([&*model]);
    // They also write `claude-opus-4.6`.
    let plain = |name: &str| name.replace('.', "-");
    WINDOWS
        .pairs()
        .filter(|(prefix, _)| names().any(|name| plain(name).starts_with(&plain(prefix))))
        .max_by_key(|(prefix, _)| prefix.len())
        .and_then(|(_, tokens)| tokens.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_recognised_behind_a_vendor_prefix() {
        for (model, tokens) in [
            ("google/gemini-3-pro-preview", 1_048_576),
            ("us.anthropic.claude-opus-5-6", 1_000_000),
            ("claude-opus-4-5", 200_000),
            ("anthropic/claude-opus-4.6", 1_000_000),
            ("claude-mythos-preview", 1_000_000),
            ("gpt-6.1-sol", 872_000),
            ("Claude-Opus-4-6[1m]", 1_000_000),
            ("gpt-4.1-mini", 1_047_576),
            ("something-new", 200_000),
        ] {
            assert_eq!(Window::assumed(Some(model), 0).tokens, tokens, "{model}");
        }
    }

    #[test]
    fn usage_beyond_the_usual_window_shows_that_it_is_the_large_one() {
        assert_eq!(Window::assumed(Some("claude-sonnet-4-5"), 250_000).tokens, MILLION);
    }
}
