//! JSON documents, held as the text that MySQL prints for them.

use serde_json::Value as Json;

use crate::real;

/// The deepest that arrays and objects may nest.
pub const MAX_DEPTH: usize = 100;

/// Why a text is no document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    Syntax {
        reason: &'static str,
        position: usize,
    },
    TooDeep,
}

/// Checks a document and rewrites it in normal form: keys by length and then by bytes, the last
/// of equal keys kept, and a space after each colon and comma.
pub fn normalize(text: &[u8]) -> Result<Vec<u8>, Invalid> {
    let document = serde_json::from_slice(text).map_err(|error| explain(&error, text))?;
    let mut out = Vec::with_capacity(text.len());
    write(&mut out, &document, 0)?;
    Ok(out)
}

/// Appends a string in quotes.
pub fn write_string(out: &mut Vec<u8>, text: &str) {
    // Writing to a vector cannot fail.
    let _ = serde_json::to_writer(out, text);
}

/// Appends a finite double, in a form that does not read back as an integer.
pub fn write_double(out: &mut Vec<u8>, value: f64) {
    let start = out.len();
    real::write(out, value, real::DOUBLE_DIGITS, usize::MAX);
    if memchr::memchr2(b'.', b'e', &out[start..]).is_none() {
        out.extend_from_slice(b".0");
    }
}

/// The contents of a document that is one string.
pub fn as_string(document: &[u8]) -> Option<String> {
    serde_json::from_slice(document).ok()
}

fn write(out: &mut Vec<u8>, json: &Json, depth: usize) -> Result<(), Invalid> {
    match json {
        Json::Array(_) | Json::Object(_) if depth == MAX_DEPTH => return Err(Invalid::TooDeep),
        Json::Array(items) => {
            out.push(b'[');
            write_members(out, items.iter().map(|item| (None, item)), depth)?;
            out.push(b']');
        }
        Json::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|&(key, _)| (key.len(), key));
            out.push(b'{');
            let keyed = members.into_iter().map(|(key, item)| (Some(key), item));
            write_members(out, keyed, depth)?;
            out.push(b'}');
        }
        Json::String(text) => write_string(out, text),
        _ if let Some(value) = json.as_f64().filter(|_| json.is_f64()) => write_double(out, value),
        _ => out.extend_from_slice(json.to_string().as_bytes()),
    }
    Ok(())
}

fn write_members<'a>(
    out: &mut Vec<u8>,
    members: impl Iterator<Item = (Option<&'a String>, &'a Json)>,
    depth: usize,
) -> Result<(), Invalid> {
    for (index, (key, item)) in members.enumerate() {
        if index > 0 {
            out.extend_from_slice(b", ");
        }
        if let Some(key) = key {
            write_string(out, key);
            out.extend_from_slice(b": ");
        }
        write(out, item, depth + 1)?;
    }
    Ok(())
}

/// Puts a parser's complaint in MySQL's words.
fn explain(error: &serde_json::Error, text: &[u8]) -> Invalid {
    let message = error.to_string();
    let reason = match message.split(" at line").next().unwrap_or_default() {
        "recursion limit exceeded" => return Invalid::TooDeep,
        _ if text.trim_ascii().is_empty() => "The document is empty.",
        "trailing characters" => "The document root must not be followed by other values.",
        "key must be a string" => "Missing a name for object member.",
        "expected `:`" => "Missing a colon after a name of object member.",
        "expected `,` or `}`" => "Missing a comma or '}' after an object member.",
        "expected `,` or `]`" => "Missing a comma or ']' after an array element.",
        "EOF while parsing a string" => "Missing a closing quotation mark in string.",
        "invalid escape" => "Invalid escape character in string.",
        "number out of range" => "Number too big to be stored in double.",
        _ => "Invalid value.",
    };
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let before: usize = lines
        .take(error.line().saturating_sub(1))
        .map(<[u8]>::len)
        .sum();
    let position = (before + error.column()).saturating_sub((!error.is_eof()).into());
    Invalid::Syntax { reason, position }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn documents_are_printed_as_mysql_prints_them() {
        let text = br#"{"b":1,"aa":1.0,"a":[1e2,1e15,18446744073709551616,"\u0001\/"],"b":1e-7}"#;
        let normal =
            r#"{"a": [100.0, 1e15, 1.8446744073709552e19, "\u0001/"], "b": 0.0000001, "aa": 1.0}"#;
        assert_eq!(normalize(text), Ok(normal.into()));
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth| normalize(("[".repeat(depth) + &"]".repeat(depth)).as_bytes());
        assert!(nested(MAX_DEPTH).is_ok());
        assert_eq!(nested(MAX_DEPTH + 1), Err(Invalid::TooDeep));
        assert_eq!(nested(100_000), Err(Invalid::TooDeep));
    }
}
