//! Puts indices in order of falling worth. It sorts no further than it is read.

/// Worths are first dealt into so many heaps, of which each doubling has 32, from 128 down.
const HEAPS: usize = 512;

/// Of two that are worth the same, the lower index comes first. No worth may be negative.
pub fn best_first(worths: impl Iterator<Item = (usize, f32)>) -> impl Iterator<Item = usize> {
    let key_of = |(at, worth): (usize, f32)| u64::from(!worth.to_bits()) << 32 | at as u64;
    let heap_of = move |key: u64| ((key.saturating_sub(key_of((0, 128.0))) >> 50) as usize).min(HEAPS - 1);
    let (keys, mut ends): (Vec<_>, _) = (worths.map(key_of).collect(), [0u32; HEAPS]);
    keys.iter().for_each(|&key| ends[heap_of(key)] += 1);
    ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut dealt = vec![0; keys.len()];
    for key in keys {
        dealt[ends[heap_of(key)] as usize] = key;
        ends[heap_of(key)] += 1;
    }
    let mut sorted = 0;
    (0..dealt.len()).map(move |at| {
        if at == sorted {
            sorted = ends[heap_of(dealt[at])] as usize;
            dealt[at..sorted].sort_unstable();
        }
        dealt[at] as u32 as usize
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let worths: Vec<_> = (0..5000).map(|n| (n * 7919 % 700) as f32 * 0.5f32.powi(n % 30 - 3)).collect();
        let mut sorted: Vec<_> = (0..worths.len()).collect();
        sorted.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
        assert!(best_first(worths.into_iter().enumerate()).eq(sorted));
    }
}
