//! Lines of the digest's own, such as counts, within a number of bytes.

use std::fmt::Display;
use std::ops::Range;

use dsh_spill_scan::utf8::{lossy, whole_characters};

use super::push_visible;
use crate::text::numbering::Numbering;

const OPEN: &str = "[... ";
const CLOSE: &str = " ...]\n";
/// A list goes on in another note after so many bytes.
const LIST_LINE_BYTES: usize = 400;

pub struct Notes<'a> {
    numbering: &'a Numbering,
    text: String,
    room: usize,
}

impl<'a> Notes<'a> {
    pub fn new(numbering: &'a Numbering, room: usize) -> Self {
        Self { numbering, text: String::new(), room }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn left(&self) -> usize {
        self.room.saturating_sub(self.text.len())
    }

    /// Notes with as much room as these have left.
    pub fn clone_empty(&self) -> Self {
        Self::new(self.numbering, self.left())
    }

    /// Adds some whole notes of `other`.
    pub fn copy(&mut self, other: &Self, notes: Range<usize>) {
        let start = self.text.len();
        self.text.push_str(&other.text[notes]);
        self.keep_if_it_fits(start);
    }

    /// Lets `fill` use all but so many bytes.
    pub fn sparing<T>(&mut self, bytes: usize, fill: impl FnOnce(&mut Self) -> T) -> T {
        let room = self.room;
        self.room = room.saturating_sub(bytes);
        let filled = fill(self);
        self.room = room;
        filled
    }

    /// The line at which `read` finds what has this number, unless there is none to give.
    pub fn line_of(&self, number: u64) -> Option<u64> {
        self.numbering.line_of(number)
    }

    /// Such as `, from line 12`.
    pub fn at(&self, before: &str, number: u64) -> String {
        self.line_of(number).map(|line| format!("{before} line {line}")).unwrap_or_default()
    }

    /// Returns whether it fitted.
    pub fn push(&mut self, note: impl AsRef<str>) -> bool {
        let (note, start) = (note.as_ref(), self.text.len());
        self.text.push_str(OPEN);
        // Only a gap may start so.
        self.text.push_str(if note.starts_with("line") { "- " } else { "" });
        push_visible(&mut self.text, note.as_bytes());
        self.text.push_str(CLOSE);
        self.keep_if_it_fits(start)
    }

    /// Adds all of `notes`, or none.
    pub fn push_all(&mut self, notes: impl IntoIterator<Item = String>) -> bool {
        self.attempt(|this| notes.into_iter().all(|note| this.push(note)))
    }

    /// Takes back what `fill` added, unless it returns true.
    pub fn attempt(&mut self, fill: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.text.len();
        let is_kept = fill(self);
        self.text.truncate(if is_kept { self.text.len() } else { start });
        is_kept
    }

    /// Adds `items` after `lead`, several to a note, for as long as they fit. Returns how many did.
    pub fn list(&mut self, lead: &str, items: impl IntoIterator<Item = String>) -> usize {
        let (mut line, mut listed) = (String::new(), 0);
        let frame = OPEN.len() + CLOSE.len() + 2;
        for item in items {
            if !line.is_empty() && line.len() + item.len() > LIST_LINE_BYTES + lead.len() {
                self.push(&line);
                line.clear();
            }
            let before = line.len();
            push_visible(&mut line, if before == 0 { lead } else { ", " }.as_bytes());
            push_visible(&mut line, item.as_bytes());
            if line.len() + frame > self.left() {
                line.truncate(before);
                break;
            }
            listed += 1;
        }
        if !line.is_empty() {
            self.push(line);
        }
        listed
    }

    fn keep_if_it_fits(&mut self, start: usize) -> bool {
        let fits = self.text.len() <= self.room;
        self.text.truncate(if fits { self.text.len() } else { start });
        fits
    }
}

/// At most about so many bytes of `text`, with `…` if there was more.
pub fn clipped(text: &[u8], bytes: usize) -> String {
    let text = text.trim_ascii();
    if text.len() <= bytes {
        lossy(text).into()
    } else {
        format!("{}…", lossy(whole_characters(&text[..bytes])))
    }
}

/// Such as `3 files`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
