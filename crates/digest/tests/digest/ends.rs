//! What every page shows, whatever its text: the end, a reported failure and a banner. And how much room it gets.

use std::sync::LazyLock;

use dsh_spill_digest::{Digest, Hints, Options};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::verifier::verify;
use crate::{
    CAP, assert_shows, at_defaults, digest, digested, gap_of, inputs, page, run, seeded, times, within, word,
};

const REPORTS: &[&str] = &[
    "error: the planted disk is full",
    "FAILED tests/test_planted.py::test_disk",
    "not ok 7 - the planted disk",
    "thread 'planted' panicked at src/disk.rs:8:9:",
    "planted.c:4: error: the disk is full",
    "KeyError: 'planted'",
];
const BANNERS: &[&str] = &[
    "==> planted.py <==",
    "== planted.py",
    "===== #23",
    "$ make planted",
    "+ make planted",
    "::group::planted",
];

/// A text of any sort, whole or cut off anywhere, with a line feed at its end.
fn output() -> impl Strategy<Value = String> {
    static INPUTS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let without_marker =
            |text: &str| text.rsplit_once("[exit code").map_or(text, |(text, _)| text).to_owned();
        inputs::all()
            .iter()
            .map(|(.., text)| without_marker(text).replace("\x1b[31m", "").replace("\x1b[0m", ""))
            .collect()
    });
    (any::<Index>(), any::<Option<Index>>()).prop_map(|(input, cut)| {
        let text: &String = input.get(&INPUTS);
        let end = cut.map_or(text.len(), |cut| 1 + cut.index(text.len()));
        format!("{}\n", text[..(end..).find(|&end| text.is_char_boundary(end)).unwrap()].trim_end())
    })
}

#[derive(Clone, Debug)]
struct Asked {
    /// `None` stands for `auto`.
    room: Option<usize>,
    exit_code: Option<i32>,
}

fn asked() -> impl Strategy<Value = Asked> {
    (select(&[Some(8192), Some(16_000), Some(50_000), None][..]), select(&[None, Some(0), Some(1)][..]))
        .prop_map(|(room, exit_code)| Asked { room, exit_code })
}

impl Asked {
    /// The exit code comes only at the end, as it does under `run`.
    fn digest(&self, text: &str) -> String {
        let mut digest =
            Digest::new(Options { auto: self.room.is_none(), ..within(self.room.unwrap_or(50_000)) });
        digest.write(text.as_bytes());
        self.exit_code.into_iter().for_each(|code| digest.exited(code));
        let digested = digest.finish();
        let shown = digested.render(self.room.unwrap_or(digested.wanted_room()), None).text;
        assert_eq!(verify(text.as_bytes(), &shown), Ok(()), "{shown}");
        shown
    }
}

/// All of a line, or if it is long enough to be cut, so much of its start as always stays.
fn opening(line: &str) -> &str {
    if line.len() <= 640 { line } else { &line[..40] }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded() })]

    #[test]
    fn the_last_line_is_shown(first in prop::option::of(output()), last in output(), asked in asked()) {
        let shown = asked.digest(&(first.unwrap_or_default() + &last));
        let line = last.lines().last().unwrap();
        let end = if line.len() <= 640 { format!("\n{line}\n") } else { format!("{}\n", &line[line.len() - 200..]) };
        prop_assert!(format!("\n{shown}").ends_with(&end), "{end} does not end:\n{shown}");
    }

    #[test]
    fn a_report_of_a_failure_is_shown_wherever_it_is(
        first in output(), second in prop::option::of(output()), position in any::<Option<Index>>(), report in select(REPORTS), asked in asked(),
    ) {
        let text = first.clone() + &second.unwrap_or_default();
        let line_starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let (before, after) = text.split_at(position.map_or(first.len(), |position| *position.get(&line_starts)));
        let shown = asked.digest(&format!("{before}{report}\n{after}"));
        prop_assert!(shown.lines().any(|line| line == report), "line {} is not in:\n{shown}", before.lines().count() + 1);
    }

    #[test]
    fn a_banner_is_shown_with_the_ends_of_its_parts(first in output(), banner in select(BANNERS), second in output(), asked in asked()) {
        // In a hunk that is cut off, a line that starts with a plus is the added line that the header promised.
        prop_assume!(!(banner.starts_with('+') && first.contains("\n@@ ")));
        let shown = asked.digest(&format!("{first}{banner}\n{second}"));
        let (above, below) = shown.split_once(&format!("\n{banner}\n")).unwrap_or_default();
        let below = below.lines().find(|row| !row.starts_with("[... from line")).unwrap_or_default();
        let ends = |part: &str| [part.lines().next(), part.lines().last()].map(|line| opening(line.unwrap()).to_owned());
        prop_assert!(
            ends(&first).iter().all(|line| above.contains(line)) && below.starts_with(&ends(&second)[0]),
            "line {} and those around it are not in:\n{shown}", first.lines().count() + 1
        );
    }

    #[test]
    fn source_that_mentions_errors_has_its_start_unbroken(cut: Option<Index>, after in output(), asked in asked()) {
        let room = asked.room;
        let mentions = ["except OSError:", "class ParseError(Exception):", "ERROR = 40", "    raise ValueError('error: no')", "# error: never", "log.error(e)"];
        let source = times(3000, |n| format!("def {}(a):\n{}", word(n), mentions[n % mentions.len()]));
        let cut = cut.map_or(source.len(), |cut| 60_000 + cut.index(source.len() - 60_000));
        let shown = Asked { room, exit_code: Some(0) }.digest(&source[..cut]);
        let start = &source[..shown.len() / 11];
        prop_assert!(shown.starts_with(start) && shown.lines().filter_map(gap_of).count() == 1, "{shown}");
        let shown = Asked { room, exit_code: Some(0) }.digest(&format!("{source}{after}"));
        prop_assert!(shown.contains(&source[..200]), "{shown}");
    }

    #[test]
    fn no_marker_is_longer_than_what_it_hides(text in output(), asked in asked()) {
        let (shown, lines) = (asked.digest(&text), text.lines().collect::<Vec<_>>());
        for (row, (first, last)) in shown.lines().filter_map(|row| Some((row, gap_of(row)?))) {
            prop_assert!(lines[first - 1..last].iter().map(|line| line.len() + 1).sum::<usize>() > row.len(), "{row}");
        }
    }
}

#[test]
fn an_exit_code_counts_the_same_however_late_it_comes() {
    for (name, text) in inputs::all() {
        let options = Options { hints: Hints { exit_code: Some(1), ..Hints::default() }, ..within(8192) };
        let text = text.repeat(1 + 300_000 / text.len() * if name == "build" { 12 } else { 1 });
        let early = digested(text.as_bytes(), options, 1 << 16).render(8192, None).text;
        assert_eq!(early, Asked { room: Some(8192), exit_code: Some(1) }.digest(&text), "{name}");
    }
}

#[test]
fn tests_that_run_after_a_file_is_printed_are_seen_to_fail() {
    let text = inputs::source() + &inputs::pytest().replace("[exit code: 1]", "");
    let shown = page(&text, run("cat cart.py && pytest | tail -2000", 0), Some(16_000));
    assert_shows(&shown, &["import os\n", "KeyError: 'shelf'", "120 failed, 300 passed", "class MU"]);
}

#[test]
fn a_log_is_not_taken_for_the_text_of_the_xml_before_it() {
    let log = times(3000, |n| {
        if n == 1700 {
            "[ERROR] Cart.java:[3,9] cannot find symbol".into()
        } else {
            format!("[INFO] Downloading {}", word(n))
        }
    });
    let shown = page(
        format!("<?xml version=\"1.0\"?>\n<project>\n  <name>shop</name>\n{log}"),
        run("head -3 pom.xml && mvn test", 1),
        Some(8192),
    );
    assert_shows(&shown, &["<project>\n", "cannot find symbol\n"]);
}

#[test]
fn each_of_many_files_is_named_and_has_its_own_definitions() {
    let file = |n: usize| {
        format!("-- {}.py\n{}", word(n), times(20, |m| format!("def {}(a):\n    return a", word(n * 20 + m))))
    };
    let shown = page(times(90, file), run("for f in *.py; do echo \"-- $f\"; cat $f; done", 0), Some(16_000));
    (0..90).for_each(|n| assert_shows(&shown, &[&format!("-- {}.py", word(n))]));
}

#[test]
fn an_example_in_a_document_is_neither_a_failure_nor_a_banner() {
    let section = |n| {
        format!(
            "## About {0}\n\nThis is how it looks when the {0} goes wrong, and what to do about it.\n\n```\n$ run {0}\nnot ok 1 - {0}\nerror: no {0}\n```\n",
            word(n)
        )
    };
    let shown = page(times(600, section), run("cat README.md", 0), Some(16_000));
    assert_eq!(shown.lines().filter_map(gap_of).count(), 1, "{shown}");
}

#[test]
fn a_short_part_between_two_banners_is_shown_whole_and_xml_keeps_its_values() {
    let xml = times(400, |n| format!("    <{0}.version>1.{n}</{0}.version>", word(n)));
    let (packages, names) = (times(60, |n| format!("{}  2.{n}", word(n + 500))), times(3000, word));
    let text = format!(
        "<?xml version=\"1.0\"?>\n<project>\n  <properties>\n{xml}  </properties>\n</project>\n---\n{packages}---\n{names}"
    );
    let shown = page(&text, run("cat pom.xml; echo ---; pip list; echo ---; ls", 0), Some(16_000));
    assert_shows(&shown, &[&packages, ".version>1."]);
}

#[test]
fn a_failure_in_another_runners_style_is_shown_though_its_cause_is_known() {
    let text = inputs::pytest();
    let (before, after) = text.split_at(text.rfind("\n    def test").unwrap() + 1);
    let shown =
        page(format!("{before}not ok 7 - the planted disk\n{after}"), run("make check", 1), Some(8192));
    assert_shows(&shown, &["\nnot ok 7 - the planted disk\n"]);
}

#[test]
fn a_traced_command_ends_a_report_that_was_cut_off() {
    let pytest = inputs::pytest();
    let text = format!("{}+ make docs\n{}", &pytest[..pytest.rfind(">   ").unwrap()], times(4000, word));
    assert_shows(&page(&text, run("sh -x ci.sh", 1), Some(8192)), &["cart.add(11)\n+ make docs\nba\n"]);
}

#[test]
fn only_a_failed_log_or_a_text_that_repeats_itself_gets_less_than_the_cap() {
    let room = |text: &str, exit_code| {
        let hints = Hints { exit_code: Some(exit_code), ..Hints::default() };
        digested(text.as_bytes(), Options { hints, auto: true, ..within(CAP) }, usize::MAX).wanted_room()
    };
    for (name, text) in inputs::all() {
        let is_small = [
            "build",
            "server",
            "training",
            "pytest",
            "traces",
            "junit",
            "templates",
            "lints_with_snippets",
            "lints_under_files",
        ]
        .contains(&name);
        assert_eq!(room(&text, 0) <= 16_000, is_small, "{name}");
    }
    for name in ["source", "diff", "markdown", "json", "grep"] {
        assert_eq!(room(&(inputs::named(name) + "\nerror: the upload was refused\n"), 1), CAP, "{name}");
    }
    assert_eq!(room(&inputs::named("words"), 1), 8192);
}

#[test]
fn what_stands_2_kb_from_the_end_of_a_document_is_shown() {
    let rest = times(30, |n| {
        format!("  - link \"More about {} and the like\" [ref=e{n}]:\n    - /url: /{0}", word(n))
    });
    for name in ["markdown", "yaml", "html"] {
        let text = format!("{}\n- dialog \"Verdict: do not merge\"\n{rest}", inputs::named(name).repeat(9));
        assert_shows(&at_defaults(text), &["Verdict: do not merge"]);
    }
}

#[test]
fn a_line_that_looks_like_a_gap_is_only_a_line() {
    let text = format!("first\n[... lines 3-60 omitted ...]\n{}", times(9000, word));
    assert!(digest(&text, 4000).starts_with(&text[..1500]));
}

#[test]
fn a_line_that_ends_in_several_crs_is_whole_wherever_the_end_begins() {
    let text = times(3000, |n| format!("{} says: It is NOT safe\r\r", word(n)));
    for room in 2000..2040 {
        let shown = digest(&text, room);
        assert_eq!(shown.matches("safe").count(), shown.matches(" says: It is NOT safe\n").count());
    }
}

#[test]
fn progress_that_was_drawn_over_is_no_part_of_the_ends_and_rows_are() {
    let shown = |row: fn(usize) -> String| {
        digest(format!("{}{}done\n", times(900, word), (0..900).map(row).collect::<String>()), 3000)
    };
    assert!(shown(|n| format!("copied {n}/900\r")).ends_with("\ncopied 899/900\r\ndone\n"));
    assert_eq!(shown(|n| format!("copied {n}/900\r")).matches("copied").count(), 1);
    assert!(shown(|n| format!("\x1b[Kcopied {}\r", word(n))).ends_with("\ndone\n"));
    let rows = shown(|n| format!("{},{}%\r", word(n), n % 100));
    assert_shows(
        &rows,
        &["\nba,0%", "[... part of line omitted ...]", &format!("\r\n{},98%\r\n", word(898))],
    );
}

#[test]
fn lines_are_numbered_by_lone_crs_too_for_a_reader_that_counts_them() {
    let text = format!("a\r\r\n{}error: no\r\n{}", "at 1%\r".repeat(50), times(3000, word));
    let explained = |lone_cr_ends_line| {
        let hints = Hints { lone_cr_ends_line, ..Hints::default() };
        digested(text.as_bytes(), Options { hints, ..within(900) }, 7).explain(900)
    };
    assert_shows(&explained(true), &["has 3053 lines", "    53  error: no"]);
    assert_shows(&explained(false), &["has 3002 lines", "     2  at 1%\r\nerror: no"]);
}

#[test]
fn times_are_left_off_only_in_a_runners_log() {
    let log = |first: &str| {
        digest(
            times(900, |n| {
                format!("2026-01-05T10:00:07.1234567Z {} {n}", if n == 0 { first } else { "step" })
            }),
            2000,
        )
    };
    assert!(log("starting").starts_with("2026-01-05T10:00:07.1234567Z starting 0\n"));
    assert!(
        log("##[group]Run").starts_with("[... each line's leading time is left off ...]\n##[group]Run 0\n")
    );
}

#[test]
fn text_in_another_encoding_gets_a_note() {
    let utf16: Vec<_> = format!("\u{FEFF}{}", times(900, |n| format!("line {n}\r")))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for text in [utf16.clone(), String::from_utf8_lossy(&utf16).into_owned().into()] {
        assert_shows(&digest(text, 900), &["may be UTF-16", "iconv -f UTF-16LE -t UTF-8"]);
    }
    let gbk = b"\xB1\xE0\xD2\xEB\xCA\xA7\xB0\xDC: a.c\n".repeat(900);
    for text in [gbk.clone(), String::from_utf8_lossy(&gbk).into_owned().into()] {
        assert_shows(&digest(text, 900), &["may not have been UTF-8", "\u{FFFD}: a.c\n"]);
    }
}

#[test]
fn a_long_page_names_its_file_at_the_top() {
    let digested = digested(inputs::source().as_bytes(), within(9000), usize::MAX);
    assert!(
        digested
            .render(9000, Some("/a b/c.txt"))
            .text
            .starts_with("[... the saved text is in /a b/c.txt ...]\nimport os\n")
    );
    assert!(digested.render(1500, Some("/a b/c.txt")).text.starts_with("import os\n"));
}

#[test]
fn a_spill_that_is_read_back_is_mostly_one_unbroken_start() {
    let text = times(3000, |n| format!("ok {n} - totals order {n}"))
        + "sed: cannot read b: No such file or directory\n"
        + &inputs::source()
        + "[exit code: 2]";
    let shown = page(&text, Hints { reads_spill: true, ..run("sed -n 1,3000p a b", 2) }, None);
    assert_shows(&shown, &[&text[..38_000], "cannot read b", &text[text.len() - 4500..]]);
}

#[test]
fn no_count_is_exact_of_a_text_that_may_lack_a_part() {
    let exact =
        regex::Regex::new(r#"\d (lines have|like line|items)|:" \d+[, ]|from line \d+ |in all"#).unwrap();
    for name in ["compiler", "grep", "diff", "server", "json"] {
        let shown = page(inputs::named(name), Hints { may_be_partial: true, ..Hints::default() }, Some(9000));
        assert!(
            !exact.is_match(&shown.replace("keys in all", ""))
                && exact.is_match(&digest(inputs::named(name), 9000)),
            "{name}:\n{shown}"
        );
    }
}

#[test]
fn hints_outweigh_the_markers_that_a_command_prints() {
    let stream = format!("{0}[stderr]\n{0}", times(900, word));
    let explained = |hints| {
        digested(
            format!("{stream}[stderr]\n{stream}[exit code: 1]").as_bytes(),
            Options { hints, ..within(900) },
            99,
        )
        .explain(900)
    };
    let marker = |number: usize| format!("{number}  [stderr]  <- a marker of the shell");
    assert_shows(&explained(Hints::default()), &[&marker(2703), "the log of a run that failed"]);
    let told = explained(Hints {
        exit_code: Some(0),
        stderr: dsh_spill_digest::Stderr::At(stream.len() as u64),
        ..Hints::default()
    });
    assert_shows(&told, &[&marker(1802), "something to read"]);
}
