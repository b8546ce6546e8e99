//! Checking the text of a document and writing it in normal form, in one pass.

use std::ops::Range;

use super::string::{next_special, read_escape, write_escaped};
use super::{Json, MAX_DEPTH, MemberSorter, compare_keys, too_deep, write_double};
use crate::{Code, Error};

const INVALID_VALUE: &str = "Invalid value.";
const INVALID_ENCODING: &str = "Invalid encoding in string.";

/// Why a text is no document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    Syntax {
        reason: &'static str,
        position: usize,
    },
    TooDeep,
}

impl Invalid {
    /// The error for an argument of a function, counted from 1.
    pub fn in_argument(self, number: usize, function: &str) -> Error {
        let Invalid::Syntax { reason, position } = self else {
            return too_deep();
        };
        let message = format!(
            "Invalid JSON text in argument {number} to function {function}: \"{reason}\" at \
             position {position}."
        );
        Error::new(Code::INVALID_JSON_ARGUMENT, message)
    }
}

/// A document's text in normal form.
pub fn normalize(text: &[u8]) -> Result<Vec<u8>, Invalid> {
    let mut out = Vec::with_capacity(text.len());
    Parser::default().write(&mut out, text)?;
    Ok(out)
}

/// Buffers for parsing one text after another.
#[derive(Default)]
pub struct Parser(MemberSorter);

impl Parser {
    /// Appends a document in normal form. On an error, part of it may have been appended.
    pub fn write(&mut self, out: &mut Vec<u8>, text: &[u8]) -> Result<(), Invalid> {
        let mut reader = Reader {
            text,
            at: 0,
            out,
            sorter: &mut self.0,
        };
        if reader.next_token().is_none() {
            return reader.fail("The document is empty.");
        }
        reader.value(0)?;
        if reader.next_token().is_some() {
            return reader.fail("The document root must not be followed by other values.");
        }
        if let Err(error) = str::from_utf8(text) {
            reader.at = error.valid_up_to();
            return reader.fail(INVALID_ENCODING);
        }
        Ok(())
    }
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    out: &'a mut Vec<u8>,
    sorter: &'a mut MemberSorter,
}

impl Reader<'_> {
    fn fail<T>(&self, reason: &'static str) -> Result<T, Invalid> {
        let position = self.at;
        Err(Invalid::Syntax { reason, position })
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Skips white space.
    fn next_token(&mut self) -> Option<u8> {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            self.at += 1;
        }
        self.peek()
    }

    /// Copies a bracket, a comma or a colon, if it comes next.
    fn punctuation(&mut self, byte: u8) -> bool {
        let found = self.next_token() == Some(byte);
        if found {
            self.at += 1;
            self.out.push(byte);
            if matches!(byte, b',' | b':') {
                self.out.push(b' ');
            }
        }
        found
    }

    fn value(&mut self, depth: usize) -> Result<(), Invalid> {
        match self.next_token() {
            Some(b'[' | b'{') if depth == MAX_DEPTH => Err(Invalid::TooDeep),
            Some(b'[') => self.array(depth + 1),
            Some(b'{') => self.object(depth + 1),
            Some(b'"') => self.string().map(drop),
            Some(b'n') => self.word(b"null"),
            Some(b't') => self.word(b"true"),
            Some(b'f') => self.word(b"false"),
            _ => self.number(),
        }
    }

    fn word(&mut self, word: &[u8]) -> Result<(), Invalid> {
        if !word.iter().all(|&byte| self.eat(byte)) {
            return self.fail(INVALID_VALUE);
        }
        self.out.extend_from_slice(word);
        Ok(())
    }

    fn array(&mut self, depth: usize) -> Result<(), Invalid> {
        self.punctuation(b'[');
        let mut is_first = true;
        while !self.punctuation(b']') {
            if !is_first && !self.punctuation(b',') {
                return self.fail("Missing a comma or ']' after an array element.");
            }
            is_first = false;
            self.value(depth)?;
        }
        Ok(())
    }

    fn object(&mut self, depth: usize) -> Result<(), Invalid> {
        let start = self.out.len();
        self.punctuation(b'{');
        let (mut previous, mut is_ordered) = (None, true);
        while !self.punctuation(b'}') {
            if previous.is_some() && !self.punctuation(b',') {
                return self.fail("Missing a comma or '}' after an object member.");
            }
            let key = self.member(depth)?;
            if let Some(previous) = previous.replace(key.clone()) {
                is_ordered &= compare_keys(&self.out[previous], &self.out[key]).is_lt();
            }
        }
        if !is_ordered {
            self.sorter.sort(self.out, start);
        }
        Ok(())
    }

    /// Gives the place of the key in the output.
    fn member(&mut self, depth: usize) -> Result<Range<usize>, Invalid> {
        if self.next_token() != Some(b'"') {
            return self.fail("Missing a name for object member.");
        }
        let key = self.string()?;
        if !self.punctuation(b':') {
            return self.fail("Missing a colon after a name of object member.");
        }
        self.value(depth)?;
        Ok(key)
    }

    /// Gives the place of the content in the output.
    fn string(&mut self) -> Result<Range<usize>, Invalid> {
        self.punctuation(b'"');
        let start = self.out.len();
        loop {
            let special = next_special(self.text, self.at);
            self.out.extend_from_slice(&self.text[self.at..special]);
            self.at = special;
            match self.peek() {
                Some(b'"') => break,
                Some(b'\\') => self.escape()?,
                None | Some(0) => return self.fail("Missing a closing quotation mark in string."),
                Some(_) => return self.fail(INVALID_ENCODING),
            }
        }
        self.punctuation(b'"');
        Ok(start..self.out.len() - 1)
    }

    fn escape(&mut self) -> Result<(), Invalid> {
        let (character, length) =
            read_escape(&self.text[self.at..]).or_else(|why| self.fail(why))?;
        write_escaped(self.out, character.encode_utf8(&mut [0; 4]).as_bytes());
        self.at += length;
        Ok(())
    }

    fn number(&mut self) -> Result<(), Invalid> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits(INVALID_VALUE)?;
        }
        if self.eat(b'.') {
            self.digits("Miss fraction part in number.")?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            self.at += usize::from(matches!(self.peek(), Some(b'+' | b'-')));
            self.digits("Miss exponent in number.")?;
        }
        let number = Json(&self.text[start..self.at]);
        match number.integer() {
            Some(0) => self.out.push(b'0'),
            Some(_) => self.out.extend_from_slice(number.0),
            None => {
                let Some(value) = number.double().filter(|value| value.is_finite()) else {
                    self.at = start;
                    return self.fail("Number too big to be stored in double.");
                };
                write_double(self.out, value);
            }
        }
        Ok(())
    }

    fn digits(&mut self, if_none: &'static str) -> Result<(), Invalid> {
        let start = self.at;
        while self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.at += 1;
        }
        if self.at == start {
            return self.fail(if_none);
        }
        Ok(())
    }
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

    #[test]
    fn damaged_documents_are_judged_as_another_library_judges_them() {
        let sound =
            br#"{"bb": [1, 2.5e1, "\ud83d\ude00,]"], "\n": {"z": null, "a": true}, "": []}"#;
        let read = |text: &[u8]| serde_json::from_slice::<serde_json::Value>(text).ok();
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5_000 {
            let mut text = sound.to_vec();
            for _ in 0..rng.usize(..3) {
                text[rng.usize(..sound.len())] = sound[rng.usize(..sound.len())];
            }
            let normal = normalize(&text).ok().map(|normal| read(&normal).unwrap());
            assert_eq!(normal, read(&text), "{}", text.escape_ascii());
        }
    }
}
