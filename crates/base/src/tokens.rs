//! Token counts without a tokenizer, whose vocabulary would take a hook 100 ms to load.
//!
//! Tokenizers split text into words, numbers and runs of punctuation or spaces, and then split
//! the long ones further. So each byte has a price, which is higher when it starts such a run.
//! The prices were fitted to the usage that Claude and Gemini models reported in coding sessions.

/// The estimated number of tokens in `text`.
pub fn estimate(text: &str) -> usize {
    let mut previous = Class::Newline;
    let mut hundredths = 0;
    for &byte in text.as_bytes() {
        let (class, price) = STEPS[previous as usize][CLASSES[usize::from(byte)] as usize];
        hundredths += usize::from(price);
        previous = class;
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
    /// A space that follows a space.
    Indent,
    /// The first byte of an accented Latin, Greek, Cyrillic, Hebrew or Arabic letter.
    Alphabetic,
    /// The first byte of a Hangul syllable.
    Hangul,
    /// The first byte of any other character, such as a Han character or an arrow.
    Symbol,
    Continuation,
}

impl Class {
    const ALL: [Self; 11] = {
        use Class::*;
        [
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
        ]
    };
}

/// By the class of the previous byte and of this one: what this one counts as, and its price. A
/// table, since text gives a branch predictor nothing to go on.
const STEPS: [[(Class, u8); Class::ALL.len()]; Class::ALL.len()] = {
    const COUNT: usize = Class::ALL.len();
    let mut steps = [[(Class::Space, 0); COUNT]; COUNT];
    let mut cell = 0;
    while cell < COUNT * COUNT {
        let (previous, next) = (Class::ALL[cell / COUNT], Class::ALL[cell % COUNT]);
        let class = match (previous, next) {
            (Class::Space | Class::Indent, Class::Space) => Class::Indent,
            _ => next,
        };
        steps[previous as usize][next as usize] = (class, price(previous, class));
        cell += 1;
    }
    steps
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
