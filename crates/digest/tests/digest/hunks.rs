//! Which hunks of a diff are shown, and what diffs, logs of commits and searches do not take for their own.

use dsh_spill_digest::{Hints, Options};

use crate::inputs::patch;
use crate::{assert_shows, digest, digested, scattered, times, within, word};

fn file(path: &str, hunks: impl IntoIterator<Item = String>) -> String {
    format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n{}", String::from_iter(hunks))
}

/// It replaces one line by those that are `added`.
fn hunk(at: usize, removed: &str, added: &str) -> String {
    let (size, added) = (added.lines().count() + 2, added.lines().map(|line| format!("+{line}\n")));
    format!(
        "@@ -{at},3 +{at},{size} @@\n before({at});\n-{removed}\n{} after({at});\n",
        String::from_iter(added)
    )
}

/// Hunks of code, in which no line is like another.
fn edits(seed: usize, count: usize) -> impl Iterator<Item = String> {
    (seed * 1000..).take(count).map(|n| {
        let added = times(1 + scattered(n, 9), |m| format!("let {} = {}();", word(n), word(m)));
        hunk(n, &format!("drop {};", word(n)), &added)
    })
}

fn review() -> String {
    let bumps = |n| (0..9).map(move |m| hunk(m, "uses: a/b@1f # v1", &format!("uses: a/b@{n}e{m} # v2")));
    let imports = hunk(1, "import a", &times(30, |n| format!("import {}", word(n))));
    (0..6).map(|n| file(&format!(".github/{n}.yml"), bumps(n))).collect::<String>()
        + &file("Cargo.lock", edits(1, 90))
        + &file("src/fix.rs", [hunk(7, "if a < b {", "if a <= limit {")])
        + &file("src/main.rs", [imports].into_iter().chain(edits(2, 150)))
        + &file("src/other.rs", edits(3, 15))
        + &file("tests/main.rs", edits(4, 60))
}

fn form_of(text: &str, command: Option<&str>) -> &'static str {
    let hints = Hints { command: command.map(Into::into), ..Hints::default() };
    digested(text.as_bytes(), Options { hints, ..within(8000) }, 4096).form()
}

#[test]
fn hunks_are_whole_and_under_their_files_name() {
    let text = review();
    for room in [9000, 16_000, 50_000] {
        let (shown, mut name, mut hunks) = (digest(&text, room), "", 0);
        let mut rows = shown.lines().filter(|row| !row.starts_with("[... ") || row.starts_with("[... line"));
        while let Some(row) = rows.next() {
            if row.starts_with("+++ ") {
                name = row;
            } else if row.starts_with("@@ ") {
                let of_file = text[text.find(name).unwrap()..].split("diff --git").next().unwrap();
                let lines = of_file[of_file.find(row).expect(row)..].lines().skip(1);
                lines
                    .take_while(|line| !line.starts_with("@@"))
                    .for_each(|line| assert_eq!(rows.next(), Some(line)));
                hunks += 1;
            } else {
                assert!(
                    row.starts_with(['[', 'd']) || row.starts_with("--- "),
                    "{row} is in no hunk:\n{shown}"
                );
            }
        }
        assert!(hunks > 10 && shown.len() > room * 9 / 10, "{shown}");
    }
}

#[test]
fn the_room_goes_to_the_source_that_changed_most() {
    let shown = digest(review(), 12_000);
    let bytes_of =
        |path: &str| shown.split("+++ b/").find(|part| part.starts_with(path)).map_or(0, |part| part.len());
    assert!(bytes_of("src/main.rs") > 2 * bytes_of("src/other.rs").max(bytes_of("tests/")), "{shown}");
    assert!(bytes_of("src/other.rs") > 0 && bytes_of("Cargo.lock") == 0, "{shown}");
    assert!(shown.matches("+uses: ").count() <= 1 && !shown.contains("+import "), "{shown}");
    assert_shows(&shown, &["\n+if a <= limit {\n"]);
}

#[test]
fn the_best_hunks_outlast_any_amount_after_them_or_before_them() {
    let bulk: String = (0..60).map(|n| file(&format!("vendor/{n}.c"), edits(n + 9, 200))).collect();
    let shown =
        digest(format!("{bulk}{}{bulk}", file("src/fix.c", [hunk(7, "a = b;", "a = the_fix;")])), 9000);
    assert_shows(
        &shown,
        &["[... 61 files changed", "+++ b/src/fix.c\n@@ -7,3 +7,3 @@\n", "\n+a = the_fix;\n"],
    );
}

#[test]
fn a_hunk_that_is_longer_than_the_page_is_shown_from_where_its_imports_end() {
    let source = times(90, |n| format!("+import {}", word(n)))
        + &times(900, |n| format!("+\n+def {0}(a):\n+    return a.{0}", word(n + 99)));
    let shown = digest(file("new.py", [format!("@@ -0,0 +1,2790 @@\n{source}")]), 9000);
    assert_shows(&shown, &["+++ b/new.py\n@@ -0,0 +1,2790 @@\n", &format!("\n+def {}(a):\n", word(100))]);
    assert!(shown.matches("+import ").count() < 45, "{shown}");
}

#[test]
fn a_diff_that_is_cut_off_or_filtered_gives_lower_bounds() {
    let text = patch("a.c", 300) + &patch("b.c", 300);
    let cut = &text[..text.rfind("+error").unwrap()];
    assert_shows(
        &digest(cut, 4000),
        &["2 files changed, with 1198+ lines added and 600+ removed", "b.c at least +598"],
    );
    assert_shows(
        &digest(&text[text.find("-fail(9)").unwrap()..], 4000),
        &["1+ files changed, with 600+ lines"],
    );
}

#[test]
fn a_diff_is_told_after_a_long_status() {
    let status = times(1200, |n| format!("\tmodified:   src/{}.c", word(n)));
    let stat = times(1200, |n| format!(" src/{}.c | 2 +-", word(n)));
    for before in [status, stat] {
        assert_shows(
            &digest(before + &patch("a.c", 900), 8000),
            &["1 file changed, with 1800 lines added and 900"],
        );
    }
}

#[test]
fn hunks_that_name_no_file_are_no_files() {
    let hunks = || edits(1, 200);
    assert!(digest(String::from_iter(hunks()), 4000).starts_with("[... 200 hunks, with "));
    let report = |(n, hunk)| {
        format!(
            " FAIL  a.test.js > case {n}\nError: Snapshot mismatched\n\n- Expected\n+ Received\n\n{hunk}\n"
        )
    };
    assert_ne!(form_of(&(0..).zip(hunks()).map(report).collect::<String>(), None), "diff");
}

#[test]
fn a_few_commits_or_a_short_diff_do_not_make_a_test_run_theirs() {
    let run = times(3000, |n| format!("    test {} ... ok", word(n)));
    let commit = |n| format!("commit a{n:039x}\nAuthor: A\nDate:   today\n\n    Mend it\n");
    for before in [times(3, commit), times(5, |n| format!("abc{n}def Mend it")), patch("a.c", 3)] {
        let form = form_of(&(before + &run), Some("git log -3; npm test"));
        assert!(!["history", "diff"].contains(&form), "{form}");
    }
}

#[test]
fn a_test_run_after_a_log_is_no_part_of_it() {
    let log = times(9, |n| {
        format!("commit a{n:039x}\nAuthor: A\nDate:   today\n\n    Mend it\n\n{}", patch(&word(n), 90))
    });
    let run =
        format!("==== test session starts ====\n{}E   - 1\nE   + 2\n=== 101 failed ===\n", times(99, word));
    let totals = "9 files changed, with 1620 lines added and 810 removed";
    assert_shows(&digest(log + &run, 8000), &["[... 9 commits in all", totals, "\n=== 101 failed ===\n"]);
}

#[test]
fn a_builds_log_and_a_tests_verdicts_are_no_hits() {
    let rpm = times(3000, |n| format!("DEBUG util.py:446:  Installing {}", word(n)));
    let unlevelled = times(3000, |n| format!("util.py:446:  Installing {}", word(n)));
    let unity = times(3000, |n| format!("test/a.c:{}:test_{}:{}", 9 * n, word(n), ["PASS", "FAIL"][n % 2]));
    for text in [rpm, unlevelled, unity] {
        assert_ne!(form_of(&text, None), "search");
    }
}

#[test]
fn what_follows_a_search_adds_no_hits() {
    let hits = times(900, |n| format!("src/{}.c:{}:    use({n});", word(n / 90), 3 * n + 1));
    let errors = times(9, |n| format!("lib/{}.c:4:2: error: no such name", word(n)));
    assert_shows(&digest(hits + &errors, 8000), &["[... 900+ hits in 10+ files"]);
}

#[test]
fn a_file_that_is_printed_after_a_search_adds_no_hits() {
    let hits = times(900, |n| format!("src/{}.c:    use({n});", word(n / 90)));
    let hints = Hints { command: Some("grep -r use src; head a.py".into()), ..Hints::default() };
    let text = hits + "def a():\n    if b:\n        c()\n";
    let shown = digested(text.as_bytes(), Options { hints, ..within(8000) }, 4096).render(8000).text;
    assert_shows(&shown, &["[... 900+ hits in 10+ files"]);
}

fn commit(n: usize, message: &str) -> String {
    let id = format!("{:040x}", scattered(n, 1 << 30) * 0xabc_def1);
    format!("commit {id}\nAuthor: A <a@example.org>\nDate:   today\n\n    Mend {}\n{message}\n", word(n))
}

#[test]
fn a_log_asks_for_the_room_of_its_newest_patch_unless_that_is_far_more() {
    let log = |hunks| {
        let older = (1..40).map(|n| commit(n, "") + &file("src/old.rs", edits(n, 20)));
        commit(0, "") + &file("src/new.rs", edits(0, hunks)) + &String::from_iter(older)
    };
    let digested = |hunks| digested(log(hunks).as_bytes(), within(50_000), 4096);
    let shown = digested(100).render(digested(100).wanted_room() - 400).text;
    assert!(shown.len() > 16_000, "{shown}");
    assert_shows(&shown, &[&file("src/new.rs", edits(0, 100)), &format!("Mend {}", word(38))]);
    assert_eq!([digested(5).wanted_room(), digested(400).wanted_room()], [16_000; 2]);
}

#[test]
fn the_end_of_a_log_has_the_id_of_its_commit() {
    for lines in [3, 9, 60] {
        let body = |n| times(lines, |m| format!("    It is about {} and {}.", word(n), word(m)));
        let text = String::from_iter((0..200).map(|n| commit(n, &body(n))));
        let shown = digest(&text, 8000);
        for n in (0..200).filter(|&n| shown.contains(&format!("about {} and", word(n)))) {
            assert_shows(&shown, &[&commit(n, "")[..47]]);
        }
    }
}

#[test]
fn a_minified_hit_leaves_room_for_the_hits_after_it() {
    let hits = |name| times(400, |n| format!("src/{name}.js:{}:  use({});", n + 1, word(n)));
    for (before, repeats) in [(0, 3000), (5, 3000), (5, 90_000)] {
        let first = times(before, |n| format!("src/a.js:{}:  use(it);", n + 1));
        let text =
            format!("{first}dist/a.min.js:1:{}\n{}{}", "use(a);".repeat(repeats), hits("b"), hits("c"));
        let shown = crate::digest_of_run(&text, "grep -rn use .", 0, 8000);
        assert_shows(&shown, &["dist/a.min.js:1:use(a);", "src/b.js:1:", "src/b.js:100:"]);
    }
}

#[test]
fn a_report_on_a_file_is_shown_after_hits_in_it() {
    let hits = |from| times(900, |n| format!("src/a.c:{}:  use({});", from + n, word(n)));
    let text = hits(1) + "src/a.c:7: error: no such name\n" + &hits(1000);
    assert_shows(&digest(text, 8000), &["src/a.c:7: error: no such name"]);
}

#[test]
fn a_diff_is_still_a_diff_when_a_longer_test_run_follows_it() {
    let diff: String = (0..6).map(|n| file(&format!("src/{}.c", word(n)), edits(n, 12))).collect();
    let run = times(3000, |n| {
        format!("t/a.py::test_{} {}", word(n), if n == 1500 { "FAILED [ 50%]" } else { "PASSED [ 50%]" })
    });
    assert_shows(&digest(diff + &run, 16_000), &["6 files changed", &format!("test_{} FAILED", word(1500))]);
}

#[test]
fn hits_come_before_their_context() {
    let group = |n: usize| {
        let context = |from: usize| times(4, |m| format!("a.py-{}-    all that stands around it", from + m));
        format!("{}a.py:{}:    needle({})\n{}--", context(n * 20), n * 20 + 4, word(n), context(n * 20 + 5))
    };
    assert_eq!(digest(times(100, group), 16_000).matches("needle(").count(), 100);
}

#[test]
fn a_real_change_is_shown_before_what_a_formatter_did() {
    let reformatted =
        |n| hunk(n, &format!("{0}('{0}', a)", word(n)), &format!("{0}(\n    \"{0}\",\n    a,\n)", word(n)));
    let real = [hunk(400, "LIMIT = 100", "LIMIT = 10000"), hunk(401, "if a < b:", "if a <= b:")];
    let text = file("src/a.py", (0..400).map(reformatted).chain(real).chain((402..800).map(reformatted)));
    assert_shows(&digest(text, 4000), &["+LIMIT = 10000", "+if a <= b:"]);
}
