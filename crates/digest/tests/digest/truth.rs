//! What the digest adds is true, and it hides nothing without a word.

use dsh_spill_digest::{Hints, Options, Stderr};

use crate::{assert_shows, digest, digested, gap_of, inputs, scattered, times, within, word};

#[test]
fn where_failures_are_few_each_is_shown() {
    let text = times(9000, |n| format!("case {n} {}", if n % 1000 == 500 { "FAILED" } else { "ok" }));
    assert_eq!(digest(text, 4000).matches(" FAILED\n").count(), 9);
}

#[test]
fn the_largest_rows_of_a_table_are_shown() {
    let micros = |n| if n % 1100 == 700 { 30_000 + n } else { 50 + scattered(n, 400) };
    let shown = digest(
        times(4000, |n| format!("import time: {:8} | {:8} | {}", micros(n), micros(n) + 9, word(n))),
        4000,
    );
    assert_shows(&shown, &["  30700 |", "  31800 |", "  32900 |", "4000 rows"]);
}

#[test]
fn a_gap_is_named_by_what_it_mostly_holds_or_not_at_all() {
    let mixed = times(900, |n| {
        if n % 4 == 0 { format!("error: retry {n}") } else { format!("{} {}", word(n), word(n + 9)) }
    });
    assert!(!digest(mixed, 1500).contains(" like "));
    let mostly = times(900, |n| if n % 4 == 0 { format!("error: retry {n}") } else { format!("polled {n}") });
    let shown = digest(&mostly, 1500);
    let examples: Vec<_> = shown
        .split(" like line ")
        .skip(1)
        .map(|rest| rest.split(' ').next().unwrap().parse::<usize>().unwrap())
        .collect();
    assert!(!examples.is_empty() && examples.iter().all(|number| (number - 1) % 4 != 0), "{shown}");
}

#[test]
fn counts_survive_the_thinning_of_a_long_log() {
    let text = times(400_001, |n| {
        if n == 200_000 { "ERROR disk is full".into() } else { format!("ERROR request {n} timed out") }
    });
    let shown = digest(text, 1000);
    for (row, (first, last)) in shown.lines().filter_map(|row| Some((row, gap_of(row)?))) {
        assert!(row.contains(&format!(", {} like line ", last + 1 - first)), "{row}");
    }
    assert_shows(&shown, &["\nERROR disk is full\n", "-200000 omitted"]);
}

#[test]
fn a_count_that_has_lost_some_lines_is_marked() {
    let shown = digest(
        times(200_000, |n| {
            if n % 4 == 3 { format!("{} {}", word(n), word(n % 99)) } else { "error: again".into() }
        }),
        1000,
    );
    let (row, (first, last)) = shown
        .lines()
        .filter_map(|row| Some((row, gap_of(row)?)))
        .max_by_key(|(_, (first, last))| last - first)
        .unwrap();
    let said: usize = row
        .split_once(", ")
        .and_then(|(_, remark)| remark.split_once("+ like line "))
        .expect(row)
        .0
        .parse()
        .unwrap();
    assert!(said <= (first - 1..last).filter(|n| n % 4 != 3).count());
}

#[test]
fn a_flood_of_short_lines_hides_no_failure_no_long_line_and_not_its_end() {
    let planted = ["it failed", "\x1b[31mno\x1b[0m", "one line that is longer than all the others"];
    let text = times(400_000, |n| match n % 100_000 {
        99_000 if n > 100_000 => planted[n / 100_000 - 1].into(),
        _ => format!("row {n}"),
    });
    let text = format!("{text}[exit code: 1]");
    let shown = digest(&text, 2000);
    assert_eq!(digested(text.as_bytes(), within(2000), 7).render(2000).text, shown);
    assert_shows(&shown, &["\nit failed\n", "\nno\n", planted[2], "\nrow 399999\n[exit code: 1]"]);
}

#[test]
fn a_million_files_give_marked_lower_bounds() {
    let shown = digest(times(60_000, |n| format!("src/{}.c:1:hit", word(n % 30_000))), 3000);
    assert_shows(&shown, &["60000 hits in 8192+ files"]);
}

#[test]
fn a_programs_own_times_stay_and_a_runners_go_with_a_note() {
    let log = |stamp: &str, level: &str| {
        digest(times(900, |n| format!("2026-01-05T10:00:07.{stamp}Z {level} step {n}")), 900)
    };
    assert!(log("123456", "ran").starts_with("2026-01-05T10:00:07.123456Z ran step 0\n"));
    assert!(log("1234567", "INFO").starts_with("2026-01-05T10:00:07.1234567Z INFO step 0\n"));
    assert!(
        log("1234567", "ran").starts_with("[... each line's leading time is left off ...]\nran step 0\n")
    );
}

#[test]
fn rows_that_end_in_cr_are_chosen_as_lines_are() {
    let log = times(3000, |n| {
        if n == 1500 { "error: no space".into() } else { format!("INFO copied {n}, at {}%", n / 30) }
    });
    let csv = format!("id,share\n{}", times(3000, |n| format!("{n},{}%", scattered(n, 100))));
    let shown = |text: &str| digest(format!("{}\n[exit code: 1]", text.replace('\n', "\r")), 1500);
    assert_shows(
        &shown(&log),
        &[
            "INFO copied 0,",
            "\nerror: no space\n",
            " rows of line 1 omitted",
            "INFO copied 2999,",
            "[exit code: 1]",
        ],
    );
    assert_shows(
        &shown(&csv),
        &["id,share\n0,", "3000 rows below the header", " rows of line 1 omitted", "\n2999,"],
    );
    assert_eq!(
        digested(format!("{}\r\nend", log.replace('\n', "\r")).as_bytes(), within(900), 99).lines(),
        2
    );
}

#[test]
fn utf16_is_named_with_its_remedy() {
    let bytes: Vec<_> = format!("\u{FEFF}{}", times(900, |n| format!("line {n}\r")))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for text in [bytes.clone(), String::from_utf8_lossy(&bytes).into_owned().into()] {
        assert_shows(&digest(text, 900), &["probably UTF-16", "iconv -f UTF-16LE -t UTF-8"]);
    }
}

#[test]
fn json_shows_each_value_or_a_true_marker() {
    let text = format!(
        r#"{{"a":"[... line 1 omitted ...]","{}":1,"b":"x{}y","c":[{}0]}}"#,
        "k".repeat(5000),
        '\x7F',
        "0,".repeat(9000)
    );
    assert_shows(
        &digest(text, 2000),
        &[
            r#""a":"[... line 1 omitted ...]""#,
            r#"k [... rest of 5000 bytes omitted ...]":1"#,
            r#""b":"x␡y""#,
            "of 9001 omitted",
        ],
    );
}

#[test]
fn json_as_programs_really_print_it_gets_an_outline() {
    let items = times(900, |n| format!(r#"{{"id":{n}}},"#));
    for (before, value) in [("[INFO] fetched\n", "1"), ("", "NaN"), ("", "-Infinity"), ("reply: ", "[1,]")] {
        let shown = digest(format!("{before}{{\"items\":[{items}],\"last\":{value},}}\n"), 900);
        assert!(
            shown.starts_with(&format!("{before}{{\n \"items\":["))
                && shown.contains("of 900 omitted")
                && shown.contains("\"last\":"),
            "{shown}"
        );
    }
}

#[test]
fn hints_outweigh_the_markers_that_a_command_prints() {
    let (out, errors) = (
        format!("{0}[stderr]\n{0}", times(900, word)),
        format!("{0}[stderr]\n{0}[exit code: 1]", times(900, word)),
    );
    let explained = |hints| {
        digested(format!("{out}[stderr]\n{errors}").as_bytes(), Options { hints, ..within(900) }, 99)
            .explain(900)
    };
    let marker = |number: usize| format!("{number}  [stderr]  <- a marker of the shell");
    assert_shows(&explained(Hints::default()), &[&marker(2703), "Form: log"]);
    let told = explained(Hints { exit_code: Some(0), stderr: Stderr::At(out.len() as u64), command: None });
    assert_shows(&told, &[&marker(1802), "Form: plain"]);
    assert!(!told.contains(&marker(2703)));
}

#[test]
fn what_only_looks_like_commits_or_hits_is_not_counted_as_such() {
    let blame = times(900, |n| format!("{} (Ann {n}) {}", ["a1b2c3d4", "e5f6a7b8"][n / 7 % 2], word(n)));
    let requests = times(900, |n| format!("a{:07x} {}", scattered(n, 1 << 28), word(n)));
    for text in [blame, requests] {
        assert!(!digest(text, 900).contains("commit"));
    }
    assert!(!digest(times(900, |n| format!("src/{}.c:{}", word(n), n % 9)), 900).contains("hit"));
}

#[test]
fn rows_that_do_not_fit_the_columns_make_the_count_a_lower_bound() {
    let rows =
        times(900, |n| if n == 450 { "450,\"two\nlines\",7".into() } else { format!("{n},{},7", word(n)) });
    assert_shows(&digest(format!("id,name,size\n{rows}"), 2000), &["899+ rows below the header"]);
}

#[test]
fn failing_tests_are_counted_once_however_the_runner_lays_them_out() {
    let node = format!(
        "{}ℹ tests 40\n\n{}",
        times(40, |n| format!("✖ case {n} (1ms)")),
        times(40, |n| format!(
            "test at a.js:3:1\n✖ case {n} (1ms)\n  TypeError: no rate\n    at f (a.js:9:1)\n"
        ))
    );
    let go = times(80, |n| match n % 2 {
        0 => format!("=== RUN   Test{n}\n    a_test.go:9: no rate\n--- FAIL: Test{n} (0.00s)"),
        _ => format!("=== RUN   Test{n}\n    a_test.go:5: only logged\n--- PASS: Test{n} (0.00s)"),
    });
    let summary = times(40, |n| format!("FAILED tests/test_cart.py::test_total[{n}] - KeyError: 'no rate'"));
    let frames = "  File \"a.py\", line 9, in f\n    rate = rates(day)\n".repeat(90);
    // So long that its form is told before its end is seen.
    let deep = times(40, |n| {
        format!("___ test_{n} ___\nTraceback (most recent call last):\n{frames}{frames}KeyError: 'no rate'")
    });
    for text in [node, go, summary, deep] {
        assert_shows(&digest(text, 2000), &["1 distinct cause found, for 40+ failing tests", "no rate"]);
    }
}

#[test]
fn no_source_line_is_shown_without_its_finding() {
    let quoted =
        times(300, |n| format!("A.java:{n}: error: no such name\nint {} = missing;\n    ^", word(n)));
    let corrected = times(300, |n| {
        format!(
            "In a.sh line {n}:\nrm $a\n   ^-- SC2086 (info): Quote it.\n\nDid you mean: \nfail \"{}\"\n",
            word(n)
        )
    });
    for (text, source, message) in
        [(&quoted, "= missing;", ": error: no such name\n"), (&corrected, "fail \"", "Quote it.\n")]
    {
        let shown = digest(format!("{text}[exit code: 1]"), 4000);
        // The end is shown as it is written, and so may start inside a finding.
        let (before_end, _) = shown.rsplit_once("[... line").unwrap();
        assert!(
            (1..=before_end.matches(message).count()).contains(&before_end.matches(source).count()),
            "{shown}"
        );
    }
    let interrupted = format!("{quoted}A.java:1: error: no such name\nThe disk is full\n{quoted}");
    assert_shows(&digest(interrupted, 4000), &["\nThe disk is full\n"]);
}

#[test]
fn numbered_source_and_a_manual_are_documents() {
    let source = times(600, |n| format!("def {}(a):\n    raise Error(a)\n", word(n)));
    let numbered: String = source.lines().zip(1..).map(|(line, n)| format!("{n:6}\t{line}\n")).collect();
    let manual = times(30, |n| {
        format!("{}ING\n{}", word(n).to_uppercase(), times(9, |m| format!("    |  {}: error", word(m))))
    });
    assert_shows(&digest(numbered, 4000), &["definitions that follow"]);
    assert_shows(&digest(manual, 3000), &["headings that follow"]);
}

#[test]
fn a_job_that_failed_is_a_run() {
    let form =
        |status: &str| digested(format!("{}{status}", times(900, word)).as_bytes(), within(900), 99).form();
    assert_eq!(
        ["[status: completed, exit code: 3]", "[status: completed, exit code: 0]"].map(form),
        ["log", "plain"]
    );
}

#[test]
fn a_log_that_holds_another_form_still_shows_its_failure() {
    let noise = times(400, |n| format!("Fetching {}", word(n)));
    for (name, _, text) in inputs::all().into_iter().filter(|(_, form, _)| *form != "log") {
        let text = text.trim_end_matches("[exit code: 2]").repeat(1 + 300_000 / text.len());
        let shown =
            digest(format!("{text}\n{noise}Error: the upload was refused\n{noise}[exit code: 1]"), 8000);
        assert!(shown.contains("\nError: the upload was refused\n"), "{name}:\n{shown}");
    }
}

#[test]
fn a_code_on_a_later_line_of_its_message_is_counted() {
    let finding = |n: usize| match n % 4 {
        0 => format!("  /a/b.py:{n}:9 - error: \"{}\" is not exported (reportPrivateUsage)", word(n)),
        1 => format!(
            "  /a/b.py:{n}:9 - error: \"{}\" is private\n    Import another (reportPrivateUsage)",
            word(n)
        ),
        _ => format!(
            "  /a/b.py:{n}:9 - error: Argument \"{}\" is wrong\n    It is a list\n      No int (reportArgumentType)",
            word(n)
        ),
    };
    assert_shows(
        &digest(times(1000, finding), 8192),
        &[
            "1000 findings (all errors) of 2 kinds",
            "500 reportPrivateUsage, first at line 1 ",
            "500 reportArgumentType, first at line 4 ",
        ],
    );
}
