use super::{Background, Jobs, PAUSE};
use crate::sandbox::{Finish, Sandbox};

#[test]
fn a_slot_runs_once_and_the_next_still_runs() {
    let sandbox = Sandbox::new();
    let run = |flags| sandbox.job(flags, "echo $THROUGHLINE_SLOT >> ran").finish().success();
    run(&["--slot", "monday"]);
    run(&["--slot", "monday"]).says("slot monday was already done");
    run(&["--slot", "tuesday"]);
    run(&["--slot", "monday", "--force"]);
    assert_eq!(sandbox.read("ran"), "monday\ntuesday\nmonday\n");
    assert_eq!(sandbox.outcomes(), ["succeeded", "succeeded", "skipped", "succeeded"]);
}

#[test]
fn fifty_simultaneous_starts_of_one_slot_run_once() {
    let sandbox = Sandbox::new();
    let starts: Vec<_> = (0..50)
        .map(|_| Background::start(sandbox.job(&["--slot", "monday"], "echo >> ran")))
        .collect();
    for start in starts {
        let code = start.code();
        assert!(matches!(code, Some(0 | 75)), "{code:?}");
    }
    assert_eq!(sandbox.count_lines("ran"), 1);
    assert_eq!(sandbox.outcomes().iter().filter(|outcome| *outcome == "skipped").count(), 49);
}

#[test]
fn a_job_runs_one_at_a_time_even_when_forced() {
    let sandbox = Sandbox::new();
    let first = sandbox.paused(sandbox.job(&["--slot", "monday"], PAUSE));
    sandbox.job(&["--slot", "tuesday", "--force"], "true").finish().exits(75).says("is under way");
    sandbox.run(&["run", "--job", "other", "--", "true"]).success();
    sandbox.write("go", "");
    assert_eq!(first.code(), Some(0));
}

#[test]
fn every_follows_local_time_across_a_change_of_the_clocks() {
    let sandbox = Sandbox::new();
    for now in
        ["2026-11-01T00:10:00-04:00", "2026-11-01T23:50:00-05:00", "2026-11-02T00:10:00-05:00"]
    {
        let mut job = sandbox.job(&["--every", "1d"], "echo $THROUGHLINE_SLOT >> ran");
        job.envs([("TZ", "EST5EDT,M3.2.0,M11.1.0"), ("THROUGHLINE_NOW", now)]).finish().success();
    }
    assert_eq!(sandbox.read("ran"), "2026-11-01\n2026-11-02\n");
    sandbox
        .job(&["--every", "1d"], "true")
        .env("TZ", "Mars/Olympus")
        .finish()
        .exits(1)
        .says("time zone");
}

#[test]
fn a_fresh_clone_repeats_nothing_until_it_is_settled() {
    let sandbox = Sandbox::new();
    sandbox.git(&["commit", "--allow-empty", "-qm", "Start"]);
    sandbox.job(&["--slot", "monday"], "true").finish().success();
    sandbox.once(&["pay"], "true").success();
    sandbox.git(&["clone", "-q", ".", "../clone"]);
    let in_clone = |arguments: &[&str]| {
        sandbox.command(arguments).current_dir(sandbox.home.join("clone")).finish()
    };

    in_clone(&["run", "--job", "nightly", "--slot", "monday", "--", "true"])
        .exits(1)
        .says("throughline project link");
    in_clone(&["once", "pay", "--", "true"]).exits(1).says("THROUGHLINE_PROJECT");
    in_clone(&["run", "--job", "new", "--", "throughline", "once", "pay", "--", "true"])
        .exits(1)
        .says("project separate");
    in_clone(&["once", "other", "--", "true"]).success();

    in_clone(&["project", "link"]).success();
    in_clone(&["run", "--job", "nightly", "--slot", "monday", "--", "false"])
        .success()
        .says("already done");
    sandbox.once(&["other"], "false").success().says("already done");
}
