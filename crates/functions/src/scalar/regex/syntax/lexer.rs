//! The characters of a pattern, with quoting, numeric escapes and free spacing dealt with.

use porpoise_types::Result;

use crate::scalar::regex::fault::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Plain(char),
    /// A code point that is never an operator. It may be half of a surrogate pair.
    Quoted(u32),
    /// The character after a backslash, whose meaning depends on where it stands.
    Escaped(char),
    End,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub rest: &'a str,
    /// Between `\Q` and `\E`.
    is_quoting: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(pattern: &'a str) -> Lexer<'a> {
        Lexer {
            rest: pattern,
            is_quoting: false,
        }
    }

    pub fn token(&mut self, free_spacing: bool) -> Result<Token> {
        loop {
            if self.eat(if self.is_quoting { r"\E" } else { r"\Q" }) {
                self.is_quoting = !self.is_quoting;
                continue;
            }
            match self.character() {
                None => return Ok(Token::End),
                Some(character) if self.is_quoting => return Ok(Token::Quoted(character.into())),
                Some('\\') => return self.escape(),
                Some('#') if free_spacing => {
                    let end = self.rest.find(['\n', '\r', '\u{85}', '\u{2028}']);
                    self.rest = &self.rest[end.unwrap_or(self.rest.len())..];
                }
                Some(character) if free_spacing && is_spacing(character) => {}
                Some(character) => return Ok(Token::Plain(character)),
            }
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let first = characters.next();
        self.rest = characters.as_str();
        first
    }

    fn escape(&mut self) -> Result<Token> {
        let whole = self.rest;
        let letter = self.character().ok_or(Fault::BadEscape)?;
        let number = match letter {
            'u' | 'U' | 'x' => split_code_point(whole),
            '0' => split_number(self.rest, 8, 1, 3)
                .filter(|&(value, _)| value <= 0xFF)
                .or_else(|| split_number(self.rest, 8, 1, 2)),
            _ => return Ok(self.letter_escape(letter)),
        };
        let (point, rest) = number.ok_or(Fault::BadEscape)?;
        self.rest = rest;
        Ok(Token::Quoted(point))
    }

    fn letter_escape(&mut self, letter: char) -> Token {
        Token::Quoted(match letter {
            'a' => 0x07,
            't' => 0x09,
            'n' => 0x0A,
            'f' => 0x0C,
            'r' => 0x0D,
            'e' => 0x1B,
            'c' => match self.character() {
                Some(control) => u32::from(control) & 0x1F,
                None => letter.into(),
            },
            _ => return Token::Escaped(letter),
        })
    }
}

fn is_spacing(character: char) -> bool {
    matches!(
        character,
        '\t'..='\r' | ' ' | '\u{85}' | '\u{200E}' | '\u{200F}' | '\u{2028}' | '\u{2029}'
    )
}

/// Reads an escape such as `u00E9` that has lost its backslash. A surrogate pair counts as one.
pub fn split_code_point(text: &str) -> Option<(u32, &str)> {
    let (first, rest) = split_hex_escape(text)?;
    match (first, rest.strip_prefix('\\').and_then(split_hex_escape)) {
        (0xD800..0xDC00, Some((second @ 0xDC00..0xE000, rest))) => {
            Some((0x1_0000 + ((first & 0x3FF) << 10) + (second & 0x3FF), rest))
        }
        _ => (first <= u32::from(char::MAX)).then_some((first, rest)),
    }
}

fn split_hex_escape(text: &str) -> Option<(u32, &str)> {
    if let Some(digits) = text.strip_prefix("x{") {
        let (point, rest) = split_number(digits, 16, 1, 8)?;
        return Some((point, rest.strip_prefix('}')?));
    }
    match text.split_at_checked(1)? {
        ("x", digits) => split_number(digits, 16, 1, 2),
        ("u", digits) => split_number(digits, 16, 4, 4),
        ("U", digits) => split_number(digits, 16, 8, 8),
        _ => None,
    }
}

fn split_number(text: &str, radix: u32, fewest: usize, most: usize) -> Option<(u32, &str)> {
    let digits = text.chars().take(most).take_while(|it| it.is_digit(radix));
    let (digits, rest) = text.split_at(digits.count());
    let number = u32::from_str_radix(digits, radix).ok()?;
    (digits.len() >= fewest).then_some((number, rest))
}
