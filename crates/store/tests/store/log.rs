use throughline_store::log::{LogEntry, LogFilter, LogKind};
use throughline_store::{Retention, Store};

use crate::{copy, on_day, project, typed};

fn with_two_entries() -> Store {
    let store = Store::in_memory().unwrap();
    store.add_live_turn(&project(), &typed("1", 1, "Never force-push.")).unwrap();
    let captured = LogEntry {
        rule: Some("r1".to_owned().into()),
        session: Some("chat".to_owned()),
        turn: Some("1".to_owned()),
        ..LogEntry::new(on_day(1), LogKind::Captured, "remembered")
    };
    store.add_to_log(&project(), &LogEntry::new(on_day(5), LogKind::Ran, "ran")).unwrap();
    store.add_to_log(&project(), &captured).unwrap();
    store
}

fn summaries(store: &Store, filter: LogFilter) -> Vec<String> {
    store.log(&project(), filter).unwrap().into_iter().map(|it| it.entry.summary).collect()
}

#[test]
fn entries_are_listed_latest_first_and_filtered() {
    let (store, all) = (with_two_entries(), LogFilter::default());
    let rule = "r1".to_owned().into();
    assert_eq!(summaries(&store, all), ["ran", "remembered"]);
    assert_eq!(summaries(&store, LogFilter { most: Some(1), ..all }), ["ran"]);
    assert_eq!(summaries(&store, LogFilter { since: Some(on_day(2)), ..all }), ["ran"]);
    assert_eq!(summaries(&store, LogFilter { kinds: &[LogKind::Ran], ..all }), ["ran"]);
    assert_eq!(summaries(&store, LogFilter { rule: Some(&rule), ..all }), ["remembered"]);
    assert_eq!(store.log(&project(), all).unwrap()[1].prompt.as_deref(), Some("Never force-push."));
}

#[test]
fn entries_are_imported_once_and_expire() {
    let (store, other) = (with_two_entries(), Store::in_memory().unwrap());
    copy(&store, &other);
    copy(&store, &other);
    assert_eq!(summaries(&other, LogFilter::default()), ["ran", "remembered"]);
    other.prune(Retention::Turns, on_day(3)).unwrap();
    assert_eq!(summaries(&other, LogFilter::default()), ["ran"]);
}
