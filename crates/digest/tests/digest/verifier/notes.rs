//! Checks each kind of note as a reader would, with `grep`, `sed` and a count.

use std::cell::OnceCell;

use super::json::Containers;
use super::{Checked, Line, ensure, pattern};

pub struct Facts<'a> {
    text: &'a str,
    lines: &'a [Line],
    containers: OnceCell<Containers>,
}

/// `said` is a number, with a plus if it is a lower bound.
pub fn check_count(said: &str, actual: usize) -> Checked {
    let number: usize = said.trim_end_matches('+').parse().map_err(|_| format!("{said} is no count"))?;
    ensure(number == actual || said.ends_with('+') && number < actual, || {
        format!("the count is {actual}, not {said}")
    })
}

/// A line that was drawn over may count by any of its rows, or by none.
fn check_lines(said: &str, lines: &[Line], test: impl Fn(&str) -> bool) -> Checked {
    let is_certain = |line: &&Line| !line.is_redrawn && !line.plain.contains('\r');
    let least = lines.iter().filter(is_certain).filter(|line| test(&line.plain)).count();
    let more = lines
        .iter()
        .filter(|line| !is_certain(line) && (line.is_redrawn || line.plain.split('\r').any(&test)))
        .count();
    (least + 1..=least + more)
        .find(|&count| check_count(said, count).is_ok())
        .map_or_else(|| check_count(said, least), |_| Ok(()))
}

impl<'a> Facts<'a> {
    pub fn new(text: &'a str, lines: &'a [Line]) -> Self {
        Self { text, lines, containers: OnceCell::new() }
    }

    fn line(&self, number: &str) -> &str {
        self.lines.get(number.parse::<usize>().unwrap().wrapping_sub(1)).map_or("", |line| &line.plain)
    }

    fn check_quote(&self, number: &str, quote: &str) -> Checked {
        let is_redrawn = self
            .lines
            .get(number.parse::<usize>().unwrap().wrapping_sub(1))
            .is_some_and(|line| line.is_redrawn);
        ensure(is_redrawn || self.line(number).contains(quote), || {
            format!("line {number} does not have {quote:?}")
        })
    }

    fn check_lines(&self, said: &str, test: impl Fn(&str) -> bool) -> Checked {
        check_lines(said, self.lines, test)
    }

    /// `None` if the note is no gap. Otherwise it must start at the index `next`, which it moves on.
    pub fn check_gap(&self, note: &str, next: &mut usize) -> Option<Checked> {
        let gap = pattern!(r"^(?:line (\d+)|lines (\d+)-(\d+)) omitted(?:, (\d+\+?) like line (\d+))?$")
            .captures(note)?;
        let number = |group: usize| gap.get(1).or(gap.get(group)).unwrap().as_str().parse::<usize>().unwrap();
        let (first, last) = (number(2), number(3));
        let expected = std::mem::replace(next, last) + 1;
        Some(
            ensure(first == expected && first <= last && last <= self.lines.len(), || {
                format!("line {expected} is next")
            })
            .and_then(|()| {
                let Some(count) = gap.get(4) else { return Ok(()) };
                let masked = |line: &str| {
                    pattern!("[0-9]+")
                        .replace_all(
                            line.rsplit('\r').find(|row| !row.trim().is_empty()).unwrap_or(line),
                            "0",
                        )
                        .into_owned()
                };
                let example = masked(self.line(&gap[5]));
                check_lines(count.as_str(), &self.lines[first - 1..last], |line| masked(line) == example)
            }),
        )
    }

    pub fn check(&self, note: &str) -> Checked {
        // Each item of a list, where the items and their commas are all of it.
        let each = |list: &str, item: &regex::Regex, check: &dyn Fn(&str, &str) -> Checked| {
            let items: Vec<_> = item.captures_iter(list).collect();
            ensure(items.iter().map(|item| &item[0]).collect::<Vec<_>>().join(", ") == list, || {
                "it is no list".into()
            })?;
            items.iter().try_for_each(|item| check(&item[1], &item[2]))
        };
        let counted = pattern!(r#""([^"]+)" (\d+\+?)"#);
        if let Some(key) = pattern!(r"(?s)^at line (\d+): (.+)$").captures(note) {
            self.check_quote(&key[1], &key[2])
        } else if let Some(list) = note.strip_prefix("at line ") {
            each(list, pattern!(r#"(\d+) "([^"]+)""#), &|number, quote| self.check_quote(number, quote))
        } else if let Some(list) = note.strip_prefix("lines that have ") {
            each(list, counted, &|quote, count| self.check_lines(count, |line| line.contains(quote)))
        } else if let Some(list) = note.strip_prefix("lines that start with ") {
            each(list, counted, &|quote, count| self.check_lines(count, |line| line.starts_with(quote)))
        } else if let Some(said) =
            pattern!(r#"^(\d+\+?) lines? ha(?:s|ve) "([^"]+)", (the first at|at|such as) line (\d+)$"#)
                .captures(note)
        {
            let first = self
                .lines
                .iter()
                .position(|line| line.plain.contains(&said[2]))
                .map(|at| (at + 1).to_string());
            ensure(&said[3] == "such as" || first.as_deref() == Some(&said[4]), || {
                format!("the first is {first:?}")
            })?;
            self.check_quote(&said[4], &said[2])?;
            self.check_lines(&said[1], |line| line.contains(&said[2]))
        } else if let Some(json) = pattern!(r"(?s)^from line (\d+): (.+)$").captures(note) {
            let containers =
                self.containers.get_or_init(|| Containers::of(self.lines.iter().map(|line| &*line.plain)));
            containers.check(json[1].parse().unwrap(), &json[2])
        } else if let Some(all) = pattern!(r"^in all, (\d+) files \+(\d+) -(\d+)$").captures(note) {
            let files = self.files_of_diff();
            check_count(&all[1], files.len())?;
            check_count(&all[2], files.iter().map(|file| file.added).sum())?;
            check_count(&all[3], files.iter().map(|file| file.removed).sum())
        } else if let Some(said) = pattern!(r"^(.*) \+(\d+) -(\d+), from line (\d+)$").captures(note) {
            let files = self.files_of_diff();
            let file = files
                .iter()
                .find(|file| file.line.to_string() == said[4])
                .ok_or("no file's diff starts there")?;
            ensure(file.header.contains(&said[1]), || format!("the file is {}", file.header))?;
            check_count(&said[2], file.added).and(check_count(&said[3], file.removed))
        } else {
            self.check_about_text(note)
        }
    }

    fn check_about_text(&self, note: &str) -> Checked {
        let share = |test: fn(char) -> bool| {
            self.text.chars().take(8192).filter(|&c| test(c)).count() as f32
                / self.text.chars().take(8192).count() as f32
        };
        let holds = match note {
            _ if note.starts_with("the saved text is in ") => true,
            "each line's leading time is left off" => self.text.contains("Z ##["),
            "much of the text is binary data, which is not shown" => {
                self.text.contains(|c: char| c.is_control() && !"\n\r\t\x1b".contains(c))
            }
            "much of the text is U+FFFD, so the output may not have been UTF-8" => {
                share(|c| c == '\u{FFFD}') > 0.04
            }
            _ if note.starts_with("the text may be UTF-16") => share(|c| c == '\0') > 0.15,
            _ => return Err("there is no such kind of note".into()),
        };
        ensure(holds, || "it is not so".into())
    }

    fn files_of_diff(&self) -> Vec<FileDiff> {
        let (mut files, mut old, mut new, mut has_hunks) = (Vec::<FileDiff>::new(), 0usize, 0usize, true);
        for (at, line) in self.lines.iter().map(|line| &*line.plain).enumerate() {
            let in_hunk = match line.chars().next() {
                None | Some(' ') if old > 0 && new > 0 => Some((1, 1)),
                Some('+') if new > 0 => Some((0, 1)),
                Some('-') if old > 0 => Some((1, 0)),
                Some('\\') => Some((0, 0)),
                _ => None,
            };
            if let Some((of_old, of_new)) = in_hunk {
                (old, new) = (old - of_old, new - of_new);
                if let Some(file) = files.last_mut().filter(|_| of_old != of_new) {
                    (file.added, file.removed) = (file.added + of_new, file.removed + of_old);
                }
                continue;
            }
            (old, new) = (0, 0);
            let has_names = line.starts_with("--- ")
                && self.lines.get(at + 1).is_some_and(|next| next.plain.starts_with("+++ "));
            let is_long_after = files.last().is_some_and(|file| at > file.line + 6);
            if let Some(header) = pattern!(r"^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@").captures(line) {
                [old, new] = [1, 2].map(|group| {
                    header.get(group).map_or(1, |size| size.as_str().parse().unwrap_or(usize::MAX))
                });
                has_hunks = true;
            } else if pattern!(r"^(diff -\S+ |diff \S+/\S+ |Index: )").is_match(line)
                || has_names && (has_hunks || is_long_after)
            {
                files.push(FileDiff { line: at + 1, header: line.into(), added: 0, removed: 0 });
                has_hunks = false;
            } else if let Some(file) = files.last_mut().filter(|_| !has_hunks) {
                file.header += line;
            }
        }
        files
    }
}

struct FileDiff {
    line: usize,
    header: String,
    added: usize,
    removed: usize,
}
