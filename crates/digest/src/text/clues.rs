//! What the words of a line say about whether something failed.

use std::ops::Range;

use super::look::{after_hit, is_indented, is_prose, leading_number, offset_in, unindented};
use super::rules::{self, Meaning, Meanings};
use super::words::{self, Severity, Word};
use dsh_spill_scan::lanes::{self, Lanes};

const NEARBY_BYTES: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Clues {
    pub severity: Severity,
    /// It gives a program's exit status.
    pub is_verdict: bool,
    /// A tool wrote it to say that something failed. See [`is_report`].
    pub is_report: bool,
    /// It starts by saying that it is a warning.
    pub is_warning: bool,
    /// It says that a test passed.
    pub is_pass: bool,
    /// It names a place in a source file.
    pub has_location: bool,
    /// A number decided it, as in `0 failed`, so another line of the same kind may differ.
    pub hangs_on_number: bool,
}

impl Clues {
    #[inline]
    pub fn are_any(&self) -> bool {
        (self.severity != Severity::None) | self.has_location | self.is_warning
    }
}

/// `buffer` starts with the line. One with no digits names no location, so the caller can spare it the search.
pub fn clues_in(written: &[u8], buffer: &[u8], has_digits: bool) -> Clues {
    let line = unindented(written).trim_ascii_end();
    const MARKED: Meanings = Meanings::of(&[Meaning::Pass, Meaning::PassEnding, Meaning::FailureMark]);
    let has_mark = rules::first_of(MARKED, written).is_some();
    if has_mark && is_pass(line) {
        return Clues { is_pass: true, ..Clues::default() };
    }
    let buffer = &buffer[offset_in(written, line)..];
    let mut clues = Clues { has_location: has_digits && has_location(line, buffer), ..Clues::default() };
    let (mut opens_as_warning, mut is_element) = (false, false);
    for found in words::find_in(line, buffer).filter_map(|found| Found::at(line, found)) {
        clues.hangs_on_number |= found.count_is_positive.is_some();
        if found.count_is_positive != Some(false) {
            opens_as_warning |= found.severity == Severity::Warning && clues.severity < Severity::Failure;
            clues.severity = clues.severity.max(found.severity);
            clues.is_verdict |= found.word == Word::Verdict;
            is_element |= found.word == Word::Label
                && line[..found.start].ends_with(b"<")
                && matches!(line[found.end..], [b' ' | b'>', ..]);
        }
    }
    // A warning words its complaint as a failure would.
    if opens_as_warning {
        clues.is_warning = true;
        clues.severity =
            if clues.severity == Severity::Failure { Severity::Trouble } else { Severity::Warning };
    }
    if has_mark && starts_as_failure(written) || is_element && line.starts_with(b"<") {
        clues.severity = Severity::Failure;
    }
    if clues.severity >= Severity::Trouble && rules::is(Meaning::Harmless, written) {
        clues.severity = Severity::None;
    }
    let has_exited = clues.is_verdict && clues.hangs_on_number && !is_indented(written) && !is_source(line);
    clues.is_report = clues.severity >= Severity::Trouble
        && (has_exited || is_element && line.starts_with(b"<") || is_report(written));
    clues
}

/// Whether a tool wrote the line to say that something failed, as in `error: no` and `a.c:4: error: no`. A line
/// that only *mentions* a failure is source, prose or a value, as `raise ValueError` and `"error": null` are.
pub fn is_report(line: &[u8]) -> bool {
    const RULED: Meanings = Meanings::of(&[
        Meaning::Harmless,
        Meaning::Pass,
        Meaning::FailureMark,
        Meaning::Report,
        Meaning::TraceHeading,
    ]);
    match rules::first_of(RULED, line) {
        Some((meaning, _)) => !matches!(meaning, Meaning::Harmless | Meaning::Pass),
        None => announces_failure(line),
    }
}

/// The same, of a line that no rule speaks of.
#[inline]
fn announces_failure(line: &[u8]) -> bool {
    !is_indented(line)
        && may_have_label(line)
        && !is_source(line)
        && has_label(line)
        && !is_pass(line)
        && !is_indented_hit(line)
}

/// A search has found it in source.
fn is_indented_hit(line: &[u8]) -> bool {
    let is_so = |hit: &[u8]| {
        matches!(hit, [b' ', b' ', ..] | [b'\t', ..]) && !line[..line.len() - hit.len()].contains(&b' ')
    };
    after_hit(line).is_some_and(is_so)
}

/// A label stands at the start, beside a colon or in brackets, or has a capital. That rules out most lines quickly.
fn may_have_label(line: &[u8]) -> bool {
    let marks = |lanes: &Lanes| {
        let capitals = lanes.within(b'A'..=b'Z');
        capitals & !(capitals << 1) | lanes.equal(b':') & lanes.equal(b' ') >> 1 | lanes.any_of(*b"[(\xEF")
    };
    let is_beside = |at: usize| match line[at] {
        b':' => {
            let letters = line[..at].iter().rev().take_while(|byte| byte.is_ascii_lowercase()).count();
            words::is_grave_at(line, at - letters) || words::is_grave_at(line, at + 2)
        }
        b'[' | b'(' => {
            words::is_grave_at(line, at + 1) || line.get(at + 1).is_some_and(|next| !next.is_ascii())
        }
        // It may start a colon of full width.
        0xEF => true,
        _ => words::is_grave_at(line, at),
    };
    words::is_grave_at(line, 0) || lanes::positions(line, marks).any(is_beside)
}

/// It is a comment, an item of a list, data or a statement.
fn is_source(line: &[u8]) -> bool {
    matches!(
        line,
        [b'#' | b'*' | b'-' | b'+' | b'>', b' ', ..] | [b'/', b'/' | b'*', ..] | [b'"' | b'{' | b'<', ..]
    ) || matches!(line, [.., b'{' | b',' | b'('] | [.., b')', b';'])
        || line.splitn(3, |&byte| byte == b' ').nth(1) == Some(b"=")
}

fn has_label(line: &[u8]) -> bool {
    let is_announcing = |found: Found| {
        let (before, word, after) = (&line[..found.start], &line[found.start..found.end], &line[found.end..]);
        let name_start =
            before.iter().rposition(|byte| !byte.is_ascii_alphanumeric() && !b"._$".contains(byte));
        let (lead, name) = line.split_at(name_start.map_or(0, |at| at + 1));
        // What stands before a label is a place, a program, a time or a tag.
        let is_led =
            matches!(lead.trim_ascii_end(), [] | [.., b':' | b']' | b'[' | b'-' | b'|' | b'0'..=b'9'])
                && !lead.ends_with(b"   ")
                || lead.ends_with(b"fatal ")
                || lead.ends_with(b"Uncaught ");
        let is_shouted = word.iter().all(u8::is_ascii_uppercase)
            && matches!(after, [] | [b' ' | b':' | b']' | b'!' | b'.' | b'\t', ..]);
        let is_label = matches!(after, [b':', b' ', ..] | [b'[', b'A'..=b'Z', ..] | [b']', ..] | [b' ', b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9', ..])
            || after.starts_with("：".as_bytes());
        match found.word {
            _ if found.severity < Severity::Failure || found.count_is_positive == Some(false) => false,
            _ if before.iter().any(|byte| b"\"`".contains(byte)) => false,
            Word::Crash => is_led || lead.ends_with(b"("),
            Word::Label if is_shouted => {
                !matches!(lead, [.., b',' | b';' | b'=' | b'\'' | b'('] | [.., b'=', b' ']) && !is_prose(line)
            }
            _ if !word.is_ascii() => is_label,
            _ => is_led && (is_label || lead.is_empty() && names_a_type(name) && name.contains(&b'.')),
        }
    };
    words_in(line).take_while(|found| found.severity != Severity::Warning).any(is_announcing)
}

/// As in `java.io.IOException: no`, `TypeError: no` and `AssertionError [ERR_ASSERTION]: no`.
pub fn names_a_type(text: &[u8]) -> bool {
    let length = text
        .iter()
        .take(120)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"._$\\".contains(byte))
        .count();
    let (name, rest) = text.split_at(length);
    if let Some(inner) = rest.strip_prefix(b"::").filter(|_| length > 0) {
        return names_a_type(inner);
    }
    let is_known = name.ends_with(b"Error") || name.ends_with(b"Exception") || name.ends_with(b"Failure");
    // As in `django.urls.exceptions.NoReverseMatch: no`.
    let is_qualified = || {
        let last = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        last.len() < name.len() && matches!(last, [b'A'..=b'Z', b'a'..=b'z', ..]) && rest.starts_with(b": ")
    };
    is_known && matches!(rest, [] | [b':', ..] | [b' ', b'[' | b'(', ..]) || is_qualified()
}

pub fn first_failure(text: &[u8]) -> Option<usize> {
    let is_failure =
        |found: &Found| found.severity == Severity::Failure && found.count_is_positive != Some(false);
    words_in(text).find(is_failure).map(|found| found.start)
}

/// As in `a.rs:12`, `a.ts(12,3)` or `line 12`.
fn has_location(line: &[u8], buffer: &[u8]) -> bool {
    let follows_extension = |at: usize| {
        let letters = line[..at].iter().rev().take_while(|byte| byte.is_ascii_lowercase()).count();
        let is_host = matches!(&line[at - letters..at], b"com" | b"org" | b"net" | b"io");
        (1..=5).contains(&letters) && line[..at - letters].ends_with(b".") && !is_host
    };
    let before_numbers = |lanes: &Lanes| {
        let after_e = lanes.equal(b'e') & lanes.equal(b' ') >> 1 & lanes.within(b'0'..=b'9') >> 2;
        after_e | lanes.any_of(*b":(") & lanes.within(b'0'..=b'9') >> 1
    };
    lanes::positions_in(buffer, line.len(), before_numbers).any(|at| match line[at] {
        b'e' => line[..at].ends_with(b" lin"),
        // `assert.ok(1)` is a call.
        b'(' => {
            follows_extension(at)
                && matches!(
                    leading_number(&line[at + 1..]),
                    Some((_, [b',', b'0'..=b'9', ..] | [b')', b':' | b' ', ..]))
                )
        }
        _ => follows_extension(at),
    })
}

fn starts_as_failure(line: &[u8]) -> bool {
    rules::is(Meaning::FailureMark, line)
}

/// The name of a test that passed may hold any word.
pub fn is_pass(line: &[u8]) -> bool {
    match rules::first_of(const { Meanings::of(&[Meaning::Pass, Meaning::PassEnding]) }, line) {
        Some((Meaning::PassEnding, _)) => !line.ends_with(b"not ok") && !tells_of_failure_anyway(line),
        found => found.is_some(),
    }
}

/// A line that ends as a pass does may still open with a failure's label, or count failures.
fn tells_of_failure_anyway(line: &[u8]) -> bool {
    words_in(line).any(|found| {
        let before = &line[..found.start];
        // A time, a tag or the rest of a type's name may stand before the label, but not a test's name.
        let is_label =
            found.is_label && !before.starts_with(b"test") && memchr::memmem::find(before, b"::").is_none();
        found.severity == Severity::Failure && found.count_is_positive.unwrap_or(is_label)
    })
}

struct Found {
    start: usize,
    end: usize,
    word: Word,
    severity: Severity,
    /// It is followed by a colon, or is in capitals.
    is_label: bool,
    count_is_positive: Option<bool>,
}

fn words_in(text: &[u8]) -> impl Iterator<Item = Found> {
    words::find(text).filter_map(|found| Found::at(text, found))
}

impl Found {
    /// `None` if the word is only a part of something else there.
    fn at(text: &[u8], (found, word): (Range<usize>, Word)) -> Option<Self> {
        // What is further off says nothing of the word, and a long line must not be read again for each.
        let before = &text[found.start.saturating_sub(NEARBY_BYTES)..found.start];
        let after = &text[found.end..text.len().min(found.end + NEARBY_BYTES)];
        let written = &text[found.clone()];
        let is_type = word == Word::Label && names_error_type(before, written, after);
        let severity = match word {
            _ if is_type => Severity::Failure,
            _ if !stands_alone(before, written, after) => return None,
            Word::Label => severity_of_label(before, written, after),
            Word::Verdict | Word::Crash => Severity::Failure,
            Word::Plain(severity) => severity,
        };
        let is_label = after.starts_with(b":") || !written.iter().any(u8::is_ascii_lowercase);
        let count_is_positive = match word {
            Word::Verdict => status_in(after),
            // What follows `KeyError:` is its message.
            _ if is_type => None,
            _ => count_beside(before, written, after),
        };
        Some(Self { start: found.start, end: found.end, word, severity, is_label, count_is_positive })
    }
}

fn severity_of_label(before: &[u8], word: &[u8], after: &[u8]) -> Severity {
    let opens_line = before.iter().rev().take(12).all(|byte| !byte.is_ascii_alphabetic());
    let is_shouted = !word.iter().any(u8::is_ascii_lowercase);
    let is_value = matches!(
        (before, after),
        ([.., b'=' | b'['], _) | ([.., b':', b'"'] | [.., b':', b' ', b'"'], [b'"', ..])
    );
    let is_label = matches!(after, [b':' | b'[' | b']' | b'!', ..] | [b'"', b':', ..] | [b' ', b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9', ..]);
    if opens_line || is_shouted || is_value || is_label { Severity::Failure } else { Severity::Trouble }
}

/// As in `TypeError: ...`, and not in a path or a call.
fn names_error_type(before: &[u8], word: &[u8], after: &[u8]) -> bool {
    matches!(word, b"Error" | b"Exception" | b"Failure")
        && before.last().is_some_and(u8::is_ascii_alphanumeric)
        && !(after == b")"
            && before
                .iter()
                .rposition(|&byte| byte == b'(')
                .is_some_and(|at| at > 0 && before[at - 1] != b' '))
        && matches!(after, [] | [b':' | b' ' | b')'] | [b':' | b' ', b' ' | b'(' | b'a'..=b'z', ..])
}

/// Not part of a longer word, an identifier, a flag or a path.
fn stands_alone(before: &[u8], word: &[u8], after: &[u8]) -> bool {
    let joined_before = match before {
        // An escaped line break, in JSON.
        [.., b'\\', b'n' | b't'] => false,
        [.., byte, b'.' | b'/' | b'-' | b'\\'] => {
            byte.is_ascii_alphanumeric() || *byte == b'-' && word[0].is_ascii_lowercase()
        }
        [.., byte] => byte.is_ascii_alphanumeric() || *byte == b'_',
        [] => false,
    };
    let joined_after = match after {
        [b'.' | b'-', byte, ..] | [b':', b':', byte, ..] => byte.is_ascii_alphanumeric(),
        [b'/', b'E', ..] => false,
        [byte, ..] => byte.is_ascii_alphanumeric() || b"_/(".contains(byte),
        [] => false,
    };
    let has_own_rule = word.eq_ignore_ascii_case(b"assertion") || word == b"Sanitizer:";
    let edge_is_letter = |edge: Option<&u8>| edge.is_some_and(u8::is_ascii_alphabetic);
    has_own_rule && !matches!(after, [b's' | b'_' | b'.', ..])
        || !(joined_before && edge_is_letter(word.first()) || joined_after && edge_is_letter(word.last()))
}

/// Whether the status is other than 0, in what follows `exited with`.
fn status_in(after: &[u8]) -> Option<bool> {
    let status = &after[after.iter().take(18).position(u8::is_ascii_digit)?..];
    Some(!matches!(status, [b'0'] | [b'0', ..=b'/' | b':'..=b'w', ..]))
}

/// Whether the count that goes with a word is above zero, if it has one: `0 failed`, `errors: 2`, `"error":null`.
fn count_beside(before: &[u8], word: &[u8], after: &[u8]) -> Option<bool> {
    const NOTHING: [&str; 7] = ["null", "nil", "<nil>", "none", "false", "[]", "\"\""];
    let separators = after.iter().take(16).take_while(|byte| b" :=\t".contains(byte)).count();
    let key_quote = usize::from(after.starts_with(b"\":")) * 2;
    let after_key = after[separators.max(key_quote)..].trim_ascii_start();
    let value = after_key.strip_prefix("：".as_bytes()).unwrap_or(after_key);
    let is_assigned = key_quote > 0 || after[..separators].iter().any(|byte| b":=".contains(byte));
    let is_nothing = |word: &&str| {
        value.split_at_checked(word.len()).is_some_and(|(start, rest)| {
            let ends_there = matches!(rest, [] | [b',' | b'}' | b']' | b')', ..]) || after.starts_with(b"=");
            ends_there && start.eq_ignore_ascii_case(word.as_bytes())
        })
    };
    if is_assigned && NOTHING.iter().any(is_nothing) {
        return Some(false);
    }
    let digits = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let following = (digits > 0
        && matches!(value[digits..], [] | [b'.'] | [b',' | b';' | b' ' | b')' | b'}' | 0x80..=0xFF, ..]))
    .then(|| &value[..digits] != b"0");
    let mut earlier =
        before.trim_ascii_end().rsplit(|byte| !byte.is_ascii_alphanumeric() && !b":.".contains(byte));
    let mut last = earlier.next().unwrap_or_default();
    if matches!(last, b"test" | b"tests") {
        last = earlier.next().unwrap_or_default();
    }
    let preceding = match last {
        // It is a name, and a line of another number may count something.
        b"0" if is_named(earlier.next().unwrap_or_default(), word) => Some(true),
        b"0" | b"no" | b"No" | b"without" => Some(false),
        [b'1'..=b'9', ..] if last.iter().all(u8::is_ascii_digit) => Some(true),
        _ => None,
    };
    // In `error: 0 is no port`, a message starts with the number.
    let starts_message = after.starts_with(b": ")
        && [&b"error"[..], b"fatal", b"panic", b"exception"]
            .iter()
            .any(|label| word.eq_ignore_ascii_case(label))
        && matches!(value[digits..], [b' ', b'a'..=b'z', ..]);
    let following = following.map(|is_positive| is_positive || starts_message);
    // `case 0 FAILED: why` counts nothing.
    if is_assigned { following.or(preceding.map(|_| true)) } else { preceding.or(following) }
}

/// Whether the number between a `noun` and a `word` names a thing, as in `Worker 0 crashed`. In `9 passed 0 failed`
/// and `found 0 errors` it counts.
fn is_named(noun: &[u8], word: &[u8]) -> bool {
    const BEFORE_COUNTS: [&str; 14] = [
        "with", "and", "but", "found", "has", "have", "had", "got", "ok", "total", "tests", "run", "success",
        "pass",
    ];
    let ends_in = |text: &[u8], ending: &[u8]| {
        text[text.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending)
    };
    (ends_in(word, b"ed") || ends_in(word, b"out"))
        && !noun.is_empty()
        && noun.iter().all(u8::is_ascii_alphabetic)
        && !ends_in(noun, b"ed")
        && !BEFORE_COUNTS.iter().any(|each| noun.eq_ignore_ascii_case(each.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(severity: Severity, lines: &[&str]) {
        for line in lines {
            assert_eq!(clues_in(line.as_bytes(), line.as_bytes(), true).severity, severity, "{line}");
        }
    }

    #[test]
    fn failures_in_the_forms_that_tools_print() {
        assert_all(
            Severity::Failure,
            &[
                "src/a.c:3:1: error: expected ';'",
                "error[E0308]: mismatched types",
                "a.ts(1,7): error TS2322: Type 'string' is not assignable",
                "test parse::dates ... FAILED",
                "not ok 7 - adds",
                "TypeError: x is null",
                "java.lang.IllegalStateException",
                "E   assert 1 == 2",
                "Tests run: 9, Failures: 0, Errors: 2",
                "3 failed, 0 skipped",
                r#"{"level":"error","msg":"down"}"#,
                "time=10:00 level=error msg=down",
                "[错误] 数据库连接中断",
                "Error: expected 200 OK",
                "10:00:07 ERROR the health check did not answer OK",
                "FATAL: no arguments were passed.",
                "2 failed, 98 passed.",
                "Worker 0 crashed",
                "KeyError: 0",
                "error: 0 is not a port",
                "job 7 exited with code 137",
            ],
        );
    }

    #[test]
    fn a_report_is_told_from_a_mention() {
        for line in [
            "error: the disk is full",
            "error[E0308]: mismatched types",
            "a.c:4: error: no",
            "a.c:4:10: fatal error: config.h: No such file or directory",
            "a.ts(1,7): error TS2322: no",
            "DEBUG util.py:446:  error: Bad exit status",
            "a.c:40:test_y:FAIL",
            "FAILED a.py::test_b - KeyError: 1",
            "not ok 7 - adds",
            "  ● cart › adds",
            "Traceback (most recent call last):",
            "KeyError: 'EUR'",
            "java.lang.NullPointerException",
            "thread 'main' panicked at a.rs:8:9:",
            "10:00:07 ERROR the health check did not answer",
            "[ERROR] BUILD FAILURE",
            "npm ERR! code 1",
            "make: *** [all] Error 2",
            "a.c:(.text+0x5): undefined reference to `b'",
            "bash: line 1: 7 Segmentation fault ./a",
            "Aborted (core dumped)",
            "错误：没有文件",
            "cat: a: No such file or directory",
            "[错误] 数据库连接中断",
        ] {
            assert!(
                is_report(line.as_bytes()) && clues_in(line.as_bytes(), line.as_bytes(), true).is_report,
                "{line}"
            );
        }
        for line in [
            "    raise ValueError(a)",
            "except OSError:",
            "class UsageError(Exception):",
            "ERROR = 40",
            "level = ERROR",
            "\"error\": null,",
            "+ log.error(e)",
            "// error: this cannot happen",
            "    error: string;",
            "src/a.ts:12:    error: string",
            "7,ann,FAILED",
            "It is an error: the file must be there before the first of the two calls is made.",
            "a.c:4: warning: error: no",
            "not ok 3 - later # TODO",
            "  ● Console",
            "errors: 0",
            "这个错误不会发生",
        ] {
            assert!(!is_report(line.as_bytes()), "{line}");
        }
    }

    #[test]
    fn the_same_words_where_nothing_failed() {
        assert_all(
            Severity::None,
            &[
                "Tests run: 9, Failures: 0, Errors: 0",
                "12 passed; 0 failed",
                "# fail 0",
                "No errors found",
                "9 passed 0 failed",
                "Found 0 errors",
                "exited with status 0",
                "worker exited with exit code 0.",
                "test parse::error ... ok",
                "失败：0",
                r#"{"error":null,"failed":false,"errors":[]}"#,
                "✓ throws an error: when it fails",
                "test_a.py::raises an error PASSED [ 10%]",
                "Compiling thiserror v2, error-chain v1, src/error.rs and on_error with -Werror",
            ],
        );
        assert_all(Severity::Warning, &["warning: cannot find the manual", "npm WARN deprecated"]);
    }
}
