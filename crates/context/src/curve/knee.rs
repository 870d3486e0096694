//! Fitting the point at which faults start to rise, and testing whether there is one.
//!
//! The model is: faults per step = the conversation's own level + a rise that starts at the knee.
//! Giving each conversation its own level keeps hard tasks, which run longer and fail more, from
//! passing for a knee.

use serde::Serialize;

use super::Series;

/// With fewer, no outcome of the test is unlikely enough to count.
pub const LEAST_CONVERSATIONS: usize = 8;
const BINS: usize = 100;
/// How many bins the rise takes: a step, two ramps that level off, and one that does not.
const WIDTHS: [usize; 4] = [0, 10, 20, BINS];
/// A ramp that levels off has one more parameter, and must explain this many variances more.
const LEVELLING_PENALTY: f64 = 4.0;
/// The share of steps that must lie below a knee, and above it.
const LEAST_BELOW: f64 = 0.1;
const LEAST_ABOVE: f64 = 0.03;
/// A rise must pass two tests. It must explain this many variances, as if steps were independent:
/// rare faults are so lopsided that conversations can all agree on a rise that is tiny.
const LEAST_GAIN: f64 = 8.0;
/// And conversations must agree on it, at this level.
const SIGNIFICANCE: f64 = 0.015;
const SHUFFLES: usize = 999;
const RESAMPLES: usize = 200;
const SEED: u64 = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trend {
    Knee,
    /// Faults rise from the start, with no level stretch first.
    SteadyRise,
    NoRise,
    TooLittleData,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Knee {
    pub at: f64,
    /// A 90% interval, from resampling conversations.
    pub interval: (f64, f64),
    /// How often data with no rise would look this much like one.
    pub p_value: f64,
    /// Fitted faults per step below the knee.
    pub before: f64,
    /// Fitted faults per step at `worst_at`, where the rise or the data ends.
    pub worst: f64,
    pub worst_at: f64,
}

/// One conversation's steps and faults, in each bin and in all.
struct Binned {
    bins: [(f64, f64); BINS],
    steps: f64,
    faults: f64,
}

/// A rise, and each conversation's evidence for it.
struct Candidate {
    start: usize,
    width: usize,
    /// Within each conversation: the covariance of shape and faults, and the shape's variance.
    moments: Vec<(f64, f64)>,
}

pub(super) fn fit(all: &[Series], warm_up: usize, peak: f64) -> (Trend, Option<Knee>) {
    let usable =
        all.iter().filter_map(|series| series.get(warm_up..)).filter(|steps| steps.len() > 1);
    let binned: Vec<Binned> = usable.clone().map(|steps| Binned::new(steps, peak)).collect();
    let pooled = Binned::new(&usable.clone().flatten().copied().collect::<Vec<_>>(), peak);
    let steps = pooled.steps;
    let share_below =
        |start| pooled.sum(|bin, steps, _| if bin < start { steps } else { 0.0 }) / steps;

    let candidates: Vec<Candidate> = (1..BINS)
        .filter(|&start| share_below(start) > 0.0 && share_below(start) <= 1.0 - LEAST_ABOVE)
        .flat_map(|start| WIDTHS.map(|width| Candidate::new(start, width, &binned)))
        .filter(|candidate| candidate.witnesses() >= LEAST_CONVERSATIONS)
        .collect();
    if candidates.is_empty() {
        return (Trend::TooLittleData, None);
    }
    let mean = pooled.faults / steps;
    let variance = usable.flatten().map(|(_, f)| (f.count() - mean).powi(2)).sum::<f64>() / steps;
    let best = |weights: &[f64]| {
        let scored =
            candidates.iter().map(|candidate| (candidate.gain(weights, variance), candidate));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(&candidates[0], |(_, candidate)| candidate)
    };

    let mut random = fastrand::Rng::with_seed(SEED);
    let equal = vec![1.0; binned.len()];
    let chosen = best(&equal);
    let is_large = chosen.gain(&equal, variance) > LEAST_GAIN * variance;
    // Neighbours say nearly the same, so a fifth of them will do. Those with few steps below
    // them are the most lopsided, and could not be a knee anyway.
    let tested = candidates.iter().filter(|it| share_below(it.start) >= LEAST_BELOW).step_by(5);
    let p_value = is_large.then(|| p_value(tested, binned.len(), &mut random));
    let Some(p_value) = p_value.filter(|&p_value| p_value <= SIGNIFICANCE) else {
        return (Trend::NoRise, None);
    };
    if share_below(chosen.start) < LEAST_BELOW {
        return (Trend::SteadyRise, None);
    }
    let mut starts: Vec<usize> =
        (0..RESAMPLES).map(|_| best(&resample(binned.len(), &mut random)).start).collect();
    starts.sort_unstable();
    let (low, high) = (starts[RESAMPLES / 20], starts[RESAMPLES - 1 - RESAMPLES / 20]);

    let (covariance, spread) = chosen.totals(&equal);
    let rise = covariance / spread;
    let before =
        (mean - rise * pooled.sum(|bin, steps, _| steps * chosen.shape(bin)) / steps).max(0.0);
    let place = |bin: usize| bin as f64 / BINS as f64 * peak;
    let end = (chosen.start + chosen.width).min(BINS - 1);
    let knee = Knee {
        at: place(chosen.start),
        interval: (place(low.min(chosen.start)), place(high.max(chosen.start))),
        p_value,
        before,
        worst: before + rise * chosen.shape(end),
        worst_at: place(end),
    };
    (Trend::Knee, Some(knee))
}

/// With no rise, each conversation's evidence is as likely to point down as up. So flip them at
/// random, and see how often the strongest candidate is as strong as the one observed. Taking the
/// strongest every time allows for having searched among them.
fn p_value<'a>(
    candidates: impl Iterator<Item = &'a Candidate>,
    conversations: usize,
    random: &mut fastrand::Rng,
) -> f64 {
    let evidence: Vec<Vec<f64>> = candidates.map(Candidate::evidence).collect();
    let strongest = |signs: &[f64]| {
        let sums =
            evidence.iter().map(|each| each.iter().zip(signs).map(|(e, sign)| e * sign).sum());
        sums.fold(f64::MIN, f64::max)
    };
    let observed = strongest(&vec![1.0; conversations]);
    let as_strong = (0..SHUFFLES).filter(|_| {
        let signs: Vec<f64> =
            (0..conversations).map(|_| if random.bool() { 1.0 } else { -1.0 }).collect();
        strongest(&signs) >= observed - 1e-9
    });
    (as_strong.count() + 1) as f64 / (SHUFFLES + 1) as f64
}

/// How often each conversation is drawn in a sample with replacement.
fn resample(conversations: usize, random: &mut fastrand::Rng) -> Vec<f64> {
    let mut draws = vec![0.0; conversations];
    (0..conversations).for_each(|_| draws[random.u32(..conversations as u32) as usize] += 1.0);
    draws
}

impl Binned {
    fn new(steps: &[(f64, super::Faults)], peak: f64) -> Self {
        let mut bins = [(0.0, 0.0); BINS];
        for &(place, faults) in steps {
            let bin = &mut bins[((place / peak * BINS as f64) as usize).min(BINS - 1)];
            *bin = (bin.0 + 1.0, bin.1 + faults.count());
        }
        Self { bins, steps: steps.len() as f64, faults: bins.iter().map(|bin| bin.1).sum() }
    }

    /// Adds up a term of each bin's index, steps and faults.
    fn sum(&self, term: impl Fn(usize, f64, f64) -> f64) -> f64 {
        self.bins.iter().enumerate().map(|(bin, &(steps, faults))| term(bin, steps, faults)).sum()
    }
}

impl Candidate {
    fn new(start: usize, width: usize, conversations: &[Binned]) -> Self {
        let mut candidate = Self { start, width, moments: Vec::new() };
        let shape: [f64; BINS] = std::array::from_fn(|bin| candidate.shape(bin));
        for binned in conversations {
            let (mut total, mut squares, mut covered) = (0.0, 0.0, 0.0);
            for (&(steps, faults), height) in binned.bins[start..].iter().zip(&shape[start..]) {
                total += steps * height;
                squares += steps * height * height;
                covered += faults * height;
            }
            let mean = total / binned.steps;
            let (covariance, spread) = (covered - mean * binned.faults, squares - mean * total);
            candidate.moments.push(if spread > 1e-6 { (covariance, spread) } else { (0.0, 0.0) });
        }
        candidate
    }

    /// From 0 below the knee to 1 where the rise is complete.
    fn shape(&self, bin: usize) -> f64 {
        ((bin as f64 + 0.5 - self.start as f64) / (self.width as f64).max(0.5)).clamp(0.0, 1.0)
    }

    /// The conversations with steps on both sides.
    fn witnesses(&self) -> usize {
        self.moments.iter().filter(|(_, spread)| *spread > 0.0).count()
    }

    fn totals(&self, weights: &[f64]) -> (f64, f64) {
        let weighted = self.moments.iter().zip(weights);
        weighted.fold((0.0, 0.0), |sum, (each, weight)| {
            (sum.0 + each.0 * weight, sum.1 + each.1 * weight)
        })
    }

    /// The squared error that this rise removes.
    fn gain(&self, weights: &[f64], variance: f64) -> f64 {
        let (covariance, spread) = self.totals(weights);
        let penalty =
            if matches!(self.width, 0 | BINS) { 0.0 } else { LEVELLING_PENALTY * variance };
        covariance.max(0.0).powi(2) / spread.max(f64::MIN_POSITIVE) - penalty
    }

    /// Each conversation's covariance, scaled so that candidates can be compared.
    fn evidence(&self) -> Vec<f64> {
        let norm =
            self.moments.iter().map(|(covariance, _)| covariance.powi(2)).sum::<f64>().sqrt();
        self.moments.iter().map(|(covariance, _)| covariance / norm.max(1e-6)).collect()
    }
}
