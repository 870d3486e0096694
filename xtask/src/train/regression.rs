//! Logistic regression by coordinate descent, with an L2 penalty that is lighter on a feature the
//! more it leans to one label.
//!
//! There is no randomness and only basic arithmetic, so the same examples give the same bytes.

use std::collections::BTreeMap;

use throughline_rules::capture::training::probability;

use super::corpus::Labelled;

const SWEEPS: usize = 40;
const PENALTY: f32 = 2.0;

/// What a feature counts for that is as common in rules as in other sentences.
const LEAST_LEAN: f32 = 0.3;

/// A feature of a single example would only memorise it.
const FEWEST_EXAMPLES: usize = 2;

pub(super) struct Weights(BTreeMap<u32, f32>);

impl Weights {
    pub(super) fn fit<'a>(examples: impl Iterator<Item = &'a Labelled>) -> Self {
        let mut columns: BTreeMap<u32, Vec<(usize, f32)>> = BTreeMap::new();
        let mut rows = Vec::new();
        for (row, example) in examples.enumerate() {
            rows.push(Row { label: f32::from(example.is_rule), log_odds: 0.0 });
            for feature in &example.features {
                columns.entry(feature.key).or_default().push((row, feature.value));
            }
        }
        let totals = count_labels(columns.values().flatten(), &rows);
        columns.retain(|_, column| column.len() >= FEWEST_EXAMPLES);

        let penalty = |column: &Vec<_>| {
            let [others, rules] = count_labels(column.iter(), &rows);
            let lean = libm::logf((rules / totals[1]) / (others / totals[0])).abs() + LEAST_LEAN;
            PENALTY / (lean * lean)
        };
        let penalties: Vec<_> = columns.values().map(penalty).collect();
        let mut weights = vec![0.0; columns.len()];
        for _ in 0..SWEEPS {
            for ((weight, column), &penalty) in
                weights.iter_mut().zip(columns.values()).zip(&penalties)
            {
                let step = newton_step(*weight, penalty, column, &rows);
                *weight += step;
                column.iter().for_each(|&(row, value)| rows[row].log_odds += step * value);
            }
        }
        Self(columns.into_keys().zip(weights).collect())
    }

    pub(super) fn likelihood(&self, example: &Labelled) -> f32 {
        probability(
            example
                .features
                .iter()
                .filter_map(|feature| Some(self.0.get(&feature.key)? * feature.value))
                .sum(),
        )
    }

    pub(super) fn into_map(self) -> BTreeMap<u32, f32> {
        self.0
    }
}

struct Row {
    label: f32,
    log_odds: f32,
}

/// How many of `entries` are of other sentences and of rules, each from one up.
fn count_labels<'a>(entries: impl Iterator<Item = &'a (usize, f32)>, rows: &[Row]) -> [f32; 2] {
    entries.fold([1.0, 1.0], |[others, rules], &(row, _)| {
        [others + 1.0 - rows[row].label, rules + rows[row].label]
    })
}

/// The change to one weight that most lowers the loss, bounded so that it cannot overshoot far.
fn newton_step(weight: f32, penalty: f32, column: &[(usize, f32)], rows: &[Row]) -> f32 {
    let (mut slope, mut curvature) = (penalty * weight, penalty);
    for &(row, value) in column {
        let likelihood = probability(rows[row].log_odds);
        slope += (likelihood - rows[row].label) * value;
        curvature += likelihood * (1.0 - likelihood) * value * value;
    }
    (-slope / curvature).clamp(-1.0, 1.0)
}
