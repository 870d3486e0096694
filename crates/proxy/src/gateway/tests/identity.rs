use super::*;

#[test]
fn a_branch_keeps_the_cut_of_its_past_and_is_a_conversation_of_its_own() {
    let (machine, mut trunk) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    let fork = trunk.work_until_handoff(&gateway);
    let mut branch = trunk.clone();
    let (on_trunk, on_branch) =
        (trunk.say(RULE).send(&gateway), branch.say("Go on.").send(&gateway));
    assert!(on_trunk.extends(&fork) && on_branch.extends(&fork));
    assert_eq!(on_trunk.report().conversation, fork.report().conversation);
    assert_ne!(on_branch.report().conversation, fork.report().conversation);
    assert!(trunk.work_until_handoff(&gateway).body.contains(RULE));
    assert!(!branch.work_until_handoff(&gateway).body.contains(RULE));
}

#[test]
fn an_edit_before_the_cut_takes_the_old_words_out_of_the_handoff() {
    let (machine, mut client) = (Machine::new(), Client::new(&format!("{RULE} Fix the parser.")));
    let gateway = machine.gateway();
    client.work_until_handoff(&gateway);
    client.messages[0]["content"] = "Fix the lexer.".into();
    let sent = client.work().send(&gateway);
    assert!(sent.is_handoff() && sent.body.contains("Fix the lexer.") && !sent.body.contains(RULE));
}

#[test]
fn equal_histories_under_different_names_stay_apart() {
    let (machine, client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    let (mut one, mut other) = (
        Client { name: Some("run 1"), ..client.clone() },
        Client { name: Some("배포/2"), ..client },
    );
    let id = |client: &mut Client| client.work().send(&gateway).report().conversation.clone();
    let first = (id(&mut one), id(&mut other));
    assert!(first.0.starts_with("run-1-") && first.1.starts_with("2-"), "{first:?}");
    assert_eq!((id(&mut one), id(&mut other)), first);
}

#[test]
fn a_changing_system_prompt_and_moving_cache_markers_keep_the_cut() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    client.messages.insert(0, json!({ "role": "system", "content": "It is 9:00." }));
    let before = client.work_until_handoff(&gateway);
    client.messages[0]["content"] = "It is 9:01.".into();
    client.messages[1]["content"] = json!([{ "type": "text", "text": "Fix the parser.", "cache_control": { "type": "ephemeral" } }]);
    let after = client.work().send(&gateway);
    assert!(
        after.body.replace("9:01", "9:00").starts_with(before.body.strip_suffix("]}").unwrap())
    );
}

#[test]
fn a_job_that_opens_in_the_same_words_gets_the_rules_of_the_day() {
    let (machine, opening) = (Machine::new(), Client::new("Push it."));
    let gateway = machine.gateway_for_project();
    opening.send(&gateway);
    opening.clone().work().send(&gateway);
    machine.add_rule(RULE);
    let today = opening.send(&gateway);
    assert!(today.body.contains(RULE));
    assert!(opening.clone().work().send(&gateway).extends(&today));
}

#[test]
fn signed_reasoning_keeps_the_brief_that_it_saw_when_a_namesake_gets_another() {
    let (machine, mut client) = (Machine::new(), Client::new("Push it."));
    let gateway = machine.gateway_for_project();
    let reply = Reply { signature: Some("signed call_1".to_owned()), ..Reply::default() };
    let first = send(&gateway, Dialect::Anthropic, None, &client.body(), reply);
    machine.add_rule(RULE);
    assert!(client.send(&gateway).body.contains(RULE));
    assert!(client.work().send(&gateway).extends(&first));
}

#[test]
fn history_that_the_provider_holds_is_metered_and_passed_on() {
    let machine = Machine::new();
    machine.add_rule(RULE);
    let gateway = machine.gateway_for_project();
    let respond = |body: Value, id: &str, input| {
        let reply = Reply {
            usage: Some(Usage { input, output: 100 }),
            id: Some(id.to_owned()),
            signature: None,
        };
        send(&gateway, Dialect::OpenaiResponses, None, &body.to_string(), reply)
    };
    for (opening, link) in [
        (
            json!({ "input": "Push it." }),
            json!({ "input": "Go on.", "previous_response_id": "first" }),
        ),
        (
            json!({ "input": "Hello.", "conversation": "c" }),
            json!({ "input": "Go on.", "conversation": { "id": "c" } }),
        ),
    ] {
        let (first, second) = (respond(opening, "first", 9_000), respond(link, "second", 9_200));
        assert_eq!(second.report().conversation, first.report().conversation);
        assert!(!second.is_edited && (9_100..9_150).contains(&second.report().tokens));
    }

    let mut client = Client::new("Fix the parser.");
    client.messages.push(json!({ "type": "item_reference", "id": "stored" }));
    let long = client.say(&"word ".repeat(9_000)).say("Go on.").messages.clone();
    assert!(!respond(json!({ "input": long }), "third", 9_100).is_edited);
}
