//! The preview that shows what a command was run to learn. It selects and cleans, and never rewords.
//!
//! Blocks are `split` into lines as a `terminal` would show them. Each line has a `signal` and is one of
//! some `kinds`. The `form` of the text says how lines are valued, and the best are `kept`. At the end a
//! `choice` of them makes a `selection`, which is laid out on a `page` with `remarks` on its gaps.
//! JSON gets an outline instead.

mod choice;
mod diff;
mod document;
mod form;
mod json;
mod kept;
mod kinds;
mod lines;
mod log;
mod page;
mod remarks;
mod selection;
mod shell;
mod signal;
mod split;
mod terminal;
#[cfg(test)]
mod tests;
mod words;

use super::sink::{Preview, Shown, Sink};
use json::{Json, Outlined};
use lines::Lines;
use selection::Selection;

/// No digest is longer, whatever the room.
const MAX_ROOM: usize = 1 << 20;

pub struct Digest {
    lines: Lines,
    /// Until the text turns out not to be JSON.
    json: Option<Json>,
    /// How many JSON strings it is inside.
    nesting: u8,
}

impl Digest {
    pub fn new(max_room: usize) -> Self {
        Self::nested(max_room.min(MAX_ROOM), 0)
    }

    fn nested(max_room: usize, nesting: u8) -> Self {
        Self { lines: Lines::new(max_room, 1), json: Some(Json::new(max_room, nesting)), nesting }
    }

    fn into_digested(self) -> Digested {
        let has_numbers = self.nesting == 0;
        Digested {
            bytes: self.lines.bytes(),
            whole: self.lines.whole(),
            lines: self.lines.finish(has_numbers),
            outline: self.json.and_then(|json| json.finish(has_numbers)),
        }
    }
}

impl Sink for Digest {
    fn write(&mut self, block: &[u8]) {
        self.lines.write(block);
        self.json.take_if(|json| !json.write(block));
    }

    fn finish(self: Box<Self>) -> Box<dyn Preview> {
        Box::new(self.into_digested())
    }
}

struct Digested {
    bytes: u64,
    whole: Option<String>,
    lines: Selection,
    outline: Option<Outlined>,
}

impl Preview for Digested {
    fn bytes(&self) -> u64 {
        self.bytes
    }

    fn lines(&self) -> u64 {
        self.lines.extent.last
    }

    fn wanted_bytes(&self) -> usize {
        16_000
    }

    fn render(&self, room: usize) -> Shown {
        if let Some(whole) = self.whole.clone().filter(|whole| whole.len() <= room) {
            return Shown { text: whole, omitted_bytes: 0 };
        }
        let room = room.min(MAX_ROOM);
        let outline = self.outline.as_ref().and_then(|outline| outline.render(room));
        let (text, shown_bytes) = outline.unwrap_or_else(|| self.lines.render(room));
        Shown { text, omitted_bytes: self.bytes.saturating_sub(shown_bytes) }
    }
}
