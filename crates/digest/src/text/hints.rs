//! What the caller knows of a text.

use super::rules::{self, Meaning};

/// Without these, the digest goes by the text alone, and by any markers of the harness's shell in it.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// The command that printed the text.
    pub command: Option<String>,
    /// Any other than 0 means that it failed.
    pub exit_code: Option<i32>,
    /// Where stderr starts.
    pub stderr: Stderr,
}

/// Where the line `[stderr]` stands, which the shell puts between the two streams.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stderr {
    /// The last such line is taken for it.
    #[default]
    Unknown,
    /// The shell added none.
    Absent,
    /// At this offset in bytes.
    At(u64),
}

impl Hints {
    /// The first word of each part of the command, without its directory. `cd` does not count.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &str> {
        let parts = self.command.iter().flat_map(|command| command.split(['|', ';', '&', '\n', '(']));
        parts
            .filter_map(|part| {
                part.split_whitespace().find(|word| !word.contains('=') && *word != "git")?.rsplit('/').next()
            })
            .filter(|&program| program != "cd")
    }

    /// The model asked to read something, and not to run it.
    pub(crate) fn prints_a_file(&self) -> bool {
        let mut programs = self.programs().peekable();
        programs.peek().is_some() && programs.all(|program| rules::is(Meaning::Printer, program.as_bytes()))
    }
}
