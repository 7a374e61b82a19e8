//! Spelling suggestions by edit distance.

use std::fmt::Display;

use crate::limits::MAX_CANDIDATES;

/// Longer words are not compared, as no one types them.
const MAX_LENGTH: usize = 200;

/// The candidate nearest to `word`, if one is near enough to be a typo. The first wins a tie.
pub fn nearest<T: AsRef<[u8]>>(word: &[u8], candidates: impl IntoIterator<Item = T>) -> Option<T> {
    nearest_by(word, candidates, |candidate| candidate.as_ref())
}

/// Like [`nearest`], with `spelling` giving the text of each candidate.
pub fn nearest_by<T>(
    word: &[u8],
    candidates: impl IntoIterator<Item = T>,
    spelling: impl Fn(&T) -> &[u8],
) -> Option<T> {
    nearest_among(word, candidates.into_iter().take(MAX_CANDIDATES), spelling)
}

/// Like [`nearest_by`], for a caller that bounds the number of candidates itself.
pub fn nearest_among<T>(
    word: &[u8],
    candidates: impl IntoIterator<Item = T>,
    spelling: impl Fn(&T) -> &[u8],
) -> Option<T> {
    // A numbered name has no spelling.
    let word = Some(word).filter(|word| (1..=MAX_LENGTH).contains(&word.len()))?;
    let mut allowed = (word.len() / 3).clamp(1, 3);
    // Any two single letters have an edit distance of 1.
    let shortest = if word.len() == 1 { 2 } else { 1 };
    let letters = letter_set(word);
    let mut nearest = None;
    for candidate in candidates {
        let other = spelling(&candidate);
        let is_near = other.len().abs_diff(word.len()) <= allowed
            && (letters ^ letter_set(other)).count_ones() as usize <= 2 * allowed
            && other.len() >= shortest
            && other != word
            && is_within(word, other, allowed);
        if is_near {
            allowed =
                (1..allowed).take_while(|&distance| !is_within(word, other, distance)).count();
            nearest = Some(candidate);
            if allowed == 0 {
                break;
            }
        }
    }
    nearest
}

/// The message suffix that suggests `word`; empty for `None`.
pub fn did_you_mean(word: Option<impl Display>) -> String {
    word.map(|word| format!("; did you mean '{word}'?")).unwrap_or_default()
}

/// Whether at most `distance` insertions, deletions, substitutions or transpositions turn `a` into
/// `b`. For a small bound, this is many times as fast as computing the edit distance.
fn is_within(a: &[u8], b: &[u8], distance: usize) -> bool {
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[common..], &b[common..]) {
        ([], rest) | (rest, []) => rest.len() <= distance,
        (a, b) if distance == 0 || a.len().abs_diff(b.len()) > distance => false,
        (a, b) => {
            let is_swap = a.get(1) == b.first() && b.get(1) == a.first();
            let skips = [(1, 1), (1, 0), (0, 1)].into_iter().chain(is_swap.then_some((2, 2)));
            skips.into_iter().any(|(i, j)| is_within(&a[i..], &b[j..], distance - 1))
        }
    }
}

/// One edit changes at most two bits of this, which rules most candidates out cheaply.
fn letter_set(word: &[u8]) -> u128 {
    word.iter().fold(0, |set, byte| set | 1 << (byte & 127))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::{is_within, nearest};

    #[test]
    fn is_within_agrees_with_the_edit_distance() {
        let words = (1..=4)
            .flat_map(|length| vec!["abc".chars(); length].into_iter().multi_cartesian_product());
        let words = words.map(String::from_iter).collect_vec();
        for (a, b) in words.iter().cartesian_product(&words) {
            let distance = (0..).find(|&distance| is_within(a.as_bytes(), b.as_bytes(), distance));
            assert_eq!(distance, Some(strsim::osa_distance(a, b)), "{a} {b}");
        }
    }

    #[test]
    fn only_typos_get_suggestions() {
        assert_eq!(nearest(b"stroe", ["load", "store"]), Some("store"));
        assert_eq!(
            nearest(b"accumulate", ["acumulat", "accumulat", "accumulates"]),
            Some("accumulat")
        );
        assert_eq!(nearest(b"banana", ["load", "store"]), None);
        assert_eq!(nearest(b"a", ["b"]), None);
        assert_eq!(nearest(b"", ["b"]), None);
    }
}
