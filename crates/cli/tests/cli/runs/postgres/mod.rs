//! The shared ledger. `cargo xtask postgres` starts a server and runs these one at a time.

mod identity;
mod tls;

use std::env;
use std::io::Read;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Signal, kill_process};
use serde_json::Value;

use super::storm::processes_of;
use super::{Background, Jobs, PAUSE, eventually};
use crate::sandbox::{Finish, Outcome, Sandbox};

/// A new, empty database.
struct Database(String);

fn server_file(name: &str) -> String {
    format!(
        "{}/{name}",
        env::var("THROUGHLINE_TEST_POSTGRES_FOLDER").expect("run `cargo xtask postgres`")
    )
}

fn control(arguments: &[&str]) {
    Command::new(server_file("control")).args(arguments).finish().success();
}

impl Database {
    fn new() -> Self {
        let name = format!("test_{}", fastrand::u64(..));
        control(&["sql", &format!("CREATE DATABASE {name}")]);
        let url = env::var("THROUGHLINE_TEST_POSTGRES").unwrap();
        Self(format!("{}/{name}", url.rsplit_once('/').unwrap().0))
    }

    /// The same database through PgBouncer.
    fn pooled(&self) -> Self {
        let url = env::var("THROUGHLINE_TEST_POOLER").unwrap();
        Self(format!("{}/{}", url.rsplit_once('/').unwrap().0, self.name()))
    }

    fn name(&self) -> &str {
        self.0.rsplit_once('/').unwrap().1
    }

    /// Runs a command that leaves its project to be worked out.
    fn run(&self, machine: &Sandbox, arguments: &[&str]) -> Outcome {
        machine.command(arguments).env("THROUGHLINE_LEDGER", &self.0).finish()
    }

    fn join(&self, mut command: Command) -> Command {
        command.envs([("THROUGHLINE_LEDGER", self.0.as_str()), ("THROUGHLINE_PROJECT", "shop")]);
        command
    }

    /// What a machine with an empty disk sees.
    fn list(&self, what: &str) -> Value {
        let observer = Sandbox::new();
        self.join(observer.command(&[what, "--json"])).finish().json()
    }
}

fn pay(log: &Path) -> String {
    format!(r#"throughline once pay -- sh -c 'echo >> "$0"' '{}'"#, log.display())
}

fn signal_all(machine: &Sandbox, signal: Signal) {
    for (process, _) in processes_of(&machine.state) {
        let _ = kill_process(process, signal);
    }
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn fifty_runners_race_for_the_schema_one_slot_and_one_effect() {
    // Fifty handshakes at once take long on a small, busy machine.
    let database = Database(Database::new().0 + "?connect_timeout=300");
    let world = Sandbox::new();
    let machines: Vec<_> = (0..50).map(|_| Sandbox::new()).collect();
    let race = |command: &dyn Fn(&Sandbox) -> Command| {
        let runners: Vec<_> = machines
            .iter()
            .map(|machine| Background::start(database.join(command(machine))))
            .collect();
        let codes: Vec<_> = runners.into_iter().map(Background::code).collect();
        assert!(codes.iter().all(|code| matches!(code, Some(0 | 75))), "{codes:?}");
    };
    race(&|machine| {
        machine.job(
            &["--slot", "a", "--lease", "10m"],
            &format!("echo >> '{}/ran'", world.project.display()),
        )
    });
    race(&|machine| {
        machine.command(&[
            "once",
            "pay",
            "--lease",
            "10m",
            "--",
            "sh",
            "-c",
            &format!("echo >> '{}/paid'", world.project.display()),
        ])
    });
    assert_eq!([world.count_lines("ran"), world.count_lines("paid")], [1, 1]);
    assert_eq!(database.list("runs").as_array().unwrap().len(), 50);
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_run_killed_on_one_runner_is_resumed_on_another() {
    let (database, first, second) = (Database::new(), Sandbox::new(), Sandbox::new());
    let (flags, pay) = (["--slot", "a", "--lease", "5s"], pay(&first.project.join("paid")));
    let _wrapper = first.paused(
        database
            .join(first.job(&flags, &format!("throughline checkpoint drafted; {pay}; {PAUSE}"))),
    );
    database.join(second.job(&flags, "true")).finish().exits(75).says("under way");
    signal_all(&first, Signal::KILL);

    eventually(|| database.list("runs")[1]["outcome"] == "interrupted");
    let resumed =
        database.join(second.job(&flags, &format!("throughline brief; {pay}"))).finish().success();
    resumed.says(r#"stopped at "drafted""#).says("Do not start over").says("skipped `pay`");
    assert_eq!(first.count_lines("paid"), 1);
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_run_outlives_a_crash_of_the_database_and_loses_nothing() {
    let (database, machine) = (Database::new(), Sandbox::new());
    let script = format!(
        "throughline checkpoint before; throughline once pay -- sh -c '{PAUSE}; echo >> paid' && throughline checkpoint after"
    );
    let wrapper = machine.paused(database.join(machine.job(&["--slot", "a"], &script)));
    control(&["crash"]);
    machine.write("go", "");
    eventually(|| machine.count_lines("paid") == 1);
    control(&["start"]);

    assert_eq!(wrapper.code(), Some(0));
    let run = database.list("runs")[0].clone();
    assert_eq!(
        [&run["outcome"], &run["checkpoints"][0]["text"], &run["checkpoints"][1]["text"]],
        ["succeeded", "before", "after"]
    );
    assert_eq!(database.list("effects")[0]["state"], "done");
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn without_the_database_an_agent_is_stopped_and_a_result_is_left_unknown() {
    let (database, agent, payer) = (Database::new(), Sandbox::new(), Sandbox::new());
    let wrapper = agent.paused(database.join(agent.job(&["--lease", "5s"], PAUSE)));
    let once = payer.paused(
        database.join(payer.command(&["once", "pay", "--lease", "5s", "--", "sh", "-c", PAUSE])),
    );
    control(&["crash"]);
    payer.write("go", "");
    let (codes, refused) =
        ([wrapper.code(), once.code()], database.join(agent.job(&[], "touch ran")).finish());
    control(&["start"]);

    assert_eq!(codes, [Some(75); 2]);
    assert!(processes_of(&agent.state).is_empty() && !agent.project.join("ran").exists());
    refused.exits(1).says("nothing was run").says("cannot use the shared ledger");
    eventually(|| {
        database.list("effects")[0]["state"] == "unknown"
            && database.list("runs")[0]["outcome"] == "interrupted"
    });
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_runner_frozen_past_its_lease_can_write_and_do_nothing_more() {
    let (database, machine) = (Database::new(), Sandbox::new());
    let script = format!(
        "trap '' TERM; throughline checkpoint early; {PAUSE}; throughline checkpoint late; throughline once pay -- touch paid"
    );
    let wrapper =
        machine.paused(database.join(machine.job(&["--slot", "a", "--lease", "4s"], &script)));
    signal_all(&machine, Signal::STOP);
    eventually(|| database.list("runs")[0]["outcome"] == "interrupted");

    // The guard would end the agent first, and this is about the ledger's own refusal.
    for (guard, _) in
        processes_of(&machine.state).iter().filter(|(_, command)| command.contains("run-guard"))
    {
        kill_process(*guard, Signal::KILL).unwrap();
    }
    machine.write("go", "");
    signal_all(&machine, Signal::CONT);
    assert_eq!(wrapper.code(), Some(75));
    let run = database.list("runs")[0].clone();
    assert_eq!(
        (&run["outcome"], run["checkpoints"].as_array().unwrap().len()),
        (&"interrupted".into(), 1)
    );
    assert!(!machine.project.join("paid").exists());
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn the_agent_of_a_frozen_wrapper_is_killed() {
    let (database, machine) = (Database::new(), Sandbox::new());
    let wrapper = machine.paused(database.join(machine.job(&["--lease", "4s"], PAUSE)));
    wrapper.signal(Signal::STOP);
    eventually(|| {
        processes_of(&machine.state).iter().all(|(_, command)| !command.starts_with("sh "))
    });
    wrapper.signal(Signal::CONT);
    assert_eq!(wrapper.code(), Some(75));
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn an_effect_is_not_retried_while_its_frozen_runner_may_still_finish_it() {
    for database in [Database::new(), Database::new().pooled()] {
        freeze_an_effect(&database);
    }
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_killed_runner_is_known_to_be_gone_unless_a_pooler_hides_it() {
    for (database, code) in [(Database::new(), 0), (Database::new().pooled(), 75)] {
        let (killed, other) = (Sandbox::new(), Sandbox::new());
        let once = killed.command(&["once", "pay", "--lease", "4s", "--", "sh", "-c", PAUSE]);
        killed.paused(database.join(once)).kill();
        eventually(|| database.list("effects")[0]["state"] == "unknown");
        let retry = |verify| {
            database
                .join(other.command(&["once", "pay", "--verify", verify, "--", "true"]))
                .finish()
        };
        retry("false").exits(code);
        retry("true").success();
    }
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_ledger_of_format_1_opens_whole() {
    let (database, machine) = (Database::new(), Sandbox::new());
    control(&["sql", include_str!("../../../fixtures/format-1/postgres.sql"), database.name()]);
    let released: Value =
        serde_json::from_str(include_str!("../../../fixtures/format-1/postgres.json")).unwrap();
    assert_eq!(database.list("runs"), released["runs"]);
    assert_eq!(database.list("effects"), released["effects"]);

    let run = |arguments: &[&str]| database.join(machine.command(arguments)).finish();
    run(&["brief", "--job", "digest"]).says("page 1 is done").says("too stiff");
    run(&["runs", "--check"]).exits(1).says("poll: healthy");
    run(&["run", "--job", "digest", "--every", "1d", "--", "false"]).success().says("already done");
    run(&["once", "paid", "--", "false"]).success();
    run(&["once", "unsure", "--", "true"]).exits(75);
}

fn freeze_an_effect(database: &Database) {
    let (frozen, other) = (Sandbox::new(), Sandbox::new());
    let once = frozen.paused(
        database.join(frozen.command(&["once", "pay", "--lease", "4s", "--", "sh", "-c", PAUSE])),
    );
    signal_all(&frozen, Signal::STOP);
    eventually(|| database.list("effects")[0]["state"] == "unknown");
    let retry = || {
        database.join(other.command(&["once", "pay", "--verify", "false", "--", "true"])).finish()
    };
    let refused = retry();
    signal_all(&frozen, Signal::CONT);

    refused.exits(75).says("frozen but still connected");
    assert_eq!(once.code(), Some(75));
    eventually(|| retry().code == Some(0));
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn feedback_and_its_retirement_reach_other_machines() {
    let (database, laptop, runner) = (Database::new(), Sandbox::new(), Sandbox::new());
    let brief = |machine: &Sandbox| {
        database.join(machine.job(&[], "throughline brief")).finish().success().stdout
    };
    brief(&runner);
    let mut from_nowhere = database.join(laptop.command(&[
        "feedback",
        "--job",
        "nightly",
        "the tone is too stiff",
        "--json",
    ]));
    let rule = from_nowhere.env_remove("THROUGHLINE_PROJECT").finish().json();
    assert!(brief(&runner).contains("too stiff") && brief(&Sandbox::new()).contains("too stiff"));

    database
        .join(laptop.command(&["rule", "retire", rule["id"].as_str().unwrap()]))
        .finish()
        .success();
    assert!(!brief(&runner).contains("too stiff") && !brief(&Sandbox::new()).contains("too stiff"));
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_local_ledger_is_copied_and_any_clone_then_finds_it() {
    let (database, old, new) = (Database::new(), Sandbox::new(), Sandbox::new());
    old.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    new.git(&["remote", "add", "origin", "https://example.com/acme/shop"]);
    old.job(&["--slot", "a"], "throughline checkpoint sent").finish().success();
    old.once(&["pay"], "true").success();
    old.run(&["feedback", "--job", "nightly", "the tone is too stiff"]).success();

    let shared =
        |mut command: Command| command.env("THROUGHLINE_LEDGER", &database.0).finish().success();
    shared(old.command(&["ledger", "copy"])).says("copied 1 run and 1 effect");
    shared(old.command(&["ledger", "copy", "--all"])).says("copied 0 runs and 0 effects");
    shared(new.job(&["--slot", "a"], "false")).says("already done");
    shared(new.command(&["once", "pay", "--", "false"])).says("already done");
    shared(new.command(&["brief"])).says(r#""sent""#).says("too stiff");
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn the_password_reaches_no_record_or_message() {
    let (database, machine) = (Database::new(), Sandbox::new());
    let password = database.0.split([':', '@']).nth(2).unwrap();
    database.join(machine.job(&[], &format!("env; echo {password}; exit 1"))).finish().exits(1);
    assert!(
        !database.list("runs").to_string().contains(password) && !machine.state_holds(password)
    );

    let refused = machine
        .job(&[], "true")
        .env("THROUGHLINE_LEDGER", database.0.replace(password, "wrong-horse"))
        .finish();
    assert!(
        !refused.exits(1).says("password authentication failed").stderr.contains("wrong-horse")
    );
}

#[test]
fn a_server_that_never_answers_starts_nothing() {
    let (machine, listener) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url =
        format!("postgres://ci:hunter2@{}/ops?connect_timeout=1", listener.local_addr().unwrap());
    let refused = machine.job(&[], "touch ran").env("THROUGHLINE_LEDGER", &url).finish();
    assert!(
        !refused
            .exits(1)
            .says("nothing was run")
            .says("no answer within")
            .stderr
            .contains("hunter2")
    );
    assert!(!machine.project.join("ran").exists());

    let (mut first, _) = listener.accept().unwrap();
    first.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    assert_eq!(
        first.read(&mut [0; 64]).unwrap(),
        8,
        "it asks for TLS before it sends anything else"
    );
}
