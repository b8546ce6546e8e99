//! PAD SPACE: byte order, as if endless spaces followed each string.
//!
//! So `'a\t'` sorts before `'a'`. In a key, a byte after each space tells how the rest of the
//! string compares with that padding.

use std::cmp::Ordering;

const BELOW_PADDING: u8 = 0;
const PADDING: u8 = 1;
const ABOVE_PADDING: u8 = 2;

pub(super) fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let shared = a.len().min(b.len());
    let first_after_spaces = |rest: &[u8]| *rest.iter().find(|&&b| b != b' ').unwrap_or(&b' ');
    a[..shared]
        .cmp(&b[..shared])
        .then_with(|| first_after_spaces(&a[shared..]).cmp(&first_after_spaces(&b[shared..])))
}

pub(super) fn append_key(text: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(text);
    pad_key(out, start, b' ');
}

/// Makes the key in `out[start..]` order as if the byte `space` followed it without end.
pub(super) fn pad_key(out: &mut Vec<u8>, start: usize, space: u8) {
    let last = out[start..].iter().rposition(|&byte| byte != space);
    let mut read = start + last.map_or(0, |last| last + 1);
    let spaces = out[start..read].iter().filter(|&&byte| byte == space);
    let mut write = read + spaces.count();
    out.resize(write, 0);
    // Moving the bytes from the end needs no second buffer.
    let mut marker = PADDING;
    while read < write {
        read -= 1;
        let byte = out[read];
        match byte.cmp(&space) {
            Ordering::Less => marker = BELOW_PADDING,
            Ordering::Greater => marker = ABOVE_PADDING,
            Ordering::Equal => {
                write -= 1;
                out[write] = marker;
            }
        }
        write -= 1;
        out[write] = byte;
    }
    out.extend([space, PADDING]);
}
