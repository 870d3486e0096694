//! A host writes its transcript a moment late, so the messages it holds may be ahead of it.

use crate::{Block, Conversation, Message, Role};

/// More replies than this cannot be missing merely because the transcript lags.
const MOST_UNWRITTEN: usize = 16;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the transcript does not hold the messages that the host has")]
pub struct Diverged;

/// The replies that are both in the record and among the host's messages.
#[derive(Debug, Default)]
pub struct Overlap {
    /// Where each starts in the record, and how many of the host's messages there are from it on.
    replies: Vec<(usize, usize)>,
}

impl Overlap {
    /// The places in the record from which the host could keep its messages.
    pub fn cuts(&self) -> Vec<usize> {
        self.replies.iter().map(|&(cut, _)| cut).collect()
    }

    /// How many of its latest messages the host keeps for a cut.
    pub fn kept(&self, cut: usize) -> usize {
        self.replies.iter().find(|&&(start, _)| start == cut).map_or(0, |&(_, kept)| kept)
    }
}

impl Conversation {
    /// Appends whatever the end of `held` has and the record lacks.
    pub fn catch_up(&mut self, held: &[Message]) -> Result<Overlap, Diverged> {
        let (theirs, ours) = (reply_keys(held), reply_keys(&self.messages));
        let common = ours.iter().rev().take(MOST_UNWRITTEN).find_map(|our| {
            Some((our.start, theirs.iter().rposition(|their| their.is_same(our))?))
        });
        let unwritten = theirs.len() - common.map_or(0, |(_, index)| index + 1);
        if unwritten > MOST_UNWRITTEN || (common.is_none() && ours.len() > 1 && unwritten > 0) {
            return Err(Diverged);
        }
        let (known_from, new_from) =
            common.map_or((0, 0), |(our, index)| (our, theirs[index].start));
        let next_reply = theirs.get(theirs.len() - unwritten).map_or(held.len(), |key| key.start);

        // The step that both have may be only partly written. Those after it are wholly new.
        let known: Vec<&Block> =
            self.messages[known_from..].iter().flat_map(|m| &m.blocks).collect();
        let mut missing = held[new_from..next_reply].to_vec();
        for message in &mut missing {
            message.blocks.retain(|block| !known.iter().any(|known| repeats(block, known)));
        }
        for message in missing.into_iter().filter(|message| !message.blocks.is_empty()) {
            match message.role {
                Role::Assistant => self.messages[known_from].blocks.extend(message.blocks),
                _ => self.messages.push(message),
            }
        }
        self.messages.extend_from_slice(&held[next_reply..]);
        Ok(self.overlap(held))
    }

    fn overlap(&self, held: &[Message]) -> Overlap {
        let ours = reply_keys(&self.messages);
        let mut earlier = ours.iter().rev();
        let replies = reply_keys(held).into_iter().rev().map_while(|their| {
            let our = earlier.find(|our| our.is_same(&their))?;
            Some((our.start, held.len() - their.start))
        });
        Overlap { replies: replies.collect() }
    }
}

/// What identifies a reply in both lists, which share no message ids.
struct ReplyKey<'a> {
    start: usize,
    first_call: Option<&'a str>,
    words: Option<&'a str>,
    /// A result or the prompt just before it, which tells apart two replies that both say "Done."
    follows: Option<&'a str>,
}

impl ReplyKey<'_> {
    fn is_same(&self, other: &Self) -> bool {
        match self.first_call.zip(other.first_call) {
            Some((ours, theirs)) => ours == theirs,
            None => {
                let same_place = self.follows.zip(other.follows).is_none_or(|(a, b)| a == b);
                same_place && self.words.zip(other.words).is_some_and(|(a, b)| overlap(a, b))
            }
        }
    }
}

fn reply_keys(messages: &[Message]) -> Vec<ReplyKey<'_>> {
    let mut since = 0;
    let reply_keys = Conversation::replies(messages).map(|(start, reply)| {
        let before = &messages[std::mem::replace(&mut since, start)..start];
        let words =
            reply.iter().flat_map(|message| &message.blocks).find_map(|block| match block {
                Block::Text(text) => Some(text.trim()).filter(|text| !text.is_empty()),
                _ => None,
            });
        let result = before.iter().flat_map(Message::results).map(|result| &*result.call).min();
        // The host holds a slash command as its expansion.
        let prompt = before.iter().flat_map(Message::prompts).map(|(text, _)| text).last();
        let prompt = prompt.filter(|text| !text.starts_with('/'));
        ReplyKey {
            start,
            first_call: reply.iter().flat_map(Message::calls).map(|call| &*call.id).next(),
            words,
            follows: result.or(prompt),
        }
    });
    reply_keys.collect()
}

/// Whether the host's `block` adds nothing to `known`. Hosts join a message's texts.
fn repeats(block: &Block, known: &Block) -> bool {
    match (block, known) {
        (Block::Call(a), Block::Call(b)) => a.id == b.id,
        (Block::Result(a), Block::Result(b)) => a.call == b.call,
        (Block::Text(a), Block::Text(b)) => overlap(a.trim(), b.trim()),
        // A host does not show its reasoning.
        (Block::Reasoning(_), Block::Reasoning(_)) => true,
        // The record knows better whose a text in the user's role is.
        (
            Block::Prompt { text: a, .. } | Block::Note(a) | Block::Brief(a) | Block::Summary(a),
            Block::Prompt { text: b, .. } | Block::Note(b) | Block::Brief(b) | Block::Summary(b),
        ) => a.trim() == b.trim(),
        _ => block == known,
    }
}

fn overlap(a: &str, b: &str) -> bool {
    !a.is_empty() && !b.is_empty() && (a.starts_with(b) || b.starts_with(a))
}
