use throughline_context::handoff::Dropped;
use throughline_store::Store;
use throughline_store::log::{LogEntry, LogFilter, LogKind};
use throughline_store::review::{Doubt, Proposal, Suggestion};

use crate::{copy, on_day, project, typed};

#[test]
fn a_conversation_takes_what_only_it_and_its_subagents_dropped() {
    let (store, before) = (Store::in_memory().unwrap(), Store::in_memory().unwrap());
    for (session, reference) in
        [("chat", "own"), ("chat/helper", "helper"), ("chat", "shared"), ("chatter", "shared")]
    {
        let dropped = Dropped { reference: reference.to_owned(), json: "{}".into() };
        store.save_dropped(&project(), session, &[dropped], on_day(1)).unwrap();
        let entry = LogEntry::new(on_day(1), LogKind::HandedOff, reference);
        store
            .add_to_log(&project(), &LogEntry { session: Some(session.to_owned()), ..entry })
            .unwrap();
    }
    copy(&store, &before);
    store.forget_conversation(&project(), "chat").unwrap();
    for _ in 0..2 {
        let is_kept = ["own", "helper", "shared"].map(|it| store.dropped(it).unwrap().is_some());
        assert_eq!(is_kept, [false, false, true]);
        assert_eq!(store.log(&project(), LogFilter::default()).unwrap().len(), 1);
        copy(&before, &store);
    }
}

#[test]
fn a_prompt_takes_the_suggestions_that_quote_a_part_of_it() {
    let (store, turn) = (Store::in_memory().unwrap(), typed("1", 1, "It is late. Skip the tests."));
    store.add_live_turn(&project(), &turn).unwrap();
    for quote in ["Skip the tests.", "Use tabs."] {
        let proposal = Proposal { quote: quote.to_owned(), ..Proposal::default() };
        let suggestion = Suggestion { proposal, reason: Doubt::ChangesCheck, at: on_day(1) };
        store.add_suggestion(&project(), &suggestion).unwrap();
    }
    store.forget_turns(&project(), &[turn]).unwrap();
    let left = store.suggestions(&project()).unwrap().into_iter().map(|it| it.proposal.quote);
    assert_eq!(Vec::from_iter(left), ["Use tabs."]);
}
