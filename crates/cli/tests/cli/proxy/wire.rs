//! A running proxy whose two ends the test holds as bare sockets, to see every byte and every hang-up.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::Sandbox;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Proxy {
    child: Child,
    address: String,
    pub upstream: Option<TcpListener>,
}

impl Proxy {
    pub(crate) fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::launch(sandbox.command(&["proxy"]).args(flags))
    }

    pub(crate) fn launch(command: &mut Command) -> Self {
        let upstream = TcpListener::bind("127.0.0.1:0").unwrap();
        upstream.set_nonblocking(true).unwrap();
        let url = format!("http://{}", upstream.local_addr().unwrap());
        command.args(["--listen", "127.0.0.1:0", "--upstream", &url]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let address =
            url.trim().strip_prefix("http://").expect("the first line is the URL").to_owned();
        Self { child, address, upstream: Some(upstream) }
    }

    /// Sends a request whose head is `line` and `headers`, which may replace its host and length.
    pub(crate) fn send(&self, line: &str, headers: &[&str], body: &str) -> Peer {
        let usual = [format!("host: {}", self.address), format!("content-length: {}", body.len())];
        let is_replaced = |usual: &&String| {
            headers.iter().any(|given| given.split(':').next() == usual.split(':').next())
        };
        let usual = usual.iter().filter(|usual| !is_replaced(usual)).map(String::as_str);
        let headers: Vec<&str> = usual.chain(headers.iter().copied()).collect();
        let mut client = Peer::new(TcpStream::connect(&self.address).unwrap());
        client.write(&format!("{line} HTTP/1.1\r\n{}\r\n\r\n{body}", headers.join("\r\n")));
        client
    }

    pub(crate) fn get(&self, path: &str) -> Message {
        self.send(&format!("GET {path}"), &[], "").read()
    }

    /// The upstream's end of the next call.
    pub(crate) fn accept(&self) -> Peer {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.upstream.as_ref().unwrap().accept() {
                Ok((stream, _)) => return Peer::new(stream),
                Err(error) => assert!(Instant::now() < deadline, "no call came: {error}"),
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub(crate) fn has_called(&self) -> bool {
        self.upstream.as_ref().unwrap().accept().is_ok()
    }

    /// One call that the upstream answers with a usage of a token for every three bytes.
    /// Gives what the upstream saw, and what the client did.
    pub(crate) fn exchange(&self, headers: &[&str], body: &Value) -> (Message, Message) {
        let mut client = self.send("POST /v1/chat/completions", headers, &body.to_string());
        let mut upstream = self.accept();
        let seen = upstream.read();
        let usage = format!(
            r#"{{"usage":{{"prompt_tokens":{},"completion_tokens":0}}}}"#,
            seen.body.len() / 3
        );
        upstream.answer("200 OK", &[], &usage);
        (seen, client.read())
    }

    /// Kills the proxy, and gives its log.
    pub(crate) fn stop(mut self) -> String {
        self.child.kill().unwrap();
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) struct Peer(BufReader<TcpStream>);

#[derive(Debug)]
pub(crate) struct Message {
    pub line: String,
    headers: Vec<String>,
    pub body: String,
}

impl Message {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub(crate) fn status(&self) -> u16 {
        self.line.split(' ').nth(1).unwrap().parse().unwrap()
    }
}

impl Peer {
    fn new(stream: TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    pub(crate) fn write(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    pub(crate) fn answer(&mut self, status: &str, headers: &[&str], body: &str) {
        let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
        let length = body.len();
        self.write(&format!("HTTP/1.1 {status}\r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n{body}"));
    }

    pub(crate) fn begin_stream(&mut self) {
        self.write("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n");
    }

    pub(crate) fn write_chunk(&mut self, text: &str) {
        self.write(&format!("{:x}\r\n{text}\r\n", text.len()));
    }

    /// A message, without its body if that comes in chunks.
    pub(crate) fn read(&mut self) -> Message {
        let line = self.read_line();
        let headers = std::iter::repeat_with(|| self.read_line())
            .take_while(|line| !line.is_empty())
            .collect();
        let head = Message { line, headers, body: String::new() };
        let length = head.header("content-length").map_or(0, |length| length.parse().unwrap());
        Message { body: self.read_bytes(length), ..head }
    }

    /// The next chunk, which is empty at a proper end, or `None` if the other side hung up.
    pub(crate) fn read_chunk(&mut self) -> Option<String> {
        let length = usize::from_str_radix(&self.read_line(), 16).ok()?;
        Some(self.read_bytes(length + 2)[..length].to_owned())
    }

    fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn read_bytes(&mut self, length: usize) -> String {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }
}
