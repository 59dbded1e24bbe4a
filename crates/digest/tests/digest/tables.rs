//! Tables, and rows that end in CR.

use crate::{assert_shows, digest, digest_of_run, digested, scattered, times, within, word};

fn form(text: &str) -> &'static str {
    digested(text.as_bytes(), within(2000), usize::MAX).form()
}

#[test]
fn an_outlier_is_found_however_dates_and_numbers_are_written() {
    type Spelling = fn(usize) -> String;
    let spellings: [(char, Spelling); 5] = [
        (',', |n| format!("{n}.5")),
        (';', |n| format!("{n},5")),
        (',', |n| format!("\"{n},5\"")),
        (',', |n| format!("{:.1}E+0{}", n as f64 / 10f64.powi(n.ilog10() as i32), n.ilog10())),
        ('\t', |n| if n > 999 { format!("{},{:03},576", n / 1000, n % 1000) } else { format!("{n},576") }),
    ];
    for (mark, spell) in spellings {
        let amount = |n| spell(if n == 2345 { 91_000 } else { 20 + scattered(n, 60) });
        let row = |n| format!("{:02}/01/2026{mark}{}{mark}{}", 1 + n % 28, word(n), amount(n));
        let shown = digest(format!("day{mark}shop{mark}amount\n{}", times(4000, row)), 2000);
        assert_shows(&shown, &["4000 rows below the header", &row(2345)]);
    }
}

#[test]
fn several_results_are_several_tables() {
    let results = [
        (vec!["id", "name", "total"], 500),
        (vec!["kind", "orders", "share"], 1),
        (vec!["id", "city", "zip", "size"], 250),
    ];
    // What stands before, between and after the fields, and what a ruling is drawn with.
    for (left, between, right, dash) in
        [("│ ", " │ ", " │", "─"), ("| ", " | ", " |", "-"), (" ", " | ", "", "-"), ("", "   ", "", "-")]
    {
        let row = |fields: Vec<String>| format!("{left}{}{right}", fields.join(between));
        let result = |(names, count): &(Vec<&str>, usize)| {
            let value = |n, column| if column == 1 { word(n) } else { (100 + scattered(n, 99)).to_string() };
            let rows = times(*count, |n| row((0..names.len()).map(|column| value(n, column)).collect()));
            format!("{}\n{}\n{rows}", row(names.iter().map(|&name| name.into()).collect()), dash.repeat(30))
        };
        let shown = digest(results.iter().map(result).collect::<String>(), 4000);
        assert_shows(
            &shown,
            &[
                "500 rows below the header at line 1 ",
                "1 row below the header at line 503 ",
                "250 rows below the header at line 506 ",
            ],
        );
        results.iter().for_each(|(names, _)| assert_shows(&shown, &[&names.join(between)]));
    }
}

#[test]
fn each_aligned_table_is_watched_in_all_its_columns() {
    let pod = |n| format!("web-{n:<9} 1/1     {:12} 0", if n == 300 { "Evicted" } else { "Running" });
    let services = times(400, |n| format!("svc-{n:<9} ClusterIP   10.0.0.{n}"));
    let text =
        format!("NAME   READY   STATUS   RESTARTS\n{}\nNAME   TYPE   ADDRESS\n{services}", times(700, pod));
    assert_shows(&digest(text, 2000), &[&pod(300), "700 rows below", "400 rows below", "NAME   TYPE"]);
}

#[test]
fn aligned_lines_of_a_later_output_are_not_counted_as_rows() {
    let rows = times(900, |n| format!("{n:6}   {:12}   7", word(n)));
    let log = times(9, |n| format!("now checking the {} of all the rows", word(n)));
    let shown = digest(format!("id   name   size\n{rows}{log}took   3 s   in all\n"), 2000);
    assert_shows(&shown, &["[... 900 rows below the header"]);
}

#[test]
fn a_second_header_that_nothing_sets_apart_is_shown_and_is_not_called_a_row() {
    let rows = times(900, |n| format!("{n},{},7", word(n)));
    let shown = digest(format!("id,name,size\n{rows}key,city,zip\n{rows}"), 2000);
    assert_shows(&shown, &["1801 lines below the header", "key,city,zip"]);
}

#[test]
fn minified_source_is_no_table() {
    let line = |n| format!("var {}=f(a,b),c=g(d,{n});", word(n));
    for text in [
        times(2, |_| (0..3000).map(line).collect()),
        times(40, |_| (0..90).map(line).collect()),
        times(900, line),
    ] {
        assert_ne!(form(&text), "table");
    }
}

#[test]
fn a_row_with_a_rare_mark_is_shown() {
    let row =
        |n| format!("{}   {:12}   {:12}   default", if n == 456 { '*' } else { ' ' }, word(n), word(n + 7));
    assert_shows(&digest(times(900, row), 2000), &[&row(456)]);
}

#[test]
fn a_sorted_table_keeps_a_long_start_and_its_names_are_only_names() {
    let row = |n: usize| {
        let name =
            if n % 500 == 400 { "errors.py:9(ParseError)".into() } else { format!("a.py:{n}({})", word(n)) };
        format!("{:9}    0.001    {:.3}    {name}", 1 + scattered(n, 90), 9.0 / (n + 1) as f64)
    };
    let shown = digest(format!("   ncalls  tottime  cumtime    function\n{}", times(2000, row)), 8000);
    assert_shows(&shown, &[&times(110, row)]);
    assert!(!shown.contains("ParseError"), "{shown}");
}

#[test]
fn frames_of_progress_take_no_rows_with_them() {
    let row = |n| {
        if n % 900 == 450 {
            format!("error: no room for {}\r", word(n))
        } else {
            format!("copied {}\r", word(n))
        }
    };
    let rows = |from: usize| (from..from + 2700).map(row).collect::<String>();
    let frames: String = (0..2000).map(|n| format!("downloading {}% of 90 MB\r", n / 20)).collect();
    let shown = digest(format!("{}{frames}{}{}", rows(0), rows(2700), rows(5400)), 4000);
    (450..8100).step_by(900).for_each(|n| assert_shows(&shown, &[row(n).trim_end()]));
    assert_shows(&shown, &[" rows of line 1 omitted"]);
}

#[test]
fn rows_that_are_drawn_over_leave_a_marker_and_frames_do_not() {
    let lines = times(900, word);
    let shown = |piece: fn(usize) -> String| {
        digest(format!("{lines}{}done\n", (0..300).map(piece).collect::<String>()), 6000)
    };
    assert!(shown(|n| format!("copied {}\r", word(n))).ends_with("\n[... part of line omitted ...] done\n"));
    assert!(shown(|n| format!("copied {n}/300\r")).ends_with("\ndone\n"));
}

#[test]
fn a_rule_under_each_column_leaves_the_header_a_header() {
    let rows = times(900, |n| format!("{n:<4}  {:15}  {}", word(n % 5), 10 + scattered(n, 80)));
    let shown = digest(format!("id    customer         total\n----  ---------------  -----\n{rows}"), 2000);
    assert_shows(&shown, &["[... 900 rows below the header ...]"]);
}

fn package(n: usize) -> String {
    let name = if n == 333 { "g++".into() } else { format!("lib{}", word(n)) };
    let about = match n {
        300 => "C++ bindings".into(),
        350 => "is it there? ask this!".into(),
        _ => (0..3 + n % 5).map(|m| word(n + m)).collect::<Vec<_>>().join(" "),
    };
    format!("ii  {name:30} {:20} {about}", format!("1.{n}.0"))
}

#[test]
fn a_mark_in_free_text_or_in_a_name_is_no_oddity() {
    let shown = digest(times(700, package), 4000);
    assert_shows(&shown, &["700 rows"]);
    assert!([300, 333, 350].iter().all(|&n| !shown.contains(&package(n))), "{shown}");
}

#[test]
fn a_list_of_names_gives_those_of_its_hidden_rows_as_far_as_the_room_goes() {
    let text = times(700, package);
    let shown = digest(&text, 24_000);
    for n in (0..700).filter(|&n| n != 333 && !shown.contains(&package(n))) {
        assert_shows(&shown, &[&format!(" lib{} 1.{n}.0", word(n))]);
    }
    let shown = digest(&text, 14_000);
    assert_shows(&shown, &["by column 2:", &format!(" lib{},", word(400))]);
    assert!(!shown.contains("any later name"), "{shown}");

    assert_shows(&digest(&text, 6000), &[&format!(" lib{},", word(100)), "grep for any later name"]);
}

#[test]
fn only_a_list_of_distinct_names_is_given_the_room_for_reading() {
    let room = |text: String| digested(text.as_bytes(), within(50_000), usize::MAX).wanted_room();
    assert_eq!(room(times(700, package)), 50_000);
    assert_eq!(room(times(700, |n| package(n % 300))), 16_000);
    assert_eq!(room(times(700, |n| format!("{n:5}  {}", package(n)))), 16_000);
}

#[test]
fn places_under_paths_are_no_table_but_times_of_day_may_be() {
    let rows = |n| times(12, |m| format!("  {:2}:{:02}   {:12}   {m}", m + 1, n % 60, word(n)));
    let other = times(600, |n| format!("then {} was done", word(n))).replace('\n', &" and so on".repeat(40));
    assert_eq!(form(&times(90, rows)), "table");
    // With so much else, the text is no list of findings either.
    assert_ne!(form(&(times(900, |n| format!("src/{}.js\n{}", word(n), rows(n))) + &other)), "table");
}

#[test]
fn an_aligned_table_ends_before_a_sentence() {
    let rows = |count| times(count, |n| format!("{n:6}  {:8}  {:>8}  {}", n * 7, "ready", word(n)));
    let header = "Number      Size     State  Name";
    let text = format!(
        "{header}\n{}Nothing more to decode\n\n{header}\n{}\nSection 2 has other entries:\n{}",
        rows(900),
        rows(3),
        rows(500)
    );
    assert_shows(&digest(text, 8192), &["[... 900 rows below", "[... 3 rows below"]);
}

#[test]
fn every_failing_row_of_a_command_that_failed_is_shown() {
    let row =
        |n: usize| format!("{n:4}/900 {:16}  {:6}  0.01s", word(n), if n % 30 == 17 { "FAIL" } else { "OK" });
    let text = format!("Program found: YES\nTargets: 0\n\nninja: no work to do.\n{}", times(900, row));
    let shown = digest_of_run(&text, "meson test", 1, 12_000);
    (17..900).step_by(30).for_each(|n| assert_shows(&shown, &[&row(n)]));
    assert!(!shown.contains("below the header"), "{shown}");
}

#[test]
fn the_row_that_names_a_group_is_shown() {
    let row = |n: usize| {
        let region = if n.is_multiple_of(500) { ["east", "north", "south", "west"][n / 500] } else { "" };
        format!("{region:6} SKU{:04}     {}  {}.5", n % 500, 10 + n % 9, 40 + n % 20)
    };
    assert_shows(&digest(times(2000, row), 8192), &[&row(500), &row(1000), &row(1500)]);
}
