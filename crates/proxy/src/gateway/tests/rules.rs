use throughline_engine::pause::Pause;
use throughline_rules::Scope;

use super::*;

#[test]
fn without_a_project_no_stored_rule_or_instruction_file_is_used() {
    let (machine, mut client) = (Machine::new(), Client::new("Push it, and install the packages."));
    machine.add_rule(RULE);
    let scope = Some(Scope { user: true, ..Scope::default() });
    Editor::new(&machine.project())
        .add(Draft { text: "Always answer in French.".to_owned(), scope, ..Draft::default() })
        .unwrap();
    fs_err::write(machine.project.join("AGENTS.md"), "- Always use pnpm.\n").unwrap();
    for (gateway, is_named) in [(machine.gateway(), false), (machine.gateway_for_project(), true)] {
        client.messages.truncate(1);
        for sent in [client.send(&gateway), client.work_until_handoff(&gateway)] {
            for words in [RULE, "French", "pnpm"] {
                assert_eq!(sent.body.contains(words), is_named, "{words} in {}", sent.body);
            }
        }
    }
}

#[test]
fn a_rule_stated_in_a_conversation_reaches_no_other_unless_a_person_is_known_to_write() {
    for attended in [false, true] {
        let mut machine = Machine::new();
        machine.environment.attended = attended;
        let gateway = machine.gateway_for_project();
        assert!(!Client::new(&format!("remember: {RULE}")).send(&gateway).is_edited);
        assert_eq!(Client::new("Push it to main.").send(&gateway).body.contains(RULE), attended);
        assert_eq!(Rulebook::new(&machine.project()).rules().unwrap().len(), usize::from(attended));
    }
}

#[test]
fn a_rule_is_given_once_and_again_when_it_is_far_back_and_pertinent() {
    let (machine, mut client) = (Machine::new(), Client::new(&format!("remember: {RULE}")));
    let gateway = machine.gateway_with(Options { window: Some(1_000_000), ..Options::default() });
    client.send(&gateway);
    assert!(!client.say("Push the branch to main.").send(&gateway).is_edited);
    client.call("bash", json!({ "command": "cat log" }), &"word ".repeat(70_000)).send(&gateway);
    assert_eq!(client.say("Push the main branch.").send(&gateway).body.matches(RULE).count(), 2);
    assert_eq!(client.say("Push the main branch.").send(&gateway).body.matches(RULE).count(), 2);
}

#[test]
fn the_rule_of_a_path_comes_when_a_tool_first_touches_it() {
    let (machine, mut client) = (Machine::new(), Client::new("Look around."));
    let scope = Some(Scope { paths: vec!["billing/**".to_owned()], ..Scope::default() });
    Editor::new(&machine.project())
        .add(Draft { text: "Keep amounts in cents.".to_owned(), scope, ..Draft::default() })
        .unwrap();
    let gateway = machine.gateway_for_project();
    assert!(!client.send(&gateway).is_edited);
    let sent = client.call("read", json!({ "path": "billing/tax.py" }), "pass").send(&gateway);
    let blocks =
        serde_json::from_str::<Value>(&sent.body).unwrap()["messages"][2]["content"].take();
    assert_eq!(blocks[0]["type"], "tool_result");
    assert!(blocks[1]["text"].as_str().unwrap().contains("Keep amounts in cents."));
}

#[test]
fn a_conversation_met_midway_gets_its_brief_after_all_that_was_reasoned() {
    let (machine, mut client) = (Machine::new(), Client::new("Push it."));
    machine.add_rule(RULE);
    let sent = client.work().send(&machine.gateway_for_project());
    assert!(sent.body.find(RULE).unwrap() > sent.body.rfind("signature").unwrap());
}

#[test]
fn a_header_can_name_only_a_project_that_the_store_knows() {
    let (machine, body) = (Machine::new(), Client::new("Push it.").body());
    machine.add_rule(RULE);
    let gateway = machine.gateway();
    let prepare = |project: &str| {
        gateway.prepare(&Call {
            dialect: Dialect::Anthropic,
            body: body.as_bytes(),
            project: Some(project),
            name: None,
            windows: Windows::default(),
            was_too_long: false,
        })
    };
    for known in [machine.project().id.as_str(), machine.project.to_str().unwrap()] {
        assert!(String::from_utf8(prepare(known).unwrap().body.unwrap()).unwrap().contains(RULE));
    }
    assert!(prepare(machine.environment.user_home.to_str().unwrap()).is_err());
}

#[test]
fn in_a_pause_no_rule_is_given_or_learned_and_the_handoff_still_comes() {
    let mut machine = Machine::new();
    machine.environment.attended = true;
    machine.add_rule(RULE);
    let (project, gateway) = (machine.project(), machine.gateway_for_project());
    let mut client = Client::new("pause throughline");
    assert!(!client.send(&gateway).is_edited && Pause::new(&project).is_on().unwrap());
    assert!(!client.say("remember: Name tests after zebras.").send(&gateway).is_edited);
    assert!(!client.say("Push it to main.").send(&gateway).is_edited);
    assert!(!client.work_until_handoff(&gateway).body.contains(RULE));

    assert!(
        client.say("Resume throughline. Push the main branch.").send(&gateway).body.contains(RULE)
    );
    assert_eq!(Rulebook::new(&project).rules().unwrap().len(), 1);
}

#[test]
fn a_pause_is_neither_heard_nor_begun_again_once_its_conversation_is_lost() {
    let mut machine = Machine::new();
    machine.environment.attended = true;
    let (project, gateway) = (machine.project(), machine.gateway_for_project());
    let (pause, rulebook) = (Pause::new(&project), Rulebook::new(&project));
    let mut client = Client::new("pause throughline");
    client.send(&gateway);
    let mut lost = Client { name: Some("lost"), ..client.clone() };
    client.say(&format!("remember: {RULE}")).send(&gateway);
    assert!(pause.end("a test").unwrap());

    // Under another name, a history finds none of its snapshots.
    lost.work().send(&gateway);
    assert!(!pause.is_on().unwrap());
    client.name = Some("renamed");
    client.say("Go on.").send(&gateway);
    assert_eq!(rulebook.rules().unwrap(), []);

    let mut fresh = Client::new("Look around.");
    fresh.say(&format!("remember: {RULE}")).send(&gateway);
    assert_eq!(rulebook.rules().unwrap().len(), 1, "the same words are heard when said anew");
}

#[test]
fn a_script_cannot_start_a_pause() {
    let machine = Machine::new();
    Client::new("pause throughline").send(&machine.gateway_for_project());
    assert!(!Pause::new(&machine.project()).is_on().unwrap());
}
