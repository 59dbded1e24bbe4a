//! Paths, as `find`, `ls -R`, `du` and `tree` print them: the tree from the top down, with counts.

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::tree::{Size, Tree};
use crate::page::Page;
use crate::page::room::USUAL_ROOM;
use crate::text::look::{contains, is_path, leading_number};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form =
    Form { name: "listing", why: "most lines are paths, or names under a directory", recognise };

/// So much of each end is shown as it is written.
const END_BYTES: usize = 400;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// One on each line, perhaps after a size or a status.
    Paths,
    /// `directory:`, and the names in it.
    Sections,
    /// Drawn with branches.
    Branches,
}

struct Listing {
    style: Style,
    tree: Tree,
    /// The directory of the section, in so many bytes, and then the last name in it.
    path: Vec<u8>,
    directory_bytes: usize,
    is_in_section: bool,
    /// The branches that lead to the last line: where each one's name starts, and that name.
    branch: Vec<(usize, Vec<u8>)>,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let is_name = |line: &[u8]| {
        line.len() < 120 && line.iter().filter(|&&byte| byte == b' ').count() < 3 && !line.starts_with(b" ")
    };
    let starts_section = sample.lines().next().is_some_and(|line| line.ends_with(b":"));
    let style = if sample.mostly(0.9, |line| path_in(line).is_some())
        && sample.mostly(0.6, |line| line.contains(&b'/') || line.contains(&b'\\'))
    {
        Style::Paths
    } else if starts_section
        && sample.mostly(0.95, |line| is_name(line) || long_entry(line).is_some())
        && sample.count(|line| line.ends_with(b":") && line.contains(&b'/')) * 2
            >= sample.count(|line| line.ends_with(b":")).max(2) - 1
        && (sample.count(|line| line.ends_with(b":")) > 1 || sample.runs(&["ls"]))
    {
        Style::Sections
    } else if sample.mostly(0.9, |line| on_branch(line).0 > 0) {
        Style::Branches
    } else {
        return None;
    };
    let (tree, path, branch) = Default::default();
    Some(Recognised::surely(Listing { style, tree, path, directory_bytes: 0, is_in_section: false, branch }))
}

fn path_in(line: &[u8]) -> Option<(&[u8], Option<Size<'_>>)> {
    let is_one = |path: &[u8]| {
        let is_name = || {
            !path.is_empty() && path.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-@".contains(byte))
        };
        let has_colon = path.get(2..).is_some_and(|rest| memchr::memchr(b':', rest).is_some());
        !has_colon && (is_path(path) || is_name() || path.starts_with(b"./") && !contains(path, "  "))
    };
    let sized = || {
        let (written, path) = line.split_at(memchr::memchr(b'\t', line)?);
        let (whole, rest) = leading_number(written)?;
        let tenths =
            rest.strip_prefix(b".").and_then(|rest| rest.first()).map_or(0, |digit| u64::from(digit & 15));
        let power =
            rest.last().and_then(|unit| b"KMGTP".iter().position(|each| each == unit)).map_or(0, |at| at + 1);
        Some((&path[1..], Some((written, (whole * 10 + tenths).saturating_mul(1 << (10 * power))))))
    };
    (if memchr::memchr(b'\t', line).is_some() { sized() } else { Some((line, None)) }).filter(
        |(path, size)| is_one(path) || size.is_some() && path.contains(&b'/') && !path.contains(&b'\t'),
    )
}

/// The name in a line of `ls -l`.
fn long_entry(line: &[u8]) -> Option<&[u8]> {
    matches!(line, [b'-' | b'd' | b'l' | b'c' | b'b' | b'p' | b's', b'r' | b'-', b'w' | b'-', ..])
        .then_some(())?;
    let skip_field =
        |rest: &'_ [u8]| Some(rest.len() - rest[memchr::memchr(b' ', rest)?..].trim_ascii_start().len());
    let start = (0..8).try_fold(0, |start, _| Some(start + skip_field(&line[start..])?))?;
    line[start..].split(|&byte| byte == b'>').next().map(|name| name.strip_suffix(b" -").unwrap_or(name))
}

/// How many columns of branches stand before the name, or 0, and the name.
fn on_branch(line: &[u8]) -> (usize, &[u8]) {
    let (mut rest, mut columns, mut forks) = (line, 0, false);
    loop {
        rest = match rest {
            [0xE2, 0x94, glyph, after @ ..] => {
                forks |= matches!(glyph, 0x9C | 0x94);
                after
            }
            [b'-', after @ ..] if columns > 0 && line[line.len() - rest.len() - 1] != b' ' => {
                forks = true;
                after
            }
            [b'|' | b'`' | b'+' | b' ', after @ ..] | [0xC2, 0xA0, after @ ..] => after,
            _ => return if forks && !rest.is_empty() { (columns, rest) } else { (0, line) },
        };
        columns += 1;
    }
}

impl Listing {
    fn read_section(&mut self, text: &[u8]) -> Option<()> {
        match text {
            [] => self.is_in_section = false,
            [directory @ .., b':'] if !self.is_in_section => {
                self.path = [directory, b"/"].concat();
                (self.directory_bytes, self.is_in_section) = (self.path.len(), true);
            }
            _ if !self.is_in_section || text.starts_with(b"ls: ") => return None,
            _ if text.strip_prefix(b"total ").and_then(leading_number).is_some() => {}
            _ => match long_entry(text).unwrap_or(text) {
                b"." | b".." => {}
                name if contains(name, ": ") => return None,
                name => {
                    self.path.truncate(self.directory_bytes);
                    self.path.extend_from_slice(name);
                    self.tree.add_path(&self.path, None);
                }
            },
        }
        Some(())
    }

    fn read_branch(&mut self, text: &[u8]) -> Option<()> {
        let (columns, name) = on_branch(text);
        (columns > 0).then_some(())?;
        self.branch.truncate(self.branch.partition_point(|&(start, _)| start < columns).min(MAX_DEPTH));
        self.branch.push((columns, name.into()));
        self.tree.add(self.branch.iter().map(|(_, name)| &name[..]), None);
        Some(())
    }
}

impl Reader for Listing {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let taken = match self.style {
            Style::Paths => path_in(line.text).map(|(path, size)| self.tree.add_path(path, size)),
            Style::Sections => self.read_section(line.text),
            Style::Branches => self.read_branch(line.text),
        };
        taken.map_or(Ownership::Foreign, |()| Ownership::Own)
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        Some(self)
    }
}

impl Layout for Listing {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        whole.ends.start().show(page, END_BYTES.min(page.left() / 10));
        whole.ends.show_end(page, END_BYTES.min(page.left() / 10));
        let mut notes = page.notes(usize::MAX);
        let figure = if self.tree.has_sizes { "its size" } else { "how many lie under it" };
        notes.push(format!(
            "{} entries, from the top down, each directory with {figure}; grep for a name to see more",
            self.tree.paths()
        ));
        self.tree.describe(&mut notes);
        page.add_notes(notes);
        whole.ends.start().show(page, if whole.is_near_cap() { page.left() } else { 0 });
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        if self.tree.first_level_bytes() > USUAL_ROOM * 3 / 4 {
            whole.reading_room()
        } else {
            whole.data_room()
        }
    }
}
