//! Edits to several files, worked out in full before any is written.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::{Hint, files};

use super::{Addition, Part, Site, locate};
use crate::Host;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What `init` has done. It holds none of the user's own settings, which may include secrets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipts {
    files: BTreeMap<PathBuf, FileReceipt>,
    /// The folders that were created.
    folders: BTreeSet<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct FileReceipt {
    host: Host,
    /// The project, for a file that no other uses.
    root: Option<PathBuf>,
    existed: bool,
    /// The JSON containers that were there already, though empty.
    kept: BTreeSet<String>,
    additions: Vec<Addition>,
}

/// How much of a host's connection goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    /// What only this project uses, because others stay connected.
    Local,
    All,
}

#[derive(Debug, Serialize)]
pub struct SettingsChange {
    pub host: Host,
    pub path: PathBuf,
    #[serde(rename = "change")]
    pub kind: SettingsChangeKind,
    pub purpose: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SettingsChangeKind {
    Create,
    Edit,
    Delete,
}

pub struct SettingsDraft {
    receipts: Receipts,
    files: BTreeMap<PathBuf, File>,
}

struct File {
    host: Host,
    purpose: String,
    /// As it is on disk, with any byte order mark.
    before: Option<String>,
    text: String,
    delete_if_empty: bool,
}

impl SettingsDraft {
    pub fn new(receipts: Receipts) -> Self {
        Self { receipts, files: BTreeMap::new() }
    }

    /// Adds what is missing and updates what is out of date.
    pub fn connect(&mut self, host: Host, site: &Site) -> Result<()> {
        for part in host.adapter().parts(site)? {
            let path = part.path.clone();
            let root = match &site.project {
                Some(project) if part.is_local => Some(project.root.clone()),
                _ => None,
            };
            self.add(host, root, part).map_err(|error| locate(error, &path))?;
        }
        Ok(())
    }

    /// Adds the hooks that a team commits. Their receipts are of no use, since anyone may edit them.
    pub fn share(&mut self, host: Host, worktree: &Path) -> Result<()> {
        let part = host.adapter().team_part(worktree)?;
        let part = part
            .with_context(|| format!("{} has no set-up that a team can commit", host.title()))
            .hint("each teammate runs `throughline init` for it")?;
        let path = part.path.clone();
        self.add(host, None, part).map_err(|error| locate(error, &path))
    }

    pub fn unshare(&mut self, host: Host, worktree: &Path) -> Result<()> {
        let Some(part) = host.adapter().team_part(worktree)? else { return Ok(()) };
        if self.holds_any(host, &part.path, &part.additions)? {
            let file = open(&mut self.files, host, &part.path)?;
            file.delete_if_empty = true;
            for addition in part.additions.iter().rev() {
                addition.remove(&mut file.text, &BTreeSet::new())?;
            }
        }
        Ok(())
    }

    fn add(&mut self, host: Host, root: Option<PathBuf>, part: Part) -> Result<()> {
        let file = open(&mut self.files, host, &part.path)?;
        file.purpose = part.purpose;
        let receipt = self.receipts.files.entry(part.path.clone()).or_insert_with(|| FileReceipt {
            host,
            root,
            existed: file.before.is_some(),
            kept: BTreeSet::new(),
            additions: Vec::new(),
        });
        let older = std::mem::take(&mut receipt.additions);
        for stale in older.iter().filter(|old| !part.additions.iter().any(|new| new.updates(old))) {
            stale.remove(&mut file.text, &receipt.kept)?;
        }
        for addition in part.additions {
            receipt.kept.extend(addition.empty_containers(&file.text)?);
            let before = file.text.clone();
            addition.add(&mut file.text)?;
            if !addition.may_be_the_users() || file.text != before || older.contains(&addition) {
                receipt.additions.push(addition);
            }
        }
        let missing = part.path.ancestors().skip(1).take_while(|folder| !folder.exists());
        self.receipts.folders.extend(missing.map(Path::to_owned));
        Ok(())
    }

    /// Takes out what the receipts list, and whatever else is recognisably ours: the receipts may
    /// have been lost, or the project moved.
    pub fn disconnect(&mut self, host: Host, mut site: Site, removal: Removal) -> Result<()> {
        let root = site.project.as_ref().map(|project| &project.root);
        let goes = |receipt: &FileReceipt| {
            receipt.host == host
                && (removal == Removal::All || (root.is_some() && receipt.root.as_ref() == root))
        };
        let mut removed: BTreeMap<_, _> =
            self.receipts.files.extract_if(.., |_, receipt| goes(receipt)).collect();
        let mut parts = host.adapter().parts(&site)?;
        match removal {
            Removal::Local => parts.retain(|part| part.is_local),
            Removal::All => {
                site.project = None;
                parts.extend(host.adapter().parts(&site)?);
            }
        }
        for part in parts {
            let is_ours = part.is_local && self.holds_only(host, &part)?;
            let (certain, doubtful): (Vec<_>, _) =
                part.additions.into_iter().partition(|addition| !addition.may_be_the_users());
            match removed.entry(part.path) {
                Entry::Occupied(entry) => entry.into_mut().additions.extend(certain),
                Entry::Vacant(entry)
                    if is_ours || self.holds_any(host, entry.key(), &certain)? =>
                {
                    let (additions, kept) = ([certain, doubtful].concat(), BTreeSet::new());
                    entry.insert(FileReceipt { host, root: None, existed: false, kept, additions });
                }
                Entry::Vacant(_) => {}
            }
        }
        for (path, receipt) in removed {
            let file = open(&mut self.files, host, &path)?;
            file.delete_if_empty = !receipt.existed || file.before.is_none();
            for addition in receipt.additions.iter().rev() {
                addition.remove(&mut file.text, &receipt.kept).map_err(|it| locate(it, &path))?;
                file.delete_if_empty |= matches!(addition, Addition::File { .. });
            }
        }
        host.adapter().after_removal(&site.home, self)
    }

    /// Whether a file is, byte for byte, the one that a part would create.
    fn holds_only(&mut self, host: Host, part: &Part) -> Result<bool> {
        let mut created = String::new();
        part.additions.iter().try_for_each(|addition| addition.add(&mut created))?;
        Ok(open(&mut self.files, host, &part.path)?.text == created)
    }

    fn holds_any(&mut self, host: Host, path: &Path, additions: &[Addition]) -> Result<bool> {
        let file = open(&mut self.files, host, path)?;
        let mut without = file.text.clone();
        for addition in additions {
            addition.remove(&mut without, &BTreeSet::new()).map_err(|it| locate(it, path))?;
        }
        Ok(without != file.text)
    }

    /// The text of a file as it will be, for a host to edit further.
    pub(crate) fn text(&mut self, host: Host, path: &Path) -> Result<&mut String> {
        Ok(&mut open(&mut self.files, host, path)?.text)
    }

    pub fn changes(&self) -> Vec<SettingsChange> {
        let changes = self.files.iter().filter_map(|(path, file)| {
            let kind = file.change()?;
            Some(SettingsChange {
                host: file.host,
                path: path.clone(),
                kind,
                purpose: file.purpose.clone(),
            })
        });
        let mut changes: Vec<_> = changes.collect();
        changes.sort_by_key(|change| change.host);
        changes
    }

    /// The receipts as they will be once the draft is applied.
    pub fn receipts(&self) -> Receipts {
        let mut receipts = self.receipts.clone();
        receipts.folders.retain(|folder| self.needs(folder));
        receipts
    }

    /// Writes the files, or as far as possible none of them.
    pub fn apply(&self) -> Result<()> {
        let changed: Vec<_> = self.files.iter().filter(|(_, it)| it.change().is_some()).collect();
        for (path, file) in &changed {
            ensure!(read(path)? == file.before, "{} changed meanwhile; try again", path.display());
        }
        for (done, (path, file)) in changed.iter().enumerate() {
            write(path, file.after().as_deref()).inspect_err(|_| {
                for (path, file) in &changed[..done] {
                    // The first failure is the one to report.
                    let _ = write(path, file.before.as_deref());
                }
            })?;
        }
        for folder in self.receipts.folders.iter().rev().filter(|folder| !self.needs(folder)) {
            // One that others have since put files in stays.
            let _ = std::fs::remove_dir(folder);
        }
        Ok(())
    }

    fn needs(&self, folder: &Path) -> bool {
        self.receipts.files.keys().any(|path| path.starts_with(folder))
    }
}

impl File {
    fn after(&self) -> Option<String> {
        let is_marked = self.before.as_ref().is_some_and(|text| text.starts_with(BYTE_ORDER_MARK));
        let mark = if is_marked { BYTE_ORDER_MARK } else { "" };
        let is_absent = self.text.is_empty() && (self.delete_if_empty || self.before.is_none());
        (!is_absent).then(|| format!("{mark}{}", self.text))
    }

    fn change(&self) -> Option<SettingsChangeKind> {
        match (&self.before, &self.after()) {
            (before, after) if before == after => None,
            (None, _) => Some(SettingsChangeKind::Create),
            (_, None) => Some(SettingsChangeKind::Delete),
            _ => Some(SettingsChangeKind::Edit),
        }
    }
}

fn open<'a>(
    files: &'a mut BTreeMap<PathBuf, File>,
    host: Host,
    path: &Path,
) -> Result<&'a mut File> {
    Ok(match files.entry(path.to_owned()) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => {
            let before = read(path)?;
            let text = before.as_deref().unwrap_or_default();
            let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).to_owned();
            let purpose = "throughline's entries".to_owned();
            entry.insert(File { host, purpose, before, text, delete_if_empty: false })
        }
    })
}

/// The exact text, so that it can be written back. No host reads settings that are not UTF-8.
fn read(path: &Path) -> Result<Option<String>> {
    match fs_err::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => String::from_utf8(bytes?)
            .map(Some)
            .with_context(|| format!("{} is not UTF-8 text", path.display()))
            .hint("save it as UTF-8, which is what its host reads"),
    }
}

fn write(path: &Path, text: Option<&str>) -> Result<()> {
    match text {
        Some(text) => files::write_atomic(path, text),
        None => Ok(fs_err::remove_file(path)?),
    }
}
