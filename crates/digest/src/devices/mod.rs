//! What the forms share: ways to count, to notice and to sum up.

pub mod causes;
pub mod files;
pub mod outline;
pub mod patch;
pub mod tags;
pub mod tally;
pub mod test_names;
pub mod tokens;
pub mod tree;
pub mod watch;
