//! A file as `git blame` prints it: each commit with its number of lines, and the lines of the newest commits.

use std::cmp::Reverse;

use dsh_spill_scan::utf8::lossy;
use memchr::memchr;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::tally::Tally;
use crate::page::notes::{clipped, counted};
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form =
    Form { name: "blame", why: "its lines start with a commit, an author and a date", recognise };

const MAX_COMMITS: usize = 512;
/// The lines of a commit that has more are left to the start and the end.
const MAX_COMMIT_BYTES: usize = 8000;
const MAX_AUTHOR_BYTES: usize = 40;
/// How git writes a time.
const STAMP: &str = "0000-00-00 00:00:00 +0000";

#[derive(Default)]
struct Commit {
    author: String,
    stamp: Vec<u8>,
    lines: Vec<Excerpt>,
    bytes: usize,
}

struct Blame(Tally<Commit>);

struct Attribution<'a> {
    id: &'a [u8],
    author: &'a [u8],
    stamp: &'a [u8],
}

fn attribution_in(line: &[u8]) -> Option<Attribution<'_>> {
    let id = line.split(|&byte| byte == b' ').next()?;
    let digits = id.strip_prefix(b"^").unwrap_or(id);
    (digits.len() >= 7 && digits.iter().all(u8::is_ascii_hexdigit)).then_some(())?;
    let rest = &line[memchr(b'(', line)? + 1..];
    let is_stamp = |text: &[u8]| {
        let fits = |(byte, model): (&u8, u8)| match model {
            b'0' => byte.is_ascii_digit(),
            b'+' => matches!(byte, b'+' | b'-'),
            _ => *byte == model,
        };
        text.iter().zip(STAMP.bytes()).all(fits)
    };
    let (author, stamp) =
        rest.split_at(rest.windows(STAMP.len()).take(MAX_AUTHOR_BYTES * 3).position(is_stamp)?);
    Some(Attribution { id, author, stamp: &stamp[..STAMP.len()] })
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let blame = || Blame(Tally::of_at_most(MAX_COMMITS));
    sample.mostly(0.8, |line| attribution_in(line).is_some()).then(|| Recognised::surely(blame()))
}

impl Reader for Blame {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let Some(Attribution { id, author, stamp }) = attribution_in(line.text) else {
            return Ownership::Foreign;
        };
        let commit = &mut self.0.add(id, line.number).data;
        if commit.bytes == 0 {
            (commit.author, commit.stamp) = (clipped(author, MAX_AUTHOR_BYTES), stamp.into());
        }
        commit.bytes = commit.bytes.saturating_add(line.text.len() + 1);
        if commit.bytes <= MAX_COMMIT_BYTES {
            commit.lines.push(line.excerpt());
        }
        Ownership::Proven
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        Some(self)
    }
}

impl Layout for Blame {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let mut newest: Vec<_> = self.0.items.iter().collect();
        newest.sort_by_key(|commit| (Reverse(&commit.data.stamp), commit.count.least));
        let mut notes = page.notes(page.left() / 4);
        notes.push(format!(
            "{}, by date from the latest back, each with its lines here:",
            counted(self.0.distinct(), "commit")
        ));
        let listed = notes.sparing(40, |notes| {
            let fitting = newest.iter().take_while(|commit| {
                let (Commit { author, stamp, .. }, id) = (&commit.data, lossy(&commit.name));
                let (date, lines) = (lossy(&stamp[..10]), counted(commit.count, "line"));
                notes.push(format!("{id} {author} {date}: {lines}{}", notes.at("; see", commit.first)))
            });
            fitting.count()
        });
        if listed < newest.len() {
            notes.push("and other commits");
        }
        page.add_notes(notes);
        page.within(page.left() / 2, |page| {
            let small = newest.iter().filter(|commit| commit.data.bytes <= MAX_COMMIT_BYTES);
            let mut lines = small.flat_map(|commit| &commit.data.lines);
            lines.all(|line| page.show(line.quote(), Reason::Because("a line of one of the latest commits")))
        });
        whole.ends.show_both(page);
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
