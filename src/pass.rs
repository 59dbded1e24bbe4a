//! The one pass: a text becomes UTF-8 once, and each block goes by the file and the preview on the pool.
//! It bounds the blocks in flight and the passes in progress. `bindings/tasks.rs` paces the JS thread.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::pool::{JobQueue, Reply};
use crate::preview::{Preview, SharedBlock, Sink};
use crate::store::{self, Request, Save, Saved};
use crate::text::{Block, Encoder, Text};

/// Bounds the memory of a pass, and still keeps the pool busy while the next block is encoded.
const MAX_BLOCKS_IN_FLIGHT: usize = 4;

/// Bounds the passes in progress, and with them descriptors and buffers. A text waits only behind
/// others of its own size.
pub struct Admission {
    small: Semaphore,
    medium: Semaphore,
    large: Semaphore,
}

impl Default for Admission {
    fn default() -> Self {
        Self { small: Semaphore::new(8), medium: Semaphore::new(3), large: Semaphore::new(2) }
    }
}

impl Admission {
    pub async fn admit(&self, least_bytes: u64) -> SemaphorePermit<'_> {
        let lane = match least_bytes {
            ..=0x4_0000 => &self.small,
            0x4_0001..=0x40_0000 => &self.medium,
            _ => &self.large,
        };
        lane.acquire().await.expect("no lane is ever closed")
    }
}

/// A text on its way to a file, a preview or both. Dropping it leaves nothing behind.
pub struct Pass {
    encoder: Encoder,
    file: Option<JobQueue<Save>>,
    /// The preview, until it is given a block. That of a short text never leaves the caller's thread.
    unstarted: Option<Box<dyn Sink>>,
    preview: Option<JobQueue<Box<dyn Sink>>>,
    in_flight: VecDeque<Receipt>,
    sent_bytes: u64,
    least_bytes: u64,
    /// A save that fails does not stop the preview.
    may_go_unsaved: bool,
    /// What is pushed from now on goes only to the preview.
    is_file_full: bool,
}

/// Tells when each sink is done with a block.
struct Receipt {
    file: Option<Reply<store::Result<()>>>,
    preview: Option<Reply<()>>,
}

pub struct Outcome {
    pub bytes: u64,
    /// It is an error only where the text may go unsaved.
    pub saved: Option<store::Result<Saved>>,
    pub preview: Option<Box<dyn Preview>>,
}

impl Pass {
    /// Takes no thread and no descriptor until there is a block to write.
    pub fn new(file: Option<Request>, preview: Option<Box<dyn Sink>>) -> Self {
        Self {
            encoder: Encoder::default(),
            may_go_unsaved: file.as_ref().is_some_and(|request| request.may_go_unsaved),
            file: file.map(|request| JobQueue::new(Save::new(request))),
            unstarted: preview,
            preview: None,
            in_flight: VecDeque::new(),
            sent_bytes: 0,
            least_bytes: 0,
            is_file_full: false,
        }
    }

    /// For a text that is all at hand, and has at least so many bytes. The file opens while it is encoded.
    pub fn expect(&mut self, least_bytes: u64) {
        self.least_bytes = least_bytes;
        if let Some(file) = &self.file {
            file.run(Save::open);
        }
    }

    /// Takes what is known only once a stream has ended.
    pub fn conclude(&mut self, exit_code: Option<i32>, record: Option<String>) {
        if let Some((preview, code)) = self.preview_on_pool().zip(exit_code) {
            preview.run(move |sink| sink.exited(code));
        }
        if let Some((file, record)) = self.file.as_ref().zip(record) {
            file.run(|save| save.set_record(record));
        }
    }

    /// Returns whether it is time to [`Self::catch_up`].
    pub fn push(&mut self, text: Text) -> bool {
        self.encoder.push(text).map(|block| self.send(block)).is_some()
    }

    /// For UTF-8 that is in a block already.
    pub fn push_block(&mut self, block: Block) {
        let before = self.encoder.take_rest();
        [before, block].into_iter().filter(|block| !block.is_empty()).for_each(|block| self.send(block));
    }

    /// Waits until there is room for another block. It fails once the save has.
    pub async fn catch_up(&mut self) -> store::Result<()> {
        self.wait_until_in_flight(MAX_BLOCKS_IN_FLIGHT - 1).await
    }

    /// Waits until all is written, for a caller that may yet [`Self::abandon`] the save.
    pub async fn write_rest(&mut self) -> store::Result<()> {
        let rest = self.encoder.take_rest();
        self.send(rest);
        self.wait_until_in_flight(0).await
    }

    /// The file is to hold no more than has been pushed. The preview goes on.
    pub fn stop_saving(&mut self) {
        self.push_block(Block::default());
        self.is_file_full = true;
    }

    /// As [`Save::name_unfinished`]. The file holds whole blocks, and more only after [`Self::write_rest`].
    pub async fn name_unfinished(&self, name: Vec<u16>, record: String) -> store::Result<PathBuf> {
        let naming =
            self.file.as_ref().map(|file| file.run(move |save| save.name_unfinished(&name, &record)));
        reply_to(naming).await?.ok_or_else(store::Error::ended)?
    }

    /// How many bytes [`Self::finish`] may read on the caller's own thread.
    pub fn bytes_to_preview_here(&self) -> u64 {
        if self.unstarted.is_some() { self.least_bytes } else { 0 }
    }

    /// Writes the rest and names the file. A short text is previewed here and now, while the pool saves it, which is
    /// quicker than waiting for another thread. While another process has the quota's lock it holds no thread, and gives up
    /// if it `is_aborted`.
    pub async fn finish(mut self, is_aborted: impl Fn() -> bool) -> store::Result<Outcome> {
        let rest = Arc::new(self.encoder.take_rest());
        let (bytes, same) = (self.sent_bytes + rest.len() as u64, Arc::clone(&rest));
        let quick = self.unstarted.take_if(|sink| sink.is_quick_over(&rest));
        self.preview_on_pool();
        let end_preview = move |mut sink: Box<dyn Sink>| {
            sink.write(&(rest as SharedBlock));
            sink.finish()
        };
        let previewing = self.preview.take().map(|preview| preview.finish(end_preview.clone()));
        let saved_bytes = if self.is_file_full { 0 } else { same.len() };
        let saving = self.file.as_ref().map(|file| {
            file.run(move |save| {
                save.end(&same[..saved_bytes]);
                save.publish()
            })
        });
        // The preview mostly ends last, and to be woken for the save before that would take a core from it.
        let preview = match quick {
            Some(sink) => Ok(Some(end_preview(sink))),
            None => reply_to(previewing).await,
        };
        let mut attempt = reply_to(saving).await?;
        while let Some(None) = attempt {
            if is_aborted() {
                self.abandon().await;
                return Err(store::Error::ended());
            }
            // Asked for before the attempt, so that a lock that is won during it is not slept through.
            let chance = store::cleanup::next_chance();
            attempt = reply_to(self.file.as_ref().map(|file| file.run(Save::publish))).await?;
            if let Some(None) = attempt {
                let _ = chance.await;
            }
        }
        let saved = match attempt.flatten() {
            Some(Err(error)) if !self.may_go_unsaved => return Err(error),
            saved => saved,
        };
        Ok(Outcome { bytes, saved, preview: preview? })
    }

    /// Ends once nothing is left on disk.
    pub async fn abandon(self) {
        let _ = reply_to(self.file.map(|file| file.finish(drop))).await;
    }

    fn preview_on_pool(&mut self) -> Option<&JobQueue<Box<dyn Sink>>> {
        self.preview = self.preview.take().or_else(|| self.unstarted.take().map(JobQueue::new));
        self.preview.as_ref()
    }

    fn send(&mut self, block: Block) {
        self.preview_on_pool();
        self.sent_bytes += block.len() as u64;
        let least_to_come = self.least_bytes.saturating_sub(self.sent_bytes);
        let block = Arc::new(block);
        let same = Arc::clone(&block);
        let file = self.file.as_ref().filter(|_| !self.is_file_full);
        self.in_flight.push_back(Receipt {
            file: file.map(|file| file.run(move |save| save.write(&same, least_to_come))),
            preview: self
                .preview
                .as_ref()
                .map(|preview| preview.run(move |sink| sink.write(&(block as SharedBlock)))),
        });
    }

    async fn wait_until_in_flight(&mut self, blocks: usize) -> store::Result<()> {
        while self.in_flight.len() > blocks
            && let Some(Receipt { file, preview }) = self.in_flight.pop_front()
        {
            reply_to(file).await?.filter(|_| !self.may_go_unsaved).transpose()?;
            reply_to(preview).await?;
        }
        Ok(())
    }
}

async fn reply_to<T>(job: Option<Reply<T>>) -> store::Result<Option<T>> {
    let Some(reply) = job else { return Ok(None) };
    reply.await.map(Some).map_err(|_| store::Error::refused("EIO", "write", "".as_ref(), "a job panicked"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pool::block_on;
    use crate::preview::{Ends, OrEnds};
    use crate::testing::request;

    #[test]
    fn the_file_and_the_preview_see_the_same_text() {
        let temp = tempfile::tempdir().unwrap();
        let text = "a😀\n".repeat(400_000);
        let outcome = block_on(async {
            let mut pass = Pass::new(Some(request(temp.path(), "s")), Some(Box::new(Ends::new(99))));
            for piece in text.encode_utf16().collect::<Vec<_>>().chunks(10_002) {
                pass.push(Text::Utf16(piece));
                pass.catch_up().await.unwrap();
                assert!(pass.in_flight.len() < MAX_BLOCKS_IN_FLIGHT);
            }
            pass.finish(|| false).await.unwrap()
        });
        assert!(std::fs::read_to_string(outcome.saved.unwrap().unwrap().path).unwrap() == text);
        let preview = outcome.preview.unwrap();
        assert_eq!((outcome.bytes, preview.bytes(), preview.lines()), (2_400_000, 2_400_000, 400_000));
    }

    #[test]
    fn the_spill_stands_though_its_preview_fails() {
        struct Broken;
        impl Sink for Broken {
            fn write(&mut self, _: &SharedBlock) {
                panic!("on purpose")
            }
            fn finish(self: Box<Self>) -> Box<dyn Preview> {
                unreachable!()
            }
        }
        for text in [vec![b'x'; 9], vec![b'x'; 9_000_000]] {
            let temp = tempfile::tempdir().unwrap();
            let outcome = block_on(async {
                let mut pass =
                    Pass::new(Some(request(temp.path(), "s")), Some(Box::new(OrEnds::new(Broken, 99))));
                for piece in text.chunks(30_000) {
                    pass.push(Text::Bytes(piece));
                    pass.catch_up().await.unwrap();
                }
                pass.finish(|| false).await.unwrap()
            });
            assert!(std::fs::read(outcome.saved.unwrap().unwrap().path).unwrap() == text);
            assert!(outcome.preview.unwrap().render(99, None).text.starts_with("xxxxxxxxx"));
        }
    }
}
