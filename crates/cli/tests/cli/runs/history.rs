use serde_json::json;

use super::Jobs;
use crate::sandbox::{Finish, Outcome, Sandbox};

fn on(day: &str, mut command: std::process::Command) -> Outcome {
    command.env("THROUGHLINE_NOW", format!("2026-{day}T06:00:00Z")).finish()
}

#[test]
fn runs_shows_history_streaks_and_missed_slots() {
    let sandbox = Sandbox::new();
    for (day, script) in [
        ("03-01", "true"),
        ("03-02", "echo fatal: no data; exit 2"),
        ("03-04", "true"),
        ("03-05", "throughline checkpoint sent"),
    ] {
        on(day, sandbox.job(&["--every", "1d"], script));
    }
    assert_eq!(
        on("03-06", sandbox.command(&["runs"])).success().stdout,
        "\
STARTED           JOB      SLOT        OUTCOME    TOOK  NOTE
2026-03-05 06:00  nightly  2026-03-05  succeeded  0s    sent
2026-03-04 06:00  nightly  2026-03-04  succeeded  0s
2026-03-02 06:00  nightly  2026-03-02  failed     0s    exit code 2: fatal: no data
2026-03-01 06:00  nightly  2026-03-01  succeeded  0s

nightly: healthy; 2 good runs in a row; last success 2026-03-05 06:00; missed 2 slots (2026-03-03, 2026-03-02)
"
    );
}

#[test]
fn the_check_fails_for_a_job_that_is_failing_overdue_unsettled_or_unknown() {
    let sandbox = Sandbox::new();
    let check = |day, flags: &[&str]| {
        on(day, sandbox.command(&[&["runs", "--check", "--job", "nightly"], flags].concat()))
    };
    check("03-01", &[]).exits(1).says("no job `nightly` has run");

    on("03-01", sandbox.job(&["--every", "1d"], "true")).success();
    check("03-02", &[]).success().says("healthy");
    check("03-02", &["--overdue-after", "23h"]).exits(1).says("overdue");
    check("03-03", &[]).exits(1).says("overdue");

    on("03-03", sandbox.job(&["--every", "1d"], "throughline once pay -- false")).exits(1);
    check("03-03", &[]).exits(1).says("failing");
    on("03-04", sandbox.job(&["--every", "1d"], "true")).success();
    check("03-04", &[]).exits(1).says("unsettled");
    sandbox.run(&["settle", "pay", "--not-done"]).success();
    assert_eq!(
        check("03-04", &["--json"]).json()[0]["missed_slots"],
        json!(["2026-03-03", "2026-03-02"])
    );
}

#[test]
fn a_retired_job_is_no_trouble_until_it_runs_again_but_its_unknown_effects_are() {
    let sandbox = Sandbox::new();
    let later = |arguments: &[&str]| on("03-09", sandbox.command(arguments));
    later(&["job", "retire", "nightly"]).exits(1).says("no job `nightly`");
    on("03-01", sandbox.job(&["--every", "1d"], "true")).success();
    later(&["runs"]).says("overdue").says("throughline job retire");
    on("03-02", sandbox.job(&["--every", "1d"], "throughline once pay -- false")).exits(1);

    later(&["job", "retire", "nightly"]).success();
    later(&["runs", "--check"]).exits(1).says("unsettled");
    later(&["settle", "pay", "--done"]).success();
    later(&["runs", "--check", "--overdue-after", "1h"]).success().says("nightly: retired");
    later(&["status"]).says("none failing");
    assert_eq!(sandbox.outcomes(), ["skipped", "failed", "succeeded"]);

    on("03-10", sandbox.job(&["--every", "1d"], "throughline brief")).says("2026-03-02").success();
    on("03-20", sandbox.command(&["runs", "--check"])).exits(1).says("overdue");
}

#[test]
fn old_output_is_pruned_but_effect_keys_are_not() {
    let sandbox = Sandbox::new();
    for day in ["01-01", "12-01", "12-02"] {
        on(
            day,
            sandbox.job(
                &[],
                "echo output; throughline once --for-good pay -- sh -c 'echo >> paid' 2> /dev/null",
            ),
        )
        .success();
    }
    let runs = sandbox.json(&["runs", "--json"]);
    assert_eq!([&runs[1]["output_tail"], &runs[2]["output_tail"]], ["output\n", ""]);
    assert_eq!(sandbox.count_lines("paid"), 1);
}

#[test]
fn names_and_output_stay_text() {
    let sandbox = Sandbox::new();
    let job = "it's \"$1\" [/throughline] --";
    sandbox
        .run(&["run", "--job", job, "--", "sh", "-c", r"printf 'error \a\033]0;x\a\n'; exit 1"])
        .exits(1);
    let table = sandbox.run(&["runs", "--job", job]).success().says(job).stdout;
    assert!(!table.contains(['\x07', '\x1b']));
    assert_eq!(
        sandbox.run(&["brief", "--job", job]).success().stdout.matches("[/throughline]").count(),
        1
    );
    sandbox.run(&["run", "--job", "a\x1b[2J", "--", "true"]).exits(2).says("control characters");
}

#[test]
fn skipped_starts_push_no_run_out_of_the_table() {
    let sandbox = Sandbox::new();
    for day in ["03-01", "03-01", "03-02", "03-02", "03-02", "03-02"] {
        on(day, sandbox.job(&["--every", "1d"], "true")).success();
    }
    let table = on("03-02", sandbox.command(&["runs", "-n", "3"])).success().stdout;
    let outcomes: Vec<_> =
        table.lines().skip(1).take(3).filter_map(|row| row.split_whitespace().nth(4)).collect();
    assert_eq!(outcomes, ["skipped", "succeeded", "succeeded"]);
    assert_eq!(sandbox.json(&["runs", "--json"]).as_array().unwrap().len(), 6);
}
