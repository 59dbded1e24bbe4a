//! A diff, from git or not: every file with its added and removed lines, and then whole hunks.

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::patch::syntax::{Body, is_file_header, starts_file};
use crate::devices::patch::{Patch, Role, is_in_hunks};
use crate::page::Page;
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form =
    Form { name: "diff", why: "it has the headers of a diff, and they account for much of it", recognise };

struct Diff(Patch);

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let diff = || Diff(Patch::new(setup.options.max_room));
    if has_hunks(sample) {
        // A test runner's diffs have hunks too, but name no file.
        let names_a_file = memchr::memmem::find(sample.bytes, b"+++ ").is_some();
        return Some(if names_a_file { Recognised::surely(diff()) } else { Recognised::perhaps(diff()) });
    }
    // Plain `diff` has other hunks, and a diff of renamed or binary files has none.
    let is_header = |line: &[u8]| starts_file(line) || Body::under(line).is_some();
    let is_part = |line: &[u8]| {
        matches!(line, [b'<' | b'>'] | [b'<' | b'>', b' ', ..] | b"---")
            || is_header(line)
            || is_file_header(line)
    };
    (sample.mostly(0.6, is_part) && sample.lines().any(is_header)).then(|| Recognised::surely(diff()))
}

/// The text starts with a diff, whatever runs after it. Or much of it is in hunks, wherever they start.
pub fn has_hunks(sample: &Sample) -> bool {
    if sample.lines().take(20).any(starts_file) {
        return is_in_hunks(sample.bytes, 0.05);
    }
    sample.run_share < 0.3 && is_in_hunks(sample.bytes, 0.25)
}

impl From<Role> for Ownership {
    fn from(role: Role) -> Self {
        match role {
            Role::Outside => Self::Foreign,
            Role::Unnamed => Self::Shared,
            Role::Likely => Self::Own,
            Role::Certain => Self::Proven,
        }
    }
}

impl Reader for Diff {
    fn read_line(&mut self, line: &Line) -> Ownership {
        self.0.read(line).into()
    }

    fn begin_part(&mut self, _: &Line, _: &[u8]) {
        self.0.end_file();
    }

    fn finish(mut self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        self.0.end_file();
        let is_a_report = !self.0.names_a_file() && whole.ranking.census.foreign_failures > 0;
        (!self.0.is_empty() && !is_a_report).then_some(self)
    }
}

impl Layout for Diff {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        describe(&self.0, page, whole);
        self.0.show_hunks(page);
    }

    fn keeps_records_whole(&self) -> bool {
        true
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}

/// Adds the totals and the files to the summary.
pub fn describe(patch: &Patch, page: &mut Page, whole: &Whole) {
    // Without hunks, the names are all that there is.
    let mut notes = page.notes(if patch.is_mostly_hunks() { page.left() / 2 } else { page.left() / 8 * 7 });
    notes.push(patch.totals());
    patch.list_files(&mut notes, page.left() / if whole.is_near_cap() { 10 } else { 5 });
    page.add_notes(notes);
}
