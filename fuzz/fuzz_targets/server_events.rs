//! No stream of server-sent events panics the proxy, or reads differently for how it is split.

#![no_main]

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue};
use throughline_proxy::ReplyReader;

libfuzzer_sys::fuzz_target!(|stream: &[u8]| {
    let headers =
        HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"))]);
    let read = |chunk_bytes| {
        let mut reader = ReplyReader::new(&headers);
        let _ = stream.chunks(chunk_bytes).try_for_each(|chunk| reader.read(chunk));
        reader.finish()
    };
    assert_eq!(read(1 + stream.len() % 50), read(usize::MAX));
});
