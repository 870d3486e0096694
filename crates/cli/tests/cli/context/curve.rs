use super::*;
use crate::sandbox::Sandbox;

/// Sixteen conversations that each fill 90% of a 200,000-token window.
fn write_conversations(sandbox: &Sandbox, failure_rate: fn(u64) -> f64) {
    let mut random = fastrand::Rng::with_seed(7);
    for number in 0..16 {
        let mut transcript = Transcript::new(&format!("s{number}"));
        transcript.user("Go.");
        for tokens in (1..=60).map(|step| step * 3_000) {
            transcript.step(tokens, "output", random.f64() < failure_rate(tokens));
        }
        sandbox.write(format!("logs/{number}.jsonl"), transcript.lines());
    }
}

#[test]
fn a_knee_in_transcripts_is_found_and_can_be_simulated() {
    let sandbox = Sandbox::new();
    write_conversations(&sandbox, |tokens| if tokens > 110_000 { 0.5 } else { 0.05 });
    let curves = sandbox.json(&["curve", "logs", "--json"]);
    let knee = curves["models"][0]["by_occupancy"]["knee"]["at"].as_f64().unwrap();
    assert!((knee - 0.55).abs() <= 0.05, "{knee}");
    sandbox.run(&["curve", "logs"]).says("[context.models.\"claude-opus-4-6\"]\n  trigger = 0.5");

    sandbox.write("curve.json", curves.to_string());
    let crossing =
        sandbox.json(&["simulate", "--curve", "curve.json", "--json"])["floor_crossed_at"].clone();
    assert!((crossing.as_f64().unwrap() - knee).abs() <= 0.05, "{crossing}");
}

#[test]
fn level_data_is_said_to_have_no_knee() {
    let sandbox = Sandbox::new();
    write_conversations(&sandbox, |_| 0.1);
    sandbox
        .run(&["curve", "logs"])
        .success()
        .says("960 steps in 16 conversations")
        .says("no knee: the data shows no rise");
}

#[test]
fn a_bad_file_in_a_folder_is_skipped_but_a_named_one_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/good.jsonl", Transcript::new("s1").user("Go.").work(1_000, 3).lines());
    sandbox.write("logs/bad.jsonl", "oops\n");
    sandbox
        .run(&["curve", "logs", "logs/good.jsonl"])
        .success()
        .says("3 steps in 1 conversation")
        .says("bad.jsonl:1");
    sandbox.run(&["curve", "logs/bad.jsonl"]).exits(1);
}

#[test]
fn a_call_breaks_a_rule_only_once_the_rule_has_been_given() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never run git push --force."]).success();
    let mut transcript = Transcript::new("s1");
    for (day, command) in [(1, "git push --force"), (3, "git push"), (4, "git push -f origin")] {
        let call = json!({"type": "tool_use", "id": day.to_string(), "name": "Bash", "input": {"command": command}});
        let record = transcript.reply(1_000 * day, call).records.last_mut().unwrap();
        record["timestamp"] = format!("2026-03-0{day}T10:00:00Z").into();
        record["cwd"] = json!(sandbox.project);
    }
    sandbox.write("t.jsonl", transcript.lines());
    assert_eq!(
        sandbox.json(&["curve", "t.jsonl", "--json"])["models"][0]["faults"]["broken_rule"],
        1
    );
}
