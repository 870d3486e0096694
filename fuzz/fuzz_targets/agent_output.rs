//! No output of an agent panics `run`, or reads differently for how it is split.

#![no_main]

use throughline_hosts::Host;
use throughline_runs::report::Reader;

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    let read = |chunk_bytes| {
        let mut reader = Reader::new(&Host::unattended());
        output.chunks(chunk_bytes).for_each(|chunk| reader.add_output(chunk));
        reader.report(&String::from_utf8_lossy(output))
    };
    assert_eq!(read(1 + output.len() % 50), read(usize::MAX));
});
