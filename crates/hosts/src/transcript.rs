//! Reading a host's stored history.
//!
//! A host implements [`Transcript::read`], which turns its records into [`Entry`] values.
//! Everything else is built on that.

pub mod lines;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use throughline_base::Origin;
pub use throughline_context::Fill;
use throughline_context::{Block, Conversation, Entry, FileChanges, Role, Session};

/// One conversation as a host stored it, in a file or a database. It is never written to.
pub trait Transcript {
    /// Gives each entry to `sink` in order, without holding the whole history in memory.
    fn read(&self, detail: Detail, sink: &mut dyn FnMut(Entry)) -> Result<()>;

    /// How full the context is now. A host that can tell from the end of its file does so.
    fn fill(&self) -> Result<Fill> {
        let mut fill = Fill::default();
        self.read(Detail::Full, &mut |entry| fill.record(entry))?;
        Ok(fill)
    }

    /// The original record, from before any compaction and without rewound turns.
    fn conversation(&self) -> Result<Conversation> {
        let mut conversation = Conversation::default();
        self.read(Detail::Full, &mut |entry| conversation.record(entry))?;
        Ok(conversation)
    }

    /// The files that subagents changed, if the host ties their records to this one.
    fn changed_by_subagents(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Gives each prompt to `sink`, once the work that followed it is known.
    fn prompts(&self, sink: &mut dyn FnMut(PastPrompt)) -> Result<()> {
        let mut session = Session::default();
        let (mut open, mut reply): (Option<PastPrompt>, _) = (None, String::new());
        self.read(Detail::Outline, &mut |entry| match entry {
            Entry::Session(changed) => session = changed,
            Entry::Message(message) => {
                let mut prompts = message.prompts();
                if let Some((first, origin)) = prompts.next() {
                    let text = prompts.fold(first.to_owned(), |all, (text, _)| all + "\n\n" + text);
                    let (id, at, session) = (message.id.clone(), message.at, session.clone());
                    let next = PastPrompt {
                        id,
                        at,
                        session,
                        origin,
                        text,
                        paths: Vec::new(),
                        preceding: std::mem::take(&mut reply),
                    };
                    open.replace(next).into_iter().for_each(&mut *sink);
                }
                for block in &message.blocks {
                    if let (Role::Assistant, Block::Text(text)) = (message.role, block) {
                        reply.clone_from(text);
                    }
                }
                if let Some(prompt) = &mut open {
                    message
                        .calls()
                        .flat_map(|call| call.paths())
                        .for_each(|path| prompt.touch(path));
                }
            }
            _ => {}
        })?;
        open.into_iter().for_each(sink);
        Ok(())
    }
}

/// The files that these transcripts show as changed. One that cannot be read costs only its lines.
pub(crate) fn changed_in(transcripts: impl IntoIterator<Item = impl Transcript>) -> Vec<String> {
    let mut changes = FileChanges::default();
    for transcript in transcripts {
        let _ = transcript.read(Detail::Outline, &mut |entry| changes.follow(entry));
    }
    changes.into_paths()
}

/// How much of each message the reader needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Prompts, calls, usage, and results with their text only if they failed. A host may give more.
    Outline,
    Full,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PastPrompt {
    pub id: Option<String>,
    pub at: Option<Timestamp>,
    pub session: Session,
    pub origin: Origin,
    pub text: String,
    /// The files that the agent read or changed before the next prompt, as it named them.
    pub paths: Vec<PathBuf>,
    /// The last thing that the agent said before it.
    pub preceding: String,
}

impl PastPrompt {
    /// Enough to tell what a prompt was about, however long the agent then worked.
    const MAX_PATHS: usize = 64;

    fn touch(&mut self, path: &str) {
        if self.paths.len() < Self::MAX_PATHS && !self.paths.iter().any(|p| p == Path::new(path)) {
            self.paths.push(path.into());
        }
    }
}
