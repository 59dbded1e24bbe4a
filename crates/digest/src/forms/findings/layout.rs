//! What is shown of the findings.

use std::cmp::Reverse;

use dsh_spill_scan::utf8::lossy;

use super::parse::Gravity;
use super::{Complaint, FEW_ERRORS, FEW_OF_A_KIND, Findings, MAX_PLACES};
use crate::devices::tally::Item;
use crate::forms::{Layout, Stance};
use crate::page::notes::{Notes, clipped, counted};
use crate::page::room::{NOTICE_BYTES, UNPRUNED_ROOM, USUAL_ROOM};
use crate::page::{Page, Reason};
use crate::text::Excerpt;
use crate::whole::Whole;

const WORST_FILES: usize = 12;
/// Where not every kind can have a note of its own, so many do.
const COMMONEST_KINDS: usize = 12;
const MAX_LABEL_BYTES: usize = 100;
const MAX_PLACE_BYTES: usize = 300;
/// About what a gap's marker and a kind's note take.
const MARKER_BYTES: usize = 36;

impl Complaint {
    fn bytes(&self) -> usize {
        self.example.iter().map(|line| line.text.len() + 1).sum::<usize>() + MARKER_BYTES
    }
}

/// Its code, or its message with `…` for all that may differ between its findings.
fn label(kind: &Item<Complaint>) -> String {
    let Complaint { is_coded, lint, message, has_other_messages, .. } = &kind.data;
    if *is_coded {
        return lossy(&kind.name).into();
    }
    let words = kind
        .name
        .split(|&byte| byte == b' ')
        .map(|word| if word.iter().any(u8::is_ascii_digit) { "…".as_bytes() } else { word });
    let label = clipped(
        &if *has_other_messages { words.collect::<Vec<_>>().join(&b' ') } else { message.clone() },
        MAX_LABEL_BYTES,
    );
    if lint.is_empty() { label } else { format!("{label} ({})", lossy(lint)) }
}

impl Findings {
    /// `with_messages` where there is no room for an example of each kind.
    fn describe(&self, notes: &mut Notes, with_messages: bool) {
        let errors = match self.errors {
            0 => String::new(),
            errors if errors == self.kinds.total => " (all errors)".into(),
            errors => format!(" ({})", counted(errors, "error")),
        };
        let (kinds, files) = (counted(self.kinds.distinct(), "kind"), counted(self.files.distinct(), "file"));
        notes.push(format!(
            "{}{errors} of {kinds} in {files}; grep for a code or a file to see its findings",
            counted(self.kinds.total, "finding")
        ));

        let worst = self.files.by_count().into_iter().take(WORST_FILES);
        let mut of_files = notes.clone_empty();
        of_files.sparing(notes.left() * 3 / 4, |notes| {
            notes.list("most in: ", worst.map(|file| format!("{} {}", lossy(&file.name), file.count)))
        });
        notes.sparing(of_files.len(), |notes| self.describe_kinds(notes, with_messages));
        notes.copy(&of_files, 0..of_files.len());
    }

    fn describe_kinds(&self, notes: &mut Notes, with_messages: bool) {
        let (kinds, numbers) = (self.kinds.by_count(), notes.clone_empty());
        let in_full = |kind: &&Item<Complaint>| {
            let message = (with_messages && kind.data.is_coded).then(|| {
                let rest = kind.data.message.strip_prefix(&*kind.name).unwrap_or(&kind.data.message);
                format!(": {}", clipped(rest.strip_prefix(b":").unwrap_or(rest), 80))
            });
            format!(
                "{} {}{}{}",
                kind.count,
                label(kind),
                numbers.at(", first at", kind.first),
                message.unwrap_or_default()
            )
        };
        if notes.push_all(kinds.iter().map(in_full)) {
            return;
        }
        let commonest = notes.sparing(notes.left() / 2, |notes| {
            kinds.iter().take(COMMONEST_KINDS).take_while(|kind| notes.push(in_full(kind))).count()
        });
        let rest = kinds[commonest..].iter().map(|kind| format!("{} {}", kind.count, label(kind)));
        let listed = commonest + notes.sparing(48, |notes| notes.list("", rest));
        if let Some(next) = kinds.get(listed) {
            notes.push(format!("and other kinds{}", notes.at(", as at", next.first)));
        }
    }

    fn example_bytes(&self) -> usize {
        self.kinds.items.iter().map(|kind| kind.data.bytes()).sum()
    }

    /// Besides the examples. The errors come first.
    fn rare_findings(&self) -> impl Iterator<Item = &Vec<Excerpt>> {
        let are_errors_rare = self.errors <= FEW_ERRORS && self.errors * 4 < self.kinds.total;
        let is_rare = |kind: &&Item<Complaint>| {
            kind.count.least <= FEW_OF_A_KIND || are_errors_rare && kind.data.level == Gravity::Error
        };
        let mut rare: Vec<_> = self.kinds.items.iter().filter(is_rare).collect();
        rare.sort_by_key(|kind| Reverse(kind.data.level));
        rare.into_iter().flat_map(|kind| &kind.data.others)
    }

    /// The frame's end may start among the findings under a file's name.
    fn name_files_of_shown(&self, page: &mut Page) {
        let mut end = self.headings_end;
        for heading in self.headings.iter().rev() {
            if page.has_any(heading.number..end) {
                page.show(heading.quote(), Reason::Because("it names the file of what follows"));
            }
            end = heading.number;
        }
    }

    fn few_places(&self) -> &[Excerpt] {
        if self.places.len() <= MAX_PLACES { &self.places } else { &[] }
    }
}

impl Layout for Findings {
    fn fill(&self, page: &mut Page, _: &Whole) {
        self.name_files_of_shown(page);
        let kinds = &self.kinds.items;
        let first_error = kinds.iter().find(|kind| kind.data.level == Gravity::Error);
        for kind in kinds.first().into_iter().chain(first_error) {
            let reason = Reason::Because("the first finding, or the first error");
            let _ = page.within(page.left() / 3, |page| page.show_whole(&kind.data.example, reason))
                || page.show_clipped(kind.data.example[0].quote(), page.left() / 3, reason);
        }
        page.within(page.left() / 5, |page| {
            self.loose.iter().rev().for_each(|line| {
                _ = page.show_clipped(
                    line.quote(),
                    MAX_PLACE_BYTES,
                    Reason::Because("a message with no place"),
                )
            })
        });

        let mut notes = page.notes(page.left() / 2);
        self.describe(&mut notes, self.example_bytes() + kinds.len() * MARKER_BYTES > page.left());
        page.add_notes(notes);
        page.within(page.left() / 3 * 2, |page| {
            for line in self.few_places() {
                page.show_clipped(
                    line.quote(),
                    MAX_PLACE_BYTES,
                    Reason::Because("one of a few places in the user's files"),
                );
            }
        });
        let mut gravest = self.kinds.by_count();
        gravest.sort_by_key(|kind| Reverse(kind.data.level));
        gravest.into_iter().for_each(|kind| {
            _ = page.show_whole(&kind.data.example, Reason::Because("the first finding of its kind"))
        });
        for lines in self.rare_findings() {
            page.show_whole(lines, Reason::Because("one of the few findings of its kind"));
        }
    }

    fn stance(&self) -> Stance {
        Stance::Counts
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        let places: usize =
            self.few_places().iter().map(|line| line.text.len().min(MAX_PLACE_BYTES) + MARKER_BYTES).sum();
        let of_notes = self.kinds.items.len() * 2 * MARKER_BYTES + WORST_FILES * 50;
        let of_others = whole.ranking.census.foreign_bytes.min(USUAL_ROOM as u64) as usize;
        if NOTICE_BYTES + self.example_bytes() + places + of_notes + of_others <= UNPRUNED_ROOM {
            UNPRUNED_ROOM
        } else {
            USUAL_ROOM
        }
    }
}
