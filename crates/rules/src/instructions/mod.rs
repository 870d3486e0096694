//! Reads the rules out of an instruction file.
