use throughline_base::Origin;
use throughline_rules::Turn;
use throughline_store::Store;
use throughline_store::judge::Urgency;

use crate::{copy, project, typed};

fn waiting(store: &Store) -> Vec<String> {
    let waiting = store.waiting_turns(&project(), Urgency::OnRequest).unwrap();
    waiting.into_iter().map(|waiting| waiting.turn.id).collect()
}

#[test]
fn typed_turns_wait_for_the_judge_in_the_order_of_their_times() {
    let store = Store::in_memory().unwrap();
    let scripted = Turn { origin: Origin::Headless, ..typed("scripted", 3, "c") };
    for turn in [typed("late", 2, "a"), typed("early", 1, "b"), scripted] {
        store.add_live_turn(&project(), &turn).unwrap();
    }
    assert_eq!(waiting(&store), ["early", "late"]);
    assert_eq!(store.unjudged_turn_count(&project()).unwrap(), 2);

    let before = Store::in_memory().unwrap();
    copy(&store, &before);
    assert_eq!(waiting(&before), ["early", "late"]);
    let first = &store.waiting_turns(&project(), Urgency::OnRequest).unwrap()[0];
    store.mark_judged(first.number).unwrap();
    copy(&before, &store);
    assert_eq!(waiting(&store), ["late"]);
}
