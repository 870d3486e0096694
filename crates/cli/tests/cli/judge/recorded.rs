//! Scenarios replayed with the answers that a large model once gave, without sight of their labels.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Answers each call with the next line of the file `answers`.
const REPLAY: &str = "echo >> calls; sed -n \"$(wc -l < calls)p\" answers";

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The ids of the tasks that lack a rule that they need, or get one that no longer holds.
fn failed_tasks(name: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../xtask/scenarios");
    let read = |path: String| fs_err::read_to_string(root.join(path)).unwrap();
    let scenario: Value = serde_json::from_str(&read(format!("held-out/{name}.json"))).unwrap();
    let turns = scenario["turns"].as_array().unwrap();
    let as_message = |turn: &Value| {
        let Value::Object(mut message) = turn.clone() else { panic!("{turn}") };
        message.insert("role".into(), json!("user"));
        format!("{}\n", Value::from(message))
    };
    let (sandbox, end) = (Sandbox::new(), turns.last().unwrap()["at"].as_str().unwrap());
    sandbox.write("log.jsonl", turns.iter().map(as_message).collect::<String>());
    sandbox.write("answers", read(format!("recorded-answers/{name}.jsonl")));
    sandbox.run_at(end, &["learn", "log.jsonl"]).success();
    sandbox.run_at(end, &["review", "--with", REPLAY]).success();

    let fails = |task: &&Value| {
        let mut arguments = vec!["recall", "--json", task["text"].as_str().unwrap()];
        arguments.extend(strings(&task["paths"]).flat_map(|path| ["--path", path]));
        arguments.extend(task["branch"].as_str().into_iter().flat_map(|it| ["--branch", it]));
        let recalled = sandbox.run_at(task["at"].as_str().unwrap(), &arguments).json();
        let sources = recalled["rules"].as_array().unwrap().iter().map(|rule| &rule["sources"]);
        let sources = sources.flat_map(|sources| sources.as_array().unwrap());
        let given: BTreeSet<_> = sources.filter_map(|source| source["turn"].as_str()).collect();
        strings(&task["must"]).any(|either| !either.split('|').any(|turn| given.contains(turn)))
            || strings(&task["must_not"]).any(|turn| given.contains(turn))
    };
    let failed = scenario["tasks"].as_array().unwrap().iter().filter(fails);
    failed.map(|task| task["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn recorded_answers_pass_the_tasks_that_they_passed() {
    for (name, known_misses) in [
        ("android-delivery-ko", [""; 0].as_slice()),
        ("django-clinic-booking", &[]),
        ("lilypond-choir-editions", &["q3"]),
    ] {
        assert_eq!(failed_tasks(name), known_misses, "{name}");
    }
}
