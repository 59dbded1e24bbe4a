//! Listings of paths and of packages.

use crate::{assert_shows, digest, times, word};

fn path(n: usize) -> String {
    format!("{}/{}/{}.js", word(n / 900), word(n / 100), word(n))
}

#[test]
fn counts_stay_exact_when_the_deepest_names_are_forgotten() {
    assert_shows(&digest(times(45_000, path), 4000), &["45000 entries", "ba/ 900, "]);
}

#[test]
fn a_tree_of_packages_names_each_once_with_its_version() {
    let branch = |n| {
        let odd = if n == 150 { "│ ├── UNMET DEPENDENCY left-pad@^1.3.0\n" } else { "" };
        format!("├─┬ {}@2.{n}.0\n{odd}│ ├── ms@2.1.3 deduped\n│ └── @types/{}@1.0.0", word(n), word(n % 9))
    };
    let shown = digest(format!("app@1.0.0 /app\n{}", times(300, branch)), 12_000);
    let notes: String = shown.lines().filter(|row| row.starts_with("[... ")).collect();
    (0..300).for_each(|n| assert_shows(&notes, &[&format!(" {}@2.{n}.0", word(n))]));
    assert_shows(&shown, &["310 distinct packages", "UNMET DEPENDENCY left-pad@^1.3.0"]);
    assert!(
        notes.matches("ms@2.1.3").count() == 1 && !notes.contains("director") && !notes.contains("left-pad")
    );
}

#[test]
fn names_with_slashes_are_not_called_directories() {
    let branch = |n| format!("{} feature/{}", if n == 456 { '*' } else { ' ' }, word(n));
    let shown = digest(times(900, branch), 2000);
    assert_shows(&shown, &["900 names", &branch(456)]);
    assert!(!shown.contains("director"), "{shown}");
}

#[test]
fn a_rare_status_is_shown_and_each_is_counted() {
    let status = |n| format!("{} {}", if n == 444 { " D" } else { " M" }, path(n));
    assert_shows(&digest(times(2000, status), 2000), &[&status(444), r#"1999 " M", 1 " D""#]);
}

#[test]
fn quoted_paths_are_shown_as_names() {
    let quoted = |n| if n % 3 == 0 { format!(r#""\346\226\207\346\241\243/{n}.md""#) } else { path(n) };
    assert_shows(&digest(times(3000, quoted), 2000), &["3000 entries", "文档/ 1000"]);
}

#[test]
fn what_follows_a_listing_is_not_counted_in_it() {
    let after = "Ran 3 tests in 0.1s, and one of them did not pass\nFAILED\n";
    let sections =
        times(30, |dir| format!("\n./{}:\n{}", word(dir), times(100, |n| word(n) + ".js").trim_end()));
    for text in [times(3000, path), sections] {
        assert_shows(&digest(text + after, 2000), &["3000 entries", after]);
    }
}

#[test]
fn a_tree_of_features_names_each_package() {
    let branch = |n| {
        format!("├── {0} feature \"default\"\n│   ├── {0} feature \"std\"\n│   └── {0} v1.{n}.0", word(n))
    };
    assert_shows(
        &digest(times(400, branch), 16_000),
        &["400+ distinct packages", &format!("{} v1.222.0", word(222))],
    );
}

#[test]
fn whole_paths_on_branches_keep_their_order() {
    let entry = |n| format!("├ lib/{}.js ─── {}b\n│  └ src/main.js", word(n), 9000 - n);
    let shown = digest(times(2000, entry), 8192);
    assert!(shown.starts_with(&times(6, entry)) && !shown.contains("director"), "{shown}");
}
