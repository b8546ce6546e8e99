//! Merging two documents.

use std::cmp::Ordering;
use std::iter::from_fn;

use super::{Json, compare_keys, separate, write_member_key};

/// Objects merge key by key, and all else into one array.
pub fn merge_preserve(out: &mut Vec<u8>, left: Json<'_>, right: Json<'_>) {
    if !left.is_object() || !right.is_object() {
        out.push(b'[');
        for element in left.wrapped().chain(right.wrapped()) {
            separate(out);
            out.extend_from_slice(element.0);
        }
        return out.push(b']');
    }
    out.push(b'{');
    for (key, values) in paired_members(left, right) {
        write_member_key(out, key);
        match values {
            Sides::Both(left, right) => merge_preserve(out, left, right),
            Sides::Left(value) | Sides::Right(value) => out.extend_from_slice(value.0),
        }
    }
    out.push(b'}');
}

/// Applies a patch by RFC 7396: its members replace those of the target, and a null removes one.
pub fn merge_patch(out: &mut Vec<u8>, target: Json<'_>, patch: Json<'_>) {
    if !patch.is_object() {
        return out.extend_from_slice(patch.0);
    }
    out.push(b'{');
    for (key, values) in paired_members(target, patch) {
        if matches!(values, Sides::Both(_, patch) | Sides::Right(patch) if patch.is_null()) {
            continue;
        }
        write_member_key(out, key);
        match values {
            Sides::Left(value) => out.extend_from_slice(value.0),
            Sides::Right(patch) => merge_patch(out, Json::NULL, patch),
            Sides::Both(value, patch) => merge_patch(out, value, patch),
        }
    }
    out.push(b'}');
}

enum Sides<'a> {
    Left(Json<'a>),
    Right(Json<'a>),
    Both(Json<'a>, Json<'a>),
}

/// The keys of two objects in order, each with its values.
fn paired_members<'a>(
    left: Json<'a>,
    right: Json<'a>,
) -> impl Iterator<Item = (&'a [u8], Sides<'a>)> {
    let (mut left, mut right) = (left.members().peekable(), right.members().peekable());
    from_fn(move || {
        let order = match (left.peek(), right.peek()) {
            (Some((left, _)), Some((right, _))) => compare_keys(left, right),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        match (
            left.next_if(|_| order.is_le()),
            right.next_if(|_| order.is_ge()),
        ) {
            (Some((key, left)), Some((_, right))) => Some((key, Sides::Both(left, right))),
            (Some((key, left)), None) => Some((key, Sides::Left(left))),
            (None, right) => right.map(|(key, right)| (key, Sides::Right(right))),
        }
    })
}
