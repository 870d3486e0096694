//! What `cargo xtask train` needs in order to see a sentence as capture does.

use super::clause::Tagged;
pub use super::features::Feature;
use super::features::features;
pub use super::model::{encode, probability};

/// A sentence as the model sees it.
pub struct Example {
    /// The name of its language's data folder.
    pub language: &'static str,
    /// Its distinct features.
    pub features: Vec<Feature>,
}

impl Example {
    /// Tags `sentence` and takes its features.
    pub fn new(sentence: &str) -> Self {
        let tagged = Tagged::new(sentence, 0..sentence.len());
        let clause = tagged.clause().tidy();
        Self { language: clause.language.code, features: features(clause) }
    }
}
