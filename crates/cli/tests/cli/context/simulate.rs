use super::*;
use crate::sandbox::Sandbox;

#[test]
fn by_default_the_gate_keeps_all_fifty_steps_above_the_floor() {
    let sandbox = Sandbox::new();
    let result = sandbox.json(&["simulate", "--json"]);
    let counts =
        |run: &str| ["good_steps", "steps", "handoffs"].map(|field| result[run][field].clone());
    assert_eq!(counts("naive"), [31, 50, 0]);
    assert_eq!(counts("gated"), [50, 50, 2]);
    assert_eq!(
        [&result["naive"]["first_bad_occupancy"], &result["gated"]["first_bad_occupancy"]],
        [&json!(0.806), &Value::Null]
    );
    sandbox
        .run(&["simulate"])
        .says("at 78.6%")
        .says("the first bad one at 81%")
        .says("illustrative");
}

#[test]
fn a_trigger_past_the_floor_lets_bad_steps_through() {
    let result = Sandbox::new().json(&["simulate", "--json", "--steps", "40", "--trigger", "90%"]);
    assert_eq!([&result["gated"]["good_steps"], &result["gated"]["handoffs"]], [36, 1]);
}

#[test]
fn parameters_that_make_no_sense_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run(&["simulate", "--target", "0.8"]).exits(1).says("below the trigger");
    sandbox.run(&["simulate", "--curve", "0.9:1,0.1:1"]).exits(1).says("rising order");
    sandbox.run(&["simulate", "--floor", "80"]).exits(2).says("0.7 or 70%");
    sandbox.run(&["simulate", "--steps", "0"]).exits(2);
}
