use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of small numbers: topics, or subjects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Set([u64; Self::CAPACITY / 64]);

impl Set {
    pub(crate) const CAPACITY: usize = 192;

    pub(crate) const fn of(mut members: &[u8]) -> Self {
        let mut bits = [0; Self::CAPACITY / 64];
        while let [member, rest @ ..] = members {
            bits[*member as usize / 64] |= 1 << (*member % 64);
            members = rest;
        }
        Self(bits)
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub(crate) fn len(self) -> usize {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub(crate) fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let (block, bits) = self.0.iter_mut().enumerate().find(|(_, bits)| **bits != 0)?;
            let lowest = bits.trailing_zeros() as usize;
            *bits &= *bits - 1;
            Some(block * 64 + lowest)
        })
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|block| self.0[block] & other.0[block]))
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|block| self.0[block] | other.0[block]))
    }
}

impl BitOrAssign for Set {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
