//! Skimming a shell command for what it does. A miss costs a line of a handoff and decides nothing.

use crate::ToolKind;
use crate::data_file::DataFile;

static PROGRAMS: DataFile = DataFile::new(include_str!("../data/programs.txt"));

/// A command line, apart from the text of its here-documents.
pub(crate) struct Script<'a> {
    pub lines: Vec<&'a str>,
    pub documents: Vec<&'a str>,
    words: Vec<String>,
}

impl<'a> Script<'a> {
    pub(crate) fn new(command: &'a str) -> Self {
        let (mut lines, mut documents, mut rest) = (Vec::new(), Vec::new(), command.lines());
        while let Some(line) = rest.next() {
            if line.trim().is_empty() || line.trim_start().starts_with('#') {
                continue;
            }
            lines.push(line);
            let opened = line.split_once("<<").and_then(|(_, rest)| rest.split_whitespace().next());
            if let Some(end) = opened.filter(|word| !word.starts_with('<')) {
                let end = end.trim_matches(['-', '\'', '"']);
                documents.extend(rest.by_ref().take_while(|line| line.trim() != end));
            }
        }
        let mut words = Vec::new();
        for word in shlex::Shlex::new(&lines.join(" ; ")) {
            match word.strip_suffix(';') {
                Some(last) if !last.is_empty() => words.extend([last.to_owned(), ";".to_owned()]),
                _ => words.push(word),
            }
        }
        Self { lines, documents, words }
    }

    /// The words of each simple command.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &[String]> {
        let commands = self.words.split(|word| matches!(word.as_str(), "&&" | "||" | "|" | ";"));
        commands.filter(|words| !words.is_empty())
    }

    /// The kind of tool that the script stands in for, if all that it does is look or wait.
    pub(crate) fn kind(&self) -> ToolKind {
        let mut kind = None;
        for words in self.commands() {
            let is_program = |names: &str| names.split(' ').any(|name| name == words[0]);
            let role = PROGRAMS.pairs().find(|(_, names)| is_program(names)).map(|(role, _)| role);
            let writes = words.iter().any(|word| word.starts_with('>'))
                || words[0] == "sed" && edits_in_place(words);
            kind = match role {
                _ if writes => return ToolKind::Shell,
                None => return ToolKind::Shell,
                Some("read") => kind.or(Some(ToolKind::Read)),
                Some("search") => kind.or(Some(ToolKind::Search)),
                Some("list") => kind.or(Some(ToolKind::List)),
                Some("wait") => kind.or(Some(ToolKind::Wait)),
                Some(_) => kind,
            };
        }
        kind.unwrap_or(ToolKind::Shell)
    }
}

pub(crate) fn edits_in_place(words: &[String]) -> bool {
    words.iter().any(|word| word.starts_with("-i") || word == "--in-place")
}
