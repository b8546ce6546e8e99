//! Changing a document at a [singular](Path::singular) path, by copying its text around the change.

use std::ops::Range;

use super::path::Leg;
use super::{Json, Path, compare_keys};

/// A way to put a value into a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// In place of what is at the path, or as something new.
    Set,
    /// Only as something new.
    Insert,
    /// Only in place of what is there.
    Replace,
    /// At the end of the array at the path.
    ArrayAppend,
    /// Before the cell at the path.
    ArrayInsert,
}

impl Edit {
    /// Appends the changed document. It is unchanged if the path leads to no fit place.
    pub fn write(self, out: &mut Vec<u8>, document: Json<'_>, path: &Path, value: Json<'_>) {
        let mut splicer = Splicer { out, document };
        let changed = match (self, path.find(document)) {
            (Edit::Set | Edit::Replace, Some(old)) => {
                splicer.splice(document.range_of(old.0), &[value.0]);
                Some(())
            }
            (Edit::ArrayAppend, Some(array)) => {
                splicer.add_cell(array, usize::MAX, value);
                Some(())
            }
            (Edit::Set | Edit::Insert, None) | (Edit::ArrayInsert, _) => {
                splicer.add(path, value, self != Edit::ArrayInsert)
            }
            _ => None,
        };
        if changed.is_none() {
            out.extend_from_slice(document.0);
        }
    }
}

/// Appends the document without the value at the path.
pub fn remove(out: &mut Vec<u8>, document: Json<'_>, path: &Path) {
    let Range { start, end } = entry_at(document, path).unwrap_or_default();
    let range = match (&document.0[..start], &document.0[end..]) {
        ([.., b',', b' '], _) => start - 2..end,
        ([_, ..], [b',', b' ', ..]) => start..end + 2,
        _ => start..end,
    };
    Splicer { out, document }.splice(range, &[]);
}

/// Where the element, or the member with its key, lies that a path leads to.
fn entry_at(document: Json<'_>, path: &Path) -> Option<Range<usize>> {
    let (mut json, mut entry) = (document, None);
    for leg in &path.legs {
        let child = path.step(leg, json)?;
        let Range { start, end } = document.range_of(child.0);
        match leg {
            Leg::Member(key) => entry = Some(start.checked_sub(key.len() + r#""": "#.len())?..end),
            _ if json.is_array() => entry = Some(start..end),
            _ => {}
        }
        json = child;
    }
    entry
}

struct Splicer<'a> {
    out: &'a mut Vec<u8>,
    document: Json<'a>,
}

impl Splicer<'_> {
    fn splice(&mut self, range: Range<usize>, parts: &[&[u8]]) {
        self.out.extend_from_slice(&self.document.0[..range.start]);
        for part in parts {
            self.out.extend_from_slice(part);
        }
        self.out.extend_from_slice(&self.document.0[range.end..]);
    }

    /// Adds a value where the last leg points, if there is something to add it to.
    fn add(&mut self, path: &Path, value: Json<'_>, wraps: bool) -> Option<()> {
        let (last, legs) = path.legs.split_last()?;
        let parent = path.follow(legs, self.document)?;
        match last {
            Leg::Member(key) if parent.is_object() => self.add_member(parent, key, value),
            Leg::Cell(index) if wraps || parent.is_array() => {
                self.add_cell(parent, index.start(parent), value);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_member(&mut self, object: Json<'_>, key: &[u8], value: Json<'_>) {
        let mut keys = object.members().map(|(key, _)| key);
        let next = keys.find(|other| compare_keys(other, key).is_gt());
        let next = next.map(|key| self.document.range_of(key).start.saturating_sub(1));
        let (at, before, after) = self.gap(object, next);
        self.splice(at..at, &[before, b"\"", key, b"\": ", value.0, after]);
    }

    /// Anything but an array is first wrapped in one.
    fn add_cell(&mut self, array: Json<'_>, position: usize, value: Json<'_>) {
        if !array.is_array() {
            let [first, second] = match position {
                0 => [value.0, array.0],
                _ => [array.0, value.0],
            };
            let range = self.document.range_of(array.0);
            return self.splice(range, &[b"[", first, b", ", second, b"]"]);
        }
        let next = array.elements().nth(position);
        let next = next.map(|element| self.document.range_of(element.0).start);
        let (at, before, after) = self.gap(array, next);
        self.splice(at..at, &[before, value.0, after]);
    }

    /// The place before `next`, or else at the container's end, with the commas around an entry.
    fn gap(&self, container: Json<'_>, next: Option<usize>) -> (usize, Comma, Comma) {
        let end = self.document.range_of(container.0).end - 1;
        match next {
            Some(next) => (next, b"", b", "),
            None if container.0.len() > 2 => (end, b", ", b""),
            None => (end, b"", b""),
        }
    }
}

type Comma = &'static [u8];
