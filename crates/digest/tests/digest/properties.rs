//! Properties of the digest as a whole. With `PROPTEST_CASES`, these are the fuzzer of its parsers.

use std::sync::LazyLock;

use std::sync::Arc;

use dsh_spill_digest::{Digest, Helper, Hints, Options, SharedBlock, Shown};
use proptest::prelude::*;

use crate::verifier::verify;
use crate::{digest, digested, inputs, scattered, seeded, times, within, word};

const PART_OMITTED: &str = " [... part of line omitted ...] ";

fn digest_in_blocks(text: &[u8], room: usize, block_bytes: usize) -> Shown {
    digested(text, within(room), block_bytes).render(room, None)
}

/// Runs of `atoms`, some of them long enough to pass each limit on a line.
fn runs_of(atoms: &'static [&'static [u8]]) -> impl Strategy<Value = Vec<u8>> {
    let times = prop_oneof![12 => 1..3usize, 3 => 1..300usize, 1 => 1..9000usize];
    let run = (prop::sample::select(atoms), times).prop_map(|(atom, times)| atom.repeat(times));
    prop::collection::vec(run, 0..30).prop_map(|runs| runs.concat())
}

const PLAIN: &[&[u8]] = &[
    b"\n",
    b"ok 1\n",
    b"error: no\n",
    b"  at a.js:1\n",
    b"1,2,3\n",
    b"x",
    b"word ",
    b"\xE4\xB8\xAD",
    b"FAILED ",
    b"}\n",
    b"[stderr]\n",
    b"[exit code: 1]\n",
    b"[... line 1 omitted ...]\n",
    b"diff --git a b\n--- a\n+++ b\n@@ -1 +1 @@\n",
    b"+a\n",
];

const ANYTHING: &[&[u8]] = &[
    b"\n",
    b"\r",
    b"\r\n",
    b"\x1b",
    b"\x1b[",
    b"\x1b[31m",
    b"\x1b]",
    b"\x1b[2K",
    b"38;5;",
    b"\x08",
    b"\0",
    b"\x01",
    b"\xFF",
    b"\xE4\xB8\xAD",
    b"\xE4",
    b"\xC2\x85",
    b"error: ",
    b"0 failed",
    b"exit code ",
    b"x",
    b" ",
    b"2026-01-05T10:00:07.1234567Z ",
    b"{",
    b"}",
    b"[",
    b"]",
    b"\"",
    b"\\",
    b":",
    b",",
    b"1",
    b"{\"a\":",
    b"\\u00",
    PART_OMITTED.as_bytes(),
];

fn json() -> impl Strategy<Value = String> {
    let string =
        prop::sample::select(&["a", "\\n", "error: x\\n", "\\ud83d", "中", "\\\"", "{\\\"k\\\":[1]}"][..]);
    let string = (string, prop_oneof![5 => 0..4usize, 1 => 0..3000usize])
        .prop_map(|(piece, times)| format!("\"{}\"", piece.repeat(times)));
    let value =
        prop_oneof![string, Just("null".into()), Just("-1.5e3".into())].prop_recursive(4, 12, 4, |inner| {
            prop_oneof![
                (inner.clone(), 0..25usize).prop_map(|(item, times)| format!(
                    "[{}]",
                    vec![item.as_str(); times.min(99_000 / item.len() + 1)].join(",\n")
                )),
                prop::collection::vec(inner, 0..4).prop_map(|values| {
                    format!(
                        "{{{}}}",
                        values.iter().map(|value| format!("\"k\": {value}")).collect::<Vec<_>>().join(",")
                    )
                }),
            ]
        });
    value.prop_map(|value| {
        format!("{{\"big\":[{}0],\"value\":{value},\"cursor\":\"next\"}}", "0,".repeat(5000))
    })
}

/// Pieces of each sort of text, for the parsers to stumble on.
const FRAGMENTS: &[&[u8]] = &[
    b"\n",
    b"\r",
    b" ",
    b"\t",
    b":",
    b"-",
    b"/",
    b"(",
    b"\"",
    b"<",
    b">",
    b"=",
    b"&",
    b"\xE2\x94",
    b"\xFF",
    b"99999999999999999999",
    b"a.c:1:2: ",
    b"@@ -1,2 +1 @@",
    b"\n--- a\n+++ ",
    b"\ndiff -",
    b"\nOnly in ",
    b"\ncommit abcdef1",
    b"\n --> ",
    b"\nIn a line 1:\n",
    b"\n^",
    b"<!--",
    b"<![CDATA[",
    b"</html>",
    b"<failure ",
    b"\n[stderr]\n",
    b"\n# ",
    b"\n===\n",
    b"](",
    b"\ndef ",
    b"\nfunc (",
    b"\n__ a __\nE ",
    b"\nTypeError: ",
    b"1e+999",
    b"{",
    b"]",
];

/// The nth line of a regular text, and the same line with something odd in it.
type Shape = fn(usize, bool) -> String;

const SHAPES: &[Shape] = &[
    |n, odd| format!("shard {n}: 10 passed, {} failed", 3 * u8::from(odd)),
    |n, odd| format!("worker {n} exited with code {}", 137 * u8::from(odd)),
    |n, odd| format!(r#"{{"job":{n},"ms":{},"failed":{}}}"#, scattered(n, 900), u8::from(odd)),
    |n, odd| format!(r#"{{"user":"{}","status":{}}}"#, word(n), if odd { 503 } else { 200 }),
    |n, odd| {
        format!(
            "10.0.0.1 - [10:{:02}:{:02}] \"GET /a/{n}\" {} {}",
            n / 60 % 60,
            n % 60,
            if odd { 500 } else { 200 },
            scattered(n, 9000)
        )
    },
    |n, odd| {
        format!("10.0.0.1 \"GET /users/{}\" {}", word(n), if odd { 500 } else { [200, 200, 304][n % 3] })
    },
    |n, odd| format!("step {n} took {}.5 ms", if odd { 48_000 } else { 10 + scattered(n, 90) }),
    |n, odd| {
        format!("step {n} loss={}", if odd { "nan".into() } else { format!("0.{}", 100 + scattered(n, 800)) })
    },
    |n, odd| format!("INFO request {n:x}7 was {}", if odd { "diverted" } else { "served" }),
    |n, odd| format!("user {} has logged {}", word(n), if odd { "out" } else { "in" }),
    |n, odd| format!("{n},{},{}", word(n), if odd { "held" } else { "sent" }),
    |n, odd| format!("{n}\t{}\t{}", word(n), if odd { 7_000_000 } else { 100 + scattered(n, 900) }),
    |n, odd| format!("{n:6}   {:8}   {}", word(n % 64), if odd { 3 } else { 0 }),
    |n, odd| if odd { "FATAL: no arguments were passed.".into() } else { format!("test {} ... ok", word(n)) },
    |n, odd| if odd { "error: the disk is full".into() } else { n.to_string() },
    |n, odd| {
        if odd {
            "find: './a': Permission denied".into()
        } else {
            format!("./{}/{}.js", word(n / 50), word(n))
        }
    },
    |n, odd| format!("第{n}条：状态 {}", if odd { 9 } else { 0 }),
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rows_and_gaps_account_for_every_line_and_byte(text in runs_of(PLAIN), room in 0..3000usize) {
        let Shown { text: shown, omitted_bytes } = digest_in_blocks(&text, room, 1 << 18);
        prop_assert!(shown.len() <= room && (!shown.is_empty() || room < 40 || text.is_empty()));
        prop_assert_eq!(verify(&text, &shown), Ok(()), "{}", shown);
        // The one line of the text that looks like a note would be taken for one here.
        if !shown.contains("line 1 omitted ...]") {
            let rows = shown.split_inclusive('\n').filter(|row| !row.starts_with("[... "));
            let bytes: usize = rows.map(|row| row.replace("...]\n", "...]").replace(PART_OMITTED, "").replace(PART_OMITTED.trim_end(), "").len()).sum();
            prop_assert_eq!(omitted_bytes as usize, text.len() - bytes, "{}", shown);
        }
    }

    #[test]
    fn any_bytes_give_a_clean_text_that_fits_whatever_the_blocks(
        text in runs_of(ANYTHING), room in 0..3000usize, block_bytes in prop_oneof![1..9usize, 9..40_000usize], lone_cr_ends_line: bool,
    ) {
        let hints = Hints { lone_cr_ends_line, question: Some("x 中 error".into()), ..Hints::default() };
        let in_blocks = |bytes| digested(&text, Options { hints: hints.clone(), ..within(room) }, bytes).render(room, None);
        let shown = in_blocks(usize::MAX);
        prop_assert!(shown.text.len() <= room);
        let is_clean = !shown.text.replace("\r\n", "").contains(|c: char| c.is_control() && !"\n\t".contains(c));
        prop_assert!(shown.omitted_bytes == 0 || is_clean);
        // An escape sequence that is longer than any terminal's is cut where a stretch of its line ends.
        let has_endless_escape = text.contains(&0x1B) && text.split(|&byte| byte == b'\n').any(|line| line.len() > 16_000);
        prop_assert!(lone_cr_ends_line || has_endless_escape || verify(&text, &shown.text).is_ok(), "{:?}", verify(&text, &shown.text));
        prop_assert_eq!(shown, in_blocks(block_bytes));
    }

    #[test]
    fn json_is_shown_truly_whatever_the_blocks(text in json(), room in 1000..9000usize, block_bytes in 1..5000usize) {
        let shown = digest(&text, room);
        prop_assert!(shown.contains("\"cursor\":\"next\"") && shown.contains("{\"big\":["), "{}", shown);
        prop_assert_eq!(shown, digest_in_blocks(text.as_bytes(), room, block_bytes).text);
    }

    #[test]
    fn damaged_json_still_shows_its_start_and_its_end(text in json(), at: prop::sample::Index, damage in prop::sample::select(ANYTHING)) {
        let (start, end) = text.as_bytes().split_at(text.len() - 20 - at.index(text.len().min(3000)));
        // A terminal's command can draw over the rest of its line.
        prop_assume!(!damage.contains(&0x1B) && !damage.contains(&0x08));
        // Among escapes, damage leaves no telling what is a string, and an endless word is not shown without its start.
        prop_assume!(!end.iter().take(8).any(|&byte| byte == b'\\') && !start.ends_with(b"\\"));
        let shown = digest([start, damage, end].concat(), 4000);
        prop_assert!(shown.contains("\"big\":[") && shown.contains("\"cursor\":\"next\""), "{}", shown);
    }

    #[test]
    fn a_damaged_text_of_any_sort_is_shown_truly_whatever_the_blocks(
        input: prop::sample::Index,
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(FRAGMENTS), 0..9usize), 0..60),
        copies in prop_oneof![60 => Just(1usize), 1 => Just(40)],
        room in 0..6000usize,
        block_bytes in prop_oneof![1..9usize, 9..40_000usize],
    ) {
        static INPUTS: LazyLock<Vec<String>> = LazyLock::new(|| inputs::all().into_iter().map(|(.., text)| text).collect());
        let mut text = input.get(&INPUTS).as_bytes().repeat(copies);
        for (place, fragment, removed) in damage {
            let at = place.index(text.len() - removed);
            text.splice(at..at + removed, fragment.iter().copied());
        }
        let shown = digest(&text, room);
        prop_assert!(!shown.is_empty() || room < 40);
        prop_assert_eq!(shown, digest_in_blocks(&text, room, block_bytes).text);
    }

    #[test]
    fn one_odd_line_in_a_regular_text_is_shown(
        shape in 0..SHAPES.len(), lines in prop_oneof![20 => 1500..6000usize, 1 => 60_000..90_000usize], place: prop::sample::Index,
    ) {
        let (shape, at) = (SHAPES[shape], place.index(lines));
        let text = times(lines, |n| shape(n, n == at));
        let shown = digest(&text, 4000);
        prop_assert!(shown.lines().any(|line| line == shape(at, true)), "{} is not in:\n{}", shape(at, true), shown);
    }
}

#[test]
fn a_cursor_outlasts_any_amount_before_it() {
    let strings = vec![format!("\"{}\"", "x".repeat(1999)); 900].join(",");
    let text = format!("{{\"a\":[{strings}],\"b\":[{strings}],\"cursor\":\"next\"}}");
    assert!(digest(text, 4000).contains("\"cursor\":\"next\""));
}

#[test]
fn a_second_thread_changes_nothing_whenever_it_comes() {
    let text = inputs::all().into_iter().map(|(_, text)| text).collect::<String>().repeat(3);
    let helpers: [Helper; 3] = [|job| drop(std::thread::spawn(job)), |job| job(), drop];
    let alone = digested(text.as_bytes(), within(16_000), 100_000).render(16_000, None);
    for helper in helpers {
        let mut digest = Digest::new(within(16_000));
        for (nth, block) in text.as_bytes().chunks(100_000).enumerate() {
            match nth % 16 {
                15 => digest.write(block),
                _ => digest.write_helped(&(Arc::new(block.to_vec()) as SharedBlock), helper),
            }
        }
        assert_eq!(digest.finish().render(16_000, None), alone);
    }
}
