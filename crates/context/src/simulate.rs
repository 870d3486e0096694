//! The real gate, run against a curve of step success.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Gate, Verdict};

/// The chance that a step succeeds, by occupancy: points joined by straight lines, level outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>")]
pub struct SuccessCurve(Vec<(f64, f64)>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a curve is a list of OCCUPANCY:SUCCESS points from 0 to 1, in rising order of occupancy")]
pub struct BadCurve;

impl SuccessCurve {
    pub(crate) fn at(&self, occupancy: f64) -> f64 {
        let next = self.0.partition_point(|&(x, _)| x < occupancy);
        match (self.0[next.saturating_sub(1)], self.0.get(next)) {
            ((x0, y0), Some(&(x1, y1))) if next > 0 => {
                y0 + (y1 - y0) * (occupancy - x0) / (x1 - x0)
            }
            ((_, level), _) => level,
        }
    }

    /// The occupancy past which success is first below `floor`.
    pub(crate) fn crosses(&self, floor: f64) -> Option<f64> {
        let below = self.0.iter().position(|&(_, success)| success < floor)?;
        Some(below.checked_sub(1).map_or(0.0, |above| {
            let ((x0, y0), (x1, y1)) = (self.0[above], self.0[below]);
            x0 + (x1 - x0) * (y0 - floor) / (y0 - y1)
        }))
    }
}

/// An illustration, not a measurement of any model.
impl Default for SuccessCurve {
    fn default() -> Self {
        Self(vec![(0.5, 0.97), (0.7, 0.9), (0.85, 0.72), (0.95, 0.61)])
    }
}

impl TryFrom<Vec<(f64, f64)>> for SuccessCurve {
    type Error = BadCurve;

    fn try_from(points: Vec<(f64, f64)>) -> Result<Self, BadCurve> {
        let in_range = points.iter().flat_map(|(x, y)| [x, y]).all(|n| (0.0..=1.0).contains(n));
        let rising = points.is_sorted_by(|a, b| a.0 < b.0);
        (in_range && rising && !points.is_empty()).then_some(Self(points)).ok_or(BadCurve)
    }
}

impl FromStr for SuccessCurve {
    type Err = BadCurve;

    fn from_str(text: &str) -> Result<Self, BadCurve> {
        let point = |point: &str| {
            let (occupancy, success) = point.split_once(':')?;
            occupancy.trim().parse().ok().zip(success.trim().parse().ok())
        };
        text.split(',').map(point).collect::<Option<Vec<_>>>().ok_or(BadCurve)?.try_into()
    }
}

impl fmt::Display for SuccessCurve {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points: Vec<_> = self.0.iter().map(|(x, y)| format!("{x}:{y}")).collect();
        out.write_str(&points.join(","))
    }
}

pub struct Scenario {
    pub gate: Gate,
    pub steps: usize,
    pub step_tokens: u64,
    /// The fixed prefix, which is in context from the start and which no handoff removes.
    pub prefix: u64,
    pub curve: SuccessCurve,
    /// A step is good if its chance of success is at least this.
    pub floor: f64,
}

#[derive(Debug, Serialize)]
pub struct Simulation {
    pub floor_crossed_at: Option<f64>,
    pub naive: SimulatedRun,
    pub gated: SimulatedRun,
}

#[derive(Debug, Default, Serialize)]
pub struct SimulatedRun {
    pub good_steps: usize,
    pub steps: usize,
    pub handoffs: usize,
    pub first_bad_occupancy: Option<f64>,
    /// The occupancy before each step. Above 1, the window has overflowed.
    pub occupancies: Vec<f64>,
}

impl Scenario {
    pub fn simulate(&self) -> Simulation {
        Simulation {
            floor_crossed_at: self.curve.crosses(self.floor),
            naive: self.run(None),
            gated: self.run(Some(self.gate)),
        }
    }

    pub fn is_good(&self, occupancy: f64) -> bool {
        occupancy <= 1.0 && self.curve.at(occupancy) >= self.floor
    }

    fn run(&self, gate: Option<Gate>) -> SimulatedRun {
        let mut run = SimulatedRun { steps: self.steps, ..SimulatedRun::default() };
        let (mut tokens, mut left_by_handoff) = (self.prefix, self.prefix);
        for _ in 0..self.steps {
            if let Some(gate) =
                gate.filter(|g| g.decide(tokens, left_by_handoff) == Verdict::HandOff)
            {
                tokens = tokens.min(self.prefix.saturating_add(gate.room(self.prefix)));
                left_by_handoff = tokens;
                run.handoffs += 1;
            }
            let occupancy = tokens as f64 / self.gate.window as f64;
            if self.is_good(occupancy) {
                run.good_steps += 1;
            } else {
                run.first_bad_occupancy.get_or_insert(occupancy);
            }
            run.occupancies.push(occupancy);
            tokens = tokens.saturating_add(self.step_tokens);
        }
        run
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_straight_between_points_and_level_outside() {
        let curve: SuccessCurve = "0.25:1, 0.75:0.5".parse().unwrap();
        assert_eq!([0.0, 0.25, 0.5, 0.75, 1.0].map(|x| curve.at(x)), [1.0, 1.0, 0.75, 0.5, 0.5]);
        assert_eq!(
            [0.75, 0.5, 1.1].map(|floor| curve.crosses(floor)),
            [Some(0.5), None, Some(0.0)]
        );
    }

    #[test]
    fn a_curve_out_of_order_or_range_is_refused() {
        for text in ["", "0.5", "0.7:0.9,0.5:1", "0.5:1,0.5:0.9", "50:0.9", "0.5:NaN"] {
            assert_eq!(text.parse::<SuccessCurve>(), Err(BadCurve), "{text}");
        }
    }
}
