//! A JSON reader that is handed blocks, and holds no more than one short token. Crates that stream
//! either pull their input or hold each string whole. It also takes Python's `NaN`, and a trailing comma.

use dsh_spill_scan::lanes::{Lanes, places};

/// Deeper than this, a text is taken not to be JSON.
const MAX_DEPTH: usize = 100_000;
const MAX_WORD_BYTES: usize = 400;

pub trait Listener {
    /// Takes `{` or `[`.
    fn open(&mut self, bracket: u8);
    fn close(&mut self);
    /// A number, `true`, `false` or `null`.
    fn word(&mut self, word: &[u8]);
    fn begin_string(&mut self, is_key: bool);
    /// As it is written, escapes and all.
    fn string_piece(&mut self, piece: &[u8]);
    fn end_string(&mut self, is_key: bool);
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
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
    state: State,
    brackets: Vec<u8>,
    word: Vec<u8>,
}

impl Tokenizer {
    pub fn is_between_values(&self) -> bool {
        self.state == State::Between
    }

    /// Returns how many bytes it took, which is all of them unless a value at the top ends. If they are not
    /// JSON, it fails with an offset in the line where that shows.
    pub fn read(&mut self, block: &[u8], listener: &mut impl Listener) -> Result<usize, usize> {
        let mut at = 0;
        while let Some(&byte) = block.get(at) {
            let in_object = self.brackets.last() == Some(&b'{');
            self.state = match (self.state, byte) {
                (State::String { is_key, is_escaped }, _) => {
                    at += self.read_string(&block[at..], is_key, is_escaped, listener).ok_or(at)?;
                    continue;
                }
                (State::Word, _)
                | (
                    State::Value | State::ValueOrClose,
                    b'0'..=b'9' | b'-' | b't' | b'f' | b'n' | b'N' | b'I',
                ) => {
                    at += self.read_word(&block[at..], listener).ok_or(at)?;
                    continue;
                }
                (_, b' ' | b'\n' | b'\r' | b'\t') => {
                    at += block[at..].len() - block[at..].trim_ascii_start().len();
                    continue;
                }
                (State::Between | State::Value | State::ValueOrClose, b'{' | b'[')
                    if self.brackets.len() < MAX_DEPTH =>
                {
                    self.brackets.push(byte);
                    listener.open(byte);
                    if byte == b'{' { State::KeyOrClose } else { State::ValueOrClose }
                }
                (State::KeyOrClose | State::ValueOrClose | State::CommaOrClose, b'}' | b']')
                    if in_object == (byte == b'}') =>
                {
                    self.brackets.pop();
                    listener.close();
                    if self.brackets.is_empty() {
                        self.state = State::Between;
                        return Ok(at + 1);
                    }
                    State::CommaOrClose
                }
                (state @ (State::KeyOrClose | State::Value | State::ValueOrClose), b'"') => {
                    let is_key = state == State::KeyOrClose;
                    listener.begin_string(is_key);
                    State::String { is_key, is_escaped: false }
                }
                (State::Colon, b':') => State::Value,
                (State::CommaOrClose, b',') if in_object => State::KeyOrClose,
                (State::CommaOrClose, b',') => State::ValueOrClose,
                _ => return Err(at),
            };
            at += 1;
        }
        Ok(at)
    }

    fn read_string(
        &mut self,
        rest: &[u8],
        is_key: bool,
        is_escaped: bool,
        listener: &mut impl Listener,
    ) -> Option<usize> {
        let mut at = usize::from(is_escaped && rest[0] != b'\n');
        let marks = |lanes: &Lanes| lanes.any_of(*b"\"\\\n");
        while let Some(found) = rest.get(at..).and_then(|unread| places(unread, marks).next()) {
            at += found;
            match rest[at..] {
                [b'\\', b'\n', ..] => at += 1,
                [b'\\', ..] => at += 2,
                [b'"', ..] => {
                    listener.string_piece(&rest[..at]);
                    listener.end_string(is_key);
                    self.state = if is_key { State::Colon } else { State::CommaOrClose };
                    return Some(at + 1);
                }
                _ => return None,
            }
        }
        listener.string_piece(rest);
        self.state = State::String { is_key, is_escaped: at > rest.len() };
        Some(rest.len())
    }

    fn read_word(&mut self, rest: &[u8], listener: &mut impl Listener) -> Option<usize> {
        let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        let length = rest.iter().take(MAX_WORD_BYTES + 1).take_while(in_word).count();
        if self.word.len() + length > MAX_WORD_BYTES {
            return None;
        } else if length == rest.len() || !self.word.is_empty() {
            self.word.extend_from_slice(&rest[..length]);
        }
        self.state = State::Word;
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
            self.state = State::CommaOrClose;
        }
        Some(length)
    }
}
