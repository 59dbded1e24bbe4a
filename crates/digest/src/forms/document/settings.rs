//! The outer keys of YAML, and the tables of TOML and INI.

use super::Outliner;
use crate::devices::outline::Outline;
use crate::text::look::indent_of;
use crate::text::split::Line;

const MAX_INDENT: usize = 4;

pub struct Settings;

/// The key of `key: value` or `key = value`, the sign after it, and the value.
fn entry_in(text: &[u8]) -> Option<(&[u8], u8, &[u8])> {
    let text = text.strip_prefix(b"- ").unwrap_or(text);
    let end = match text {
        [quote @ (b'"' | b'\''), rest @ ..] => memchr::memchr(*quote, rest)? + 2,
        _ => text.iter().position(|&byte| byte == b' ').unwrap_or(text.len()),
    };
    match text.split_at(end) {
        (key, [b' ', b'=', b' ', value @ ..]) => Some((key, b'=', value)),
        (key, [b':', value @ ..]) | ([key @ .., b':'], value) => Some((key, b':', value.trim_ascii())),
        _ => None,
    }
}

fn table_in(line: &[u8]) -> Option<&[u8]> {
    matches!(line, [b'[', b'[' | b'a'..=b'z' | b'A'..=b'Z' | b'"', .., b']'] if !line.contains(&b','))
        .then_some(line)
}

pub fn is_setting(line: &[u8]) -> bool {
    let text = line.trim_ascii();
    let is_entry = |(key, sign, value): (&[u8], u8, &[u8])| {
        let is_code = key.contains(&b'(')
            || matches!(value, [.., b';' | b',' | b'(' | b')'])
            || matches!(key, b"else" | b"try");
        let is_sentence = text.len() == line.len()
            && (key.starts_with(b"[")
                || text.starts_with(b"- ") && value.split(|&byte| byte == b' ').count() > 3);
        !is_code && !is_sentence && (sign == b':' || text.len() == line.trim_ascii_end().len())
    };
    let is_item = matches!(text, [b'"', .., b'"', b','] | b"]")
        || text.starts_with(b"- ")
            && text.len() < line.len()
            && text.iter().filter(|&&byte| byte == b' ').count() < 4;
    table_in(line).is_some() || entry_in(text).is_some_and(is_entry) || is_item
}

impl Outliner for Settings {
    fn read(&mut self, line: &Line, outline: &mut Outline) {
        let indent = indent_of(line.text);
        if let Some(table) = table_in(line.text) {
            return outline.add(line.number, 0, table, table);
        } else if indent > MAX_INDENT {
            return;
        }
        let text = line.text.trim_ascii();
        match entry_in(text) {
            // It names the table or the item that it is in.
            Some((b"name" | b"id", _, value)) if !value.is_empty() => {
                outline.add(line.number, indent + 1, text, value)
            }
            Some((key, b':', value)) if indent == 0 || value.is_empty() => {
                outline.add(line.number, indent, line.text, key)
            }
            _ => {}
        }
    }
}
