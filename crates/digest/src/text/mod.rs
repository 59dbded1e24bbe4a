//! From bytes to pieces, and what can be told of one piece alone.

pub mod clues;
pub mod command;
pub mod cuts;
pub mod definitions;
mod ends;
pub mod hints;
pub mod hunk;
pub mod key;
pub mod look;
mod redraw;
pub mod rules;
pub mod shell;
pub mod split;
mod terminal;
pub mod tokens;
pub mod words;

bitflags::bitflags! {
    /// What is known of a piece.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Traits: u32 {
        /// It is not the first piece of its line.
        const CONTINUES = 1;
        /// It is not the last piece of its line.
        const GOES_ON = 1 << 1;
        /// A CR with no LF parts it from the piece before.
        const AFTER_CR = 1 << 2;
        /// It was written for a terminal.
        const STYLED = 1 << 3;
        const RED = 1 << 4;
        /// It may have control characters, and so be binary.
        const HAS_CONTROLS = 1 << 5;
        /// It is the value of a name in the piece before, or the rest of a word. It is never shown without that piece.
        const LEANS = 1 << 6;
        /// The cut after it is between two double quotes.
        const ENDS_IN_STRING = 1 << 7;

        const BINARY = 1 << 8;
        /// It is punctuation or nothing.
        const WORDLESS = 1 << 9;
        const HAS_DIGITS = 1 << 10;
        /// It is between `-----BEGIN` and `-----END`, or is the latter.
        const ARMORED = 1 << 11;
        /// It is in a file's hunk or a document's block of code, so a failure in it is only mentioned.
        const QUOTED = 1 << 12;
        const IN_JSON = 1 << 13;
        /// A tool wrote it to say that something failed.
        const REPORTS = 1 << 14;
        /// It is under the heading of a failing test.
        const IN_TEST = 1 << 15;
        /// It is a finding with a code, such as `TS2322`.
        const HAS_CODE = 1 << 16;
        /// It is indented, or starts as the line before it does.
        const RUNS_ON = 1 << 17;
        /// It is the line that the text repeats most, apart from its digits.
        const USUAL = 1 << 18;
        /// It does not have the columns of the table that it stands in.
        const OUT_OF_TABLE = 1 << 19;
        const BEYOND_ASCII = 1 << 20;
        /// Its kind has a word of trouble or a place in a source file.
        const HAS_CLUES = 1 << 21;
    }
}
