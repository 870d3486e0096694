use super::*;
use crate::gateway::Mode;

#[test]
fn the_prefix_is_byte_identical_between_handoffs_and_across_restarts() {
    let machine = Machine::new();
    machine.add_rule("Always use pnpm.");
    let mut client = Client::new(&format!("{RULE} Fix the parser."));
    let mut previous = client.send(&machine.gateway_for_project());
    let mut handoffs = 0;
    for step in 0..40 {
        if step == 15 {
            machine.add_rule("Never commit the lockfile.");
            client.say("Now commit the fix.");
        }
        let sent = client.work().send(&machine.gateway_for_project());
        assert_eq!(sent.extends(&previous), !sent.is_handoff(), "at step {step}");
        assert!(sent.body.len() as u64 / 3 <= WINDOW * 7 / 10, "at step {step}");
        assert!(
            sent.body.contains(RULE) && sent.body.contains("Always use pnpm"),
            "at step {step}"
        );
        assert_eq!(sent.body.contains("Never commit the lockfile"), step >= 15, "at step {step}");
        assert_eq!(sent.report().conversation, previous.report().conversation);
        handoffs += usize::from(sent.is_handoff());
        previous = sent;
    }
    assert!((4..=12).contains(&handoffs), "{handoffs} handoffs");
    let record = &Meter::new(&machine.project()).conversations(9).unwrap()[0];
    assert_eq!((record.steps, record.handoffs as usize), (41, handoffs));
}

#[test]
fn a_request_that_is_sent_again_is_forwarded_as_before() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    let (first, retry) = (client.work_until_handoff(&gateway), client.clone());
    client.work().send(&gateway);
    let again = retry.send(&gateway);
    assert_eq!(again.body, first.body);
    assert!(!again.is_handoff());
}

#[test]
fn reasoning_from_before_a_cut_goes_and_later_reasoning_stays() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    assert!(!client.work_until_handoff(&gateway).body.contains("signature"));
    assert_eq!(client.work().send(&gateway).body.matches("signature").count(), 1);
}

#[test]
fn what_is_not_edited_keeps_its_bytes() {
    let machine = Machine::new();
    machine.add_rule(RULE);
    let (before, after) =
        (r#"{ "seed" : 123456789012345678901234567890, "messages": [ "#, r#" ] , "x":1.10}"#);
    let system = r#"{"role" : "system", "content":"\u0041", "new":1e2}"#;
    let body = format!(r#"{before}{system},{{"role":"user","content":"Push it."}}{after}"#);
    let sent =
        send(&machine.gateway_for_project(), Dialect::OpenaiChat, None, &body, Reply::default());
    assert!(sent.body.starts_with(&format!("{before}{system},")) && sent.body.ends_with(after));
    assert!(sent.body.contains(RULE));
}

#[test]
fn a_lone_prompt_keeps_its_brief_when_it_becomes_a_list() {
    let machine = Machine::new();
    machine.add_rule(RULE);
    let gateway = machine.gateway_for_project();
    let input = |input: Value| {
        let sent = send(
            &gateway,
            Dialect::OpenaiResponses,
            None,
            &json!({ "input": input }).to_string(),
            Reply::default(),
        );
        serde_json::from_str::<Value>(&sent.body).unwrap()["input"].take()
    };
    let first = input("Push it.".into());
    let history = Client::new("Push it.").say("Thanks.").messages.clone();
    assert!(first.as_str().unwrap().contains(RULE));
    assert_eq!(input(history.into())[0]["content"], first);
}

#[test]
fn a_reply_that_the_client_begins_does_not_lose_the_brief() {
    let (machine, mut client) = (Machine::new(), Client::new("Push it."));
    machine.add_rule(RULE);
    let (gateway, mut begun) = (machine.gateway_for_project(), client.clone());
    begun.messages.push(json!({ "role": "assistant", "content": "Do" }));
    let (first, second) = (begun.send(&gateway), client.say("Thanks.").send(&gateway));
    assert_eq!(first.report().conversation, second.report().conversation);
    assert!(second.body.starts_with(first.body.strip_suffix("\"}]}").unwrap()));
}

#[test]
fn reported_usage_outranks_the_size_of_the_text() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    let reply = Reply { usage: Some(Usage { input: 6_800, output: 20 }), ..Reply::default() };
    let small = client.work().work().work().body();
    assert!(!send(&gateway, Dialect::Anthropic, None, &small, reply).is_edited);
    assert!(client.work().send(&gateway).is_handoff());
}

#[test]
fn a_large_system_prompt_is_warned_of_once_and_does_not_cause_a_handoff_at_every_step() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    client.messages.insert(0, json!({ "role": "system", "content": "Be brief. ".repeat(1_200) }));
    let sent: Vec<Sent> = (0..24).map(|_| client.work().send(&gateway)).collect();
    assert!((2..=12).contains(&sent.iter().filter(|sent| sent.is_handoff()).count()));
    assert_eq!(sent.iter().filter(|sent| sent.report().warning.is_some()).count(), 1);
}

#[test]
fn observing_changes_nothing_and_reports_the_handoffs_that_it_would_make() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    machine.add_rule(RULE);
    let options = Options { mode: Mode::Observe, project: Some(".".to_owned()), window: None };
    let gateway = machine.gateway_with(options);
    let sent: Vec<Sent> = (0..20).map(|_| client.work().send(&gateway)).collect();
    assert!(sent.iter().all(|sent| !sent.is_edited) && sent[0].report().briefed);
    assert!((2..=5).contains(&sent.iter().filter(|sent| sent.is_handoff()).count()));
    assert!(sent[19].report().tokens > WINDOW);
    assert_eq!(Meter::new(&machine.project()).conversations(9).unwrap()[0].handoffs, 0);
}
