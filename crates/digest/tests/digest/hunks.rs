//! Which hunks of a diff are shown, and which hits of a search.

use crate::inputs::patch;
use crate::{assert_shows, digest, page, run, scattered, times, word};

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

#[test]
fn hunks_between_the_ends_are_whole_and_under_their_files_name() {
    let text = review();
    for room in [9000, 16_000, 50_000] {
        let shown = digest(&text, room);
        let middle = &shown[shown.find("\n[... line").unwrap()..shown.rfind("\n[... line").unwrap()];
        let (mut name, mut hunks) = ("", 0);
        for row in middle.lines() {
            name = if row.starts_with("+++ ") { row } else { name };
            if row.starts_with("@@ ") && name.contains("src/") {
                let of_file = &text[text.find(name).unwrap()..];
                let (_, body) = of_file.split_once(row).unwrap();
                assert_shows(&shown, &[&format!("{row}{}", &body[..body.find(" after(").unwrap()])]);
                hunks += 1;
            }
        }
        assert!(hunks > 10 && shown.len() > room * 9 / 10, "{shown}");
    }
}

#[test]
fn the_room_goes_to_the_source_that_changed_most() {
    let shown = digest(review(), 16_000);
    let bytes_of =
        |path: &str| shown.split("+++ b/").find(|part| part.starts_with(path)).map_or(0, |part| part.len());
    assert!(
        bytes_of("src/main.rs") > 2 * bytes_of("src/other.rs") && bytes_of("src/other.rs") > 0,
        "{shown}"
    );
    assert!(bytes_of("Cargo.lock") == 0 && !shown.contains("+import "), "{shown}");
    assert_shows(&shown, &["\n+if a <= limit {\n", "[... Cargo.lock +"]);
}

#[test]
fn what_follows_a_diff_is_shown_as_the_start_of_another_output() {
    let row = |n| format!("{} {}", word(scattered(n, 9000)), word(scattered(n + 9000, 4000)));
    let text = patch("src/a.c", 1500) + &times(9000, row);
    assert_shows(&page(text, run("git diff; cat list", 0), None), &[&times(20, row)]);
}

#[test]
fn the_best_hunks_outlast_any_amount_after_them_or_before_them() {
    let bulk: String = (0..120).map(|n| file(&format!("vendor/{n}.c"), edits(n + 9, 200))).collect();
    let shown =
        digest(format!("{bulk}{}{bulk}", file("src/fix.c", [hunk(7, "a = b;", "a = the_fix;")])), 9000);
    assert_shows(
        &shown,
        &["[... in all, 241 files +", "+++ b/src/fix.c\n@@ -7,3 +7,3 @@\n", "\n+a = the_fix;\n"],
    );
}

#[test]
fn a_hunk_that_is_longer_than_the_page_is_shown_from_where_its_imports_end() {
    let source = times(90, |n| format!("+import {}", word(n)))
        + &times(900, |n| format!("+\n+def {0}(a):\n+    return a.{0}", word(n + 99)));
    let shown = digest(file("new.py", [format!("@@ -0,0 +1,2790 @@\n{source}")]), 9000);
    assert_shows(&shown, &["+++ b/new.py\n@@ -0,0 +1,2790 @@\n", &format!("\n+def {}(a):\n", word(130))]);
    assert!(shown.matches("+import ").count() < 80, "{shown}");
}

#[test]
fn a_file_whose_diff_is_cut_off_is_named_and_not_counted() {
    let text = patch("a.c", 300) + &patch("b.c", 300) + &patch("c.c", 300);
    let shown = digest(&text[..text.rfind("+error").unwrap()], 4000);
    assert_shows(&shown, &["[... b.c +600 -300, from line 1805 ...]", "c.c"]);
    assert!(!shown.contains("c.c +") && !shown.contains("in all"), "{shown}");
}

#[test]
fn a_minified_hit_leaves_room_for_the_hits_after_it() {
    let hits = |name| times(400, |n| format!("src/{name}.js:{}:  use({});", n + 1, word(n)));
    for (before, repeats) in [(0, 3000), (5, 3000), (5, 90_000)] {
        let first = times(before, |n| format!("src/a.js:{}:  use(it);", n + 1));
        let text =
            format!("{first}dist/a.min.js:1:{}\n{}{}", "use(a);".repeat(repeats), hits("b"), hits("c"));
        let shown = page(&text, run("grep -rn use .", 0), Some(8000));
        assert_shows(&shown, &["dist/a.min.js:1:use(a);", "src/b.js:1:", "src/b.js:20:"]);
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
    assert_shows(&digest(diff + &run, 16_000), &["in all, 6 files", &format!("test_{} FAILED", word(1500))]);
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

#[test]
fn what_only_one_side_has_is_named_and_so_is_the_end_of_what_came_before_the_diff() {
    let files =
        |from: usize| (from..from + 9).map(|n| file(&format!("src/{n}.c"), edits(n, 20))).collect::<String>();
    let status = times(300, |n| format!("\tmodified: src/{}.c", word(n))) + "\tnew/quince.c\n";
    let shown =
        page(status + &files(0) + "Only in a/src: raw.c\n" + &files(9), run("make review", 0), Some(12_000));
    assert_shows(&shown, &["\tnew/quince.c\n", "Only in a/src: raw.c\n"]);
}
