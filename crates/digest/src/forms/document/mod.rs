//! Source, prose and configuration: the start with no gap, and then an outline. A failure word here is only a word.

mod code;
mod prose;
mod settings;

use foldhash::HashSet;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::outline::Outline;
use crate::page::Page;
use crate::text::key::key_of;
use crate::text::look::{is_blank, is_code, is_indented, is_prose, leading_number};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form = Form {
    name: "document",
    why: "most lines are source, prose or settings, and none is of a run",
    recognise,
};

/// Finds the entries of one sort of outline.
trait Outliner: Send + Sync {
    fn read(&mut self, line: &Line, outline: &mut Outline);
}

struct Document {
    outliner: Box<dyn Outliner>,
    outline: Outline,
    /// Its lines repeat as a log's do, so one that stands out may matter.
    is_regular: bool,
    has_gutter: bool,
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let is_asked_for = sample.prints_a_file();
    if sample.has_failed && !is_asked_for || sample.run_share > 0.05 || sample.styled_share > 0.01 {
        return None;
    }
    let has_gutter = sample.mostly(0.95, |line| without_gutter(line).is_some());
    let lines = || {
        let bare =
            sample.lines().map(|line| has_gutter.then(|| without_gutter(line)).flatten().unwrap_or(line));
        bare.filter(|line| !is_blank(line))
    };
    let (mut code, mut prose, mut settings, mut headings, mut indented) = (0, 0, 0, 0, 0);
    for line in lines() {
        let text = line.trim_ascii();
        indented += usize::from(is_indented(line));
        headings += usize::from(prose::is_structure(line));
        if settings::is_setting(line) {
            settings += 1;
        } else if code::is_statement(text)
            || is_code(text) && !matches!(text, [b'*' | b'#', ..] if !is_indented(line))
        {
            code += 1;
        } else {
            prose += usize::from(is_prose(text) || matches!(text, [b'*' | b'-', b' ', ..]));
        }
    }
    let definitions = lines().filter_map(|line| code::definition_in(line.trim_ascii())).count();
    let has = |lines: usize, percent: usize| {
        lines * 100 > sample.len() * if is_asked_for { percent * 2 / 3 } else { percent }
    };
    let has_sections =
        has(indented, 20) || lines().any(|line| line.starts_with(b"[") && line.ends_with(b"]"));
    let is_manual = has(indented, 80) && lines().filter(|line| prose::is_shouted(line)).count() > 1;
    let (outliner, noun): (Box<dyn Outliner>, _) =
        if has(settings, 60) && has_sections && definitions * 50 < sample.len() {
            (Box::new(settings::Settings), "top-level keys")
        } else if is_manual
            || lines().any(prose::is_fence) && has(headings + prose, 20) && code::is_not_commented(sample)
        {
            (Box::new(prose::Prose::default()), "headings")
        } else if has(code, 25) && (definitions > 1 || has(indented, 15) || is_asked_for)
            || definitions > 1 && has(code + prose + settings, 30) && has(indented, 30)
        {
            (Box::new(code::Code), "definitions")
        } else if has(prose + headings, 40) || headings > 2 && has(prose + headings, 25) {
            (Box::new(prose::Prose::default()), "headings")
        } else {
            return None;
        };
    let kinds: HashSet<_> = sample.lines().map(key_of).collect();
    let is_regular = kinds.len() * 4 < sample.len();
    // What only repeats itself, with nothing to outline, is a log in long sentences.
    let is_log = is_regular
        && noun == "headings"
        && headings == 0
        && sample.mostly(0.9, |line| line.iter().filter(|byte| byte.is_ascii_digit()).count() > 4);
    (!is_log).then(|| {
        Recognised::surely(Document { outliner, outline: Outline::new(noun), is_regular, has_gutter })
    })
}

/// What follows the number that `cat -n` or `nl` puts before a line.
fn without_gutter(line: &[u8]) -> Option<&[u8]> {
    let (gutter, [b'\t', rest @ ..]) = line.split_at_checked(6)? else { return None };
    matches!(leading_number(gutter.trim_ascii_start()), Some((_, b""))).then_some(rest)
}

impl Reader for Document {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let line = &Line {
            text: self.has_gutter.then(|| without_gutter(line.text)).flatten().unwrap_or(line.text),
            ..*line
        };
        self.outliner.read(line, &mut self.outline);
        // A program that fails after printing a document says so at the start of a line, with a label.
        let may_be_a_message =
            || !is_indented(line.text) && line.text[..line.text.len().min(40)].contains(&b':');
        if self.is_regular || may_be_a_message() { Ownership::Shared } else { Ownership::Own }
    }

    fn finish(self: Box<Self>, _: &Whole) -> Option<Box<dyn Layout>> {
        Some(self)
    }
}

impl Layout for Document {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        if self.is_regular || whole.has_failed {
            page.within(page.left() / 4, |page| whole.ranking.show_standouts(page));
        }
        self.outline.fill(
            page,
            &whole.ends,
            whole.is_near_cap(),
            if whole.has_failed { page.left() / 4 } else { 0 },
        );
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
