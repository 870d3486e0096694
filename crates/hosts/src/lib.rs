//! Hooks, transcripts and installation for each agent CLI.
