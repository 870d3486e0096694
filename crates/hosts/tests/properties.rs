//! Captured transcripts, cut and mangled at random.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use throughline_context::Conversation;
use throughline_hosts::Stored;

/// Those that grow by a line at a time.
const CAPTURES: &[&str] =
    &["claude-code/subagent.jsonl", "codex/compaction.jsonl", "gemini-cli/compaction.jsonl"];

fn capture(name: &str) -> Vec<u8> {
    fs_err::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts").join(name))
        .unwrap()
}

/// `None` if no host knows the file.
fn read(bytes: &[u8]) -> anyhow::Result<Option<Conversation>> {
    let file = tempfile::NamedTempFile::new()?;
    fs_err::write(&file, bytes)?;
    let Some(stored) = Stored::open(file.path())?.and_then(|mut all| all.pop()) else {
        return Ok(None);
    };
    stored.transcript.fill()?;
    stored.transcript.prompts(&mut drop)?;
    stored.transcript.conversation().map(Some)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_transcript_cut_anywhere_reads_up_to_its_last_whole_line(name in select(CAPTURES), cut: Index) {
        let bytes = capture(name);
        let cut = &bytes[..cut.index(bytes.len())];
        prop_assume!(bytes[cut.len()] != b'\n');
        let whole = &cut[..cut.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1)];
        let messages = |bytes| read(bytes).unwrap().map(|conversation| conversation.messages);
        prop_assert_eq!(messages(cut), messages(whole));
    }

    #[test]
    fn lines_in_any_order_and_number_are_read(
        name in select(CAPTURES),
        picks in prop::collection::vec(any::<Index>(), 1..40),
    ) {
        let bytes = capture(name);
        let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        let picked = picks.iter().flat_map(|pick| *pick.get(&lines));
        let mangled: Vec<u8> = lines[0].iter().chain(picked).copied().collect();
        prop_assert!(read(&mangled).unwrap().is_some());
    }
}
