//! How a model's steps fare as its context fills, from the user's own conversations.
//!
//! Steps of one conversation resemble each other, so every interval and test here treats the
//! conversation, not the step, as the thing that was sampled.

mod bands;
mod faults;
mod knee;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::bands::Band;
use self::faults::LOOKBACK;
pub use self::faults::{Fault, Faults, Step, Stretch, Tracker};
pub use self::knee::{Knee, LEAST_CONVERSATIONS, Trend};
use crate::Window;
use crate::simulate::SuccessCurve;

/// Suggested triggers are multiples of one in this many parts of the window.
const TRIGGER_PARTS: f64 = 20.0;
const CAP_STEP: u64 = 1_000;

/// The steps of one model in one conversation.
pub struct Sample {
    pub model: String,
    pub window: Window,
    pub steps: Vec<Step>,
}

#[derive(Debug, Serialize)]
pub struct ModelCurve {
    pub model: String,
    pub conversations: usize,
    pub steps: usize,
    /// The number of steps with each fault.
    pub faults: BTreeMap<Fault, usize>,
    pub by_occupancy: Axis,
    pub by_tokens: Axis,
    /// A share of the window that lies below the knee's interval.
    pub suggested_trigger: Option<f64>,
    /// The same in tokens.
    pub suggested_cap: Option<u64>,
    /// One minus the fitted faults per step, for `simulate`.
    pub success: Option<SuccessCurve>,
}

#[derive(Debug, Serialize)]
pub struct Axis {
    pub bands: Vec<Band>,
    pub finding: Trend,
    pub knee: Option<Knee>,
}

/// A conversation's steps, each with its place on one axis.
type Series = Vec<(f64, Faults)>;

/// A curve for each model, the one with the most steps first.
pub fn curves(samples: &[Sample]) -> Vec<ModelCurve> {
    let mut by_model: BTreeMap<&str, Vec<&Sample>> = BTreeMap::new();
    for sample in samples.iter().filter(|sample| !sample.steps.is_empty()) {
        by_model.entry(&sample.model).or_default().push(sample);
    }
    let mut curves: Vec<_> =
        by_model.iter().map(|(model, samples)| curve(model, samples)).collect();
    curves.sort_by_key(|curve| std::cmp::Reverse(curve.steps));
    curves
}

fn curve(model: &str, samples: &[&Sample]) -> ModelCurve {
    let steps = || samples.iter().flat_map(|sample| &sample.steps);
    let faults = tally(steps().map(|step| step.faults));
    // A conversation's first steps have less behind them to repeat, which would look like a knee.
    let repeats = faults[&Fault::RepeatedCall] + faults[&Fault::Reread];
    let warm_up = if repeats > 0 { LOOKBACK } else { 0 };
    let axis = |place: fn(Window, u64) -> f64, band: fn(f64) -> f64| {
        let series = |sample: &&Sample| -> Series {
            sample
                .steps
                .iter()
                .map(|step| (place(sample.window, step.tokens), step.faults))
                .collect()
        };
        let all: Vec<Series> = samples.iter().map(series).collect();
        let peak = all.iter().flatten().map(|&(place, _)| place).fold(f64::MIN_POSITIVE, f64::max);
        let (finding, knee) = knee::fit(&all, warm_up, peak);
        Axis { bands: bands::bands(&all, band(peak)), finding, knee }
    };
    let by_occupancy = axis(Window::occupancy, |peak| round_width(peak).min(0.1));
    let by_tokens = axis(|_, tokens| tokens as f64, round_width);
    let below = |axis: &Axis| axis.knee.as_ref().map(|knee| knee.interval.0.min(knee.at * 0.98));
    ModelCurve {
        model: model.to_owned(),
        conversations: samples.len(),
        steps: steps().count(),
        faults,
        suggested_trigger: below(&by_occupancy)
            .map(|share| (share * TRIGGER_PARTS).floor() / TRIGGER_PARTS)
            .filter(|&share| share > 0.0),
        suggested_cap: below(&by_tokens).map(|n| n as u64 / CAP_STEP * CAP_STEP).filter(|&n| n > 0),
        success: by_occupancy.knee.as_ref().and_then(success),
        by_occupancy,
        by_tokens,
    }
}

fn tally(steps: impl Iterator<Item = Faults> + Clone) -> BTreeMap<Fault, usize> {
    let count = |fault| steps.clone().filter(|faults| faults.contains(fault)).count();
    Fault::ALL.into_iter().map(|fault| (fault, count(fault))).collect()
}

/// A round width that gives at most twelve bands up to `peak`.
fn round_width(peak: f64) -> f64 {
    let power = 10f64.powf((peak / 12.0).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|n| n * power).find(|n| n * 12.0 > peak).unwrap_or(10.0 * power)
}

fn success(knee: &Knee) -> Option<SuccessCurve> {
    let rounded = |n: f64| (n.clamp(0.0, 1.0) * 1000.0).round() / 1000.0;
    let (start, end) = (rounded(knee.at), rounded(knee.worst_at.max(knee.at + 0.002)));
    vec![(start, rounded(1.0 - knee.before)), (end, rounded(1.0 - knee.worst))].try_into().ok()
}
