//! No rule or prompt panics the grammars.

#![no_main]

use throughline_checks::{Permission, compile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let permission = Permission::read(text.lines());
    for check in compile(text).checks {
        assert!(!check.key().is_empty());
        permission.names(&check);
    }
});
