//! The lines that a question asks for.

use dsh_spill_digest::Hints;
use serde_json::{Value, json};

use crate::{assert_shows, at_defaults, inputs, page, run, scattered, times, word};

#[track_caller]
fn asked(text: &str, question: &str) -> String {
    page(text, Hints { question: Some(question.into()), ..Hints::default() }, None)
}

/// `planted` stands in the middle of a long text of prose.
fn amid_prose(planted: &str) -> String {
    let line = |n| times(9 + n % 7, |m| word(scattered(n * 16 + m, 4000))).replace('\n', " ");
    let prose = times(1000, |n| line(n) + if n % 5 == 0 { "\n" } else { "" });
    format!("{prose}\n{planted}\n\n{prose}")
}

#[test]
fn a_match_after_a_diff_does_not_come_with_its_last_hunk() {
    let context = times(200, |n| format!(" {}", word(n)));
    for words in [3, 3000] {
        let diff =
            format!("--- a/z.js\n+++ b/z.js\n@@ -1,201 +1,201 @@\n{context}-a\n+{}\n", "b ".repeat(words));
        let text = amid_prose(&(diff + &amid_prose("the quince is ripe")));
        let hints = Hints { question: Some("Find the quince".into()), ..Hints::default() };
        let shown = page(text, hints, Some(1200));
        assert!(shown.contains("the quince is ripe") && !shown.contains("@@ -1,201"), "{shown}");
    }
}

#[test]
fn a_long_word_matches_with_another_ending_in_any_language() {
    for (line, question) in [
        ("Das Zeitintervall ist leer", "Was gilt bei Zeitintervallen?"),
        ("обнаружен цикл триггера", "Что с триггерами?"),
    ] {
        assert_shows(&asked(&amid_prose(line), question), &[line]);
    }
}

#[test]
fn a_line_between_two_matches_is_shown() {
    // With so many matches, the last have no surroundings.
    let entry = |n| {
        let words = times(7, |m| word(scattered(n * 16 + m, 4000))).replace('\n', " ");
        words + if let (10..30, 50 | 52) = (n / 100, n % 100) { "quince" } else { "" }
    };
    let shown = asked(&times(4000, entry), "Find the quince");
    for first in (1050..3000).step_by(100) {
        assert_shows(&shown, &[&times(3, |n| entry(first + n))]);
    }
}

#[test]
fn a_match_comes_with_its_heading() {
    let release = |n| {
        format!(
            "## 1.{n}.0\n\n### Added\n\n{}",
            times(9, |m| if (n, m) == (300, 5) {
                "- Add `--quince` for jam.".into()
            } else {
                format!("- Add `--{}` for jam.", word(n * 9 + m))
            })
        )
    };
    let text = times(600, release);
    assert!(!at_defaults(&text).contains("quince"));
    let shown = asked(&text, "Find which release added --quince");
    assert!(regex::Regex::new(r"\n## 1\.300\.0\n(?:[^#]|###)*--quince").unwrap().is_match(&shown), "{shown}");
}

#[test]
fn a_word_matches_across_case_endings_and_styles_of_name() {
    for (question, line) in [
        ("Which postgres is it", "installed postgresql-15"),
        ("Look for deprecations", "This is deprecated now."),
        ("Check the retry limits", "RETRY_LIMIT is 7 here."),
        ("Where is max_retries set", "It takes maxRetries: 7."),
        ("Where is maxRetries set", "It takes --max-retries 7."),
        ("Which dependencies are pinned", "One dependency is pinning it."),
        ("Найти порт", "ПОРТ равен 7."),
        ("查看数据库的超时设置", "连接的超时时间是七秒。"),
        ("タイムアウトの設定を確認する", "接続タイムアウトは七秒です。"),
        ("When was 5.4.2 published", "We made 5.4.2 in May."),
    ] {
        assert_shows(&asked(&amid_prose(line), question), &[line]);
    }
    assert!(
        !asked(&amid_prose("An important report of 15.4.21."), "Find the port in 5.4.2")
            .contains("important")
    );
}

#[test]
fn a_short_function_is_shown_whole_and_a_row_under_its_header() {
    let function =
        "def open_store(path):\n    if not path:\n        return None\n    return Store(path, quince=True)\n";
    let source = inputs::source();
    assert_shows(&asked(&format!("{source}\n{function}\n{source}"), "See how quince is passed"), &[function]);
    let table = format!(
        "id,name,size\n{}",
        times(900, |n| format!("{n},{},7", if n == 450 { "quince".into() } else { word(n) }))
    );
    assert_shows(
        &asked(&amid_prose(&table), "Get the size of quince"),
        &["\nid,name,size\n", "\n450,quince,7\n"],
    );
}

#[test]
fn a_match_in_json_comes_with_its_record_under_its_keys() {
    let host = |n| json!({ "alias": if n == 2000 { "quince".into() } else { word(n) }, "more": { "a": word(n), "b": [n] }, "port": 7000 + n });
    let hosts: Value = (0..4000).map(host).collect();
    let value = json!({ "a": (0..9000).map(word).collect::<Value>(), "staging": { "hosts": hosts } });
    for text in [value.to_string(), format!("{value:#}")] {
        let shown = asked(&text, "Which port does quince use").replace("\": ", "\":");
        assert_shows(&shown, &["\"alias\":\"quince\"", "\"port\":9000", "\"staging\":{", "\"hosts\":["]);
    }
}

#[test]
fn a_search_shows_its_match_deep_in_a_long_line() {
    let filler = times(30_000, |n| format!("var {}=f(a,b);", word(n))).replace('\n', "");
    let hits = times(900, |n| format!("src/{}.js:{n}:  use(retryLimit);", word(n)));
    let text = format!("{hits}dist/a.min.js:1:{filler}retryLimit=41;{filler}\n{hits}");
    assert_shows(
        &page(text, run(r"grep -rn '\bretryLimit' .", 0), None),
        &["dist/a.min.js:1:var", "retryLimit=41;"],
    );
}

#[test]
fn many_matches_are_spread_over_the_words_and_the_rest_are_counted() {
    let line = |n: usize| {
        format!(
            "{} has {} and all that goes with it",
            word(n),
            if n == 30_050 {
                "medlar"
            } else if n.is_multiple_of(100) {
                "quince"
            } else {
                "none"
            }
        )
    };
    let shown = asked(&times(60_000, line), "Find quince and medlar");
    assert_shows(&shown, &[&line(30_050), "+ lines have \"quince\""]);
}

#[test]
fn a_vague_or_wrong_question_never_hides_a_failure() {
    let build = inputs::named("build");
    let plain = at_defaults(&build);
    for question in ["Check the output", ".* (?:[ \\", "", &"zo ".repeat(5000)] {
        assert!(asked(&build, question).len() <= 8192 + 8000);
    }
    assert_eq!(asked(&build, "Run it and check the output"), plain);
    let shown = asked(&build, &format!("Why is {} unused, and {}", word(1462), word(2042)));
    assert_shows(
        &shown,
        &[
            "expected: 2200\n",
            "expected: 2600\n",
            "make: *** [check] Error 2",
            &format!("Compiling {}", word(1462)),
        ],
    );
    assert!(!shown.contains("Why is"));
}

#[test]
fn words_past_the_limits_are_ignored() {
    let text = amid_prose("The quince is here.");
    for before in ["x1 ".repeat(64), "é".repeat(1000) + " "] {
        assert!(!asked(&text, &format!("{before}quince")).contains("quince"));
    }
    assert_shows(&asked(&text, &format!("{}quince", "x1 ".repeat(63))), &["quince"]);
}

#[test]
fn one_character_between_particles_is_a_word() {
    let line = |n: usize| {
        format!(
            "-{} {}",
            word(n),
            if n == 2000 {
                "空のファイルである。"
            } else {
                "ファイルを検索するオプション。"
            }
        )
    };
    assert_shows(&asked(&times(4000, line), "空のファイルを検索するオプションを調べる"), &[&line(2000)]);
}

#[test]
fn a_heading_that_is_asked_for_comes_with_its_section() {
    let body = |n: usize| {
        times(60, |m| {
            format!("    The {} is near the {} and far from the {}.", word(n), word(m), word(n * 60 + m))
        })
    };
    let section = |n: usize| {
        format!("{}\n{}", if n == 40 { "QUINCES".into() } else { word(n).to_uppercase() }, body(n))
    };
    assert_shows(&asked(&times(80, section), "Read about quinces"), &[body(40).trim_end()]);
}

#[test]
fn a_word_is_counted_as_grep_would() {
    let text = times(9000, |n| {
        format!("{} {}", word(n), ["quince", "quinces", "aquince"].get(n % 300).unwrap_or(&"of no use"))
    });
    assert_shows(&asked(&text, "Find quince"), &["[... 90 lines have \"quince\", the first at line 1 ...]"]);
}

#[test]
fn a_function_that_is_asked_for_has_its_body_below_a_long_signature() {
    let body = |n: usize| times(60, |m| format!("        {} = {}({})", word(m), word(n), word(n * 60 + m)));
    let name = |n| if n == 40 { "peel_quinces".into() } else { word(n) };
    let text = times(80, |n| format!("    def {}(\n        self,\n        a,\n    ):\n{}", name(n), body(n)));
    assert_shows(&asked(&text, "Understand how quinces are peeled"), &[body(40).trim_end()]);
}

#[test]
fn a_match_in_a_graph_of_commits_comes_with_its_commit() {
    let id = |n: usize| format!("* commit {n:07x}a1b2\n");
    let subject = |n| if n == 400 { "quince".into() } else { word(n) };
    let commit = |n| {
        format!(
            "{}| Author: A\n| Date: today\n|\n|     Add {}\n{}|",
            id(n),
            subject(n),
            times(9, |m| format!("|  {} | 2 +-", word(n * 9 + m)))
        )
    };
    assert_shows(&asked(&times(800, commit), "Find the commit that added quince"), &[&id(400), "Add quince"]);
}

#[test]
fn a_top_heading_stands_under_no_earlier_one() {
    let rule = |n| {
        format!(
            "# {}\n\n## What it does\nIt checks {}.\n",
            word(n),
            if n == 2500 { "quinces".into() } else { word(n + 9) }
        )
    };
    assert_shows(
        &asked(&times(4000, rule), "Find quinces"),
        &[&format!("\n# {}\n", word(2500)), "It checks quinces."],
    );
}
