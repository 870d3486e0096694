//! The API proxy: the gate and the rules for any client, by a change of its base URL.

pub mod gateway;
mod server;

pub use gateway::{Gateway, Mode, Options};
pub use server::{Log, ReplyReader, Server, TOKEN_VARIABLE, Upstream, names_this_machine};
