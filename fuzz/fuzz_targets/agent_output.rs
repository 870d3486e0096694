//! No output of an agent panics `run`, or reads differently for how it is split.

#![no_main]

use throughline_runs::OutputReader;

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    let read = |chunk_bytes| {
        let mut reader = OutputReader::default();
        output.chunks(chunk_bytes).for_each(|chunk| reader.add(chunk));
        reader.finish(&String::from_utf8_lossy(output))
    };
    assert_eq!(read(1 + output.len() % 50), read(usize::MAX));
});
