//! How much a reviewer would want to see a file of a diff, or one of its changed lines.

use dsh_spill_scan::lanes::starts_with_any;
use foldhash::HashSet;
use memchr::memchr;

use super::syntax::Change;
use crate::text::key::{Key, shape_of};
use crate::text::look::is_indented;
use crate::text::rules::{self, Meaning, Meanings};
use crate::text::split::Line;

/// Of an added line of code that is like no other. Context is worth 0, and every change at least 1.
pub const FULL_WORTH: u8 = 16;
/// The lines of a file with no more interest than this are not judged one by one.
pub const LEAST_INTEREST: f32 = 0.02;
const MAX_KINDS: usize = 1 << 15;

/// It is 1 for source.
pub fn interest_of(path: &[u8]) -> f32 {
    const LESSER: Meanings = Meanings::of(&[Meaning::Generated, Meaning::TestFile, Meaning::SupportFile]);
    match rules::first_of(LESSER, path) {
        Some((Meaning::Generated, _)) => LEAST_INTEREST,
        Some((Meaning::TestFile, _)) => 0.4,
        Some(_) => 0.3,
        None => 1.0,
    }
}

/// Remembers the kinds of line that have changed. One that comes again, with other numbers or in another file, is
/// a bump of a version, code that has moved, or one edit that was made in many files.
#[derive(Default)]
pub struct Appraiser {
    kinds: HashSet<Key>,
}

impl Appraiser {
    /// For a line that is not context.
    pub fn worth_of(&mut self, line: &Line, change: Change) -> u8 {
        if change == Change::Unknown {
            return FULL_WORTH / 2;
        } else if self.kinds.len() == MAX_KINDS {
            self.kinds.clear();
        }
        let code = line.text.get(1..).unwrap_or_default().trim_ascii();
        let kind = shape_of(line.buffer, line.text.len()).kind;
        if kind == 0 || !self.kinds.insert(kind) {
            return if kind == 0 { 1 } else { 2 };
        }
        // A lone word is mostly an item of a list, such as a list of imports.
        let is_slight = starts_with_any(code, &["//", "/*", "*", "# "]) || memchr(b' ', code).is_none();
        match (change, is_slight) {
            _ if !is_indented(&line.text[1..]) && rules::is(Meaning::Import, code) => 1,
            (Change::Added, false) => FULL_WORTH,
            (Change::Added, true) | (_, false) => FULL_WORTH / 8 * 3,
            (_, true) => 2,
        }
    }
}
