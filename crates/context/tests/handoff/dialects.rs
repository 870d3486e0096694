//! What each API accepts.

use throughline_context::wire::{Dialect, WireError};

use super::*;

#[test]
fn system_messages_stay_system_messages() {
    let system = |text| json!({"role": "system", "content": text});
    let mut chat = Chat::default().user("Go.").busy(20);
    chat.0.insert(0, system("Be brief."));
    chat.0.insert(4, system("The deploy is frozen."));
    chat.0.insert(7, system("The deploy is frozen."));
    let after = shortened(&chat.json(), &chat.plan(3_000));
    let roles: Vec<_> =
        after[..4].iter().map(|message| message["role"].as_str().unwrap()).collect();
    assert_eq!(roles, ["system", "user", "system", "assistant"]);
    assert_eq!([&after[0], &after[2]], [&system("Be brief."), &system("The deploy is frozen.")]);
}

#[test]
fn the_last_step_keeps_its_images_cache_markers_and_unknown_blocks() {
    let mut chat = Chat::default().user("Go.").busy(20);
    let last = chat.0.last_mut().unwrap()["content"].as_array_mut().unwrap();
    last.push(json!({"type": "image", "source": {"type": "base64", "data": "AAAA"}}));
    last.push(json!({"type": "hologram", "depth": 3, "cache_control": {"type": "ephemeral"}}));
    let after = shortened(&chat.json(), &chat.plan(6_000));
    assert_eq!(after[after.len() - 2..], chat.0[chat.0.len() - 2..]);
}

#[test]
fn the_tasks_image_stays_in_view_in_its_own_dialect() {
    for (text, image) in [("text", "image"), ("text", "image_url"), ("input_text", "input_image")] {
        let mut chat = Chat::default().user("").busy(30);
        let picture = json!({"type": image, "url": "mock.png"});
        chat.0[0]["content"] = json!([{"type": text, "text": "Match this."}, picture]);
        let plan = chat.plan(8_000);
        let content = &shortened(&chat.json(), &plan)[0]["content"];
        assert_eq!((&content[0]["type"], &content[1]), (&json!(text), &picture));
        assert!(expand(&plan, &plan.cut.text, "[attachment ").contains("mock.png"));
    }
}

#[test]
fn only_reasoning_that_is_bound_to_the_old_history_goes() {
    let details = json!([{"format": "anthropic-claude-v1"}, {"format": "google-gemini-v1"}]);
    let mut chat = Chat::default().user("Go.").busy(20);
    chat.0.push(json!({"role": "assistant", "content": "a", "thinking_blocks": [], "reasoning_details": details}));
    chat.0.push(
        json!({"role": "assistant", "content": [{"type": "redacted_thinking", "data": "x"}]}),
    );
    chat.0.push(json!({"type": "reasoning", "id": "rs_1", "encrypted_content": "x"}));
    let after = shortened(&chat.json(), &chat.plan(3_000));
    let expected = json!({"role": "assistant", "content": "a", "reasoning_details": [details[1]]});
    assert_eq!(after[after.len() - 2..], [expected, chat.0.pop().unwrap()]);
}

#[test]
fn a_last_result_too_large_for_the_room_loses_its_middle() {
    let output = format!("first line\n{}last line", filler(5_000));
    let chat = Chat::default().user("Go.").busy(2).shell("cat big.log", &output);
    let plan = chat.plan(3_000);
    let after = shortened(&chat.json(), &plan);
    let result = after[2]["content"][0]["content"].as_str().unwrap();
    assert!(result.starts_with("first line") && result.ends_with("last line"));
    assert!(expand(&plan, result, "expand ").contains(&output));
    assert!(conversation(&after.into()).fill().tokens() <= 3_000);
}

#[test]
fn a_cut_does_not_apply_to_a_shorter_history() {
    let chat = Chat::default().user("Go.").busy(20);
    assert_eq!(try_to_shorten(&chat.0[..30].into(), &chat.plan(3_000)), None);
}

#[test]
fn each_dialect_is_recognised() {
    let dialect = |body: Value| Body::new(&body).unwrap().dialect();
    assert_eq!(dialect(Chat::default().busy(1).json()), Dialect::Anthropic);
    assert_eq!(
        dialect(json!({"messages": [{"role": "tool", "content": "x"}]})),
        Dialect::OpenaiChat
    );
    assert_eq!(dialect(json!({"input": "Hello"})), Dialect::OpenaiResponses);
}

#[test]
fn a_bad_message_is_named() {
    let read = |body: Value| Body::new(&body).and_then(Body::conversation).unwrap_err();
    assert_eq!(read(json!({"rules": []})), WireError::NoMessages);
    let error = read(json!([{"role": "user", "content": "a"}, {"role": "user", "content": 7}]));
    assert!(error.to_string().starts_with("message 2 has `content`"), "{error}");
}

#[test]
fn the_end_of_a_loop_without_tool_calls_reads_as_it_does_in_the_whole() {
    let step = |chat: Chat, step| match step {
        34 | 37 => chat.agent("Let me think.").user("Give one command."),
        _ => chat.agent("```bash\nls\n```").user("From now on, never run the tests."),
    };
    let json = (0..41).fold(Chat::default().user("Go."), step).json();
    let body = Body::new(&json).unwrap();
    let [whole, end] = [0, 60].map(|start| body.conversation_from(start).unwrap().messages.pop());
    assert!(whole == end && end.unwrap().prompts().next().is_none());
}

fn thinking(chat: &mut Chat, message: usize) {
    let thought = json!({"type": "thinking", "thinking": "hm", "signature": "s"});
    chat.0[message]["content"].as_array_mut().unwrap().insert(0, thought);
}

#[test]
fn a_turn_with_thinking_is_quoted_while_it_goes_on_and_kept_once_it_is_over() {
    let mut chat = Chat::default().user("Go.").busy(20).shell("make", "all built");
    // Without interleaved thinking, only a turn's first reply has any.
    thinking(&mut chat, 1);
    let picture = json!({"type": "image", "source": {"type": "base64", "data": "AAAA"}});
    chat.0.last_mut().unwrap()["content"][0]["content"] =
        json!([{"type": "text", "text": "all built"}, picture]);
    let plan = chat.plan(8_000);
    let after = shortened(&chat.json(), &plan);
    assert_eq!((after.len(), &after[0]["content"][1]), (1, &picture));
    assert!(section(&plan.cut.text, "The latest steps").contains("result:\n| all built"));

    let over = chat.agent("Built.").user("Now test it.");
    let after = shortened(&over.json(), &over.plan(8_000));
    assert_eq!(after[after.len() - 2..], over.0[over.0.len() - 2..]);
}

#[test]
fn a_reply_with_thinking_stays_while_its_calls_are_open() {
    let mut chat = Chat::default().user("Go.").busy(20);
    thinking(&mut chat, 39);
    chat.0.pop();
    assert_eq!(plan(&chat.json(), 3_000), Err(HandoffError::Unanswered));
}

#[test]
fn changes_to_the_tools_are_carried_in_order_whatever_their_size() {
    let change =
        |kind, tool: Value| json!({"role": "system", "content": [{"type": kind, "tool": tool}]});
    let large = json!({"definition": {"name": "deploy", "description": filler(200)}});
    let changes = [
        change("tool_addition", large.clone()),
        change("tool_removal", json!({"name": "deploy"})),
        change("tool_addition", large),
        json!({"type": "additional_tools", "role": "developer", "tools": [{"name": "a"}]}),
        json!({"type": "additional_tools", "role": "developer", "tools": [{"name": "b"}]}),
    ];
    let mut chat = Chat::default().user("Go.").busy(30);
    for (at, change) in changes.iter().enumerate() {
        chat.0.insert(3 + 3 * at, change.clone());
    }
    assert_eq!(shortened(&chat.json(), &chat.plan(8_000))[1..6], changes);
}

#[test]
fn generated_images_and_fetched_files_are_not_counted_as_text() {
    let data = "QUJD".repeat(100_000);
    let document = json!({"type": "document", "source": {"type": "base64", "data": data}});
    let fetched = json!({"type": "web_fetch_result", "url": "https://example.com/a.pdf", "content": document});
    for message in [
        json!({"type": "image_generation_call", "id": "ig_1", "result": data}),
        json!({"type": "code_interpreter_call", "id": "ci_1", "outputs": [{"type": "image", "url": format!("data:image/png;base64,{data}")}]}),
        json!({"role": "assistant", "content": [{"type": "web_fetch_tool_result", "tool_use_id": "s1", "content": fetched}]}),
    ] {
        assert!(conversation(&json!([message])).fill().tokens() < 2_000);
    }
}
