//! All that is told of a piece without the pieces before it, so that any thread can tell it.

use super::nesting::Indent;
use super::roles::meaning_outside_tests;
use crate::text::Traits;
use crate::text::clues::{Clues, clues_in};
use crate::text::cuts::awaits_value;
use crate::text::key::{Key, Shape, shape_of};
use crate::text::look::{is_binary, is_blank};
use crate::text::rules::Meaning;
use crate::text::split::Fresh;

#[derive(Clone, Copy)]
pub struct Glance {
    pub shape: Shape,
    pub traits: Traits,
    /// `None` if it is blank.
    pub indent: Option<Indent>,
    pub awaits_value: bool,
    /// These two are not always needed, so only a helper works them out in advance.
    meaning: Option<Option<Meaning>>,
    clues: Option<Clues>,
}

impl Glance {
    #[inline(always)]
    pub fn at(&Fresh { text, buffer, mut traits, .. }: &Fresh) -> Self {
        let shape = shape_of(buffer, text.len());
        let is_wordless = shape.kind == 0 && !shape.has_digits;
        let if_so = |is_so: bool, traits: Traits| if is_so { traits } else { Traits::empty() };
        traits |= if_so(shape.has_digits, Traits::HAS_DIGITS)
            | if_so(!shape.is_ascii, Traits::BEYOND_ASCII)
            | if_so(is_wordless, Traits::WORDLESS)
            | if_so(traits.contains(Traits::HAS_CONTROLS) && is_binary(text), Traits::BINARY);
        let indent = (!is_wordless || !is_blank(text)).then(|| Indent::of(text));
        Self { shape, traits, indent, awaits_value: awaits_value(text), meaning: None, clues: None }
    }

    #[inline(always)]
    pub fn meaning(&self, text: &[u8]) -> Option<Meaning> {
        self.meaning.unwrap_or_else(|| meaning_outside_tests(text))
    }

    #[inline(always)]
    pub fn clues(&self, fresh: &Fresh) -> Clues {
        self.clues.unwrap_or_else(|| clues_in(fresh.text, fresh.buffer, self.shape.has_digits))
    }
}

/// Works out in advance what the reader is likely to ask of each piece.
pub struct Foresight {
    /// Some of the kinds that have come, each in a slot that its key picks. The reader asks only of a new one.
    recent_kinds: Vec<Key>,
}

const RECENT_KINDS: usize = 4096;

impl Default for Foresight {
    fn default() -> Self {
        Self { recent_kinds: vec![0; RECENT_KINDS] }
    }
}

impl Foresight {
    #[inline(always)]
    pub fn glance_at(&mut self, fresh: &Fresh) -> Glance {
        let mut glance = Glance::at(fresh);
        let kind = glance.shape.kind;
        if std::mem::replace(&mut self.recent_kinds[kind as usize % RECENT_KINDS], kind) != kind {
            glance.clues = Some(glance.clues(fresh));
        }
        glance.meaning = Some(glance.meaning(fresh.text));
        glance
    }
}
