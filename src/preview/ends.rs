//! A head and a tail of whole lines, around a marker that says which lines are missing.

use memchr::{memchr, memchr_iter, memrchr};

use super::sink::{Preview, SharedBlock, Shown, Sink};
use crate::retain::{Retained, Window};
use crate::text::{Text, is_continuation, lossy};

const CUT_NOTE: &str = ", long line shown in part";
const ELLIPSIS: &str = "…";

/// A character on each side of the marker.
const MIN_CUT_BUDGET: usize = 8;

#[derive(Clone)]
pub struct Ends {
    window: Window,
    newlines: u64,
    max_room: usize,
}

impl Ends {
    pub fn new(max_room: usize) -> Self {
        // Each side keeps as much again as it could show, to tell if the line it stops at is a long one.
        let side = max_room.saturating_mul(2).saturating_add(1);
        Self { window: Window::new(side, side), newlines: 0, max_room }
    }

    /// As [`Window::push`].
    pub fn push(&mut self, text: Text, least_to_come: usize) {
        self.newlines += text.newlines() as u64;
        self.window.push(text, least_to_come);
    }

    /// At most `room` bytes, marker included.
    fn select(&self, room: usize) -> Retained {
        let room = room.min(self.max_room);
        if self.bytes() <= room as u64 {
            return self.window.finish();
        }
        let (head, tail) = self.window.ends();
        // If there is a gap between the two, it is further from either end than anything looks.
        let ends = [head, tail].concat();
        let lines = self.lines();

        let Some(split) = Split::within(&ends, room, marker(lines, lines, lines, false).len() + 1) else {
            let (shown, ellipsis) = start_alone(&ends, room);
            return self.retained(&[shown, ellipsis.as_bytes()], shown.len());
        };
        let (head, tail) = (&ends[..split.head_end], &ends[split.tail_start..]);
        let first = count_newlines(head) + 1;
        let last = self.newlines - count_newlines(&ends[split.tail_start - 1..]) + 1;
        let marker = marker(first, last, lines, split.head_cut || split.tail_cut);
        let newline_if = |needed: bool| if needed { &b"\n"[..] } else { b"" };
        let parts = [head, newline_if(split.head_cut), marker.as_bytes(), newline_if(!tail.is_empty()), tail];
        self.retained(&parts, head.len() + tail.len())
    }

    fn retained(&self, parts: &[&[u8]], shown: usize) -> Retained {
        Retained { bytes: parts.concat(), omitted_bytes: self.bytes() - shown as u64 }
    }
}

impl Sink for Ends {
    fn write(&mut self, block: &SharedBlock) {
        self.push(Text::Bytes((**block).as_ref()), 0);
    }

    fn finish(self: Box<Self>) -> Box<dyn Preview> {
        self
    }
}

impl Preview for Ends {
    fn bytes(&self) -> u64 {
        self.window.total()
    }

    fn lines(&self) -> u64 {
        self.newlines + u64::from(self.window.last_byte().is_some_and(|byte| byte != b'\n'))
    }

    fn wanted_bytes(&self) -> usize {
        if self.bytes() <= (self.max_room as u64).saturating_mul(2) { self.max_room } else { 16_000 }
    }

    fn render(&self, room: usize, _path: Option<&str>) -> Shown {
        let within = |room| {
            let Retained { bytes, omitted_bytes } = self.select(room);
            Shown { text: lossy(&bytes).into(), omitted_bytes }
        };
        // A byte that is not UTF-8 takes three as U+FFFD.
        Some(within(room)).filter(|shown| shown.text.len() <= room).unwrap_or_else(|| within(room / 3))
    }
}

fn marker(first: u64, last: u64, lines: u64, cut: bool) -> String {
    format!("[... lines {first}-{last} of {lines} omitted{} ...]", if cut { CUT_NOTE } else { "" })
}

fn count_newlines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// Where the head ends and the tail starts, and whether that is inside a line.
struct Split {
    head_end: usize,
    head_cut: bool,
    tail_start: usize,
    tail_cut: bool,
}

impl Split {
    /// `None` if the marker alone does not fit.
    fn within(text: &[u8], room: usize, marker_bytes: usize) -> Option<Self> {
        let budget = room.checked_sub(marker_bytes)?;
        // A cut costs its note and a newline.
        let cut_budget = budget.checked_sub(CUT_NOTE.len() + 1).filter(|&left| left >= MIN_CUT_BUDGET);
        let cutting = cut_budget.map(|left| Self::of(text, left, budget));
        Some(
            cutting
                .filter(|split| split.head_cut || split.tail_cut)
                .unwrap_or_else(|| Self::of(text, budget, usize::MAX)),
        )
    }

    /// Cuts only a line longer than `max_line`.
    fn of(text: &[u8], budget: usize, max_line: usize) -> Self {
        // Even shares, unless shifting them lets the first or the last line in whole.
        let needed = |line: usize| if line <= budget { line } else { 0 };
        let head_share =
            (budget.div_ceil(2).min(budget - needed(last_line(text)))).max(needed(first_line(text)));

        let whole_head = whole_lines(&text[..head_share]);
        let head_end = if first_line(&text[whole_head..]) > max_line {
            floor_boundary(text, head_share).max(whole_head)
        } else {
            whole_head
        };

        let earliest = text.len() - (budget - head_end);
        let whole_tail = earliest - 1 + first_line(&text[earliest - 1..]);
        let tail_start = if last_line(&text[..whole_tail]) > max_line {
            (earliest..whole_tail).find(|&at| !is_continuation(text[at])).unwrap_or(whole_tail)
        } else {
            whole_tail
        };
        Self { head_end, head_cut: head_end > whole_head, tail_start, tail_cut: tail_start < whole_tail }
    }
}

/// With no room for the marker: the first lines, or failing that the first characters.
fn start_alone(text: &[u8], room: usize) -> (&[u8], &'static str) {
    let lines = &text[..whole_lines(&text[..room])];
    if !lines.trim_ascii().is_empty() {
        return (lines, "");
    }
    match floor_boundary(text, room.saturating_sub(ELLIPSIS.len())) {
        0 => (&text[..floor_boundary(text, room)], ""),
        end => (&text[..end], ELLIPSIS),
    }
}

/// Lengths include the newline.
fn first_line(text: &[u8]) -> usize {
    memchr(b'\n', text).map_or(text.len(), |newline| newline + 1)
}

fn last_line(text: &[u8]) -> usize {
    text.len() - whole_lines(&text[..text.len().saturating_sub(1)])
}

fn whole_lines(text: &[u8]) -> usize {
    memrchr(b'\n', text).map_or(0, |newline| newline + 1)
}

fn floor_boundary(text: &[u8], at: usize) -> usize {
    (0..=at).rfind(|&at| !is_continuation(text[at])).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{code_units, seeded};
    use proptest::prelude::*;

    fn preview(text: &str, room: usize, max_room: usize) -> String {
        let mut ends = Ends::new(max_room);
        ends.push(Text::Bytes(text.as_bytes()), 0);
        ends.render(room, None).text
    }

    #[test]
    fn both_sides_are_whole_lines() {
        let text: String = (1..=99).map(|n| format!("line {n}\r\n")).collect();
        let expected = "line 1\r\nline 2\r\n[... lines 3-97 of 99 omitted ...]\nline 98\r\nline 99\r\n";
        assert_eq!(preview(&text, 72, 72), expected);
    }

    #[test]
    fn a_long_line_shows_its_start_and_end() {
        let text = format!("ok\n<{}>\ndone", "😀".repeat(500));
        let expected = "ok\n<😀\n[... lines 2-2 of 3 omitted, long line shown in part ...]\n😀>\ndone";
        assert_eq!(preview(&text, 79, 79), expected);
    }

    #[test]
    fn a_line_that_fits_is_not_cut() {
        let (line, rest) = ("x".repeat(120), "y\n".repeat(200));
        assert!(preview(&format!("{line}\n{rest}"), 200, 200).starts_with(&format!("{line}\n")));
        assert!(preview(&format!("{rest}{line}"), 200, 200).ends_with(&format!("\n{line}")));
    }

    #[test]
    fn without_room_for_the_marker_it_shows_the_start() {
        assert_eq!(preview(&"one\n".repeat(9), 10, 10), "one\none\n");
        assert_eq!(preview(&"中".repeat(9), 10, 10), "中中…");
        assert_eq!(preview(&"中".repeat(9), 4, 4), "中");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_fits_and_the_bounded_window_changes_nothing(units in code_units(), room in 0..200usize) {
            let text = String::from_utf16_lossy(&units).repeat(3);
            let bounded = preview(&text, room, room);
            prop_assert!(bounded.len() <= room);
            prop_assert_eq!(bounded, preview(&text, room, usize::MAX));
        }

        #[test]
        fn arbitrary_bytes_fit_too(bytes in prop::collection::vec(prop_oneof![0x80..0xC3u8, Just(b'\n')], 0..400), room in 0..200usize) {
            let mut ends = Ends::new(room);
            ends.push(Text::Bytes(&bytes), 0);
            let shown = ends.render(room, None);
            prop_assert!(shown.text.len() <= room && shown.omitted_bytes <= bytes.len() as u64);
        }
    }
}
