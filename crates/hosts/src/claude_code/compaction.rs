//! Making Claude Code compact where the gate is.
//!
//! It compacts at `min(percent × (window − 20,000), window − 33,000)`, where `window` is the lesser
//! of the model's and a configured one. So the percentage can place the point for a small model and
//! the configured window for a large one, and subagents on either follow the gate at once.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::settings_files;
use crate::machine::{json_settings, path_variable};
use crate::{SettingsFault, Sizing};

const WINDOW_VARIABLE: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
const PERCENT_VARIABLE: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";

const SMALL: u64 = 200_000;
const LARGE: u64 = 1_000_000;
/// The configured window when there is none.
const DEFAULT_WINDOW: u64 = 400_000;
const LEAST_WINDOW: u64 = 100_000;
const OUTPUT_RESERVE: u64 = 20_000;
const COMPACTION_RESERVE: u64 = 33_000;
/// Our percentage has this many decimals, which tells it from one that a person chose.
const DECIMALS: usize = 6;

/// The values of the two variables.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub(super) struct Variables {
    pub(super) window: Option<String>,
    pub(super) percent: Option<String>,
    /// The window of `--autocompact` or a setting, which the variable would override.
    pub(super) chosen: Option<u64>,
}

/// Where the user has told Claude Code to compact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct OwnChoice {
    window: Option<u64>,
    percent: Option<f64>,
}

impl OwnChoice {
    pub(super) fn in_settings(home: &Path, root: Option<&Path>) -> Result<Self> {
        settings_files(home, root).iter().try_fold(Self::default(), |choice, path| {
            let settings = json_settings(path)?;
            let variable = |name: &str| match &settings["env"][name] {
                Value::Number(number) => Some(number.to_string()),
                other => other.as_str().map(str::to_owned),
            };
            let variables = Variables {
                window: variable(WINDOW_VARIABLE),
                percent: variable(PERCENT_VARIABLE),
                chosen: None,
            };
            let setting = Self { window: settings["autoCompactWindow"].as_u64(), percent: None };
            Ok(choice.or(Self::of(&variables)).or(setting))
        })
    }

    pub(super) fn of(variables: &Variables) -> Self {
        let percent = variables.percent.as_deref();
        if percent.and_then(|it| it.split_once('.')).is_some_and(|(_, it)| it.len() == DECIMALS) {
            return Self { window: variables.chosen, percent: None };
        }
        Self {
            window: variables
                .window
                .as_deref()
                .and_then(|window| window.parse().ok())
                .or(variables.chosen),
            percent: percent.and_then(|it| it.parse().ok()).filter(|it| *it > 0.0),
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self { window: self.window.or(other.window), percent: self.percent.or(other.percent) }
    }

    pub(super) fn sizing(self, model: Option<&str>, window: u64) -> Sizing {
        // A large window that was asked for by name is used to its end.
        let is_uncapped = model.is_some_and(|model| model.ends_with("[1m]"));
        let unset = if is_uncapped { window } else { DEFAULT_WINDOW };
        let limit = threshold(window, self.window.unwrap_or(unset), self.percent.unwrap_or(100.0));
        Sizing { model: model.map(str::to_owned), window, host_limit: Some(limit) }
    }

    pub(super) fn usual_sizings(self) -> [Sizing; 2] {
        [self.sizing(None, SMALL), self.sizing(None, LARGE)]
    }

    /// A small and a large window, one of which is the model's.
    pub(super) fn sizings_with(self, model: Option<&str>, window: u64) -> [Sizing; 2] {
        let mut sizings = self.usual_sizings();
        sizings[usize::from(window > SMALL)] = self.sizing(model, window);
        sizings
    }
}

impl Variables {
    /// The values that meet the triggers of a small and a large window. Where they cannot meet
    /// both, the large one's counts if `large_first`.
    pub(super) fn meeting(windows: [u64; 2], triggers: [u64; 2], large_first: bool) -> Self {
        let usable = |window: u64| window.saturating_sub(OUTPUT_RESERVE).max(1) as f64;
        let share = triggers[0] as f64 / usable(windows[0]);
        let fitting = (triggers[1] as f64 / share).ceil() as u64 + OUTPUT_RESERVE;
        let window = fitting.max(triggers[1] + COMPACTION_RESERVE).max(windows[0]).min(windows[1]);
        let is_met = window == fitting;
        let share =
            if large_first && !is_met { triggers[1] as f64 / usable(window) } else { share };
        // Rounded up, since Claude Code rounds the product down.
        let percent = (share * 100.0 + 1e-6).min(100.0);
        Self {
            window: Some(window.to_string()),
            percent: Some(format!("{percent:.DECIMALS$}")),
            chosen: None,
        }
    }

    pub(super) fn usual(triggers: [u64; 2]) -> Self {
        Self::meeting([SMALL, LARGE], triggers, false)
    }

    /// Each variable that has a value.
    pub(super) fn named(self) -> impl Iterator<Item = (&'static str, String)> {
        let pairs = [(WINDOW_VARIABLE, self.window), (PERCENT_VARIABLE, self.percent)];
        pairs.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

/// These have the large window only if `[1m]` is added to their name.
pub(super) fn usual_window(model: &str) -> Option<u64> {
    let is_small = ["claude-opus-4-6", "claude-sonnet-4-6"].iter().any(|it| model.contains(it));
    (is_small && !model.ends_with("[1m]")).then_some(SMALL)
}

/// The handoff takes the place of a compaction, so without compaction there is none.
pub(super) fn switched_off(home: &Path, root: &Path) -> Option<SettingsFault> {
    const SETTING: &str = "autoCompactEnabled";
    const VARIABLES: [&str; 2] = ["DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"];
    let fault = |cause: &str, place: &dyn std::fmt::Display| SettingsFault {
        message: "automatic compaction is switched off, so no handoff comes".to_owned(),
        fix: format!("remove `{cause}` from {place}"),
    };
    let is_on = |value: &str| matches!(value.trim_matches('"'), "1" | "true" | "yes" | "on");
    if let Some(name) = VARIABLES.iter().find(|name| std::env::var(name).is_ok_and(|it| is_on(&it)))
    {
        return Some(fault(name, &"the environment"));
    }
    // `/config` used to keep the setting among Claude Code's own state.
    let state = path_variable("CLAUDE_CONFIG_DIR").unwrap_or(home.to_owned()).join(".claude.json");
    let mut is_decided = false;
    for path in settings_files(home, Some(root)).into_iter().chain([state]) {
        let settings = json_settings(&path).unwrap_or_default();
        let variable =
            VARIABLES.into_iter().find(|&name| is_on(&settings["env"][name].to_string()));
        let setting = (!is_decided && settings[SETTING] == false).then_some(SETTING);
        if let Some(cause) = variable.or(setting) {
            return Some(fault(cause, &path.display()));
        }
        is_decided |= settings[SETTING] == true;
    }
    None
}

/// Where the Claude Code that started this process will compact, going by the variables it passed on.
pub(super) fn current_threshold(model_window: u64) -> u64 {
    let number = |name| std::env::var(name).ok()?.parse::<f64>().ok();
    let configured = number(WINDOW_VARIABLE).map_or(DEFAULT_WINDOW, |window| window as u64);
    threshold(model_window, configured, number(PERCENT_VARIABLE).unwrap_or(100.0))
}

fn threshold(model_window: u64, configured: u64, percent: f64) -> u64 {
    let window = configured.max(LEAST_WINDOW).min(model_window);
    let share = window.saturating_sub(OUTPUT_RESERVE) as f64 * percent / 100.0;
    (share as u64).min(window.saturating_sub(COMPACTION_RESERVE))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compacts_at(variables: &Variables, window: u64) -> u64 {
        let (configured, percent) = (variables.window.as_ref(), variables.percent.as_ref());
        threshold(window, configured.unwrap().parse().unwrap(), percent.unwrap().parse().unwrap())
    }

    #[test]
    fn one_pair_of_values_meets_the_gate_of_both_window_sizes() {
        for triggers in [[140_000, 367_000], [140_000, 700_000], [50_000, 50_000], [90_000, 95_000]]
        {
            let variables = Variables::usual(triggers);
            assert_eq!([SMALL, LARGE].map(|window| compacts_at(&variables, window)), triggers);
        }
    }

    #[test]
    fn where_both_cannot_be_met_the_model_in_use_is() {
        for triggers in [[140_000, 80_000], [60_000, 900_000]] {
            for (index, window) in [SMALL, LARGE].into_iter().enumerate() {
                let variables = Variables::meeting([SMALL, LARGE], triggers, window == LARGE);
                assert_eq!(compacts_at(&variables, window), triggers[index]);
            }
        }
    }

    #[test]
    fn our_own_values_are_not_mistaken_for_the_users() {
        let limit = |variables| OwnChoice::of(&variables).sizing(None, LARGE).host_limit;
        assert_eq!(limit(Variables::usual([50_000, 50_000])), Some(367_000));
        assert_eq!(
            limit(Variables { window: Some("733000".into()), ..Variables::default() }),
            Some(700_000)
        );
    }
}
