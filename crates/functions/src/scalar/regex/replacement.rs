//! The text that takes the place of a match, in which `$1` and `${name}` are capture groups.

use porpoise_types::Result;
use porpoise_types::text::Charset;

use super::fault::Fault;
use super::matcher::well_formed;
use super::syntax::split_code_point;

pub struct Replacement {
    pub pieces: Vec<Piece>,
    /// Whether it refers to more than the whole match.
    pub reads_groups: bool,
}

pub enum Piece {
    Text(Vec<u8>),
    /// The digits after `$`. The pattern decides how many are a group's number.
    Digits(String),
    Name(String),
}

impl Replacement {
    /// Characters that the result's `charset` lacks become `?`.
    pub fn parse(source: &[u8], charset: Charset) -> Result<Replacement> {
        let (mut rest, mut pieces) = (well_formed(source)?, Vec::new());
        while !rest.is_empty() {
            let piece;
            (piece, rest) = match rest.strip_prefix('$') {
                Some(reference) => split_reference(reference).ok_or(Fault::BadGroupName)?,
                None => split_text(rest, charset),
            };
            pieces.push(piece);
        }
        let reads_groups = pieces.iter().any(|piece| match piece {
            Piece::Text(_) => false,
            Piece::Digits(digits) => digits != "0",
            Piece::Name(_) => true,
        });
        Ok(Replacement {
            pieces,
            reads_groups,
        })
    }
}

impl Piece {
    /// The group that it refers to, of those with these `names`, and the text that follows.
    #[inline]
    pub fn resolve(&self, names: &[Option<String>]) -> Result<(Option<usize>, &[u8])> {
        match self {
            Piece::Text(text) => Ok((None, text)),
            Piece::Name(name) => {
                let at = names.iter().position(|it| it.as_ref() == Some(name));
                Ok((Some(at.ok_or(Fault::BadGroupName)? + 1), &[]))
            }
            Piece::Digits(digits) => {
                let (mut group, mut rest) = (None, digits.as_bytes());
                while let [digit, after @ ..] = rest
                    && let longer = group.unwrap_or(0) * 10 + usize::from(digit - b'0')
                    && longer <= names.len()
                {
                    (group, rest) = (Some(longer), after);
                }
                Ok((Some(group.ok_or(Fault::OutOfBounds)?), rest))
            }
        }
    }
}

fn split_reference(text: &str) -> Option<(Piece, &str)> {
    if let Some(named) = text.strip_prefix('{') {
        let (name, rest) = named.split_once('}')?;
        return Some((Piece::Name(name.to_owned()), rest));
    }
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| (Piece::Digits(digits.to_owned()), rest))
}

/// Reads up to a `$`. A backslash quotes the next character, or begins `\uXXXX`.
fn split_text(source: &str, charset: Charset) -> (Piece, &str) {
    let (mut text, mut characters) = (String::new(), source.chars());
    while !characters.as_str().starts_with('$')
        && let Some(character) = characters.next()
    {
        let rest = characters.as_str();
        if character != '\\' {
            text.push(character);
        } else if rest.starts_with(['u', 'U'])
            && let Some((point, after)) = split_code_point(rest)
        {
            text.push(char::from_u32(point).unwrap_or('?'));
            characters = after.chars();
        } else {
            text.extend(characters.next());
        }
    }
    let text = charset.narrow(text.as_bytes(), Charset::Utf8mb4);
    (Piece::Text(text.into_owned()), characters.as_str())
}
