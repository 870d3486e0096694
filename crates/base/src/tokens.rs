//! Token counts without a tokenizer, whose vocabulary would take a hook 100 ms to load.
//!
//! Tokenizers split text into words, numbers and runs of punctuation or spaces, and then split
//! the long ones further. So each byte has a price, which is higher when it starts such a run.
//! The prices were fitted to the usage that Claude and Gemini models reported in coding sessions.

/// The estimated number of tokens in `text`.
pub fn estimate(text: &str) -> usize {
    let (mut previous, mut previous_byte, mut hundredths) = (Class::Newline as usize, b'\n', 0);
    // No branch, since text gives a predictor nothing to go on, and no lookup waits for the last.
    for &byte in text.as_bytes() {
        let is_indent = (byte == b' ') & (previous_byte == b' ');
        let class = CLASSES[usize::from(byte)] as usize + usize::from(is_indent);
        hundredths += usize::from(PRICES[previous][class]);
        (previous, previous_byte) = (class, byte);
    }
    hundredths.div_ceil(100)
}

#[derive(Clone, Copy)]
enum Class {
    Lower,
    Upper,
    Digit,
    Punctuation,
    Newline,
    Space,
    /// A space that follows a space. It must come right after `Space`.
    Indent,
    /// The first byte of an accented Latin, Greek, Cyrillic, Hebrew or Arabic letter.
    Alphabetic,
    /// The first byte of a Hangul syllable.
    Hangul,
    /// The first byte of any other character, such as a Han character or an arrow.
    Symbol,
    Continuation,
}

/// [`price`] for every two classes, padded so that no index needs a check.
const PRICES: [[u8; 16]; 16] = {
    use Class::*;
    let all = [
        Lower,
        Upper,
        Digit,
        Punctuation,
        Newline,
        Space,
        Indent,
        Alphabetic,
        Hangul,
        Symbol,
        Continuation,
    ];
    let (mut prices, mut pair) = ([[0; 16]; 16], 0);
    while pair < all.len() * all.len() {
        let (previous, next) = (all[pair / all.len()], all[pair % all.len()]);
        prices[previous as usize][next as usize] = price(previous, next);
        pair += 1;
    }
    prices
};

/// In hundredths of a token.
const fn price(previous: Class, class: Class) -> u8 {
    use Class::*;
    match (previous, class) {
        (Lower | Upper, Lower) | (Upper, Upper) => 9,
        (_, Lower | Upper) => 105,
        (_, Digit) => 68,
        (Punctuation, Punctuation) => 13,
        (_, Punctuation) => 77,
        (Newline, Newline) | (Indent, Indent) => 2,
        (_, Newline) => 50,
        (_, Indent) => 150,
        (_, Alphabetic) => 45,
        (_, Hangul) => 165,
        (_, Symbol) => 100,
        (_, Space | Continuation) => 0,
    }
}

const CLASSES: [Class; 256] = {
    let mut classes = [Class::Punctuation; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' => Class::Lower,
            b'A'..=b'Z' => Class::Upper,
            b'0'..=b'9' => Class::Digit,
            b'\n' | b'\r' | b'\t' => Class::Newline,
            b' ' => Class::Space,
            0x80..=0xBF => Class::Continuation,
            0xC0..=0xDF => Class::Alphabetic,
            0xEA..=0xED => Class::Hangul,
            0xE0.. => Class::Symbol,
            _ => Class::Punctuation,
        };
        byte += 1;
    }
    classes
};

#[cfg(test)]
mod tests {
    use super::estimate;

    #[test]
    fn empty_text_is_free() {
        assert_eq!(estimate(""), 0);
    }

    #[test]
    fn prose_costs_a_little_over_a_token_a_word() {
        let tokens = estimate("Run the tests before you push, and keep each commit small.");
        assert!((12..=17).contains(&tokens), "{tokens}");
    }

    #[test]
    fn korean_costs_more_than_a_token_a_syllable() {
        let tokens = estimate("배포 전에 항상 테스트를 실행해 주세요");
        assert!((17..=28).contains(&tokens), "{tokens}");
    }

    #[test]
    fn deep_indentation_costs_no_more_than_a_word() {
        assert!(estimate(&" ".repeat(24)) <= 2);
    }
}
