use super::*;
use crate::sandbox::{Finish, Sandbox};

const NEEDLE: &str = "the upstream rejected loadInvoices with status 418; 배포는 중단됐습니다";

fn handed_off() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("s1");
    let output = format!("{}{NEEDLE}\n{}", filler(), filler());
    transcript.user("Go.").step(900, &output, false).step(950, "the status is fine", false);
    sandbox.write("t.jsonl", transcript.work(1_000, 20).lines());
    sandbox.run(&["handoff", "t.jsonl", "--window", "30000"]).success();
    sandbox
}

fn best(sandbox: &Sandbox, query: &str) -> Value {
    sandbox.json(&["search", query, "--json"])[0].clone()
}

#[test]
fn the_best_passage_comes_first_with_a_reference_to_its_step() {
    let sandbox = handed_off();
    for query in [
        "Which status did upstream reject it with?",
        "load invoices",
        "배포",
        "\"418\" AND (status*",
    ] {
        let hit = best(&sandbox, query);
        let text = hit["text"].as_str().unwrap();
        assert!(text.contains(NEEDLE) && text.len() < 1_200, "{query}: {hit}");
        assert_eq!(hit["source"], "result of Bash look toolu_1");
        sandbox.run(&["expand", hit["reference"].as_str().unwrap()]).success().says(NEEDLE);
    }
    sandbox.run(&["search", "zebra"]).success().says("nothing that was dropped");
    sandbox.run(&["search", "?!"]).exits(1).says("no word to search for");
}

#[test]
fn another_project_finds_nothing() {
    let sandbox = handed_off();
    assert!(best(&sandbox, "upstream").is_object());
    sandbox.write(sandbox.home.join("other/.git/HEAD"), "ref: refs/heads/main\n");
    let mut search = sandbox.command(&["search", "upstream", "--json"]);
    assert_eq!(search.current_dir(sandbox.home.join("other")).finish().json(), json!([]));
}

#[test]
fn forgotten_words_leave_the_index() {
    let sandbox = Sandbox::new();
    let rule = "Never mention Zebrafish in a changelog.";
    let added = sandbox.json(&["rule", "add", rule, "--json"]);
    sandbox.write("t.jsonl", Transcript::new("s1").user(rule).work(1_000, 20).lines());
    sandbox.run(&["handoff", "t.jsonl", "--window", "30000"]).success();
    assert!(best(&sandbox, "zebrafish").is_object() && sandbox.state_holds("zebrafish"));
    sandbox.run(&["rule", "forget", added["id"].as_str().unwrap(), "--yes"]).success();
    assert!(!sandbox.state_holds("ebrafish"));
    assert!(best(&sandbox, "zebrafish").is_null() && best(&sandbox, "nothing").is_object());
}
