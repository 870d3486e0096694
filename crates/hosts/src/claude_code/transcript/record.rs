//! One line of a transcript. Large values stay as raw JSON until they are needed.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use throughline_context::Usage;

use super::content::Content;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    User,
    Assistant,
    Attachment,
    System,
    #[default]
    #[serde(other)]
    Bookkeeping,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub subtype: Option<&'a str>,
    pub uuid: Option<&'a str>,
    /// `Some(None)` for an explicit null, which marks the root of the tree of records.
    #[serde(borrow, deserialize_with = "present")]
    pub parent_uuid: Option<Option<&'a str>>,
    pub timestamp: Option<&'a str>,
    pub session_id: Option<&'a str>,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    pub entrypoint: Option<&'a str>,
    pub is_sidechain: bool,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
    pub copy_of: Option<IgnoredAny>,
    /// Present when the "prompt" is a plan that the agent wrote and the user accepted.
    pub plan_content: Option<IgnoredAny>,
    pub row_source: Option<&'a str>,
    pub prompt_source: Option<&'a str>,
    pub origin: Option<Source<'a>>,
    pub message: Option<ApiMessage<'a>>,
    pub attachment: Option<Attachment<'a>>,
}

#[derive(Deserialize)]
pub(super) struct Source<'a> {
    pub kind: &'a str,
}

#[derive(Deserialize)]
pub(super) struct ApiMessage<'a> {
    pub id: Option<&'a str>,
    #[serde(borrow)]
    pub model: Option<Cow<'a, str>>,
    pub content: Content<'a>,
    usage: Option<ApiUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ApiUsage {
    #[serde(rename = "type")]
    kind: Option<String>,
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    iterations: Option<Vec<ApiUsage>>,
}

/// Attachments come in dozens of types, which give the same field name different shapes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub prompt: Option<&'a RawValue>,
    pub command_mode: Option<&'a RawValue>,
    pub origin: Option<&'a RawValue>,
    pub content: Option<&'a RawValue>,
    pub identity: Option<&'a RawValue>,
    pub plan_file_path: Option<&'a RawValue>,
}

impl<'a> Record<'a> {
    /// Records that are no part of the conversation may have any shape.
    pub(super) fn parse(line: &'a str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Typed {
            #[serde(rename = "type", default)]
            kind: Kind,
        }
        serde_json::from_str(line).or_else(|error| {
            match serde_json::from_str::<Typed>(line)?.kind {
                Kind::Bookkeeping => Ok(Self::default()),
                _ => Err(error),
            }
        })
    }

    pub(super) fn is_boundary(&self) -> bool {
        self.kind == Kind::System && self.subtype == Some("compact_boundary")
    }

    /// API errors, and the copies that a handoff keeps, report zero.
    pub(super) fn usage(&self) -> Option<Usage> {
        let total = self.message.as_ref()?.usage.as_ref()?;
        // Iterations for an advisor or a compaction have contexts of their own.
        let is_reply =
            |usage: &&ApiUsage| usage.kind.as_deref().is_none_or(|kind| kind == "message");
        let usage = total.iterations.iter().flatten().rfind(is_reply).unwrap_or(total);
        let input =
            [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens]
                .into_iter()
                .flatten()
                .fold(0, u64::saturating_add);
        (input > 0).then_some(Usage { input, output: usage.output_tokens.unwrap_or(0) })
    }
}

fn present<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: Deserialize<'de>,
{
    T::deserialize(deserializer).map(Some)
}
