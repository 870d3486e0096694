//! What a file's path says: whether hosts read it, and which folder it governs.

/// Read in any folder, and govern that folder.
pub const FILE_NAMES: &[&str] = &[
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".cursorrules",
];

/// A host's own folder, how the path goes on inside it, and how it ends.
const HOST_FILES: &[(&str, &str, &str)] = &[
    (".claude", "rules/", ".md"),
    (".cursor", "rules", ".mdc"),
    (".cursor", "rules/", ".md"),
    (".github", "copilot-instructions.md", ".md"),
    (".github", "instructions/", ".instructions.md"),
];

/// Where to look for those: a host's own folder, a file that it may hold, and its folder of rules.
pub const HOST_PLACES: &[(&str, Option<&str>, &str)] = &[
    (".claude", Some("CLAUDE.md"), "rules"),
    (".cursor", None, "rules"),
    (".github", Some("copilot-instructions.md"), "instructions"),
];

/// Folders whose files speak for the folder above.
const HOST_FOLDERS: &[&str] = &[".claude", ".codex", ".cursor", ".gemini"];

/// Whether some host reads the file at `path`, from the root of the checkout, as instructions.
pub fn is_instruction_file(path: &str) -> bool {
    let parts = parts(path);
    parts.last().is_some_and(|name| FILE_NAMES.contains(name)) || host_file_depth(&parts).is_some()
}

/// Whether its tool loads it only when its frontmatter says for which files, or that it always applies.
pub(super) fn needs_frontmatter(path: &str) -> bool {
    let is_rule_file = path.ends_with(".mdc") || path.ends_with(".instructions.md");
    is_rule_file && host_file_depth(&parts(path)).is_some()
}

/// The file that takes the place of this one, where both exist.
pub fn shadowing_file(path: &str) -> Option<String> {
    let folder = path.strip_suffix("AGENTS.md").filter(|it| it.is_empty() || it.ends_with('/'))?;
    Some(format!("{folder}AGENTS.override.md"))
}

/// The folder that a file governs, from the root. It is empty for the whole project.
pub fn folder_of(path: &str) -> String {
    governed_folder(&parts(path)).join("/")
}

/// The globs from the root for a file at `path` that limits itself to `globs`.
pub(super) fn scope(path: &str, globs: &[String]) -> Vec<String> {
    let prefix: String =
        governed_folder(&parts(path)).iter().map(|part| escape(part) + "/").collect();
    let from_root = |glob: &str| {
        let anchored = glob.trim_start_matches("./").trim_start_matches('/');
        let below = if glob.ends_with('/') { "**" } else { "" };
        // As in .gitignore, a bare name matches at any depth.
        let depth = if glob.contains('/') { "" } else { "**/" };
        let prefix = if anchored.starts_with(&prefix) { "" } else { &prefix };
        format!("{prefix}{depth}{anchored}{below}")
    };
    let (left_out, named): (Vec<_>, Vec<_>) = globs.iter().partition(|glob| glob.starts_with('!'));
    let is_whole = named.is_empty() || named.iter().any(|it| matches!(&***it, "*" | "**" | "**/*"));
    let mut scope = match (is_whole, prefix.is_empty() && left_out.is_empty()) {
        (true, true) => Vec::new(),
        (true, false) => vec![format!("{prefix}**")],
        (false, _) => named.into_iter().map(|glob| from_root(glob)).collect(),
    };
    scope.extend(left_out.into_iter().map(|glob| format!("!{}", from_root(&glob[1..]))));
    scope
}

/// The path from the root of `target`, named in the file at `importer`, unless it leaves the checkout.
pub(super) fn resolve(importer: &str, target: &str) -> Option<String> {
    if target.starts_with(['/', '\\', '~']) || target.contains(':') {
        return None;
    }
    let mut resolved = parts(importer);
    resolved.pop();
    for part in parts(target) {
        if part == ".." {
            resolved.pop()?;
        } else {
            resolved.push(part);
        }
    }
    (!resolved.is_empty()).then(|| resolved.join("/"))
}

fn parts(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect()
}

fn governed_folder<'a>(parts: &'a [&'a str]) -> &'a [&'a str] {
    let depth = host_file_depth(parts)
        .or_else(|| parts.iter().position(|part| HOST_FOLDERS.contains(part)));
    &parts[..depth.unwrap_or(parts.len().saturating_sub(1))]
}

/// How many folders lie above the host's folder, if the path is one of [`HOST_FILES`].
fn host_file_depth(parts: &[&str]) -> Option<usize> {
    (0..parts.len()).find(|&depth| {
        HOST_FILES.iter().filter(|(folder, ..)| *folder == parts[depth]).any(|(_, start, end)| {
            let inside = parts[depth + 1..].join("/");
            inside.starts_with(start) && inside.ends_with(end)
        })
    })
}

/// A folder such as `[id]` is a name, not a pattern.
fn escape(name: &str) -> String {
    name.chars()
        .flat_map(|c| "*?[]{}!".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
