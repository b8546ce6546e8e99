//! Identifiers, qualified names and variables.

use porpoise_types::{Code, Error, Result, Span};

use super::Parser;
use crate::ast::{ColumnName, Expr, ExprKind, Ident, Scope, SystemVariable, TableName};
use crate::lexer::TokenKind;

impl Parser<'_> {
    pub(super) fn at_ident(&self) -> bool {
        matches!(self.peek().kind, TokenKind::Word | TokenKind::Name)
    }

    pub(super) fn ident(&mut self) -> Result<Ident> {
        match self.peek().kind {
            TokenKind::Word | TokenKind::Name => self.take_ident(),
            TokenKind::Reserved => Err(self.expected("a name (a reserved word needs backticks)")),
            _ => Err(self.expected("a name")),
        }
    }

    pub(super) fn optional_ident(&mut self) -> Result<Option<Ident>> {
        self.at_ident().then(|| self.ident()).transpose()
    }

    /// `[[AS] alias]`
    pub(super) fn optional_alias(&mut self) -> Result<Option<Ident>> {
        let present = self.eat("AS") || self.at_ident();
        present.then(|| self.ident()).transpose()
    }

    pub(super) fn ident_or_string(&mut self) -> Result<Ident> {
        match self.peek().kind {
            TokenKind::String => self.take_ident(),
            _ => self.ident(),
        }
    }

    /// Takes the next token as an identifier, whatever its kind.
    pub(super) fn take_ident(&mut self) -> Result<Ident> {
        let token = self.advance();
        decode_ident(self.unquoted(self.text(token)), token.span)
    }

    /// `[(name, ...)]`
    pub(super) fn optional_columns(&mut self) -> Result<Vec<Ident>> {
        let columns = self.if_parenthesized(|parser| parser.list(Self::ident))?;
        Ok(columns.unwrap_or_default())
    }

    /// The name of a character set or a collation.
    pub(super) fn encoding_name(&mut self) -> Result<Ident> {
        if self.at("BINARY") {
            return self.take_ident().map(lowercase);
        }
        self.ident_or_string().map(lowercase)
    }

    pub(super) fn table_name(&mut self) -> Result<TableName> {
        let mut table = TableName {
            database: None,
            name: self.ident()?,
        };
        if !self.at(". *") && self.eat(".") {
            table.database = Some(std::mem::replace(&mut table.name, self.ident()?));
        }
        Ok(table)
    }

    pub(super) fn column_name(&mut self) -> Result<ColumnName> {
        let first_two = self.table_name()?;
        if let Some(name) = self.after(".", Self::ident)? {
            let table = Some(first_two);
            return Ok(ColumnName { table, name });
        }
        let table = first_two.database.map(|name| TableName {
            database: None,
            name,
        });
        let name = first_two.name;
        Ok(ColumnName { table, name })
    }

    pub(super) fn column_expr(&mut self) -> Result<Expr> {
        let start = self.offset();
        let kind = ExprKind::Column(Box::new(self.column_name()?));
        let span = self.span_from(start);
        Ok(Expr { kind, span })
    }

    /// Takes the next token, which is `@name`.
    pub(super) fn user_variable(&mut self) -> Result<Ident> {
        let token = self.advance();
        decode_ident(self.unquoted(&self.text(token)[1..]), token.span)
    }

    /// What follows `@@`.
    pub(super) fn system_variable(&mut self) -> Result<SystemVariable> {
        let mut scope = None;
        if self.is_at(self.position + 1, ".") {
            scope = match self.text(self.peek()).to_ascii_lowercase().as_slice() {
                b"session" | b"local" => Some(Scope::Session),
                b"global" => Some(Scope::Global),
                b"persist" | b"persist_only" => return Err(self.unsupported("SET PERSIST")),
                _ => None,
            };
        }
        if scope.is_some() {
            self.position += 2;
        }
        let name = self.system_variable_name()?;
        Ok(SystemVariable { scope, name })
    }

    /// `name` or `component.name`.
    pub(super) fn system_variable_name(&mut self) -> Result<Ident> {
        let mut variable = self.ident()?;
        if let Some(part) = self.after(".", Self::ident)? {
            variable.name = format!("{}.{}", variable.name, part.name);
            variable.span.end = part.span.end;
        }
        Ok(lowercase(variable))
    }
}

pub fn lowercase(mut ident: Ident) -> Ident {
    ident.name.make_ascii_lowercase();
    ident
}

/// An identifier that the text at `span` implies but does not spell.
pub fn implied(name: &str, span: Span) -> Ident {
    let name = name.to_owned();
    Ident { name, span }
}

fn decode_ident(bytes: Vec<u8>, span: Span) -> Result<Ident> {
    let name = String::from_utf8(bytes).map_err(|error| {
        let shown = error.as_bytes().escape_ascii().take(64).map(char::from);
        let shown: String = shown.collect();
        let message = format!("Invalid utf8mb4 character string: '{shown}'");
        Error::new(Code::INVALID_CHARACTER_STRING, message).at(span)
    })?;
    Ok(Ident { name, span })
}
