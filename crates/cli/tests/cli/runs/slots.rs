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

/// The slots that a job runs in when it is started at these times.
fn slots_at(every: &str, times: &[&str]) -> String {
    let sandbox = Sandbox::new();
    for time in times {
        let mut job =
            sandbox.job(&["--every", every], r#"printf '%s ' "$THROUGHLINE_SLOT" >> ran"#);
        job.env("THROUGHLINE_NOW", format!("2026-{time}:00Z")).finish().success();
    }
    sandbox.read("ran").replace("2026-", "").trim().to_owned()
}

#[test]
fn a_start_that_slips_past_the_end_of_its_slot_keeps_it() {
    let late = ["03-01T23:50", "03-03T00:04", "03-03T00:10", "03-04T00:20", "03-04T23:50"];
    assert_eq!(slots_at("1d", &late), "03-01 03-02 03-03 03-04");
    assert_eq!(
        slots_at("1h", &["03-01T08:55", "03-01T10:02"]),
        "03-01T08:00+00:00 03-01T09:00+00:00"
    );
    assert_eq!(slots_at("1mo", &["01-31T23:50", "03-01T00:04", "03-31T23:50"]), "01 02 03");
}

#[test]
fn an_early_start_does_not_take_a_slot_that_was_missed() {
    assert_eq!(slots_at("1d", &["03-01T09:00", "03-03T00:04"]), "03-01 03-03");
    assert_eq!(slots_at("1d", &["03-01T00:05", "03-03T00:05"]), "03-01 03-03");
    assert_eq!(slots_at("1d", &["03-01T23:50", "03-02T00:04"]), "03-01 03-02");
}

#[test]
fn a_job_keeps_its_zone_until_it_is_given_another() {
    let zones = ["Pacific/Honolulu", "Asia/Seoul", "<-11>11", "EST5EDT,M3.2.0,M11.1.0"];
    let start = |sandbox: &Sandbox, zone, flags: &[&str]| {
        let mut job =
            sandbox.job(&[&["--every", "1d"], flags].concat(), "echo $THROUGHLINE_SLOT >> ran");
        job.env("TZ", zone);
        job
    };
    let racing = Sandbox::new();
    for wrapper in zones.map(|zone| Background::start(start(&racing, zone, &[]))) {
        assert!(matches!(wrapper.code(), Some(0 | 75)));
    }
    for zone in zones {
        start(&racing, zone, &[]).finish().success().says("already done");
    }
    assert_eq!(racing.count_lines("ran"), 1);

    let sandbox = Sandbox::new();
    start(&sandbox, "<-11>11", &[]).finish().success();
    start(&sandbox, "UTC", &[]).finish().success().says("already done");
    start(&sandbox, "<-11>11", &["--time-zone", "Asia/Seoul"]).finish().success();
    start(&sandbox, "<-11>11", &[]).finish().success().says("2026-03-02");
    assert_eq!(sandbox.read("ran"), "2026-03-01\n2026-03-02\n");
}

#[test]
fn a_span_that_could_mean_two_things_is_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .job(&["--every", "1M"], "true")
        .finish()
        .exits(2)
        .says("1m for minutes or 1mo for months");
    sandbox.job(&["--every", "30"], "true").finish().exits(2).says("add a unit");
}
