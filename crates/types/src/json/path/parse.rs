//! The text of a path.

use super::{Index, Leg, Path};
use crate::json::{Json, normalize};
use crate::{Code, Error, Result};

/// Each leg may visit the whole document.
const MAX_LEGS: usize = 1_000;

impl Path {
    pub fn parse(text: &[u8]) -> Result<Path> {
        let mut reader = Reader { text, at: 0 };
        let Some(legs) = reader.legs() else {
            let message = format!(
                "Invalid JSON path expression. The error is around character position {}.",
                reader.at
            );
            return Err(Error::new(Code::INVALID_JSON_PATH, message));
        };
        if legs.len() > MAX_LEGS {
            let feature = format!("a JSON path of over {MAX_LEGS} legs");
            return Err(Error::unsupported(feature));
        }
        Ok(Path { legs, wraps: true })
    }
}

/// Whether a key needs no quotes in a path.
pub fn is_identifier(key: &[u8]) -> bool {
    let starts = |c: char| c.is_alphabetic() || matches!(c, '$' | '_');
    // Combining accents, and the joiners of no width.
    let joins = |c: char| matches!(c, '\u{300}'..='\u{36F}' | '\u{200C}' | '\u{200D}');
    let continues = |c: char| starts(c) || c.is_numeric() || joins(c);
    str::from_utf8(key).is_ok_and(|key| key.starts_with(starts) && key.chars().all(continues))
}

/// On a fault its methods give `None`, and leave it at the position that MySQL reports.
struct Reader<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn take(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.at;
        while self.peek().is_some_and(&test) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn skip_spaces(&mut self) -> bool {
        !self.take_while(is_space).is_empty()
    }

    fn eat(&mut self, word: &[u8]) -> bool {
        let found = self.text[self.at..].starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.take()? == byte).then_some(())
    }

    fn legs(&mut self) -> Option<Vec<Leg>> {
        self.skip_spaces();
        self.expect(b'$')?;
        let mut legs = Vec::new();
        while legs.len() <= MAX_LEGS {
            self.skip_spaces();
            legs.push(match self.peek() {
                None if legs.last() != Some(&Leg::Descendants) => break,
                Some(b'.') => self.member()?,
                Some(b'[') => self.cells()?,
                Some(b'*') => self.descendants()?,
                _ => return None,
            });
        }
        Some(legs)
    }

    fn descendants(&mut self) -> Option<Leg> {
        self.at += 1;
        self.expect(b'*')?;
        (self.peek()? != b'*').then_some(Leg::Descendants)
    }

    fn member(&mut self) -> Option<Leg> {
        self.at += 1;
        self.skip_spaces();
        if self.eat(b"*") {
            return Some(Leg::AllMembers);
        }
        let is_quoted = self.peek()? == b'"';
        let quoted = if is_quoted {
            normalize(self.quoted_key())
        } else {
            let key = self.take_while(|byte| !is_space(byte) && !b".[*".contains(&byte));
            normalize(&[&b"\""[..], key, b"\""].concat())
        };
        let key = Json(&quoted.ok()?).content().to_vec();
        (is_quoted || is_identifier(&key)).then_some(Leg::Member(key))
    }

    fn quoted_key(&mut self) -> &'a [u8] {
        let start = self.at;
        self.at += 1;
        while let Some(byte) = self.take().filter(|&byte| byte != b'"') {
            if byte == b'\\' {
                self.take();
            }
        }
        &self.text[start..self.at]
    }

    fn cells(&mut self) -> Option<Leg> {
        self.at += 1;
        self.skip_spaces();
        let leg = if self.eat(b"*") {
            Leg::AllCells
        } else {
            self.cell_or_range()?
        };
        self.skip_spaces();
        self.expect(b']')?;
        Some(leg)
    }

    fn cell_or_range(&mut self) -> Option<Leg> {
        let first = self.index()?;
        let is_range = self.skip_spaces()
            && matches!(self.text[self.at..], [b't', b'o', after, ..] if is_space(after));
        if !is_range {
            return Some(Leg::Cell(first));
        }
        self.eat(b"to");
        self.skip_spaces();
        match (first, self.index()?) {
            (Index::FromFirst(first), Index::FromFirst(last)) if first > last => None,
            (Index::FromLast(first), Index::FromLast(last)) if first < last => None,
            (first, last) => Some(Leg::Cells(first, last)),
        }
    }

    fn index(&mut self) -> Option<Index> {
        if !self.eat(b"last") {
            return self.number().map(Index::FromFirst);
        }
        let after_word = self.at;
        self.skip_spaces();
        if !self.eat(b"-") {
            self.at = after_word;
            return Some(Index::FromLast(0));
        }
        self.skip_spaces();
        self.number().map(Index::FromLast)
    }

    fn number(&mut self) -> Option<usize> {
        let start = self.at;
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let number = Json(digits).integer();
        let number = number.and_then(|number| u32::try_from(number).ok());
        if number.is_none() {
            self.at = start;
        }
        number.map(|number| number as usize)
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
