//! The names of the failing tests, as one sort of line gives them.

use foldhash::HashSet;

use crate::page::notes::{Notes, clipped, counted};
use crate::text::key::{Key, hash_of};
use crate::text::look::find;
use crate::text::{Excerpt, Quote};

/// Further tests are only counted.
const MAX_NAMED: usize = 50;
const MAX_NAME_BYTES: usize = 140;
const MAX_REMEMBERED: usize = 1 << 15;

#[derive(Default)]
pub struct TestNames {
    names: Vec<String>,
    /// The line that gave each.
    pub numbers: Vec<u64>,
    /// The lines that gave them, where those say more than a name.
    pub lines: Vec<Excerpt>,
    seen: HashSet<Key>,
}

impl TestNames {
    /// `written` is a name, perhaps with a tag before it and a time or a message after it.
    pub fn add(&mut self, written: &[u8], number: u64, line: Option<Quote>) {
        let name = name_in(written);
        if !name.is_empty()
            && self.seen.len() < MAX_REMEMBERED
            && self.seen.insert(hash_of(name))
            && self.names.len() < MAX_NAMED
        {
            self.names.push(clipped(name, MAX_NAME_BYTES));
            self.numbers.push(number);
            self.lines.extend(line.map(Excerpt::from));
        }
    }

    /// Of different names. It stops growing at a bound.
    pub fn count(&self) -> u64 {
        self.seen.len() as u64
    }

    /// About what [`Self::describe`] takes.
    pub fn bytes(&self) -> usize {
        self.names.iter().map(|name| name.len() + 2).sum::<usize>() * 17 / 16 + 100
    }

    /// Gives their number only if it is known that `are_all` the tests that failed.
    pub fn describe(&self, notes: &mut Notes, are_all: bool) {
        let named = notes.clone_empty().sparing(64, |trial| trial.list("", self.names.iter().cloned()));
        let all = counted(self.count(), "failing test");
        let heading = match () {
            _ if !are_all => "the tests that are reported as failing include:".into(),
            _ if named as u64 == self.count() => format!("the {all}:"),
            _ => format!("the first {named} of the {all}:"),
        };
        if named > 0 && notes.push(heading) {
            notes.list("", self.names[..named].iter().cloned());
        }
    }
}

/// What follows a tag such as `[ERROR]`, and the spaces after that.
pub fn without_tag(line: &[u8]) -> &[u8] {
    let is_tag = |&end: &usize| line.starts_with(b"[") && line[1..end].iter().all(u8::is_ascii_uppercase);
    memchr::memchr(b']', line).filter(is_tag).map_or(line, |end| &line[end + 1..]).trim_ascii_start()
}

fn name_in(written: &[u8]) -> &[u8] {
    let mut words = without_tag(written.trim_ascii());
    // A runner's verdict is in capitals, and a test's name is not.
    let is_verdict = |word: &[u8]| matches!(word, b"FAILED" | b"ERROR:" | b"ERROR");
    if let Some(space) = memchr::memchr(b' ', words).filter(|&space| is_verdict(&words[..space])) {
        words = &words[space + 1..];
    }
    words = words.strip_suffix(b" FAILED").unwrap_or(words);
    // A name that is an identifier ends before its message. One that is a sentence may hold anything.
    let first_word = words.split(|&byte| byte == b' ').next().unwrap_or_default();
    let is_identifier = first_word.iter().rev().skip(1).any(|byte| b".:(".contains(byte));
    let rest = &words[first_word.len()..];
    let has_message = is_identifier
        && (first_word.ends_with(b":")
            || first_word.ends_with(b")")
            || first_word.last().is_some_and(u8::is_ascii_digit)
                && first_word.contains(&b':')
                && !rest.starts_with(b" #"));
    let end = if has_message {
        Some(first_word.len())
    } else {
        ["  ", " -- ", " Time elapsed"]
            .iter()
            .chain(is_identifier.then_some(&" - "))
            .filter_map(|mark| find(words, mark))
            .min()
    };
    let name = words[..end.unwrap_or(words.len())].trim_ascii();
    name.strip_suffix(b":").unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_told_from_its_tag_its_time_and_its_message() {
        for (written, name) in [
            ("[ERROR] adds(a.BTest)  Time elapsed: 0.1 s  ", "adds(a.BTest)"),
            ("[ERROR] a.BTest.adds -- Time elapsed: 0.1 s ", "a.BTest.adds"),
            ("  adds(a.BTest): expected:<1> but was:<2>", "adds(a.BTest)"),
            ("[ERROR]   BTest.adds:42 expected:<1> but was:<2>", "BTest.adds:42"),
            ("FAILED a.py::test_b[x y] - KeyError: 1", "a.py::test_b[x y]"),
            ("ERROR: test_a (b.C.test_a)", "test_a (b.C.test_a)"),
            ("cart › adds - twice: fast", "cart › adds - twice: fast"),
            ("spec/a_spec.rb:9 # Cart adds", "spec/a_spec.rb:9 # Cart adds"),
            ("a.BTest > adds() FAILED", "a.BTest > adds()"),
        ] {
            assert_eq!(name_in(written.as_bytes()), name.as_bytes(), "{written}");
        }
    }
}
