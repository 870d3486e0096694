use anyhow::{Result, anyhow};
use serde_json::json;
use throughline_base::Hint;
use throughline_base::text::{counted, quoted};
use throughline_engine::state::{Forgetting, Sought};
use throughline_rules::Turn;

use crate::commands::open_project;
use crate::terminal::{confirm, hint, note, print_json};

const PROMPTS_SHOWN: usize = 10;
const QUOTE_BYTES: usize = 100;

/// Erase a stored prompt or conversation for good, with the rules that only it stated
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Some words of the prompt, or with --conversation a conversation's id
    #[arg(required_unless_present = "last", conflicts_with = "last")]
    words: Vec<String>,
    /// The latest prompt in this project
    #[arg(long)]
    last: bool,
    /// The whole conversation that the prompt is in
    #[arg(long)]
    conversation: bool,
    /// Every match, if there are several
    #[arg(long)]
    all: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Show what would be erased, and erase nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (project, words) = (open_project()?, args.words.join(" "));
    let sought = if args.last { Sought::Latest } else { Sought::Words(&words) };
    let (forgetting, noun) = if args.conversation {
        (Forgetting::of_conversations(&project, sought)?, "conversation")
    } else {
        (Forgetting::of_prompts(&project, sought)?, "prompt")
    };
    if !args.json {
        show(&forgetting);
    }
    let matches =
        if args.conversation { forgetting.conversations.len() } else { forgetting.prompts.len() };
    let what = counted(matches, noun);
    if matches > 1 && !args.all && !args.dry_run {
        return Err(anyhow!("{what} match").hint("give more words, or --all"));
    }
    let is_erased = !args.dry_run && confirm(&format!("erase {what} for good?"), args.yes)?;
    if is_erased {
        forgetting.apply(&project)?;
        note(format_args!("erased {what}"));
        hint("the host's own transcript, and any export, still hold the words");
    } else {
        note("nothing was changed");
    }
    if args.json {
        let prompt = |it: &Turn| json!({ "session": it.session, "at": it.at, "text": it.text });
        let rules = forgetting.rules.iter().map(|it| json!({ "id": it.id, "text": it.text }));
        print_json(&json!({
            "erased": is_erased,
            "conversations": forgetting.conversations,
            "prompts": forgetting.prompts.iter().map(prompt).collect::<Vec<_>>(),
            "rules": rules.collect::<Vec<_>>(),
        }))?;
    }
    Ok(())
}

fn show(forgetting: &Forgetting) {
    let quote = |text: &str| quoted(text, QUOTE_BYTES);
    for id in &forgetting.conversations {
        note(format_args!("conversation {id}"));
    }
    for prompt in forgetting.prompts.iter().take(PROMPTS_SHOWN) {
        note(format_args!("{} {}", prompt.at.strftime("%Y-%m-%d"), quote(&prompt.text)));
    }
    if let Some(more @ 1..) = forgetting.prompts.len().checked_sub(PROMPTS_SHOWN) {
        note(format_args!("and {more} more"));
    }
    for rule in &forgetting.rules {
        note(format_args!("with rule {} {}", rule.id, quote(&rule.text)));
    }
}
