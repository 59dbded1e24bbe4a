//! Finds the values that tell of a failure, or are odd beside those that the same key has in other records.

use std::cmp::Reverse;

use foldhash::HashMap;
use memchr::memchr;

use super::tree::{JsonTree, Node, Standing, Type};
use super::values::is_version;
use crate::devices::tokens::Token;
use crate::devices::watch::{Oddity, Slot};
use crate::text::clues::first_failure;
use crate::text::key::{Key, key_of};

const MAX_MEMBERS: usize = 512;
/// With fewer records, there is no telling what is usual in them.
const MIN_COMPARED: u32 = 50;
const MAX_ODD: usize = 8;
const MAX_KINDS_OF_FAILURE: usize = 12;
const MAX_FAILURES_OF_A_KIND: u32 = 6;
/// A failure is looked for in so much of a value.
const SEARCHED_BYTES: usize = 200;
/// A longer string is not read as a number, nor as a status such as `FAILED_PRECONDITION`.
const MAX_FIGURE_BYTES: usize = 12;
const MAX_STATUS_BYTES: usize = 40;

/// The values that one key has in different records.
#[derive(Default)]
struct Member {
    slot: Slot,
    key_tells_of_failure: bool,
    /// How many are sentences with a failure word inside. Where many are, it is only a word.
    mentions: u32,
}

pub struct Standouts {
    members: HashMap<Key, Box<Member>>,
    failures: HashMap<Key, u32>,
    /// Hashes of recent values that have no failure word, so that a repeated value is searched once.
    harmless: [u32; 256],
}

#[inline]
fn token_of(node: &Node, value: &[u8]) -> Token {
    if node.value_type == Type::Word || value.len() <= MAX_FIGURE_BYTES {
        Token::of(value)
    } else {
        Token::word(value)
    }
}

/// A version, a time, a path, a hash or the like, in which no word tells of a failure.
#[inline]
fn is_only_a_name(value: &[u8]) -> bool {
    (value.len() > MAX_STATUS_BYTES || matches!(value, [b'0'..=b'9' | b'^' | b'~', ..]))
        && memchr(b' ', value).is_none()
        && value.is_ascii()
}

impl Default for Standouts {
    fn default() -> Self {
        Self { members: HashMap::default(), failures: HashMap::default(), harmless: [0; 256] }
    }
}

impl Standouts {
    /// Takes in a scalar, and returns how it may turn out to stand.
    #[inline]
    pub fn observe(&mut self, node: &Node, key: &[u8], value: &[u8]) -> Standing {
        let (token, has_room) = (token_of(node, value), self.members.len() < MAX_MEMBERS);
        let mut member = match self.members.get_mut(&node.member()) {
            None if has_room => {
                let member =
                    Member { key_tells_of_failure: first_failure(key).is_some(), ..Member::default() };
                Some(self.members.entry(node.member()).or_insert(Box::new(member)))
            }
            known => known,
        };
        let may_be_odd = member.as_mut().is_some_and(|member| member.slot.observe(token, 1));
        let standing = if may_be_odd { Standing::Odd } else { Standing::Usual };
        let value = &value[..value.len().min(SEARCHED_BYTES)];
        if member.as_ref().is_some_and(|member| member.key_tells_of_failure) && !is_version(value) {
            let quote: &[u8] = if node.value_type == Type::Word { b"" } else { b"\"" };
            let written = [b"\"", key, b"\":", quote, value, quote].concat();
            return first_failure(&written).map_or(standing, |at| self.count_failure(&written[at..]));
        }
        let harmless = &mut self.harmless[token.hash as usize >> 1 & 0xFF];
        if node.value_type == Type::Word || *harmless == token.hash || is_only_a_name(value) {
            return standing;
        }
        match (first_failure(value), member) {
            (Some(1..), Some(member)) if value.contains(&b' ') => {
                member.mentions = member.mentions.saturating_add(1);
                if member.mentions as usize <= MAX_ODD { Standing::Odd } else { standing }
            }
            (Some(at), _) => self.count_failure(&value[at..]),
            (None, _) => {
                *harmless = token.hash;
                standing
            }
        }
    }

    fn count_failure(&mut self, words: &[u8]) -> Standing {
        if self.failures.len() == MAX_KINDS_OF_FAILURE {
            return Standing::Usual;
        }
        let count = self.failures.entry(key_of(words)).or_default();
        *count = count.saturating_add(1);
        if *count <= MAX_FAILURES_OF_A_KIND { Standing::Failure } else { Standing::Usual }
    }

    /// Sets the standing of each scalar, by all that has been seen.
    pub fn judge(&self, tree: &mut JsonTree) {
        let mut odd = Vec::new();
        for at in 0..tree.nodes.len() {
            let node = &tree.nodes[at];
            if node.may_stand_out == Standing::Odd {
                odd.extend(self.oddity(node, tree.value(node)).map(|oddity| (Reverse(oddity), at)));
                tree.nodes[at].standing = Standing::Usual;
            }
        }
        odd.sort_unstable();
        odd.iter().take(MAX_ODD).for_each(|&(_, at)| tree.nodes[at].standing = Standing::Odd);
        let serial = self.members.iter().filter(|(_, member)| member.slot.is_serial());
        tree.serial_members = serial.map(|(&id, _)| id).collect();
    }

    /// Whether a node stands out, by what has been seen so far.
    pub fn is_notable(&self, tree: &JsonTree, node: &Node) -> bool {
        match node.may_stand_out {
            Standing::Odd => self.oddity(node, tree.value(node)).is_some(),
            standing => standing == Standing::Failure,
        }
    }

    fn oddity(&self, node: &Node, value: &[u8]) -> Option<Oddity> {
        let Member { slot, mentions, .. } = &**self.members.get(&node.member())?;
        if (1..=slot.count() / 20).contains(mentions) && first_failure(value).is_some() {
            return Some(Oddity::Turn);
        }
        (slot.count() >= MIN_COMPARED).then_some(())?;
        slot.judge(token_of(node, value), u64::MAX).filter(|oddity| oddity.is_surprising())
    }
}
