use crate::ledger::{Checkpoint, Effect, Ending, Fault, Id, Outcome, Progress, Run};
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throughline_base::text::without_briefs;

use super::*;

fn run(slot: &str, outcome: Outcome, fault: Option<Fault>, checkpoints: &[&str]) -> Run {
    let at = Timestamp::UNIX_EPOCH;
    Run {
        id: Id::random().unwrap(),
        job: "nightly".parse().unwrap(),
        slot: Some(slot.parse().unwrap()),
        attempt: 1,
        machine: String::new(),
        command: String::new(),
        started_at: at,
        ended_at: Some(at),
        ending: Ending { fault, ..Ending::new(outcome) },
        progress: Progress::default(),
        checkpoints: checkpoints
            .iter()
            .map(|text| Checkpoint { at, text: (*text).into() })
            .collect(),
        brief: String::new(),
    }
}

fn effect(key: &str, slot: &str, state: EffectState) -> Effect {
    Effect {
        state,
        slot: Some(slot.parse().unwrap()),
        ..crate::once::intent(key.parse().unwrap(), Id::random().unwrap(), &[])
    }
}

fn brief(slot: &str, history: &History, declared: &[String]) -> String {
    let (job, slot) = ("nightly".parse().unwrap(), slot.parse().unwrap());
    let effects = DeclaredEffect::parse_all(declared, &[]).unwrap();
    Briefing { job: &job, slot: Some(&slot), effects: &effects, rules: "", program: "throughline" }
        .write(history)
}

#[test]
fn a_retry_gets_the_checkpoints_of_all_earlier_attempts() {
    let failed = |checkpoints| run("tue", Outcome::Failed, Some(Fault::Connection), checkpoints);
    let history = History {
        runs: vec![
            failed(&[]),
            failed(&["drafted", "upload"]),
            run("mon", Outcome::Succeeded, None, &["old"]),
        ],
        effects: vec![
            effect("mail", "mon", EffectState::Done),
            effect("post", "tue", EffectState::Done),
            effect("pay", "tue", EffectState::Unknown),
        ],
    };
    let declared =
        ["mail=./mail.sh team", "post=./post.sh", "pay=pay \"$ACCOUNT\""].map(String::from);
    assert_eq!(
        brief("tue", &history, &declared),
        r#"[throughline] Job "nightly", slot "tue".
The last run (1970-01-01 00:00 UTC) stopped at "upload" with a connection error. Check whether "upload" finished before anything else.
This is a retry. Do not start over: keep what is done, and go on from there.
Outcome unknown: "pay". It may have happened. If it is refused, report that, and do not do it another way.
Already done, so do not repeat: "post".
Checkpoints so far: "drafted", "upload".
The same failure has now ended 2 runs in a row. Deal with its cause, or report it, instead of repeating the same steps.
These must happen only once. Do each with exactly this command, and in no other way:
throughline once mail -- ./mail.sh team
throughline once pay
After each step that you finish, run: throughline checkpoint 'what is now done'
[/throughline]"#
    );
}

#[test]
fn a_new_slot_is_not_told_to_resume_the_old_one() {
    let history =
        History { runs: vec![run("mon", Outcome::TimedOut, None, &["upload"])], effects: vec![] };
    let text = brief("tue", &history, &[]);
    assert!(
        text.contains(r#"(for slot "mon") stopped at "upload" when it timed out"#)
            && !text.contains("retry"),
        "{text}"
    );
}

#[test]
fn after_a_success_it_says_what_is_done() {
    let history = History {
        runs: vec![run("mon", Outcome::Succeeded, None, &["covered 1 to 40"])],
        effects: vec![],
    };
    assert!(brief("tue", &history, &[]).contains("Already done by that run: \"covered 1 to 40\"."));
}

#[test]
fn a_jobs_prompt_is_told_from_one_that_quotes_another_brief() {
    assert!(holds_run_brief(&format!("Write it.\n{}", brief("tue", &History::default(), &[]))));
    assert!(!holds_run_brief("[throughline] Follow the user's standing rules: Job \"a\""));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_history_makes_it_long_or_breaks_out_of_it(
        notes in prop::collection::vec(r#"([a-z배 \n"]{0,90}|\[/throughline\]|\x1b){1,6}"#, 1..8),
        keys in prop::collection::btree_set("[a-z]{1,20}", 0..12),
        slot in "[a-z배]{1,90}",
    ) {
        let notes: Vec<_> = notes.iter().map(String::as_str).collect();
        let mut failed = run(&slot, Outcome::Failed, None, &notes);
        failed.ending.reason = Some(notes.concat());
        failed.ending.broken_rules = vec![notes.concat(); 3];
        failed.progress.last_step = Some(notes.concat());
        let effects = keys.iter().flat_map(|key| [effect(key, &slot, EffectState::Unknown), effect(&format!("{key}!"), &slot, EffectState::Done)]);
        let declared: Vec<_> = keys.iter().map(|key| format!("{key}=./do {key}")).collect();

        let text = brief(&slot, &History { runs: vec![failed; 3], effects: effects.collect() }, &declared);
        prop_assert!(text.len() < MAX_ORDER_BYTES && !text.contains('\x1b'), "{}", text);
        prop_assert!(text.contains("before anything else") && text.contains(" checkpoint '"), "{}", text);
        prop_assert!(keys.is_empty() || text.contains("only once"), "{}", text);
        prop_assert_eq!(without_briefs(&text), "");
    }
}
