use anyhow::ensure;
use serde_json::Value;
use throughline_context::wire::Body;
use throughline_context::{Role, Usage, Verdict, handoff};
use throughline_engine::context;
use throughline_engine::context::{Handoffs, Meter, Source, Subject};

use crate::error::attempt;
use crate::{Result, Throughline};

/// Where a request stands against the gate. Counts are in tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gate {
    /// The size of the request.
    pub tokens: u64,
    /// The share of the window that it fills, from 0 to 1.
    pub occupancy: f64,
    /// Whether to hand off before sending it. Past the trigger this is still `false` while a large
    /// system prompt leaves a handoff nothing to win.
    pub handoff_due: bool,
}

/// A shortened history. Counts are estimates in tokens, the system prompt and tools included.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handoff {
    /// What replaces the request's `messages` or `input`, in the same dialect.
    pub messages: Vec<Value>,
    /// The size of the request before.
    pub tokens_before: u64,
    /// Its size with these messages.
    pub tokens_after: u64,
}

impl Throughline {
    /// Measures a request against the gate of a model whose window is `window` tokens.
    ///
    /// `request` is a request body or a message array, for Anthropic Messages, OpenAI Chat
    /// Completions or OpenAI Responses. `reported` is the input, cached or not, plus the output
    /// that the API reported for the last reply in it. Without that, all of it is estimated.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// let messages = json!([
    ///     { "role": "user", "content": "Fix the parser." },
    ///     { "role": "assistant", "content": "Which one?" },
    /// ]);
    /// let gate = throughline.gate(&messages, 200_000, Some(140_000))?;
    /// assert!(gate.occupancy == 0.7 && gate.handoff_due);
    /// assert!(!throughline.gate(&messages, 1_000_000, Some(140_000))?.handoff_due);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn gate(&self, request: &Value, window: u64, reported: Option<u64>) -> Result<Gate> {
        attempt(|| {
            let mut conversation = Body::new(request)?.conversation()?;
            let prefix = conversation.prefix();
            let last_reply =
                conversation.messages.iter_mut().rfind(|message| message.role == Role::Assistant);
            if let Some((reply, input)) = last_reply.zip(reported) {
                reply.usage = Some(Usage { input, output: 0 });
            }
            let subject = Subject { given_window: Some(checked(window)?), ..Subject::default() };
            let reading = Meter::new(&self.project).reading(&subject, &conversation.fill())?;
            let handed_over =
                handoff::predecessor(&conversation).map_or(0, |_| reading.gate.room(prefix));
            let verdict = reading.gate.decide(reading.tokens, prefix + handed_over);
            Ok(Gate {
                tokens: reading.tokens,
                occupancy: reading.occupancy(),
                handoff_due: verdict == Verdict::HandOff,
            })
        })
    }

    /// Shortens a request's history to the gate's target, with no model call.
    ///
    /// The result holds the user's words, the rules in force, the state of the work and the latest
    /// steps. Go on from it: the next handoff is built from the original steps, which are stored.
    /// A history that a handoff would not shorten comes back as it is.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// let mut messages = vec![json!({ "role": "user", "content": "Read all the logs." })];
    /// for day in 1..30 {
    ///     let text = format!("Day {day} was quiet. ").repeat(50);
    ///     messages.push(json!({ "role": "assistant", "content": text }));
    ///     messages.push(json!({ "role": "user", "content": "Go on." }));
    /// }
    /// let handoff = throughline.hand_off(&messages.into(), 10_000)?;
    /// assert!(handoff.tokens_before > 7_000 && handoff.tokens_after <= 3_000);
    /// assert!(handoff.messages[0].to_string().contains("Read all the logs."));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn hand_off(&self, request: &Value, window: u64) -> Result<Handoff> {
        attempt(|| {
            let source = Source::of_json(&request.to_string())?;
            let shortened = context::shorten(&self.project, &source, Some(checked(window)?))?;
            let (tokens_before, tokens_after) = (shortened.tokens_before, shortened.tokens_after);
            let messages = shortened.messages.iter().map(|message| message.get().parse());
            Ok(Handoff {
                messages: messages.collect::<serde_json::Result<_>>()?,
                tokens_before,
                tokens_after,
            })
        })
    }

    /// The passages of dropped text that best match `query`, each under its reference, as text for
    /// the model. Offer it as a tool.
    pub fn search(&self, query: &str) -> Result<String> {
        attempt(|| Ok(context::search(&self.project, query, context::USUAL_HITS)?.to_string()))
    }

    /// The dropped text that a reference in a handoff stands for. Offer it to the model as a tool.
    pub fn expand(&self, reference: &str) -> Result<String> {
        attempt(|| Handoffs::new(&self.project).expand(reference))
    }
}

fn checked(window: u64) -> anyhow::Result<u64> {
    ensure!(window > 0, "the window must be above 0 tokens");
    Ok(window)
}
