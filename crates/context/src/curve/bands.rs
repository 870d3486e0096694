//! Faults per step in equal bands of an axis.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Fault, Faults, Series, tally};

#[derive(Debug, Serialize)]
pub struct Band {
    pub from: f64,
    pub to: f64,
    pub steps: usize,
    pub conversations: usize,
    /// The number of steps with each fault.
    pub faults: BTreeMap<Fault, usize>,
    /// Faults per step.
    pub rate: f64,
    /// A 95% interval. A single conversation says nothing of how conversations vary, and has none.
    pub interval: Option<(f64, f64)>,
}

/// The bands that hold any step.
pub(super) fn bands(all: &[Series], width: f64) -> Vec<Band> {
    let mut bands: BTreeMap<u64, BTreeMap<usize, Vec<Faults>>> = BTreeMap::new();
    for (conversation, series) in all.iter().enumerate() {
        for &(place, faults) in series {
            // A full window belongs to the last band, not to one of its own.
            let band =
                if place == 1.0 { (place / width).ceil() - 1.0 } else { place / width + 1e-9 };
            bands.entry(band as u64).or_default().entry(conversation).or_default().push(faults);
        }
    }
    let edge = |band: u64| (band as f64 * width * 1e6).round() / 1e6;
    let bands = bands.into_iter().map(|(band, groups)| {
        let totals: Vec<(f64, f64)> = (groups.values())
            .map(|steps| (steps.len() as f64, steps.iter().map(|faults| faults.count()).sum()))
            .collect();
        let steps: usize = groups.values().map(Vec::len).sum();
        let rate = totals.iter().map(|(_, faults)| faults).sum::<f64>() / steps as f64;
        Band {
            from: edge(band),
            to: edge(band + 1),
            steps,
            conversations: groups.len(),
            faults: tally(groups.values().flatten().copied()),
            rate,
            interval: (groups.len() > 1).then(|| interval(&totals, steps as f64, rate)),
        }
    });
    bands.collect()
}

/// The score interval for a rate, with the steps discounted by how much more conversations
/// differ than independent steps would. `totals` are each conversation's steps and faults.
fn interval(totals: &[(f64, f64)], steps: f64, rate: f64) -> (f64, f64) {
    let freedom = totals.len() as f64 - 1.0;
    let spread: f64 = totals.iter().map(|(steps, faults)| (faults - rate * steps).powi(2)).sum();
    let design_effect = (spread * (freedom + 1.0) / freedom / (rate * steps)).max(1.0);
    let effective = steps / design_effect;
    // Student's t at 97.5%, to within 3%.
    let t = 1.96 + 2.4 / freedom + 3.0 / freedom.powi(2) + 5.3 / freedom.powi(4);
    let shift = t * t / (2.0 * effective);
    let reach = (2.0 * rate * shift + shift * shift).sqrt();
    ((rate + shift - reach).max(0.0), rate + shift + reach)
}
