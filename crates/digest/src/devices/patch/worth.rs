//! How much a reviewer would want to see a file of a diff, or one of its changed lines.

use dsh_spill_scan::lanes::{Lanes, starts_with_any};
use foldhash::HashSet;

use super::syntax::Change;
use crate::text::key::{Key, combine, hash_of, shape_of};
use crate::text::look::{is_indented, is_wordless};
use crate::text::rules::{self, Meaning, Meanings};
use crate::text::split::Line;

/// Of an added line of code that is like no other.
pub const FULL_WORTH: u8 = 16;
/// Of a change that tells nothing. Only context is worth 0.
pub const LEAST_WORTH: u8 = 1;
/// The lines of a file with no more interest than this are not judged one by one.
pub const LEAST_INTEREST: f32 = 0.02;
const MAX_KINDS: usize = 1 << 15;

/// It is 1 for source, and for the list of what a project depends on.
pub fn interest_of(path: &[u8]) -> f32 {
    const LESSER: Meanings = Meanings::of(&[Meaning::Generated, Meaning::TestFile, Meaning::SupportFile]);
    if path.rsplit(|&byte| byte == b'/').next().is_some_and(|name| rules::is(Meaning::Manifest, name)) {
        return 1.0;
    }
    let marks = (0..path.len()).filter(|&at| matches!(path[at], b'/' | b'.' | b'-' | b'_'));
    let starts = marks.flat_map(|at| at + usize::from(path[at] == b'/')..=at + 1).chain([0]);
    let meanings = starts.filter_map(|start| Some(rules::first_of(LESSER, &path[start..])?.0));
    match meanings.min_by_key(|&meaning| meaning as u8) {
        Some(Meaning::Generated) => LEAST_INTEREST,
        Some(Meaning::TestFile) => 0.4,
        Some(_) => 0.3,
        None => 1.0,
    }
}

/// Remembers the kinds of line that have changed. One that comes again, with other numbers or in another file, is
/// a bump of a version, or one edit that was made in many files.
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
        let code = line.text.get(1..).unwrap_or_default().trim_ascii_start();
        let from_code = &line.buffer[line.text.len() - code.len()..];
        if is_wordless(code) {
            return LEAST_WORTH;
        }
        let (start, is_nested) = (Lanes::of_first(from_code, code.len()), is_indented(&line.text[1..]));
        // Leaving out numbers and punctuation takes several times as long as hashing, and does little for most code.
        let kind = match is_nested && start.digits() == 0 {
            true => combine(hash_of(code), line.text[0].into()),
            false => shape_of(line.buffer, line.text.len()).kind,
        };
        if !self.kinds.insert(kind) {
            return if kind == 0 { LEAST_WORTH } else { 2 };
        }
        // A lone word is mostly an item of a list, such as a list of imports.
        let is_slight = starts_with_any(code, &["//", "/*", "*", "# "]) || start.equal(b' ') == 0;
        match (change, is_slight) {
            _ if !is_nested && rules::is(Meaning::Import, code) => LEAST_WORTH,
            (Change::Added, false) => FULL_WORTH,
            (Change::Added, true) | (_, false) => FULL_WORTH / 8 * 3,
            (_, true) => 2,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_judged_by_its_whole_words() {
        for (interest, paths) in [
            (
                LEAST_INTEREST,
                &["Cargo.lock", "a/package-lock.json", "go.sum", "tests/a.snap", "a_pb2.py"][..],
            ),
            (0.4, &["test/a.js", "src/__tests__/a.js", "unit_tests/a.json", "a_test.go", "a.spec.ts"]),
            (0.3, &["README.md", ".github/workflows/ci.yml", "docs/conf.py"]),
            (
                1.0,
                &["src/lock.rs", "latest/a.js", "redist/a.c", "admin.js", "a.md.rs", "web/package.json", ""],
            ),
        ] {
            for path in paths {
                assert_eq!(interest_of(path.as_bytes()), interest, "{path}");
            }
        }
    }
}
