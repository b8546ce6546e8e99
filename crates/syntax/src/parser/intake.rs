//! Taking tokens from the lexer: those of a whole statement at once, except that an INSERT
//! pauses before its rows, which may be millions.

use porpoise_types::{Result, Span};

use super::Parser;
use super::depth::Depth;
use crate::lexer::{Token, TokenKind};

/// Stands for a statement's end until that is found.
pub fn end_of(source: &[u8]) -> Token {
    let (start, end) = (source.len(), source.len());
    Token {
        kind: TokenKind::End,
        span: Span { start, end },
    }
}

impl Parser<'_> {
    /// Moves to the next statement that is not empty, and says whether there is one.
    pub fn next_statement(&mut self) -> bool {
        while !self.has_read_all {
            self.forget_tokens();
            self.read_token();
        }
        self.forget_tokens();
        (self.depth, self.destination) = (Depth::default(), None);
        (self.hints, self.awaits_main_select) = Default::default();
        while self.tokens.is_empty() && !self.lexer.is_finished() {
            (self.end, self.has_read_all) = (end_of(self.source), false);
            self.hidden.clear();
            self.read_token();
        }
        let is_paused = self.at_any(&["INSERT", "REPLACE"]) && self.read_up_to_rows();
        while !is_paused && self.read_token().is_some() {}
        !self.at_end()
    }

    /// Reads `INSERT ... table [(columns)] VALUES`, and says whether that is how the statement goes.
    fn read_up_to_rows(&mut self) -> bool {
        let is_keyword = |token: Token| token.kind == TokenKind::Reserved;
        while self.read_token().is_some_and(is_keyword) {}
        while self.read_group().is_some() {
            let last = self.tokens.len() - 1;
            if self.is_at(last, "VALUES")
                || (self.is_at(last, "VALUE") && !self.is_at(last - 1, "."))
            {
                return true;
            }
            if is_keyword(self.token(last)) {
                break;
            }
        }
        false
    }

    /// Replaces the tokens by those of one value, and the `,` or `)` after it.
    pub(super) fn read_value(&mut self) -> Result<()> {
        self.forget_tokens();
        while let Some(token) = self.read_group()
            && !matches!(self.text(token), b"," | b")")
        {}
        self.classify_groups()
    }

    /// Replaces the tokens by the next one alone.
    pub(super) fn read_one(&mut self) {
        self.forget_tokens();
        self.read_token();
    }

    /// Replaces the tokens by all that the statement has left.
    pub(super) fn read_rest(&mut self) -> Result<()> {
        self.forget_tokens();
        while self.read_token().is_some() {}
        self.classify_groups()
    }

    /// Reads and returns one token, and after an opening parenthesis also all that it encloses.
    fn read_group(&mut self) -> Option<Token> {
        let first = self.read_token()?;
        let mut unclosed = usize::from(self.text(first) == b"(");
        while unclosed > 0 {
            let token = self.read_token()?;
            match self.text(token) {
                b"(" => unclosed += 1,
                b")" => unclosed -= 1,
                _ => {}
            }
        }
        Some(first)
    }

    /// `None` at the statement's end.
    fn read_token(&mut self) -> Option<Token> {
        if self.has_read_all {
            return None;
        }
        let token = self.lexer.next_token();
        self.hidden.extend(self.lexer.take_hidden());
        if token.kind == TokenKind::End {
            (self.end, self.has_read_all) = (token, true);
            return None;
        }
        self.tokens.push(token);
        Some(token)
    }

    fn forget_tokens(&mut self) {
        self.tokens.clear();
        self.position = 0;
    }
}
