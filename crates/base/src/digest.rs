use sha2::{Digest as _, Sha256};

/// Crockford's alphabet, which has no letters that read as digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// A hash that is the same on every machine and in every release, so it may be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Hashes the parts so that moving a boundary between them changes the result.
    pub fn of<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.as_ref().len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    /// An id of up to 32 characters that is easy to read out and type.
    pub fn id(self, length: usize) -> String {
        self.0
            .iter()
            .take(length)
            .map(|byte| char::from(ALPHABET[usize::from(byte % 32)]))
            .collect()
    }

    /// Whether [`Digest::id`] could have given this.
    pub fn is_id(text: &str, length: usize) -> bool {
        text.len() == length && text.bytes().all(|byte| ALPHABET.contains(&byte))
    }

    /// 64 bits of the hash, as SQLite stores integers.
    pub fn number(self) -> i64 {
        i64::from_le_bytes(std::array::from_fn(|index| self.0[index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_never_change() {
        assert_eq!(Digest::of(["a", "bc"]).id(8), "tac1p60y");
    }

    #[test]
    fn boundaries_count() {
        assert_ne!(Digest::of(["a", "bc"]), Digest::of(["ab", "c"]));
    }
}
