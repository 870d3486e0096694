//! Standard input, with a limit on each message.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};

use throughline_base::limits::MCP_MESSAGE_BYTES;
use tokio::io::{AsyncRead, ReadBuf, Stdin};

/// Ends at a line that is over the limit, since nothing says where the next message would start.
pub(super) struct LimitedInput {
    input: Stdin,
    /// Of the line so far.
    length: usize,
    is_over: Arc<AtomicBool>,
}

impl LimitedInput {
    /// The flag tells afterwards whether the limit ended it.
    pub(super) fn new() -> (Self, Arc<AtomicBool>) {
        let is_over = Arc::<AtomicBool>::default();
        (Self { input: tokio::io::stdin(), length: 0, is_over: Arc::clone(&is_over) }, is_over)
    }
}

impl AsyncRead for LimitedInput {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.length > MCP_MESSAGE_BYTES {
            self.is_over.store(true, Ordering::Relaxed);
            return Poll::Ready(Ok(()));
        }
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.input).poll_read(context, buffer))?;
        let read = &buffer.filled()[start..];
        let last_end = read.iter().rposition(|byte| *byte == b'\n');
        self.length = last_end.map_or(self.length + read.len(), |end| read.len() - end - 1);
        Poll::Ready(Ok(()))
    }
}
