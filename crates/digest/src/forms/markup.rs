//! HTML and XML, on one line or many: the start, and then the headings or the outer elements.

use super::{Form, Layout, Ownership, Reader, Recognised, Setup};
use crate::devices::outline::Outline;
use crate::devices::tags::{Scanner, Tag, TagListener, decoded, start_of_markup};
use crate::page::Page;
use crate::text::look::contains;
use crate::text::sample::Sample;
use crate::text::split::Line;
use crate::whole::Whole;

pub const FORM: Form = Form { name: "markup", why: "it starts as XML or HTML does", recognise };

const MAX_HEADING_BYTES: usize = 200;
const MAX_XML_DEPTH: usize = 3;
/// The level of an anchor, below that of every heading.
const ANCHOR: usize = 7;
const NAMING_ATTRIBUTES: [&str; 5] = ["name", "id", "key", "path", "filename"];

struct Markup {
    scanner: Scanner,
    headings: Headings,
    /// In lines that hold no tag.
    tagless_bytes: u64,
}

struct Headings {
    is_html: bool,
    outline: Outline,
    /// The heading that is open: its line, its level and its text so far.
    heading: Option<(u64, usize, Vec<u8>)>,
    /// In XML, the tag and the name of the element that `heading` stands for.
    element: (Vec<u8>, Vec<u8>),
}

impl Headings {
    /// An element is outlined with the value that stands straight after its tag.
    fn end_element(&mut self) {
        let Some((number, depth, value)) = self.heading.take() else { return };
        let ((tag, name), value) = (&self.element, value.trim_ascii());
        let name = if value.is_empty() { name.clone() } else { [name, &b"="[..], value].concat() };
        self.outline.add(number, depth, &[tag, value].concat(), &name);
    }
}

fn recognise(sample: &Sample, _: &Setup) -> Option<Recognised> {
    let start = start_of_markup(sample.bytes)?;
    let opening = sample.bytes[start..sample.bytes.len().min(start + 2048)].to_ascii_lowercase();
    let is_html =
        ["<html", "doctype html", "<div", "<body", "<h1"].iter().any(|mark| contains(&opening, mark));
    let outline = Outline::new(if is_html { "headings and anchors" } else { "outer elements" });
    Some(Recognised::both_ways(
        start,
        Markup {
            scanner: Scanner::default(),
            tagless_bytes: 0,
            headings: Headings { is_html, outline, heading: None, element: Default::default() },
        },
    ))
}

impl TagListener for Headings {
    fn tag(&mut self, tag: &Tag) {
        if !self.is_html {
            self.end_element();
            if !tag.is_closing && (1..=MAX_XML_DEPTH).contains(&tag.depth) && self.outline.wants(tag.depth) {
                let name = NAMING_ATTRIBUTES.iter().find_map(|name| tag.attribute(name)).unwrap_or(tag.name);
                self.element = ([b"<", tag.text, b">"].concat(), name.into());
                self.heading = Some((tag.number, tag.depth, Vec::new()));
            }
            return;
        }
        let level = match tag.name {
            [b'h' | b'H', digit @ b'1'..=b'6'] => Some(usize::from(digit & 7)),
            b"title" => Some(0),
            _ => None,
        };
        match (level, tag.is_closing) {
            (Some(level), false) => self.heading = Some((tag.number, level, Vec::new())),
            (Some(_), true) => {
                let Some((number, level, text)) = self.heading.take() else { return };
                let text = decoded(&text);
                let words: Vec<_> =
                    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
                let name = words.join(&b' ');
                self.outline.add(number, level, &[b"<", tag.name, b"> ", &name].concat(), &name);
            }
            (None, false) if self.heading.is_none() => {
                let anchor = match tag.name {
                    b"a" => tag.attribute("name"),
                    b"dt" | b"section" | b"article" => tag.attribute("id"),
                    _ => None,
                };
                if let Some(name) = anchor {
                    // `Context-abs` lies within `Context`.
                    let parts = name.iter().filter(|byte| b"-.".contains(byte)).count();
                    self.outline.add(tag.number, ANCHOR + parts, &[b"#", name].concat(), name);
                }
            }
            (None, _) => {}
        }
    }

    fn text(&mut self, piece: &[u8]) {
        if let Some((_, _, text)) = &mut self.heading {
            text.extend_from_slice(&piece[..piece.len().min(MAX_HEADING_BYTES - text.len())]);
        }
    }
}

impl Reader for Markup {
    fn read_bytes(&mut self, block: &[u8], number: u64) -> usize {
        self.scanner.read(block, number, &mut self.headings)
    }

    fn read_line(&mut self, line: &Line) -> Ownership {
        if self.scanner.is_past(line.number) {
            Ownership::Foreign
        } else if line.text.trim_ascii_start().starts_with(b"<") {
            Ownership::Own
        } else {
            self.tagless_bytes += if line.text.ends_with(b">") { 0 } else { line.raw_bytes };
            Ownership::Shared
        }
    }

    /// What follows the first lines of a document is inside its open elements, but may be anything.
    fn finish(self: Box<Self>, whole: &Whole) -> Option<Box<dyn Layout>> {
        let is_other = !self.scanner.has_ended && self.tagless_bytes * 4 > whole.ends.total * 3;
        (!is_other).then_some(self)
    }
}

impl Layout for Markup {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        // On a few long lines, a line number leads nowhere, and the end is out of the reach of `read`.
        if whole.ends.total / whole.numbering.last > 2000 && !self.headings.outline.is_empty() {
            whole.ends.show_end(page, page.left() / 4);
        }
        self.headings.outline.fill(page, &whole.ends, whole.is_near_cap());
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
