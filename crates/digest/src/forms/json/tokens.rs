//! A JSON reader that is handed blocks, and holds no more than one short token. Crates that stream
//! either pull their input or hold each string whole. It also takes Python's `NaN`, and a trailing comma.

use dsh_spill_scan::lanes::{LANES, Lanes};

/// Deeper than this, a text is taken not to be JSON.
const MAX_DEPTH: usize = 100_000;
const MAX_WORD_BYTES: usize = 400;

pub trait Listener {
    /// Takes `{` or `[`.
    fn open(&mut self, bracket: u8);
    fn close(&mut self);
    /// A number, `true`, `false` or `null`.
    fn word(&mut self, word: &[u8]);
    /// As it is written, escapes and all.
    fn string_piece(&mut self, piece: &[u8], is_key: bool);
    fn end_key(&mut self);
    fn end_string(&mut self);
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Due {
    /// At the top, where another object or array may follow, as in JSON Lines.
    #[default]
    Between,
    Value,
    ValueOrClose,
    KeyOrClose,
    Colon,
    CommaOrClose,
    Word,
    String {
        is_key: bool,
        is_escaped: bool,
    },
}

#[derive(Default)]
pub struct Tokenizer {
    state: Due,
    brackets: Vec<u8>,
    word: Vec<u8>,
}

/// Finds the bytes that end a string or start an escape. One look at [`LANES`] bytes serves several short strings.
struct StringMarks<'a> {
    block: &'a [u8],
    /// The stretch that was looked at last, and a bit for each mark in it.
    start: usize,
    end: usize,
    bits: u64,
}

impl StringMarks<'_> {
    /// `at` never goes back.
    #[inline(always)]
    fn first_from(&mut self, mut at: usize) -> Option<usize> {
        loop {
            if at >= self.end {
                let rest = self.block.get(at..).filter(|rest| !rest.is_empty())?;
                (self.start, self.end, self.bits) = (at, at + LANES, Lanes::of(rest).any_of(*b"\"\\\n"));
            }
            match self.bits >> (at - self.start) {
                0 => at = self.end,
                bits => return Some(at + bits.trailing_zeros() as usize),
            }
        }
    }
}

/// It counts no more than eight.
#[inline]
fn leading_spaces(text: &[u8]) -> usize {
    let others = |&bytes| u64::from_le_bytes(bytes) ^ u64::from_le_bytes([b' '; 8]);
    text.first_chunk().map_or(0, |bytes| others(bytes).trailing_zeros() as usize / 8)
}

impl Tokenizer {
    pub fn is_between_values(&self) -> bool {
        self.state == Due::Between
    }

    /// Returns how many bytes it took, which is all of them unless a value at the top ends. If they are not
    /// JSON, it fails with an offset in the line where that shows.
    pub fn read(&mut self, block: &[u8], listener: &mut impl Listener) -> Result<usize, usize> {
        let (mut at, mut marks) = (0, StringMarks { block, start: 0, end: 0, bits: 0 });
        while let Some(&byte) = block.get(at) {
            self.state = match (self.state, byte) {
                (Due::String { is_key, is_escaped }, _) => {
                    at = self.read_string(&mut marks, at, is_key, is_escaped, listener)?;
                    continue;
                }
                (state @ (Due::KeyOrClose | Due::Value | Due::ValueOrClose), b'"') => {
                    at = self.read_string(&mut marks, at + 1, state == Due::KeyOrClose, false, listener)?;
                    at += self.read_punctuation(&block[at..]);
                    continue;
                }
                (Due::Word, _)
                | (Due::Value | Due::ValueOrClose, b'0'..=b'9' | b'-' | b't' | b'f' | b'n' | b'N' | b'I') => {
                    at += self.read_word(&block[at..], listener).ok_or(at)?;
                    at += self.read_punctuation(&block[at..]);
                    continue;
                }
                (_, b' ' | b'\n' | b'\r' | b'\t') => {
                    at += 1 + leading_spaces(&block[at + 1..]);
                    continue;
                }
                (Due::Between | Due::Value | Due::ValueOrClose, b'{' | b'[')
                    if self.brackets.len() < MAX_DEPTH =>
                {
                    self.brackets.push(byte);
                    listener.open(byte);
                    if byte == b'{' { Due::KeyOrClose } else { Due::ValueOrClose }
                }
                (Due::KeyOrClose | Due::ValueOrClose | Due::CommaOrClose, b'}' | b']')
                    if (self.brackets.last() == Some(&b'{')) == (byte == b'}') =>
                {
                    self.brackets.pop();
                    listener.close();
                    if self.brackets.is_empty() {
                        self.state = Due::Between;
                        return Ok(at + 1);
                    }
                    Due::CommaOrClose
                }
                (Due::Colon, b':') => Due::Value,
                (Due::CommaOrClose, b',') => self.after_comma(),
                _ => return Err(at),
            };
            at += 1;
        }
        Ok(at)
    }

    /// Takes the colon or the comma that nearly always follows a scalar, which spares a turn of the loop.
    #[inline(always)]
    fn read_punctuation(&mut self, rest: &[u8]) -> usize {
        self.state = match (self.state, rest) {
            (Due::Colon, [b':', ..]) => Due::Value,
            (Due::CommaOrClose, [b',', ..]) => self.after_comma(),
            _ => return 0,
        };
        1 + usize::from(matches!(rest, [_, b' ', ..]))
    }

    #[inline(always)]
    fn after_comma(&self) -> Due {
        if self.brackets.last() == Some(&b'{') { Due::KeyOrClose } else { Due::ValueOrClose }
    }

    /// Reads from `start` to the end of the string or of the block, and returns where it stopped.
    #[inline(always)]
    fn read_string(
        &mut self,
        marks: &mut StringMarks,
        start: usize,
        is_key: bool,
        is_escaped: bool,
        listener: &mut impl Listener,
    ) -> Result<usize, usize> {
        let block = marks.block;
        let mut at = start + usize::from(is_escaped && block[start] != b'\n');
        while let Some(found) = marks.first_from(at) {
            at = match block[found..] {
                [b'"', ..] => {
                    listener.string_piece(&block[start..found], is_key);
                    self.state = if is_key {
                        listener.end_key();
                        Due::Colon
                    } else {
                        listener.end_string();
                        Due::CommaOrClose
                    };
                    return Ok(found + 1);
                }
                [b'\\', b'\n', ..] => found + 1,
                [b'\\', ..] => found + 2,
                _ => return Err(found),
            }
        }
        listener.string_piece(&block[start..], is_key);
        self.state = Due::String { is_key, is_escaped: at > block.len() };
        Ok(block.len())
    }

    #[inline]
    fn read_word(&mut self, rest: &[u8], listener: &mut impl Listener) -> Option<usize> {
        // Most words are small whole numbers.
        let digits = rest.iter().take(20).take_while(|byte| byte.is_ascii_digit()).count();
        if self.state != Due::Word && rest.get(digits) == Some(&b',') {
            listener.word(&rest[..digits]);
            self.state = Due::CommaOrClose;
            return Some(digits);
        }
        let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        let length = rest.iter().take(MAX_WORD_BYTES + 1).take_while(in_word).count();
        if self.word.len() + length > MAX_WORD_BYTES {
            return None;
        } else if length == rest.len() || !self.word.is_empty() {
            self.word.extend_from_slice(&rest[..length]);
        }
        self.state = Due::Word;
        if length < rest.len() {
            let word = if self.word.is_empty() { &rest[..length] } else { &self.word };
            let is_number =
                word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
            if !is_number
                && !matches!(word, b"true" | b"false" | b"null" | b"NaN" | b"Infinity" | b"-Infinity")
            {
                return None;
            }
            listener.word(word);
            self.word.clear();
            self.state = Due::CommaOrClose;
        }
        Some(length)
    }
}
