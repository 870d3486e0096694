//! Capture, lineage, scope and ranking of a user's rules. No I/O, no clock.
//!
//! A [`Registry`] hears turns and recalls rules. Both rest on `throughline_language`, which looks text up in the
//! lexicon, and `reading`, which works out what a sentence wants and refuses.

pub mod capture;
mod change;
mod echo;
mod index;
pub mod instructions;
mod judgement;
mod keywords;
mod manual;
mod reading;
mod recall;
mod registry;
mod review;
mod rule;
mod scope;
mod standing;
mod turn;
mod upgrade;
mod verify;
mod wording;

pub use change::{Change, ChangeKind};
pub use echo::Echo;
pub use index::{INDEX_VERSION, Key, index_keys, lookup_keys, place_keys};
pub use judgement::{Act, Details, Impression, Judgement, Outcome, Reader, Refusal, quotation};
pub use manual::{Edit, NewRule, RuleError, Settlement};
pub use recall::{DEFAULT_BUDGET, Delivered, Occasion, Recall, Task, Topic, Unloaded, Withheld};
pub use registry::Registry;
pub use review::{Lineage, Review};
pub use rule::{Bounds, Ending, FileLine, Firmness, Link, Relation, Rule, RuleId, Source, Status};
pub use scope::{Place, Scope};
pub use standing::{Force, Reason};
pub use turn::Turn;
pub use wording::{DateError, Edge, Zone, parse_date};
