//! A tree of dependencies, as `npm ls` and `cargo tree` draw it: each distinct package once, with its version.

use dsh_spill_scan::utf8::lossy;
use memchr::memchr;

use super::entries::on_branch;
use super::marks::Marks;
use crate::devices::tally::Tally;
use crate::forms::{Layout, Ownership, Reader};
use crate::page::Page;
use crate::page::notes::counted;
use crate::text::split::Line;
use crate::whole::Whole;

/// The parts of a line such as `UNMET DEPENDENCY a@1.2.3`, `a@1.2.3 deduped` or `a v1.2.3 (*)`.
pub struct Package<'a> {
    before: &'a [u8],
    /// With its version.
    name: &'a [u8],
    /// The first word after it.
    after: &'a [u8],
}

pub fn package_in(text: &[u8]) -> Option<Package<'_>> {
    let starts_version = |at: &usize| {
        matches!(
            text[*at..],
            [b'@', b'0'..=b'9' | b'^' | b'~' | b'*' | b'>' | b'<' | b'=' | b'"', ..]
                | [b'@', b'n', b'p', b'm', b':', ..]
                | [b' ', b'v', b'0'..=b'9', ..]
        )
    };
    let version = (1..text.len()).find(starts_version)?;
    let start = text[..version].iter().rposition(|&byte| byte == b' ').map_or(0, |space| space + 1);
    let word_end = |from: usize| memchr(b' ', &text[from..]).map_or(text.len(), |length| from + length);
    let end = word_end(version + 1);
    let after = (end + 1).min(text.len());
    Some(Package {
        before: text[..start].trim_ascii(),
        name: &text[start..end],
        after: &text[after..word_end(after)],
    })
}

#[derive(Default)]
pub struct Packages {
    /// Each with the least column at which it stands.
    columns: Tally<Option<usize>>,
    marks: Marks,
    /// A line on a branch may have been a package that was not understood.
    has_missed: bool,
}

impl Reader for Packages {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let Some((column, text)) = on_branch(line.text) else { return Ownership::Foreign };
        let Some(Package { before, name, after }) = package_in(text) else {
            self.has_missed = true;
            return Ownership::Own;
        };
        // Words before a package say that it is not there.
        if before.is_empty() {
            let least = &mut self.columns.add(name, line.number).data;
            *least = Some(least.map_or(column, |least| least.min(column)));
        }
        self.marks.add(if before.is_empty() { after } else { before }, line);
        Ownership::Proven
    }

    fn finish(mut self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        // The last line may have been cut off inside its version.
        let is_open = whole.ends.last_byte() != Some(b'\n');
        self.has_missed |= self.columns.items.pop_if(|last| is_open && last.first == whole.lines).is_some();
        Some(self)
    }
}

impl Layout for Packages {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let mut packages: Vec<_> = self.columns.items.iter().collect();
        packages.sort_by_key(|package| &package.name);
        let top = packages.iter().filter_map(|package| package.data).min();
        let mut count = self.columns.distinct();
        count.is_bound |= self.has_missed;
        let mut notes = page.notes(page.left() / 8 * 7);
        notes.push(format!(
            "{} on the branches; grep for a name to see where",
            counted(count, "distinct package")
        ));
        let mut listed = 0;
        for (lead, is_at_top) in [("at the first level: ", true), ("below it: ", false)] {
            let level = packages.iter().filter(|package| (package.data == top) == is_at_top);
            listed +=
                notes.sparing(32, |notes| notes.list(lead, level.map(|package| lossy(&package.name).into())));
        }
        if listed < packages.len() {
            notes.push(format!("and {} more", packages.len() - listed));
        }
        page.add_notes(notes);
        self.marks.show(page);
        whole.ends.start().show(page, page.left());
    }

    fn why(&self, _: &Whole) -> Option<String> {
        Some("most lines are packages with their versions, drawn on branches".into())
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
