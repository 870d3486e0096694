//! The end of a command's output.

use std::collections::VecDeque;

/// Far more than is stored, so that a secret that begins before the stored part is still recognised.
const KEPT_BYTES: usize = 64 * 1024;
const STORED_BYTES: usize = 4 * 1024;

#[derive(Default)]
pub(crate) struct Tail {
    bytes: VecDeque<u8>,
    /// How much has come in all.
    pub(crate) total: u64,
}

impl Tail {
    pub(crate) fn add(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let bytes = &bytes[bytes.len().saturating_sub(KEPT_BYTES)..];
        self.bytes.drain(..(self.bytes.len() + bytes.len()).saturating_sub(KEPT_BYTES));
        self.bytes.extend(bytes);
    }

    /// As plain text, without colours, which could also split a secret.
    pub(crate) fn text(&mut self) -> String {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        console::strip_ansi_codes(&text).replace("\r\n", "\n")
    }
}

/// The part of a redacted tail that goes into the ledger. It starts at a line if one is near.
pub(crate) fn stored_tail(text: &str) -> String {
    if text.len() <= STORED_BYTES {
        return text.to_owned();
    }
    let end = &text[text.ceil_char_boundary(text.len() - STORED_BYTES)..];
    let from_line =
        end.split_once('\n').map(|(_, rest)| rest).filter(|rest| rest.len() > STORED_BYTES / 2);
    from_line.unwrap_or(end).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_is_kept_and_no_character_is_split() {
        let mut tail = Tail::default();
        for chunk in "배포".repeat(50_000).as_bytes().chunks(70_001) {
            tail.add(chunk);
        }
        tail.add(b"\x1b[31mend\x1b[0m");
        let stored = stored_tail(&tail.text());
        assert!(
            stored.ends_with("배포end")
                && stored.len() <= STORED_BYTES
                && !stored.contains('\u{fffd}')
        );
    }
}
