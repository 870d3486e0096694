use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::{normalize, squeeze};
use throughline_rules::capture::{sentences, statements};
use throughline_rules::instructions::parse;
use unicode_normalization::UnicodeNormalization;

use crate::prompts::messages;

/// Pieces that open, close or join something.
const MARKS: &[&str] = &[
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "\n- ",
    "\n  - ",
    "\n# ",
    "\n> ",
    "\n```\n",
    "\n---\n",
    "`",
    "\"",
    "'",
    "“",
    "”",
    "「",
    ":",
    ":\n",
    ". ",
    ", and ",
    "?",
    "(",
    "**",
    "<a>",
    "</a>",
    " <!-- c -->",
    " @a.md",
    "[a](b)",
    "|",
    " um ",
    "remember:",
    "Never",
    "add a rule that ",
    "\u{feff}",
    "\u{301}",
    "İ",
    "ﬁ",
    "지 마",
];

/// Real messages, marks and arbitrary characters, run together.
fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![2 => select(messages()), 4 => select(MARKS).prop_map(str::to_owned), 1 => ".{0,6}"];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

/// Whether `parts` are slices of `whole`, in order and without overlap.
fn are_slices_of<'a>(whole: &str, parts: impl IntoIterator<Item = &'a str>) -> bool {
    let mut rest = whole.as_bytes().as_ptr_range();
    parts.into_iter().all(|part| {
        let part = part.as_bytes().as_ptr_range();
        let is_inside = rest.start <= part.start && part.start < part.end && part.end <= rest.end;
        rest.start = part.end;
        is_inside
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn statements_and_sentences_are_verbatim(message in text()) {
        let rules = statements(&message);
        prop_assert!(are_slices_of(&message, rules.iter().map(|rule| rule.text)));
        prop_assert!(are_slices_of(&message, sentences(&message)));
        for rule in rules {
            prop_assert!((0.0..=1.0).contains(&rule.likelihood));
            prop_assert!(rule.text.chars().count() <= RULE_CHARS);
        }
    }

    #[test]
    fn nothing_inside_a_fence_is_a_rule(message in text()) {
        let fenced = format!("~~~~\n{message}\n~~~~");
        prop_assert_eq!(statements(&fenced), []);
    }

    #[test]
    fn every_word_of_an_instruction_is_in_its_file(markdown in text()) {
        let source = squeeze(&normalize(&markdown));
        for rule in parse("AGENTS.md", &markdown).rules {
            prop_assert!((1..=normalize(&markdown).lines().count()).contains(&rule.line));
            prop_assert!(rule.text.split(' ').all(|word| source.contains(word.trim_end_matches(':'))));
        }
    }

    #[test]
    fn no_import_leaves_the_checkout(folder in "([a-b]/){0,3}", target in r"(\.\./|\./|/|~/|a/|\\|C:){0,6}") {
        for import in parse(&format!("{folder}CLAUDE.md"), &format!("@{target}x.md")).imports {
            prop_assert!(import.path.split('/').all(|part| !matches!(part, "" | ".." | "C:")));
        }
    }
}

#[test]
fn letter_case_curly_quotes_line_ends_and_decomposed_hangul_change_nothing() {
    let verdict = |said: &str| {
        Vec::from_iter(statements(said).iter().map(|rule| (rule.likelihood, rule.firm)))
    };
    for said in messages() {
        let expected = verdict(&said);
        assert_eq!(verdict(&said.replace('\'', "’")), expected, "{said}");
        assert_eq!(verdict(&format!("\u{feff}{}", said.replace('\n', "\r\n"))), expected, "{said}");
        assert_eq!(verdict(&said.nfd().collect::<String>()), expected, "{said}");
        // Case does tell a log from prose.
        if !expected.is_empty() && !said.contains('\n') {
            assert_eq!(verdict(&said.to_uppercase()), expected, "{said}");
        }
    }
}

/// Work that grew with the square of the input would keep this test from ending.
#[test]
fn a_rule_is_found_after_a_flood_of_any_mark() {
    // Those left out open a block that never closes.
    for mark in MARKS.iter().filter(|mark| !mark.contains(['<', '`', '"'])) {
        let flood = format!("{}\n\nThat was all.\n\nremember: never use tabs", mark.repeat(4_000));
        let is_document = mark.contains('#');
        let last = statements(&flood).last().map(|rule| rule.text);
        assert!(is_document || last == Some("never use tabs"), "{mark:?} gave {last:?}");
        let rules = parse("AGENTS.md", &flood).rules;
        assert!(rules.last().is_some_and(|rule| rule.text.ends_with("never use tabs")), "{mark:?}");
    }
}
