//! A diff, from git or not: every file with its added and removed lines, and then the changes.

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::patch::{Patch, hunk_sizes, is_file_header, starts_file};
use crate::page::Page;
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form =
    Form { name: "diff", why: "it has the headers of a diff, and most lines are in hunks", recognise };

struct Diff(Patch);

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let is_header = |line: &[u8]| starts_file(line) || hunk_sizes(line).is_some();
    let is_part = |line: &[u8]| b" +-<>\\@".contains(&line[0]) || is_header(line) || is_file_header(line);
    let is_so = sample.mostly(0.7, is_part) && sample.lines().take(60).any(is_header);
    is_so.then(|| Recognised::surely(Diff(Patch::new(setup.options.max_room))))
}

impl Reader for Diff {
    fn read_line(&mut self, line: &Line) -> Ownership {
        if self.0.read(line) { Ownership::Own } else { Ownership::Foreign }
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        (!self.0.is_empty()).then_some(self)
    }
}

impl Layout for Diff {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        fill_with_patch(&self.0, page, whole);
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}

pub fn fill_with_patch(patch: &Patch, page: &mut Page, whole: &Whole) {
    let is_near = whole.is_near_cap();
    let mut notes = page.notes(if is_near { page.left() / 3 } else { page.left() / 8 * 7 });
    patch.describe(&mut notes, page.left() / if is_near { 10 } else { 3 });
    page.add_notes(notes);
    if is_near { whole.ends.start().show(page, page.left()) } else { patch.show_changes(page) }
}
