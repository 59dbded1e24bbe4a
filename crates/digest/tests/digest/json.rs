//! Lists of records, as APIs and lock files give them.

use serde_json::{Value, json};

use crate::{assert_shows, digest, digested, scattered, times, within, word};

fn hash(n: usize, words: usize) -> String {
    (0..words).map(|m| format!("{:08x}", scattered(n * 99 + m, 1 << 31))).collect()
}

fn sentence(n: usize) -> String {
    format!("Why does {} give an error here?", word(n))
}

/// None of its keys is one that the digest could know.
fn remark(n: usize) -> Value {
    let who = ["ann", "bo", "cy"][n % 3];
    let links: Vec<_> = (0..12).map(|m| format!("https://example.org/people/{who}/{}", word(m))).collect();
    json!({
        "address": format!("https://example.org/remarks/{n}"),
        "by": { "handle": who, "links": links },
        "context": format!("@@ -1,{n} +1 @@\n{}", "+\tif (failed) { throw new Error(a); }\n".repeat(n * 3)),
        "revision": hash(n, 5),
        "row": 100 + scattered(n, 800),
        "said": format!("{} {}", sentence(n), "It reads the cache before it has the lock. ".repeat(n % 9 * 4)),
        "settled": n.is_multiple_of(4),
    })
}

fn remarks() -> Value {
    (0..40).map(remark).collect()
}

#[test]
fn every_record_shows_what_was_written_and_its_short_fields_before_any_url() {
    let page = |from: usize| (from..from + 20).map(remark).collect::<Value>().to_string();
    for text in [
        remarks().to_string(),
        format!("{:#}", json!({ "data": { "repository": { "remarks": { "nodes": remarks() } } } })),
        times(40, |n| remark(n).to_string()),
        page(0) + &page(20),
    ] {
        let shown = digest(text, 12_000);
        (0..40).for_each(|n| assert_shows(&shown, &[&sentence(n)]));
        let row = shown.lines().find(|row| row.contains(&sentence(7))).unwrap();
        assert_shows(row, &["\"bo\"", &format!(" {} ", remark(7)["row"]), " false "]);
        assert!(!shown.contains("https://"), "{shown}");
    }
}

#[test]
fn a_record_shows_each_reply_in_its_thread() {
    let thread = |n| json!({ "file": format!("src/{}.c", word(n)), "replies": [remark(n), remark(n + 20)] });
    let shown = digest((0..20).map(thread).collect::<Value>().to_string(), 8000);
    (0..40).for_each(|n| assert_shows(&shown, &[&sentence(n)]));
}

#[test]
fn a_lock_file_gives_each_name_with_its_version_and_no_hash() {
    let package = |n| {
        let value = json!({ "integrity": format!("sha512-{}", hash(n, 11)), "version": format!("1.{n}.0") });
        (format!("node_modules/{}", word(n)), value)
    };
    let lock = json!({ "packages": (0..300).map(package).collect::<Value>(), "requires": true });
    for room in [14_000, 36_000] {
        let shown = digest(format!("{lock:#}"), room);
        for n in 0..300 {
            let after_name = shown.split_once(&format!("\"node_modules/{}\"", word(n))).unwrap().1;
            assert!(
                after_name
                    .split_once("node_modules")
                    .unwrap_or((after_name, ""))
                    .0
                    .contains(&format!("\"1.{n}.0\""))
            );
        }
        assert!(!shown.contains("sha512"), "{shown}");
    }
}

#[test]
fn a_failure_is_found_in_a_list_too_long_for_rows() {
    let job = |n| json!({ "name": word(n), "outcome": if n == 4321 { "failure" } else { "success" } });
    let shown = digest((0..9000).map(job).collect::<Value>().to_string(), 2000);
    assert_shows(&shown, &[&format!("\"{}\"", word(4321)), "\"failure\"", "of 9000 omitted"]);
}

#[test]
fn an_outlier_is_found_far_into_a_list_inside_a_late_record() {
    let step =
        |n, m| json!({ "ms": if (n, m) == (15, 200) { 91_000 } else { 20 + scattered(n * 300 + m, 60) } });
    let job = |n| json!({ "name": word(n), "steps": (0..300).map(|m| step(n, m)).collect::<Value>() });
    assert_shows(
        &digest((0..20).map(job).collect::<Value>().to_string(), 4000),
        &["91000", "of 300 omitted"],
    );
}

#[test]
fn the_end_is_always_in_the_outline() {
    let keys: String = (0..300).map(|n| format!("\"{}\":\"{}\",", word(n), sentence(n))).collect();
    let text = format!("{{{keys}\"last\":{{\"remarks\":{},\"page\":{{\"next\":\"c-42\"}}}}}}", remarks());
    for room in [500, 2000, 16_000] {
        assert_shows(&digest(&text, room), &["\"next\":\"c-42\""]);
    }
}

#[test]
fn records_that_are_cut_off_are_counted_as_a_lower_bound() {
    for whole in [remarks().to_string(), format!("{:#}", remarks())] {
        for length in (whole.len() / 2..whole.len() - 9).step_by(3989) {
            for after in ["", "\nrunning 3 tests\nerror: no rate\n"] {
                let text = format!("{}{after}", &whole[..length]);
                let shown = digest(&text, 8000);
                assert_eq!(shown, digested(text.as_bytes(), within(8000), 77).render(8000).text);
                let end = &text[text.len() - 9..];
                let end = end.trim_end_matches('\n').rsplit('\n').next().unwrap();
                assert_shows(&shown, &["the JSON breaks off", "+ omitted", &sentence(20), end]);
                assert!(
                    !shown.contains("\n]") && (after.is_empty() || shown.contains("running 3 tests")),
                    "{shown}"
                );
            }
        }
    }
}

#[test]
fn one_marker_at_its_end_stands_for_all_that_an_object_omits() {
    let link = |n, m| format!("https://example.org/{}/{}", word(n), hash(n + m, 12));
    let record =
        |n| json!({ "a": link(n, 0), "b": n, "c": link(n, 1), "d": word(n), "e": link(n, 2), "f": true });
    let shown = digest(json!([record(1), record(2)]).to_string(), 200);
    assert_shows(&shown, &[r#"{"b":1,"d":"de","f":true,[... 3 of 6 keys omitted ...]}"#]);
}

#[test]
fn a_value_that_is_shorter_than_a_marker_is_shown() {
    let part = |n| (word(n), json!({ "deep": { "on": [n] }, "notes": [sentence(n).repeat(9)] }));
    let text = (0..30).map(part).collect::<Value>().to_string();
    for room in (1000..9000).step_by(250) {
        let shown = digest(&text, room);
        assert!(!shown.contains("\"deep\":{[...") && !shown.contains("\"on\":[[..."), "{shown}");
    }
    assert_shows(&digest(&text, 4000), &["\"deep\":{\"on\":[7]}"]);
}

#[test]
fn the_inner_records_of_a_list_have_one_style() {
    let record = |n: usize| {
        let need = |m| json!({ "on": word(m), "kind": if (n % 13, m) == (6, 2) { "rare" } else { "usual" } });
        json!({ "name": word(n), "about": sentence(n), "needs": (0..5).map(need).collect::<Value>(), "by": remark(1)["by"] })
    };
    let text = (0..40).map(record).collect::<Value>().to_string();
    for room in (4000..30_000).step_by(1300) {
        let shown = digest(&text, room);
        let objects = (1..39).filter(|&n| shown.contains(&format!("\"name\":\"{}\"", word(n)))).count();
        assert!(objects == 0 || objects == 38, "{shown}");
    }
    assert_shows(&digest(&text, 6000), &[r#" and "needs"[2]."kind":"rare""#]);
}

#[test]
fn records_under_the_top_keys_are_rows_too() {
    let package =
        |n| (word(n), json!({ "integrity": hash(n, 11), "license": "MIT", "version": format!("1.{n}.0") }));
    let shown = digest(format!("{:#}", (0..300).map(package).collect::<Value>()), 12_000);
    (0..300).for_each(|n| assert_shows(&shown, &[&format!("\"1.{n}.0\"")]));
}
