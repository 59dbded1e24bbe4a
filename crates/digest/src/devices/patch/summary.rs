//! The counts of a diff, for each file and in all.

use crate::devices::files::{self, File};
use crate::devices::tally::{Count, Tally};
use crate::page::notes::{Notes, counted};

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    New,
    Deleted,
    Renamed,
    Copied,
    Binary,
    Mode,
    /// `diff -r` does not say whether it is a file or a directory.
    OneSided,
}

#[derive(Clone, Copy, Default)]
pub struct Changes {
    pub added: u64,
    pub removed: u64,
    pub hunks: u64,
    pub status: Option<Status>,
    /// A hunk has fewer lines than its header says.
    pub is_cut: bool,
}

#[derive(Default)]
pub struct Summary {
    /// A file that is changed again, by another commit, counts once.
    files: Tally<Changes>,
    named: Changes,
    /// Of the hunks that name no file.
    unnamed: Changes,
    one_sided: u64,
    /// Some lines look like changes and could not be counted.
    pub is_partial: bool,
    /// Changes are marked within lines, so only hunks can be counted.
    pub is_by_words: bool,
    pub is_coloured: bool,
}

impl Status {
    /// By the word that git has for it.
    pub fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"new" => Self::New,
            b"deleted" => Self::Deleted,
            b"rename" => Self::Renamed,
            b"copy" => Self::Copied,
            b"Binary" | b"binary" => Self::Binary,
            b"mode" => Self::Mode,
            _ => return None,
        })
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.hunks == 0 && self.status.is_none()
    }

    fn add(&mut self, other: Self) {
        // What one of several patches did to a file is not true of them all.
        self.status = other.status.filter(|_| self.is_empty());
        self.added += other.added;
        self.removed += other.removed;
        self.hunks += other.hunks;
        self.is_cut |= other.is_cut;
    }
}

impl Summary {
    pub fn add(&mut self, name: &[u8], first: u64, changes: Changes) {
        if name.is_empty() {
            return self.unnamed.add(changes);
        }
        self.named.add(changes);
        let item = self.files.add(name, first);
        self.one_sided += u64::from(changes.status == Some(Status::OneSided) && item.data.is_empty());
        item.data.add(changes);
        // A tally that is full forgets the files with the lowest counts.
        item.count.least += changes.added + changes.removed;
    }

    pub fn names_a_file(&self) -> bool {
        self.files.total > 0
    }

    pub fn is_empty(&self) -> bool {
        self.named.hunks + self.unnamed.hunks == 0 && self.files.total < 2
    }

    pub fn is_mostly_hunks(&self) -> bool {
        self.named.hunks * 2 >= self.files.total
    }

    pub fn totals(&self) -> String {
        let has_unnamed = self.names_a_file() && self.unnamed.hunks > 0;
        let changes = if self.names_a_file() { self.named } else { self.unnamed };
        let count = |least| Count { least, is_bound: self.is_partial || has_unnamed || changes.is_cut };
        let mut files = self.files.distinct();
        files.least = files.least.saturating_sub(self.one_sided);
        files.is_bound |= self.is_partial || has_unnamed;
        let mut totals = match self.names_a_file() {
            true => format!("{} changed", counted(files, "file")),
            false => counted(count(changes.hunks), "hunk"),
        };
        if !self.is_by_words {
            let (added, removed) = (counted(count(changes.added), "line"), count(changes.removed));
            totals += &format!(", with {added} added and {removed} removed");
        } else if self.is_coloured {
            totals += "; only colour, which is not shown here, tells the old words from the new";
        }
        if self.one_sided > 0 {
            totals += &format!("; {} on one side only", counted(self.one_sided, "name"));
        }
        totals
    }

    pub fn list_files(&self, notes: &mut Notes, comfortable_bytes: usize) {
        let files = self.files.items.iter().map(|item| File {
            path: &item.name,
            figure: self.figure(&item.data, item.count.is_bound),
            weight: item.count.least + item.data.hunks,
            first: item.first,
        });
        files::list(notes, &files.collect::<Vec<_>>(), comfortable_bytes);
    }

    /// Such as `+3 -1`, or `+9 -0 new`.
    fn figure(&self, changes: &Changes, is_bound: bool) -> String {
        let status = changes.status.map_or("", |status| match status {
            Status::New => "new",
            Status::Deleted => "deleted",
            Status::Renamed => "renamed",
            Status::Copied => "copied",
            Status::Binary => "binary",
            Status::Mode => "new mode",
            Status::OneSided => "on one side only",
        });
        let least = if is_bound || changes.is_cut { "at least " } else { "" };
        let mut figure = match changes.hunks {
            0 => return status.into(),
            hunks if self.is_by_words => format!("{least}{} {status}", counted(hunks, "hunk")),
            _ => format!("{least}+{} -{} {status}", changes.added, changes.removed),
        };
        figure.truncate(figure.trim_end().len());
        figure
    }
}
