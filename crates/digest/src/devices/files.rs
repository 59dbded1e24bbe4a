//! Names files with a figure for each, in as much detail as there is room for.

use std::borrow::Cow;
use std::cmp::Reverse;

use dsh_spill_scan::utf8::lossy;

use super::tree::Tree;
use crate::page::notes::Notes;
use crate::text::look::find;

pub struct File<'a> {
    pub path: &'a [u8],
    /// Such as `12`, or `+3 -1`.
    pub figure: String,
    /// The heavier are named, where not all can be.
    pub weight: u64,
    /// The line at which its part of the text starts.
    pub first: u64,
}

/// The name itself, where git or `diff` has written it as a string of C. By default they do that to any name
/// that is not ASCII.
pub fn unquoted(written: &[u8]) -> Cow<'_, [u8]> {
    // `git grep` may put a revision and a colon before it.
    let (revision, quoted) = written.split_at(find(written, ":\"").map_or(0, |at| at + 1));
    let [b'"', inside @ .., b'"'] = quoted else { return written.into() };
    let (mut name, mut rest) = (revision.to_vec(), inside);
    loop {
        let byte;
        (byte, rest) = match *rest {
            [] => return name.into(),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ref after @ ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, after)
            }
            [b'\\', escaped, ref after @ ..] => {
                let control = b"abtnvfr".iter().zip(7..).find(|&(&letter, _)| letter == escaped);
                (control.map_or(escaped, |(_, code)| code), after)
            }
            [plain, ref after @ ..] => (plain, after),
        };
        name.push(byte);
    }
}

/// Gives each a note of its own, if that takes no more than `comfortable_bytes`.
pub fn list(notes: &mut Notes, files: &[File], comfortable_bytes: usize) {
    let copy = notes.clone_empty();
    let in_full = files
        .iter()
        .map(|file| format!("{} {}{}", lossy(file.path), file.figure, copy.at(", from", file.first)));
    let may_fit =
        files.iter().map(|file| file.path.len() + file.figure.len()).sum::<usize>() < comfortable_bytes;
    if may_fit
        && notes.sparing(notes.left().saturating_sub(comfortable_bytes), |notes| notes.push_all(in_full))
        || notes.attempt(|notes| by_directory(notes, files.iter().collect()))
    {
        return;
    }
    let mut heaviest: Vec<_> = files.iter().collect();
    heaviest.sort_by_key(|file| Reverse(file.weight));
    let spare = notes.left() / 4;
    let mut count = heaviest.len().min(notes.left() / 16);
    while count > 0
        && !notes.sparing(spare, |notes| notes.attempt(|notes| by_directory(notes, heaviest[..count].into())))
    {
        count = count * 4 / 5;
    }
    let mut tree = Tree::default();
    heaviest[count..].iter().for_each(|file| tree.add_path(file.path, None));
    if notes.push("those are the largest; this is where others are, with how many files each directory has") {
        tree.describe_directories(notes);
    }
}

/// Returns whether all of them fitted.
fn by_directory(notes: &mut Notes, mut files: Vec<&File>) -> bool {
    fn parts<'a>(file: &File<'a>) -> (&'a [u8], &'a [u8]) {
        file.path.split_at(
            file.path.iter().rposition(|&byte| byte == b'/' || byte == b'\\').map_or(0, |at| at + 1),
        )
    }
    files.sort_by_cached_key(|file| (parts(file).0, file.first));
    files.chunk_by(|a, b| parts(a).0 == parts(b).0).all(|alike| {
        let lead = match parts(alike[0]).0 {
            [] => String::new(),
            directory => format!("in {}: ", lossy(directory)),
        };
        notes.list(&lead, alike.iter().map(|file| [&lossy(parts(file).1), " ", &file.figure].concat()))
            == alike.len()
    })
}
