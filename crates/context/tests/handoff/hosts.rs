//! Hosts, which keep their own messages and write their transcripts late.

use throughline_context::Diverged;

use super::*;

#[test]
fn a_transcript_catches_up_however_far_into_the_last_steps_it_is() {
    let chat =
        Chat::default().user("One.").agent("ok").user("Two.").busy(3).agent("ok").user("Three.");
    let held = conversation(&chat.agent("ok").user("Four.").busy(2).json()).messages;
    for written in 1..=held.len() {
        let mut record =
            Conversation { messages: held[..written].to_vec(), ..Conversation::default() };
        let overlap = record.catch_up(&held).unwrap();
        assert_eq!(record.messages, held, "{written} written");
        assert_eq!(overlap.kept(held.len() - 2), 2);
    }
}

#[test]
fn the_count_to_keep_is_in_the_hosts_own_messages() {
    let mut record = conversation(&Chat::default().user("Go.").busy(20).json());
    // After a handoff the host has only the latest steps, and it splits a reply into blocks.
    let mut held = record.messages[35..].to_vec();
    held.insert(4, conversation(&Chat::default().agent("Looking.").json()).messages.remove(0));
    let overlap = record.catch_up(&held).unwrap();
    assert_eq!((overlap.kept(39), overlap.kept(37)), (3, 5));
}

#[test]
fn a_transcript_of_another_conversation_is_refused() {
    let mut record = conversation(&Chat::default().user("Go.").busy(3).json());
    let held = conversation(&Chat::default().user("Else.").agent("Other words.").json());
    assert_eq!(record.catch_up(&held.messages).unwrap_err(), Diverged);
}

#[test]
fn steps_that_a_host_cannot_keep_are_quoted() {
    let chat = Chat::default().user("Go.").busy(20);
    let small = (chat.clone().shell("make", "all built"), &[][..]);
    let huge = (chat.shell("make", &format!("{}all built", filler(5_000))), &[41][..]);
    for (chat, allowed) in [small, huge] {
        let conversation = conversation(&chat.json());
        let plan =
            handoff::plan(&Request { tail: Tail::Host(allowed), ..request(&conversation, 3_000) });
        let plan = plan.unwrap();
        let latest = section(&plan.cut.text, "The latest steps");
        assert!(latest.contains("call Bash:\n| command: make") && latest.contains("| all built"));
        assert_eq!(plan.kept.messages, 0);
        assert!(plan.tokens <= 3_000, "{}", plan.tokens);
    }
}

#[test]
fn an_earlier_handoff_whose_original_is_gone_is_carried_forward() {
    let chat = Chat::default().user("Never touch the lockfile.").busy(20);
    let again = Chat(shortened(&chat.json(), &chat.plan(3_000))).busy(20);
    assert!(again.text().contains("| Never touch the lockfile."));
}
