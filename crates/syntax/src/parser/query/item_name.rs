//! The name that MySQL gives a select item without an alias.

use porpoise_types::Span;

use crate::ast::{Expr, ExprKind, Literal};
use crate::lexer::{TokenKind, is_space};
use crate::parser::Parser;

const MAX_NAME_BYTES: usize = 255;

/// Enough source for any name, though a character of four bytes becomes one of one.
const MAX_SOURCE_BYTES: usize = 4 * MAX_NAME_BYTES;

impl Parser<'_> {
    /// The name of the expression just parsed, whose first token has the index `first`.
    pub(super) fn item_name(&self, expr: &Expr, first: usize) -> String {
        let source = match &expr.kind {
            ExprKind::Column(column) => return column.name.name.clone(),
            ExprKind::Parameter(_) => Some(b"?".to_vec()),
            ExprKind::Literal(Literal::Null) => Some(b"NULL".to_vec()),
            ExprKind::Literal(Literal::Number(text) | Literal::Float(text)) => {
                Some(text.clone().into_bytes())
            }
            ExprKind::Literal(Literal::String { .. }) => self.first_string(first),
            ExprKind::Call(call) if call.name.name == "name_const" && call.args.len() == 2 => {
                return self.item_name(&call.args[0], first);
            }
            _ => None,
        };
        let source = source.unwrap_or_else(|| self.visible_source(expr.span));
        trim_name(&String::from_utf8_lossy(&source), MAX_NAME_BYTES)
    }

    /// Of adjacent strings, only the first names the column.
    fn first_string(&self, first: usize) -> Option<Vec<u8>> {
        let mut tokens = (first..self.position).map(|index| self.token(index));
        tokens.find_map(|token| match token.kind {
            TokenKind::String => Some(self.unquoted(self.text(token))),
            TokenKind::NationalString => Some(self.unquoted(&self.text(token)[1..])),
            _ => None,
        })
    }

    /// The start of the source in `span`, without the markers of versioned comments.
    fn visible_source(&self, span: Span) -> Vec<u8> {
        let first = self.hidden.partition_point(|gap| gap.start < span.start);
        let gaps = self.hidden[first..].iter();
        let end = Span {
            start: span.end,
            end: span.end,
        };
        let mut text: Vec<u8> = Vec::new();
        let mut start = span.start;
        for gap in gaps.take_while(|gap| gap.end <= span.end).chain([&end]) {
            let piece = &self.source[start..gap.start];
            if let (Some(&before), Some(&after)) = (text.last(), piece.first())
                && !is_space(before)
                && !is_space(after)
            {
                text.push(b' ');
            }
            text.extend(piece.iter().take(MAX_SOURCE_BYTES));
            if text.len() >= MAX_SOURCE_BYTES {
                break;
            }
            start = gap.end;
        }
        text
    }
}

/// A column's name has no leading blanks, ends at a NUL, and holds only what utf8mb3 can.
pub fn trim_name(name: &str, max_bytes: usize) -> String {
    let name = name.trim_start_matches(|c: char| c == ' ' || c.is_ascii_control());
    let mut trimmed = String::new();
    for character in name.chars().take_while(|&c| c != '\0') {
        let character = if character > '\u{ffff}' {
            '?'
        } else {
            character
        };
        if trimmed.len() + character.len_utf8() > max_bytes {
            break;
        }
        trimmed.push(character);
    }
    trimmed
}
