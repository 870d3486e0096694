//! A linear model, read in place from the bytes that `cargo xtask train` wrote.

use super::clause::Clause;
use super::features::features;

/// A feature's key and its weight in fixed point, both little-endian.
type Record = [u8; 6];

const FIXED_POINT_ONE: f32 = 2048.0;

/// The log-odds that the clause states a rule. A feature that the model lacks weighs nothing.
pub(super) fn log_odds(clause: Clause) -> f32 {
    let records = clause.language.model.as_chunks().0;
    let features = features(clause).into_iter();
    features.filter_map(|feature| Some(weight(records, feature.key)? * feature.value)).sum()
}

fn weight(sorted: &[Record], key: u32) -> Option<f32> {
    let key_of = |&[a, b, c, d, ..]: &Record| u32::from_le_bytes([a, b, c, d]);
    let [.., low, high] = sorted[sorted.binary_search_by_key(&key, key_of).ok()?];
    Some(f32::from(i16::from_le_bytes([low, high])) / FIXED_POINT_ONE)
}

/// The contents of a `model.bin` that gives each feature key its weight.
pub fn encode(weights: &std::collections::BTreeMap<u32, f32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (key, weight) in weights {
        bytes.extend(key.to_le_bytes());
        bytes.extend(((weight * FIXED_POINT_ONE).round() as i16).to_le_bytes());
    }
    bytes
}

/// The logistic function. `libm` gives the same bits on every platform, as `f32::exp` does not.
pub fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-log_odds))
}
