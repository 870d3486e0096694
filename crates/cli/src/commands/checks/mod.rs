pub(super) mod check;
mod flags;
mod github;
pub(super) mod promote;
mod record;
pub(super) mod waive;

pub(super) use flags::CheckFlags;
pub(super) use record::record_fields;
