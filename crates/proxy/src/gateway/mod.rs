//! The gate and the rules for conversations that pass through the proxy. No HTTP, no async code.
//!
//! A client sends its whole history every time and knows nothing of our edits to it. So each
//! request leaves a snapshot under the hash of its history, and the next one finds that snapshot among
//! its own prefixes. A snapshot holds all that is known of the conversation up to there: the cut, the
//! briefs, the rules and the size. Branches and edited histories therefore need no care of their
//! own, since each sees only the snapshots of its own past.

mod briefing;
mod edits;
mod fallback;
mod fingerprint;
mod held;
mod pending;
mod pools;
mod request;
mod size;
mod step;
#[cfg(test)]
mod tests;
mod tool;
mod trail;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
pub(crate) use throughline_context::wire::Dialect;
use throughline_context::{Usage, Window};
use throughline_engine::context::{self, Handoffs, Subject, USUAL_HITS};
use throughline_engine::judge::Background;
use throughline_engine::rulebook::Notice;
use throughline_engine::{Environment, state};

use self::fallback::Fallback;
use self::pending::PendingReply;
pub(crate) use self::pools::UnknownProject;
use self::pools::{Pool, Pools};
use self::request::Request;
use self::step::Step;
pub(crate) use self::tool::{EXPAND, SEARCH};
use self::trail::Trail;
use crate::lock;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The name, id or folder of the project whose rules apply.
    pub project: Option<String>,
    /// The window of every model, in tokens.
    pub window: Option<u64>,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Edit,
    /// Works out every edit, and makes none.
    Observe,
}

impl Mode {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Observe => "observe",
        }
    }
}

/// A request for a model's reply.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call<'a> {
    pub(crate) dialect: Dialect,
    pub(crate) body: &'a [u8],
    /// The name, id or folder of a project that the store knows, in place of the proxy's own.
    pub(crate) project: Option<&'a str>,
    /// What the client calls the conversation. Equal histories under different names stay apart.
    pub(crate) name: Option<&'a str>,
    pub(crate) windows: Windows,
    /// Whether the upstream has just refused it as too long, so that a handoff is due in any case.
    pub(crate) was_too_long: bool,
}

/// What is known of a model's window, in tokens.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Windows {
    /// What the request's headers tell.
    pub(crate) asked: Option<u64>,
    /// What the upstream lists for the model.
    pub(crate) listed: Option<u64>,
    /// What the upstream has turned out to take, where that is less than was thought.
    pub(crate) revealed: Option<u64>,
}

impl Windows {
    fn subject(self, options: &Options) -> Subject<'static> {
        Subject {
            window: self.asked,
            listed_window: self.listed,
            given_window: self.revealed.or(options.window),
            ..Subject::default()
        }
    }
}

/// What to send upstream.
#[derive(Default)]
pub(crate) struct Prepared {
    /// The edited body. Without one, the client's own goes.
    pub(crate) body: Option<Vec<u8>>,
    /// Absent if the request could not be followed at all.
    pub(crate) exchange: Option<Exchange>,
    /// What went wrong on our side. The request goes through all the same.
    pub(crate) fault: Option<anyhow::Error>,
    /// If set, nothing goes upstream. The client is told that its thread is gone, and sends the
    /// whole history, which can be handed off.
    pub(crate) needs_replay: bool,
}

impl Prepared {
    pub(crate) fn unchanged(fault: anyhow::Error) -> Self {
        Self { fault: Some(fault.context("a request went through unchanged")), ..Self::default() }
    }
}

/// A request that waits for its reply.
pub(crate) struct Exchange {
    pub(crate) report: RequestReport,
    pending: PendingReply,
    pool: Arc<Pool>,
}

/// Where a conversation stands with a request. In [`Mode::Observe`], what would have been.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RequestReport {
    pub(crate) conversation: String,
    /// The size of the request as it goes upstream.
    pub(crate) tokens: u64,
    pub(crate) window: Window,
    /// The tokens that handoffs have taken out of this request.
    pub(crate) saved: u64,
    /// Whether this request got a new brief.
    pub(crate) briefed: bool,
    /// The sizes before and after a handoff that this request caused.
    pub(crate) handoff: Option<(u64, u64)>,
    /// For the user, once in a conversation.
    pub(crate) warning: Option<String>,
    /// For the user: what the prompts of this request did to their rules.
    pub(crate) notices: Vec<Notice>,
}

/// What a reply says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub usage: Option<Usage>,
    pub id: Option<String>,
    /// The signature of its first reasoning block.
    pub signature: Option<String>,
}

/// Follows conversations for any number of threads.
pub struct Gateway {
    options: Options,
    pools: Pools,
    fallback: Fallback,
    /// Threads queue here, because SQLite would have them sleep and try again.
    writing: Mutex<()>,
}

impl Gateway {
    /// Conversations for which no project is named are listed in that of `folder`, but get none
    /// of its rules.
    pub fn open(environment: Environment, folder: &Path, options: Options) -> Result<Self> {
        let pools = Pools::open(environment, folder, options.project.as_deref())?;
        Ok(Self { options, pools, fallback: Fallback::default(), writing: Mutex::default() })
    }

    pub(crate) fn mode(&self) -> Mode {
        self.options.mode
    }

    /// Decides what goes upstream. Only a project that does not exist stops a request.
    pub(crate) fn prepare(&self, call: &Call) -> Result<Prepared, UnknownProject> {
        let pool = match self.pools.get(call.project) {
            Ok(pool) => pool,
            Err(error) => {
                return error.downcast().map_or_else(|fault| Ok(Prepared::unchanged(fault)), Err);
            }
        };
        let request = match Request::parse(call.dialect, call.body) {
            Ok(request) => request,
            Err(fault) => return Ok(Prepared::unchanged(fault)),
        };
        let trail = Trail::new(&request, pool.rules_of(), call.name, self.options.mode);
        let step = catch_unwind(AssertUnwindSafe(|| self.step(call, &pool, &request, &trail)));
        let prepared = step.unwrap_or_else(|_| Err(anyhow!("throughline has a bug")));
        Ok(prepared.unwrap_or_else(|fault| self.fall_back(&request, &trail, fault)))
    }

    fn fall_back(&self, request: &Request, trail: &Trail, fault: anyhow::Error) -> Prepared {
        let last_good = match self.options.mode {
            Mode::Edit => self.fallback.recall(trail),
            Mode::Observe => None,
        };
        match last_good.and_then(|edits| edits.apply(request).ok()?) {
            Some(body) => Prepared {
                body: Some(body),
                fault: Some(fault.context("a request went through with its last good edits")),
                ..Prepared::default()
            },
            None => Prepared::unchanged(fault),
        }
    }

    fn step(
        &self,
        call: &Call,
        pool: &Arc<Pool>,
        request: &Request,
        trail: &Trail,
    ) -> Result<Prepared> {
        pool.with_project(|project| {
            let mut step = Step::begin(project, &self.options, call, request, trail)?;
            self.fallback.remember(trail, step.found_at(), &step.edits());
            step.read(pool.rules_of().is_some())?;
            if self.options.mode == Mode::Edit && step.needs_replay()? {
                return Ok(Prepared { needs_replay: true, ..Prepared::default() });
            }
            let fault = step.pass_gate().context("a handoff was due and could not be made").err();
            let body = match self.options.mode {
                Mode::Edit => step.edits().apply(request)?,
                Mode::Observe => None,
            };
            let (report, pending) = {
                let _turn = lock(&self.writing);
                step.commit()?
            };
            self.fallback.remember(trail, trail.length(), &step.edits());
            let fault = match Background::new(project) {
                Some(judge) if project.environment.attended => fault.or(judge.start().err()),
                _ => fault,
            };
            let exchange = Exchange { report, pending, pool: Arc::clone(pool) };
            Ok(Prepared { body, exchange: Some(exchange), fault, needs_replay: false })
        })
    }

    /// The body with the edits that its history has had, to count its tokens. Nothing is recorded.
    pub(crate) fn preview(&self, call: &Call) -> Result<Option<Vec<u8>>> {
        if self.options.mode == Mode::Observe {
            return Ok(None);
        }
        let (pool, request) =
            (self.pools.get(call.project)?, Request::parse(call.dialect, call.body)?);
        let trail = Trail::new(&request, pool.rules_of(), call.name, self.options.mode);
        let state =
            pool.with_project(|project| project.store.read(|| trail.latest(project, &request)))?;
        state.edits.after(state.held).apply(&request)
    }

    /// Whether the window of every model has been given.
    pub(crate) fn knows_windows(&self) -> bool {
        self.options.window.is_some()
    }

    /// Records the reply to a request. Call it before the client can send its next one.
    pub(crate) fn settle(&self, exchange: &Exchange, reply: &Reply) -> Result<()> {
        let settled = exchange.pool.with_project(|project| {
            let _turn = lock(&self.writing);
            exchange.pending.settle(project, &self.options, reply)
        });
        settled.context("the usage of a reply was not recorded")
    }

    /// The text that a reference in a handoff stands for.
    pub(crate) fn expand(&self, reference: &str) -> Result<String> {
        self.pools.get(None)?.with_project(|project| Handoffs::new(project).expand(reference))
    }

    /// The passages that the handoffs of a project dropped and that best match `query`.
    pub(crate) fn search(&self, project: Option<&str>, query: &str) -> Result<String> {
        let search = |project: &_| Ok(context::search(project, query, USUAL_HITS)?.to_string());
        self.pools.get(project)?.with_project(search)
    }

    /// Removes what has not been used for longer than the settings keep output.
    pub(crate) fn prune(&self) -> Result<()> {
        self.pools.get(None)?.with_project(state::prune)
    }
}
