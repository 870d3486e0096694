//! Runs the `console` examples of the README and the manual, each page in a sandbox of its own.
//!
//! A line that starts with `$ ` is a shell command, and the lines after it must stand in its output,
//! in order. `...` stands for any text.

use std::path::{Path, PathBuf};

use crate::sandbox::{Finish, Sandbox};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn pages() -> impl Iterator<Item = PathBuf> {
    let manual =
        fs_err::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let top =
        ["README.md", "ARCHITECTURE.md", "CONTRIBUTING.md"].map(|name| Path::new(ROOT).join(name));
    manual.chain(top).filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_example_prints_what_the_page_shows() {
    let mut examples = 0;
    for path in pages() {
        let sandbox = Sandbox::new();
        std::os::unix::fs::symlink(
            Path::new(ROOT).join("examples"),
            sandbox.project.join("examples"),
        )
        .unwrap();
        let page = fs_err::read_to_string(&path).unwrap();
        let session: String = blocks(&page, "console").flat_map(|block| ["\n", block]).collect();
        for example in session.replace("\\\n", "").split("\n$ ").skip(1) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let script = format!("exec 2>&1; {command}");
            let outcome = sandbox
                .program("sh")
                .args(["-c", &script])
                .env("THROUGHLINE_NOW", "2026-04-01T09:00:00Z")
                .finish();
            let mut rest = outcome.stdout.as_str();
            for piece in shown.lines().flat_map(|line| line.split("...")).map(str::trim) {
                let found = rest.split_once(piece);
                rest = found
                    .unwrap_or_else(|| {
                        panic!("{path:?}: `{command}` lacks {piece:?} in\n{}", outcome.stdout)
                    })
                    .1;
            }
            assert!(
                outcome.code == Some(0) || !shown.trim().is_empty(),
                "{path:?}: `{command}`: {outcome:?}"
            );
            examples += 1;
        }
    }
    assert!(examples > 0);
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
        heading.trim().to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
    };
    page.lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| anchor(line.trim_start_matches('#')))
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    for path in pages() {
        let page = fs_err::read_to_string(&path).unwrap();
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor =
                || anchors(&fs_err::read_to_string(&target).unwrap()).contains(&anchor.into());
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{path:?} links to {link}"
            );
        }
    }
}
