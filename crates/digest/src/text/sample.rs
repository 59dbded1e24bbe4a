//! Some lines of the start of a text, from which its form is told.

use super::clues::is_pass;
use super::hints::Hints;
use super::look::{contains, is_blank, is_frame, is_logged};
use super::numbering::Numbering;
use super::rows::has_rows;
use super::rules::{self, Meaning};
use super::shell;
use super::split::{Convention, Line, Splitter, without_stamp};

/// The form is told from so much of the text.
pub const SAMPLE_BYTES: usize = 256 << 10;
/// Only some stretches of that are read: the first, and others that are spread evenly.
const STRETCHES: usize = 8;
const LINES_PER_STRETCH: usize = 20;
const MAX_STRETCH_BYTES: usize = 4096;

pub struct Sample<'a> {
    pub bytes: &'a [u8],
    pub convention: Convention,
    hints: &'a Hints,
    texts: Vec<u8>,
    /// Where each line ends in `texts`. Blank lines and the shell's markers are left out.
    line_ends: Vec<usize>,
    /// The share of the lines that are written as only a program that is running writes them.
    pub run_share: f32,
    pub styled_share: f32,
}

impl<'a> Sample<'a> {
    pub fn new(bytes: &'a [u8], hints: &'a Hints) -> Self {
        let convention = Convention { has_rows: has_rows(bytes), is_stamped: is_stamped(bytes) };
        let (mut texts, mut line_ends) = (Vec::with_capacity(16 << 10), Vec::with_capacity(256));
        let (mut of_runs, mut styled, mut reached) = (0, 0, 0);
        for nth in 0..STRETCHES {
            let from = (bytes.len() / STRETCHES * nth).max(reached);
            let to_line_start = if from == reached {
                Some(0)
            } else {
                convention.end_of_line(&bytes[from..]).map(|end| end + 1)
            };
            let Some(start) = to_line_start.map(|skipped| from + skipped) else { break };
            let stretch = first_lines(&bytes[start..], convention);
            reached = start + stretch.len();
            let mut take = |line: &Line| {
                if !is_blank(line.text) && !shell::looks_like_marker(line.text) {
                    of_runs += usize::from(
                        is_logged(line.text) || is_frame(line.text) || is_pass(line.text.trim_ascii()),
                    );
                    styled += usize::from(line.is_styled);
                    texts.extend_from_slice(line.text);
                    line_ends.push(texts.len());
                }
            };
            let mut splitter = Splitter::new(convention, Numbering::default(), false);
            splitter.write(stretch, &mut take);
            splitter.finish(&mut take);
            reached -= usize::from(!matches!(stretch, [] | [.., b'\n' | b'\r']));
        }
        let share = |lines| lines as f32 / line_ends.len().max(1) as f32;
        let (run_share, styled_share) =
            (if convention.is_stamped { 1.0 } else { share(of_runs) }, share(styled));
        Self { bytes, convention, hints, texts, line_ends, run_share, styled_share }
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let starts = [0].into_iter().chain(self.line_ends.iter().copied());
        starts.zip(&self.line_ends).map(|(start, &end)| &self.texts[start..end])
    }

    pub fn len(&self) -> usize {
        self.line_ends.len()
    }

    /// Whether at least that `share` of the lines pass. It stops as soon as too many have not.
    pub fn mostly(&self, share: f32, mut test: impl FnMut(&[u8]) -> bool) -> bool {
        let allowed = (self.len() as f32 * (1.0 - share)) as usize;
        self.len() > 0 && self.lines().filter(|line| !test(line)).nth(allowed).is_none()
    }

    pub fn count(&self, mut test: impl FnMut(&[u8]) -> bool) -> usize {
        self.lines().filter(|line| test(line)).count()
    }

    /// Whether the command is known to start with one of these `programs`, with or without `git`.
    pub fn runs(&self, programs: &[&str]) -> bool {
        self.hints.programs().next().is_some_and(|program| programs.contains(&program))
    }

    /// Whether the command is known to start with a program that prints search hits.
    pub fn runs_a_search(&self) -> bool {
        self.hints.programs().next().is_some_and(|program| rules::is(Meaning::Searcher, program.as_bytes()))
    }

    pub fn prints_a_file(&self) -> bool {
        self.hints.prints_a_file()
    }
}

fn first_lines(text: &[u8], convention: Convention) -> &[u8] {
    let (text, mut end) = (&text[..text.len().min(MAX_STRETCH_BYTES)], 0);
    for _ in 0..LINES_PER_STRETCH {
        let Some(length) = convention.end_of_line(&text[end..]) else { break };
        end += length + 1;
    }
    if end == 0 { text } else { &text[..end] }
}

/// A program's own times stay. A runner's are told by their form, and by what follows them.
fn is_stamped(bytes: &[u8]) -> bool {
    let lines = || bytes[..bytes.len().min(8192)].split(|&byte| byte == b'\n').take(24);
    let after_stamps = || lines().filter_map(without_stamp);
    after_stamps().count() * 2 > lines().count()
        && (after_stamps().any(|rest| contains(rest, "##[")) || !after_stamps().any(is_logged))
}
