//! `cargo bench --bench words -- FILE...` times the search for failure words against aho-corasick, line by line.

use std::hint::black_box;
use std::time::Instant;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use dsh_spill_digest::for_benchmarks::{count_failure_words, failure_words};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths = std::env::args().skip(1).filter(|arg| !arg.starts_with("--"));
    let texts: Vec<_> = paths.map(std::fs::read).collect::<Result<_, _>>()?;
    let lines: Vec<_> = texts.iter().flat_map(|text| text.split(|&byte| byte == b'\n')).collect();
    if lines.is_empty() {
        println!("Give it some logs to search.");
        return Ok(());
    }
    let theirs = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::DFA))
        .build(failure_words())?;
    let seconds = |count: &dyn Fn(&[u8]) -> usize| {
        let started = Instant::now();
        black_box(lines.iter().map(|line| count(line)).sum::<usize>());
        started.elapsed().as_secs_f64()
    };
    let mut ratios: Vec<_> = (0..9)
        .map(|_| seconds(&|line| theirs.find_iter(line).count()) / seconds(&count_failure_words))
        .collect();
    ratios.sort_by(f64::total_cmp);
    println!("On {} lines, aho-corasick takes {:.1} times as long as ours.", lines.len(), ratios[4]);
    Ok(())
}
