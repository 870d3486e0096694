//! Codex runs a hook only if `config.toml` holds its hash, under a key made of its position.

use std::fmt::Write as _;
use std::path::Path;

use anyhow::Result;
use heck::ToSnakeCase;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{CONFIG, HOOKS};
use crate::install::addition::{handlers, our_handlers};
use crate::install::toml::{self, Toml, field};
use crate::install::{Addition, Part, SettingsDraft, json, locate, read_settings};
use crate::machine::json_settings;
use crate::{Host, SettingsFault};

const DEFAULT_TIMEOUT_SECONDS: u64 = 600;

/// The trust that these hooks need once they have been added.
pub(super) fn records(hooks: &Part) -> Result<Vec<Addition>> {
    let mut text = read_settings(&hooks.path)?;
    let added = hooks.additions.iter().try_for_each(|hook| hook.add(&mut text));
    added.map_err(|error| locate(error, &hooks.path))?;
    let needed = needed(hooks, &json::value_of(&text)?).into_iter();
    Ok(needed.map(|(path, hash)| Addition::TomlRecord { path, fields: vec![hash] }).collect())
}

pub(super) fn faults(folder: &Path, hooks: &Part) -> Result<Vec<SettingsFault>> {
    let path = folder.join(CONFIG);
    let config = toml::settings(&path)?;
    let is_off = |table: &[String], key: &str| {
        let value = toml::item_at(config.as_item(), table).and_then(|table| table.get(key));
        value.and_then(|value| value.as_bool()) == Some(false)
    };
    let needed = needed(hooks, &json_settings(&hooks.path)?);
    let mut faults = Vec::new();
    let mut report =
        |message: &str, fix: String| faults.push(SettingsFault { message: message.into(), fix });
    if is_off(&["features".into()], "hooks") {
        report(
            "all hooks are switched off",
            format!("remove `hooks = false` from {}", path.display()),
        );
    }
    if needed.iter().any(|(table, _)| is_off(table, "enabled")) {
        report("some hooks are switched off", "switch them on with /hooks in Codex".into());
    }
    for (table, hash) in needed {
        if !toml::holds(config.raw(), &table, &[hash])? {
            let fix = "run `throughline init --host codex`".into();
            report("hooks are not trusted, so Codex skips them without a word", fix);
            break;
        }
    }
    Ok(faults)
}

/// Taking our hooks out moves those after them up, which would cost them their trust.
pub(super) fn follow_moves(folder: &Path, draft: &mut SettingsDraft) -> Result<()> {
    let (hooks, config) = (folder.join(HOOKS), folder.join(CONFIG));
    let before = json_settings(&hooks)?;
    let after = json::value_of(draft.text(Host::Codex, &hooks)?)?;
    for event in after["hooks"].as_object().into_iter().flat_map(|events| events.keys()) {
        let mut earlier = handlers(&before, event).into_iter();
        for (to, handler) in handlers(&after, event) {
            let Some((from, _)) = earlier.find(|(_, old)| *old == handler) else { break };
            if from != to {
                let mut config = Toml(draft.text(Host::Codex, &config)?);
                config.remove_table(&table(&hooks, event, to))?;
                config.rename_table(&table(&hooks, event, from), &table(&hooks, event, to))?;
            }
        }
    }
    Ok(())
}

/// The table and hash for each of our hooks that is in `document`.
fn needed(hooks: &Part, document: &Value) -> Vec<(Vec<String>, toml::Field)> {
    let trust = |hook: &Addition| {
        let Addition::Hook { event, handler, .. } = hook else { return None };
        let (group, index) = *our_handlers(document, event, handler).first()?;
        let entry = &document["hooks"][event][group];
        let hash = hash(event, &entry["matcher"], &entry["hooks"][index]);
        Some((table(&hooks.path, event, (group, index)), field("trusted_hash", hash)))
    };
    hooks.additions.iter().filter_map(trust).collect()
}

fn table(hooks: &Path, event: &str, (group, index): (usize, usize)) -> Vec<String> {
    let key = format!("{}:{}:{group}:{index}", hooks.display(), event.to_snake_case());
    vec!["hooks".into(), "state".into(), key]
}

/// SHA-256 of the hook as compact JSON, with its keys sorted and its defaults filled in.
fn hash(event: &str, matcher: &Value, handler: &Value) -> String {
    let mut filled = json!({ "async": false, "timeout": DEFAULT_TIMEOUT_SECONDS });
    for (key, value) in handler.as_object().into_iter().flatten() {
        filled[key] = value.clone();
    }
    let mut identity = json!({ "event_name": event.to_snake_case(), "hooks": [filled] });
    if !matcher.is_null() {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    Sha256::digest(identity.to_string()).iter().fold("sha256:".to_owned(), |mut hex, byte| {
        let _infallible = write!(hex, "{byte:02x}");
        hex
    })
}
