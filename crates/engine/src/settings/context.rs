//! The `[context]` section of the settings.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use anyhow::{Context, Result};
use serde::Deserialize;
use throughline_context::{Gate, Policy};
use throughline_hosts::Sizing;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ContextSettings {
    pub handoff: HandoffMode,
    trigger: Option<Share>,
    target: Option<Share>,
    cap: Option<NonZeroU64>,
    /// For a model whose host does not report one.
    window: Option<NonZeroU64>,
    /// By the start of a model's name. The longest match wins.
    models: BTreeMap<String, ModelSettings>,
}

/// Who shortens the history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HandoffMode {
    #[default]
    Throughline,
    /// The host writes its own summary, and our brief follows it.
    Host,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelSettings {
    trigger: Option<Share>,
    target: Option<Share>,
    cap: Option<NonZeroU64>,
    window: Option<NonZeroU64>,
}

/// Of the window.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
struct Share(f64);

impl TryFrom<f64> for Share {
    type Error = String;

    fn try_from(share: f64) -> Result<Self, String> {
        let refusal = || format!("expected a share of the window such as 0.7, found {share}");
        (share > 0.0 && share <= 1.0).then_some(Self(share)).ok_or_else(refusal)
    }
}

impl ContextSettings {
    /// The count at which the gate opens, for each of a host's models.
    pub(crate) fn triggers(&self, sizings: &[Sizing]) -> Result<Vec<u64>> {
        let gate = |it: &Sizing| {
            Ok(Gate::new(it.window, self.policy(it.model.as_deref())?, it.host_limit))
        };
        sizings.iter().map(|sizing| gate(sizing).map(|gate| gate.trigger)).collect()
    }

    pub(super) fn validate(&self) -> Result<()> {
        let mut models = self.models.keys().map(|name| Some(name.as_str())).chain([None]);
        models.try_for_each(|model| self.policy(model).map(drop))
    }

    /// Goes back to the usual trigger and target.
    pub(super) fn forget_shares(&mut self) {
        (self.trigger, self.target) = (None, None);
        self.models.values_mut().for_each(|own| (own.trigger, own.target) = (None, None));
    }

    pub(crate) fn policy(&self, model: Option<&str>) -> Result<Policy> {
        let own = self.of(model);
        // A general target would not suit a model that has a trigger of its own.
        let target = if own.trigger.is_some() { own.target } else { own.target.or(self.target) };
        let (trigger, cap) = (own.trigger.or(self.trigger), own.cap.or(self.cap));
        Policy::new(
            trigger.map(|share| share.0),
            target.map(|share| share.0),
            cap.map(NonZeroU64::get),
        )
        .context("the [context] settings do not fit together")
    }

    pub(crate) fn window(&self, model: Option<&str>) -> Option<u64> {
        self.of(model).window.or(self.window).map(NonZeroU64::get)
    }

    fn of(&self, model: Option<&str>) -> ModelSettings {
        let model = model.unwrap_or_default().to_lowercase();
        let matching =
            self.models.iter().filter(|(name, _)| model.starts_with(&name.to_lowercase()));
        matching.max_by_key(|(name, _)| name.len()).map(|(_, own)| *own).unwrap_or_default()
    }
}
