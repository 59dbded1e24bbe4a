//! A text that has been read, ready to fill whatever room there turns out to be.

use std::fmt::Write;

use dsh_spill_scan::utf8::lossy;

use crate::forms::{self, Form, Layout, Reader, Stance};
use crate::frame::Frame;
use crate::page::room::MAX_ROOM;
use crate::page::{Page, Reason};
use crate::whole::Whole;

/// A page of a digest.
#[derive(Debug, PartialEq)]
pub struct Shown {
    /// It has no control characters but tabs and line feeds, unless it is the whole text.
    pub text: String,
    /// How many bytes of the whole text are not in it.
    pub omitted_bytes: u64,
}

/// What a [`Digest`](crate::Digest) has learnt of a text.
pub struct Digested {
    whole: Whole,
    frame: Frame,
    form: &'static Form,
    layout: Box<dyn Layout>,
}

impl Digested {
    pub(crate) fn new(whole: Whole, frame: Frame, candidates: Vec<(&'static Form, Box<dyn Reader>)>) -> Self {
        let chosen = candidates.into_iter().find_map(|(form, reader)| Some((form, reader.finish(&whole)?)));
        // The reports of failing tests are full of source, diffs and tables.
        let chosen = chosen
            .filter(|(_, layout)| layout.stance() == Stance::Counts || !frame.is_mostly_failures(&whole));
        let (form, layout) = chosen.unwrap_or_else(|| forms::fallback(&whole, frame.has_failures()));
        Self { whole, frame, form, layout }
    }

    /// Of the whole text.
    pub fn bytes(&self) -> u64 {
        self.whole.ends.total
    }

    /// Of the whole text. Only an LF ends one.
    pub fn lines(&self) -> u64 {
        self.whole.lines
    }

    /// The name of the form that the text was taken to have.
    pub fn form(&self) -> &'static str {
        self.form.name
    }

    /// The room that suits this text, with a notice of a few hundred bytes.
    pub fn wanted_room(&self) -> usize {
        self.frame.wanted_room(&self.whole, self.layout.as_ref()).min(self.whole.options.max_room)
    }

    /// At most `room` bytes. A text that fits is given unchanged.
    pub fn render(&self, room: usize) -> Shown {
        self.if_it_fits(room).map_or_else(|| self.render_page(room), |text| Shown { text, omitted_bytes: 0 })
    }

    pub(crate) fn tells_of_failure(&self) -> bool {
        self.whole.ranking.census.failures > 0 && self.whole.ranking.census.foreign_bytes * 2 > self.bytes()
    }

    /// The same for a text inside another, which is given whole only if it has no control characters.
    pub(crate) fn render_inside(&self, room: usize) -> Shown {
        let is_clean = |text: &String| {
            !text.contains(|c: char| c.is_control() && !"\n\t".contains(c)) && !text.contains("[... ")
        };
        self.if_it_fits(room)
            .filter(is_clean)
            .map_or_else(|| self.render_page(room), |text| Shown { text, omitted_bytes: 0 })
    }

    fn render_page(&self, room: usize) -> Shown {
        let ends_in_newline = self.whole.ends.last_byte() == Some(b'\n');
        let (text, source_bytes) =
            self.page(room).map(|page| page.finish(ends_in_newline)).unwrap_or_default();
        Shown { text, omitted_bytes: self.bytes().saturating_sub(source_bytes) }
    }

    /// The same page for a person: which form was chosen and why, and each line with its number and its reasons.
    pub fn explain(&self, room: usize) -> String {
        if self.if_it_fits(room).is_some() {
            return format!("The text fits in {room} bytes, so it is shown unchanged.\n");
        }
        let (name, why) = (self.form.name, self.layout.why(&self.whole).unwrap_or(self.form.why.into()));
        let mut out = format!("Form: {name}, because {why}.\n");
        let failed = if self.whole.has_failed {
            "failed, by its exit code or its tests"
        } else {
            "is not known to have failed"
        };
        let _ = writeln!(
            out,
            "The text has {} lines and {} bytes. Its command {failed}.\n",
            self.lines(),
            self.bytes()
        );
        let Some(page) = self.page(room) else { return out };
        page.for_each_line(|line, shown| {
            let _ = match shown {
                None => writeln!(out, "{:8}{line}", ""),
                Some((number, reason)) => {
                    let why = match reason {
                        Reason::Start => "the start".into(),
                        Reason::End => "the end".into(),
                        Reason::Because(why) | Reason::Failure(why) => why.into(),
                        Reason::Ranked(index) => self.whole.ranking.explain(index),
                    };
                    writeln!(
                        out,
                        "{:>6}  {line}  <- {why}",
                        self.whole.numbering.line_of(number).unwrap_or(number)
                    )
                }
            };
        });
        out
    }

    fn if_it_fits(&self, room: usize) -> Option<String> {
        let fits = |bytes: u64| bytes <= room.min(self.whole.options.max_room) as u64;
        fits(self.bytes())
            .then(|| lossy(&self.whole.ends.head).into_owned())
            .filter(|text| fits(text.len() as u64))
    }

    fn page(&self, room: usize) -> Option<Page<'_>> {
        let mut page = Page::new(&self.whole.numbering, room.min(MAX_ROOM))?;
        self.frame.fill(&mut page, &self.whole, self.layout.as_ref());
        Some(page)
    }
}
