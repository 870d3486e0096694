use throughline_context::handoff::Dropped;
use throughline_store::Store;
use throughline_store::log::{LogEntry, LogFilter, LogKind};

use crate::{copy, on_day, project};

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
