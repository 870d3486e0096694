//! Reading and writing files, with errors that name them.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::limits::TEXT_FILE_BYTES;

/// Reads UTF-8, or whatever a byte order mark announces. A malformed byte becomes U+FFFD.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

/// Like [`read_text`], with `None` for a file that does not exist.
pub fn read_optional_text(path: &Path) -> Result<Option<String>> {
    optional(read_text(path))
}

/// Like [`read_optional_text`], for a file that is written back. Malformed text is refused, since
/// that would change it.
pub fn read_text_to_edit(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = optional(read_bytes(path))? else { return Ok(None) };
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed,
        "{}:{}: the text is not valid {}",
        path.display(),
        text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count()
            + 1,
        encoding.name()
    );
    Ok(Some(text.into_owned()))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs_err::File::open(path)?.take(TEXT_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let limit = TEXT_FILE_BYTES >> 20;
    ensure!(bytes.len() <= TEXT_FILE_BYTES, "{} is over the limit of {limit} MiB", path.display());
    Ok(bytes)
}

fn optional<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if error.downcast_ref().is_some_and(is_absent) => Ok(None),
        read => read.map(Some),
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Like [`read_text`] for text that is only searched, in which a malformed byte is no error.
pub fn decode_lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Streams `source` as UTF-8, converting from whatever a byte order mark announces.
pub fn stream_text(source: impl Read) -> impl BufRead {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    BufReader::with_capacity(1 << 16, decoded)
}

/// Replaces a file in one step, through any symbolic link and keeping its permissions. On a full
/// disk, a file that does not grow is overwritten where it is.
pub fn write_atomic(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> Result<()> {
        let target = fs_err::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().context("it is not a file")?;
        fs_err::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(folder)?;
        if let Ok(existing) = target.metadata() {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(contents.as_ref())?;
        draft.as_file().sync_all()?;
        draft.persist(&target).map_err(|failure| failure.error)?;
        Ok(())
    };
    let written = write().or_else(|error| {
        let is_full = error.downcast_ref().is_some_and(|error: &io::Error| {
            matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
        });
        let length = contents.as_ref().len() as u64;
        if !is_full || !path.metadata().is_ok_and(|file| file.len() >= length) {
            return Err(error);
        }
        let mut file = fs_err::OpenOptions::new().write(true).open(path)?;
        file.write_all(contents.as_ref())?;
        file.set_len(length)?;
        Ok(file.sync_all()?)
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// A nameless file from which a program can read `text`. Unlike a pipe, it needs nobody to feed it.
pub fn as_input(text: &str) -> Result<std::fs::File> {
    let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

/// What is in a folder, in order. One that is missing or closed to us is empty.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Creates a folder, and any missing parents, that only this user can enter.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.with_context(|| format!("cannot create {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_are_followed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let utf16: Vec<u8> = "\u{feff}배포".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [utf16, "\u{feff}배포".into()] {
            fs_err::write(&file, &bytes).unwrap();
            assert_eq!(read_text(file.path()).unwrap(), "배포");
            assert_eq!(io::read_to_string(stream_text(&bytes[..])).unwrap(), "배포");
        }
    }

    #[test]
    fn malformed_text_is_read_but_not_edited() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs_err::write(&file, b"fine\ncaf\xe9").unwrap();
        assert_eq!(read_text(file.path()).unwrap(), "fine\ncaf\u{fffd}");
        let message = read_text_to_edit(file.path()).unwrap_err().to_string();
        assert!(message.ends_with(":2: the text is not valid UTF-8"), "{message}");
    }

    #[test]
    fn writing_keeps_links_and_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs_err::write(&file, "old").unwrap();
        fs_err::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write_atomic(&link, "new").unwrap();
        assert_eq!(read_text(&file).unwrap(), "new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
