//! Tells what each line stands under: a banner, a commit, a file of a diff, a heading, the first line of its paragraph,
//! or a line that is indented less.

use super::pieces::{Id, Pieces, Role};
use crate::text::Traits;
use crate::text::look::{indent_of, leading_number, unindented};

/// A line stands under the latest one of a lower level.
type Level = u16;

const BANNER: Level = 1;
const COMMIT: Level = 2;
const SUBJECT: Level = 3;
const FILE: Level = 4;
const HUNK: Level = 5;
/// The levels of headings follow.
const HEADING: Level = 6;
const TEST: Level = 20;
/// The first line of a paragraph that is not indented.
const LEAD: Level = 21;
/// The levels of indentation follow.
const PLAIN: Level = 22;

const MAX_TITLE_BYTES: usize = 120;

/// How deep a line that is not blank stands by its own look.
#[derive(Clone, Copy)]
pub struct Indent {
    columns: Level,
    /// It ends the parameters of a definition, whose body follows.
    ends_parameters: bool,
}

impl Indent {
    #[inline(always)]
    pub fn of(line: &[u8]) -> Self {
        Self {
            columns: if line.first() > Some(&b'9') {
                0
            } else {
                indent_of(without_line_number(line)) as Level
            },
            ends_parameters: matches!(line, [.., b':' | b'{']) && matches!(unindented(line), [b')', _, ..]),
        }
    }
}

#[derive(Default)]
pub struct Nesting {
    open: Vec<(Level, Id)>,
    is_in_paragraph: bool,
    /// What titles have been underlined with, in the order in which that was first seen.
    underlines: Vec<u8>,
}

impl Nesting {
    #[inline]
    pub fn read_blank(&mut self, pieces: &mut Pieces) {
        // `# a` is a heading and no comment if it stands alone.
        if let (Some((level @ (LEAD | PLAIN), id)), [before @ .., last, _]) =
            (self.open.last_mut(), &mut pieces.list[..])
            && *id == last.id
            && !last.is(Traits::QUOTED)
            && pieces.bytes[last.range()].starts_with(b"# ")
            && (*level == LEAD
                || before.last().is_some_and(|anchor| pieces.bytes[anchor.range()].starts_with(b"<")))
        {
            last.role = Role::Heading;
            *level = HEADING;
            self.raise_last(pieces);
        }
        self.is_in_paragraph = false;
    }

    /// Takes the last of `pieces`, which starts a line and is not blank.
    #[inline]
    pub fn read(&mut self, pieces: &mut Pieces, text: &[u8], indent: Indent) {
        let at = pieces.list.len() - 1;
        let is_lead = !std::mem::replace(&mut self.is_in_paragraph, true);
        let level = match pieces.list[at].role {
            Role::Banner | Role::Command => BANNER,
            Role::Commit => COMMIT,
            Role::Subject => SUBJECT,
            Role::File => FILE,
            Role::HunkHeader => HUNK,
            Role::TestHeading => TEST,
            Role::Context | Role::Added | Role::Removed => PLAIN,
            _ => match (indent.columns, text[0]) {
                (0, b'#' | b'<' | b'=' | b'-' | b'~' | b'^')
                    if !pieces.list[at].is(Traits::QUOTED | Traits::IN_TEST) =>
                {
                    self.read_heading(pieces, text).unwrap_or(if is_lead { LEAD } else { PLAIN })
                }
                (columns, _) if indent.ends_parameters => PLAIN + columns + 1,
                (0, _) if is_lead => LEAD,
                (columns, _) => PLAIN + columns,
            },
        };
        // What follows a banner or a heading leads a paragraph.
        self.is_in_paragraph = level > TEST;
        self.enter(pieces, at, level);
    }

    /// The level of a heading of Markdown or HTML. An underline makes the line above it one.
    fn read_heading(&mut self, pieces: &mut Pieces, text: &[u8]) -> Option<Level> {
        let hashes = text.iter().take(7).take_while(|&&byte| byte == b'#').count();
        let level = match *text {
            _ if (2..=6).contains(&hashes) && text.get(hashes) == Some(&b' ') => hashes as Level - 1,
            [b'<', b'h', level @ b'1'..=b'6', b'>' | b' ', ..] => Level::from(level - b'1'),
            [mark, _, _, ..] if mark != b'<' && text.iter().all(|&byte| byte == mark) => {
                self.read_underline(pieces, text);
                return None;
            }
            _ => return None,
        };
        pieces.list.last_mut()?.role = Role::Heading;
        Some(HEADING + level)
    }

    fn read_underline(&mut self, pieces: &mut Pieces, underline: &[u8]) {
        let (Some((level @ (LEAD | PLAIN), id)), [.., title, _]) =
            (self.open.last_mut(), &mut pieces.list[..])
        else {
            return;
        };
        let length = usize::from(title.length);
        if *id == title.id
            && length <= MAX_TITLE_BYTES
            && underline.len() * 2 >= length
            && !title.is(Traits::WORDLESS)
        {
            let known = self.underlines.iter().position(|&mark| mark == underline[0]);
            self.underlines.extend(known.is_none().then_some(underline[0]));
            (title.role, *level) =
                (Role::Heading, HEADING + known.unwrap_or(self.underlines.len() - 1) as Level);
            self.raise_last(pieces);
        }
    }

    /// The line before the latest has turned out to have a lower level.
    fn raise_last(&mut self, pieces: &mut Pieces) {
        if let Some((level, _)) = self.open.pop() {
            self.enter(pieces, pieces.list.len() - 2, level);
        }
    }

    #[inline(always)]
    fn enter(&mut self, pieces: &mut Pieces, at: usize, level: Level) {
        let id = pieces.list[at].id;
        self.close(pieces, level, id);
        pieces.list[at].set_parent(self.open.last().map_or(id, |&(_, parent)| parent));
        self.open.push((level, id));
    }

    /// Ends all that is open at that level or deeper, before the piece of that `id`.
    #[inline(always)]
    fn close(&mut self, pieces: &mut Pieces, level: Level, id: Id) {
        while let Some((_, first)) = self.open.pop_if(|open| open.0 >= level) {
            if let Some(at) = (id - first > 2).then(|| pieces.find(first)).flatten() {
                pieces.list[at].section = (id - first - 1).try_into().unwrap_or(u16::MAX);
            }
        }
    }

    /// All has ended before the piece of that `id`.
    pub fn end_part(&mut self, pieces: &mut Pieces, id: Id) {
        self.close(pieces, 0, id);
        self.is_in_paragraph = false;
    }

    /// The report of a test has ended before the piece of that `id`.
    pub fn end_test(&mut self, pieces: &mut Pieces, id: Id) {
        self.close(pieces, TEST, id);
    }

    /// The same, of a hunk.
    pub fn end_hunk(&mut self, pieces: &mut Pieces, id: Id, is_of_file: bool) {
        self.close(pieces, if is_of_file { FILE } else { HUNK }, id);
    }

    /// The pieces that later ones may stand under.
    pub fn open(&self) -> impl Iterator<Item = Id> {
        self.open.iter().map(|&(_, id)| id)
    }

    /// Gives those pieces the sizes that they have before the piece of that `id`.
    pub fn measure_open(&self, pieces: &mut Pieces, id: Id) {
        Self { open: self.open.clone(), ..Self::default() }.end_part(pieces, id);
    }
}

/// Without what `nl` and `cat -n` put before a line.
#[inline]
pub fn without_line_number(line: &[u8]) -> &[u8] {
    match line.split_first_chunk::<7>() {
        Some((number @ [.., b'0'..=b'9', b'\t'], rest))
            if leading_number(number.trim_ascii_start()).is_some() =>
        {
            rest
        }
        _ => line,
    }
}
