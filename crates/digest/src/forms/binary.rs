//! Bytes that are not text are only said to be there.

use std::ops::RangeInclusive;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::page::Page;
use crate::rank::binary_remark;
use crate::text::look::{is_binary, utf16_order};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form =
    Form { name: "binary", why: "most of its bytes are in lines full of control characters", recognise };

struct Binary {
    utf16: Option<&'static str>,
    /// The first and the last line that is binary.
    lines: Option<RangeInclusive<u64>>,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let start = &sample.bytes[..sample.bytes.len().min(4096)];
    let bytes_in =
        |test: fn(&[u8]) -> bool| sample.lines().filter(|line| test(line)).map(<[u8]>::len).sum::<usize>();
    let is_so = is_binary(start) && bytes_in(is_binary) * 2 > bytes_in(|_| true);
    is_so.then(|| Recognised::surely(Binary { utf16: utf16_order(start), lines: None }))
}

impl Reader for Binary {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let is_message = line.text.len() >= 12 && line.text.iter().all(|byte| (b' '..=b'~').contains(byte));
        if is_message {
            return Ownership::Foreign;
        }
        self.lines = Some(self.lines.as_ref().map_or(line.number, |lines| *lines.start())..=line.number);
        Ownership::Proven
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        Some(self)
    }
}

impl Layout for Binary {
    fn stands_for(&self) -> Option<RangeInclusive<u64>> {
        self.lines.clone()
    }

    fn fill(&self, page: &mut Page, _: &Whole) {
        if let Some(longest) = page.gaps().into_iter().max_by_key(|gap| gap.end() - gap.start()) {
            page.remark(&longest, &binary_remark(self.utf16));
        }
    }
}
