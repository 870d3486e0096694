//! The effects that a job declares.

use crate::ledger::EffectKey;
use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::Hint;

/// The brief must name every key.
const MAX_KEYS_BYTES: usize = 300;

/// Something that a job must do once, as shell commands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeclaredEffect {
    pub(crate) key: EffectKey,
    pub(crate) command: String,
    pub(crate) verify: Option<String>,
}

impl DeclaredEffect {
    /// Reads effects and their verifications, each written `KEY=COMMAND`.
    pub fn parse_all(commands: &[String], verifications: &[String]) -> Result<Vec<Self>> {
        let mut effects = Vec::<Self>::new();
        for text in commands {
            let (key, command) = split(text)?;
            ensure!(
                effects.iter().all(|effect| effect.key != key),
                "the effect `{key}` is declared twice"
            );
            effects.push(Self { key, command, verify: None });
        }
        for text in verifications {
            let (key, command) = split(text)?;
            let effect = effects.iter_mut().find(|effect| effect.key == key);
            effect
                .with_context(|| format!("there is no effect `{key}` to verify"))
                .hint("declare it with --effect KEY=COMMAND")?
                .verify = Some(command);
        }
        ensure!(
            effects.iter().map(|effect| effect.key.as_str().len() + 4).sum::<usize>()
                <= MAX_KEYS_BYTES,
            "the keys of a job's effects are limited to {MAX_KEYS_BYTES} bytes together"
        );
        Ok(effects)
    }
}

fn split(text: &str) -> Result<(EffectKey, String)> {
    match text.split_once('=') {
        Some((key, command)) if !command.trim().is_empty() => {
            Ok((key.parse()?, command.to_owned()))
        }
        _ => Err(anyhow!("`{text}` names no command").hint("write it as KEY=COMMAND")),
    }
}
