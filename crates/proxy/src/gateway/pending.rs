//! Adding a reply's usage to the snapshot of its request.

use anyhow::Result;
use throughline_base::Digest;
use throughline_context::{Fill, Usage};
use throughline_engine::Project;
use throughline_engine::context::{Meter, PROXY_HOST, Subject};

use super::trail::{Snapshot, joined};
use super::{Options, Reply, Windows};

/// All that must be kept of a request while its reply is under way.
pub(super) struct PendingReply {
    pub key: Digest,
    pub snapshot: Snapshot,
    pub model: Option<String>,
    pub windows: Windows,
    /// The tokens that handoffs would have saved, had they been made.
    pub unmade: u64,
    /// Whether it began a conversation.
    pub opens: bool,
    /// The scope in which a later request may name the reply by its id.
    pub stored_in: Option<Digest>,
    /// The key of the provider's conversation that it belongs to.
    pub stored_conversation: Option<Digest>,
}

impl PendingReply {
    pub(super) fn settle(&self, project: &Project, options: &Options, reply: &Reply) -> Result<()> {
        let (store, now) = (&project.store, project.now());
        let mut snapshot = self.snapshot.clone();
        let expected =
            Usage { input: snapshot.size.expected.saturating_add(self.unmade), output: 0 };
        let usage = reply.usage.unwrap_or(expected);
        snapshot.size.reported =
            Some(Usage { input: usage.input.saturating_sub(self.unmade), ..usage });

        // Another conversation may open in the same words, get another brief and take over the snapshot.
        // Reasoning is bound to the brief that it saw, so its signature leads back to this one.
        let signed = match &reply.signature {
            Some(signature) if self.opens => Some(joined(self.key, signature)),
            _ => None,
        };
        let stored = self.stored_in.zip(reply.id.as_ref()).map(|(scope, id)| joined(scope, id));
        let subject = Subject {
            id: &self.snapshot.conversation,
            host: PROXY_HOST,
            model: self.model.as_deref(),
            ..self.windows.subject(options)
        };
        store.write(|| {
            let current = store.proxy_record::<Snapshot>(self.key.into())?;
            if let Some(current) =
                current.filter(|current| current.conversation == snapshot.conversation)
            {
                let settled = Snapshot { continued: current.continued, ..snapshot.clone() };
                store.set_proxy_record(self.key.into(), &settled, now)?;
            }
            let thread = snapshot.thread.as_ref().map(|end| end.key());
            for key in [signed, stored, self.stored_conversation, thread].into_iter().flatten() {
                store.set_proxy_record(
                    key.into(),
                    &Snapshot { continued: false, ..snapshot.clone() },
                    now,
                )?;
            }
            Meter::new(project)
                .record(&subject, &Fill { reported: Some(usage.total()), ..Fill::default() })
                .map(drop)
        })
    }
}
