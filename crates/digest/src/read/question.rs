//! Turns a question into the terms to look for. A question is text, and never a pattern.

use std::sync::LazyLock;

use dsh_spill_scan::utf8::without_incomplete_end;
use foldhash::HashSet;
use unicode_segmentation::UnicodeSegmentation;

const MAX_BYTES: usize = 2000;
const MAX_WORDS: usize = 64;
/// Each term has a bit of a `u64`.
pub const MAX_TERMS: usize = 64;

/// Words that any question may have, and that a text of data may yet have only once.
const FILLERS: &str = "a about after again all also an and any are as at be been before but by can check confirm could \
    determine did display do does dump each examine file find first for from full get had has have how i if in inspect into is it \
    its just let list ll look me more my need next no not now of on only or our out output over print re read review run s search see \
    should show so some take than that the their them then there these they this to try understand up us use used uses verify view \
    want was we were what when where whether which who whole why will with would you";
/// Characters of Chinese that are words of the same sort.
const CHINESE_FILLERS: &str = "的了是在和与或吗呢哪个这那我们把被看查";

/// What an English word may end in, and still be the same word. The longer of two comes first.
pub const ENDINGS: [&str; 14] =
    ["ations", "ation", "ions", "ages", "ing", "ies", "ied", "ion", "age", "es", "ed", "s", "e", "y"];
const MIN_STEM_BYTES: usize = 3;
const LONG_WORD_LETTERS: usize = 9;

pub struct Term {
    /// Its first letters are in lower case, and in a script with cases beyond ASCII the others follow.
    pub spellings: Vec<String>,
    /// Any of the [`ENDINGS`] may follow it.
    pub is_stem: bool,
    /// It comes straight after the term before it, in one name or one phrase.
    pub follows: bool,
    pub weight: f32,
    /// It is a part of a name or of a phrase, and may be no word by itself.
    pub is_part: bool,
    /// The command searches for it, so it says where to look in a long line.
    pub is_pattern: bool,
}

pub fn terms_of(question: &str, command: &str, patterns: &[String]) -> Vec<Term> {
    let question =
        &question[..without_incomplete_end(&question.as_bytes()[..question.len().min(MAX_BYTES)]).len()];
    let mut terms = Terms { list: Vec::new(), follows: false };
    names_in(question).take(MAX_WORDS).for_each(|name| terms.add_name(name));
    // The command's own words are all over its output, and say less than the question's others.
    let command = command.to_lowercase();
    terms
        .list
        .iter_mut()
        .filter(|term| command.contains(&term.spellings[0]))
        .for_each(|term| term.weight *= 0.5);

    let unescaped = |pattern: &String| {
        pattern
            .split('\\')
            .enumerate()
            .map(|(nth, part)| part.chars().skip(nth.min(1)).collect::<String>() + " ")
            .collect::<String>()
    };
    for pattern in patterns.iter().map(unescaped) {
        for name in names_in(&pattern).filter(|name| name.len() >= 3) {
            terms.follows = false;
            terms.add(name, false, 1.0).is_pattern = true;
        }
    }
    terms.list.truncate(MAX_TERMS);
    terms.list
}

/// Words, identifiers, flags, versions and paths.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let is_joint = |c: char| "_-./@".contains(c);
    let names = text.split(move |c: char| !c.is_alphanumeric() && !is_joint(c));
    let by_script = |name| chunks_by(name, |before, after| has_no_spaces(before) == has_no_spaces(after));
    names.flat_map(by_script).map(move |name| name.trim_end_matches(is_joint)).filter(|name| !name.is_empty())
}

fn chunks_by(text: &str, is_joined: impl Fn(char, char) -> bool) -> Vec<&str> {
    let pairs = text.chars().zip(text.char_indices().skip(1));
    let starts: Vec<_> = [0]
        .into_iter()
        .chain(pairs.filter(|&(a, (_, b))| !is_joined(a, b)).map(|(_, (at, _))| at))
        .chain([text.len()])
        .collect();
    starts.windows(2).map(|ends| &text[ends[0]..ends[1]]).collect()
}

/// Chinese and Japanese have none, and Korean has none before its particles.
fn has_no_spaces(c: char) -> bool {
    matches!(c, '\u{2E80}'..='\u{D7FF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..)
}

struct Terms {
    list: Vec<Term>,
    follows: bool,
}

impl Terms {
    fn add_name(&mut self, name: &str) {
        if name.starts_with(has_no_spaces) {
            return self.add_pairs_of_characters(name);
        }
        let humps = |word| chunks_by(word, |before, after| !(before.is_lowercase() && after.is_uppercase()));
        let words: Vec<_> =
            name.unicode_words().flat_map(|word| word.split(['_', '.'])).flat_map(humps).collect();
        let is_plain_word = words == [name] && !name.contains(|c: char| c.is_ascii_digit());
        if !is_plain_word && name.len() > 1 {
            self.add(name, false, 2.0);
            self.follows &= words.len() == 1;
        }
        for word in words.into_iter().filter(|&word| is_plain_word || word != name) {
            let lower = word.to_lowercase();
            if word.len() < 2
                || word.starts_with(|c: char| c.is_ascii_digit())
                || is_plain_word && is_filler(&lower)
            {
                self.follows = false;
            } else {
                let stem = stem_of(&lower);
                self.add(stem, true, if is_plain_word { 1.0 } else { 0.5 });
                if let Some(start) = start_of_long_word(&lower).filter(|_| is_plain_word && stem == lower) {
                    self.add(start, true, 0.5);
                }
            }
        }
    }

    /// With no dictionary, every two characters in a row may be a word. A run of katakana is one.
    fn add_pairs_of_characters(&mut self, run: &str) {
        let is_filler = |c: char| CHINESE_FILLERS.contains(c) || ('\u{3040}'..='\u{309F}').contains(&c);
        let is_katakana = |c: char| ('\u{30A0}'..='\u{30FF}').contains(&c);
        let by_script = |phrase| chunks_by(phrase, |before, after| is_katakana(before) == is_katakana(after));
        for phrase in run.split(is_filler).flat_map(by_script).filter(|phrase| !phrase.is_empty()) {
            let characters: Vec<_> = phrase.graphemes(true).collect();
            self.follows = false;
            if characters.len() <= 2 || phrase.starts_with(is_katakana) {
                self.add(phrase, false, if characters.len() == 1 { 0.9 } else { 1.0 });
            } else {
                characters.windows(2).for_each(|pair| _ = self.add(&pair.concat(), false, 0.7));
            }
        }
    }

    fn add(&mut self, written: &str, is_stem: bool, weight: f32) -> &mut Term {
        let lower = written.to_lowercase();
        let known = self.list.iter().position(|term| term.spellings[0] == lower);
        let follows = std::mem::replace(&mut self.follows, known.is_none());
        if known.is_none() {
            let first = lower.chars().next().map_or(0, char::len_utf8);
            let capitalised = lower[..first].to_uppercase() + &lower[first..];
            let mut spellings = vec![lower.clone(), capitalised, lower.to_uppercase()];
            spellings.iter_mut().for_each(|spelling| spelling.make_ascii_lowercase());
            spellings.dedup();
            self.list.push(Term {
                spellings,
                is_stem,
                follows,
                weight,
                is_part: weight < 1.0,
                is_pattern: false,
            });
        }
        let last = self.list.len() - 1;
        &mut self.list[known.unwrap_or(last)]
    }
}

fn is_filler(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    ALL.contains(word)
}

fn stem_of(word: &str) -> &str {
    let is_stem = |stem: &&str| {
        stem.len() >= MIN_STEM_BYTES + usize::from(word.len() - stem.len() > 2) && !word.ends_with("ss")
    };
    ENDINGS.iter().find_map(|ending| word.strip_suffix(ending).filter(is_stem)).unwrap_or(word)
}

/// A long word is known without its last two letters too, which in many languages are an ending.
fn start_of_long_word(word: &str) -> Option<&str> {
    let (end, _) = word.char_indices().nth_back(1).filter(|_| word.chars().count() >= LONG_WORD_LETTERS)?;
    Some(&word[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_has_names_stems_and_pairs_of_characters() {
        let terms = |question| {
            terms_of(question, "", &[]).into_iter().map(|term| term.spellings[0].clone()).collect::<Vec<_>>()
        };
        assert_eq!(terms("Find which releases added --quince"), ["releas", "add", "--quince", "quinc"]);
        assert_eq!(terms("Check maxRetries in 5.4.2"), ["maxretries", "max", "retr", "5.4.2"]);
        assert_eq!(terms("查看超时设置的timeout"), ["超时", "时设", "设置", "timeout"]);
        assert_eq!(terms("空のファイルを検索する"), ["空", "ファイル", "検索"]);
        assert!(terms("Check the output .* (").is_empty());
    }
}
