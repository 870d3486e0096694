//! What the files of `data/lexicon` and `data/wording` have in common.

pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The phrases that `is|are_gone|dead` stands for.
pub(crate) fn spellings(pattern: &str) -> Vec<String> {
    let choices = pattern.split('_').map(|word| word.split('|').map(str::to_owned).collect());
    let join = |starts: Vec<String>, words: Vec<String>| {
        let longer = |start| words.iter().map(move |word| format!("{start}_{word}"));
        starts.iter().flat_map(longer).collect()
    };
    choices.reduce(join).unwrap_or_default()
}
