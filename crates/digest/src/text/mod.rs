//! From bytes to lines, and what can be told of one line alone.

mod abridge;
pub mod clues;
mod flood;
pub mod hints;
pub mod key;
pub mod look;
pub mod numbering;
mod rows;
pub mod rules;
pub mod sample;
pub mod shell;
pub mod split;
pub mod terminal;
pub mod words;

/// Stands inside a line that is shown in part.
pub const PART_OMITTED: &str = " [... part of line omitted ...] ";

/// A line of the text, as it would be shown.
#[derive(Clone, Copy)]
pub struct Quote<'a> {
    pub number: u64,
    pub text: &'a [u8],
    /// How many bytes of `text` are ours, such as [`PART_OMITTED`].
    pub added_bytes: u16,
}

/// A [`Quote`] that outlasts its block.
#[derive(Clone, Default)]
pub struct Excerpt {
    pub number: u64,
    pub text: Vec<u8>,
    added_bytes: u16,
}

impl Excerpt {
    pub fn quote(&self) -> Quote<'_> {
        Quote { number: self.number, text: &self.text, added_bytes: self.added_bytes }
    }

    /// Becomes another line, in the memory that it has.
    pub fn replace(&mut self, quote: Quote) {
        quote.text.clone_into(&mut self.text);
        (self.number, self.added_bytes) = (quote.number, quote.added_bytes);
    }
}

impl From<Quote<'_>> for Excerpt {
    fn from(Quote { number, text, added_bytes }: Quote) -> Self {
        Self { number, text: text.into(), added_bytes }
    }
}
