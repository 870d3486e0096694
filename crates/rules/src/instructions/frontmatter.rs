//! The globs in a file's frontmatter.
//!
//! Cursor writes `globs: *.ts,*.tsx`, which is not YAML, so the few keys that matter are read by line.

const GLOB_KEYS: &[&str] = &["paths", "globs", "applyTo"];

#[derive(Default)]
pub(super) struct Frontmatter {
    /// Those that begin with `!` leave files out.
    pub(super) globs: Vec<String>,
    pub(super) applies_always: bool,
    pub(super) has_description: bool,
    pub(super) body_start: usize,
}

pub(super) fn read(markdown: &str) -> Frontmatter {
    let Some((lines, body_start)) = split(markdown) else { return Frontmatter::default() };
    let mut front = Frontmatter { body_start, ..Frontmatter::default() };
    let mut key = "";
    for line in lines {
        let value = match entry(line) {
            Some((name, value)) => {
                key = name;
                value
            }
            None => line.trim_start().trim_start_matches("- "),
        };
        let value = without_comment(value);
        if key.eq_ignore_ascii_case("alwaysApply") && value.eq_ignore_ascii_case("true") {
            return Frontmatter { applies_always: true, body_start, ..Frontmatter::default() };
        }
        front.has_description |= key == "description" && value.contains(char::is_alphabetic);
        if GLOB_KEYS.iter().any(|name| key.eq_ignore_ascii_case(name)) {
            front.globs.extend(list(value).map(str::to_owned));
        }
    }
    front
}

fn split(markdown: &str) -> Option<(Vec<&str>, usize)> {
    let fenced = markdown.trim_start();
    let mut end = markdown.len() - fenced.len();
    let mut lines = fenced.split_inclusive('\n');
    end += lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut inside = Vec::new();
    for line in lines {
        end += line.len();
        if line.trim_end() == "---" {
            // Without a key, the dashes are two rules drawn across the page.
            return inside
                .iter()
                .copied()
                .any(|line| entry(line).is_some())
                .then_some((inside, end));
        }
        inside.push(line);
    }
    None
}

/// `key: value` at the start of a line.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    is_key.then_some((key, value))
}

fn without_comment(value: &str) -> &str {
    let value = value.trim();
    if value.starts_with('#') { "" } else { value.split(" #").next().unwrap_or(value).trim_end() }
}

/// The globs of `a, b`, `"a, b"` or `["a", "b"]`. A comma inside braces belongs to its glob.
fn list(value: &str) -> impl Iterator<Item = &str> {
    let unpaired = value.matches('[').count() != value.matches(']').count();
    let is_bracketed = unpaired || (value.starts_with('[') && value.ends_with(']'));
    let value = if is_bracketed { value.strip_prefix('[').unwrap_or(value) } else { value };
    let value = if is_bracketed { value.strip_suffix(']').unwrap_or(value) } else { value };
    let mut depth = 0_usize;
    let separates = move |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    let globs = value
        .split(separates)
        .map(|glob| glob.trim_matches([' ', '\t', '"', '\'', '“', '”', '‘', '’']));
    globs.filter(|glob| !matches!(*glob, "" | "null" | "~" | "|" | ">" | ">-"))
}
