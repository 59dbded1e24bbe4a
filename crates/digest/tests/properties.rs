//! Properties of the digest as a whole. With `PROPTEST_CASES`, these are the fuzzer of its parsers.

use proptest::prelude::*;

use super::page::PART_OMITTED;
use super::*;
use crate::testing::{peak_heap_bytes, seeded};

fn digest_in_blocks(text: &[u8], room: usize, block_bytes: usize) -> Shown {
    let mut digest = Box::new(Digest::new(room));
    text.chunks(block_bytes).for_each(|block| digest.write(block));
    digest.finish().render(room)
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

/// The first and last line of a gap.
fn gap_of(row: &str) -> Option<(usize, usize)> {
    let range = row.strip_prefix("[... line")?.split(' ').nth(1)?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    Some((first.parse().ok()?, last.parse().ok()?))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn rows_and_gaps_account_for_every_line_and_byte(text in runs_of(PLAIN), room in 0..3000usize) {
        let Shown { text: shown, omitted_bytes } = digest_in_blocks(&text, room, 1 << 18);
        prop_assume!(text.len() > room);
        prop_assert!(shown.len() <= room && (!shown.is_empty() || room < 40));
        let lines: Vec<_> = str::from_utf8(&text).unwrap().split_inclusive('\n').collect();
        let (mut next, mut shown_bytes) = (0, 0);
        for row in shown.lines() {
            if let Some((first, last)) = gap_of(row) {
                prop_assert!(first == next + 1 && last >= first && row.ends_with(" ...]"));
                next = last;
                continue;
            }
            let (line, spaced) = (lines[next], format!(" {row} "));
            if row.contains(PART_OMITTED.trim()) {
                let pieces = spaced.split(PART_OMITTED).enumerate().map(|(at, piece)| if at == 0 { piece.get(1..).unwrap_or("") } else { piece });
                let bytes: usize = pieces.clone().map(str::len).sum();
                prop_assert!(pieces.into_iter().all(|piece| line.contains(piece.trim())));
                shown_bytes += bytes - usize::from(!spaced.ends_with(PART_OMITTED));
            } else {
                prop_assert_eq!(row, line.trim_end_matches('\n'));
                shown_bytes += row.len();
            }
            shown_bytes += usize::from(line.ends_with('\n'));
            next += 1;
        }
        prop_assert!(shown.is_empty() || next == lines.len());
        prop_assert_eq!(omitted_bytes as usize, text.len() - shown_bytes);
    }

    #[test]
    fn any_bytes_give_a_clean_text_that_fits_whatever_the_blocks(
        text in runs_of(ANYTHING), room in 0..3000usize, block_bytes in prop_oneof![1..9usize, 9..40_000usize],
    ) {
        let shown = digest_in_blocks(&text, room, usize::MAX);
        prop_assert!(shown.text.len() <= room);
        prop_assert!(shown.omitted_bytes == 0 || !shown.text.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
        prop_assert_eq!(shown, digest_in_blocks(&text, room, block_bytes));
    }

    #[test]
    fn json_gets_an_outline_whatever_the_blocks(text in json(), room in 400..9000usize, block_bytes in 1..5000usize) {
        let shown = digest_in_blocks(text.as_bytes(), room, usize::MAX);
        prop_assert!(shown.text.len() <= room);
        prop_assert!(shown.text.contains("\"cursor\":\"next\"") && shown.text.contains("5001 "), "{}", shown.text);
        prop_assert_eq!(shown, digest_in_blocks(text.as_bytes(), room, block_bytes));
    }

    #[test]
    fn damaged_json_still_fits(text in json(), at: prop::sample::Index, damage in prop::sample::select(ANYTHING)) {
        let (start, end) = text.as_bytes().split_at(text.len() - at.index(text.len().min(3000)));
        prop_assert!(digest_in_blocks(&[start, damage, end].concat(), 2000, 777).text.len() <= 2000);
    }
}

#[test]
fn memory_is_bounded_by_the_room() {
    fn word(n: usize) -> String {
        format!("{n:o}").bytes().map(|digit| char::from(b"bdfkmqvz"[usize::from(digit & 7)])).collect()
    }
    type NthPiece = fn(usize) -> String;
    let texts: [(&str, NthPiece); 8] = [
        ("", |n| format!("error: {} is missing\n", word(n))),
        ("", |_| "[exit code: 1]\n\n\n\n\n\n\n\n".into()),
        ("", |_| "one line that never ends ".into()),
        ("", |_| "[[[[[[[[[[[[[[[[[[[[[[[[".into()),
        ("{\"", |_| "a key that never ends    ".into()),
        ("{\"log\":\"", |n| format!("FAILED {} here\\n", word(n))),
        ("{", |n| format!("\"{}\":{{\"error\":\"{0}\"}},", word(n))),
        ("[", |n| format!("{}\"error: {}\"{},", "[".repeat(n % 30), word(n), "]".repeat(n % 30))),
    ];
    for (start, piece) in texts {
        let peak = peak_heap_bytes(|| {
            let mut digest = Box::new(Digest::new(16_000));
            digest.write(start.as_bytes());
            (0..250).for_each(|block| {
                digest.write((0..1000).map(|n| piece(block * 1000 + n)).collect::<String>().as_bytes())
            });
            assert!(digest.finish().render(16_000).text.len() <= 16_000);
        });
        assert!(peak < 5 << 20, "{peak} bytes for {start}{}", piece(9));
    }
}

#[test]
fn a_cursor_outlasts_any_amount_before_it() {
    let strings = vec![format!("\"{}\"", "x".repeat(1999)); 20].join(",");
    let text = format!("{{\"a\":[{strings}],\"b\":[{strings}],\"cursor\":\"next\"}}");
    assert!(digest_in_blocks(text.as_bytes(), 4000, usize::MAX).text.contains("\"cursor\":\"next\""));
}
