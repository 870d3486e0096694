//! A project whose key or ledger changes.

use super::Database;
use crate::sandbox::{Finish, Sandbox};

const PAY: &[&str] = &["once", "pay", "--", "echo", "paid"];
const JOB: &[&str] = &["run", "--job", "nightly", "--slot", "a", "--", "echo", "ran"];

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn the_history_follows_a_checkout_through_every_change_of_its_key() {
    let (database, machine, other) = (Database::new(), Sandbox::new(), Sandbox::new());
    let is_remembered = |machine: &Sandbox| {
        database.run(machine, &["effects"]).success().says("pay");
        for command in [PAY, JOB] {
            database.run(machine, command).success().says("already done");
        }
    };
    database.run(&machine, PAY).success().says("paid");
    database.run(&machine, JOB).success().says("ran");
    machine.git(&["commit", "--allow-empty", "-qm", "Start"]);
    is_remembered(&machine);
    machine.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    is_remembered(&machine);
    machine.git(&["remote", "set-url", "origin", "git@example.com:acme/store.git"]);
    is_remembered(&machine);
    machine.run(&["project", "name", "shop"]).success();
    is_remembered(&machine);

    other.git(&["remote", "add", "origin", "https://example.com/acme/store"]);
    is_remembered(&other);
    assert_eq!(database.list("effects")[0]["key"], "pay");
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_runner_with_no_memory_of_the_old_key_is_refused_until_the_user_chooses() {
    let (database, first) = (Database::new(), Sandbox::new());
    first.git(&["commit", "--allow-empty", "-qm", "Start"]);
    let runner = |remote: &str| {
        let runner = Sandbox::new();
        runner.git(&["pull", "-q", first.project.to_str().unwrap(), "main"]);
        runner.git(&["remote", "add", "origin", &format!("git@example.com:acme/{remote}")]);
        runner
    };
    database.run(&runner("shop"), PAY).success().says("paid");
    database.run(&runner("shop"), JOB).success().says("ran");

    for command in [PAY, JOB] {
        database
            .run(&runner("renamed"), command)
            .exits(1)
            .says("project link remote:example.com/acme/shop");
    }
    database
        .run(&runner("renamed"), &["project", "link", "remote:example.com/acme/shop"])
        .success();
    database.run(&runner("renamed"), PAY).success().says("already done");

    database.run(&runner("fork"), &["project", "separate"]).success();
    database.run(&runner("fork"), PAY).success().says("paid");
    let named = runner("shop");
    database.join(named.command(PAY)).finish().exits(1).says("project link");
}

#[test]
#[ignore = "needs PostgreSQL: run `cargo xtask postgres`"]
fn a_change_of_ledger_repeats_nothing_in_any_direction() {
    let (database, machine) = (Database::new(), Sandbox::new());
    for command in [PAY, JOB] {
        machine.run(command).success();
        database.run(&machine, command).exits(1).says("throughline ledger copy");
    }
    database.run(&machine, &["ledger", "copy"]).success();
    database.run(&machine, PAY).success().says("already done");

    Database::new().run(&machine, PAY).exits(1).says(database.name());
    machine.run(JOB).exits(1).says("set THROUGHLINE_LEDGER");
    machine.run(&["project", "separate"]).success();
    machine.run(JOB).success();
}
