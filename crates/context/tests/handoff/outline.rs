//! Records that are too long to hold whole.

use throughline_context::Entry;
use throughline_context::handoff::Outliner;

use super::*;

#[test]
fn a_record_read_in_outline_keeps_its_references_words_and_state() {
    let edit = json!({"file_path": "early.rs", "old_string": "a", "new_string": "b"});
    let chat = Chat::default()
        .user("Start.")
        .call("Edit", edit, "ok")
        .agent("It is edited.")
        .user("Read on.");
    let read = |chat: Chat, n| {
        chat.call("Read", json!({"file_path": format!("{n}.log")}), &"x ".repeat(400_000))
    };
    let whole = conversation(&(0..15).fold(chat, read).shell("true", "").json());

    let redactor = Redactor::default();
    let mut outliner = Outliner::new(&redactor);
    let entries = whole.messages.iter().cloned().map(Entry::Message);
    let mut stored: Vec<_> = entries.flat_map(|entry| outliner.record(entry)).collect();
    let outlined = outliner.finish();
    assert!(!stored.is_empty() && outlined.messages[6].blocks.is_empty());

    let [mut expected, plan] =
        [&whole, &outlined].map(|it| handoff::plan(&request(it, 4_000)).unwrap());
    for kept in ["<user>\nStart.", "| It is edited.", "Files changed:\n- early.rs"] {
        assert!(plan.cut.text.contains(kept), "{kept} in {}", plan.cut.text);
    }
    stored.extend(plan.dropped);
    for dropped in [&mut stored, &mut expected.dropped] {
        dropped.sort_by(|a, b| a.reference.cmp(&b.reference));
    }
    assert!(stored == expected.dropped);
}
