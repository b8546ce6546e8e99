//! Comparing documents, through keys whose bytes are in the order that MySQL gives them.

use std::cmp::Ordering;

use super::{Json, Kind, Opaque, unescape};
use crate::decimal::NumberText;

/// Ends a list of digits, characters or elements, and is less than any of them.
const END: u8 = 0;

/// Appends a key that is equal for equal documents, such as `1` and `1.0`. None starts another.
pub fn write_key(out: &mut Vec<u8>, json: Json<'_>) {
    let kind = json.kind();
    out.push(rank(kind));
    match kind {
        Kind::Null => {}
        Kind::Boolean => out.push((json.0 == b"true").into()),
        Kind::Integer | Kind::Unsigned | Kind::Decimal | Kind::Double | Kind::Time => {
            write_number(out, json.content());
        }
        Kind::String | Kind::Date | Kind::DateTime | Kind::Timestamp => {
            write_text(out, json.content());
        }
        Kind::Opaque => {
            let opaque = Opaque::of(json);
            out.push(opaque.field_type);
            out.extend(opaque.digits().map(|digit| digit + 1).chain([END]));
        }
        Kind::Array => {
            json.elements().for_each(|element| write_key(out, element));
            out.push(END);
        }
        Kind::Object => {
            write_length(out, json);
            for (key, value) in json.members() {
                write_text(out, key);
                write_key(out, value);
            }
        }
    }
}

/// The key for ORDER BY, under which MySQL tells arrays, and objects, apart only by their lengths.
pub fn write_sort_key(out: &mut Vec<u8>, json: Json<'_>) {
    if json.is_scalar() {
        return write_key(out, json);
    }
    out.push(rank(json.kind()));
    write_length(out, json);
}

fn rank(kind: Kind) -> u8 {
    match kind {
        Kind::Null => 1,
        Kind::Integer | Kind::Unsigned | Kind::Decimal | Kind::Double => 2,
        Kind::String => 3,
        Kind::Object => 4,
        Kind::Array => 5,
        Kind::Boolean => 6,
        Kind::Date => 7,
        Kind::Time => 8,
        Kind::DateTime | Kind::Timestamp => 9,
        Kind::Opaque => 10,
    }
}

fn write_length(out: &mut Vec<u8>, json: Json<'_>) {
    out.extend((json.children().count() as u32).to_be_bytes());
}

fn write_text(out: &mut Vec<u8>, content: &[u8]) {
    // UTF-8 has no byte 0xFF, so there is room to make way for the end.
    out.extend(unescape(content).iter().map(|byte| byte.saturating_add(1)));
    out.push(END);
}

/// Writes the sign, the place of the point and the significant digits of a number. The colons of
/// a time are passed over, which makes a number of it.
fn write_number(out: &mut Vec<u8>, text: &[u8]) {
    let mut parts = text.splitn(2, |&byte| byte == b'e');
    let (mantissa, exponent) = (parts.next().unwrap_or_default(), parts.next());
    let exponent = exponent.map_or(0.0, |digits| NumberText::scan(digits).to_f64()) as i16;
    let is_significant = |byte: &u8| matches!(byte, b'1'..=b'9');
    let first = mantissa.iter().position(is_significant);
    let Some((first, last)) = first.zip(mantissa.iter().rposition(is_significant)) else {
        return out.push(1);
    };
    let digits_in = |text: &[u8]| text.iter().filter(|byte| byte.is_ascii_digit()).count() as i16;
    let whole = mantissa.split(|&byte| byte == b'.').next();
    let point = digits_in(whole.unwrap_or_default()).wrapping_sub(digits_in(&mantissa[..first]));

    let is_negative = mantissa[0] == b'-';
    out.push(if is_negative { 0 } else { 2 });
    let start = out.len();
    out.extend((point.wrapping_add(exponent) ^ i16::MIN).to_be_bytes());
    out.extend(mantissa[first..=last].iter().filter(|b| b.is_ascii_digit()));
    out.push(END);
    if is_negative {
        out[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }
}

/// Buffers for comparing one pair of documents after another.
#[derive(Default)]
pub struct Comparer([Vec<u8>; 2]);

impl Comparer {
    pub fn compare(&mut self, left: Json<'_>, right: Json<'_>) -> Ordering {
        for (key, json) in self.0.iter_mut().zip([left, right]) {
            key.clear();
            write_key(key, json);
        }
        self.0[0].cmp(&self.0[1])
    }

    #[inline]
    pub fn equal(&mut self, left: Json<'_>, right: Json<'_>) -> bool {
        if left.0 == right.0 {
            return true;
        }
        match (left.kind(), right.kind()) {
            (Kind::String, Kind::String) | (Kind::Integer, Kind::Integer) => {
                left.content() == right.content()
            }
            (a, b) => rank(a) == rank(b) && self.compare(left, right).is_eq(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_in_mysqls_order() {
        let ascending = r#"null|-1e30|-10|-9.5|-9|-0.05|0|1e-16|0.05|0.5|1|9007199254740993|1e16|""|"\u0000"|"a"|"a "|"é"|{}|{"a": 2}|{"aa": 0}|{"b": 1}|{"a": 1, "b": 1}|[]|[1]|[1, 1]|[2]|false|true"#;
        let documents: Vec<_> = ascending.split('|').map(str::as_bytes).collect();
        for (i, left) in documents.iter().enumerate() {
            for (j, right) in documents.iter().enumerate() {
                let order = Comparer::default().compare(Json(left), Json(right));
                assert_eq!(order, i.cmp(&j), "{i} and {j}");
            }
        }
    }
}
