//! The API proxy: the gate and the rules for any client, by a change of its base URL.

mod gateway;
mod server;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use gateway::{Gateway, Mode, Options};
pub use server::{Log, ReplyReader, Server, TOKEN_VARIABLE, Upstream, names_this_machine};

/// A panic in one request must not stop the others, and what these locks guard stays whole.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
