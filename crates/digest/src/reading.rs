//! Takes a text through the readers of the forms that it may have, and what they leave through the ranking.

use memchr::memchr_iter;

use crate::digested::Digested;
use crate::forms::{FORMS, Form, Ownership, Reader, Setup};
use crate::page::ends::Ends;
use crate::rank::{Options, Relay, Sort, Streams};
use crate::text::hints::Stderr;
use crate::text::numbering::Numbering;
use crate::text::sample::Sample;
use crate::text::shell::{self, Markers};
use crate::text::split::{Line, Splitter};
use crate::whole::Whole;

pub struct Reading {
    splitter: Splitter,
    lines: Lines,
    /// While a form is reading bytes for itself: whether they stop inside a line.
    raw: Option<bool>,
    newlines: u64,
}

struct Lines {
    /// In the order of [`FORMS`]. The first that makes a layout gives the text its form.
    candidates: Vec<(&'static Form, Box<dyn Reader>)>,
    ranker: Relay,
    markers: Markers,
    stderr_hint: Stderr,
    /// Stderr that starts after this is not what the form was told from, and so is no part of it.
    half_of_sample: Option<u64>,
    is_past_form: bool,
}

impl Reading {
    /// Tells the form from the head of `ends`, and reads that.
    pub fn begin(ends: &mut Ends, is_whole: bool, options: &Options, nesting: u8) -> Self {
        let sample = Sample::new(&ends.head, is_whole, &options.hints);
        let setup = Setup { options, nesting, total: is_whole.then_some(ends.total) };
        let (mut candidates, mut is_sure, mut raw_start) = (Vec::new(), false, None);
        for form in FORMS {
            let Some(recognised) = (form.recognise)(&sample, &setup) else { continue };
            candidates.push((form, recognised.reader));
            if !is_sure {
                (is_sure, raw_start) = (recognised.is_sure, recognised.raw_start);
            }
            if is_sure {
                break;
            }
        }
        ends.convention = sample.convention;
        ends.convention.has_rows &= raw_start.is_none();
        let lines = Lines {
            candidates,
            ranker: Relay::new(options),
            markers: Markers::default(),
            stderr_hint: options.hints.stderr,
            half_of_sample: is_sure.then_some(ends.head.len() as u64 / 2),
            is_past_form: false,
        };
        let splitter =
            Splitter::new(ends.convention, Numbering::new(ends.convention.has_rows, nesting > 0), !is_sure);
        let mut reading = Self { splitter, lines, raw: None, newlines: 0 };
        let (before, rest) = ends.head.split_at(raw_start.unwrap_or(0));
        reading.write(before);
        reading.raw = raw_start.map(|_| false);
        reading.write(rest);
        reading
    }

    pub fn write(&mut self, mut block: &[u8]) {
        if !self.splitter.numbering.is_plain() {
            self.newlines += memchr_iter(b'\n', block).count() as u64;
        }
        if let (Some(is_inside_line), Some((_, reader))) = (self.raw, self.lines.candidates.last_mut()) {
            let taken;
            (taken, block) = block.split_at(reader.read_bytes(block, self.splitter.numbering.last + 1));
            self.splitter.skip(taken.len() as u64, memchr_iter(b'\n', taken).count() as u64);
            self.raw = block.is_empty().then_some(taken.last().map_or(is_inside_line, |&byte| byte != b'\n'));
        }
        self.splitter.write(block, &mut |line| self.lines.read(line));
    }

    pub fn finish(mut self, ends: Ends, options: Options, nesting: u8) -> Digested {
        self.splitter.skip(0, u64::from(self.raw == Some(true)));
        self.splitter.finish(&mut |line| self.lines.read(line));
        let passed_over_bytes = self.splitter.passed_over_bytes();
        let (Lines { candidates, ranker, markers, .. }, numbering) = (self.lines, self.splitter.numbering);
        let closing = markers.closing(numbering.last);
        let by_markers = || closing.iter().any(|marker| shell::says_failed(&marker.text));
        let streams = Streams { last: numbering.last - closing.len() as u64, stderr: markers.stderr };
        let is_open = ends.last_byte().is_some_and(|byte| byte != b'\n');
        let whole = Whole {
            lines: if numbering.is_plain() { numbering.last } else { self.newlines + u64::from(is_open) },
            has_failed: options.hints.exit_code.map_or_else(by_markers, |code| code != 0),
            ranking: ranker.finish(streams, nesting > 0),
            passed_over_bytes,
            numbering,
            markers,
            ends,
            options,
        };
        Digested::new(whole, candidates)
    }
}

impl Lines {
    #[inline]
    fn read(&mut self, line: &Line) {
        let mut ownership = Ownership::Foreign;
        if shell::looks_like_marker(line.text) {
            self.markers.read(line, self.stderr_hint);
            let starts_stderr = self.markers.stderr == line.number;
            self.is_past_form |= starts_stderr && self.half_of_sample.is_some_and(|half| line.offset > half);
            return self.ranker.push(line, if starts_stderr { Sort::Boundary } else { Sort::Marker });
        } else if !self.is_past_form {
            for (_, reader) in &mut self.candidates {
                ownership = ownership.max(reader.read_line(line));
            }
        }
        if ownership < Ownership::Own {
            self.ranker.push(line, if ownership == Ownership::Shared { Sort::Shared } else { Sort::Foreign });
        }
    }
}
