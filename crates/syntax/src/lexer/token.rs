//! Tokens. A token holds no text of its own, only its place in the source.

use porpoise_types::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or an unreserved keyword, as the context decides.
    Word,
    Reserved,
    /// An identifier that cannot be a keyword, because it is in backticks or touches a dot.
    Name,
    /// `@name`
    UserVariable,
    Number,
    Float,
    String,
    /// `N'...'`
    NationalString,
    Hex,
    Bits,
    /// An opening parenthesis, with what it turns out to hold.
    Open(Group),
    /// Any other operator or punctuation.
    Symbol,
    /// Text that is no token, such as a string without its closing quote.
    Invalid,
    /// A semicolon or the end of the source.
    End,
}

/// What a pair of parentheses holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Query,
    /// Items with commas between them.
    List,
    Other,
}
