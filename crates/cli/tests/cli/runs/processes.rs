use rustix::process::{Signal, kill_process};

use super::storm::{self, processes_of};
use super::{Background, Jobs, PAUSE, eventually};
use crate::sandbox::{Finish, Sandbox};

/// Starts what agents start: a child in the group, one in its own session, and one with no environment.
const FAMILY: &str = r#"sleep 600 & setsid sleep 600 & env -i sleep 600 & echo $! > bare"#;

fn is_all_gone(sandbox: &Sandbox) -> bool {
    let bare = fs_err::read_to_string(sandbox.project.join("bare")).unwrap_or_default();
    let bare = fs_err::read(format!("/proc/{}/cmdline", bare.trim().parse().unwrap_or(0)))
        .unwrap_or_default();
    !bare.starts_with(b"sleep") && processes_of(&sandbox.state).is_empty()
}

#[test]
fn a_timeout_asks_first_and_then_ends_the_whole_family() {
    let sandbox = Sandbox::new();
    let stubborn = format!(
        "trap 'touch asked' TERM; (trap '' TERM; exec sleep 600) & {FAMILY}; while :; do sleep 0.05; done"
    );
    sandbox
        .job(&["--timeout", "2s", "--grace", "1s"], &stubborn)
        .finish()
        .exits(124)
        .says("timed out");
    assert!(sandbox.project.join("asked").exists() && is_all_gone(&sandbox));
    assert_eq!(sandbox.last_run()["signal"], 9);
}

#[test]
fn signals_are_forwarded_and_an_end_that_was_asked_for_is_no_success() {
    let sandbox = Sandbox::new();
    let script = format!("trap 'touch nudged' USR1; trap 'exit 0' TERM; {PAUSE}");
    let wrapper = sandbox.paused(sandbox.job(&["--retries", "3"], &script));
    wrapper.signal(Signal::USR1);
    eventually(|| sandbox.project.join("nudged").exists());
    wrapper.signal(Signal::TERM);
    assert_eq!(wrapper.code(), Some(143));
    assert_eq!(sandbox.outcomes(), ["interrupted"]);
}

#[test]
fn a_signal_ends_the_wait_for_a_retry() {
    let sandbox = Sandbox::new();
    let wrapper =
        Background::start(sandbox.job(&["--retries", "1", "--retry-delay", "10m"], "exit 1"));
    eventually(|| sandbox.outcomes() == ["failed"]);
    sandbox.job(&[], "true").finish().exits(75);
    wrapper.signal(Signal::TERM);
    assert_eq!(wrapper.code(), Some(143));
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let sandbox = Sandbox::new();
    let mut nohup = sandbox.program("nohup");
    nohup.args(["throughline", "run", "--job", "nightly", "--", "sh", "-c", PAUSE]);
    let wrapper = sandbox.paused(nohup);
    wrapper.signal(Signal::HUP);
    sandbox.write("go", "");
    assert_eq!(wrapper.code(), Some(0));
}

#[test]
fn a_killed_wrapper_takes_its_agent_and_its_folder_with_it() {
    let sandbox = Sandbox::new();
    sandbox
        .paused(
            sandbox.job(&[], &format!("echo $THROUGHLINE_RUN_FOLDER > folder; {FAMILY}; {PAUSE}")),
        )
        .kill();
    eventually(|| is_all_gone(&sandbox));
    assert!(!std::path::Path::new(sandbox.read("folder").trim()).exists());
    assert_eq!(sandbox.outcomes(), ["interrupted"]);
}

#[test]
fn if_the_guard_is_killed_too_the_next_run_clears_up_before_it_starts() {
    let sandbox = Sandbox::new();
    let wrapper =
        sandbox.paused(sandbox.job(&[], &format!("exec 9> held; flock 9; {FAMILY}; {PAUSE}")));
    for (guard, _) in
        processes_of(&sandbox.state).iter().filter(|(_, command)| command.contains("run-guard"))
    {
        kill_process(*guard, Signal::KILL).unwrap();
    }
    wrapper.kill();
    assert!(!is_all_gone(&sandbox));
    sandbox.job(&[], "flock --wait 5 held true").finish().success();
    assert!(is_all_gone(&sandbox));
}

#[test]
fn a_background_child_of_a_finished_run_does_not_keep_the_job() {
    let sandbox = Sandbox::new();
    sandbox.job(&[], &format!("({PAUSE}) &")).finish().success();
    sandbox.job(&[], "true").finish().success();
    assert!(!is_all_gone(&sandbox), "a successful run may leave a server running");
    sandbox.write("go", "");
    eventually(|| is_all_gone(&sandbox));
}

#[test]
fn a_failed_run_leaves_nothing_beside_its_retry() {
    let sandbox = Sandbox::new();
    sandbox.job(&[], &format!("{FAMILY}; exit 1")).finish().exits(1);
    assert!(is_all_gone(&sandbox));
}

#[test]
fn an_unconfirmed_run_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.job(&["--effect", "pay=true"], &format!("({PAUSE}) &")).finish().exits(75);
    assert_eq!(processes_of(&sandbox.state), []);
}

#[test]
fn an_effect_whose_once_is_killed_is_ended_before_anyone_verifies_it() {
    let sandbox = Sandbox::new();
    let script = r#"throughline once pay -- sh -c 'exec 9> held; flock 9; kill -9 $PPID; sleep 600'
        throughline once pay --verify 'flock --wait 5 held true || exit 2; exit 1' -- touch paid"#;
    sandbox.job(&[], script).finish().success();
    assert!(sandbox.project.join("paid").exists());
}

#[test]
fn kills_at_random_moments_repeat_no_effect_lose_no_run_and_leave_no_process() {
    let sandbox = Sandbox::new();
    let tally =
        storm::run(&|| sandbox.command(&[]), &sandbox.state, &sandbox.project, 20, 1).unwrap();
    assert!(tally.interrupted_runs > 0, "{tally}");
}

#[test]
fn calls_go_through_the_working_folder_if_the_temporary_one_is_closed() {
    let sandbox = Sandbox::new();
    let script = r#"[ "$(id -u)" != 0 ] || plain='setpriv --bounding-set=-dac_override --inh-caps=-dac_override'
        chmod 500 "$THROUGHLINE_RUN_FOLDER"
        $plain throughline once pay -- sh -c 'ls -A; git status --short'
        chmod 700 "$THROUGHLINE_RUN_FOLDER""#;
    let seen = sandbox.job(&[], script).finish().success().stdout;
    assert!(seen.contains(".throughline-run-") && !seen.contains("??"), "{seen}");
    assert_eq!(sandbox.program("ls").arg("-A").finish().stdout, ".git\n");
    assert_eq!(sandbox.json(&["effects", "--json"])[0]["state"], "done");
}
