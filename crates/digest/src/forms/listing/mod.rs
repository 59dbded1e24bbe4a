//! Paths, as `find`, `ls -R`, `du` and `tree` print them: the tree from the top down, with counts.

mod entries;
mod marks;
mod packages;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::files::unquoted;
use crate::devices::tally::Count;
use crate::devices::tree::Tree;
use crate::page::Page;
use crate::page::room::USUAL_ROOM;
use crate::text::look::{contains, has_extension, is_blank, leading_number};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;
use entries::{ListedPath, is_plain_path, long_entry, marked, on_branch, path_in};
use marks::Marks;
use packages::{Packages, package_in};

pub const FORM: Form =
    Form { name: "listing", why: "most lines are paths, or names under a directory", recognise };

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// One on each line, perhaps after a size.
    Paths,
    /// One on each line after a mark, as from `git status --short`.
    Marked,
    /// `directory:`, and the names in it.
    Sections,
    /// Drawn with branches.
    Branches,
}

struct Listing {
    style: Style,
    /// There is a sign that the names are those of files. Branches and Go's packages have slashes too.
    is_of_files: bool,
    tree: Tree,
    marks: Marks,
    entries: Count,
    /// A line that is none of the listing's has come since the last entry.
    is_interrupted: bool,
    /// How many names lead to the directory of the section, if one has begun.
    section_depth: Option<usize>,
    /// The column at which each name starts, on the branches that lead to the last line.
    columns: Vec<usize>,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    // A row of a table may have slashes too, in a date or a URL's path.
    let is_path = |line: &[u8]| !line.iter().any(|byte| b",;".contains(byte)) && path_in(line).is_some();
    let has_slashes = || sample.mostly(0.6, |line| line.contains(&b'/') || line.contains(&b'\\'));
    let style = if sample.mostly(0.9, is_path) && has_slashes() {
        Style::Paths
    } else if sample.mostly(0.9, |line| marked(line).is_some_and(|(_, path)| is_path(path))) && has_slashes()
    {
        Style::Marked
    } else if has_sections(sample) {
        Style::Sections
    } else if sample.mostly(0.85, |line| on_branch(line).is_some()) {
        // Features or other kinds of dependency may stand between the packages.
        if sample.mostly(0.25, |line| on_branch(line).and_then(|(_, name)| package_in(name)).is_some()) {
            return Some(Recognised::surely(Packages::default()));
        }
        // Whole paths on branches are not the entries of directories, and their order may be what matters.
        let is_a_name = |(_, name): (usize, &[u8])| !name.strip_suffix(b"/").unwrap_or(name).contains(&b'/');
        (sample.runs(&["tree"]) || sample.mostly(0.5, |line| on_branch(line).is_some_and(is_a_name)))
            .then_some(Style::Branches)?
    } else {
        return None;
    };
    let is_of_a_file = |line: &[u8]| {
        has_extension(line.strip_suffix(b"\"").unwrap_or(line))
            || style == Style::Paths
                && path_in(line).is_some_and(|entry| entry.size.is_some() || entry.path.starts_with(b"./"))
    };
    let is_of_files = style == Style::Sections
        || sample.runs(&["find", "fd", "ls", "tree", "ls-files"])
        || sample.mostly(0.3, is_of_a_file);
    let (tree, marks, entries, columns) = Default::default();
    Some(Recognised::surely(Listing {
        style,
        is_of_files,
        tree,
        marks,
        entries,
        is_interrupted: false,
        section_depth: None,
        columns,
    }))
}

fn has_sections(sample: &Sample) -> bool {
    let is_heading = |line: &[u8]| line.ends_with(b":");
    let headings = || sample.count(is_heading);
    sample.lines().next().is_some_and(is_heading)
        && sample.mostly(0.95, |line| is_name(line) || long_entry(line).is_some())
        && sample.count(|line| is_heading(line) && line.contains(&b'/')) * 2 >= headings().max(2) - 1
        && (headings() > 1 || sample.runs(&["ls"]))
}

/// A sentence has more spaces.
fn is_name(line: &[u8]) -> bool {
    line.iter().filter(|&&byte| byte == b' ').count() < 5 && !line.starts_with(b" ")
}

impl Listing {
    fn read_path(&mut self, text: &[u8], is_plain: bool) -> Option<()> {
        let ListedPath { path, size } =
            if is_plain { ListedPath { path: text, size: None } } else { path_in(text)? };
        // After other output, a word alone is more likely part of that.
        if self.is_interrupted && !path.contains(&b'/') && !has_extension(path) {
            return None;
        }
        if is_plain {
            self.tree.add_path(path, size)
        } else {
            self.tree.add_path(&unquoted(path), size)
        }
        Some(())
    }

    fn read_marked(&mut self, line: &Line) -> Option<()> {
        let (mark, path) = marked(line.text)?;
        self.read_path(path, false)?;
        self.marks.add(mark, line);
        Some(())
    }

    /// Takes a line of `ls -R` that is not an entry.
    fn read_between_entries(&mut self, text: &[u8]) -> bool {
        match (text, self.section_depth) {
            ([], _) => self.section_depth = None,
            ([directory @ .., b':'], None) if !self.is_interrupted || directory.contains(&b'/') => {
                self.section_depth = Some(self.tree.enter(&unquoted(directory)));
            }
            (_, None) => return false,
            _ => {
                return text.strip_prefix(b"total ").and_then(leading_number).is_some()
                    || matches!(long_entry(text).unwrap_or(text), b"." | b"..");
            }
        }
        true
    }

    fn read_name(&mut self, text: &[u8], is_plain: bool) -> Option<()> {
        let depth = self.section_depth?;
        if is_plain {
            self.tree.add_at_depth(depth, text);
        } else {
            let is_entry = |name: &&[u8]| !self.is_interrupted && is_name(name) && !contains(name, ": ");
            self.tree.add_at_depth(depth, &unquoted(long_entry(text).or(Some(text).filter(is_entry))?));
        }
        Some(())
    }

    fn read_branch(&mut self, text: &[u8]) -> Option<()> {
        let (column, name) = on_branch(text)?;
        self.columns.truncate(self.columns.partition_point(|&start| start < column));
        self.tree.add_at_depth(self.columns.len(), name);
        self.columns.push(column);
        Some(())
    }
}

impl Reader for Listing {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let (text, is_plain) = (line.text, is_plain_path(line.text));
        if self.style == Style::Sections && !is_plain && self.read_between_entries(text) {
            return Ownership::Own;
        }
        let taken = match self.style {
            Style::Paths => self.read_path(text, is_plain),
            Style::Marked => self.read_marked(line),
            Style::Sections => self.read_name(text, is_plain),
            Style::Branches => self.read_branch(text),
        };
        if taken.is_none() {
            self.is_interrupted |= self.entries.least > 0 && !is_blank(text);
            return Ownership::Foreign;
        }
        // What stood between two entries may have been one too.
        self.entries.is_bound |= std::mem::take(&mut self.is_interrupted);
        self.entries.least += 1;
        let is_proven = is_plain || self.style == Style::Branches && self.is_of_files;
        if is_proven { Ownership::Proven } else { Ownership::Own }
    }

    fn begin_part(&mut self, _: &Line, _: &[u8]) {
        (self.is_interrupted, self.section_depth) = (false, None);
        self.columns.clear();
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        Some(self)
    }
}

impl Layout for Listing {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        self.marks.show(page);
        let mut notes = page.notes(usize::MAX);
        let figure = if self.tree.has_sizes { "its size" } else { "how many lie under it" };
        let (noun, each) = if self.is_of_files { ("entries", "directory") } else { ("names", "group") };
        notes.push(format!(
            "{} {noun}, from the top down, each {each} with {figure}; grep for a name to see more",
            self.entries
        ));
        self.tree.describe(&mut notes);
        page.add_notes(notes);
        whole.ends.start().show(page, if whole.is_near_cap() { page.left() } else { 0 });
    }

    fn why(&self, _: &Whole) -> Option<String> {
        let why = match self.style {
            Style::Paths => "most lines are paths",
            Style::Marked => "most lines are paths after a mark",
            Style::Sections => "most lines are names under the heading of a directory",
            Style::Branches => "most lines are drawn on branches",
        };
        Some(why.into())
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        if self.tree.first_level_bytes() > USUAL_ROOM * 3 / 4 {
            whole.reading_room()
        } else {
            whole.data_room()
        }
    }
}
