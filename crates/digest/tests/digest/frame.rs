//! What every page shows, whatever form its text is taken for, and however wrong that guess is.

use std::sync::LazyLock;

use dsh_spill_digest::{Digest, Hints, Options};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{assert_shows, digest_of_run, gap_of, inputs, seeded, times, within, word};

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

/// The text of any form, whole or cut off anywhere, with a line feed at its end.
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
        digested.render(self.room.unwrap_or(digested.wanted_room())).text
    }
}

/// An outline of JSON breaks its lines anew.
fn unspaced(text: &str) -> String {
    text.split_whitespace().collect()
}

fn opening(line: &str) -> String {
    unspaced(line).chars().take(8).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded() })]

    #[test]
    fn the_last_line_is_shown(first in prop::option::of(output()), last in output(), asked in asked()) {
        let shown = asked.digest(&(first.unwrap_or_default() + &last));
        let line: Vec<_> = unspaced(last.lines().last().unwrap()).chars().collect();
        let end: String = line[line.len().saturating_sub(12)..].iter().collect();
        prop_assert!(unspaced(&shown).ends_with(&end), "{end} does not end:\n{shown}");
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
        let is_note = |line: &&str| line.starts_with("[... ") && gap_of(line).is_none();
        let (above, below) = (unspaced(above), unspaced(&below.lines().skip_while(is_note).collect::<String>()));
        let ends = |part: &str| [part.lines().next(), part.lines().last()].map(|line| opening(line.unwrap()));
        let second_first = second.lines().next().unwrap();
        prop_assert!(
            ends(&first).iter().all(|line| above.contains(line)) && below.starts_with(&opening(second_first)),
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
        let start = &source[..shown.len() / 4];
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
    for (name, _, text) in inputs::all() {
        let options = Options { hints: Hints { exit_code: Some(1), ..Hints::default() }, ..within(8192) };
        let text = text.repeat(1 + 300_000 / text.len());
        let early = crate::digested(text.as_bytes(), options, 1 << 16).render(8192).text;
        assert_eq!(early, Asked { room: Some(8192), exit_code: Some(1) }.digest(&text), "{name}");
    }
}

#[test]
fn tests_that_run_after_a_file_is_printed_are_seen_to_fail() {
    let text = inputs::source() + &inputs::pytest().replace("[exit code: 1]", "");
    let shown = digest_of_run(&text, "cat cart.py && pytest | tail -2000", 0, 16_000);
    assert_shows(&shown, &["import os\n", "KeyError: 'shelf'", "120 failed, 300 passed", "definitions"]);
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
    let shown = digest_of_run(
        &format!("<?xml version=\"1.0\"?>\n<project>\n  <name>shop</name>\n{log}"),
        "head -3 pom.xml && mvn test",
        1,
        8192,
    );
    assert_shows(&shown, &["<project>\n", "cannot find symbol\n"]);
    assert!(!shown.contains("outer elements"));
}

#[test]
fn each_of_many_files_is_named_and_has_its_own_definitions() {
    let file = |n: usize| {
        format!("-- {}.py\n{}", word(n), times(20, |m| format!("def {}(a):\n    return a", word(n * 20 + m))))
    };
    let shown = digest_of_run(&times(90, file), "for f in *.py; do echo \"-- $f\"; cat $f; done", 0, 16_000);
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
    let shown = digest_of_run(&times(600, section), "cat README.md", 0, 16_000);
    assert_eq!(shown.lines().filter_map(gap_of).count(), 1, "{shown}");
    assert!(!shown.contains("failing"));
}

#[test]
fn a_short_part_between_two_banners_is_shown_whole_and_xml_keeps_its_values() {
    let xml = times(400, |n| format!("    <{0}.version>1.{n}</{0}.version>", word(n)));
    let (packages, names) = (times(60, |n| format!("{}  2.{n}", word(n + 500))), times(3000, word));
    let text = format!(
        "<?xml version=\"1.0\"?>\n<project>\n  <properties>\n{xml}  </properties>\n</project>\n---\n{packages}---\n{names}"
    );
    let shown = digest_of_run(&text, "cat pom.xml; echo ---; pip list; echo ---; ls", 0, 16_000);
    assert_shows(&shown, &[&packages, ".version=1."]);
}

#[test]
fn each_of_a_few_searches_has_room_and_their_counts_are_said_to_be_joint() {
    let hits = |count, needle: &str| {
        times(count, |n| format!("src/{}.py:{n}:    raise {needle}({})", word(n / 9), word(n)))
    };
    let (first, command) = (hits(300, "Old"), "grep -n Old src/*; echo '--- new'; grep -n New src/*");
    let hints = Hints { command: Some(command.into()), ..Hints::default() };
    let text = format!("{first}--- new\n{}", hits(4000, "New"));
    let digested =
        crate::digested(text.as_bytes(), Options { hints, auto: true, ..within(50_000) }, usize::MAX);
    assert_shows(
        &digested.render(digested.wanted_room()).text,
        &[&first, "over all parts of the output together"],
    );
}

#[test]
fn a_failure_in_another_runners_style_is_shown_though_its_cause_is_known() {
    let text = inputs::pytest();
    let (before, after) = text.split_at(text.rfind("\n    def test").unwrap() + 1);
    let shown =
        digest_of_run(&format!("{before}not ok 7 - the planted disk\n{after}"), "make check", 1, 8192);
    assert_shows(&shown, &["\nnot ok 7 - the planted disk\n"]);
}

#[test]
fn a_traced_command_ends_a_report_that_was_cut_off() {
    let pytest = inputs::pytest();
    let text = format!("{}+ make docs\n{}", &pytest[..pytest.rfind(">   ").unwrap()], times(4000, word));
    assert_shows(&digest_of_run(&text, "sh -x ci.sh", 1, 8192), &["cart.add(11)\n+ make docs\nba\n"]);
}
