#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex_lite::{Captures, Regex};
use throughline_base::{REDACTED, Redactor};

/// Examples are spelled out only here, so that no secret scanner trips over the repository.
fn spell_out(example: &str) -> String {
    let filler = |found: &Captures| {
        "a1B2c3".chars().cycle().take(found[1].parse().unwrap()).collect::<String>()
    };
    Regex::new(r"~(\d+)").unwrap().replace_all(example, filler).replace('⏎', "\n")
}

fn rows(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn examples() -> Vec<String> {
    let shapes = rows(include_str!("../data/secrets/shapes.tsv"));
    let shapes = shapes.map(|row| format!("글 {}", row.rsplit('\t').next().unwrap()));
    let cases = rows(include_str!("redaction.txt")).map(str::to_owned);
    shapes.chain(cases).map(|example| spell_out(&example)).collect()
}

#[test]
fn exactly_the_marked_secrets_go() {
    let (redactor, secret) = (Redactor::default(), Regex::new("«[^»]*»").unwrap());
    let mut wrong = Vec::new();
    for example in examples() {
        let expected = secret.replace_all(&example, REDACTED);
        for text in [&example.replace(['«', '»'], ""), &*expected] {
            let redacted = redactor.redact(text);
            if redacted != expected {
                wrong.push(format!("{example:?} became {redacted:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn extra_patterns_merge_with_built_in_ones() {
    let redactor = Redactor::with_patterns(&[r"corp-\S+".to_owned()]).unwrap();
    assert_eq!(redactor.redact(&spell_out("a corp-ghp_~36! b")), "a [redacted] b");
}

#[test]
fn examples_that_are_cut_and_joined_anywhere_cause_no_panic() {
    let examples: Vec<Vec<char>> = examples().iter().map(|it| it.chars().collect()).collect();
    let piece = (prop::sample::select(examples), 0..40_usize, 0..60_usize)
        .prop_map(|(text, skip, take)| text.into_iter().skip(skip).take(take).collect::<String>());
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(pieces in prop::collection::vec(piece, 1..8))| {
        Redactor::default().redact(&pieces.concat());
    });
}

#[test]
fn a_generated_id_is_not_marked_as_a_secret() {
    let is_marked = |text| Redactor::default().finds_marked(&spell_out(text));
    assert!(is_marked("ghp_~36") && is_marked("token=~24") && !is_marked("~24"));
}

#[test]
fn json_keeps_its_form_and_the_fields_that_name_things() {
    let secret = "DB_PASS=letmein";
    let mut json = serde_json::json!({ "key": secret, "steps": [{ "text": secret }, 1] });
    assert!(Redactor::default().redact_json(&mut json, &["key"]));
    let steps = serde_json::json!([{ "text": "DB_PASS=[redacted]" }, 1]);
    assert_eq!((&json["key"], &json["steps"]), (&secret.into(), &steps));
    assert!(!Redactor::default().redact_json(&mut json, &["key"]));
}
