//! JSON gets an outline. A few lines may stand before it, such as headers, and after it, such as the shell's.

mod outline;
mod tokens;
mod tree;
mod unescape;

use memchr::{memchr, memchr_iter};

use super::lines::Lines;
use super::selection::Selection;
use super::split::MAX_WHOLE_BYTES;
use tokens::Tokenizer;
use tree::{Builder, Tree};

const MAX_BYTES_BEFORE: usize = 2 << 10;

pub struct Json {
    before: Vec<u8>,
    tokenizer: Tokenizer,
    builder: Builder,
    /// Of the JSON itself.
    bytes: u64,
    newlines: u64,
    after: Option<Box<Lines>>,
    max_room: usize,
}

impl Json {
    pub fn new(max_room: usize, nesting: u8) -> Self {
        let (tokenizer, builder) = (Tokenizer::default(), Builder::new(max_room, nesting));
        Self { before: Vec::new(), tokenizer, builder, bytes: 0, newlines: 0, after: None, max_room }
    }

    /// Returns false once the text is better shown as lines.
    pub fn write(&mut self, mut rest: &[u8]) -> bool {
        while let Some(&next) = rest.first() {
            if let Some(after) = &mut self.after {
                after.write(rest);
                return after.bytes() <= self.bytes;
            }
            let Some(taken) = self.take(next, rest) else { return false };
            rest = &rest[taken..];
        }
        true
    }

    fn take(&mut self, next: u8, rest: &[u8]) -> Option<usize> {
        if self.bytes == 0 && !(matches!(next, b'{' | b'[') && self.is_at_line_start()) {
            self.before.push(next);
            return (self.before.len() <= MAX_BYTES_BEFORE).then_some(1);
        }
        let is_after_value = self.bytes > 0 && self.tokenizer.is_between_values();
        let taken = match next {
            _ if is_after_value && next.is_ascii_whitespace() => 1,
            // Short records read well as lines, with their numbers, their end and their rare kinds.
            b'{' if is_after_value && self.newlines == 1 && self.bytes <= MAX_WHOLE_BYTES as u64 => {
                return None;
            }
            _ if is_after_value && next != b'{' => {
                let first = memchr_iter(b'\n', &self.before).count() as u64 + self.newlines + 1;
                self.after = Some(Box::new(Lines::new(self.max_room, first)));
                0
            }
            _ => self.tokenizer.read(rest, &mut self.builder)?,
        };
        self.bytes += taken as u64;
        self.newlines += memchr_iter(b'\n', &rest[..taken]).count() as u64;
        Some(taken)
    }

    fn is_at_line_start(&self) -> bool {
        matches!(
            self.before
                .rsplit(|&byte| byte != b' ')
                .next()
                .map(|indent| &self.before[..self.before.len() - indent.len()]),
            Some([] | [.., b'\n'] | [0xEF, 0xBB, 0xBF])
        )
    }

    /// `None` unless the JSON is whole, and most of the text.
    pub fn finish(self, has_numbers: bool) -> Option<Outlined> {
        if self.bytes <= self.before.len() as u64 || !self.tokenizer.is_between_values() {
            return None;
        }
        let before = memchr(b'\n', &self.before).map(|_| {
            let mut lines = Lines::new(self.max_room, 1);
            lines.write(self.before.trim_ascii_end());
            lines.finish(has_numbers)
        });
        Some(Outlined {
            before,
            tree: self.builder.finish(),
            after: self.after.map(|after| after.finish(has_numbers)),
        })
    }
}

pub struct Outlined {
    before: Option<Selection>,
    tree: Tree,
    after: Option<Selection>,
}

impl Outlined {
    /// At most `room` bytes, and how many bytes of the text are in them. `None` if that is too little.
    pub fn render(&self, room: usize) -> Option<(String, u64)> {
        let around = |lines: &Option<Selection>, room| {
            lines.as_ref().map(|lines| lines.render(room)).unwrap_or_default()
        };
        let (before, after) = (around(&self.before, room / 6), around(&self.after, room / 3));
        if self.after.is_some() && after.1 == 0 {
            return None;
        }
        let outline = outline::outline(&self.tree, room.checked_sub(before.0.len() + after.0.len() + 2)?)?;
        let parts = [before.0, outline.0, after.0].into_iter().filter(|part| !part.is_empty());
        Some((parts.collect::<Vec<_>>().join("\n"), before.1 + outline.1 + after.1))
    }
}
