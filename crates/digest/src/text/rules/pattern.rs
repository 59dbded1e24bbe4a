//! The patterns that rules are written in. They take no time to compile, which a regular expression would.
//!
//! A pattern describes a whole line, without the white space around it. It is literal text with these in it:
//!
//! | Written        | Matches                                          |
//! | -------------- | ------------------------------------------------ |
//! | `{}`           | Any text, or none                                |
//! | `{it}`         | The same, and gives that text to the caller      |
//! | `{w}`          | One or more bytes, none of which is a space      |
//! | `{n}`          | A number                                         |
//! | `^`, if first  | Nothing. The line must not be indented.          |

use std::ops::Range;

use memchr::{memchr, memchr_iter};

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Literal(&'static [u8]),
    Any { is_captured: bool },
    Word,
    Number,
}

/// What every line that matches a pattern has in common.
pub enum Anchor {
    Start(&'static [u8]),
    /// It starts with a number, and then this byte.
    AfterNumber(u8),
    End(&'static [u8]),
    None,
}

enum Mismatch {
    Here,
    /// No later start can match either, which keeps the search from going back over a line many times.
    Anywhere,
}

pub struct Pattern {
    pieces: Vec<Piece>,
    is_unindented: bool,
    /// The literal text that a line must start with, and end with. Either may be empty.
    edges: [&'static [u8]; 2],
}

impl Pattern {
    pub fn new(written: &'static str) -> Self {
        const WILDCARDS: [(&str, Piece); 4] = [
            ("{}", Piece::Any { is_captured: false }),
            ("{it}", Piece::Any { is_captured: true }),
            ("{w}", Piece::Word),
            ("{n}", Piece::Number),
        ];
        let (mut rest, mut pieces) = (written.strip_prefix('^').unwrap_or(written), Vec::new());
        while !rest.is_empty() {
            let wildcard = WILDCARDS.iter().find(|(name, _)| rest.starts_with(name));
            let (length, piece) = wildcard.map(|&(name, piece)| (name.len(), piece)).unwrap_or_else(|| {
                let length =
                    rest.bytes().skip(1).position(|byte| byte == b'{').map_or(rest.len(), |at| at + 1);
                (length, Piece::Literal(&rest.as_bytes()[..length]))
            });
            pieces.push(piece);
            rest = &rest[length..];
        }
        let edges = [pieces.first(), pieces.last()].map(|piece| match piece {
            Some(Piece::Literal(literal)) => *literal,
            _ => b"",
        });
        Self { pieces, is_unindented: written.starts_with('^'), edges }
    }

    pub fn anchor(&self) -> Anchor {
        match (self.edges, &self.pieces[..]) {
            ([start @ [_, ..], _], _) => Anchor::Start(start),
            (_, [Piece::Number, Piece::Literal([next, ..]), ..]) => Anchor::AfterNumber(*next),
            ([_, end @ [_, ..]], _) => Anchor::End(end),
            _ => Anchor::None,
        }
    }

    /// If the trimmed line `text` matches, the part that `{it}` stands for, or else all of it.
    #[inline]
    pub fn capture<'a>(&self, text: &'a [u8], is_indented: bool) -> Option<&'a [u8]> {
        let [start, end] = self.edges;
        let has_edges = text.len() >= start.len().max(end.len())
            && start.iter().zip(text).all(|(a, b)| a == b)
            && end.iter().rev().zip(text.iter().rev()).all(|(a, b)| a == b);
        if !has_edges || self.is_unindented && is_indented {
            return None;
        }
        let mut captured = 0..text.len();
        match_from(&self.pieces, text, 0, &mut captured).ok().map(|()| &text[captured])
    }
}

fn match_from(pieces: &[Piece], text: &[u8], at: usize, captured: &mut Range<usize>) -> Result<(), Mismatch> {
    let rest = &text[at..];
    let Some((&piece, later)) = pieces.split_first() else {
        return if rest.is_empty() { Ok(()) } else { Err(Mismatch::Here) };
    };
    // How few and how many bytes the wildcard may take.
    let (least, most) = match piece {
        Piece::Literal(literal) if rest.starts_with(literal) => {
            return match_from(later, text, at + literal.len(), captured);
        }
        Piece::Number if rest.first().is_some_and(u8::is_ascii_digit) => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            return match_from(later, text, at + digits, captured);
        }
        Piece::Literal(_) | Piece::Number => return Err(Mismatch::Here),
        Piece::Word => (1, memchr(b' ', rest).unwrap_or(rest.len())),
        Piece::Any { .. } => (0, rest.len()),
    };
    let mut attempt = |length: usize| match match_from(later, text, at + length, captured) {
        Ok(()) if piece == (Piece::Any { is_captured: true }) => {
            *captured = at..at + length;
            Some(Ok(()))
        }
        Err(Mismatch::Here) => None,
        settled => Some(settled),
    };
    let settled = match later {
        [] => Some(most).filter(|&length| length >= least).and_then(attempt),
        [Piece::Literal(last)] => rest
            .len()
            .checked_sub(last.len())
            .filter(|length| (least..=most).contains(length))
            .and_then(attempt),
        [Piece::Literal(next), ..] => memchr_iter(next[0], &rest[..rest.len().min(most + 1)])
            .filter(|&length| length >= least)
            .find_map(attempt),
        _ => (least..=most).find_map(&mut attempt),
    };
    settled.unwrap_or(Err(if piece == Piece::Word { Mismatch::Here } else { Mismatch::Anywhere }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wildcard_takes_what_it_should() {
        for (pattern, line, captured) in [
            ("a {it} c{}", "a b c c", Some("b")),
            ("{n}) {it}", "12) x", Some("x")),
            ("{n}) {it}", ") x", None),
            ("{w}: no", "a:b: no", Some("a:b: no")),
            ("{w}: no", "a b: no", None),
            ("{w}Error{}", "Error", None),
            ("{}{n} failed{}", "= 12 failed =", Some("= 12 failed =")),
            ("{it} ok", "ok ok ok", Some("ok ok")),
            ("aa{}aa", "aaa", None),
        ] {
            let found = Pattern::new(pattern).capture(line.as_bytes(), false);
            assert_eq!(found, captured.map(str::as_bytes), "{pattern} on {line}");
        }
        assert_eq!(Pattern::new("^a").capture(b"a", true), None);
    }
}
