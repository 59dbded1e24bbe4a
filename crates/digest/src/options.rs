//! What the caller asks for.

use crate::propose::Weights;
use crate::text::hints::Hints;

/// What a digest is made for.
#[derive(Clone, Default)]
pub struct Options {
    /// The most room that [`Digested::render`](crate::Digested::render) will be given.
    pub max_room: usize,
    /// `max_room` is only a cap, and the caller will give the room that [`Digested::wanted_room`](crate::Digested::wanted_room) asks for.
    pub auto: bool,
    /// What the caller knows of the text.
    pub hints: Hints,
    /// Only the fitter has reason to change them.
    pub weights: Weights,
}
