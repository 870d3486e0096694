use throughline_runs::ledger::Outcome::{
    Failed, Interrupted, Running, Skipped, Succeeded, Unconfirmed,
};
use throughline_runs::ledger::{Ending, Fault, Job, JobName, Lapsed, NewRun, Progress, Start};

use crate::site::{Site, day, finish, is_granted, job, new_run, note, race, start};

crate::on_both_ledgers!(
    a_run_is_read_back_as_it_was_written,
    a_slot_succeeds_once_unless_forced,
    a_job_stays_taken_between_retries,
    one_of_many_simultaneous_starts_is_granted,
    an_abandoned_run_is_interrupted_and_its_late_writes_are_refused,
    a_write_repeated_after_a_lost_answer_changes_nothing,
    runs_keep_their_order_when_the_clock_goes_back,
    a_skip_is_of_note_only_as_its_jobs_latest_start_whatever_the_clock_says,
    old_output_and_skips_are_pruned_but_slots_are_not,
    projects_do_not_see_each_other,
    a_job_is_retired_until_it_is_started_again,
);

fn a_run_is_read_back_as_it_was_written(site: &Site) {
    let (runner, new) = (site.runner(), new_run(Some("월요일")));
    start(&runner, &new);
    runner.add_checkpoint(&new, 1, &note("it's $1'); --")).unwrap();
    runner.add_checkpoint(&new, 2, &note("second")).unwrap();
    assert_eq!(site.outcomes(), [Running]);

    let ending = Ending {
        exit_code: Some(3),
        signal: Some(9),
        fault: Some(Fault::RateLimit),
        cost_usd: Some(0.029276),
        broken_rules: vec!["one".into(), "two".into()],
        ..Ending::because(Failed, "429")
    };
    let progress = Progress { last_step: Some("git push".into()), output_tail: "a\0b".into() };
    runner.finish_run(&new, &ending, &progress, day(1), day(0)).unwrap();

    let run = site.reader().runs(Some(&job()), 10).unwrap().remove(0);
    assert_eq!(
        (run.id, run.slot, run.ending, run.ended_at),
        (new.id, new.slot, ending, Some(day(1)))
    );
    assert_eq!(run.progress, Progress { output_tail: "a\u{fffd}b".into(), ..progress });
    assert_eq!(run.checkpoints, [note("it's $1'); --"), note("second")]);
    assert_eq!(run.brief, "0 before");
}

fn a_slot_succeeds_once_unless_forced(site: &Site) {
    for outcome in [Failed, Unconfirmed, Succeeded] {
        site.complete(&new_run(Some("monday")), outcome);
    }
    assert!(matches!(start(&site.runner(), &new_run(Some("monday"))), Start::SlotDone { .. }));
    let slots = ["monday", "tuesday"].map(|slot| slot.parse().unwrap());
    assert_eq!(site.reader().open_slots(&job(), &slots).unwrap(), slots[1..]);

    site.complete(&NewRun { force: true, ..new_run(Some("monday")) }, Succeeded);
    site.complete(&new_run(Some("tuesday")), Succeeded);
    assert_eq!(site.reader().streak(&job(), true).unwrap(), 3);
    assert_eq!(site.outcomes(), [Succeeded, Succeeded, Skipped, Succeeded, Unconfirmed, Failed]);

    let starts = site.reader().starts(&job(), 3).unwrap();
    assert_eq!((starts.ran.len(), starts.skipped.len()), (3, 1));
    let skipped = site.reader().run(&starts.skipped[0].id).unwrap().unwrap();
    assert_eq!(skipped.ending.outcome, Skipped);
}

fn a_job_stays_taken_between_retries(site: &Site) {
    let (runner, other, first) = (site.runner(), site.runner(), new_run(None));
    start(&runner, &first);
    finish(&runner, &first, Failed).unwrap();
    assert!(matches!(
        start(&other, &NewRun { force: true, ..new_run(None) }),
        Start::JobTaken { .. }
    ));

    let retry = new_run(None);
    assert!(is_granted(&runner, &retry));
    finish(&runner, &retry, Failed).unwrap();
    runner.release();
    assert!(is_granted(&other, &new_run(None)));
}

fn one_of_many_simultaneous_starts_is_granted(site: &Site) {
    assert_eq!(race(12, site, |runner| is_granted(runner, &new_run(Some("monday")))), 1);
}

fn an_abandoned_run_is_interrupted_and_its_late_writes_are_refused(site: &Site) {
    let (runner, new) = (site.runner(), new_run(Some("monday")));
    start(&runner, &new);
    runner.add_checkpoint(&new, 1, &note("halfway")).unwrap();
    runner.release();

    let next = site.runner();
    let Start::Granted { history, .. } = start(&next, &new_run(Some("monday"))) else { panic!() };
    assert_eq!(history.runs[0].ending.outcome, Interrupted);
    assert_eq!(history.runs[0].checkpoints, [note("halfway")]);
    assert!(runner.add_checkpoint(&new, 2, &note("late")).unwrap_err().is::<Lapsed>());
    assert!(finish(&runner, &new, Succeeded).unwrap_err().is::<Lapsed>());

    next.release();
    assert_eq!(site.outcomes(), [Interrupted, Interrupted]);
}

fn a_write_repeated_after_a_lost_answer_changes_nothing(site: &Site) {
    let (runner, new) = (site.runner(), new_run(Some("monday")));
    for _ in 0..2 {
        assert!(is_granted(&runner, &new));
    }
    for _ in 0..2 {
        runner.add_checkpoint(&new, 1, &note("once")).unwrap();
    }
    for _ in 0..2 {
        finish(&runner, &new, Succeeded).unwrap();
        runner.release();
    }
    let runs = site.reader().runs(None, 10).unwrap();
    assert_eq!((runs.len(), runs[0].checkpoints.len(), &*runs[0].brief), (1, 1, "0 before"));
}

fn runs_keep_their_order_when_the_clock_goes_back(site: &Site) {
    site.complete(&NewRun { at: day(5), ..new_run(None) }, Succeeded);
    site.complete(&NewRun { at: day(1), ..new_run(None) }, Failed);
    assert_eq!(site.outcomes(), [Failed, Succeeded]);
    assert_eq!(site.reader().first_run(&job()).unwrap().unwrap().started_at, day(5));
}

fn a_skip_is_of_note_only_as_its_jobs_latest_start_whatever_the_clock_says(site: &Site) {
    let weekly: JobName = "weekly".parse().unwrap();
    let planned = |name: &JobName, slot, at| {
        let new = new_run(Some(slot));
        NewRun { job: Job { name: name.clone(), ..new.job.clone() }, at: day(at), ..new }
    };
    let skip = |new: NewRun| assert!(!is_granted(&site.runner(), &new));
    site.complete(&planned(&job(), "monday", 9), Succeeded);
    skip(planned(&job(), "monday", 8));
    site.complete(&planned(&weekly, "first", 7), Succeeded);
    skip(planned(&weekly, "first", 6));
    skip(planned(&weekly, "first", 5));
    site.complete(&planned(&job(), "tuesday", 4), Failed);

    let of_note = |name, limit| -> Vec<_> {
        let runs = site.reader().runs_of_note(name, limit).unwrap();
        runs.iter().map(|run| (run.ending.outcome, run.started_at)).collect()
    };
    let all = [(Failed, day(4)), (Skipped, day(5)), (Succeeded, day(7)), (Succeeded, day(9))];
    assert_eq!(of_note(None, 10), all);
    assert_eq!(of_note(None, 2), all[..2]);
    assert_eq!(of_note(Some(&weekly), 10), all[1..3]);
}

fn old_output_and_skips_are_pruned_but_slots_are_not(site: &Site) {
    site.complete(&new_run(Some("old")), Succeeded);
    assert!(!is_granted(&site.runner(), &new_run(Some("old"))));
    site.complete(&NewRun { at: day(11), ..new_run(Some("new")) }, Succeeded);
    site.complete(&NewRun { at: day(12), ..new_run(Some("next")) }, Succeeded);

    let runs = site.reader().runs(None, 10).unwrap();
    assert_eq!(
        runs.iter().map(|run| &run.progress.output_tail).collect::<Vec<_>>(),
        ["output", "output", ""]
    );
    assert!(!is_granted(&site.runner(), &new_run(Some("old"))));
}

fn projects_do_not_see_each_other(site: &Site) {
    site.complete(&new_run(Some("monday")), Succeeded);
    let other = site.runner().for_project(&format!("{}-other", site.project));
    assert!(other.jobs().unwrap().is_empty());
    assert!(is_granted(&other, &new_run(Some("monday"))));
}

fn a_job_is_retired_until_it_is_started_again(site: &Site) {
    let (runner, new) = (site.runner(), new_run(Some("monday")));
    let retire = || site.reader().retire_job(&new.job, "box", day(1));
    let is_retired = || site.reader().is_retired(&job()).unwrap();
    start(&runner, &new);
    finish(&runner, &new, Succeeded).unwrap();
    assert!(retire().is_err() && !is_retired());

    runner.release();
    for _ in 0..2 {
        retire().unwrap();
    }
    assert_eq!(site.outcomes(), [Skipped, Succeeded]);
    let copy = Site::local().reader();
    copy.import(&site.reader().export().unwrap()).unwrap();
    assert!(is_retired() && copy.is_retired(&job()).unwrap());

    assert!(!is_granted(&site.runner(), &new_run(Some("monday"))), "its slots stay done");
    assert!(!is_retired());
}
