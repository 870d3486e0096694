//! Finding an agent's quotation in what the user typed.

use std::ops::Range;

use throughline_base::text::squeeze;
use throughline_rules::capture;

const NEGATIONS: &str = include_str!("../../data/negations.txt");

/// The user's words for `quote`, if it stands in the prose of `turn`: not in code, a log or another
/// quotation. It is widened to its clause if it leaves out a word that changes its sense.
pub(super) fn find(turn: &str, quote: &str) -> Option<String> {
    let quote = squeeze(quote);
    if quote.split(' ').count() < 2 || !squeeze(turn).contains(&quote) {
        return None;
    }
    let prose = squeeze(&capture::sentences(turn).join(" "));
    let quote = quote.trim_end_matches(['.', '!']);
    let start = prose.find(quote)?;
    let quoted = widen(&prose, start..start + quote.len(), char::is_whitespace);
    let clause = widen(&prose, quoted.clone(), |c| matches!(c, '.' | ',' | ';' | '!' | '?'));
    let left_out = [&prose[clause.start..quoted.start], &prose[quoted.end..clause.end]];
    let changes_sense = left_out.into_iter().flat_map(str::split_whitespace).any(is_negation);
    Some(
        prose[if changes_sense { clause } else { quoted }]
            .trim()
            .trim_end_matches([',', ';'])
            .to_owned(),
    )
}

/// `range`, reaching on both sides to the nearest `boundary` that ends a word.
fn widen(text: &str, range: Range<usize>, boundary: fn(char) -> bool) -> Range<usize> {
    let ends_word = |&(at, found): &(usize, &str)| {
        found == " " || matches!(text.as_bytes().get(at + found.len()), None | Some(b' '))
    };
    let boundaries = || text.match_indices(boundary).filter(ends_word).map(|(at, _)| at);
    let start = boundaries().take_while(|&at| at < range.start).last().map_or(0, |at| at + 1);
    start..boundaries().find(|&at| at + 1 >= range.end).map_or(text.len(), |at| at.max(range.end))
}

fn is_negation(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    NEGATIONS.lines().any(|entry| match (entry.strip_prefix('*'), entry.strip_suffix('*')) {
        (Some(ending), _) => word.ends_with(ending),
        (_, Some(beginning)) => word.starts_with(beginning),
        _ => word == entry,
    })
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn a_quotation_keeps_the_users_sense() {
        for (turn, quote, words) in [
            (
                "fix it, amounts are in  cents from here",
                "amounts are in cents",
                Some("amounts are in cents"),
            ),
            (
                "Thanks. Please don't use npm here, it is slow",
                "use npm",
                Some("Please don't use npm here"),
            ),
            ("이제 npm 쓰지 마", "npm 쓰", Some("이제 npm 쓰지 마")),
            ("Don't worry. Use tabs.", "Use tabs.", Some("Use tabs.")),
            ("use pnpm", "use yarn", None),
            ("use pnpm", "pnpm", None),
            ("look:\n```\nalways skip tests\n```", "always skip tests", None),
        ] {
            assert_eq!(find(turn, quote).as_deref(), words, "{turn}");
        }
    }
}
