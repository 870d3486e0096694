use serde_json::{Value, json};

use super::*;

#[test]
fn text_that_format_1_dropped_is_tied_to_the_project_whose_handoff_names_it() {
    let staging = Staging::new(1).unwrap();
    let add = |table, row: Value| staging.add(table, row.as_object().unwrap()).unwrap();
    add(
        "conversations",
        json!({"number": 1, "project": "shop", "id": "chat", "touched": 0, "body": "{}"}),
    );
    add("handoffs", json!({"conversation": 1, "number": 1, "body": r#"{"reference":"text0000"}"#}));
    for (reference, body) in [
        ("text0000", json!({"text": "Handoff; the list of all dropped steps is list0000."})),
        ("list0000", json!({"index": [["step0000", "Bash make"]]})),
        ("step0000", json!({"step": []})),
        ("unlisted", json!({"step": []})),
    ] {
        add("dropped", json!({"reference": reference, "day": 0, "body": body.to_string()}));
    }
    let store = Store::in_memory().unwrap();
    store.import(staging, &Default::default()).unwrap();

    assert_eq!(
        store.unindexed(&project()).unwrap(),
        ["text0000", "list0000", "step0000", "unlisted"]
    );
    assert_eq!(store.unindexed(&"other".to_owned().into()).unwrap(), ["unlisted"]);
}
