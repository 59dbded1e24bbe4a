//! Finds the tags of XML or HTML in blocks, and holds no more than the start of one.

use dsh_spill_scan::utf8::lossy;
use memchr::{memchr, memchr_iter, memchr2, memchr3};

use crate::text::look::find;

/// The rest of a longer tag is passed over.
const MAX_TAG_BYTES: usize = 2048;

pub struct Tag<'a> {
    pub name: &'a [u8],
    /// All between the brackets.
    pub text: &'a [u8],
    pub is_closing: bool,
    /// As in `<a/>`.
    pub is_empty: bool,
    /// How many elements it is inside. In HTML, which need not close them, that is only a guess.
    pub depth: usize,
    /// The line at which it starts.
    pub number: u64,
}

impl Tag<'_> {
    pub fn attribute(&self, name: &str) -> Option<&[u8]> {
        let name = name.as_bytes();
        let is_it = |&at: &usize| {
            self.text[..at].strip_suffix(name).and_then(<[u8]>::last).is_some_and(u8::is_ascii_whitespace)
        };
        let (&quote @ (b'"' | b'\''), value) =
            self.text[memchr_iter(b'=', self.text).find(is_it)? + 1..].split_first()?
        else {
            return None;
        };
        Some(&value[..memchr(quote, value).unwrap_or(value.len())])
    }
}

pub trait TagListener {
    fn tag(&mut self, tag: &Tag);
    /// A piece of what stands between tags, as it is written.
    fn text(&mut self, piece: &[u8]);
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Syntax {
    #[default]
    Text,
    /// Inside these quotes, if any.
    Tag(Option<u8>),
    /// Until this ending, of which so much has been met. `true` if what comes before it is text.
    Verbatim(&'static [u8], usize, bool),
    /// At the start of a line after the document.
    After,
}

#[derive(Default)]
pub struct Scanner {
    state: Syntax,
    tag: Vec<u8>,
    /// The last byte of the tag, which `tag` may not hold.
    last: u8,
    tag_number: u64,
    depth: usize,
    /// Every element has been closed.
    pub has_ended: bool,
    first_after: Option<u64>,
}

impl Scanner {
    /// As `Reader::read_bytes`. It stops at the first line after the document
    /// that starts no other.
    pub fn read(&mut self, block: &[u8], mut number: u64, listener: &mut impl TagListener) -> usize {
        let (mut at, mut counted) = (0, 0);
        while let Some(rest @ [next, ..]) = block.get(at..) {
            at += match self.state {
                Syntax::After if !matches!(next, b'<' | b'\n' | b'\r') => {
                    self.first_after = Some(number + memchr_iter(b'\n', &block[counted..at]).count() as u64);
                    return at;
                }
                Syntax::After | Syntax::Text => {
                    let found = if self.has_ended { memchr2(b'<', b'\n', rest) } else { memchr(b'<', rest) };
                    let (end, line_end) =
                        (found.filter(|&at| rest[at] == b'<'), found.filter(|&at| rest[at] == b'\n'));
                    listener.text(&rest[..end.or(line_end).unwrap_or(rest.len())]);
                    if let Some(end) = end {
                        number += memchr_iter(b'\n', &block[counted..at + end]).count() as u64;
                        (counted, self.tag_number) = (at + end, number);
                        self.tag.clear();
                    }
                    self.state = end
                        .map(|_| Syntax::Tag(None))
                        .or(line_end.map(|_| Syntax::After))
                        .unwrap_or(Syntax::Text);
                    end.or(line_end).map_or(rest.len(), |end| end + 1)
                }
                Syntax::Tag(quote) => self.read_tag(rest, quote, listener),
                Syntax::Verbatim(ending, met, is_text) => {
                    let held = met;
                    let met = match *next {
                        byte if byte == ending[met] => met + 1,
                        byte if met > 0 && byte == ending[0] => {
                            if ending[1] == byte {
                                met
                            } else {
                                1
                            }
                        }
                        _ => 0,
                    };
                    let length = if met > 0 { 1 } else { memchr(ending[0], rest).unwrap_or(rest.len()) };
                    if is_text {
                        // What looked like the start of the ending may turn out to be text.
                        listener.text(&ending[..if met == 0 { held } else { held + 1 - met }]);
                        listener.text(if met == 0 { &rest[..length] } else { b"" });
                    }
                    self.state = if met == ending.len() {
                        Syntax::Text
                    } else {
                        Syntax::Verbatim(ending, met, is_text)
                    };
                    length
                }
            };
        }
        block.len()
    }

    /// Whether the line of that number, which [`Self::read`] has been offered, comes after the document.
    pub fn is_past(&self, number: u64) -> bool {
        self.first_after.is_some_and(|first| number >= first)
    }

    fn read_tag(&mut self, rest: &[u8], quote: Option<u8>, listener: &mut impl TagListener) -> usize {
        // The first bytes tell a comment or the like, and so are taken one at a time.
        let is_opening = match self.tag.first() {
            None => !(rest[0].is_ascii_alphabetic() || rest[0] == b'/'),
            Some(&first) => first == b'!' && self.tag.len() < 8,
        };
        let end = match quote {
            _ if is_opening => Some(0),
            Some(quote) => memchr(quote, rest),
            None => memchr3(b'>', b'"', b'\'', rest),
        };
        let (piece, found) = (&rest[..end.map_or(rest.len(), |end| end + 1)], end.map(|end| rest[end]));
        let inside = if found == Some(b'>') && quote.is_none() { &piece[..piece.len() - 1] } else { piece };
        let before_found = inside.len().checked_sub(2).map_or(self.last, |at| inside[at]);
        self.tag.extend_from_slice(&inside[..inside.len().min(MAX_TAG_BYTES - self.tag.len())]);
        self.last = inside.last().copied().unwrap_or(self.last);
        self.state = match (quote, found, &self.tag[..]) {
            (_, _, b"!--") => Syntax::Verbatim(b"-->", 0, false),
            (_, _, b"![CDATA[") => Syntax::Verbatim(b"]]>", 0, true),
            // A `<` that starts no tag.
            (_, _, [first])
                if is_opening
                    && !(first.is_ascii_alphabetic() || b"/!?_".contains(first))
                    && *first != b'\n' =>
            {
                Syntax::Text
            }
            (None, Some(b'>'), _) => self.end_tag(listener),
            (None, Some(quote @ (b'"' | b'\'')), _) if before_found == b'=' => Syntax::Tag(Some(quote)),
            (Some(_), None, _) => self.state,
            _ => Syntax::Tag(None),
        };
        piece.len()
    }

    fn end_tag(&mut self, listener: &mut impl TagListener) -> Syntax {
        let (is_closing, text) =
            self.tag.strip_prefix(b"/").map_or((false, &self.tag[..]), |text| (true, text));
        let name = text.split(|&byte| byte.is_ascii_whitespace() || byte == b'/').next().unwrap_or_default();
        if matches!(name, [] | [b'!' | b'?', ..]) {
            return Syntax::Text;
        }
        let is_empty = self.last == b'/';
        if is_closing {
            self.depth = if name.eq_ignore_ascii_case(b"html") { 0 } else { self.depth.saturating_sub(1) };
        }
        listener.tag(&Tag { name, text, is_closing, is_empty, depth: self.depth, number: self.tag_number });
        let verbatim: Option<&[u8]> = match name {
            _ if is_closing || is_empty => None,
            b"script" => Some(b"</script>"),
            b"style" => Some(b"</style>"),
            _ => None,
        };
        self.depth += usize::from(!is_closing && !is_empty && verbatim.is_none());
        self.has_ended = self.depth == 0;
        verbatim.map_or(Syntax::Text, |ending| Syntax::Verbatim(ending, 0, false))
    }
}

/// With the commonest entities as the characters that they stand for.
pub fn decoded(text: &[u8]) -> Vec<u8> {
    const ENTITIES: [(&str, &str); 10] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&apos;", "'"),
        ("&#39;", "'"),
        ("&#34;", "\""),
        ("&#10;", "\n"),
        ("&#xA;", "\n"),
        ("&nbsp;", " "),
        ("&amp;", "&"),
    ];
    if find(text, "&").is_none() {
        return text.into();
    }
    let replace = |text: String, (entity, character): &(&str, &str)| {
        if text.contains(entity) { text.replace(entity, character) } else { text }
    };
    ENTITIES.iter().fold(lossy(text).into_owned(), replace).into_bytes()
}

/// Where markup starts, if it does so in the first lines of a text and goes on.
pub fn start_of_markup(sample: &[u8]) -> Option<usize> {
    let mut start = 0;
    for line in sample[..sample.len().min(2048)].split_inclusive(|&byte| byte == b'\n').take(24) {
        let text = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii_start();
        let is_declared = text.get(..5).is_some_and(|opening| {
            [b"<?xml", b"<!doc", b"<html"].iter().any(|each| opening.eq_ignore_ascii_case(*each))
        });
        let after = &sample[start..sample.len().min(start + 8192)];
        let is_dense = || {
            start == 0
                && memchr_iter(b'<', after).count() * 120 > after.len()
                && (find(after, "</").is_some() || find(after, "/>").is_some())
        };
        if is_declared
            || matches!(text, [b'<', b'a'..=b'z' | b'A'..=b'Z', ..])
                && (text.starts_with(b"<testsuite") || is_dense())
        {
            return Some(start);
        }
        start += line.len();
    }
    None
}
