//! Comparison and keys for `utf8mb4_bin`: byte order, as if endless spaces followed each string.
//!
//! So `'a\t'` sorts before `'a'`. In a key, a byte after each space tells how the rest of the
//! string compares with that padding.

use std::cmp::Ordering;

const BELOW_PADDING: [u8; 2] = [b' ', 0];
const PADDING: [u8; 2] = [b' ', 1];
const ABOVE_PADDING: [u8; 2] = [b' ', 2];

pub(super) fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let shared = a.len().min(b.len());
    let first_after_spaces = |rest: &[u8]| *rest.iter().find(|&&b| b != b' ').unwrap_or(&b' ');
    a[..shared]
        .cmp(&b[..shared])
        .then_with(|| first_after_spaces(&a[shared..]).cmp(&first_after_spaces(&b[shared..])))
}

pub(super) fn append_key(text: &[u8], out: &mut Vec<u8>) {
    let mut spaces = 0;
    for &byte in text {
        if byte == b' ' {
            spaces += 1;
            continue;
        }
        let space = if byte < b' ' {
            BELOW_PADDING
        } else {
            ABOVE_PADDING
        };
        for _ in 0..std::mem::take(&mut spaces) {
            out.extend(space);
        }
        out.push(byte);
    }
    out.extend(PADDING);
}
