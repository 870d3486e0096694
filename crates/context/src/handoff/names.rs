//! Names that a later step cannot guess: files, compound identifiers, hashes.

const LEAST_BYTES: usize = 5;
/// Anything longer is encoded data.
const MOST_BYTES: usize = 80;
const LONGEST_EXTENSION: usize = 4;

pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let run = move |from: usize, holds: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|b| holds(b)).count()
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let start =
                end + bytes[end..].iter().position(|byte| is_word(byte) && *byte != b'-')?;
            end = run(start, is_word);
            let mut is_name = end - start >= LEAST_BYTES && is_compound(&bytes[start..end]);
            if bytes.get(end) == Some(&b'.') {
                let after = run(end + 1, u8::is_ascii_lowercase);
                let ends_word = bytes.get(after).is_none_or(|byte| !is_word(byte));
                if ends_word && (1..=LONGEST_EXTENSION).contains(&(after - end - 1)) {
                    (end, is_name) = (after, true);
                }
            }
            if is_name && (LEAST_BYTES..=MOST_BYTES).contains(&(end - start)) {
                return Some(&text[start..end]);
            }
        }
    })
}

fn is_word(byte: &u8) -> bool {
    /// A table, since every byte of a history is asked about.
    const IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(*byte)]
}

fn is_compound(word: &[u8]) -> bool {
    let has_joint = word.windows(2).any(|pair| {
        pair[0] == b'_' && pair[1].is_ascii_alphabetic()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    });
    let is_hash = || {
        word.len() >= 7
            && word.iter().all(u8::is_ascii_hexdigit)
            && !word.iter().all(u8::is_ascii_digit)
    };
    has_joint || is_hash()
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_words_are_no_names() {
        let text =
            "Then fix parseHeader in src/http-client.rs, as load_all did. See 1a2b3c4, 배포.";
        let found: Vec<_> = super::names(text).collect();
        assert_eq!(found, ["parseHeader", "http-client.rs", "load_all", "1a2b3c4"]);
    }
}
