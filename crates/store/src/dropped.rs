//! What handoffs dropped, and the index in which it is searched.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use throughline_context::handoff::Dropped;

use crate::columns::day;
use crate::{ProjectId, Store};

/// Holds for the references of project `?1`, and for those whose project is not known.
const IS_OWN: &str = "EXISTS (SELECT 1 FROM dropped_by
    WHERE dropped_by.reference = found.reference AND project IN (?1, ''))";

/// One passage of a dropped step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    pub reference: String,
    pub part: usize,
}

impl Store {
    /// Content that is already stored only has its age reset.
    pub fn save_dropped(
        &self,
        project: &ProjectId,
        session: &str,
        dropped: &[Dropped],
        now: Timestamp,
    ) -> Result<()> {
        let mut upsert = self.database.prepare_cached(
            "INSERT INTO dropped VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET day = ?2 WHERE day < ?2",
        )?;
        let mut link =
            self.database.prepare_cached("INSERT OR IGNORE INTO dropped_by VALUES (?1, ?2, ?3)")?;
        for item in dropped {
            upsert.execute(params![item.reference, day(now), item.json])?;
            link.execute([project.as_str(), &item.reference, session])?;
        }
        Ok(())
    }

    pub fn dropped(&self, reference: &str) -> Result<Option<String>> {
        let mut select =
            self.database.prepare_cached("SELECT body FROM dropped WHERE reference = ?1")?;
        Ok(select.query_row([reference], |row| row.get(0)).optional()?)
    }

    /// The references of a project that the index lacks, oldest first.
    pub fn unindexed(&self, project: &ProjectId) -> Result<Vec<String>> {
        let mut select = self.database.prepare(&format!(
            "SELECT reference FROM dropped found WHERE {IS_OWN}
             AND reference NOT IN (SELECT reference FROM search_passages) ORDER BY rowid"
        ))?;
        Ok(select.query_map([project.as_str()], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Adds the words of each of a text's passages, unless another process has.
    pub fn index_dropped(&self, reference: &str, passages: &[String]) -> Result<()> {
        let mut add = self.database.prepare_cached(
            "INSERT OR IGNORE INTO search_passages (reference, part) VALUES (?1, ?2)",
        )?;
        if add.execute(params![reference, -1])? == 0 {
            return Ok(());
        }
        let mut index = self
            .database
            .prepare_cached("INSERT INTO search_words (rowid, words) VALUES (?1, ?2)")?;
        for (part, words) in (0_i64..).zip(passages) {
            index.execute(params![add.insert(params![reference, part])?, words])?;
        }
        Ok(())
    }

    /// The passages that hold any of `phrases`, best first, and of equal ones the latest.
    pub fn search_dropped(
        &self,
        project: &ProjectId,
        phrases: &[String],
        most: u32,
    ) -> Result<Vec<Match>> {
        // Quoted, no word of the user's is taken for FTS5's syntax.
        let quoted = phrases.iter().map(|phrase| format!("\"{}\"", phrase.replace('"', "\"\"")));
        let query = quoted.collect::<Vec<_>>().join(" OR ");
        let mut select = self.database.prepare(&format!(
            "SELECT reference, part FROM search_words
             JOIN search_passages found ON found.number = search_words.rowid
             WHERE search_words MATCH ?2 AND {IS_OWN} ORDER BY rank, number DESC LIMIT ?3"
        ))?;
        let found = select.query_and_then(params![project.as_str(), query, most], |row| {
            Ok(Match { reference: row.get(0)?, part: row.get::<_, i64>(1)?.try_into()? })
        })?;
        found.collect()
    }
}
