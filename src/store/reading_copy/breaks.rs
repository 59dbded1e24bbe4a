//! Chooses where to break a long line, so that what one would search for stays in one piece.

use std::cell::LazyCell;

use memchr::{memchr, memchr2_iter};
use unicode_segmentation::GraphemeCursor;

use crate::text::is_continuation;
use crate::text::lanes::{self, Lanes};

/// How far back a clause's end is preferred to a nearer space, which might be inside a phrase.
const CLAUSE_REACH: usize = 256;

/// No break between records comes sooner, or nesting could make every row tiny.
const MIN_ROW_BYTES: usize = 64;

const CJK_PUNCTUATION: [&str; 12] = ["，", "。", "、", "；", "：", "！", "？", "」", "』", "）", "》", "】"];

/// The best place in `1..=limit` to break `line`, which must be longer than `limit`.
pub fn best_break(line: &[u8], limit: usize) -> usize {
    // The character that starts at `limit` is the last that matters.
    let nearby = &line[..line.len().min(limit + char::MAX.len_utf8())];
    let valid = LazyCell::new(|| nearby.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
    let between_characters = |at: usize| !is_continuation(line[at]);
    let between_graphemes = |&at: &usize| {
        line[at - 1..=at].is_ascii() || (between_characters(at) && is_grapheme_boundary(&valid, at))
    };
    let positions = || (1..=limit).rev();
    let after_clauses = positions_after(&line[..limit], limit.saturating_sub(CLAUSE_REACH), clause_ends);
    let after_words = positions_after(&line[..limit], 0, |lanes| {
        clause_ends(lanes) | (lanes.equal(b' ') | lanes.equal(b'\t') | lanes.equal(b'\r')) >> 2
    });
    let outside_ids = lanes::positions_back(&line[..=limit], |lanes| {
        let in_ids =
            lanes.letters() | lanes.within(b'0'..=b'9') | lanes.within(b'-'..=b'.') | lanes.equal(b'_');
        !(in_ids & in_ids >> 1) & lanes.filled >> 1
    });

    between_records(&line[..=limit])
        .or_else(|| after_clauses.filter(|&at| ends_clause(&line[..at])).find(between_graphemes))
        .or_else(|| after_words.filter(|&at| ends_word(&line[..at])).find(between_graphemes))
        .or_else(|| outside_ids.map(|before| before + 1).find(between_graphemes))
        .or_else(|| positions().find(between_graphemes))
        .or_else(|| positions().find(|&at| between_characters(at)))
        .unwrap_or(limit)
}

/// The positions past `least` that may be wanted, the last first. `question` is of the three bytes before each.
fn positions_after(
    text: &[u8],
    least: usize,
    question: impl Fn(&Lanes) -> u64,
) -> impl Iterator<Item = usize> {
    let start = least.saturating_sub(2);
    let too_early_to_ask = (least + 1..=text.len().min(2)).rev();
    let asked = lanes::positions_back(&text[start..], question).map(move |at| start + at + 3);
    asked.filter(move |&at| at <= text.len()).chain(too_early_to_ask)
}

/// Picks out all that [`ends_clause`] takes, and little else.
fn clause_ends(lanes: &Lanes) -> u64 {
    lanes.equal(b',') >> 2 | lanes.equal(b'\\') >> 1 | lanes.equal(0xE3) | lanes.equal(0xEF)
}

/// The last of the outermost positions between two JSON objects, so that `grep` shows a whole one.
fn between_records(text: &[u8]) -> Option<usize> {
    let is_flat = memchr(b'[', text).is_none();
    let (mut depth, mut best) = (0, None);
    for at in memchr2_iter(b'{', b'}', text).rev().take_while(|&at| at >= MIN_ROW_BYTES) {
        depth += if text[at] == b'}' { 1 } else { -1 };
        let follows_record = matches!(text[..=at], [.., b'}', b',', b'{'] | [.., b'}', b',', b' ', b'{']);
        if follows_record && best.is_none_or(|(least, _)| depth < least) {
            best = Some((depth, at));
            if is_flat {
                break;
            }
        }
    }
    best.map(|(_, at)| at)
}

fn ends_clause(before: &[u8]) -> bool {
    match before {
        [.., b','] => true,
        // After an even number of backslashes, the `n` starts a word.
        [rest @ .., b'\\', b'n'] => rest.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0,
        [.., 0xE3 | 0xEF, _, _] => CJK_PUNCTUATION.iter().any(|mark| before.ends_with(mark.as_bytes())),
        _ => false,
    }
}

fn ends_word(before: &[u8]) -> bool {
    matches!(before, [.., b' ' | b'\t' | b'\r']) || ends_clause(before)
}

/// Past the valid UTF-8 there are no graphemes to keep whole.
fn is_grapheme_boundary(valid: &str, at: usize) -> bool {
    at >= valid.len() || GraphemeCursor::new(at, valid.len(), true).is_boundary(valid, 0).unwrap_or(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` marks the limit.
    fn first_piece(marked: &str) -> String {
        let line = marked.replace('|', "");
        line[..best_break(line.as_bytes(), marked.find('|').unwrap())].into()
    }

    #[test]
    fn natural_breaks_come_first() {
        assert_eq!(first_piece(r#"{"a":1,"b":"two wo|rds"}"#), r#"{"a":1,"#);
        assert_eq!(first_piece("one two thr|ee"), "one two ");
        assert_eq!(first_piece(r"one\ntw|o"), r"one\n");
        assert_eq!(first_piece(r"a C:\\new|er"), "a ");
        assert_eq!(first_piece("你好。世界|和平"), "你好。");
        assert_eq!(first_piece(&format!("a,{} la|st", "b".repeat(300))).len(), 303);
    }

    #[test]
    fn an_id_stays_whole_without_any_space() {
        assert_eq!(first_piece("中文ORDER_12-|34中文"), "中文");
        assert_eq!(first_piece("abcd|ef"), "abcd");
    }

    #[test]
    fn a_grapheme_stays_whole_unless_it_fills_the_line() {
        assert_eq!(first_piece("😀👨\u{200D}|👩"), "😀");
        assert_eq!(first_piece("🇯🇵🇫|🇷"), "🇯🇵");
        assert_eq!(first_piece("éé,|\u{301}é"), "éé");
        assert_eq!(first_piece("e\u{301}\u{301}|\u{301}"), "e\u{301}\u{301}");
    }
}
