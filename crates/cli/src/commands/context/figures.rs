//! Reading and showing token counts and shares.

/// More than any window, and small enough that sums of such counts stay exact.
const MOST_TOKENS: f64 = 1e12;

/// `200000`, `200,000`, `200k` or `1M`.
pub(super) fn parse_tokens(text: &str) -> Result<u64, String> {
    let plain = text.trim().replace([',', '_'], "").to_lowercase();
    let (digits, unit) = match (plain.strip_suffix('k'), plain.strip_suffix('m')) {
        (Some(digits), _) => (digits, 1e3),
        (_, Some(digits)) => (digits, 1e6),
        _ => (plain.as_str(), 1.0),
    };
    let tokens = digits.parse::<f64>().ok().map(|number| number * unit);
    let is_count = |tokens: &f64| {
        (0.0..=MOST_TOKENS).contains(tokens) && (unit > 1.0 || tokens.fract() == 0.0)
    };
    let refusal = "expected a number of tokens, such as 200000 or 200k";
    tokens.filter(is_count).map(|tokens| tokens.round() as u64).ok_or_else(|| refusal.to_owned())
}

pub(crate) fn parse_window(text: &str) -> Result<u64, String> {
    Some(parse_tokens(text)?)
        .filter(|&tokens| tokens > 0)
        .ok_or_else(|| "expected more than 0 tokens".to_owned())
}

/// `0.7` or `70%`.
pub(super) fn parse_share(text: &str) -> Result<f64, String> {
    let (digits, whole) =
        text.trim().strip_suffix('%').map_or((text, 1.0), |digits| (digits, 100.0));
    let share = digits.trim().parse::<f64>().ok().map(|number| number / whole);
    let refusal = "expected a share from 0 to 1, such as 0.7 or 70%";
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| refusal.to_owned())
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A bar of `width` cells, filled to `share`.
pub(super) fn bar(share: f64, width: usize) -> String {
    let filled = (share.clamp(0.0, 1.0) * width as f64).round() as usize;
    "█".repeat(filled) + &"·".repeat(width - filled)
}
