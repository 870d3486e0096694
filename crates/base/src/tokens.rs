//! Token counts without a tokenizer, which would take longer to load than a hook may run.

/// About how many tokens a model reads for `text`.
pub fn estimate(text: &str) -> usize {
    text.len().div_ceil(4)
}
