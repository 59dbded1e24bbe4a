//! What the caller asks for.

use super::Weights;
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
    /// With one, lines are ranked while the next are read. The digest is the same without.
    pub helper: Option<Helper>,
}

/// Starts a job on another thread. The digest never waits for a job that has not begun.
pub type Helper = fn(Box<dyn FnOnce() + Send>);
