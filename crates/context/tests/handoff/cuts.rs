//! Generated histories in each dialect, cut at every point.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Clone, Debug)]
enum Turn {
    Exchange,
    /// Parallel calls, and the lines of output of each.
    Calls(Vec<usize>),
    /// A server-side call whose result comes after this many rounds of the client's own calls.
    Server(usize),
}

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let calls = prop::collection::vec(0..60usize, 1..4).prop_map(Turn::Calls);
    let turn =
        prop_oneof![1 => Just(Turn::Exchange), 3 => calls, 1 => (0..3usize).prop_map(Turn::Server)];
    prop::collection::vec(turn, 1..9)
}

type Calls = Vec<(String, String)>;

fn anthropic(calls: Calls) -> Vec<Value> {
    let thinking = json!({"type": "thinking", "thinking": "hm", "signature": "s"});
    let uses =
        calls.iter().map(|(id, _)| json!({"type": "tool_use", "id": id, "name": "f", "input": {}}));
    let results = calls
        .iter()
        .map(|(id, text)| json!({"type": "tool_result", "tool_use_id": id, "content": text}));
    vec![
        json!({"role": "assistant", "content": std::iter::once(thinking).chain(uses).collect::<Value>()}),
        json!({"role": "user", "content": results.collect::<Value>()}),
    ]
}

fn chat(calls: Calls) -> Vec<Value> {
    let uses =
        calls.iter().map(|(id, _)| json!({"id": id, "function": {"name": "f", "arguments": "{}"}}));
    let reply =
        json!({"role": "assistant", "content": null, "tool_calls": uses.collect::<Value>()});
    let results =
        calls.iter().map(|(id, text)| json!({"role": "tool", "tool_call_id": id, "content": text}));
    [reply].into_iter().chain(results).collect()
}

fn responses(calls: Calls) -> Vec<Value> {
    let uses = calls.iter().map(
        |(id, _)| json!({"type": "function_call", "call_id": id, "name": "f", "arguments": "{}"}),
    );
    let results = calls
        .iter()
        .map(|(id, text)| json!({"type": "function_call_output", "call_id": id, "output": text}));
    [json!({"type": "reasoning", "id": "rs", "summary": []})]
        .into_iter()
        .chain(uses)
        .chain(results)
        .collect()
}

fn history(turns: &[Turn], step: fn(Calls) -> Vec<Value>) -> Vec<Value> {
    let mut messages = Chat::default().user("The task.").0;
    for (n, turn) in turns.iter().enumerate() {
        let call = |(index, lines): (usize, usize)| (format!("c{n}_{index}"), filler(lines));
        match turn {
            Turn::Exchange => {
                messages.extend(Chat::default().agent("Done.").user(&format!("Ask {n}.")).0);
            }
            Turn::Calls(sizes) => {
                messages.extend(step(sizes.iter().copied().enumerate().map(call).collect()));
            }
            Turn::Server(rounds) => {
                let id = format!("srv{n}");
                let part = |part| json!({"role": "assistant", "content": [part]});
                messages.push(part(
                    json!({"type": "server_tool_use", "id": id, "name": "run", "input": {}}),
                ));
                messages.extend((0..*rounds).flat_map(|round| step(vec![call((round, 30))])));
                messages
                    .push(part(json!({"type": "code_execution_tool_result", "tool_use_id": id})));
                messages.extend(step(vec![call((9, 5))]));
            }
        }
    }
    messages
}

fn assert_paired(messages: &[Value]) {
    let open = open_calls(messages);
    assert!(open.is_empty(), "{open:?} have no result");
}

/// Reads the wire form itself, so that it shares no mistake with the code under test.
fn open_calls(messages: &[Value]) -> HashSet<&Value> {
    let mut open = HashSet::new();
    for message in messages {
        let lists = ["content", "tool_calls"].map(|field| message[field].as_array());
        for part in lists.into_iter().flatten().flatten().chain([message]) {
            let is_output = part["type"] == "function_call_output";
            let answers = part.get("tool_use_id").or(part.get("tool_call_id"));
            if let Some(id) = answers.or(part.get("call_id").filter(|_| is_output)) {
                assert!(open.remove(id), "{id} answers no call in {messages:#?}");
            } else if part["type"] != "reasoning" {
                open.extend(part.get("call_id").or(part.get("id")));
            }
        }
    }
    open
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_cut_parts_a_call_from_its_result(turns in turns(), room in 200..4_000u64) {
        for step in [anthropic, chat, responses] {
            let whole = history(&turns, step);
            for end in 2..=whole.len() {
                let so_far = Value::from(&whole[..end]);
                let plan = match plan(&so_far, room) {
                    Err(HandoffError::Unanswered) if !open_calls(&whole[..end]).is_empty() => continue,
                    planned => planned.unwrap(),
                };
                let (now, later) = (shortened(&so_far, &plan), shortened(&whole.clone().into(), &plan));

                assert_paired(&later);
                prop_assert_eq!(&later[..now.len()], &now[..]);
                prop_assert_eq!(&later[now.len()..], &whole[end..]);
                prop_assert!(plan.cut.text.contains("The task."));
                prop_assert!(!Value::from(now).to_string().contains("signature"));
                prop_assert!(whole[plan.cut.index - 1]["type"] != "reasoning");
            }
        }
    }

    #[test]
    fn a_handoff_stays_within_its_room(turns in turns(), room in 2_500..5_000u64) {
        let body = history(&turns, chat).into();
        let plan = plan(&body, room).unwrap();
        prop_assert!(plan.tokens <= room, "{} of {room}", plan.tokens);
        prop_assert_eq!(plan, super::plan(&body, room).unwrap());
    }
}
