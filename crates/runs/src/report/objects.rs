//! Picking JSON objects out of a stream of other text, in bounded memory.
//!
//! An object counts if it starts a line, or is in an array of objects that does. It may be indented
//! and of any size: long strings and long lists are shortened, and the rest stays valid.

const MAX_STRING_BYTES: usize = 256 << 10;
/// Past this, a nested list or object keeps only its first member.
const LARGE_BYTES: usize = 2 << 20;
/// An object that grows this large all the same is no host's.
const MAX_BYTES: usize = 8 << 20;
/// Two `\u` escapes, which spell one character.
const LONGEST_ESCAPE: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Objects {
    is_mid_line: bool,
    /// How many brackets are open.
    depth: usize,
    is_in_array: bool,
    /// The object so far, without white space.
    json: Vec<u8>,
    string: Option<OpenString>,
    /// The depth of the container whose remaining members are being dropped.
    dropping: Option<usize>,
}

#[derive(Clone, Copy)]
struct OpenString {
    start: usize,
    is_escaped: bool,
}

impl Objects {
    pub(super) fn add(&mut self, mut bytes: &[u8], found: &mut dyn FnMut(&[u8])) {
        while let Some(&byte) = bytes.first() {
            let is_start = !self.is_mid_line && matches!(byte, b'{' | b'[');
            if is_start {
                self.reset();
                self.is_in_array = byte == b'[';
            }
            let taken = if let Some(string) = self.string {
                self.add_to_string(string, bytes)
            } else if self.depth > 0 || is_start {
                self.add_structure(byte, found);
                1
            } else {
                memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1)
            };
            self.is_mid_line = bytes[taken - 1] != b'\n';
            bytes = &bytes[taken..];
        }
    }

    fn add_structure(&mut self, byte: u8, found: &mut dyn FnMut(&[u8])) {
        let outside = usize::from(self.is_in_array);
        match byte {
            _ if byte.is_ascii_whitespace() => {}
            _ if self.json.len() > MAX_BYTES => self.reset(),
            b'[' if self.depth == 0 => self.depth = 1,
            b',' if self.depth == outside => {}
            _ if self.depth == outside && byte != b'{' => self.reset(),
            b'{' | b'[' => {
                self.depth += 1;
                self.keep(&[byte]);
            }
            b'}' | b']' => {
                self.dropping.take_if(|depth| *depth == self.depth);
                self.depth -= 1;
                self.keep(&[byte]);
                if self.depth == outside {
                    found(&self.json);
                    self.json.clear();
                }
            }
            b',' if self.depth > outside + 1 && self.json.len() > LARGE_BYTES => {
                self.dropping.get_or_insert(self.depth);
            }
            b'"' => {
                self.keep(&[byte]);
                self.string = Some(OpenString { start: self.json.len(), is_escaped: false });
            }
            _ => self.keep(&[byte]),
        }
    }

    /// Returns how many bytes it took.
    fn add_to_string(&mut self, string: OpenString, bytes: &[u8]) -> usize {
        let plain = memchr::memchr3(b'"', b'\\', b'\n', bytes).unwrap_or(bytes.len());
        let room = MAX_STRING_BYTES - (self.json.len() - string.start);
        match bytes[0] {
            b'\n' => self.reset(),
            b'"' if !string.is_escaped => {
                if room == 0 {
                    self.drop_cut_escape(string.start);
                }
                self.keep(b"\"");
                self.string = None;
            }
            first => {
                self.keep(&bytes[..plain.max(1).min(room)]);
                let is_escaped = first == b'\\' && !string.is_escaped;
                self.string = Some(OpenString { is_escaped, ..string });
            }
        }
        plain.max(1)
    }

    fn drop_cut_escape(&mut self, start: usize) {
        loop {
            let from = self.json.len().saturating_sub(LONGEST_ESCAPE).max(start);
            let Some(offset) = memchr::memchr(b'\\', &self.json[from..]) else { return };
            self.json.truncate(from + offset);
        }
    }

    fn keep(&mut self, bytes: &[u8]) {
        if self.dropping.is_none() {
            self.json.extend_from_slice(bytes);
        }
    }

    fn reset(&mut self) {
        self.json.clear();
        (self.depth, self.string, self.dropping) = (0, None, None);
    }
}
