use throughline_base::Origin;
use throughline_rules::Turn;
use throughline_store::Store;

use crate::{copy, project, typed};

fn waiting(store: &Store) -> Vec<String> {
    store.unjudged_turns(&project()).unwrap().into_iter().map(|turn| turn.id).collect()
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
    store.mark_judged(&project(), &[typed("early", 1, "b")]).unwrap();
    copy(&before, &store);
    assert_eq!(waiting(&store), ["late"]);
}
