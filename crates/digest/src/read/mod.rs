//! The half that reads. It takes each piece once, and keeps the pieces with what it has learnt of them.

mod armor;
pub mod census;
pub mod codes;
pub mod diff;
pub mod glance;
pub mod json;
mod keyed;
pub mod kinds;
pub mod matches;
pub mod nesting;
mod oddities;
pub mod pieces;
mod question;
mod roles;
pub mod starts;
mod table;
mod usual;
pub mod watch;

use armor::{Armor, MAX_UNSURE_PIECES};
use census::Census;
use codes::{Codes, code_in};
use diff::Diff;
use glance::Glance;
use json::Json;
use kinds::{Family, Kind, Kinds};
use matches::Matches;
use nesting::Nesting;
use oddities::Oddities;
use pieces::{Id, Piece, Pieces, Role};
use roles::Roles;
use starts::Starts;
use usual::Usual;

use crate::text::Traits;
use crate::text::clues::{Clues, is_report};
use crate::text::command::Command;
use crate::text::hints::{Hints, Stderr};
use crate::text::look::{is_hit, is_indented};
use crate::text::shell;
use crate::text::split::Fresh;
use crate::text::words::Severity;

/// So many of the latest pieces may yet change, and are context for whatever comes next.
pub const UNSETTLED_PIECES: usize = MAX_UNSURE_PIECES + 8;
/// Once a line of up to so many bytes has come so many times in a row, only its last repeat is kept.
const MAX_TINY_BYTES: usize = 16;
const MAX_TINY_REPEATS: u32 = 4096;

/// What is known of a text so far.
#[derive(Default)]
pub struct Text {
    pub pieces: Pieces,
    pub kinds: Kinds,
    pub census: Census,
    pub command: Command,
    pub diff: Diff,
    pub json: Json,
    pub codes: Codes,
    pub starts: Starts,
    pub matches: Matches,
    pub usual: Usual,
    /// The number of the last line.
    pub lines: u64,
    /// The marker `[stderr]`, or 0.
    pub stderr: Id,
    /// Some pieces have been let go.
    pub has_holes: bool,
    /// Some lines have not been counted, or the caller says that some may be missing.
    pub is_partial: bool,
    stderr_hint: Stderr,
    roles: Roles,
    nesting: Nesting,
    armor: Armor,
    oddities: Oddities,
    /// The index of the first piece that [`Self::settle`] has not had.
    settled: usize,
    last_id: Id,
    /// If the last piece is a line of a hunk, whether that is a file's.
    hunk: Option<bool>,
    /// How the last line starts, and whether it ends in a name that awaits its value.
    opening: Option<u8>,
    awaits_value: bool,
    tiny_repeats: u32,
}

impl Text {
    pub fn new(hints: &Hints, is_stamped: bool, bytes: usize) -> Self {
        let command = hints.command.as_deref().map(Command::parse).unwrap_or_default();
        let mut text = Self {
            kinds: Kinds::with_capacity(bytes.min(256 << 10) / 64),
            census: Census::new(is_stamped),
            matches: Matches::new(hints, &command),
            command,
            is_partial: hints.may_be_partial,
            stderr_hint: hints.stderr,
            ..Self::default()
        };
        text.pieces.bytes.reserve(bytes + 1024);
        text.pieces.list.reserve(bytes / 24);
        text
    }

    #[inline]
    pub fn kind(&self, at: usize) -> (&Kind, &Family) {
        self.kinds.get(self.pieces.list[at].kind)
    }

    #[inline]
    pub fn clues(&self, at: usize) -> Clues {
        self.kind(at).0.clues
    }

    /// The code of the finding at that index, such as `TS2322`.
    pub fn code(&self, at: usize) -> Option<&[u8]> {
        let line = self.pieces.text(at);
        self.pieces.list[at].is(Traits::HAS_CODE).then(|| code_in(line)).flatten().map(|code| &line[code])
    }

    #[inline(always)]
    pub fn push(&mut self, fresh: &Fresh, glance: &Glance) {
        let text = fresh.text;
        self.lines = fresh.line;
        if text.len() > MAX_TINY_BYTES {
            self.tiny_repeats = 0;
        } else if self.takes_as_repeat(fresh) {
            return;
        }
        self.last_id += 1;
        let (id, &kind) = self.kinds.count(fresh, glance);
        let mut piece = Piece::new(self.last_id, fresh.line, (id, kind.count));
        let opening = text.first().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
        let starts_alike = std::mem::replace(&mut self.opening, opening) == opening;
        piece.traits = glance.traits | self.bond(text, glance);
        piece.traits.set(Traits::RUNS_ON, !kind.clues.is_pass & (starts_alike | is_indented(text)));
        piece.traits.set(Traits::HAS_CLUES, kind.clues.are_any());

        let starts_line = !piece.is(Traits::CONTINUES);
        if starts_line {
            self.give_role(&mut piece, fresh, glance, &kind);
        } else {
            let before = self.pieces.list.last().map_or(Traits::empty(), |last| last.traits);
            piece.traits |= before & (Traits::QUOTED | Traits::IN_TEST);
        }
        if kind.clues.severity >= Severity::Trouble && !piece.is(Traits::QUOTED | Traits::BINARY) {
            // A kind leaves out the punctuation and the indentation that tell a report from a mention.
            let reports = if text[0] == kind.opening { kind.clues.is_report } else { is_report(text) };
            let is_found = || self.command.starts_by_searching && is_hit(text);
            piece.traits.set(Traits::REPORTS, reports && piece.role != Role::Marker && !is_found());
        }
        self.census.count(&piece, text.len(), &kind);
        self.pieces.push(&piece, fresh);
        self.armor.read(&mut self.pieces.list, text, glance.shape.has_dashes);
        if starts_line && piece.role != Role::Marker {
            match glance.indent {
                Some(indent) => self.nesting.read(&mut self.pieces, text, indent),
                None => self.nesting.read_blank(&mut self.pieces),
            }
        }
    }

    /// A line costs about as much to read whatever its length, so a flood of one tiny line only moves its last piece on.
    #[inline]
    fn takes_as_repeat(&mut self, fresh: &Fresh) -> bool {
        let Pieces { list, bytes, .. } = &mut self.pieces;
        let is_repeat = |last: &&mut Piece| {
            usize::from(last.length) == fresh.text.len()
                && !(last.traits | fresh.traits)
                    .intersects(Traits::CONTINUES | Traits::GOES_ON | Traits::ARMORED | Traits::QUOTED)
                && bytes[last.range()].iter().eq(fresh.text)
        };
        let Some(last) = list.last_mut().filter(is_repeat) else {
            self.tiny_repeats = 0;
            return false;
        };
        self.tiny_repeats = MAX_TINY_REPEATS.min(self.tiny_repeats + 1);
        if self.tiny_repeats == MAX_TINY_REPEATS {
            (last.id, last.line, last.parent) = (last.id + 1, fresh.line, 0);
            (self.last_id, self.has_holes, self.is_partial) = (last.id, true, true);
        }
        self.tiny_repeats == MAX_TINY_REPEATS
    }

    /// [`Traits::LEANS`] if the piece is the value of a name that ends the row before.
    #[inline(always)]
    fn bond(&mut self, text: &[u8], glance: &Glance) -> Traits {
        let was_awaited = self.awaits_value;
        self.awaits_value = glance.awaits_value | was_awaited & glance.indent.is_none();
        // A name that stands alone is no secret, and a list of them would otherwise be shown all or not at all.
        let is_name = || text.ends_with(b":") && !text.trim_ascii_start().contains(&b' ');
        if was_awaited && !is_name() { Traits::LEANS } else { Traits::empty() }
    }

    #[inline(always)]
    fn give_role(&mut self, piece: &mut Piece, fresh: &Fresh, glance: &Glance, kind: &Kind) {
        let (text, was_in_test, hunk) = (fresh.text, self.roles.is_in_test(), self.hunk.take());
        if let Some((role, is_of_file)) = self.diff.read_in_hunk(piece, text) {
            (piece.role, self.hunk) = (role, Some(is_of_file));
            piece.traits.set(Traits::QUOTED, is_of_file);
            piece.traits.set(Traits::IN_TEST, was_in_test);
            return;
        }
        if glance.indent.is_none() {
            self.roles.read_blank();
        } else if shell::looks_like_marker(text) && !piece.is(Traits::GOES_ON) {
            self.roles.begin_part(piece, Role::Marker);
            let is_boundary = match self.stderr_hint {
                Stderr::Unknown => text == shell::STDERR.as_bytes(),
                Stderr::Absent => false,
                Stderr::At(offset) => fresh.offset == offset,
            };
            if is_boundary {
                self.stderr = piece.id;
                self.nesting.end_part(&mut self.pieces, piece.id);
            }
        } else {
            self.roles.read(
                piece,
                text,
                (glance, &kind.clues),
                (&self.pieces, &self.command, &mut self.diff),
            );
        }
        if let Some(is_of_file) = hunk.filter(|_| piece.role != Role::HunkHeader) {
            self.nesting.end_hunk(&mut self.pieces, piece.id, is_of_file);
        } else if was_in_test && !self.roles.is_in_test() {
            self.nesting.end_test(&mut self.pieces, piece.id);
        }
    }

    /// Has the readers that go through many pieces at once catch up, to the end if the text `has_ended`.
    pub fn settle(&mut self, has_ended: bool) {
        if has_ended {
            self.armor.finish(&mut self.pieces.list);
            self.diff.finish();
        }
        if self.census.is_binary() {
            self.pieces.mark_scraps_as_binary();
        }
        self.nesting.measure_open(&mut self.pieces, self.last_id + 1);
        let end = self.pieces.list.len().saturating_sub(if has_ended { 0 } else { UNSETTLED_PIECES });
        let new = std::mem::replace(&mut self.settled, end)..end;
        self.json.read(&mut self.pieces, new.clone(), has_ended);
        self.codes.read(&mut self.pieces, new.clone(), &self.kinds);
        self.census.sample(&self.pieces, new.clone(), &self.kinds, &self.command);
        self.starts.read(&self.pieces, new.clone());
        self.matches.read(&self.pieces, new.clone());
        self.usual.read(&mut self.pieces, new.clone());
        self.oddities.read(&mut self.pieces, new, &self.kinds, &self.census);
        self.json.judge(&mut self.pieces, &self.census);
    }

    /// Lets go of each piece whose place in `stays` is false, unless what is yet to come may need it.
    pub fn retain(&mut self, mut stays: Vec<bool>) {
        let open = self.nesting.open().chain(self.json.open()).filter_map(|id| self.pieces.find(id));
        open.chain(self.settled..stays.len()).for_each(|at| stays[at] = true);
        let unsettled = stays.len() - self.settled;
        self.pieces.retain(&stays);
        (self.settled, self.has_holes) = (self.pieces.list.len() - unsettled, true);
        self.kinds.forget_rarest(self.pieces.list.iter_mut().map(|piece| &mut piece.kind));
        self.diff.forget_lost(&self.pieces);
        self.json.forget_lost(&mut self.pieces);
        self.matches.forget_lost(&self.pieces);
        self.oddities.forget_lost(&self.pieces);
    }

    /// The markers of the shell that end the text.
    pub fn closing_markers(&self) -> impl Iterator<Item = usize> {
        let is_marker = |&at: &usize| self.pieces.list[at].role == Role::Marker;
        (0..self.pieces.list.len()).rev().take(shell::MAX_IN_A_ROW).take_while(is_marker)
    }
}
