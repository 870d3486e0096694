use throughline_base::Digest;

use super::*;
use crate::gateway::Mode;
use crate::gateway::request::Request;
use crate::gateway::trail::Trail;

#[test]
fn with_the_store_locked_a_request_goes_through_with_its_last_good_cut() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    let good = client.work_until_handoff(&gateway);
    let locked = machine.project().store.write(|| Ok(client.work().send(&gateway))).unwrap();
    assert!(locked.extends(&good));
    assert!(locked.fault.as_ref().unwrap().contains("last good edits: cannot write to the store"));
    let after = client.work().send(&gateway);
    assert!(after.extends(&locked) && after.fault.is_none());
}

#[test]
fn with_the_store_damaged_a_request_goes_through_with_its_last_good_cut() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let gateway = machine.gateway();
    let (good, body) = (client.work_until_handoff(&gateway), client.body());
    let request = Request::parse(Dialect::Anthropic, body.as_bytes()).unwrap();
    let snapshot: Digest = Trail::new(&request, None, None, Mode::Edit).own();
    let project = machine.project();
    project.store.set_proxy_record(snapshot.into(), &"no snapshot", project.now()).unwrap();
    let sent = client.work().send(&gateway);
    assert!(sent.extends(&good) && sent.fault.unwrap().contains("damaged"));
}

#[test]
fn a_message_that_cannot_be_read_does_not_undo_the_cut() {
    let (machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    let good = client.work_until_handoff(&machine.gateway());
    client.messages.push(json!({ "role": "user", "content": 7 }));
    let sent = client.send(&machine.gateway());
    assert!(sent.extends(&good) && sent.fault.unwrap().contains("neither text nor"));
}

#[test]
fn a_body_that_is_no_request_goes_through_unchanged() {
    let machine = Machine::new();
    let gateway = machine.gateway();
    for body in ["", "{\"messages\": [", "[]", "{}", "{\"messages\": 3}", &"[".repeat(200)] {
        let sent = send(&gateway, Dialect::OpenaiChat, None, body, Reply::default());
        assert!(
            !sent.is_edited && sent.fault.unwrap().starts_with("a request went through unchanged")
        );
    }
}

#[test]
fn a_first_prompt_that_is_too_large_is_left_for_the_provider_to_refuse() {
    let machine = Machine::new();
    let sent = Client::new(&"word ".repeat(12_000)).send(&machine.gateway());
    assert!(!sent.is_edited && sent.fault.is_none());
}

#[test]
fn a_secret_is_stored_nowhere_and_does_not_disturb_the_prefix() {
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let (machine, mut client) =
        (Machine::new(), Client::new(&format!("Always use the token {secret} to push.")));
    let gateway = machine.gateway();
    assert!(
        client
            .call("bash", json!({ "command": format!("echo {secret}") }), &secret)
            .send(&gateway)
            .body
            .contains(&secret)
    );
    let handoff = client.work_until_handoff(&gateway);
    assert!(handoff.body.contains("Always use the token [redacted] to push."));
    assert!(client.work().send(&machine.gateway()).extends(&handoff));
    for file in fs_err::read_dir(&machine.environment.home).unwrap() {
        let bytes = fs_err::read(file.unwrap().path()).unwrap();
        assert!(memchr::memmem::find(&bytes, secret.as_bytes()).is_none());
    }
}

#[test]
fn snapshots_are_removed_once_they_have_not_been_used_for_long() {
    let (mut machine, mut client) = (Machine::new(), Client::new("Fix the parser."));
    client.work_until_handoff(&machine.gateway());
    for (day, is_kept) in [("2026-05-01", true), ("2026-07-01", true), ("2026-12-01", false)] {
        // Age is counted up to the previous day of use.
        for time in ["00:00:00+01", "23:00:00Z"] {
            machine.environment.fixed_time = Some(format!("{day}T{time}").parse().unwrap());
            machine.gateway().prune().unwrap();
        }
        let gateway = machine.gateway();
        assert_eq!(client.say("Go on.").send(&gateway).is_handoff(), !is_kept, "on {day}");
    }
}
