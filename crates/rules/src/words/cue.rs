use std::ops::{BitOr, BitOrAssign};

/// What a word says about the rules before it. `data/lexicon/en/cues.txt` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    Negation,
    Banned,
    Filler,
    DropsNext,
    DropsPrevious,
    Moves,
    From,
    Toward,
    Change,
    Revokes,
    Permits,
    Excepts,
    Returns,
    Repeats,
    Adds,
    Once,
    Muses,
    Depends,
    Refers,
    Prefix,
    Suffix,
    Floor,
    Ceiling,
    Purpose,
    Joins,
    Instead,
    Retracts,
    Obliges,
    Asks,
    Excuses,
    Lately,
    Fronted,
    Habit,
    Stops,
    Accumulates,
    Faults,
    Steps,
    Reminds,
    Relents,
    Beats,
    Leaves,
    Decides,
    Sweeps,
    Norm,
    Lapses,
    Final,
    Neglects,
    Copula,
    Adverb,
    Denies,
    Means,
    Place,
    Occasion,
    Awaits,
    Concludes,
    Supposes,
    Routine,
    Narrows,
    Starts,
    Resumes,
    Regrets,
    Tenure,
    Hence,
    Clears,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cues(u64);

impl Cues {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) const fn with(self, cue: Cue) -> Self {
        Self(self.0 | 1 << cue as u32)
    }

    /// Whether they may withdraw a rule.
    pub(crate) const fn release(self) -> bool {
        self.has(Cue::Retracts) || self.has(Cue::Excuses) || self.has(Cue::Revokes)
    }

    pub(crate) const fn has(self, cue: Cue) -> bool {
        self.0 & 1 << cue as u32 != 0
    }
}

impl BitOr for Cues {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Cues {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
