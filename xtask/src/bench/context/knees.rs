//! How often a planted knee is found, and how often one is reported where there is none.

use fastrand::Rng;
use throughline_context::Window;
use throughline_context::curve::{self, Faults, Sample, Step};

const WINDOW: u64 = 200_000;
const CONVERSATIONS: usize = 40;
const BASE_RATE: f64 = 0.03;

/// The extra share of steps that fail, by how far past the knee they are.
type Rise = fn(f64) -> f64;

pub(super) fn report(data_sets: u64) {
    let rises: [(&str, Rise); 2] = [
        ("a step of 25 points", |past| if past > 0.0 { 0.25 } else { 0.0 }),
        ("a slope of 1.5", |past| past.max(0.0) * 1.5),
    ];
    for (name, rise) in rises {
        let found = (0..data_sets).filter(|&seed| {
            let planted = 0.35 + 0.3 * seed as f64 / data_sets as f64;
            let knee = knee(seed, CONVERSATIONS, &|occupancy| rise(occupancy - planted));
            knee.is_some_and(|at| (at - planted).abs() <= 0.05)
        });
        println!("knee with {name}, found within 5 points: {} of {data_sets}", found.count());
    }
    for conversations in [10, CONVERSATIONS] {
        let reported =
            (0..data_sets).filter_map(|seed| knee(seed, conversations, &|_| 0.0)).count();
        println!(
            "knees reported in {conversations} conversations with none: {reported} of {data_sets}"
        );
    }
}

/// Harder conversations fail more and run longer, and a failure makes the next one likelier.
fn knee(seed: u64, conversations: usize, extra: &dyn Fn(f64) -> f64) -> Option<f64> {
    let mut random = Rng::with_seed(seed);
    let sample = |_| {
        let (hardness, mut failed) = (random.f64(), false);
        let steps = (5..60 + (hardness * 35.0) as u64).map(|percent| {
            let rate = BASE_RATE + 0.08 * hardness + 0.15 * f64::from(failed);
            failed = random.f64() < rate + extra(percent as f64 / 100.0);
            Step { tokens: percent * WINDOW / 100, faults: Faults(failed.into()) }
        });
        Sample { model: String::new(), window: Window::given(WINDOW), steps: steps.collect() }
    };
    let samples: Vec<Sample> = (0..conversations).map(sample).collect();
    Some(curve::curves(&samples).pop()?.by_occupancy.knee?.at)
}
