//! Every number by which sentences are compared. Evidence is counted in telling words: an everyday
//! word weighs 0.3, and part of a name 0.6. `cargo xtask bench recall` shows what a change does.

/// The likelihood from which a guess is more likely a rule than not.
pub(super) const LIKELY: f32 = 0.5;
/// The likelihood from which a sentence is a rule of its own, whatever stands beside it.
pub(super) const SURE: f32 = 0.8;
/// The likelihood of a sentence that visibly changes a rule.
pub(super) const CHANGES_A_RULE: f32 = 0.7;

/// What a word counts for when it is only in a neighbouring sentence.
pub(super) const AROUND: f32 = 0.5;
/// What a word counts for that only has a topic in common with a rule.
pub(super) const TOPICAL: f32 = 0.65;
/// The evidence at which a sentence names a rule, and at which it may.
pub(super) const NAMES: f32 = 1.0;
pub(super) const MAY_NAME: f32 = 0.5;
/// The same for an order to revert something, which is mostly about code.
pub(super) const NAMES_IN_AN_ORDER: f32 = 2.0;
/// A sentence with no more telling words than this is about one thing.
pub(super) const FEW_TERMS: usize = 3;
/// A rule that weighs more shares words with any sentence by chance, and its evidence is scaled down.
pub(super) const USUAL_WEIGHT: f32 = 6.0;

/// Shares of a sentence's words that another has too.
pub(super) const NEARLY_ALL: f32 = 0.8;
pub(super) const MOST: f32 = 0.5;
pub(super) const SOME: f32 = 0.25;
