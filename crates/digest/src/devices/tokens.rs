//! Picks the values out of a line, for a [`Watch`](super::watch::Watch).

use dsh_spill_scan::lanes::{LANES, Lanes};

use crate::text::key::hash_of;

/// So many fit in a `u64`. The rest of a longer fraction is left out.
const MAX_DIGITS: usize = 19;

#[derive(Clone, Copy)]
pub struct Token {
    pub hash: u32,
    /// Its value if it is a number, with or without a unit, and otherwise NaN.
    pub number: f64,
    pub has_fraction: bool,
}

impl Token {
    /// It stands for a time of day, which is never odd.
    const TIME: Self = Self { hash: 0, number: f64::NAN, has_fraction: false };

    #[inline]
    pub fn of(text: &[u8]) -> Self {
        if !matches!(text, [b'0'..=b'9' | b'-', ..]) {
            return Self { hash: hash_of(text) as u32 | 1, number: f64::NAN, has_fraction: false };
        }
        let (is_negative, unsigned) = text.strip_prefix(b"-").map_or((false, text), |rest| (true, rest));
        let (mut digits, whole_length) = read_digits(unsigned, 0);
        let (mut rest, mut exponent) = (&unsigned[whole_length..], 0);
        if let [b'.', fraction @ ..] = rest {
            let (fitting, length);
            (digits, fitting) =
                read_digits(&fraction[..fraction.len().min(MAX_DIGITS.saturating_sub(whole_length))], digits);
            (_, length) = read_digits(&fraction[fitting..], 0);
            (rest, exponent) = (&fraction[fitting + length..], -(fitting as i32));
        }
        if matches!(rest, [b':', b'0'..=b'9', ..]) && whole_length > 0 {
            return Self::TIME;
        }
        let has_fraction = exponent != 0;
        if let [b'e' | b'E', sign @ (b'+' | b'-'), power @ ..] = rest {
            let (value, length) = read_digits(power, 0);
            (rest, exponent) =
                (&power[length..], exponent + value.min(999) as i32 * if *sign == b'-' { -1 } else { 1 });
        }
        let is_unit = rest.len() <= 3 && rest.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'%');
        // A run of very many digits is an id, and so is what looks like hex.
        let is_number =
            (1..=15).contains(&whole_length) && is_unit && !matches!(rest, [b'a'..=b'f', ..] | [b'x', ..]);
        let size = if exponent == 0 { digits as f64 } else { digits as f64 * 10f64.powi(exponent) };
        let number = if !is_number {
            f64::NAN
        } else if is_negative {
            -size
        } else {
            size
        };
        Self { hash: hash_of(text) as u32 | 1, number, has_fraction }
    }

    /// A field of a table may have a label or a unit beside its number, as in `time: 12` and `12 kB`.
    pub fn of_field(field: &[u8]) -> Self {
        let field = field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field);
        let (whole, mut words) = (Self::of(field), field.split(|&byte| byte == b' ' || byte == b'$'));
        let word = match field {
            _ if !whole.number.is_nan() || whole.is_time() => None,
            [b'0'..=b'9', .., b'A'..=b'z' | b'%'] => words.next(),
            [.., b'0'..=b'9'] => words.next_back(),
            _ => None,
        };
        word.filter(|word| word.len() < field.len())
            .map(Self::of)
            .map_or(whole, |word| if word.is_time() { word } else { Self { hash: whole.hash, ..word } })
    }

    pub fn is_time(self) -> bool {
        self.hash == 0
    }
}

#[inline]
fn read_digits(text: &[u8], mut value: u64) -> (u64, usize) {
    let mut length = 0;
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit & 15));
        length += 1;
    }
    (value, length)
}

/// The words of a line that have a digit in them, or with `all_words` every word. A word takes in the marks
/// inside a number, a time or an address.
pub fn split(mut buffer: &[u8], mut length: usize, all_words: bool, tokens: &mut Vec<Token>) {
    tokens.clear();
    while length > 0 {
        let lanes = Lanes::of_first(buffer, length);
        let (digits, letters) = (lanes.digits(), lanes.letters());
        let (minus, before_digit) = (lanes.equal(b'-'), digits >> 1);
        let inner = (lanes.any_of(*b".:") | minus) & digits << 1 & before_digit;
        let signs = minus & before_digit & !((digits | letters) << 1)
            | (minus | lanes.equal(b'+')) & before_digit & lanes.equal(b'e') << 1 & digits << 2;
        let words = digits | letters | inner | signs | if all_words { lanes.beyond_ascii() } else { 0 };
        // A word that may go on past these lanes is left for the next, unless it fills them.
        let open = if length > LANES { (words | 1 << 63).leading_ones() % 64 } else { 0 };
        let mut words = words & u64::MAX >> open;
        let mut wanted = if all_words { words } else { digits & words };
        while wanted != 0 {
            let inside = wanted.trailing_zeros();
            let start = inside + 1 - (words << (63 - inside)).leading_ones();
            let end = inside + (words >> inside).trailing_ones();
            let text = &buffer[start as usize..end as usize];
            // As in `2026-01-05T10:00:07`.
            let is_time = text.len() > 13 && text[13] == b':';
            tokens.push(if is_time { Token::TIME } else { Token::of(text) });
            words &= u64::MAX.unbounded_shl(end);
            wanted &= words;
        }
        let step = length.min(LANES - open as usize);
        (buffer, length) = (&buffer[step..], length - step);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_fraction_keeps_its_size() {
        assert!((Token::of(b"9.12134208626463882652e-02").number - 0.091_213_42).abs() < 1e-8);
    }

    #[test]
    fn numbers_are_read_as_programs_write_them_wherever_they_stand() {
        for indent in 0..130 {
            let line = format!("{:indent$}10:00:07.5 a=-3 took 12ms, \"b\":2.5e+3 on 10.0.0.1 id-7 ab12", "");
            let mut tokens = Vec::new();
            split(line.as_bytes(), line.len(), false, &mut tokens);
            let numbers: Vec<_> = tokens.iter().map(|token| format!("{}", token.number.abs())).collect();
            assert_eq!(numbers, ["NaN", "3", "12", "2500", "NaN", "7", "NaN"], "{indent}");
            assert!(tokens[0].is_time() && tokens[1].number < 0.0);
        }
    }
}
