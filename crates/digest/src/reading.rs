//! Takes a text through the readers of the forms that it may have, and what they leave through the ranking.

use memchr::{memchr_iter, memrchr};

use crate::digested::Digested;
use crate::forms::{FORMS, Form, Ownership, Reader, Setup};
use crate::frame::{Seen, Watcher};
use crate::page::ends::Ends;
use crate::rank::{Options, Relay, Sort, Streams};
use crate::text::clues::is_report;
use crate::text::hints::Stderr;
use crate::text::numbering::Numbering;
use crate::text::sample::Sample;
use crate::text::shell::{self, Markers};
use crate::text::split::{Line, MAX_WHOLE_BYTES, Splitter};
use crate::whole::Whole;

pub struct Reading {
    splitter: Splitter,
    lines: Lines,
    /// While a form is reading bytes for itself.
    raw: Option<Raw>,
    newlines: u64,
}

struct Raw {
    /// The bytes are cut into lines as well.
    is_also_split: bool,
    /// The number of the line that the next block starts in.
    number: u64,
    /// The start of the last line, with its line feed if it has ended. If the form stops there, that line may be what
    /// stopped it, so the frame must see it.
    last_line: Vec<u8>,
    is_inside_line: bool,
}

struct Lines {
    /// In the order of [`FORMS`]. The first that makes a layout gives the text its form.
    candidates: Vec<(&'static Form, Box<dyn Reader>)>,
    ranker: Relay,
    watcher: Watcher,
    markers: Markers,
    stderr_hint: Stderr,
    /// Stderr that starts after this is not what the form was told from, and so is no part of it.
    half_of_sample: Option<u64>,
    is_past_form: bool,
}

impl Reading {
    /// Tells the form from the head of `ends`, and reads that.
    pub fn begin(ends: &mut Ends, is_whole: bool, options: &Options, nesting: u8) -> Self {
        let sample = Sample::new(&ends.head, &options.hints);
        let setup = Setup { options, nesting, total: is_whole.then_some(ends.total) };
        let (mut candidates, mut is_sure, mut raw_start, mut is_also_split) =
            (Vec::new(), false, None, false);
        for form in FORMS {
            let Some(recognised) = (form.recognise)(&sample, &setup) else { continue };
            candidates.push((form, recognised.reader));
            if !is_sure {
                (is_sure, raw_start, is_also_split) =
                    (recognised.is_sure, recognised.raw_start, recognised.reads_both_ways);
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
            watcher: Watcher::new(&options.hints),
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
        let number = reading.splitter.numbering.last + 1;
        reading.raw =
            raw_start.map(|_| Raw { is_also_split, number, last_line: Vec::new(), is_inside_line: false });
        reading.write(rest);
        reading
    }

    pub fn write(&mut self, mut block: &[u8]) {
        if !self.splitter.numbering.is_plain() {
            self.newlines += memchr_iter(b'\n', block).count() as u64;
        }
        if let (Some(raw), Some((_, reader))) = (&mut self.raw, self.lines.candidates.last_mut()) {
            let (taken, rest) = block.split_at(reader.read_bytes(block, raw.number));
            let newlines = memchr_iter(b'\n', taken).count() as u64;
            raw.number += newlines;
            if !raw.is_also_split {
                raw.pass(taken);
                self.splitter.skip(taken.len() as u64, newlines);
                block = rest;
            }
            if let Some(raw) = self.raw.take_if(|_| !rest.is_empty()) {
                self.lines.read_last_raw(&raw.last_line, self.splitter.numbering.last);
            }
        }
        self.splitter.write(block, &mut |line| self.lines.read(line));
    }

    pub fn finish(mut self, ends: Ends, options: Options, nesting: u8) -> Digested {
        if let Some(raw) = self.raw.take().filter(|raw| !raw.is_also_split) {
            self.splitter.skip(0, u64::from(raw.is_inside_line));
            self.lines.read_last_raw(&raw.last_line, self.splitter.numbering.last);
        }
        self.splitter.finish(&mut |line| self.lines.read(line));
        let passed_over_bytes = self.splitter.passed_over_bytes();
        let (Lines { candidates, ranker, watcher, markers, .. }, numbering) =
            (self.lines, self.splitter.numbering);
        let closing = markers.closing(numbering.last);
        let by_markers = || closing.iter().any(|marker| shell::says_failed(&marker.text));
        let streams = Streams { last: numbering.last - closing.len() as u64, stderr: markers.stderr };
        let is_open = ends.last_byte().is_some_and(|byte| byte != b'\n');
        let frame = watcher.finish();
        let whole = Whole {
            lines: if numbering.is_plain() { numbering.last } else { self.newlines + u64::from(is_open) },
            has_failed: options.hints.exit_code.map_or_else(by_markers, |code| code != 0)
                || frame.has_failing_tests(),
            ranking: ranker.finish(streams, frame.reported(), nesting > 0),
            passed_over_bytes,
            numbering,
            markers,
            ends,
            options,
        };
        Digested::new(whole, frame, candidates)
    }
}

impl Raw {
    fn pass(&mut self, taken: &[u8]) {
        let Some((&last, before)) = taken.split_last() else { return };
        let start = memrchr(b'\n', before).map(|end| end + 1);
        if start.is_some() || !self.is_inside_line {
            self.last_line.clear();
        }
        let line = &taken[start.unwrap_or(0)..];
        self.last_line.extend(line.iter().take(MAX_WHOLE_BYTES + 1 - self.last_line.len()));
        self.is_inside_line = last != b'\n';
    }
}

impl Lines {
    #[inline]
    fn read(&mut self, line: &Line) {
        let (mut ownership, mut is_counted) = (Ownership::Foreign, false);
        if shell::looks_like_marker(line.text) {
            return self.read_marker(line);
        } else if !self.is_past_form {
            for (_, reader) in &mut self.candidates {
                let claim = reader.read_line(line);
                (ownership, is_counted) = (ownership.max(claim), is_counted || claim == Ownership::Counted);
            }
        }
        match self.watcher.read(line, ownership) {
            Seen::Ordinary if ownership >= Ownership::Own => return,
            Seen::Banner(label) if !self.is_past_form => {
                self.candidates.iter_mut().for_each(|(_, reader)| reader.begin_part(line, label))
            }
            _ => {}
        }
        let sort = match ownership {
            Ownership::Foreign => Sort::Foreign,
            _ if is_counted => Sort::Counted,
            _ => Sort::Shared,
        };
        self.ranker.push(line, sort);
    }

    fn read_marker(&mut self, line: &Line) {
        self.markers.read(line, self.stderr_hint);
        let starts_stderr = self.markers.stderr == line.number;
        if starts_stderr {
            self.watcher.begin_stderr(line);
            self.is_past_form |= self.half_of_sample.is_some_and(|half| line.offset > half);
        }
        self.ranker.push(line, if starts_stderr { Sort::Boundary } else { Sort::Marker });
    }

    /// Takes the line of that `number`, with which a form's bytes ended, if it is a line of something else.
    fn read_last_raw(&mut self, written: &[u8], number: u64) {
        let mut splitter = Splitter::default();
        let mut take = |line: &Line| {
            let line = &Line { number, ..*line };
            if shell::looks_like_marker(line.text) {
                self.read_marker(line);
            } else if is_report(line.text) || self.watcher.takes_for_banner(line) {
                self.watcher.read(line, Ownership::Foreign);
                self.ranker.push(line, Sort::Foreign);
            }
        };
        splitter.write(if written.len() <= MAX_WHOLE_BYTES { written } else { b"" }, &mut take);
        splitter.finish(&mut take);
    }
}
