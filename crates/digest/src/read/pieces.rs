//! The pieces that are in memory. All else refers to them by their indices, which hold until some are let go, or by
//! their ids, which always do.

use std::ops::Range;

use dsh_spill_scan::utf8::lossy;

use super::kinds::KindId;
use super::watch::Oddity;
use crate::text::Traits;
use crate::text::split::Fresh;

/// The first piece has the id 1.
pub type Id = u64;

/// The part that a piece plays in the text.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    None,
    /// It has the form of a marker of the shell.
    Marker,
    /// It parts one output from the next.
    Banner,
    /// The same, as a shell traces the command whose output follows.
    Command,
    Heading,
    Commit,
    Subject,
    /// It names a file of a diff.
    File,
    HunkHeader,
    Context,
    Added,
    Removed,
    /// The report of a failing test starts here.
    TestHeading,
    /// It names a failing test whose report is elsewhere: as the test ends, or in the runner's list.
    TestVerdict,
    ListedTest,
    /// It says what went wrong in a failing test.
    Message,
    /// It may say so, if no other line does.
    Expectation,
    /// A runner's own count of its tests.
    Total,
}

#[derive(Clone, Copy, Default)]
pub struct Piece {
    pub id: Id,
    /// As `read` numbers it.
    pub line: u64,
    pub traits: Traits,
    pub kind: KindId,
    /// 1 for the first of its kind.
    pub ordinal: u32,
    /// How many pieces back the one stands that it is under, or 0.
    pub parent: u32,
    /// How many pieces before it have been [`Traits::USUAL`].
    pub usual_before: u32,
    start: u32,
    pub length: u16,
    /// How many pieces stand under it.
    pub section: u16,
    pub role: Role,
    pub oddity: Option<Oddity>,
    /// The share of the text that its values were compared with, in 255ths.
    pub compared_with: u8,
}

impl Piece {
    /// The one of that ordinal among its kind.
    #[inline]
    pub fn new(id: Id, line: u64, (kind, ordinal): (KindId, u32)) -> Self {
        Self { id, line, kind, ordinal, ..Self::default() }
    }

    #[inline]
    pub fn is(&self, any: Traits) -> bool {
        self.traits.intersects(any)
    }

    pub fn set_parent(&mut self, parent: Id) {
        self.parent = (self.id - parent).try_into().unwrap_or(0);
    }

    /// Where its text is in [`Pieces::bytes`].
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.length)
    }
}

#[derive(Default)]
pub struct Pieces {
    pub list: Vec<Piece>,
    /// Their texts, with an LF after each row.
    pub bytes: Vec<u8>,
    /// The first and the last piece of each string in double quotes that has been cut.
    strings: Vec<(Id, Id)>,
}

impl Pieces {
    #[inline]
    pub fn push(&mut self, piece: &Piece, fresh: &Fresh) {
        if piece.is(Traits::CONTINUES | Traits::ENDS_IN_STRING) {
            self.note_string(piece, fresh.text);
        }
        let Piece { id, line, traits, kind, ordinal, role, .. } = *piece;
        let (start, length) = (self.bytes.len() as u32, fresh.text.len() as u16);
        self.list.push(Piece { id, line, traits, kind, ordinal, role, start, length, ..Piece::default() });
        self.bytes.extend_from_slice(fresh.text);
        if !piece.is(Traits::GOES_ON) {
            self.bytes.push(b'\n');
        }
    }

    fn note_string(&mut self, piece: &Piece, text: &[u8]) {
        let was_in_string = self.list.last().is_some_and(|last| last.is(Traits::ENDS_IN_STRING));
        if let Some(open) = self.strings.last_mut().filter(|_| was_in_string) {
            open.1 = piece.id;
        }
        let is_quote = |at: usize| at == 0 || text[at - 1] != b'\\';
        if piece.is(Traits::ENDS_IN_STRING)
            && (!was_in_string || memchr::memchr_iter(b'"', text).any(is_quote))
        {
            self.strings.push((piece.id, piece.id));
        }
    }

    /// If the piece at that index starts within a string, the id of the one in which that string opens.
    pub fn opener_of(&self, at: usize) -> Option<Id> {
        let id = self.list[at].id;
        let &(first, _) = self.strings.get(self.strings.partition_point(|&(_, last)| last < id))?;
        (first < id).then_some(first)
    }

    /// Whether a note may quote from the piece. It may not if a redactor would know a secret in it by an earlier piece.
    pub fn may_quote(&self, at: usize) -> bool {
        !self.list[at].is(Traits::ARMORED | Traits::LEANS | Traits::BINARY | Traits::CONTINUES)
    }

    /// A short stretch of binary data has too few controls to be known by itself.
    pub fn mark_scraps_as_binary(&mut self) {
        let is_junk = |c: char| c == char::REPLACEMENT_CHARACTER || c.is_control() && c != '\t';
        for piece in self.list.iter_mut().filter(|piece| !piece.is(Traits::BINARY)) {
            piece.traits.set(Traits::BINARY, lossy(&self.bytes[piece.range()]).contains(is_junk));
        }
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + self.list.len() * size_of::<Piece>()
    }

    #[inline]
    pub fn text(&self, at: usize) -> &[u8] {
        &self.bytes[self.list[at].range()]
    }

    /// The index of the piece, if it is still here.
    #[inline]
    pub fn find(&self, id: Id) -> Option<usize> {
        // Since the last time that some were let go, ids and indices run side by side.
        let guess = self.list.len().checked_sub(1 + self.list.last()?.id.checked_sub(id)? as usize);
        let found = guess.filter(|&at| self.list[at].id == id);
        found.or_else(|| self.list.binary_search_by_key(&id, |piece| piece.id).ok())
    }

    /// The first piece of a line, if that is still here. It is found most quickly at the index `near`.
    #[inline]
    pub fn start_of_line(&self, line: u64, near: usize) -> Option<usize> {
        let is_it = |&at: &usize| {
            self.list.get(at).is_some_and(|piece| piece.line == line && !piece.is(Traits::CONTINUES))
        };
        let search = || Some(self.list.partition_point(|piece| piece.line < line)).filter(is_it);
        Some(near).filter(is_it).or_else(search)
    }

    #[inline]
    pub fn next(&self, at: usize) -> Option<usize> {
        self.list.get(at + 1).filter(|next| next.id == self.list[at].id + 1).map(|_| at + 1)
    }

    #[inline]
    pub fn previous(&self, at: usize) -> Option<usize> {
        at.checked_sub(1).filter(|&before| self.next(before).is_some())
    }

    #[inline]
    pub fn such_that(&self, test: impl Fn(&Piece) -> bool) -> impl Iterator<Item = usize> {
        self.list.iter().enumerate().filter(move |(_, piece)| test(piece)).map(|(at, _)| at)
    }

    /// The pieces that follow, as far as none has been let go.
    pub fn below(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        (at + 1..self.list.len()).take_while(|&next| self.next(next - 1).is_some())
    }

    pub fn above(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        (0..at).rev().take_while(|&before| self.next(before).is_some())
    }

    pub fn parent(&self, at: usize) -> Option<usize> {
        let Piece { id, parent, .. } = self.list[at];
        self.find(id - u64::from(parent)).filter(|_| parent > 0)
    }

    /// From the nearest outward.
    pub fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(at), |&at| self.parent(at))
    }

    /// Lets go of each piece whose place in `stays` is false.
    pub fn retain(&mut self, stays: &[bool]) {
        let (mut kept, mut end) = (0, 0);
        for at in (0..self.list.len()).filter(|&at| stays[at]) {
            let piece = self.list[at];
            let range = piece.range().start..piece.range().end + usize::from(!piece.is(Traits::GOES_ON));
            self.list[kept] = Piece { start: end as u32, ..piece };
            self.bytes.copy_within(range.clone(), end);
            (kept, end) = (kept + 1, end + range.len());
        }
        self.list.truncate(kept);
        self.bytes.truncate(end);
        let mut strings = std::mem::take(&mut self.strings);
        strings.retain(|&(first, last)| self.find(first).or(self.find(last)).is_some());
        self.strings = strings;
    }
}
