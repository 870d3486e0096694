//! No patch panics its parser.

#![no_main]

libfuzzer_sys::fuzz_target!(|patch: &str| {
    throughline_checks::patch_actions(patch, "/project".as_ref());
});
