//! Hashes of words. The build script uses this file too, so that both sides agree.

use rust_stemmers::{Algorithm, Stemmer};

/// FNV-1a, which is quick on short words and the same in every release.
pub const fn hash(text: &str) -> u64 {
    let (bytes, mut hash, mut index) = (text.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
    while index < bytes.len() {
        hash = (hash ^ bytes[index] as u64).wrapping_mul(0x0100_0000_01b3);
        index += 1;
    }
    hash
}

/// A hash of two hashes, in this order.
pub const fn chain(first: u64, second: u64) -> u64 {
    (first.rotate_left(23) ^ second).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The same for every inflection of a lower-case English word, and never equal to a [`hash`].
pub fn stem(word: &str) -> u64 {
    const STEM: u64 = hash("stem");
    if word.is_ascii() {
        chain(STEM, hash(&Stemmer::create(Algorithm::English).stem(word)))
    } else {
        chain(STEM, hash(word))
    }
}
