//! The snapshots that a conversation's requests leave, and how a request finds its own.

use std::sync::Arc;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::Digest;
use throughline_context::handoff::Cut;
use throughline_engine::Project;
use throughline_engine::project::ProjectId;
use throughline_store::proxy::RecordKey;

use super::briefing::RuleState;
use super::edits::{Brief, Edits};
use super::request::Request;
use super::size::Size;
use super::{Mode, fingerprint};

/// For this long, an opening request that got no reply is taken to be tried again, not begun anew.
const RETRY_PERIOD: SignedDuration = SignedDuration::from_mins(10);

/// What was done with one request. It is stored as JSON, so fields are only ever added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Snapshot {
    pub conversation: String,
    pub at: Timestamp,
    /// Whether a later request has gone on from here. The next one to do so is a branch.
    pub continued: bool,
    pub size: Size,
    pub cut: Option<RecordKey>,
    pub notes: Option<RecordKey>,
}

/// The part of a snapshot that only a prompt or a handoff changes.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Notes {
    pub briefs: Vec<Brief>,
    pub memory: RuleState,
}

/// A snapshot, with what it refers to.
#[derive(Default)]
pub(super) struct State {
    pub snapshot: Snapshot,
    pub edits: Edits,
    pub memory: RuleState,
    /// How many of the request's messages it accounts for.
    pub length: usize,
}

/// How a request stands to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Descent {
    Opens,
    /// It goes on from the snapshot under this key.
    Follows(RecordKey),
    /// The same history was sent before.
    Repeats,
}

/// The keys under which a request's own snapshot and earlier ones would lie.
pub(super) struct Trail {
    /// By the number of messages. The last is the request's own.
    prefixes: Vec<Digest>,
    scope: Digest,
}

impl Trail {
    pub(super) fn new(
        request: &Request,
        project: Option<&ProjectId>,
        name: Option<&str>,
        mode: Mode,
    ) -> Self {
        let scope = Digest::of([
            mode.as_str(),
            project.map_or("", ProjectId::as_str),
            name.unwrap_or_default(),
        ]);
        let start = request.builds_on().map_or(scope, |id| joined(scope, id));
        // A reply that the client began for the model comes back changed.
        let messages = request.messages();
        let begun = messages.iter().rev().take_while(|message| is_reply(message)).count();
        Self { prefixes: fingerprint::prefixes(start, &messages[..messages.len() - begun]), scope }
    }

    pub(super) fn length(&self) -> usize {
        self.prefixes.len() - 1
    }

    pub(super) fn prefix(&self, length: usize) -> Option<Digest> {
        self.prefixes.get(length).copied()
    }

    pub(super) fn own(&self) -> Digest {
        self.prefixes[self.length()]
    }

    pub(super) fn scope(&self) -> Digest {
        self.scope
    }

    /// The state that a request starts from.
    pub(super) fn follow(&self, project: &Project, request: &Request) -> Result<(State, Descent)> {
        let load = |key: Digest, length| State::load(project, key.into(), length, request);
        if request.builds_on().is_some() {
            let key = self.prefixes[0].into();
            // Whatever we did to the earlier requests is part of what the provider holds.
            let earlier = project.store.proxy_record(key)?.map(|snapshot| Snapshot {
                cut: None,
                notes: None,
                ..snapshot
            });
            let descent = earlier.as_ref().map_or(Descent::Opens, |_| Descent::Follows(key));
            return Ok((
                State { snapshot: earlier.unwrap_or_default(), ..State::default() },
                descent,
            ));
        }
        let mut earlier = None;
        'search: for length in (1..self.length()).rev() {
            let prefix = self.prefixes[length];
            let signed =
                signature(&request.messages()[length]).map(|signature| joined(prefix, signature));
            for key in signed.into_iter().chain([prefix]) {
                if let Some(state) = load(key, length)? {
                    earlier = Some((state, Descent::Follows(key.into())));
                    break 'search;
                }
            }
        }
        let is_retry = |snapshot: &Snapshot| {
            snapshot.size.reported.is_none()
                && !snapshot.continued
                && project.now().duration_since(snapshot.at) < RETRY_PERIOD
        };
        Ok(match earlier {
            Some(earlier) if !earlier.0.snapshot.continued => earlier,
            // A job that opens in the same words every day must get the rules of the day.
            _ => match load(self.own(), self.length())? {
                Some(same) if earlier.is_some() || is_retry(&same.snapshot) => {
                    (same, Descent::Repeats)
                }
                _ => earlier.unwrap_or((State::default(), Descent::Opens)),
            },
        })
    }
}

impl State {
    /// A snapshot whose cut or notes are gone, or do not fit the request, is as good as none.
    fn load(
        project: &Project,
        key: RecordKey,
        length: usize,
        request: &Request,
    ) -> Result<Option<Self>> {
        let store = &project.store;
        let Some(snapshot) = store.proxy_record::<Snapshot>(key)? else { return Ok(None) };
        let notes =
            snapshot.notes.map_or(Ok(Some(Notes::default())), |key| store.proxy_record(key))?;
        let cut = snapshot.cut.map(|key| store.proxy_record::<Cut>(key)).transpose()?.flatten();
        let cut = cut.filter(|cut| cut.planned_for <= request.messages().len()).map(Arc::new);
        Ok(notes.filter(|_| cut.is_some() == snapshot.cut.is_some()).map(
            |Notes { briefs, memory }| Self {
                snapshot,
                edits: Edits { cut, briefs },
                memory,
                length,
            },
        ))
    }
}

/// The key of a snapshot that is known by something in its reply.
pub(super) fn joined(digest: Digest, name: &str) -> Digest {
    Digest::of([digest.id(32).as_str(), name])
}

fn is_reply(message: &Value) -> bool {
    message["role"] == "assistant"
}

fn signature(message: &Value) -> Option<&str> {
    message["content"].as_array()?.iter().find_map(|block| block["signature"].as_str())
}
