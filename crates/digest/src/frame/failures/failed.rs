//! What is said of the failures, once all of them are known.

use foldhash::HashSet;

use super::Gathered;
use crate::devices::causes::{Causes, Counts};
use crate::devices::test_names::TestNames;
use crate::page::{Page, Reason};
use crate::rank::Reported;
use crate::text::Excerpt;

/// With fewer failing tests, their reports say it all, and no list of causes is needed.
const MIN_TESTS_FOR_CAUSES: u64 = 4;
/// Where no more have failed, each is worth showing, since each has its own place and values.
pub const MAX_SHOWN_EACH: u64 = 8;
/// Fewer stack traces are left to the ranking.
const MIN_TRACES: u64 = 8;
/// A longer list of the runner's is given only by its names.
const MAX_LISTED_LINES: usize = 12;
const MAX_LISTED_BYTES: usize = 240;

#[derive(Default)]
pub struct Failed {
    names: TestNames,
    /// The runner's total is the number of `names`.
    are_all_named: bool,
    /// With what one failure is called.
    causes: Option<(Causes, &'static str, Counts)>,
    total: Option<Excerpt>,
    pub reported: Reported,
    /// An example of each failure, where there are only a few.
    each: Vec<Vec<Excerpt>>,
    accounted: HashSet<u64>,
    /// Of the reports of tests.
    pub bytes: u64,
}

impl Failed {
    pub(super) fn new(gathered: Gathered) -> Self {
        let Gathered {
            listed,
            reported,
            judged,
            of_tests,
            of_list,
            of_traces,
            totals,
            of_known_causes,
            harmless,
            failing,
            mut each,
            mut accounted,
            bytes,
        } = gathered;
        // A short list is shown line by line, even if a longer list of names is taken from elsewhere.
        if listed.numbers.len() <= MAX_LISTED_LINES {
            listed.numbers.iter().for_each(|number| _ = accounted.remove(number));
        }
        let verdicts = judged.numbers.clone();
        let mut sources: Vec<_> =
            [listed, reported, judged].into_iter().filter(|names| names.count() > 0).collect();
        let agreeing = sources.iter().position(|names| totals.agree_with(names.count()));
        let most = (0..sources.len()).rev().max_by_key(|&at| sources[at].count());
        let names = agreeing.or(most).map(|at| sources.swap_remove(at)).unwrap_or_default();
        let of_tests = if of_tests.total() > 0 { of_tests } else { of_list };
        let counts = match () {
            _ if totals.agree_with(of_tests.total()) => Counts::Exact,
            _ if totals.is_given() => Counts::Disputed,
            _ => Counts::Least,
        };
        let causes = if of_tests.total() > 0 {
            Some((of_tests, "failing test", counts))
        } else {
            (of_traces.total() >= MIN_TRACES).then_some((of_traces, "stack trace", Counts::Least))
        };
        let mut spare = harmless;
        if causes.as_ref().is_some_and(|(causes, ..)| causes.total() > MAX_SHOWN_EACH) {
            spare.extend(of_known_causes);
            each.clear();
        }
        // The lines that give the verdicts stand among the passes, and many of them say no more than their names.
        spare.extend(
            verdicts
                .into_iter()
                .skip(MAX_LISTED_LINES / 2)
                .filter(|_| causes.is_some())
                .map(|number| number..=number),
        );
        spare.sort_by_key(|lines| *lines.start());
        let total = totals.last.map(|(line, _)| line);
        Self {
            names,
            are_all_named: agreeing.is_some(),
            causes,
            total,
            reported: Reported { failing, spare },
            each,
            accounted,
            bytes,
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.has_tests() && self.causes.is_none()
    }

    pub fn has_tests(&self) -> bool {
        self.names.count() > 0 || self.total.is_some()
    }

    /// Whether the line says no more than the summary and the examples do.
    pub fn accounts_for(&self, number: u64) -> bool {
        !self.is_empty() && self.accounted.contains(&number)
    }

    /// About how much room it takes to name the tests, and to show an example of each cause.
    pub fn wanted_bytes(&self) -> usize {
        let of_examples = self
            .causes
            .iter()
            .flat_map(|(causes, ..)| causes.examples())
            .flatten()
            .map(|line| line.text.len() + 1)
            .sum::<usize>();
        self.names_bytes() + of_examples
    }

    pub fn describe_causes(&self, page: &mut Page) {
        self.total.iter().for_each(|line| _ = page.show(line.quote(), Reason::Failure("the runner's total")));
        let mut notes = page.notes(page.left() / 4);
        if let Some((causes, noun, counts)) = &self.causes
            && causes.total() >= MIN_TESTS_FOR_CAUSES
            && causes.total() * 3 > causes.examples().count() as u64 * 4
        {
            causes.describe(&mut notes, noun, *counts);
        }
        page.add_notes(notes);
    }

    pub fn names_bytes(&self) -> usize {
        if self.names.count() > 1 { self.names.bytes() } else { 0 }
    }

    /// Names the failing tests, unless the page shows each of them and pruning will leave it alone.
    pub fn name_tests(&self, page: &mut Page, will_be_pruned: bool) {
        if self.names.count() > 1
            && (will_be_pruned || self.names.numbers.iter().any(|&number| !page.has(number)))
        {
            let mut notes = page.notes(usize::MAX);
            self.names.describe(&mut notes, self.are_all_named);
            page.add_notes(notes);
        }
    }

    /// The runner's list comes first if it is short, and then one whole example of each cause.
    pub fn show_examples(&self, page: &mut Page) {
        let listed = &self.names.lines;
        page.within(page.left() / 2, |page| {
            for line in listed.iter().filter(|_| listed.len() <= MAX_LISTED_LINES) {
                page.show_clipped(
                    line.quote(),
                    MAX_LISTED_BYTES,
                    Reason::Failure("a test that the runner lists as failed"),
                );
            }
        });
        self.examples().for_each(|lines| {
            _ = page.show_whole(lines, Reason::Failure("the first failure with its cause"))
        });
    }

    fn examples(&self) -> impl Iterator<Item = &[Excerpt]> {
        self.causes
            .iter()
            .flat_map(|(causes, ..)| causes.examples())
            .chain(self.each.iter().map(Vec::as_slice))
    }
}
