//! A stage's source, written as an ordinary async function that sends blocks.

use std::{cell::Cell, rc::Rc, task::Poll};

use futures_lite::future;

use crate::{error::Result, io::LocalFuture};

/// Runs its function only until the next block is sent, so a source never runs ahead of its stage.
/// The blocks must depend only on the input and the options.
pub(crate) struct Blocks<'a, Block> {
    producer: Option<LocalFuture<'a, Result<()>>>,
    sent: Rc<Cell<Option<Block>>>,
}

pub(crate) struct Outlet<Block>(Rc<Cell<Option<Block>>>);

impl<Block> Outlet<Block> {
    /// Returns when the stage wants another block.
    pub async fn send(&self, block: Block) {
        self.0.set(Some(block));
        future::yield_now().await;
    }
}

impl<'a, Block: 'a> Blocks<'a, Block> {
    pub fn new(produce: impl AsyncFnOnce(Outlet<Block>) -> Result<()> + 'a) -> Self {
        let sent = Rc::new(Cell::new(None));
        let outlet = Outlet(Rc::clone(&sent));
        Self { producer: Some(Box::pin(async move { produce(outlet).await })), sent }
    }

    /// Blocks that are known beforehand.
    pub fn of(blocks: impl IntoIterator<Item = Block> + 'a) -> Self {
        Self::new(async move |outlet| {
            for block in blocks {
                outlet.send(block).await;
            }
            Ok(())
        })
    }

    /// The next block, or the error that ended the source, and `None` after that.
    pub async fn next(&mut self) -> Option<Result<Block>> {
        future::poll_fn(|context| {
            let Some(producer) = &mut self.producer else { return Poll::Ready(None) };
            if let Poll::Ready(result) = producer.as_mut().poll(context) {
                self.producer = None;
                return Poll::Ready(result.err().map(Err));
            }
            self.sent.take().map_or(Poll::Pending, |block| Poll::Ready(Some(Ok(block))))
        })
        .await
    }
}
