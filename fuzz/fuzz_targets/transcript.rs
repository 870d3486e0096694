//! No file panics a host's reader, and no payload its hook.

#![no_main]

use throughline_hosts::{Host, Stored};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().expect("a scratch file");
    fs_err::write(&file, bytes).expect("a scratch file");
    for stored in Stored::open(file.path()).into_iter().flatten().flatten() {
        let _ = stored.transcript.fill();
        let _ = stored.transcript.conversation();
        let _ = stored.transcript.prompts(&mut |_| {});
    }
    for host in Host::ALL {
        let _ = host.event("/nonexistent".as_ref(), &String::from_utf8_lossy(bytes));
    }
});
