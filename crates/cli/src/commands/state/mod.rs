pub(super) mod forget;
pub(super) mod project;
pub(super) mod transfer;
