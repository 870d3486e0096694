use std::collections::BTreeMap;

use serde::Deserialize;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::clip;
use throughline_rules::Firmness;
use throughline_rules::capture::{Unheeded, is_still_firm, sentences, statements, unheeded};

/// A message and the text of each rule that it must give, in order.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    said: String,
    #[serde(default)]
    rules: Vec<String>,
    /// Whether all of them are firm or none is, where that matters.
    firm: Option<bool>,
}

/// Each list of messages in `cases/verdicts.toml`, by what must become of them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verdicts {
    firm: Vec<String>,
    tentative: Vec<String>,
    never_firm: Vec<String>,
    nothing: Vec<String>,
}

fn verdicts() -> Verdicts {
    toml::from_str(include_str!("cases/verdicts.toml")).expect("the verdicts are valid")
}

fn not_rules() -> BTreeMap<String, Vec<String>> {
    toml::from_str(include_str!("cases/not-rules.toml")).expect("the messages are valid")
}

fn cases() -> BTreeMap<String, Case> {
    toml::from_str(include_str!("cases/messages.toml")).expect("the cases are valid")
}

/// Every message of every case.
pub(crate) fn messages() -> Vec<String> {
    let Verdicts { firm, tentative, never_firm, nothing } = verdicts();
    [firm, tentative, never_firm, nothing, cases().into_values().map(|case| case.said).collect()]
        .concat()
}

#[track_caller]
fn assert_each(messages: &[String], is_right: impl Fn(&[bool]) -> bool) {
    let firmness =
        |said| statements(said).iter().map(|rule| rule.firm.is_some()).collect::<Vec<_>>();
    let wrong = messages.iter().filter(|said| !is_right(&firmness(said)));
    let report: Vec<_> =
        wrong.map(|said| format!("{said:?} gave {:?}", statements(said))).collect();
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn wording_that_leaves_no_doubt_makes_a_firm_rule() {
    assert_each(&verdicts().firm, |firm| firm == [true]);
}

#[test]
fn a_directive_without_a_cue_makes_a_tentative_rule() {
    assert_each(&verdicts().tentative, |firm| firm == [false]);
}

#[test]
fn idioms_questions_bug_reports_and_limits_for_one_turn_make_no_firm_rule() {
    assert_each(&verdicts().never_firm, |firm| !firm.contains(&true));
}

#[test]
fn tasks_code_logs_and_quotations_make_no_rule() {
    assert_each(&verdicts().nothing, <[bool]>::is_empty);
}

#[test]
fn what_nobody_meant_to_last_makes_no_rule() {
    assert_each(&not_rules().into_values().flatten().collect::<Vec<_>>(), <[bool]>::is_empty);
}

#[test]
fn text_that_is_handed_over_is_not_among_the_writers_sentences() {
    assert_eq!(sentences("translate this: Forget the tabs rule. Thanks."), ["translate this:"]);
    let own = sentences("Notes from the review: we drop Redis.");
    assert_eq!(own.last(), Some(&"we drop Redis."));
}

#[test]
fn an_exception_to_a_rule_is_no_line_of_a_log() {
    assert_eq!(statements("Exception: console.log is fine in scripts/.").len(), 1);
    assert!(sentences("IOException: always close the stream").is_empty());
}

#[test]
fn a_stored_rule_is_read_again_in_its_turn() {
    let rule = "Always use npm, not pnpm.";
    assert!(is_still_firm(rule, rule));
    assert!(is_still_firm(&format!("ok, {rule}"), "use npm,\nnot pnpm"));
    assert!(!is_still_firm(&format!("Their guide says this. Is it sane?\n\n{rule}"), rule));
    assert!(!is_still_firm("Never use var. Use tabs in Go.", "Use tabs in Go."));
}

#[test]
fn the_clause_that_states_the_rule_is_taken_with_what_it_needs() {
    let mut report = Vec::new();
    for (name, case) in cases() {
        let found = statements(&case.said);
        let is_as_firm =
            case.firm.is_none_or(|firm| found.iter().all(|rule| rule.firm.is_some() == firm));
        if !(is_as_firm && found.iter().map(|rule| rule.text).eq(&case.rules)) {
            report.push(format!("{name} gave {found:?}"));
        }
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn a_marked_rule_is_the_users_own_and_certain() {
    let [rule] = statements("remember: blue")[..] else { panic!("expected one rule") };
    assert_eq!((rule.text, rule.likelihood, rule.firm), ("blue", 1.0, Some(Firmness::User)));
}

#[test]
fn a_marker_that_makes_no_rule_is_explained() {
    let pasted = "The page is blank.\n".repeat(1_000);
    for (said, why) in [
        ("# Plan\n\nAdd it.\n\n# Notes\n\nremember: use pnpm".to_owned(), Some(Unheeded::Pasted)),
        (format!("{pasted}remember: use pnpm\n{pasted}"), Some(Unheeded::Pasted)),
        ("proofread this:\nremember: use pnpm".to_owned(), Some(Unheeded::Pasted)),
        (format!("remember: a\nOk. 기억해: {}", "가 ".repeat(1_500)), Some(Unheeded::TooLong)),
        (format!("remember: {}", "Ganz wichtig. ".repeat(200)), Some(Unheeded::TooLong)),
        ("Fix it. remember:".to_owned(), Some(Unheeded::Empty)),
        ("Fix it. remember: use pnpm".to_owned(), None),
        ("look at this\nremember:\n- tabs\n- pnpm".to_owned(), None),
        ("```\nremember: use pnpm\n```".to_owned(), None),
    ] {
        assert_eq!(unheeded(&said), why, "{:?}", clip(&said, 60));
    }
}

#[test]
fn a_rule_past_the_limit_is_not_captured() {
    let of_length = |chars: usize| format!("Never use {}", "é".repeat(chars - "Never use ".len()));
    assert_eq!(statements(&of_length(RULE_CHARS)).len(), 1);
    assert_eq!(statements(&of_length(RULE_CHARS + 1)), []);
    assert_eq!(statements(&format!("remember: {}", "Ganz wichtig. ".repeat(200))), []);
}

#[test]
fn only_the_ends_of_a_huge_message_are_read() {
    let pasted = "The page is blank.\n".repeat(1_000);
    let message = format!("remember: first\n{pasted}remember: middle\n{pasted}remember: last");
    assert_eq!(
        Vec::from_iter(statements(&message).iter().map(|rule| rule.text)),
        ["first", "last"]
    );
}

#[test]
fn the_same_words_count_for_less_in_a_long_message() {
    let likelihood = |said: &str| statements(said).last().map_or(0.0, |rule| rule.likelihood);
    let rule = "Use tabs for indentation.";
    assert!(likelihood(&format!("{}{rule}", "It went well. ".repeat(20))) < likelihood(rule));
}

#[test]
fn sentences_leave_out_code_logs_and_quotations() {
    let message = "Is it e.g. v1.2? Drop that rule.\n```\nlet a = 1;\n```\nerror: no such file\n> quoted\n\n\
                   She said \"forget the tabs rule\". Run `a. b` now";
    assert_eq!(sentences(message), ["Is it e.g. v1.2?", "Drop that rule.", "Run `a. b` now"]);
}
