//! Writing objects with their members in order.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Json, separate, unescape};

/// The order of two keys, given with their escapes, in an object.
#[inline]
pub fn compare_keys(left: &[u8], right: &[u8]) -> Ordering {
    let (left, right) = (unescape(left), unescape(right));
    left.len().cmp(&right.len()).then_with(|| left.cmp(&right))
}

/// Appends all that precedes a member's value. The key is given with its escapes.
#[inline]
pub fn write_member_key(out: &mut Vec<u8>, key: &[u8]) {
    separate(out);
    out.push(b'"');
    out.extend_from_slice(key);
    out.extend_from_slice(b"\": ");
}

/// Buffers for putting one object after another in order.
#[derive(Default)]
pub struct MemberSorter {
    object: Vec<u8>,
    /// Each member's key and value.
    members: Vec<(Range<usize>, Range<usize>)>,
}

impl MemberSorter {
    /// Orders the object that fills `out` from `start` on. Of equal keys the last stays.
    pub fn sort(&mut self, out: &mut Vec<u8>, start: usize) {
        self.object.clear();
        self.object.extend_from_slice(&out[start..]);
        let (text, object) = (&self.object, Json(&self.object));
        self.members.clear();
        for (key, value) in object.members() {
            let member = (object.range_of(key), object.range_of(value.0));
            self.members.push(member);
        }
        let key = |member: &(Range<usize>, _)| &text[member.0.clone()];
        self.members.reverse();
        self.members.sort_by(|a, b| compare_keys(key(a), key(b)));
        self.members.dedup_by(|a, b| key(a) == key(b));

        out.truncate(start + 1);
        for member in &self.members {
            write_member_key(out, key(member));
            out.extend_from_slice(&text[member.1.clone()]);
        }
        out.push(b'}');
    }
}
