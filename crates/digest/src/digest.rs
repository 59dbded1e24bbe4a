//! Takes a text in blocks, and holds its start until there is enough to tell its form.

use crate::digested::Digested;
use crate::page::ends::Ends;
use crate::page::room::MAX_ROOM;
use crate::rank::Options;
use crate::reading::Reading;
use crate::text::sample::SAMPLE_BYTES;

/// Reads a text in blocks.
pub struct Digest {
    options: Options,
    /// How many JSON strings it is inside.
    nesting: u8,
    ends: Ends,
    /// `None` until there is enough of the text to tell its form.
    reading: Option<Reading>,
}

impl Digest {
    /// Starts on an empty text.
    pub fn new(options: Options) -> Self {
        Self::nested(options, 0)
    }

    pub(crate) fn nested(mut options: Options, nesting: u8) -> Self {
        options.max_room = options.max_room.min(MAX_ROOM);
        let ends = Ends::new(SAMPLE_BYTES.max(options.max_room + 1), options.max_room + 2);
        Self { options, nesting, ends, reading: None }
    }

    /// A block may end anywhere, and need not be valid UTF-8.
    pub fn write(&mut self, mut block: &[u8]) {
        if self.reading.is_none() {
            let missing = SAMPLE_BYTES - self.ends.head.len();
            let Some((sampled, rest @ [_, ..])) = block.split_at_checked(missing) else {
                return self.ends.push(block);
            };
            self.ends.push(sampled);
            self.reading = Some(Reading::begin(&mut self.ends, false, &self.options, self.nesting));
            block = rest;
        }
        self.ends.push(block);
        self.reading.iter_mut().for_each(|reading| reading.write(block));
    }

    /// Gives [`Hints::exit_code`](crate::Hints::exit_code), for a caller that learns it only once the text has ended.
    pub fn exited(&mut self, code: i32) {
        self.options.hints.exit_code = Some(code);
    }

    /// Ends the text.
    pub fn finish(mut self) -> Digested {
        let reading =
            self.reading.unwrap_or_else(|| Reading::begin(&mut self.ends, true, &self.options, self.nesting));
        reading.finish(self.ends, self.options, self.nesting)
    }
}
