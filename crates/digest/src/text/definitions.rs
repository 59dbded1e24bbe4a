//! The definitions in source, told by how most languages write them.

use dsh_spill_scan::lanes::{LANES, Lanes};
use memchr::{memchr, memchr_iter};

use super::look::contains;

/// The name of what a line defines, given without its indentation.
pub fn defined_by(text: &[u8], is_indented: bool) -> Option<&[u8]> {
    text.first().filter(|byte| byte.is_ascii_alphabetic() || b"_#*$".contains(byte))?;
    definition_in(text).or_else(|| if is_indented { None } else { top_level_in(text) })
}

/// It ends or assigns as only source does.
pub fn is_statement(text: &[u8]) -> bool {
    matches!(
        text,
        [.., b'(' | b'[' | b'{']
            | [b')' | b']' | b'}' | b'@', ..]
            | [.., b')', b':' | b',']
            | b"end"
            | b"else:"
            | b"fi"
    ) || matches!(text, [b'a'..=b'z' | b'_', ..])
        && (contains(text, " = ")
            || text.ends_with(b")")
                && identifier(text).len() < text.len()
                && b"(.".contains(&text[identifier(text).len()]))
}

fn definition_in(text: &[u8]) -> Option<&[u8]> {
    let (mut rest, mut is_modified) = (text, false);
    loop {
        let is_keyword = rest.first().is_some_and(u8::is_ascii_lowercase);
        let ends = if is_keyword { Lanes::of_first(rest, rest.len().min(16)).any_of(*b" <") } else { 0 };
        let word = &rest[..ends.trailing_zeros() as usize % LANES];
        let after = rest[word.len()..].trim_ascii_start();
        if is_definer(word) {
            return named_after(word, after);
        } else if !is_modifier(word) {
            break;
        }
        (rest, is_modified) = (after, true);
    }
    // As in `void run(int a) {`, or a method with no keyword at all.
    let opens = text.ends_with(b"{") || is_modified && matches!(text, [.., b'(' | b',' | b')']);
    let before = rest[..opens.then(|| memchr(b'(', rest))??].trim_ascii_end();
    let before = if before.ends_with(b">") { &before[..memchr(b'<', before)?] } else { before };
    let name =
        &before[before.iter().rposition(|&byte| !is_in_name(byte) && byte != b':').map_or(0, |at| at + 1)..];
    let is_call = before.iter().any(|byte| b"=.,\"'".contains(byte))
        || contains(rest, "=>") && !contains(rest, "):")
        || contains(rest, "function");
    let is_balanced = is_modified || rest.contains(&b')');
    (!name.is_empty()
        && !is_call
        && is_balanced
        && !is_control(identifier(rest))
        && !matches!(rest, [b'*' | b'#', b' ', ..]))
    .then_some(name)
}

fn named_after<'a>(definer: &[u8], after: &'a [u8]) -> Option<&'a [u8]> {
    // Go's receiver, and Rust's parameters, come before the name.
    let named = match after {
        [b'(', ..] if definer == b"func" => after[memchr(b')', after)? + 1..].trim_ascii_start(),
        [b'<', ..] => after[memchr(b'>', after)? + 1..].trim_ascii_start(),
        _ => after.strip_prefix(b"self.").unwrap_or(after),
    };
    let (name, rest) = named.split_at(identifier(named).len());
    // A sentence can start with such a word too.
    let goes_on_as_code = rest.is_empty()
        || rest.iter().any(|byte| b"({<=".contains(byte))
        || matches!(rest, [.., b':' | b';'] | b" do")
            && rest.iter().filter(|&&byte| byte == b' ').count() < 4;
    (!name.is_empty() && goes_on_as_code).then_some(name)
}

/// A function that is assigned to a name, or that C gives a line of its own.
fn top_level_in(text: &[u8]) -> Option<&[u8]> {
    let rest = text.strip_prefix(b"export ").unwrap_or(text);
    if let Some(named) = ["const ", "var ", "let "].iter().find_map(|word| rest.strip_prefix(word.as_bytes()))
    {
        let is_defined = rest.len() < text.len() || contains(named, "=>") || contains(named, "function");
        return Some(identifier(named)).filter(|name| is_defined && !name.is_empty());
    }
    text.last().filter(|last| b"{}),;".contains(last))?;
    if let Some(name) = memchr(b' ', text)
        .map(|at| text.split_at(at))
        .filter(|(_, rest)| rest.starts_with(b" = function"))
        .map(|(name, _)| name)
    {
        return Some(name);
    }
    let before = text[..memchr(b'(', text)
        .filter(|_| matches!(text, [b'a'..=b'z' | b'A'..=b'Z', .., b')' | b',' | b';']))?]
        .trim_ascii_end();
    let name =
        &before[before.iter().rposition(|&byte| !is_in_name(byte) && byte != b':').map_or(0, |at| at + 1)..];
    let is_signature = before.iter().all(|&byte| is_in_name(byte) || b" *&:<>".contains(&byte))
        && text[before.len()..].contains(&b' ')
        && !memchr_iter(b')', text).any(|at| text[at + 1..].trim_ascii_start().starts_with(b"= "))
        && (!text.ends_with(b";") || before.contains(&b' '))
        && !text.iter().any(|byte| b"\"'".contains(byte));
    (is_signature && text[before.len()] == b'(' && !name.is_empty()).then_some(name)
}

#[rustfmt::skip]
fn is_modifier(word: &[u8]) -> bool {
    matches!(
        word,
        b"pub" | b"pub(crate)" | b"pub(super)" | b"export" | b"default" | b"async" | b"public" | b"private"
            | b"protected" | b"internal" | b"static" | b"abstract" | b"final" | b"unsafe" | b"extern" | b"declare"
            | b"override" | b"sealed" | b"data" | b"open" | b"local"
    )
}

#[rustfmt::skip]
fn is_definer(word: &[u8]) -> bool {
    matches!(
        word,
        b"def" | b"class" | b"function" | b"function*" | b"fn" | b"func" | b"fun" | b"impl"
            | b"struct" | b"enum" | b"trait" | b"interface" | b"type" | b"module" | b"mod" | b"namespace"
            | b"sub" | b"object" | b"record" | b"defp" | b"defmodule" | b"macro_rules!" | b"protocol"
    )
}

#[rustfmt::skip]
fn is_control(word: &[u8]) -> bool {
    matches!(
        word,
        b"foreach" | b"elsif" | b"unless" | b"until" | b"if" | b"else" | b"for" | b"while"
            | b"switch" | b"catch" | b"return" | b"match" | b"do" | b"new" | b"throw" | b"await"
            | b"with" | b"elif" | b"case" | b"try" | b"yield" | b"function"
    )
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$#".contains(&byte) || !byte.is_ascii()
}

fn identifier(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| is_in_name(byte)).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_statements_and_sentences() {
        for line in [
            "async def run(self):",
            "class run(Base):",
            "pub(crate) fn run<T>(a: T) {",
            "impl<T> run for X {",
            "func (s *S) run() error {",
            "export default function run() {",
            "run(a, b) {",
            "public static void run(int a) throws X {",
            "static int *run(void) {",
            "protected run<T>(a: T): void {",
            "type run = string;",
        ] {
            assert_eq!(definition_in(line.as_bytes()), Some(&b"run"[..]), "{line}");
        }
        for line in [
            "if (a) {",
            "} else if (a) {",
            "class of the thing",
            "function to change the list or to raise an error;",
            "a.map((b) => {",
            "x = run(a) {",
            "it('runs', function () {",
            "return run(a);",
        ] {
            assert_eq!(defined_by(line.as_bytes(), true), None, "{line}");
        }
    }
}
