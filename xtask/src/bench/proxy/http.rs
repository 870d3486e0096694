//! Just enough HTTP for both ends of the benchmark, so that the proxy is all that is measured.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Connection(BufReader<TcpStream>);

/// Answers every request on a loopback port with `answer`, until the process ends.
pub(super) fn serve(
    answer: impl Fn(&mut Connection, &[u8]) -> Result<()> + Send + Sync + 'static,
) -> Result<SocketAddr> {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0")?, Arc::new(answer));
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            // An error ends the connection, which the client reports if it was still waiting.
            std::thread::spawn(move || -> Result<()> {
                let mut connection = Connection::new(stream)?;
                loop {
                    let (_, body) = connection.read()?;
                    answer(&mut connection, &body)?;
                }
            });
        }
    });
    Ok(address)
}

impl Connection {
    pub(super) fn to(address: SocketAddr) -> Result<Self> {
        Self::new(TcpStream::connect(address)?)
    }

    fn new(stream: TcpStream) -> Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self(BufReader::new(stream)))
    }

    /// Gives the head of the response, after reading its body unless that comes in chunks.
    pub(super) fn post(&mut self, body: &str) -> Result<String> {
        self.write(&format!(
            "POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n",
            body.len()
        ))?;
        self.write(body)?;
        let (head, _) = self.read()?;
        ensure!(head.starts_with("HTTP/1.1 200"), "the request was refused: {head}");
        Ok(head)
    }

    pub(super) fn answer(&mut self, body: &str) -> Result<()> {
        self.write(&format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()))
    }

    pub(super) fn begin_stream(&mut self) -> Result<()> {
        self.write("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")
    }

    /// An empty chunk ends the stream.
    pub(super) fn write_chunk(&mut self, text: &str) -> Result<()> {
        self.write(&format!("{:x}\r\n{text}\r\n", text.len()))
    }

    pub(super) fn read_chunk(&mut self) -> Result<Option<String>> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        let length = usize::from_str_radix(line.trim(), 16).context("the stream broke off")?;
        let chunk = String::from_utf8(self.read_bytes(length + 2)?)?;
        Ok((length > 0).then_some(chunk))
    }

    fn write(&mut self, text: &str) -> Result<()> {
        Ok(self.0.get_mut().write_all(text.as_bytes())?)
    }

    fn read(&mut self) -> Result<(String, Vec<u8>)> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            ensure!(self.0.read_line(&mut head)? > 0, "the connection was closed");
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let body = self.read_bytes(length.map_or(Ok(0), str::parse)?)?;
        Ok((head, body))
    }

    fn read_bytes(&mut self, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
