//! Source, prose and configuration: the start with no gap, and then an outline. A failure word here is only a word.

mod code;
mod prose;
mod settings;

use foldhash::HashSet;

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::outline::Outline;
use crate::page::Page;
use crate::text::key::key_of;
use crate::text::look::{has_extension, is_blank, is_code, is_indented, is_prose, leading_number};
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form = Form {
    name: "document",
    why: "most lines are source, prose or settings, and none is of a run",
    recognise,
};

const FIRST_LINES: usize = 36;

/// Finds the entries of one sort of outline.
trait Outliner: Send + Sync {
    fn read(&mut self, line: &Line, outline: &mut Outline);
}

/// What most lines of a document are.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Source,
    Prose,
    Settings,
}

impl Content {
    fn outliner(self) -> Box<dyn Outliner> {
        match self {
            Self::Source => Box::new(code::Code),
            Self::Prose => Box::new(prose::Prose::default()),
            Self::Settings => Box::new(settings::Settings),
        }
    }

    fn entries(self) -> &'static str {
        match self {
            Self::Source => "definitions",
            Self::Prose => "headings",
            Self::Settings => "outer keys and names",
        }
    }

    /// By the name of a file.
    fn of(name: &[u8]) -> Option<Self> {
        match name.rsplit(|&byte| byte == b'.').next().filter(|_| has_extension(name))? {
            b"md" | b"mdx" | b"rst" | b"txt" => Some(Self::Prose),
            b"yml" | b"yaml" | b"toml" | b"ini" | b"cfg" => Some(Self::Settings),
            _ => Some(Self::Source),
        }
    }
}

struct Document {
    content: Content,
    outliner: Box<dyn Outliner>,
    outline: Outline,
    /// Its lines repeat as a log's do, so one that stands out may matter.
    is_regular: bool,
    has_gutter: bool,
    /// It has neither definitions nor headings, and its command is not known to start by printing a file.
    may_be_a_log: bool,
}

fn recognise(sample: &Sample, setup: &Setup) -> Option<Recognised> {
    let is_asked_for = sample.prints_a_file();
    // If something ran after a file was printed, only the first lines can be the file's.
    let is_followed = setup.options.hints.runs_after_printing();
    let count = if is_followed { sample.len().min(FIRST_LINES) } else { sample.len() };
    if !is_followed && (sample.run_share > 0.05 || sample.styled_share > 0.01) {
        return None;
    }
    let has_gutter = sample.mostly(0.95, |line| without_gutter(line).is_some());
    let lines = || {
        let bare = sample
            .lines()
            .map(|line| has_gutter.then(|| without_gutter(line)).flatten().map_or(line, |(_, text)| text));
        bare.take(count).filter(|line| !is_blank(line))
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
        lines * 100 > count * if is_asked_for { percent * 2 / 3 } else { percent }
    };
    let has_sections =
        has(indented, 20) || lines().any(|line| line.starts_with(b"[") && line.ends_with(b"]"));
    let is_manual = has(indented, 80) && lines().filter(|line| prose::is_shouted(line)).count() > 1;
    let content = if has(settings, 60) && has_sections && definitions * 50 < count {
        Content::Settings
    } else if is_manual
        || lines().any(prose::is_fence) && has(headings + prose, 20) && code::is_not_commented(sample)
    {
        Content::Prose
    } else if has(code, 25) && (definitions > 1 || has(indented, 15) || is_asked_for)
        || definitions > 1 && has(code + prose + settings, 30) && has(indented, 30)
    {
        Content::Source
    } else if has(prose + headings, 40) || headings > 2 && has(prose + headings, 25) {
        Content::Prose
    } else {
        return None;
    };
    let kinds: HashSet<_> = sample.lines().map(key_of).collect();
    let is_regular = kinds.len() * 4 < sample.len();
    // What only repeats itself, with nothing to outline, is a log in long sentences.
    let is_log = is_regular
        && content == Content::Prose
        && headings == 0
        && sample.mostly(0.9, |line| line.iter().filter(|byte| byte.is_ascii_digit()).count() > 4);
    (!is_log).then(|| {
        Recognised::surely(Document {
            content,
            outliner: content.outliner(),
            outline: Outline::new(content.entries()),
            is_regular,
            has_gutter,
            may_be_a_log: content != Content::Source
                && headings < 2
                && !setup.options.hints.starts_by_printing(),
        })
    })
}

/// The number that `cat -n` or `nl` puts before a line, and what follows it.
fn without_gutter(line: &[u8]) -> Option<(u64, &[u8])> {
    let (gutter, [b'\t', rest @ ..]) = line.split_at_checked(6)? else { return None };
    let (number, b"") = leading_number(gutter.trim_ascii_start())? else { return None };
    Some((number, rest))
}

impl Reader for Document {
    fn read_line(&mut self, line: &Line) -> Ownership {
        let numbered = self.has_gutter.then(|| without_gutter(line.text)).flatten();
        self.outline.printed_number = numbered.map(|(number, _)| number);
        let line = &Line { text: numbered.map_or(line.text, |(_, text)| text), ..*line };
        self.outliner.read(line, &mut self.outline);
        // If the command turns out to have failed, the text may be a log, which is made of ranked lines.
        if self.is_regular || self.may_be_a_log { Ownership::Shared } else { Ownership::Own }
    }

    fn begin_part(&mut self, banner: &Line, label: &[u8]) {
        let Some(content) = label.split(|&byte| byte == b' ').find_map(Content::of) else { return };
        self.outline.add_part(banner.number, banner.text);
        self.outliner = content.outliner();
        if content != self.content {
            self.outline.noun = "files, definitions and headings";
        }
    }

    fn finish(self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        let is_log = self.may_be_a_log && whole.has_failed;
        (!is_log).then_some(self)
    }
}

impl Layout for Document {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        if self.is_regular {
            page.within(page.left() / 4, |page| whole.ranking.show_standouts(page));
        }
        self.outline.fill(page, &whole.ends, whole.is_near_cap());
    }

    fn why(&self, _: &Whole) -> Option<String> {
        let content = match self.content {
            Content::Source => "source",
            Content::Prose => "prose",
            Content::Settings => "settings",
        };
        Some(format!("many of its lines are {content}, and hardly any is of a run"))
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
