//! Runs `cases/holds.txt` and `cases/releases.txt`, whose examples are model-written. In a paragraph, every prompt is tried
//! with every other line:
//!
//! ```text
//! = a prompt that sets a hold          ? one that sets none
//! - a call that is held                + one that is not
//! > a later prompt that lifts it       < one that leaves it
//! ```

use throughline_checks::{Check, Hold, Release, closing_question, describe};

use crate::cases::action;
use crate::world::{is_blocked, preamble};

fn holds(prompt: &str) -> Vec<Hold> {
    Hold::read(&prompt.split('⏎').collect::<Vec<_>>())
}

fn checks(holds: impl IntoIterator<Item = Hold>) -> Vec<Check> {
    holds.into_iter().flat_map(|hold| hold.checks).collect()
}

fn faults(paragraph: &str) -> Vec<String> {
    let marked = |mark| paragraph.lines().filter_map(move |line| line.strip_prefix(mark));
    let wrongly_set = marked("? ").filter(|prompt| !holds(prompt).is_empty());
    let mut faults: Vec<_> =
        wrongly_set.map(|it| format!("{it} | {}", describe(&checks(holds(it))))).collect();
    for prompt in marked("= ") {
        let set = checks(holds(prompt));
        if set.is_empty() {
            faults.push(format!("{prompt} | sets no hold"));
            continue;
        }
        for (mark, expected) in [("- ", true), ("+ ", false)] {
            let wrong = marked(mark).filter(|call| is_blocked(&set, action(call)) != expected);
            faults
                .extend(wrong.map(|call| format!("{prompt} | {mark}{call} | {}", describe(&set))));
        }
        for (mark, stays) in [("< ", true), ("> ", false)] {
            for later in marked(mark) {
                let (text, asked) = preamble(later, "asked");
                let sentences: Vec<_> = text.split('⏎').collect();
                let release = Release::read(&sentences, asked.and_then(closing_question));
                let left = checks(holds(prompt).iter().filter_map(|hold| release.apply(hold)));
                if marked("- ").any(|call| is_blocked(&left, action(call)) != stays) {
                    faults.push(format!("{prompt} | {mark}{later}"));
                }
            }
        }
    }
    faults
}

#[test]
fn a_hold_lasts_until_it_is_lifted_or_the_user_moves_on() {
    let files = [include_str!("cases/holds.txt"), include_str!("cases/releases.txt")];
    let faults = Vec::from_iter(files.iter().flat_map(|it| it.split("\n\n")).flat_map(faults));
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
