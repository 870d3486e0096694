//! No rule or prompt panics the grammars.

#![no_main]

use throughline_checks::{Hold, Release, Stance, closing_question, compile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let sentences: Vec<&str> = text.lines().collect();
    let (release, stance) = (Release::read(&sentences, closing_question(text)), Stance::of(text));
    for hold in Hold::read(&sentences) {
        release.apply(&hold);
    }
    for check in compile(text).checks {
        assert!(!check.key().is_empty());
        stance.mentions(&check);
    }
});
