//! A project that is reached by another way must not repeat what it has done.

use std::path::Path;

use super::Jobs;
use crate::sandbox::{Finish, Outcome, Sandbox};

const PAY: &[&str] = &["once", "pay", "--", "sh", "-c", r#"echo >> "$HOME/project/paid""#];
const JOB: &[&str] =
    &["run", "--job", "nightly", "--slot", "a", "--", "sh", "-c", r#"echo >> "$HOME/project/ran""#];

/// Runs a command as a shell does after `cd`.
fn run_in(sandbox: &Sandbox, folder: &str, arguments: &[&str]) -> Outcome {
    let folder = sandbox.home.join(folder);
    fs_err::create_dir_all(&folder).unwrap();
    sandbox.command(arguments).current_dir(&folder).env("PWD", folder).finish()
}

fn deploy(sandbox: &Sandbox, link: &str, release: &str) {
    let link = sandbox.home.join(link);
    fs_err::create_dir_all(link.with_file_name(release)).unwrap();
    let _ = fs_err::remove_file(&link);
    std::os::unix::fs::symlink(Path::new(release), link).unwrap();
}

#[test]
fn every_release_of_a_deploy_is_one_project() {
    let sandbox = Sandbox::new();
    for (release, folder) in
        [("releases/1", "app/current/bin"), ("releases/2", "app/current"), ("v3", "app/v3/bin")]
    {
        deploy(&sandbox, "app/current", release);
        run_in(&sandbox, folder, PAY).success();
        run_in(&sandbox, folder, JOB).success();
    }
    // One that is being prepared is not behind the link yet.
    run_in(&sandbox, "app/releases/4", PAY).exits(1).says("project link");
    assert_eq!([sandbox.count_lines("paid"), sandbox.count_lines("ran")], [1, 1]);
}

#[test]
fn a_folder_near_the_one_that_did_it_is_refused_until_the_user_chooses() {
    let sandbox = Sandbox::new();
    deploy(&sandbox, "app/live", "blue");
    run_in(&sandbox, "app/live", PAY).success();
    run_in(&sandbox, "app/live", JOB).success();
    run_in(&sandbox, "app/live/bin", PAY).exits(1).says("already has the effect `pay`");
    deploy(&sandbox, "app/live", "green");
    run_in(&sandbox, "app/live", JOB).exits(1).says("for slot a");
    run_in(&sandbox, "app/live", &["project", "link"]).success();
    run_in(&sandbox, "app/live", JOB).success().says("already done");
    assert_eq!([sandbox.count_lines("paid"), sandbox.count_lines("ran")], [1, 1]);

    run_in(&sandbox, "app/blue/bin", &["project", "separate"]).success();
    run_in(&sandbox, "app/blue/bin", PAY).success();
    run_in(&sandbox, "unrelated", PAY).success();
    assert_eq!(sandbox.count_lines("paid"), 3);
}

#[test]
fn a_name_that_is_given_or_lost_in_the_environment_repeats_nothing() {
    let named = |sandbox: &Sandbox, name, arguments| {
        sandbox.command(arguments).env("THROUGHLINE_PROJECT", name).finish()
    };
    let given = Sandbox::new();
    given.run(PAY).success();
    named(&given, "shop", PAY).exits(1).says("project link");
    named(&given, "shop", &["project", "link"]).success();
    named(&given, "shop", PAY).success().says("already done");

    let lost = Sandbox::new();
    named(&lost, "shop", PAY).success();
    lost.run(PAY).exits(1).says("project link");
    named(&lost, "staging", PAY).success();
    assert_eq!([given.count_lines("paid"), lost.count_lines("paid")], [1, 2]);
}

#[test]
fn a_state_folder_means_the_same_from_every_folder_or_is_refused() {
    let sandbox = Sandbox::new();
    let with_home = |home| sandbox.command(PAY).env("THROUGHLINE_HOME", home).finish();
    sandbox.run(PAY).success();
    with_home("~/state").success().says("already done");
    with_home("$HOME/state").exits(1).says("absolute path");
    sandbox.write("~/older/ledger.db", "");
    with_home("~/older").exits(1).says("move it");
    assert_eq!(sandbox.count_lines("paid"), 1);
}
