//! The proxy over HTTP. `cargo xtask proxy` drives it with the official clients.

mod access;
mod gate;
mod relay;
pub(crate) mod wire;

const HELLO: &str =
    r#"{ "model": "test", "messages": [{ "role": "user", "content": "Hello" }], "novel": 1.10 }"#;
