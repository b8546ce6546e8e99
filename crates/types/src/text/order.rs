//! Comparison and keys, for any way of giving weights to characters.
//!
//! Most ASCII characters are *plain*: they have one weight, for which one byte stands in a key.
//! Text made of those is compared through a table of 256 codes, without being decoded.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::{padded, utf8};

/// The code of a byte that is not plain.
pub(super) const NOT_PLAIN: u8 = 0;

pub(super) trait Order {
    /// What [`append_weight`](Order::append_weight) writes for each plain byte.
    fn codes(&self) -> &[u8; 256];

    fn weights(&self, point: u32) -> impl Iterator<Item = u32>;

    /// Appends bytes that order as weights do, and begin the bytes of no other weight.
    fn append_weight(&self, weight: u32, out: &mut Vec<u8>);

    #[inline]
    fn code(&self, byte: u8) -> u8 {
        self.codes()[usize::from(byte)]
    }

    #[inline]
    fn is_plain(&self, byte: u8) -> bool {
        self.code(byte) != NOT_PLAIN
    }

    #[inline]
    fn compare(&self, a: &[u8], b: &[u8]) -> Ordering {
        let at = match compare_plain(self, a, b) {
            ControlFlow::Break(order) => return order,
            ControlFlow::Continue(at) => at,
        };
        let is_plain_tail = |tail: &[u8]| tail.first().is_none_or(|&next| self.is_plain(next));
        match (&a[at..], &b[at..]) {
            ([], tail) | (tail, []) if is_plain_tail(tail) => a.len().cmp(&b.len()),
            _ => compare_weights(self, a, b, at),
        }
    }

    /// Compares as if endless spaces followed each string.
    fn compare_padded(&self, a: &[u8], b: &[u8]) -> Ordering {
        let at = match compare_plain(self, a, b) {
            ControlFlow::Break(order) => return order,
            ControlFlow::Continue(at) => character_start(a, b, at),
        };
        let space = self.weights(b' '.into()).next();
        let (mut a, mut b) = (weigh(self, &a[at..]).fuse(), weigh(self, &b[at..]).fuse());
        loop {
            match (a.next(), b.next()) {
                (None, None) => return Ordering::Equal,
                (x, y) if x.or(space) != y.or(space) => return x.or(space).cmp(&y.or(space)),
                _ => {}
            }
        }
    }

    #[inline]
    fn append_key(&self, text: &[u8], out: &mut Vec<u8>) {
        let (start, codes) = (out.len(), self.codes());
        out.extend(text.iter().map(|&byte| codes[usize::from(byte)]));
        // Without an early exit, this check is vectorized.
        if out[start..]
            .iter()
            .fold(false, |odd, &code| odd | (code == NOT_PLAIN))
        {
            out.truncate(start);
            append_weights(self, text, out);
        }
    }

    fn append_padded_key(&self, text: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        self.append_key(text, out);
        padded::pad_key(out, start, self.code(b' '));
    }
}

/// The order if plain bytes decide it, and otherwise how many leading bytes weigh the same.
#[inline]
fn compare_plain<O: Order + ?Sized>(order: &O, a: &[u8], b: &[u8]) -> ControlFlow<Ordering, usize> {
    for (at, (&x, &y)) in a.iter().zip(b).enumerate() {
        if x == y {
            continue;
        }
        if !order.is_plain(x) || !order.is_plain(y) {
            return ControlFlow::Continue(at);
        }
        if order.code(x) != order.code(y) {
            return ControlFlow::Break(order.code(x).cmp(&order.code(y)));
        }
    }
    ControlFlow::Continue(a.len().min(b.len()))
}

#[inline(never)]
fn compare_weights<O: Order + ?Sized>(order: &O, a: &[u8], b: &[u8], at: usize) -> Ordering {
    let at = character_start(a, b, at);
    weigh(order, &a[at..]).cmp(weigh(order, &b[at..]))
}

/// The last place up to `at` where a character begins in both strings.
fn character_start(a: &[u8], b: &[u8], mut at: usize) -> usize {
    let splits = |text: &[u8], at| text.get(at).copied().is_some_and(utf8::is_continuation);
    while at > 0 && (splits(a, at) || splits(b, at)) {
        at -= 1;
    }
    at
}

fn weigh<O: Order + ?Sized>(order: &O, text: &[u8]) -> impl Iterator<Item = u32> {
    utf8::chars(text).flat_map(|point| order.weights(point))
}

#[inline(never)]
fn append_weights<O: Order + ?Sized>(order: &O, text: &[u8], out: &mut Vec<u8>) {
    for point in utf8::chars(text) {
        match u8::try_from(point) {
            Ok(byte) if order.is_plain(byte) => out.push(order.code(byte)),
            _ => order
                .weights(point)
                .for_each(|weight| order.append_weight(weight, out)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::samples::random_text;
    use crate::text::{simple, unicode};

    #[test]
    fn shortcuts_agree_with_the_weights() {
        fn check(order: &impl Order, a: &[u8], b: &[u8]) {
            let expected = weigh(order, a).cmp(weigh(order, b));
            assert_eq!(order.compare(a, b), expected, "{a:?} {b:?}");
        }
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let (a, b) = (random_text(&mut rng), random_text(&mut rng));
            check(&unicode::PRIMARY, &a, &b);
            check(&simple::GENERAL_CI, &a, &b);
        }
    }
}
