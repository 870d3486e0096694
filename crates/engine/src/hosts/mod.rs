//! Connecting hosts and answering their hooks.
