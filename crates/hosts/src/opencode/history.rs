//! OpenCode's history: rows in one SQLite database, or the output of `opencode export`.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Row};
use serde::Deserialize;
use serde_json::Value;
use throughline_base::lines::limit_lines;
use throughline_base::{files, json};
use throughline_context::{Entry, Session};

use super::message::{SessionInfo, WithParts};
use crate::transcript::{Detail, Transcript, changed_in};
use crate::{Host, Stored};

const PATIENCE: Duration = Duration::from_millis(500);

struct Rows {
    database: PathBuf,
    session: String,
}

struct Export {
    path: PathBuf,
}

pub(super) fn session(database: &Path, session: String) -> Stored {
    Stored::new(Host::OpenCode, database.into(), Rows { database: database.into(), session })
}

pub(super) fn exported(path: &Path) -> Stored {
    Stored::new(Host::OpenCode, path.into(), Export { path: path.into() })
}

/// The sessions that are not a subagent's, newest first.
pub(super) fn sessions(database: &Path, belongs: &dyn Fn(&Path) -> bool) -> Result<Vec<Stored>> {
    with_database(database, |connection| {
        let mut select = connection.prepare(
            "SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL ORDER BY 3 DESC",
        )?;
        let (mut rows, mut found) = (select.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            if belongs(row.get::<_, String>(1)?.as_ref()) {
                let modified = Timestamp::from_millisecond(row.get(2)?).ok();
                found.push(Stored { modified, ..session(database, row.get(0)?) });
            }
        }
        Ok(found)
    })
}

impl Transcript for Rows {
    fn read(&self, _detail: Detail, sink: &mut dyn FnMut(Entry)) -> Result<()> {
        with_database(&self.database, |connection| {
            let sql = "SELECT parent_id, directory, permission FROM session WHERE id = ?1";
            let session = connection.query_row_and_then(sql, [&self.session], |row| {
                let (parent, directory) = (row.get(0)?, row.get::<_, String>(1)?.into());
                let (id, permission) = (self.session.clone(), json(row, 2)?);
                anyhow::Ok(SessionInfo { id, parent, directory, permission })
            })?;
            sink(started(&session));
            let mut messages = connection.prepare(
                "SELECT id, json_set(data, '$.id', id) FROM message WHERE session_id = ?1 ORDER BY time_created, id",
            )?;
            let mut parts =
                connection.prepare("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
            let mut rows = messages.query([&self.session])?;
            while let Some(row) = rows.next()? {
                let parts = parts.query_and_then([row.get::<_, String>(0)?], |row| json(row, 0))?;
                let message =
                    WithParts { info: json(row, 1)?, parts: parts.collect::<Result<_>>()? };
                message.emit(session.origin(), sink);
            }
            Ok(())
        })
    }

    fn changed_by_subagents(&self) -> Result<Vec<String>> {
        let children: Vec<String> = with_database(&self.database, |connection| {
            let mut select = connection.prepare("SELECT id FROM session WHERE parent_id = ?1")?;
            Ok(select.query_map([&self.session], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })?;
        Ok(changed_in(
            children.into_iter().map(|session| Self { database: self.database.clone(), session }),
        ))
    }
}

impl Transcript for Export {
    fn read(&self, _detail: Detail, sink: &mut dyn FnMut(Entry)) -> Result<()> {
        #[derive(Deserialize)]
        struct Contents {
            info: SessionInfo,
            messages: Vec<WithParts>,
        }
        let text = limit_lines(files::stream_text(fs_err::File::open(&self.path)?));
        let contents: Contents = serde_json::from_reader(json::repairing(BufReader::new(text)))
            .with_context(|| format!("cannot read {}", self.path.display()))?;
        sink(started(&contents.info));
        contents.messages.iter().for_each(|message| message.emit(contents.info.origin(), sink));
        Ok(())
    }
}

fn started(session: &SessionInfo) -> Entry {
    let (id, cwd) = (session.id.clone(), Some(session.directory.clone()));
    Entry::Session(Session { id, cwd, branch: None })
}

fn with_database<T>(path: &Path, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let open_and_read = || {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(PATIENCE)?;
        read(&connection)
    };
    open_and_read().with_context(|| format!("cannot read OpenCode's history in {}", path.display()))
}

fn json(row: &Row, column: usize) -> Result<Value> {
    Ok(serde_json::from_str(&json::repaired(
        row.get_ref(column)?.as_str_or_null()?.unwrap_or("null"),
    ))?)
}
