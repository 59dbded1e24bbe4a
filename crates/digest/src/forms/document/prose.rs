//! The headings of Markdown, reStructuredText and manual pages.

use super::Outliner;
use crate::devices::outline::Outline;
use crate::text::Excerpt;
use crate::text::look::{find, indent_of, is_blank, is_indented, leading_number};
use crate::text::split::Line;

const MAX_TITLE_BYTES: usize = 120;
/// The level of a line in capitals, below that of every other heading.
const SHOUTED: usize = 12;
const SUBTITLE: usize = SHOUTED + 1;
const OPTION: usize = SHOUTED + 2;
const MAX_SHOUTED_BYTES: usize = 48;
const MAX_SUBTITLE_INDENT: usize = 4;
/// What is indented further is the text under an option.
const MAX_OPTION_INDENT: usize = 8;

#[derive(Default)]
pub struct Prose {
    is_fenced: bool,
    /// The last line, if it could be a title.
    title: Excerpt,
    /// What titles have been underlined with, in the order in which that was first seen.
    underlines: Vec<u8>,
    /// Of the last line, unless that was blank.
    indent_above: Option<usize>,
    /// The last line that is a subheading if the next is indented further.
    subtitle: Excerpt,
    last_option: u64,
}

pub fn is_fence(line: &[u8]) -> bool {
    line.starts_with(b"```")
}

pub fn is_structure(line: &[u8]) -> bool {
    is_fence(line) || hashes(line).is_some() || is_underline(line) || line.starts_with(b".. ")
}

/// As the headings of a manual page are.
pub fn is_shouted(line: &[u8]) -> bool {
    line.len() > 3 && line[0] != b' ' && line.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b' ')
}

/// The option that a line of a manual introduces, as in `-o, --output <file>`.
fn option_in(line: &[u8]) -> Option<&[u8]> {
    let text = line.trim_ascii();
    let spaces = |text: &[u8]| text.iter().filter(|&&byte| byte == b' ').count();
    let option = &text[..find(text, "  ").unwrap_or(text.len())];
    // A long option may have only one space before its description.
    let option = if spaces(option) < 5 { option } else { &option[..find(option, " ")?] };
    let is_one = matches!(option, [b'-', b'-', b'a'..=b'z', ..] | [b'-', b'#' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z', ..])
        && indent_of(line) <= MAX_OPTION_INDENT
        && (option.len() > 12 || option.len() == text.len() || text[option.len()..].starts_with(b"  "));
    is_one.then_some(option)
}

fn hashes(line: &[u8]) -> Option<usize> {
    let count = line.iter().take(7).take_while(|&&byte| byte == b'#').count();
    ((1..=6).contains(&count) && line.get(count) == Some(&b' ')).then_some(count)
}

fn is_underline(line: &[u8]) -> bool {
    line.len() >= 3 && b"=-~^*+#\"'".contains(&line[0]) && line.iter().all(|&byte| byte == line[0])
}

/// `[7.8.1](address) (date)` becomes `7.8.1 (date)`.
fn without_links(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    while let Some(middle) = find(text, "](")
        && let Some((open, close)) =
            memchr::memrchr(b'[', &text[..middle]).zip(memchr::memchr(b')', &text[middle..]))
    {
        plain.extend([&text[..open], &text[open + 1..middle]].concat());
        text = &text[middle + close + 1..];
    }
    [&plain, text].concat()
}

impl Prose {
    /// Manuals and licences indent their subheadings a little, and manuals their options a little more.
    fn read_indented(&mut self, line: &Line, indent_above: Option<usize>, outline: &mut Outline) {
        let (text, indent) = (line.text.trim_ascii(), indent_of(line.text));
        let Excerpt { number, text: subtitle, .. } = &self.subtitle;
        if number + 1 == line.number && indent > indent_of(subtitle) + 1 && *number > 0 {
            outline.add(*number, SUBTITLE, subtitle, subtitle);
        }
        let is_short_and_apart = indent_above.is_none() && indent <= MAX_SUBTITLE_INDENT && text.len() <= 64;
        match leading_number(text) {
            Some((_, [b'.', b' ', b'A'..=b'Z', .., b'.'])) if is_short_and_apart => {
                outline.add(line.number, SUBTITLE, text, text)
            }
            _ if is_short_and_apart && text[0].is_ascii_uppercase() => self.subtitle.replace(line.quote()),
            _ => {
                // A line of a sentence may start with an option too, but then so far in as the line above it.
                let starts_item = indent_above != Some(indent) || self.last_option + 1 == line.number;
                if let Some(option) = option_in(line.text).filter(|_| starts_item) {
                    outline.add(line.number, OPTION, option, option);
                    (outline.noun, self.last_option) = ("headings and options", line.number);
                }
            }
        }
    }
}

impl Outliner for Prose {
    fn read(&mut self, line: &Line, outline: &mut Outline) {
        let text = line.text.trim_ascii_end();
        self.is_fenced ^= text.trim_ascii_start().starts_with(b"```");
        let indent_above =
            std::mem::replace(&mut self.indent_above, (!is_blank(text)).then(|| indent_of(text)));
        if self.is_fenced || is_blank(text) {
            return;
        } else if is_indented(text) {
            return self.read_indented(line, indent_above, outline);
        }
        if let Some(level) = hashes(text) {
            let plain = without_links(text);
            outline.add(line.number, level, &plain, &plain[level..]);
        } else if is_underline(text) {
            if self.title.number + 1 == line.number && self.title.number > 0 {
                let known = self.underlines.iter().position(|&byte| byte == text[0]);
                self.underlines.extend(known.is_none().then_some(text[0]));
                outline.add(
                    self.title.number,
                    known.map_or(self.underlines.len(), |at| at + 1),
                    &self.title.text,
                    &self.title.text,
                );
            }
        } else if text.len() <= MAX_TITLE_BYTES {
            self.title.replace(line.quote());
            if is_shouted(text) && indent_above.is_none() && text.len() <= MAX_SHOUTED_BYTES {
                outline.add(line.number, SHOUTED, text, text);
                self.title.number = 0;
            }
        }
    }
}
