//! Logs with the lines that explain their failure, and how much of those a preview shows.

use dsh_spill_digest::{Digest, Digested, Options, Weights};
use memchr::memmem;

/// About what the notice takes of a budget.
pub const NOTICE_BYTES: usize = 250;
const CAP: usize = 50_000;

pub struct Log {
    pub project: String,
    text: String,
    evidence: Vec<String>,
}

impl Log {
    /// From `{ name, text, evidence }`, where `name` is `<language>/<project>/...` or has no slash.
    pub fn parse(line: &str) -> Option<Self> {
        let record: serde_json::Value = serde_json::from_str(line).ok()?;
        let name = record["name"].as_str()?;
        let evidence = record["evidence"].as_array()?.iter().map(|line| line.as_str().map(Into::into));
        let project = name.split('/').nth(1).unwrap_or(name).into();
        Some(Self {
            project,
            text: record["text"].as_str()?.into(),
            evidence: evidence.collect::<Option<_>>()?,
        })
    }

    /// By a hash of the project's name, since the logs of one project are alike.
    pub fn fold(&self, folds: usize) -> usize {
        let hash = self
            .project
            .bytes()
            .fold(0x811C_9DC5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        (hash >> 8) as usize % folds
    }

    /// `None` for the budget stands for the bundle's defaults.
    pub fn digest(&self, weights: &Weights, budget: Option<usize>) -> Digested {
        let options = Options {
            max_room: budget.unwrap_or(CAP),
            auto: budget.is_none(),
            weights: weights.clone(),
            ..Options::default()
        };
        let mut digest = Digest::new(options);
        digest.write(self.text.as_bytes());
        digest.finish()
    }

    /// The share of the evidence that is in `shown`.
    pub fn score(&self, shown: &str) -> f64 {
        let mut plain = String::with_capacity(shown.len());
        for line in shown.lines().flat_map(|line| line.split('␍')) {
            plain.extend(line.split_whitespace().flat_map(|word| [word, " "]));
            plain.push('\n');
        }
        let found =
            self.evidence.iter().filter(|line| memmem::find(plain.as_bytes(), line.as_bytes()).is_some());
        found.count() as f64 / self.evidence.len() as f64
    }
}

/// What the harness leaves of a result when the context is full.
pub fn pruned(shown: &str) -> String {
    let characters: Vec<_> = shown.chars().collect();
    if characters.len() + NOTICE_BYTES <= 8192 {
        return shown.into();
    }
    characters[..4096]
        .iter()
        .chain(&['\n'])
        .chain(&characters[characters.len() - (1024 - NOTICE_BYTES)..])
        .collect()
}
