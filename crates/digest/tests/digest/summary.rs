//! What is said of failing tests and of records is true, and reads as a colleague's summary would.

use dsh_spill_digest::Options;

use crate::{assert_shows, digest, digest_of_run, digested, inputs, scattered, times, within, word};

#[test]
fn tests_that_only_log_have_not_failed() {
    let suite = |n| {
        format!(
            "PASS test/{0}.test.js\n  ● Console\n\n    console.log\n      loaded {0}\n\n      at log (src/{0}.js:3:9)\n",
            word(n)
        )
    };
    let shown = digest(times(600, suite) + "Tests:       600 passed, 600 total\n", 8192);
    assert!(!shown.contains("failing"), "{shown}");
}

#[test]
fn a_count_that_the_runner_disputes_is_dropped() {
    let shown = digest(inputs::pytest().replace("120 failed", "130 failed"), 8192);
    assert_shows(
        &shown,
        &["130 failed", "3 distinct causes", "KeyError: 'shelf'", "reported as failing include"],
    );
    assert!(!shown.contains("failing tests"), "{shown}");
}

#[test]
fn what_the_runner_lists_as_failed_comes_before_what_passing_tests_logged() {
    let logged = |n| {
        format!(
            "java.lang.IllegalStateException: no {}\n{}",
            word(n),
            times(40, |m| format!("\tat shop.{}.run(Shop.java:{m})", word(m)))
        )
    };
    let names = ["adds", "rounds", "taxes", "ships"]
        .map(|name| format!("  {name}(shop.CartTest): expected:<1> but was:<2>\n"));
    let text = format!(
        "{}Results :\n\nFailed tests: \n{}\nTests run: 90, Failures: 4, Errors: 0, Skipped: 0\n{}",
        times(15, logged),
        names.concat(),
        times(200, |n| format!("[INFO] {} SKIPPED", word(n)))
    );
    assert_shows(&digest(text, 3000), &names.each_ref().map(String::as_str));
}

#[test]
fn a_different_diff_is_a_different_cause() {
    let report = |n: usize| {
        let other = if n == 44 { "-   \"owner\": \"ops\",\n+   \"owner\": null,\n" } else { "" };
        format!(
            " FAIL  a.test.js > {0}\nError: Snapshot `{0} 1` mismatched\n\n@@ -1,3 +1,3 @@\n  {{\n-   \"unit\": \"KG\",\n+   \"unit\": \"kg\",\n{other}  }}\n\n ❯ a.test.js:{n}:5\n\n⎯⎯⎯⎯[{n}/90]⎯\n",
            word(n)
        )
    };
    let shown = digest(times(90, report) + "      Tests  90 failed (90)\n", 8192);
    assert_shows(
        &shown,
        &[
            "2 distinct causes found, for 90 failing tests",
            "\n+   \"owner\": null,\n",
            "the first 50 of the 90",
        ],
    );
    let (before_end, _) = shown.rsplit_once("[... line").unwrap();
    assert!(before_end.matches("mismatched\n").count() == 2 && !shown.contains("file changed"), "{shown}");
}

#[test]
fn a_cause_is_called_by_its_message_and_placed_in_the_users_source() {
    let report = |n| {
        let frames = times(30, |m| {
            format!("  File \"/v/site-packages/web/{}.py\", line 9, in f\n    assert f(x)", word(m))
        });
        format!(
            "{0}\nERROR: test_{n} (shop.T)\n{1}\nTraceback (most recent call last):\n  File \"shop.py\", line 7, in t\n    expect(url)\n{frames}web.urls.NoMatch: no such view\n",
            "=".repeat(70),
            "-".repeat(70)
        )
    };
    let shown = digest(times(9, report) + "FAILED (errors=9)\n", 8192);
    assert_shows(
        &shown,
        &["9 failing tests: web.urls.NoMatch: no such view; at shop.py:7;", "    expect(url)\n"],
    );
}

#[test]
fn junit_causes_are_read_from_the_text_where_the_message_says_nothing() {
    let case = |n: usize| {
        let cause = ["got a[0] of b[c[1]]", "no rate", "timed out"][n % 3];
        format!(
            "<testcase name=\"Test{n}\"><failure message=\"Failed\"><![CDATA[=== RUN   Test{n}\n    a_test.go:9: {cause}\n]]></failure></testcase>"
        )
    };
    let text = format!("<testsuite>\n{}</testsuite>\n", times(300, case));
    assert_shows(
        &digest(&text, 8192),
        &["3 distinct causes found, for 300 tests", "100 tests: got a[0] of b[c[1]];"],
    );
    assert_shows(&digest(&text[..20_000], 8192), &["+ test cases"]);
}

#[test]
fn a_place_or_a_frame_is_never_shown_without_its_message() {
    let step = |n: usize| match n % 50 {
        7 => format!("warning: unused variable\n  --> src/{}.rs:7:9\n", word(n)),
        30 => format!("src/{0}.c:{n}:3: warning: no use of {0}\n  int {0};\n      ^", word(n)),
        _ => format!("Compiling {} and all that it needs", word(n)),
    };
    let shown = digest(times(3000, step) + "error: could not link\n[exit code: 1]", 8192);
    assert_eq!(shown.matches("--> ").count(), shown.matches("unused variable\n  --> ").count(), "{shown}");
    assert_shows(&shown, &["120+ lines with a warning"]);
    assert_eq!(shown.matches("  int ").count(), shown.matches("no use of").count(), "{shown}");
    assert!(shown.matches("warning: ").count() <= 6, "{shown}");
}

#[test]
fn a_long_page_has_its_best_evidence_where_pruning_spares_it() {
    let step = |n: usize| match n {
        3700 => "src/cart.c:9:1: error: the planted cause".into(),
        _ if n.is_multiple_of(9) => format!("{} could not be found{}", word(n), " again".repeat(n % 40)),
        _ => format!("Fetching {}", word(n)),
    };
    let shown = digest(times(4000, step) + "[exit code: 1]", 16_000);
    assert!(shown.len() > 8192);
    assert_shows(&shown[..4096], &["[... at 3701: src/cart.c:9:1: error: the planted cause ...]"]);
}

#[test]
fn the_largest_record_and_the_rare_kind_are_shown_after_a_success() {
    let text_of = |wanted| inputs::all().into_iter().find(|(name, ..)| *name == wanted).unwrap().2;
    assert_shows(
        &digest_of_run(&text_of("leaks"), "valgrind ./shop", 0, 8192),
        &["1,048,576 bytes", "(shop.c:170)"],
    );
    let plan = digest_of_run(&text_of("plan"), "terraform plan", 0, 8192);
    assert_eq!(plan.matches("will be destroyed\n").count(), 2, "{plan}");
    assert_shows(&plan, &["198+ records: will be updated in-place"]);
}

#[test]
fn a_rare_mark_is_as_odd_as_a_rare_number() {
    let branches = times(700, |n| format!("{} topic/{n}-cart", if n == 351 { '*' } else { ' ' }));
    assert_shows(&digest(branches, 4000), &["\n* topic/351-cart\n"]);
    let stat = times(700, |n| format!(" gen/case_{n}.json | 3 {}", if n == 444 { "---" } else { "+++" }));
    assert_shows(&digest(stat, 4000), &["case_444.json | 3 ---\n"]);
}

#[test]
fn the_first_line_of_a_value_that_is_no_number_is_shown() {
    for (value, from, to) in [("inf", 900, 3000), ("inf", 900, 960), ("nan", 2000, 3000), ("-inf", 100, 3000)]
    {
        let loss = |n: usize| if (from..to).contains(&n) { value.into() } else { format!("0.{}", 9000 - n) };
        let shown = digest(times(3000, |n| format!("step {n} loss={} lr=0.001", loss(n))), 2000);
        assert_shows(&shown, &[&format!("\nstep {from} loss={value} ")]);
    }
}

#[test]
fn an_outline_gives_a_line_as_it_was_printed() {
    let source = times(100, |n| format!("def {}(a):\n{}", word(n), "    a = a + 1\n".repeat(23)));
    let numbered: String = source.lines().zip(2000..).map(|(line, n)| format!("{n:6}\t{line}\n")).collect();
    assert_shows(&digest(numbered, 16_000), &[&format!("[... 1751  3750 def {}(a): ...]", word(70))]);
}

#[test]
fn a_manual_is_outlined_by_its_options_too() {
    let text =
        "              It is what the program does when it is asked to, and not before that.\n".repeat(9);
    let options = times(120, |n| format!("       --{} <count>\n{text}", word(n)));
    let shown = digest(format!("NAME\n       shop\n\nOPTIONS\n{options}FILES\n{text}BUGS\n{text}"), 16_000);
    assert_shows(&shown, &[&format!("--{} <count>", word(100)), "FILES"]);
}

#[test]
fn the_parts_of_a_worth_add_up_to_it() {
    let (.., text) = inputs::all().swap_remove(0);
    let explained = crate::digested(text.as_bytes(), crate::within(8192), usize::MAX).explain(8192);
    let thousandths = |number: &str| number.replace('.', "").parse::<i64>().unwrap();
    let worths: Vec<_> =
        explained.lines().filter_map(|line| line.split_once("<- worth ")?.1.split_once(": ")).collect();
    assert!(worths.len() > 10 && explained.starts_with("Form: log, because its command failed."));
    for (worth, parts) in worths {
        assert_eq!(
            thousandths(worth),
            parts.split(", ").map(|part| thousandths(part.rsplit(' ').next().unwrap())).sum::<i64>()
        );
    }
}

#[test]
fn where_few_tests_failed_each_is_shown_though_their_causes_are_alike() {
    let test = |n: usize| match n % 500 {
        250 => {
            format!("not ok {n} - {0}\n  error: 'expected {n} to be 0'\n  location: '{0}.js:{n}:1'", word(n))
        }
        _ => format!("ok {n} - {}", word(n)),
    };
    let shown = digest(times(2000, test) + "# fail 4\n", 8192);
    assert_shows(&shown, &["expected 250 to", "expected 750 to", "expected 1250 to", "expected 1750 to"]);
}

#[test]
fn a_short_file_between_two_runs_is_shown_whole() {
    let (run, settings) =
        (times(900, |n| format!("case {n} ... ok")), times(30, |n| format!("[{}]\ntimeout = 30", word(n))));
    assert_shows(&digest(format!("{run}{settings}{run}"), 8192), &[&settings]);
}

#[test]
fn a_line_in_capitals_or_with_a_dash_inside_a_paragraph_is_no_heading() {
    let paragraph = |n| {
        format!(
            "  It is the case that the {} will do as it is told, unless it has been given\n  -x or any one of the other flags that stop it.\nTHERE IS NO WARRANTY OF ANY KIND\n",
            word(n)
        )
    };
    let shown = digest(times(300, |n| format!("  {n}. About The {}.\n\n{}", word(n), paragraph(n))), 16_000);
    let notes: String = shown.lines().filter(|line| line.starts_with("[... ")).collect();
    assert!(notes.contains("250. About") && !notes.contains("WARRANTY") && !notes.contains("-x"), "{notes}");
}

#[test]
fn a_line_like_no_other_is_shown_beside_the_errors_that_followed_it() {
    let line = |n: usize| match n {
        900 => "10:00:07 INFO settings reloaded, with a pool of 2".into(),
        1000.. if n.is_multiple_of(50) => format!("10:00:07 ERROR request {n} timed out"),
        _ => format!("10:00:07 INFO served {n}"),
    };
    assert_shows(&digest_of_run(&times(5000, line), "tail app.log", 0, 8192), &["settings reloaded"]);
}

#[test]
fn the_listing_of_an_archive_is_a_tree() {
    let entry = |n: usize| {
        format!("-rw-r--r-- ann/ann {:9} 2026-01-05 10:00 shop/{}/{}.js", n * 7, word(n / 100), word(n))
    };
    assert_shows(&digest(times(3000, entry), 8192), &["3000 entries", &format!("{}/ 100", word(17))]);
}

#[test]
fn an_outage_in_json_lines_is_shown_from_its_start_with_what_came_before_it() {
    let record = |n: usize| {
        let (level, message) = match n {
            900 => ("info", "settings reloaded"),
            914..1200 if n % 3 == 2 => ("error", "pool exhausted"),
            _ => ("info", "request done"),
        };
        format!(
            r#"{{"at": {n}, "level": "{level}", "msg": "{message}", "path": "/{}"}}"#,
            word(scattered(n, 16))
        )
    };
    let shown = digest_of_run(&times(2500, record), "tail -n 2500 app.jsonl", 0, 8192);
    assert_shows(&shown, &[&record(900), &record(914)]);
    assert!(shown.matches("pool exhausted").count() <= 24, "{shown}");
}

#[test]
fn a_few_errors_of_one_kind_are_each_shown_where_they_name_different_things() {
    let error = |operator: &str| {
        format!("/usr/include/a.h:7:2: error: no match for ‘operator{operator}’\n")
            + &times(90, |n| format!("/usr/include/b.h:{n}:1: note: candidate: ‘{}’", word(n)))
    };
    assert_shows(&digest(["<", "<", "==", "<"].map(error).concat(), 8192), &["‘operator<’", "‘operator==’"]);
}

#[test]
fn a_log_in_which_nothing_failed_or_repeats_gets_the_room_of_a_text_that_is_read() {
    let text = times(1100, |n| {
        format!(r#"{{"type":"match","path":"{}.py","text":"raise ValueError: {0}"}}"#, word(n))
    });
    let digested = digested(text.as_bytes(), Options { auto: true, ..within(50_000) }, usize::MAX);
    assert_eq!((digested.form(), digested.wanted_room()), ("log", 50_000));
}

#[test]
fn trouble_in_a_run_that_did_not_fail_is_shown_with_what_led_to_it() {
    let exchange = |n| {
        let status = if n == 410 || n == 702 { "404 Not Found" } else { "200 OK" };
        format!(
            "> GET /{n}.json\n> Host: a\n> Accept: all\n>\n* sent\n< HTTP/1.1 {status}\n< Server: a\n<\n* closed"
        )
    };
    assert_shows(
        &digest_of_run(&times(1000, exchange), "fetch", 0, 8192),
        &["GET /410.json", "GET /702.json"],
    );
}

#[test]
fn a_warning_that_comes_again_and_again_is_counted_whatever_stands_between() {
    for line in ["Deprecated: null is no string\n", "a.py:docstring of b:1: WARNING: no target"] {
        let text =
            times(1500, |n| format!("{line}{}", if line.ends_with('\n') { String::new() } else { word(n) }));
        assert_shows(&digest_of_run(&text, "build", 0, 8192), &["1500+ lines with a warning"]);
    }
}

#[test]
fn each_finding_of_a_rare_kind_is_shown() {
    let finding = |n| {
        format!("{}.md:{n} error MD0{}/rule It is wrong", word(n / 9), if n % 400 == 99 { 38 } else { 13 })
    };
    let shown = digest(times(1200, finding), 8192);
    assert_shows(&shown, &["3 MD038", &finding(99), &finding(499), &finding(899)]);
}

#[test]
fn a_few_errors_among_warnings_are_all_shown_and_no_finding_is_left_without_its_file() {
    let finding = |n: usize| match n % 100 {
        57 => format!("  {n}:1  error    Expected '==='  eqeqeq"),
        _ => format!("  {n}:1  warning  Unexpected var  no-var"),
    };
    let file = |nth: usize| format!("/app/{}.js\n{}", word(nth), times(100, |n| finding(nth * 100 + n)));
    let shown = digest(times(9, file) + "/app/last.js\n" + &times(50, finding), 8192);
    (0..9)
        .for_each(|nth| assert_shows(&shown, &[&format!("/app/{}.js", word(nth)), &finding(nth * 100 + 57)]));
    assert_shows(&shown, &["/app/last.js\n"]);
}

#[test]
fn a_function_that_is_assigned_to_a_member_is_in_the_outline() {
    let method = |n| format!("res.{0} = function (a) {{\n  return a.{0};\n}};\n", word(n));
    assert_shows(
        &digest_of_run(&times(300, method), "cat res.js", 0, 8192),
        &[&format!("res.{} ", word(250))],
    );
}
