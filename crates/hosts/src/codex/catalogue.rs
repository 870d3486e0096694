//! The windows that Codex gives its models.

use std::path::Path;

use crate::machine::json_settings;

const USUAL_WINDOW: u64 = 272_000;
/// The models that `codex debug models --bundled` lists with another.
const OTHERS: [(&str, u64); 3] =
    [("gpt-6.1", 500_000), ("gpt-6.2-sol", 500_000), ("gpt-daybreak-red", 372_000)];

/// Codex keeps the catalogue that it last fetched in its `folder`.
pub(super) fn window(folder: &Path, model: &str) -> u64 {
    let fetched = json_settings(&folder.join("models_cache.json")).unwrap_or_default();
    let mut models = fetched["models"].as_array().into_iter().flatten();
    let listed = models.find(|it| it["slug"] == model).and_then(|it| it["context_window"].as_u64());
    listed.unwrap_or_else(|| bundled_window(model))
}

pub(super) fn bundled_window(model: &str) -> u64 {
    let other = OTHERS.iter().find(|(prefix, _)| model.starts_with(prefix));
    other.map_or(USUAL_WINDOW, |&(_, window)| window)
}
