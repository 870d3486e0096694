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
use super::fingerprint::Position;
use super::request::Request;
use super::size::Size;
use super::{Dialect, Mode, fingerprint};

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
    /// Where the request ended, if it was part of a thread that we have followed from its start.
    pub thread: Option<Position>,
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
    /// How many messages of a thread come before the request's own. Edits count them in.
    pub held: usize,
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
        if request.builds_on().is_some() {
            return self.follow_stored(project, request);
        }
        let (state, descent) = self.follow_history(project, request)?;
        let may_be_replay = request.is_threaded()
            || request.dialect == Dialect::Anthropic && descent == Descent::Opens;
        if may_be_replay
            && descent != Descent::Repeats
            && let Some(replayed) = self.follow_replay(project, request, state.length)?
        {
            return Ok(replayed);
        }
        Ok((state, descent))
    }

    /// Like [`Self::follow`], but a history that was sent before has the state that it left.
    pub(super) fn latest(&self, project: &Project, request: &Request) -> Result<State> {
        let whole = request.builds_on().is_none().then(|| {
            State::load(project, self.own().into(), self.length(), request.messages().len())
        });
        match whole.transpose()?.flatten() {
            Some(state) => Ok(state),
            None => Ok(self.follow(project, request)?.0),
        }
    }

    /// The place after each number of the request's messages, from none on.
    pub(super) fn positions(&self, start: Position, request: &Request) -> Vec<Position> {
        let mut positions = vec![start];
        for message in &request.messages()[..self.length()] {
            positions.push(positions[positions.len() - 1].after(message));
        }
        positions
    }

    /// The state of a thread whose whole history is sent again, if that is later than `known` messages.
    fn follow_replay(
        &self,
        project: &Project,
        request: &Request,
        known: usize,
    ) -> Result<Option<(State, Descent)>> {
        // A thread's first request is found as any other is.
        let positions = self.positions(Position::start(self.scope), request);
        for position in positions.iter().skip(known.max(1) + 1).rev() {
            let (key, length) = (position.key().into(), position.messages);
            match State::load(project, key, length, request.messages().len())? {
                Some(state) if length < self.length() => {
                    return Ok(Some((state, Descent::Follows(key))));
                }
                // It is the replay of a request that found its thread gone.
                Some(state) if state.snapshot.size.reported.is_none() => {
                    return Ok(Some((state, Descent::Repeats)));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn follow_stored(&self, project: &Project, request: &Request) -> Result<(State, Descent)> {
        let key = self.prefixes[0].into();
        if request.is_threaded()
            && let Some(state) = State::load(project, key, 0, usize::MAX)?
            && let Some(end) = &state.snapshot.thread
        {
            return Ok((
                State { held: end.after_reply().messages, ..state },
                Descent::Follows(key),
            ));
        }
        // Whatever we did to the earlier requests is part of what the provider holds.
        let earlier = project.store.proxy_record(key)?.map(|snapshot| Snapshot {
            cut: None,
            notes: None,
            thread: None,
            ..snapshot
        });
        let descent = earlier.as_ref().map_or(Descent::Opens, |_| Descent::Follows(key));
        Ok((State { snapshot: earlier.unwrap_or_default(), ..State::default() }, descent))
    }

    fn follow_history(&self, project: &Project, request: &Request) -> Result<(State, Descent)> {
        let load = |key: Digest, length| {
            State::load(project, key.into(), length, request.messages().len())
        };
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
    /// A snapshot whose cut or notes are gone, or do not fit so many `messages`, is as good as none.
    fn load(
        project: &Project,
        key: RecordKey,
        length: usize,
        messages: usize,
    ) -> Result<Option<Self>> {
        let store = &project.store;
        let Some(snapshot) = store.proxy_record::<Snapshot>(key)? else { return Ok(None) };
        let notes =
            snapshot.notes.map_or(Ok(Some(Notes::default())), |key| store.proxy_record(key))?;
        let cut = snapshot.cut.map(|key| store.proxy_record::<Cut>(key)).transpose()?.flatten();
        let cut = cut.filter(|cut| cut.planned_for <= messages).map(Arc::new);
        if cut.is_some() != snapshot.cut.is_some() {
            return Ok(None);
        }
        Ok(notes.map(|Notes { briefs, memory }| Self {
            snapshot,
            edits: Edits { cut, briefs },
            memory,
            length,
            held: 0,
        }))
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
