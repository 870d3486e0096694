//! Turns records into entries: whose each text is, what is a copy, and what was rewound.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::value::RawValue;
use serde_json::{Error, Result};
use throughline_base::Origin;
use throughline_context::{Block, Entry, Message, Role, Session, user_blocks};

use super::content::Content;
use super::record::{Attachment, Kind, Record, Source};
use super::remarks;
use crate::transcript::Detail;

pub(super) struct Reader {
    detail: Detail,
    session: Session,
    model: String,
    /// Whether the first message was a subagent's. Old versions mix those into the parent's file.
    sidechain: Option<bool>,
    /// The ids of the prompts that have not been rewound.
    prompts: Vec<String>,
    /// For each record, how many of those prompts there were once it was written.
    depths: HashMap<Box<str>, usize>,
    /// Whether any record has named a parent that we saw.
    linked: bool,
    replies: HashSet<Box<str>>,
    last_reply: Option<String>,
}

impl Reader {
    pub(super) fn new(detail: Detail) -> Self {
        Self {
            detail,
            session: Session::default(),
            model: String::new(),
            sidechain: None,
            prompts: Vec::new(),
            depths: HashMap::default(),
            linked: false,
            replies: HashSet::default(),
            last_reply: None,
        }
    }

    pub(super) fn began_in_sidechain(&self) -> bool {
        self.sidechain == Some(true)
    }

    /// Gives nothing to `sink` unless the whole line can be read.
    pub(super) fn read(&mut self, line: &str, sink: &mut dyn FnMut(Entry)) -> Result<()> {
        let mut record = Record::parse(line)?;
        let seen = record.uuid.is_some_and(|uuid| self.depths.contains_key(uuid));
        let foreign = record.kind != Kind::Bookkeeping
            && *self.sidechain.get_or_insert(record.is_sidechain) != record.is_sidechain;
        if seen || foreign {
            return Ok(());
        }
        let message = match record.kind {
            _ if record.copy_of.is_some() => None,
            Kind::User => Some(self.user(&mut record)?),
            Kind::Assistant => self.assistant(&mut record, sink)?,
            Kind::Attachment => self.attachment(&record, sink)?,
            Kind::System | Kind::Bookkeeping => None,
        };
        let parent = record.parent_uuid.flatten().and_then(|uuid| self.depths.get(uuid).copied());
        self.linked |= parent.is_some();
        if record.is_boundary() {
            self.last_reply = None;
            self.follow_session(&record, sink);
            sink(Entry::Compacted);
        }
        if let Some(mut message) = message {
            message.at = record.timestamp.and_then(|at| at.parse().ok());
            message.id = message.id.or_else(|| record.uuid.map(str::to_owned));
            self.follow_session(&record, sink);
            if let Some(id) = &message.id
                && message.prompts().next().is_some()
            {
                let is_root = self.linked && record.parent_uuid == Some(None);
                self.rewind_to(if is_root { Some(0) } else { parent }, sink);
                self.prompts.push(id.clone());
            }
            // In full detail a remark is there already, as the result of a call.
            if self.detail == Detail::Outline
                && let Some(origin) = origin(&record, None)
                && let Some(remark) = remarks::in_line(line.as_bytes(), origin)
            {
                message.blocks.push(Block::Prompt { text: remark.text, origin });
            }
            sink(Entry::Message(message));
        }
        if let Some(uuid) = record.uuid {
            self.depths.insert(uuid.into(), self.prompts.len());
        }
        Ok(())
    }

    /// A prompt that descends from a record older than other prompts replaces them.
    fn rewind_to(&mut self, depth: Option<usize>, sink: &mut dyn FnMut(Entry)) {
        let depth = depth.unwrap_or(usize::MAX).min(self.prompts.len());
        if let Some(to) = self.prompts.drain(depth..).next() {
            sink(Entry::Rewound { to });
        }
    }

    fn follow_session(&mut self, record: &Record, sink: &mut dyn FnMut(Entry)) {
        let Some(id) = record.session_id else { return };
        let branch = record.git_branch.as_deref().filter(|name| !matches!(*name, "" | "HEAD"));
        let (cwd, known) = (record.cwd.as_deref(), &self.session);
        let known_cwd = known.cwd.as_deref().and_then(Path::to_str);
        if (id, cwd, branch) != (&known.id, known_cwd, known.branch.as_deref()) {
            let (cwd, branch) = (cwd.map(Into::into), branch.map(str::to_owned));
            self.session = Session { id: id.to_owned(), cwd, branch };
            sink(Entry::Session(self.session.clone()));
        }
    }

    /// Replies name the model without the `[1m]` that the model attachment keeps.
    fn follow_model(&mut self, name: &str, sink: &mut dyn FnMut(Entry)) {
        if name != self.model {
            name.clone_into(&mut self.model);
            sink(Entry::Model { name: name.to_owned(), window: None });
        }
    }

    fn user(&self, record: &mut Record) -> Result<Message> {
        let message = record.message.take().ok_or_else(|| Error::missing_field("message"))?;
        let origin = origin(record, record.origin.as_ref().map(|source| source.kind));
        let blocks = message.content.into_blocks(self.detail, &|text| match origin {
            _ if record.is_compact_summary => vec![Block::Summary(text)],
            None => vec![Block::injected(&text)],
            Some(origin) => user_blocks(&text, origin),
        })?;
        Ok(Message::new(Role::User, blocks))
    }

    fn assistant(
        &mut self,
        record: &mut Record,
        sink: &mut dyn FnMut(Entry),
    ) -> Result<Option<Message>> {
        let usage = record.usage();
        let message = record.message.take().ok_or_else(|| Error::missing_field("message"))?;
        let is_copy = usage.is_none()
            && message.id != self.last_reply.as_deref()
            && message.id.is_some_and(|id| self.replies.contains(id));
        if is_copy || record.is_api_error_message || message.model.as_deref() == Some("<synthetic>")
        {
            return Ok(None);
        }
        let blocks = message.content.into_blocks(self.detail, &|text| vec![Block::Text(text)])?;
        if let Some(name) = message.model.filter(|name| self.model.trim_end_matches("[1m]") != name)
        {
            self.follow_model(&name, sink);
        }
        self.replies.extend(message.id.map(Box::from));
        self.last_reply = message.id.map(str::to_owned);
        Ok(Some(Message {
            id: self.last_reply.clone(),
            usage,
            ..Message::new(Role::Assistant, blocks)
        }))
    }

    fn attachment(
        &mut self,
        record: &Record,
        sink: &mut dyn FnMut(Entry),
    ) -> Result<Option<Message>> {
        #[derive(Deserialize)]
        struct Identity {
            #[serde(rename = "modelId")]
            model: String,
        }
        let Some(attachment) = &record.attachment else { return Ok(None) };
        let blocks = match attachment.kind {
            "queued_command" => self.queued_prompt(record, attachment)?,
            "hook_additional_context" if self.detail == Detail::Full => {
                let texts: Vec<String> = shaped(attachment.content).unwrap_or_default();
                texts.iter().map(|text| Block::injected(text)).collect()
            }
            "plan_mode" if self.detail == Detail::Full => {
                let file: String = shaped(attachment.plan_file_path).unwrap_or_default();
                vec![Block::plan_mode(Some(&file))]
            }
            "plan_mode_exit" if self.detail == Detail::Full => vec![Block::plan_mode(None)],
            "model" => {
                if let Some(Identity { model }) = shaped(attachment.identity) {
                    self.follow_model(&model, sink);
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        Ok((!blocks.is_empty()).then(|| Message::new(Role::User, blocks)))
    }

    /// A prompt typed while the agent was working, or a notification that waited in the same queue.
    fn queued_prompt(&self, record: &Record, attachment: &Attachment) -> Result<Vec<Block>> {
        let prompt = attachment.prompt.ok_or_else(|| Error::missing_field("prompt"))?;
        let source = shaped::<Source>(attachment.origin).map(|source| source.kind);
        let mode = shaped(attachment.command_mode).unwrap_or("prompt");
        let origin = if mode == "prompt" { origin(record, source) } else { None };
        serde_json::from_str::<Content>(prompt.get())?.into_blocks(
            self.detail,
            &|text| match origin {
                Some(origin) => user_blocks(&text, origin),
                None => vec![Block::injected(&text)],
            },
        )
    }
}

/// Who gave the prompt in a record, or `None` if its text is the host's own.
fn origin(record: &Record, source: Option<&str>) -> Option<Origin> {
    let from_host = record.is_meta
        || record.prompt_source == Some("system")
        || matches!(record.row_source, Some("hook" | "harness"));
    match source {
        _ if from_host => None,
        _ if record.is_sidechain || record.plan_content.is_some() => Some(Origin::Agent),
        Some("human") => Some(Origin::Typed),
        Some(_) => None,
        None if record.prompt_source == Some("sdk") => Some(Origin::Headless),
        None if record.entrypoint.is_some_and(|name| name.starts_with("sdk")) => {
            Some(Origin::Headless)
        }
        None => Some(Origin::Typed),
    }
}

/// An attachment's field, if it has the expected shape.
fn shaped<'a, T: Deserialize<'a>>(field: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(field?.get()).ok()
}
