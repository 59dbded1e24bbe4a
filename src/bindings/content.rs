//! A text that is read over many turns of the event loop.

use napi::JsString;
use napi::bindgen_prelude::*;

use super::chunk::{Chunk, Layout, slices};
use super::js::Held;
use super::tasks::JsThread;
use crate::text::Text;

pub enum Kept {
    /// In an array, since Node-API holds only objects.
    String(Held, Layout),
    /// A copy, since the caller may reuse its buffer at once.
    Bytes(Vec<u8>),
}

impl Kept {
    pub fn new(env: &Env, chunk: Chunk) -> Result<Self> {
        match chunk {
            Chunk::String(string, layout) => {
                let holder = Array::from_vec(env, vec![string])?;
                Ok(Self::String(Held::new(env, &holder.coerce_to_object()?)?, layout))
            }
            Chunk::Bytes(bytes) => Ok(Self::Bytes(bytes.into_owned())),
        }
    }

    /// Each one encodes to at least a byte.
    pub fn units(&self) -> usize {
        match self {
            Self::String(_, layout) => layout.units,
            Self::Bytes(bytes) => bytes.len(),
        }
    }

    /// Hands `reader` each slice, and lets the event loop turn as it goes.
    pub async fn read(&self, thread: &JsThread, reader: &mut impl Reader) -> Result<()> {
        for range in slices(self.units()) {
            let (units, units_to_come) = (range.len(), self.units() - range.end);
            let mut take = |text: Text| reader.take(text, units_to_come);
            match self {
                Self::String(held, layout) => {
                    layout.read(held.get()?.get_element::<JsString>(0)?, range, take)?
                }
                Self::Bytes(bytes) => take(Text::Bytes(&bytes[range])),
            }
            reader.ready().await?;
            thread.pace(units).await;
        }
        Ok(())
    }
}

pub trait Reader {
    fn take(&mut self, slice: Text, units_to_come: usize);

    /// Ends when it can take another slice, or fails to stop the reading.
    async fn ready(&mut self) -> Result<()> {
        Ok(())
    }
}
