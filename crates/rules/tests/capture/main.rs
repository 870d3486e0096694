//! Capture from prompts and from instruction files. The cases are data, under `cases/`.

mod files;
mod prompts;
mod properties;
