//! Holds the latest pieces, and lets go of the earlier ones that no page will need.

use crate::options::Options;
use crate::propose::{Candidates, Outcome, Weights};
use crate::read::Text;
use crate::read::glance::Glance;
use crate::select::needed;
use crate::text::split::{Fresh, Splitter};

/// The pieces may take so much more memory than those that were kept the last time.
const WINDOW_BYTES: usize = 3 << 20;

pub struct Window {
    text: Text,
    max_memory: usize,
    max_room: usize,
    weights: Weights,
}

impl Window {
    /// For a text that has so many `bytes` or more.
    pub fn new(options: &Options, is_stamped: bool, bytes: usize) -> Self {
        let Options { hints, max_room, weights, .. } = options;
        // A text that has filled a block of the usual size most likely goes on.
        let text = Text::new(hints, is_stamped, if bytes < 256 << 10 { bytes } else { WINDOW_BYTES / 3 });
        Self { text, max_memory: WINDOW_BYTES + 2 * max_room, max_room: *max_room, weights: weights.clone() }
    }

    pub fn read(&mut self, splitter: &mut Splitter, block: &[u8]) {
        splitter.write(block, &mut |fresh| self.take(fresh));
    }

    pub fn finish(mut self, mut splitter: Splitter) -> Text {
        self.text.lines = splitter.finish(&mut |fresh| self.take(fresh));
        self.text.settle(true);
        self.text
    }

    fn take(&mut self, fresh: &Fresh) {
        self.push(fresh, &Glance::at(fresh));
    }

    #[inline]
    pub fn push(&mut self, fresh: &Fresh, glance: &Glance) {
        self.text.push(fresh, glance);
        if self.text.pieces.memory() > self.max_memory {
            self.thin();
        }
    }

    /// The exit code may not be known yet, so it keeps what any outcome would need.
    #[cold]
    fn thin(&mut self) {
        self.text.settle(false);
        let is_failed_log = self.text.census.is_log(&self.text.command) && self.text.census.reports > 0;
        let candidates =
            Candidates::of(&self.text, Outcome { has_failed: true, is_failed_log }, &self.weights);
        let stays = needed(&self.text, &candidates, self.max_room);
        self.text.retain(stays);
        self.max_memory = self.text.pieces.memory() + WINDOW_BYTES.max(self.text.pieces.memory() / 2);
    }
}
