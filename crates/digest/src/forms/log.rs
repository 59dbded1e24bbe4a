//! The log of a build, a test run or a server: the lines of most worth.

use super::{Form, Layout};
use crate::page::Page;
use crate::whole::Whole;

pub const FORM: Form = Form {
    name: "log",
    why: "its command failed, or many of its lines tell of failures or passes, are coloured, or repeat",
    recognise: |_, _| None,
};

const END_BYTES: usize = 200;

pub fn is_log(whole: &Whole) -> bool {
    let census = &whole.ranking.census;
    let worded = census.lines - census.wordless;
    let is_run = whole.has_failed
        || whole.ends.convention.is_stamped
        || census.failures * 100 > worded
        || census.styled * 50 > worded
        || census.passes * 10 > worded;
    // Of a few very long lines, the ranking has only scraps.
    let bytes = whole.ends.total.saturating_sub(whole.passed_over_bytes);
    let is_ranked = census.whole_bytes * 4 > bytes || census.lines > 100 && census.bytes * 2 > bytes;
    (is_run || census.repeats * 2 > worded) && (is_ranked || census.styled * 2 > worded)
}

pub struct Log;

impl Layout for Log {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        if whole.passed_over_bytes > 0 {
            // The ranking may not have been given the last lines.
            whole.ends.show_end(page, END_BYTES.min(page.left() / 4));
        }
        whole.ranking.fill(page);
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.ranking.wanted_room()
    }
}
