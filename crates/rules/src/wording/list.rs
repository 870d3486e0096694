/// One line of `data/places.txt`, found when the program is compiled.
#[derive(Clone, Copy)]
pub(super) struct List(&'static str);

impl List {
    pub(super) const fn named(name: &str) -> Self {
        let mut rest = include_str!("../../data/places.txt");
        loop {
            let mut end = 0;
            while rest.as_bytes()[end] != b'\n' {
                end += 1;
            }
            let (line, after) = rest.split_at(end + 1);
            if let Some((head, tail)) = line.split_at_checked(name.len())
                && head.eq_ignore_ascii_case(name)
                && let Some((_, words)) = tail.split_at_checked(1)
                && tail.as_bytes()[0] == b':'
            {
                return Self(words.trim_ascii());
            }
            rest = after;
        }
    }

    pub(super) fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub(super) fn has(self, word: &str) -> bool {
        self.iter().any(|listed| listed == word)
    }

    pub(super) fn has_any(self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}
