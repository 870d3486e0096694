//! How throughline reads text: one tokeniser, one set of cues, and the tables that are compiled
//! from each language's folder in `data/`. Nothing is built or loaded at start-up.

mod cue;
pub mod grammar;
pub mod key;
mod language;
pub mod lexicon;
pub mod list;
mod set;
mod table;
mod token;
mod words;

pub use cue::{Cue, Cues};
pub use language::{Language, Phrase};
pub use list::List;
pub use set::Set;
pub use token::{Kind, Token, enclosed_tokens, is_hangul, tokens};
pub use words::{CURRENCY_SIGNS, Pause, Shape, Word, language_named, words};
