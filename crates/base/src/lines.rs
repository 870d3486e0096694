//! Lines of a stream that may be huge, none of them over the limit.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, ensure};

use crate::limits::TRANSCRIPT_LINE_BYTES;

pub struct Lines<'a, R> {
    /// What errors call the stream.
    name: &'a str,
    reader: R,
    line: Vec<u8>,
    number: usize,
}

impl<'a, R: BufRead> Lines<'a, R> {
    pub fn new(name: &'a str, reader: R) -> Self {
        Self { name, reader, line: Vec::new(), number: 0 }
    }

    /// The next line's number, from 1, and its bytes. Only the last can lack a line end.
    pub fn next_line(&mut self) -> Result<Option<(usize, &[u8])>> {
        self.line.clear();
        self.number += 1;
        // `read_until` looks for the line end several times more slowly.
        while !self.line.ends_with(b"\n") {
            let buffer =
                self.reader.fill_buf().with_context(|| format!("cannot read {}", self.name))?;
            if buffer.is_empty() {
                break;
            }
            let end = memchr::memchr(b'\n', buffer);
            ensure!(
                self.line.len() + end.unwrap_or(buffer.len()) <= TRANSCRIPT_LINE_BYTES,
                "{}:{}: the line is over the limit of {} MiB",
                self.name,
                self.number,
                TRANSCRIPT_LINE_BYTES >> 20
            );
            let length = end.map_or(buffer.len(), |end| end + 1);
            self.line.extend_from_slice(&buffer[..length]);
            self.reader.consume(length);
        }
        Ok((!self.line.is_empty()).then_some((self.number, &self.line)))
    }

    /// The line that was read last, and all that follows it.
    pub fn into_rest(self) -> impl Read + use<R> {
        io::Cursor::new(self.line).chain(self.reader)
    }
}

/// Fails at a line that is over the limit, for a reader that does not itself go by lines.
pub fn limit_lines(source: impl Read) -> impl Read {
    LimitedLines { source, length: 0 }
}

struct LimitedLines<R> {
    source: R,
    /// Of the line so far.
    length: usize,
}

impl<R: Read> Read for LimitedLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.length > TRANSCRIPT_LINE_BYTES {
            let limit = TRANSCRIPT_LINE_BYTES >> 20;
            return Err(io::Error::other(format!("a line is over the limit of {limit} MiB")));
        }
        let read = self.source.read(buffer)?;
        let last_end = memchr::memrchr(b'\n', &buffer[..read]);
        self.length = last_end.map_or(self.length + read, |end| read - end - 1);
        Ok(read)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_is_too_long_stops_a_stream() {
        let line = || io::repeat(b'a').take(TRANSCRIPT_LINE_BYTES as u64 - 1).chain(&b"\n"[..]);
        io::copy(&mut limit_lines(line().chain(line())), &mut io::sink()).unwrap();
        let endless = io::copy(&mut limit_lines(io::repeat(b'a')), &mut io::sink());
        assert_eq!(endless.unwrap_err().to_string(), "a line is over the limit of 64 MiB");
    }

    #[test]
    fn lines_are_whole_however_the_stream_is_cut() {
        for capacity in 1..8 {
            let reader = io::BufReader::with_capacity(capacity, &b"one\n\nthree\nfou"[..]);
            let mut lines = Lines::new("log", reader);
            for (index, expected) in ["one\n", "\n", "three\n", "fou"].into_iter().enumerate() {
                assert_eq!(lines.next_line().unwrap(), Some((index + 1, expected.as_bytes())));
            }
            assert_eq!(lines.next_line().unwrap(), None);
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let mut lines = Lines::new("log", io::BufReader::new(b"one\n".chain(io::repeat(b'a'))));
        lines.next_line().unwrap();
        let refusal = lines.next_line().unwrap_err().to_string();
        assert_eq!(refusal, "log:2: the line is over the limit of 64 MiB");
    }
}
