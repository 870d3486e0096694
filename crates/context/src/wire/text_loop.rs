//! Loops without tool calling: the reply holds a fenced command, and its output comes back in the
//! user's role. That output is not the user's.

use serde_json::json;
use throughline_base::text::head;

use crate::data_file::DataFile;
use crate::{Block, Message, Role, ToolCall, ToolResult};

static OBSERVATIONS: DataFile = DataFile::new(include_str!("../../data/observations.txt"));
static REJECTIONS: DataFile = DataFile::new(include_str!("../../data/rejections.txt"));
const FENCES: [&str; 4] = ["```bash\n", "```sh\n", "```shell\n", "```mswea_bash_command\n"];
/// With fewer commands than this, a conversation could as well be a person asking for them.
const LEAST_COMMANDS: usize = 4;

/// Recasts written commands as calls, and the messages that answer them as results.
pub(super) fn recognise(messages: &mut [Message]) {
    let answers: Vec<usize> = (1..messages.len())
        .filter(|&at| {
            messages[at - 1].role == Role::Assistant && lone_prompt(&messages[at]).is_some()
        })
        .collect();
    let marked = |message: &Message| lone_prompt(message).is_some_and(is_marked);
    let commanded = answers.iter().filter(|&&at| command(&messages[at - 1]).is_some()).count();
    // A loop that marks its output leaves any other message to a person. One that does not is
    // known by nearly every reply being a command.
    let unmarked_loop = commanded >= LEAST_COMMANDS
        && commanded * 10 >= answers.len() * 9
        && answers.iter().filter(|&&at| marked(&messages[at])).count() * 2 < commanded
        && messages.iter().all(|message| message.calls().next().is_none());

    for at in answers {
        let written = command(&messages[at - 1]);
        if !(marked(&messages[at]) || unmarked_loop && written.is_some()) {
            continue;
        }
        if let Some(blocks) = written {
            messages[at - 1].blocks.pop();
            messages[at - 1].blocks.extend(blocks);
        }
        for block in &mut messages[at].blocks {
            if let Block::Prompt { text, .. } = block {
                let mut result = ToolResult::from_output(String::new(), std::mem::take(text));
                result.failed |= REJECTIONS.opens(&opening(&result.text));
                *block = Block::Result(result);
            }
        }
    }
}

/// The text of a user message that carries no tool result.
fn lone_prompt(message: &Message) -> Option<&str> {
    let (text, _) = message.prompts().next()?;
    message.results().next().is_none().then_some(text)
}

fn is_marked(text: &str) -> bool {
    OBSERVATIONS.opens(&opening(text)) || REJECTIONS.opens(&opening(text))
}

fn opening(text: &str) -> String {
    head(text, 48).to_ascii_lowercase()
}

/// A reply's last block, split into its words and the command that they end with.
fn command(reply: &Message) -> Option<[Block; 2]> {
    let Block::Text(text) = reply.blocks.last()? else { return None };
    let (words, rest) = FENCES.iter().find_map(|fence| text.rsplit_once(fence))?;
    let (command, after) = rest.rsplit_once("```")?;
    let input = json!({ "command": command.trim_end() });
    Some([
        Block::Text(format!("{words}{after}").trim().to_owned()),
        Block::Call(ToolCall { id: String::new(), name: "bash".to_owned(), input }),
    ])
}
