use serde_json::{Value, json};

use super::*;
use crate::wire::Body;

/// Conversations that differ in length and in how hard they are; the harder, the longer.
fn generated(seed: u64, conversations: usize, rate: impl Fn(f64) -> f64) -> ModelCurve {
    let mut random = fastrand::Rng::with_seed(seed);
    let sample = |_| {
        let hardness = random.f64();
        let steps = (0..60 + (hardness * 35.0) as u64).map(|step| {
            let failed = random.f64() < rate(step as f64 / 100.0) + hardness * 0.08;
            Step { tokens: step * 2_000, faults: Faults(failed.into()) }
        });
        Sample { model: "m".into(), window: Window::given(200_000), steps: steps.collect() }
    };
    curves(&(0..conversations).map(sample).collect::<Vec<_>>()).remove(0)
}

#[test]
fn a_planted_knee_is_found_within_five_points() {
    let shapes: [fn(f64) -> f64; 2] =
        [|past| if past > 0.0 { 0.25 } else { 0.0 }, |past| past.max(0.0) * 1.5];
    for (planted, shape) in [0.35, 0.5, 0.65].into_iter().flat_map(|at| shapes.map(|s| (at, s))) {
        let curve = generated(1, 60, |occupancy| 0.03 + shape(occupancy - planted));
        let found = curve.by_occupancy.knee.unwrap().at;
        assert!((found - planted).abs() <= 0.05, "{found} for {planted}");
        assert!((curve.by_tokens.knee.unwrap().at / 200_000.0 - planted).abs() <= 0.05);
        assert!(curve.suggested_trigger.unwrap() < found);
        let success = curve.success.unwrap();
        assert!(success.at(0.1) > 0.88 && success.at(0.9) < 0.75, "{success}");
    }
}

#[test]
fn hard_tasks_that_run_long_make_no_knee() {
    let knees = (0..40).filter(|&seed| generated(seed, 12, |_| 0.03).by_occupancy.knee.is_some());
    assert!(knees.count() <= 2);
}

#[test]
fn a_rise_from_the_start_is_not_a_knee() {
    assert_eq!(
        generated(1, 60, |occupancy| occupancy * 0.8).by_occupancy.finding,
        Trend::SteadyRise
    );
}

#[test]
fn a_few_conversations_prove_nothing() {
    let curve = generated(1, 5, |occupancy| if occupancy > 0.5 { 0.9 } else { 0.0 });
    assert_eq!((curve.by_occupancy.finding, curve.suggested_trigger), (Trend::TooLittleData, None));
}

#[test]
fn faults_bunched_in_one_conversation_widen_the_interval() {
    let width = |failed: fn(usize, usize) -> bool| {
        let series = |c| (0..50).map(|step| (0.05, Faults(failed(c, step).into()))).collect();
        let band = bands::bands(&(0..10).map(series).collect::<Vec<Series>>(), 0.1).remove(0);
        assert_eq!(band.rate, 0.1);
        band.interval.map(|(low, high)| high - low).unwrap()
    };
    assert!(width(|conversation, _| conversation == 0) > 4.0 * width(|_, step| step < 5));
}

#[test]
fn each_kind_of_fault_is_counted_on_its_own_step() {
    let step = |name: &str, input: Value, result: &str, failed: bool| {
        let call = json!({"type": "tool_use", "id": "t", "name": name, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": "t", "content": result, "is_error": failed});
        [
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]
    };
    let (make, file) = (json!({"command": "make"}), json!({"file_path": "a.rs"}));
    let answer = |text| {
        [json!({"role": "assistant", "content": "Done."}), json!({"role": "user", "content": text})]
    };
    let denial = "PreToolUse:Bash hook error: [throughline] Blocked by a rule";
    let expected = [
        (step("Bash", make.clone(), "no rule to make", true), Some(Fault::FailedCall)),
        (step("Bash", make.clone(), "ok", false), Some(Fault::RepeatedCall)),
        (step("Read", file.clone(), "fn a", false), None),
        (step("Read", file.clone(), "fn a", false), Some(Fault::Reread)),
        (step("Edit", file, "ok", false), None),
        (step("Bash", make, "ok", false), None),
        (step("Bash", json!({"command": "npm i"}), denial, true), Some(Fault::BrokenRule)),
        (answer("That’s not what I asked for"), Some(Fault::Correction)),
        (answer("No problem, now the docs"), None),
    ];
    let body: Value = expected.iter().flat_map(|(messages, _)| messages.clone()).collect();
    let conversation = Body::new(&body).unwrap().conversation().unwrap();
    let steps = Tracker::over(&conversation).finish().remove(0).steps;
    let found: Vec<Vec<Fault>> = steps
        .iter()
        .map(|s| Fault::ALL.into_iter().filter(|&f| s.faults.contains(f)).collect())
        .collect();
    assert_eq!(found, expected.map(|(_, fault)| Vec::from_iter(fault)));
}
