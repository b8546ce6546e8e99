//! Literals.

use porpoise_types::{Code, Error, Result};

use crate::ast::Literal;
use crate::lexer::{TokenKind, binary_string};
use crate::parser::Parser;

const CHARSETS: &[&str] = &[
    "armscii8", "ascii", "big5", "binary", "cp1250", "cp1251", "cp1256", "cp1257", "cp850",
    "cp852", "cp866", "cp932", "dec8", "eucjpms", "euckr", "gb18030", "gb2312", "gbk", "geostd8",
    "greek", "hebrew", "hp8", "keybcs2", "koi8r", "koi8u", "latin1", "latin2", "latin5", "latin7",
    "macce", "macroman", "sjis", "swe7", "tis620", "ucs2", "ujis", "utf16", "utf16le", "utf32",
    "utf8", "utf8mb3", "utf8mb4",
];

/// Whether the word is an underscore and the name of a character set, like `_latin1`.
fn is_introducer(word: &[u8]) -> bool {
    word.strip_prefix(b"_").is_some_and(|name| {
        let mut charsets = CHARSETS.iter();
        charsets.any(|charset| charset.as_bytes().eq_ignore_ascii_case(name))
    })
}

impl Parser<'_> {
    /// The literal that is next, if one is.
    pub(in crate::parser) fn literal(&mut self) -> Result<Option<Literal>> {
        let literal = match self.peek().kind {
            TokenKind::Number => Literal::Number(self.take_text()),
            TokenKind::Float => self.float()?,
            TokenKind::Hex | TokenKind::Bits => Literal::Hex(self.byte_string()?),
            TokenKind::String => Literal::String {
                bytes: self.adjacent_strings(Vec::new()),
                charset: None,
            },
            TokenKind::NationalString => self.national_string(),
            TokenKind::Word if is_introducer(self.text(self.peek())) => self.introduced_string()?,
            TokenKind::Word if self.kind_ahead(1) == TokenKind::String => return self.temporal(),
            TokenKind::Reserved if self.eat("NULL") => Literal::Null,
            TokenKind::Reserved if self.eat("TRUE") => Literal::Bool(true),
            TokenKind::Reserved if self.eat("FALSE") => Literal::Bool(false),
            _ => return Ok(None),
        };
        Ok(Some(literal))
    }

    /// One quoted string.
    pub(in crate::parser) fn string(&mut self) -> Result<Vec<u8>> {
        if self.peek().kind != TokenKind::String {
            return Err(self.expected("a string"));
        }
        let token = self.advance();
        Ok(self.unquoted(self.text(token)))
    }

    /// One quoted string that is meant as text.
    pub(in crate::parser) fn text_string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }

    /// One string in quotes, in hexadecimal or in bits.
    pub(in crate::parser) fn byte_string(&mut self) -> Result<Vec<u8>> {
        let radix = match self.peek().kind {
            TokenKind::Hex => 16,
            TokenKind::Bits => 2,
            _ => return self.string(),
        };
        let token = self.advance();
        Ok(binary_string(self.text(token), radix))
    }

    /// Digits alone, whose value fits 64 bits.
    pub(in crate::parser) fn unsigned(&mut self) -> Result<u64> {
        let text = String::from_utf8_lossy(self.text(self.peek()));
        let number = text.parse().map_err(|_| self.expected("a whole number"))?;
        self.advance();
        Ok(number)
    }

    fn take_text(&mut self) -> String {
        let token = self.advance();
        String::from_utf8_lossy(self.text(token)).into_owned()
    }

    fn float(&mut self) -> Result<Literal> {
        let span = self.peek().span;
        let text = self.take_text();
        if !text.parse().is_ok_and(f64::is_finite) {
            let message = format!("Illegal double '{text:.192}' value found during parsing");
            return Err(Error::new(Code::ILLEGAL_VALUE_FOR_TYPE, message).at(span));
        }
        Ok(Literal::Float(text))
    }

    fn adjacent_strings(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        while self.peek().kind == TokenKind::String {
            let token = self.advance();
            bytes.extend(self.unquoted(self.text(token)));
        }
        bytes
    }

    fn national_string(&mut self) -> Literal {
        let token = self.advance();
        Literal::String {
            bytes: self.adjacent_strings(self.unquoted(&self.text(token)[1..])),
            charset: Some("utf8mb3".to_owned()),
        }
    }

    fn introduced_string(&mut self) -> Result<Literal> {
        let charset = Some(self.take_text()[1..].to_ascii_lowercase());
        let bytes = match self.peek().kind {
            TokenKind::String => self.adjacent_strings(Vec::new()),
            _ => self.byte_string()?,
        };
        Ok(Literal::String { bytes, charset })
    }

    fn temporal(&mut self) -> Result<Option<Literal>> {
        let literal = self.choose::<fn(String) -> Literal>(&[
            ("DATE", Literal::Date),
            ("TIME", Literal::Time),
            ("TIMESTAMP", Literal::Timestamp),
        ]);
        literal
            .map(|literal| self.text_string().map(literal))
            .transpose()
    }
}
