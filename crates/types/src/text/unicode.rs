//! Comparison and keys for `utf8mb4_0900_ai_ci`.
//!
//! A key spends one byte on each weight that an ASCII character has. Any other weight takes
//! three: the code of the gap it falls in between those, and then itself. Both keep the order.

use std::cmp::Ordering;

use super::utf8;
use super::weights::{self, Weights};

/// The distinct weights of ASCII characters, ascending.
static ASCII_WEIGHTS: [u16; 74] = {
    let mut sorted = [u16::MAX; 74];
    let mut rank = 0;
    while rank < sorted.len() {
        let previous = if rank == 0 { 0 } else { sorted[rank - 1] };
        let mut byte = 0;
        while byte < 128 {
            let weight = weights::entry(byte);
            if previous < weight && weight < sorted[rank] {
                sorted[rank] = weight;
            }
            byte += 1;
        }
        rank += 1;
    }
    sorted
};

/// The code of a byte that is ignorable or not ASCII.
const NOT_PLAIN: u8 = 0;

/// The key byte of each text byte.
static CODES: [u8; 256] = {
    let mut codes = [NOT_PLAIN; 256];
    let mut byte = 0;
    while byte < 128 {
        let mut rank = 0;
        while rank < ASCII_WEIGHTS.len() {
            if ASCII_WEIGHTS[rank] == weights::entry(byte as u32) {
                codes[byte] = code_of_rank(rank);
            }
            rank += 1;
        }
        byte += 1;
    }
    codes
};

/// Even, so that the odd number below is left for the gap before the weight.
const fn code_of_rank(rank: usize) -> u8 {
    2 * rank as u8 + 2
}

#[inline]
fn code(byte: u8) -> u8 {
    CODES[usize::from(byte)]
}

/// Whether a byte is a whole character with exactly one weight.
#[inline]
pub(super) fn is_plain(byte: u8) -> bool {
    code(byte) != NOT_PLAIN
}

fn weigh(text: &[u8]) -> impl Iterator<Item = u16> {
    utf8::chars(text).flat_map(Weights::of)
}

#[inline]
pub(super) fn compare(a: &[u8], b: &[u8]) -> Ordering {
    for (at, (&x, &y)) in a.iter().zip(b).enumerate() {
        if x == y {
            continue;
        }
        if !is_plain(x) || !is_plain(y) {
            return compare_from(a, b, at);
        }
        if code(x) != code(y) {
            return code(x).cmp(&code(y));
        }
    }
    let shared = a.len().min(b.len());
    match a.get(shared).or(b.get(shared)) {
        Some(&next) if !is_plain(next) => compare_from(a, b, shared),
        _ => a.len().cmp(&b.len()),
    }
}

/// Compares by weights, given that the bytes before `at` differ only in ASCII letter case.
fn compare_from(a: &[u8], b: &[u8], mut at: usize) -> Ordering {
    let splits = |text: &[u8], at| text.get(at).copied().is_some_and(utf8::is_continuation);
    while at > 0 && (splits(a, at) || splits(b, at)) {
        at -= 1;
    }
    weigh(&a[at..]).cmp(weigh(&b[at..]))
}

#[inline]
pub(super) fn append_key(text: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.extend(text.iter().map(|&byte| code(byte)));
    // Without an early exit, this check is vectorized.
    if out[start..]
        .iter()
        .fold(false, |odd, &code| odd | (code == NOT_PLAIN))
    {
        out.truncate(start);
        append_weights(text, out);
    }
}

fn append_weights(text: &[u8], out: &mut Vec<u8>) {
    for point in utf8::chars(text) {
        match u8::try_from(point) {
            Ok(byte) if is_plain(byte) => out.push(code(byte)),
            _ => Weights::of(point).for_each(|weight| append_weight(weight, out)),
        }
    }
}

fn append_weight(weight: u16, out: &mut Vec<u8>) {
    match ASCII_WEIGHTS.binary_search(&weight) {
        Ok(rank) => out.push(code_of_rank(rank)),
        Err(rank) => {
            let [high, low] = weight.to_be_bytes();
            out.extend([code_of_rank(rank) - 1, high, low]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::samples::random_text;

    #[test]
    fn shortcuts_agree_with_the_weights() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let (a, b) = (random_text(&mut rng), random_text(&mut rng));
            assert_eq!(compare(&a, &b), weigh(&a).cmp(weigh(&b)), "{a:?} {b:?}");
        }
    }
}
