//! Passing a command's output through, while keeping its tail and reading its results.

mod console;
mod tail;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::process::Child;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};

pub(crate) use self::console::Console;
pub(crate) use self::tail::{Tail, stored_tail};
use crate::lock;
use crate::report::Reader;

const CHUNK_BYTES: usize = 64 * 1024;
/// How long output may trail the command's exit, as it does through `> >(tee log)`.
const TRAIL: Duration = Duration::from_millis(250);
/// How often a quiet pipe's thread looks whether it is still wanted.
const IDLE: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// What has come through so far.
#[derive(Default)]
pub(crate) struct Seen {
    pub(crate) tail: Tail,
    pub(crate) reader: Reader,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    Stdout,
    Stderr,
}

/// A pipe is read only under the lock, so that [`Relay::cut`] can take its rest at any time.
struct Pipe {
    stream: Stream,
    source: Arc<File>,
    /// What was left in the pipe when it was cut.
    rest: Option<Vec<u8>>,
}

#[derive(Default)]
struct Shared {
    seen: Seen,
    pipes: Vec<Pipe>,
    open: usize,
}

impl Seen {
    fn add(&mut self, stream: Stream, bytes: &[u8]) {
        self.tail.add(bytes);
        match stream {
            Stream::Stdout => self.reader.add_output(bytes),
            Stream::Stderr => self.reader.add_errors(bytes),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Relay(Arc<(Mutex<Shared>, Condvar)>);

impl Relay {
    pub(crate) fn new(reader: Reader) -> Self {
        let shared = Shared { seen: Seen { reader, tail: Tail::default() }, ..Shared::default() };
        Self(Arc::new((Mutex::new(shared), Condvar::new())))
    }

    /// Starts copying the child's output to the console. The threads end when all is written.
    pub(crate) fn attach(&self, child: &mut Child, console: &Console) -> Vec<JoinHandle<()>> {
        let pipes = [
            (Stream::Stdout, child.stdout.take().map(OwnedFd::from), Arc::clone(&console.stdout)),
            (Stream::Stderr, child.stderr.take().map(OwnedFd::from), Arc::clone(&console.stderr)),
        ];
        let start = |(stream, source, sink): (Stream, Option<OwnedFd>, Arc<File>)| {
            let (source, relay) = (Arc::new(File::from(source?)), self.clone());
            let mut shared = lock(&self.0.0);
            let index = shared.pipes.len();
            shared.pipes.push(Pipe { stream, source: Arc::clone(&source), rest: None });
            shared.open += 1;
            Some(thread::spawn(move || relay.copy(index, &source, &sink)))
        };
        pipes.into_iter().filter_map(start).collect()
    }

    pub(crate) fn look<T>(&self, at: impl FnOnce(&mut Seen) -> T) -> T {
        at(&mut lock(&self.0.0).seen)
    }

    /// Waits until all that has been written so far is seen, unless more keeps coming.
    pub(crate) fn catch_up(&self) {
        let started = Instant::now();
        let is_waiting =
            |pipe: &Pipe| rustix::io::ioctl_fionread(&pipe.source).is_ok_and(|bytes| bytes > 0);
        while started.elapsed() < TRAIL && lock(&self.0.0).pipes.iter().any(is_waiting) {
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Takes in the last output of a command that has exited.
    ///
    /// It waits neither for a background process that holds the pipes open, nor for a slow reader
    /// of our own output.
    pub(crate) fn cut(&self) {
        let (shared, closed) = &*self.0;
        drop(closed.wait_timeout_while(lock(shared), TRAIL, |shared| shared.open > 0));
        let Shared { seen, pipes, .. } = &mut *lock(shared);
        for pipe in pipes {
            let (waiting, mut rest) =
                (rustix::io::ioctl_fionread(&pipe.source).unwrap_or(0), Vec::new());
            let _ = (&*pipe.source).take(waiting).read_to_end(&mut rest);
            seen.add(pipe.stream, &rest);
            pipe.rest = Some(rest);
        }
    }

    fn copy(&self, index: usize, mut source: &File, sink: &File) {
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let is_ready =
                rustix::event::poll(&mut [PollFd::new(source, PollFlags::IN)], Some(&IDLE))
                    .is_ok_and(|ready| ready > 0);
            let mut shared = lock(&self.0.0);
            if let Some(rest) = shared.pipes[index].rest.take() {
                drop(shared);
                write(sink, &rest);
                break;
            }
            let length = match is_ready.then(|| source.read(&mut chunk)) {
                None => continue,
                Some(Err(error)) if error.kind() == ErrorKind::Interrupted => continue,
                Some(Ok(0) | Err(_)) => break,
                Some(Ok(length)) => length,
            };
            let stream = shared.pipes[index].stream;
            shared.seen.add(stream, &chunk[..length]);
            drop(shared);
            write(sink, &chunk[..length]);
        }
        lock(&self.0.0).open -= 1;
        self.0.1.notify_all();
    }
}

/// A log that is closed or full must not end a job halfway, so what cannot be written is dropped.
fn write(mut sink: &File, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        match io::Write::write(&mut sink, bytes) {
            Ok(length) if length > 0 => bytes = &bytes[length..],
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                let _ = rustix::event::poll(&mut [PollFd::new(sink, PollFlags::OUT)], None);
            }
            _ => return,
        }
    }
}
