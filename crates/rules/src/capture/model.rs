//! A linear model, read in place from the bytes that `cargo xtask train` wrote.

use super::features::Feature;

/// A feature's key and its weight in fixed point, both little-endian.
type Record = [u8; 6];

const FIXED_POINT_ONE: f32 = 2048.0;

/// Records sorted by key. A feature that is not among them weighs nothing.
pub(super) struct Model(&'static [Record]);

impl Model {
    pub(super) const fn new(bytes: &'static [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    /// The log-odds that a sentence with these features states a rule.
    pub(super) fn log_odds(&self, features: &[Feature]) -> f32 {
        features.iter().filter_map(|feature| Some(self.weight(feature.key)? * feature.value)).sum()
    }

    fn weight(&self, key: u32) -> Option<f32> {
        let index = self
            .0
            .binary_search_by_key(&key, |&[a, b, c, d, ..]| u32::from_le_bytes([a, b, c, d]))
            .ok()?;
        let [.., low, high] = self.0[index];
        Some(f32::from(i16::from_le_bytes([low, high])) / FIXED_POINT_ONE)
    }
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

/// The logistic function, in arithmetic that gives the same bits on every platform as `exp` does not.
pub fn probability(log_odds: f32) -> f32 {
    const SQUARINGS: u32 = 20;
    let step = 1.0 - f64::from(log_odds.clamp(-30.0, 30.0)) / f64::from(1_u32 << SQUARINGS);
    let odds_against = (0..SQUARINGS).fold(step, |power, _| power * power);
    (1.0 / (1.0 + odds_against)) as f32
}
