use std::ops::{BitAnd, BitOr, BitOrAssign};

use bittle::{Bits, BitsOwned};

/// A set of small numbers: cues, topics or subjects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set([u64; 3]);

impl Set {
    pub const CAPACITY: usize = 8 * size_of::<Self>();

    /// In a table, a member past the capacity fails the build.
    pub const fn of(mut members: &[u8]) -> Self {
        let mut blocks = [0; _];
        while let [member, rest @ ..] = members {
            blocks[*member as usize / 64] |= 1 << (*member % 64);
            members = rest;
        }
        Self(blocks)
    }

    pub fn has(self, member: u8) -> bool {
        self.0.test_bit(member.into())
    }

    pub fn is_empty(self) -> bool {
        self.0.all_zeros()
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter_ones().map(|member| member as usize)
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0.conjunction(other.0))
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0.union(other.0))
    }
}

impl BitOrAssign for Set {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
