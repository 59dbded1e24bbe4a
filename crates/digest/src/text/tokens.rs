//! Picks the values out of a line, so that an odd one can be noticed.

use dsh_spill_scan::lanes::{LANES, Lanes};
use dsh_spill_scan::utf8::lossy;
use fearless_simd::{Level, Simd, dispatch};

use super::key::hash_of;

/// So many fit in a `u64`. The rest of a longer fraction is left out.
const MAX_DIGITS: usize = 19;
/// A longer run of digits is an id.
const MAX_WHOLE_DIGITS: usize = 15;
const MAX_GROUPED_BYTES: usize = 32;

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

    #[inline(always)]
    pub fn of(text: &[u8]) -> Self {
        if !matches!(text, [b'0'..=b'9' | b'-', ..]) {
            return Self::word(text);
        }
        if let (digits, length @ ..=MAX_WHOLE_DIGITS) = read_digits(text, 0)
            && length == text.len()
        {
            return Self { number: digits as i64 as f64, ..Self::word(text) };
        }
        Self::of_figure(text)
    }

    fn of_figure(text: &[u8]) -> Self {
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
        // What looks like hex is an id.
        let is_number = (1..=MAX_WHOLE_DIGITS).contains(&whole_length)
            && is_unit
            && !matches!(rest, [b'a'..=b'f', ..] | [b'x', ..]);
        // Sizes for people, as `du -h` gives them.
        exponent += match rest {
            [b'K' | b'k'] | [b'K' | b'k', b'B' | b'i', ..] => 3,
            [b'M'] | [b'M', b'B' | b'i', ..] => 6,
            [b'G'] | [b'G', b'B' | b'i', ..] => 9,
            _ => 0,
        };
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
    /// The number may be written for people, as `1,048,576` and `12,5` are. `1,200` is read as the flag says.
    pub fn of_field(field: &[u8], has_decimal_comma: bool) -> Self {
        let field = field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field);
        if matches!(field, [b'0'..=b'9' | b'-', ..]) && !field.is_ascii() && field.len() <= MAX_GROUPED_BYTES
        {
            // Groups of digits may be parted by spaces that do not break, and a currency's sign may follow.
            let spaced: Vec<_> =
                lossy(field).chars().map(|c| if c.is_ascii() { c as u8 } else { b' ' }).collect();
            return Self {
                hash: Self::word(field).hash,
                ..Self::of_field(spaced.trim_ascii_end(), has_decimal_comma)
            };
        }
        let mut plain = [0; MAX_GROUPED_BYTES];
        let field = without_groups(field, has_decimal_comma, &mut plain).unwrap_or(field);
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

    /// A value that is not read as a number.
    #[inline]
    pub fn word(text: &[u8]) -> Self {
        Self { hash: hash_of(text) as u32 | 1, number: f64::NAN, has_fraction: false }
    }

    pub fn is_time(self) -> bool {
        self.hash == 0
    }
}

/// Writes the number in `field` to `out` as a program would, if it has a decimal comma or its digits are in groups.
#[inline]
fn without_groups<'a>(
    field: &[u8],
    has_decimal_comma: bool,
    out: &'a mut [u8; MAX_GROUPED_BYTES],
) -> Option<&'a [u8]> {
    let is_mark = |byte: &u8| matches!(byte, b',' | b'.' | b' ' | b'\'');
    let number = field.strip_prefix(b"$").unwrap_or(field);
    (matches!(number, [b'0'..=b'9' | b'-', ..]) && number.len() <= MAX_GROUPED_BYTES).then_some(())?;
    let length = 1 + number[1..].iter().take_while(|byte| byte.is_ascii_digit() || is_mark(byte)).count();
    let (figures, unit) = number.split_at(number[..length].trim_ascii_end().len());
    let (first, last) = (figures.iter().position(is_mark)?, figures.iter().rposition(is_mark)?);
    let is_fraction = match figures[last] {
        _ if first < last => figures[first] != figures[last],
        b',' => has_decimal_comma || figures.len() - last != 4 || figures.starts_with(b"0"),
        b'.' => return None,
        _ => false,
    };
    let (whole, fraction) = figures.split_at(if is_fraction { last } else { figures.len() });
    // A version or an address has other groups than of three.
    whole.split(is_mark).skip(1).all(|group| group.len() == 3).then_some(())?;
    let point = fraction.first().map(|_| &b'.');
    let bytes =
        whole.iter().filter(|byte| !is_mark(byte)).chain(point).chain(fraction.iter().skip(1)).chain(unit);
    let length = out.iter_mut().zip(bytes).map(|(slot, &byte)| *slot = byte).count();
    Some(&out[..length])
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
pub fn split(buffer: &[u8], length: usize, all_words: bool, tokens: &mut Vec<Token>) {
    tokens.clear();
    dispatch!(Level::new(), simd => add_tokens(simd, (buffer, length), all_words, tokens))
}

#[inline(always)]
fn add_tokens(
    simd: impl Simd,
    (mut buffer, mut length): (&[u8], usize),
    all_words: bool,
    tokens: &mut Vec<Token>,
) {
    while length > 0 {
        let lanes = Lanes::with(simd, buffer, length);
        let (digits, letters) = (lanes.digits(), lanes.letters());
        let (minus, before_digit) = (lanes.equal(b'-'), digits >> 1);
        let inner = (lanes.any_of(*b".:") | minus) & digits << 1 & before_digit;
        let in_groups =
            lanes.equal(b',') & digits << 1 & before_digit & digits >> 2 & digits >> 3 & !(digits >> 4);
        let signs = minus & before_digit & !((digits | letters) << 1)
            | (minus | lanes.equal(b'+')) & before_digit & lanes.equal(b'e') << 1 & digits << 2;
        let words =
            digits | letters | inner | in_groups | signs | if all_words { lanes.beyond_ascii() } else { 0 };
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
            let is_grouped = in_groups & !u64::MAX.unbounded_shl(end) & u64::MAX << start != 0;
            tokens.push(match () {
                _ if is_time => Token::TIME,
                _ if is_grouped => Token::of_field(text, false),
                _ => Token::of(text),
            });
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
    fn a_field_may_be_written_for_people() {
        let read =
            |field: &str, has_decimal_comma| Token::of_field(field.as_bytes(), has_decimal_comma).number;
        for (field, number) in [
            ("12,5", 12.5),
            ("1.2E+01", 12.0),
            ("1,25E+02", 125.0),
            ("\"1,048,576\"", 1_048_576.0),
            ("1.048.576,5", 1_048_576.5),
            ("1 048 576 kB", 1_048_576.0),
            ("1\u{A0}200,50 €", 1200.5),
            ("$1,200.50", 1200.5),
            ("-1,200", -1200.0),
        ] {
            assert_eq!(read(field, false), number, "{field}");
        }
        assert_eq!(read("1,500", true), 1.5);
        assert!(read("10.0.0.1", false).is_nan() && read("02.01.2026", false).is_nan());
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
