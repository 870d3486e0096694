//! Anthropic's message threads, in which a request holds only what is new.

use super::*;

/// Keeps the whole history, as the SDKs do, to send again when its thread is gone.
struct Threaded {
    client: Client,
    previous: Option<String>,
    replies: usize,
}

impl Threaded {
    fn new(prompt: &str) -> Self {
        Self { client: Client::new(prompt), previous: None, replies: 0 }
    }

    fn body(&self) -> String {
        let messages = &self.client.messages;
        match &self.previous {
            Some(id) => json!({
                "model": "test",
                "thread": { "type": "continue", "previous_message_id": id },
                "messages": messages[messages.len() - 1..],
            }),
            None => json!({ "model": "test", "thread": { "type": "create" }, "system": "You fix bugs.", "messages": messages }),
        }
        .to_string()
    }

    fn prepare(&self, gateway: &Gateway) -> Prepared {
        let body = self.body();
        let call = Call {
            dialect: Dialect::Anthropic,
            body: body.as_bytes(),
            project: None,
            name: None,
            windows: Windows::default(),
            was_too_long: false,
        };
        gateway.prepare(&call).unwrap()
    }

    /// The body that went upstream. The upstream reports no usage.
    fn send(&mut self, gateway: &Gateway) -> String {
        let mut prepared = self.prepare(gateway);
        if prepared.needs_replay {
            self.previous = None;
            prepared = self.prepare(gateway);
        }
        let body =
            prepared.body.map_or_else(|| self.body(), |body| String::from_utf8(body).unwrap());
        self.replies += 1;
        self.previous = Some(format!("msg_{}", self.replies));
        let reply = Reply { id: self.previous.clone(), ..Reply::default() };
        gateway.settle(&prepared.exchange.unwrap(), &reply).unwrap();
        body
    }
}

fn messages(body: &str) -> Vec<Value> {
    body.parse::<Value>().unwrap()["messages"].as_array().unwrap().clone()
}

#[test]
fn a_brief_is_given_once_and_stands_in_its_place_in_a_replay() {
    let machine = Machine::new();
    machine.add_rule(RULE);
    let gateway = machine.gateway_for_project();
    let mut thread = Threaded::new("Push the fix.");
    let mut held = messages(&thread.send(&gateway));
    machine.add_rule("Never edit the lockfile.");
    for prompt in ["Push it, and update the lockfile.", "Push it again."] {
        thread.client.say(prompt);
        held.push(json!({ "role": "assistant", "content": "Done." }));
        held.extend(messages(&thread.send(&gateway)));
    }
    let whole = json!(held).to_string();
    assert_eq!([RULE, "Never edit the lockfile."].map(|rule| whole.matches(rule).count()), [1, 1]);

    // The upstream finds the thread gone, after we have passed the request on.
    thread.client.say("And once more.");
    thread.prepare(&gateway);
    thread.previous = None;
    assert_eq!(messages(&thread.send(&gateway))[..held.len()], held);
}

#[test]
fn a_thread_is_handed_off_by_having_it_replayed() {
    let machine = Machine::new();
    let gateway = machine.gateway();
    let mut thread = Threaded::new("Read every part.");
    thread.send(&gateway);
    let mut step = || {
        thread.client.work();
        thread.send(&gateway)
    };
    let handoff = (0..20).map(|_| step()).find(|body| body.contains("create")).unwrap();
    assert!(handoff.contains("Handoff.") && messages(&handoff).len() == 1, "{handoff}");
    let next = step();
    assert!(next.contains("continue") && !next.contains("Handoff."), "{next}");

    thread.client.work();
    thread.previous = None;
    let replay = messages(&thread.send(&gateway));
    assert_eq!((replay.len(), &replay[0]), (5, &messages(&handoff)[0]));
}
