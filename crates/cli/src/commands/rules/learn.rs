use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use throughline_base::text::counted;
use throughline_engine::learn::{Learned, Material};
use throughline_engine::{Project, learn};

use crate::commands::open_project;
use crate::terminal::{hint, note, print_json, warn};

/// Read transcripts, chat logs and instruction files. Learning twice changes nothing
///
/// A chat log is JSON Lines or a JSON array of messages. Each has a `role`, its words in `content`,
/// `text` or `parts`, and may have an `id`, a `session`, and a time in `at`, `timestamp`,
/// `created_at` or `create_time`.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to read; `-` is standard input [default: this project's transcripts and instruction files]
    #[arg(value_name = "FILE|DIR|-")]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut materials: Vec<Material> = args.paths.into_iter().map(material).collect();
    if materials.is_empty() {
        materials.push(Material::Project);
    }
    let project = open_project()?;
    let learned = learn_with_progress(&project, materials)?;
    super::judge::offer_history(&project, false)?;
    if args.json { print_json(&learned) } else { Ok(()) }
}

pub(super) fn material(path: PathBuf) -> Material {
    if path.as_os_str() == "-" {
        Material::Stream("standard input".to_owned(), Box::new(std::io::stdin()))
    } else {
        Material::Path(path)
    }
}

/// Learns behind a progress bar, and tells the user what came of it.
pub(crate) fn learn_with_progress(project: &Project, materials: Vec<Material>) -> Result<Learned> {
    let style = ProgressStyle::with_template("learning {bar:30} {pos}/{len}")?;
    let bar =
        ProgressBar::no_length().with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    let learned = learn::learn(project, materials, &mut |done, total| {
        if total > 0 {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    })?;
    drop(bar);
    learned.skipped.iter().for_each(|reason| warn(format_args!("skipped {reason}")));
    learned.notices.iter().for_each(note);
    let (firm, tentative) = (counted(learned.firm, "new firm rule"), learned.tentative);
    let (turns, logs) = (counted(learned.turns, "new prompt"), counted(learned.logs, "log"));
    note(match (learned.logs, learned.firm + tentative) {
        (0, 0) => "found no conversation to learn from, and no new rule".to_owned(),
        (0, _) => format!("learned from instruction files: {firm}, {tentative} tentative"),
        _ => format!("learned {turns} from {logs}: {firm}, {tentative} tentative"),
    });
    if learned.tentative > 0 {
        hint("`throughline review` confirms or dismisses tentative rules");
    }
    Ok(learned)
}
