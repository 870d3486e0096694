use std::os::unix::fs::PermissionsExt;

use super::*;

const NOTES: Migration = Migration::sql("CREATE TABLE notes (text TEXT);");
const FIRST: Schema = Schema { name: "store", migrations: &[NOTES] };
const SECOND: Schema = Schema {
    name: "store",
    migrations: &[NOTES, Migration::sql("ALTER TABLE notes ADD COLUMN at INTEGER;")],
};

fn with_one_note() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("home/test.db");
    let database = Database::open(&path, &FIRST, Access::Command).unwrap();
    database.execute("INSERT INTO notes VALUES ('kept')", []).unwrap();
    (folder, path)
}

fn notes(connection: &Connection) -> i64 {
    connection.query_row("SELECT count(*) FROM notes", [], |row| row.get(0)).unwrap()
}

#[test]
fn files_are_private() {
    let (_folder, path) = with_one_note();
    for file in [path.with_extension("db-wal"), path.with_file_name(""), path] {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
}

#[test]
fn a_migration_backs_the_file_up_first() {
    let (_folder, path) = with_one_note();
    let migrated = Database::open(&path, &SECOND, Access::Command).unwrap();
    assert_eq!(migrated.execute("UPDATE notes SET at = 1", []).unwrap(), 1);
    let backup = Database::open(&path.with_extension("format-1.backup"), &FIRST, Access::Command);
    assert_eq!(notes(&backup.unwrap()), 1);
}

#[test]
fn a_newer_format_is_refused() {
    let (_folder, path) = with_one_note();
    Database::open(&path, &SECOND, Access::Command).unwrap();
    let error = Database::open(&path, &FIRST, Access::Command).err().unwrap();
    assert!(format!("{error:#}").contains("a newer throughline wrote it (format 2"), "{error:#}");
}

#[test]
fn a_damaged_file_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db");
    fs_err::write(&path, "not a database ".repeat(100)).unwrap();
    let error = Database::open(&path, &FIRST, Access::Hook).err().unwrap();
    assert!(advice_for(&error).unwrap().contains("damaged"));
    assert_eq!(fs_err::read_to_string(&path).unwrap(), "not a database ".repeat(100));
}

#[test]
fn a_failed_write_keeps_nothing() {
    let database = Database::in_memory(&FIRST).unwrap();
    let outcome = database.write(|| {
        database.write(|| Ok(database.execute("INSERT INTO notes VALUES ('lost')", [])?))?;
        Err::<(), _>(anyhow!("stop"))
    });
    assert_eq!(outcome.unwrap_err().to_string(), "stop");
    assert_eq!(notes(&database), 0);
}
