//! All that a page can say in its own words, besides its gaps. A note quotes, counts or locates. It never says what a
//! line is, so every note can be checked against the text.

use std::fmt::{self, Display, Write};

use super::visible::Visible;
use crate::read::diff::FileDiff;

/// A span of the text. It has no `"`, unless it is JSON.
pub type Span<'a> = &'a [u8];

/// It is written with a plus if it is only a lower bound.
#[derive(Clone, Copy)]
pub struct Count {
    pub at_least: u64,
    pub is_exact: bool,
}

#[derive(Clone)]
pub enum Note<'a> {
    /// Where the text is saved. The file may lack a part of it, which only the caller knows.
    Path(&'a str),
    StampsLeftOff,
    Binary,
    Utf16(&'static str),
    NotUtf8,
    /// The line of that number holds the span, as `at line 812: KeyError: 'shelf'`.
    KeyLine(u64, Span<'a>),
    /// So many lines have the span, and the line of that number is one of them.
    Lines(Count, Span<'a>, u64),
    /// The same with no line, as an item of a list.
    Tally(Count, Span<'a>),
    /// So many lines start with the span.
    Start(Count, Span<'a>),
    DiffTotals(u64, FileDiff),
    Diff(Span<'a>, FileDiff),
    /// The line of that number holds the span, as an item of a list: `at line 25 "struct Reply", 27 "fn run"`.
    Index(u64, Span<'a>),
    /// The same, at the top of the page.
    TopIndex(u64, Span<'a>),
    /// An item of a list of them, in their order: `from line 25: {"name": "a", …}, {"name": "b", …}`.
    Json(JsonRecord<'a>),
}

/// An object or a list, or with no `brackets` one member of the outermost object.
#[derive(Clone)]
pub struct JsonRecord<'a> {
    /// Its key, with the colon.
    pub lead: Span<'a>,
    pub brackets: Option<[char; 2]>,
    /// Each as it was written, and whether it is whole. One that is not is the start of a string.
    pub members: Vec<(Span<'a>, bool)>,
    pub count: Count,
    /// How many pieces it takes to show those members.
    pub pieces: usize,
}

/// Where a note stands. All but the last two come before the first line, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    About,
    KeyLines,
    TopIndex,
    Counts,
    Tallies,
    Starts,
    Diffs,
    /// In the gap that hides its line, as the next is.
    Index,
    Json,
}

impl Place {
    /// What comes before the first item, where several notes share a row.
    pub fn list_opening(self) -> Option<&'static str> {
        match self {
            Self::TopIndex | Self::Index => Some("at line "),
            Self::Json => Some("from line "),
            Self::Tallies => Some("lines that have "),
            Self::Starts => Some("lines that start with "),
            _ => None,
        }
    }
}

/// An object with no more members than this is not given its count.
pub const FEW_MEMBERS: u64 = 24;

impl Note<'_> {
    pub fn place(&self) -> Place {
        match self {
            Self::Path(_) | Self::StampsLeftOff | Self::Binary | Self::Utf16(_) | Self::NotUtf8 => {
                Place::About
            }
            Self::KeyLine(..) => Place::KeyLines,
            Self::TopIndex(..) => Place::TopIndex,
            Self::Lines(..) => Place::Counts,
            Self::Tally(..) => Place::Tallies,
            Self::Start(..) => Place::Starts,
            Self::DiffTotals(..) | Self::Diff(..) => Place::Diffs,
            Self::Index(..) => Place::Index,
            Self::Json(_) => Place::Json,
        }
    }

    /// About how many bytes it takes of a page.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Index(_, span) | Self::TopIndex(_, span) | Self::Start(_, span) | Self::Tally(_, span) => {
                span.len() + 10
            }
            Self::KeyLine(_, span) | Self::Lines(_, span, _) | Self::Diff(span, _) => span.len() + 36,
            Self::Json(record) => {
                record.lead.len() + 8 + record.members.iter().map(|member| member.0.len() + 2).sum::<usize>()
            }
            _ => 48,
        }
    }
}

impl Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.at_least, if self.is_exact { "" } else { "+" })
    }
}

impl Display for Note<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Path(path) => write!(out, "the saved text is in {}", Visible(path.as_bytes())),
            Self::StampsLeftOff => out.write_str("each line's leading time is left off"),
            Self::Binary => out.write_str("much of the text is binary data, which is not shown"),
            Self::Utf16(order) => write!(
                out,
                "the text may be UTF-16 that was read as UTF-8; convert the output with iconv -f {order} -t UTF-8"
            ),
            Self::NotUtf8 => {
                out.write_str("much of the text is U+FFFD, so the output may not have been UTF-8")
            }
            Self::KeyLine(line, span) => write!(out, "at line {line}: {}", Visible(span)),
            Self::Lines(count, span, line) => {
                let (have, which) = match count {
                    Count { at_least: 1, is_exact: true } => ("line has", "at"),
                    Count { is_exact: true, .. } => ("lines have", "the first at"),
                    _ => ("lines have", "such as"),
                };
                write!(out, "{count} {have} \"{}\", {which} line {line}", Visible(span))
            }
            Self::Start(count, span) | Self::Tally(count, span) => {
                write!(out, "\"{}\" {count}", Visible(span))
            }
            Self::DiffTotals(files, all) => {
                write!(out, "in all, {files} files +{} -{}", all.added, all.removed)
            }
            Self::Diff(name, file) => write!(
                out,
                "{} +{} -{}, from line {}",
                Visible(name),
                file.added,
                file.removed,
                file.first_line
            ),
            Self::Index(line, span) | Self::TopIndex(line, span) => {
                write!(out, "{line} \"{}\"", Visible(span))
            }
            Self::Json(record) => record.fmt(out),
        }
    }
}

impl Display for JsonRecord<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Visible(self.lead).fmt(out)?;
        self.brackets.map_or(Ok(()), |[open, _]| out.write_char(open))?;
        let mut separator = "";
        for &(member, is_whole) in &self.members {
            write!(out, "{separator}{}{}", Visible(member), if is_whole { "" } else { super::STRING_CUT })?;
            separator = ", ";
        }
        let Some([_, close]) = self.brackets else { return Ok(()) };
        match self.count {
            Count { at_least, is_exact: true } if at_least == self.members.len() as u64 => {}
            count if close == ']' => {
                write!(out, "… {count} {}", if count.at_least == 1 { "item" } else { "items" })?
            }
            count if count.at_least > FEW_MEMBERS => write!(out, "{separator}… {count} keys in all")?,
            _ => write!(out, "{separator}…")?,
        }
        out.write_char(close)
    }
}
