//! Each proposer looks at all that has been read, and offers candidates for the page. It owns no line and knows nothing
//! of the room, so one that guesses wrong only wastes some of it.

mod asked;
mod banners;
mod best_first;
mod candidate;
mod counts;
mod hunks;
mod json;
mod needs;
mod outline;
mod ranked;
mod records;
mod reports;
mod standouts;
mod test_names;

pub use candidate::{Candidate, Offer, Tier};
pub use ranked::Weights;

use crate::read::Text;

/// How the command is taken to have ended.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// By its exit code, or by what its lines report.
    pub has_failed: bool,
    /// The text is the log of a run, and that run failed.
    pub is_failed_log: bool,
}

pub struct Candidates<'a> {
    all: Vec<Candidate<'a>>,
    order: Vec<usize>,
}

impl<'a> Candidates<'a> {
    pub fn of(text: &'a Text, outcome: Outcome, weights: &Weights) -> Self {
        let mut all = Vec::with_capacity(512);
        let mut ranking = ranked::Ranking::of(text, weights);
        reports::propose(text, outcome, &mut ranking, &mut all);
        ranking.propose(outcome, &mut all);
        test_names::propose(text, &mut all);
        banners::propose(text, outcome, &mut all);
        asked::propose(text, outcome, &mut all);
        standouts::propose(text, outcome, &mut all);
        counts::propose(text, outcome, &mut all);
        outline::propose(text, outcome, &mut all);
        json::propose(text, &mut all);
        hunks::propose(text, &mut all);
        Self { order: candidate::order(&mut all), all }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// From the best down, as far as they are worth so much.
    pub fn best(&self, min_worth: f32) -> impl Iterator<Item = &Candidate<'a>> {
        self.order.iter().map(|&at| &self.all[at]).take_while(move |candidate| candidate.worth >= min_worth)
    }
}
