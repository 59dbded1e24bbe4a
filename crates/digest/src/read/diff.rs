//! Reads diffs: which lines are in hunks, and how many each file has added and removed.

use super::pieces::{Id, Piece, Pieces, Role};
use crate::text::Traits;
use crate::text::hunk::{Body, Change};
use crate::text::rules::Meaning;

/// Between the line that starts a file and its first hunk there are no more than so many.
const MAX_HEADER_LINES: u64 = 8;

/// The part of a diff for one file, in one commit.
#[derive(Clone, Copy, Default)]
pub struct FileDiff {
    /// The piece that names it best.
    pub title: Id,
    pub first_line: u64,
    pub added: u64,
    pub removed: u64,
    pub hunks: u32,
    /// Some hunk did not have just the lines that its header counts.
    pub is_doubtful: bool,
    /// How many commits have begun up to it.
    pub commit: u32,
}

#[derive(Default)]
pub struct Diff {
    pub files: Vec<FileDiff>,
    /// The files whose titles have been let go, and their lines.
    others: (u64, FileDiff),
    pub commits: u32,
    /// The last line that was part of the last file's diff.
    pub last_line: u64,
    body: Option<Body>,
    /// Of all the hunks of files.
    pub bytes: u64,
}

impl Diff {
    /// If the line is the next of a hunk, its role, and whether the hunk is a file's. Others are in tests' reports.
    #[inline]
    pub fn read_in_hunk(&mut self, piece: &Piece, text: &[u8]) -> Option<(Role, bool)> {
        let body = self.body.as_mut()?;
        let (change, is_complete) = (body.take(text), body.is_complete());
        let file = self.files.last_mut().filter(|_| self.last_line + 1 == piece.line);
        let Some(change) = change else {
            // A line with a sign that the header did not count.
            let has_more =
                matches!(text, [b'+' | b'-', ..]) && !matches!(text, b"-- " | [b'-', b'-', b'-', ..]);
            file.into_iter().for_each(|file| file.is_doubtful |= !is_complete || has_more);
            self.body = None;
            return None;
        };
        let is_of_file = file.is_some();
        if let Some(file) = file {
            file.added += u64::from(change == Change::Added);
            file.removed += u64::from(change == Change::Removed);
            (self.last_line, self.bytes) = (piece.line, self.bytes + text.len() as u64 + 1);
        }
        let role = match change {
            Change::Context => Role::Context,
            Change::Added => Role::Added,
            Change::Removed => Role::Removed,
        };
        Some((role, is_of_file))
    }

    /// Takes a line that is in no hunk. `meaning` is that of the first rule that it matches.
    #[inline]
    pub fn read_other(
        &mut self,
        pieces: &Pieces,
        piece: &Piece,
        text: &[u8],
        meaning: Option<Meaning>,
    ) -> Role {
        match (meaning, text) {
            (Some(Meaning::DiffStart), _) => self.begin_file(piece.id, piece.line),
            (Some(Meaning::Commit), _) if has_id(text) => {
                self.commits = self.commits.saturating_add(1);
                Role::Commit
            }
            (_, [b'+', b'+', b'+', b' ', ..]) => self.read_new_name(pieces, piece, text),
            (_, [b'@', b'@', ..]) => self.read_hunk_header(piece, text),
            _ => Role::None,
        }
    }

    fn begin_file(&mut self, title: Id, line: u64) -> Role {
        self.files.push(FileDiff { title, first_line: line, commit: self.commits, ..FileDiff::default() });
        self.last_line = line;
        Role::File
    }

    fn read_new_name(&mut self, pieces: &Pieces, piece: &Piece, text: &[u8]) -> Role {
        let Some(old) = pieces.list.last().filter(|old| pieces.bytes[old.range()].starts_with(b"--- "))
        else {
            return Role::None;
        };
        let title =
            if text.starts_with(b"+++ /dev/null") && !old.is(Traits::CONTINUES) { old.id } else { piece.id };
        match self.files.last_mut() {
            Some(file) if file.hunks == 0 && piece.line <= file.first_line + MAX_HEADER_LINES => {
                file.title = title
            }
            _ => _ = self.begin_file(title, old.line),
        }
        self.last_line = piece.line;
        Role::File
    }

    fn read_hunk_header(&mut self, piece: &Piece, text: &[u8]) -> Role {
        self.body = Body::under(text);
        if self.body.is_none() {
            return Role::None;
        }
        match self.files.last_mut() {
            Some(file) if self.last_line + 1 == piece.line => {
                (file.hunks, self.last_line) = (file.hunks.saturating_add(1), piece.line);
            }
            // Something has come between two hunks, so there is no telling whose this one is.
            Some(file) => file.is_doubtful = true,
            None => {}
        }
        Role::HunkHeader
    }

    /// The text has ended, perhaps within a hunk.
    pub fn finish(&mut self) {
        if let Some((body, file)) = self.body.take().zip(self.files.last_mut()) {
            file.is_doubtful |= !body.is_complete();
        }
    }

    /// How many files there are, and their lines together.
    pub fn totals(&self) -> (u64, FileDiff) {
        self.files.iter().fold(self.others, sum)
    }

    pub fn forget_lost(&mut self, pieces: &Pieces) {
        let open = self.files.pop();
        let lost = self.files.extract_if(.., |file| pieces.find(file.title).is_none());
        self.others = lost.fold(self.others, |totals, file| sum(totals, &file));
        self.files.extend(open);
    }
}

fn sum((files, mut all): (u64, FileDiff), file: &FileDiff) -> (u64, FileDiff) {
    (all.added, all.removed) = (all.added + file.added, all.removed + file.removed);
    // A file may come again in the next commit.
    all.is_doubtful |=
        file.is_doubtful || std::mem::replace(&mut all.commit, file.commit) != file.commit && files > 0;
    (files + 1, all)
}

fn has_id(line: &[u8]) -> bool {
    let is_of_graph = |word: &&[u8]| matches!(word, [] | [b'*' | b'|' | b'/' | b'\\']);
    let id = line.split(|&byte| byte == b' ').skip_while(is_of_graph).nth(1).unwrap_or_default();
    id.len() >= 7 && id.iter().all(u8::is_ascii_hexdigit)
}
