//! A column's definition.

use porpoise_types::{IntSize, Result};

use super::Element;
use super::constraint::key_of;
use crate::ast::{ColumnDef, DefaultValue, Expr, ExprKind, Generated, KeyKind, TypeKind, TypeName};
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::parser::statement::wrong_usage;
use crate::parser::type_name::plain;
use crate::precedence::Precedence;

/// As an attribute of a column, a bare KEY is the primary key.
const KEYS: &[(&str, KeyKind)] = &[
    ("PRIMARY KEY", KeyKind::Primary),
    ("KEY", KeyKind::Primary),
    ("UNIQUE KEY", KeyKind::Unique),
    ("UNIQUE", KeyKind::Unique),
];

const NOW: &[&str] = &["CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"];

/// MariaDB's word for STORED is PERSISTENT.
const STORED: &[(&str, bool)] = &[("VIRTUAL", false), ("STORED", true), ("PERSISTENT", true)];

impl Parser<'_> {
    /// Adds to `elements` the keys and checks that the definition holds.
    pub(super) fn column_def(&mut self, elements: &mut Vec<Element>) -> Result<ColumnDef> {
        let name = self.ident()?;
        let serial = self.eat("SERIAL");
        let mut column = ColumnDef {
            name,
            ty: if serial {
                serial_type()
            } else {
                self.collated_type()?
            },
            generated: self.generated()?,
            nullable: None,
            default: None,
            on_update: None,
            auto_increment: false,
            invisible: false,
            srid: None,
            comment: None,
        };
        if serial {
            make_serial(&mut column, elements);
        }
        while self.column_attribute(&mut column)?
            || self.column_constraint(&mut column, elements)?
        {}
        check_generated(&column)?;
        Ok(column)
    }

    fn generated(&mut self) -> Result<Option<Generated>> {
        if !self.eat_any(&["GENERATED ALWAYS AS", "AS"]) {
            return Ok(None);
        }
        Ok(Some(Generated {
            expr: self.parenthesized(Self::expr)?,
            stored: self.choose(STORED).unwrap_or(false),
        }))
    }

    /// Applies the attribute that is next, and says whether there was one.
    fn column_attribute(&mut self, column: &mut ColumnDef) -> Result<bool> {
        if let Some(nullable) = self.choose(&[("NULL", true), ("NOT NULL", false)]) {
            column.nullable = Some(nullable);
        } else if self.eat("DEFAULT") {
            column.default = Some(self.default_value()?);
        } else if self.eat("ON UPDATE") {
            let digits = self.now()?;
            column.on_update = Some(digits.ok_or_else(|| self.expected("CURRENT_TIMESTAMP"))?);
        } else if self.eat("AUTO_INCREMENT") {
            column.auto_increment = true;
        } else if self.eat("COMMENT") {
            column.comment = Some(self.text_string()?);
        } else if self.eat("COLLATE") {
            column.ty.encoding.collation = Some(self.encoding_name()?);
        } else if self.eat("SRID") {
            column.srid = Some(self.unsigned()?);
        } else if let Some(visible) = self.visibility() {
            column.invisible = !visible;
        } else {
            return Ok(self.eat("NOT SECONDARY") || self.skip_storage_option()?);
        }
        Ok(true)
    }

    fn column_constraint(
        &mut self,
        column: &mut ColumnDef,
        elements: &mut Vec<Element>,
    ) -> Result<bool> {
        if let Some(kind) = self.choose(KEYS) {
            elements.push(Element::Key(key_of(kind, [column.name.clone()])));
        } else if self.eat("SERIAL DEFAULT VALUE") {
            make_serial(column, elements);
        } else if self.at_any(&["CONSTRAINT", "CHECK"]) {
            let name = self.after("CONSTRAINT", Self::optional_ident)?.flatten();
            elements.push(Element::Check(self.check(name, Some(column.name.clone()))?));
        } else if self.at("REFERENCES") {
            self.references(None, Vec::new())?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn visibility(&mut self) -> Option<bool> {
        self.choose(&[("VISIBLE", true), ("INVISIBLE", false)])
    }

    /// What follows DEFAULT.
    pub(super) fn default_value(&mut self) -> Result<DefaultValue> {
        if let Some(digits) = self.now()? {
            return Ok(DefaultValue::Now(digits));
        }
        if self.at("(") {
            return self.parenthesized(Self::expr).map(DefaultValue::Expr);
        }
        if self.at_any(&["-", "+"])
            && matches!(self.kind_ahead(1), TokenKind::Number | TokenKind::Float)
        {
            return self.expr_at(Precedence::Atom).map(DefaultValue::Literal);
        }
        let start = self.offset();
        if let Some(literal) = self.literal()? {
            let (kind, span) = (ExprKind::Literal(literal), self.span_from(start));
            return Ok(DefaultValue::Literal(Expr { kind, span }));
        }
        if self.peek().kind == TokenKind::Name || self.is_at(self.position + 1, "(") {
            return self.expr_at(Precedence::Atom).map(DefaultValue::Expr);
        }
        Err(self.expected("a literal or '('"))
    }

    /// The digits of fraction, if CURRENT_TIMESTAMP or a synonym is next.
    fn now(&mut self) -> Result<Option<u64>> {
        if !(self.eat_any(NOW) || (self.at("NOW (") && self.eat("NOW"))) {
            return Ok(None);
        }
        if self.eat("( )") {
            return Ok(Some(0));
        }
        Ok(Some(self.optional_length()?.unwrap_or(0)))
    }
}

fn check_generated(column: &ColumnDef) -> Result<()> {
    let attribute = match column {
        ColumnDef {
            generated: None, ..
        } => return Ok(()),
        ColumnDef {
            default: Some(_), ..
        } => "DEFAULT",
        ColumnDef {
            on_update: Some(_), ..
        } => "ON UPDATE",
        _ if column.auto_increment => "AUTO_INCREMENT",
        _ => return Ok(()),
    };
    Err(wrong_usage(attribute, "generated column", column.name.span))
}

fn serial_type() -> TypeName {
    let (size, width) = (IntSize::Big, None);
    TypeName {
        unsigned: true,
        ..plain(TypeKind::Int { size, width })
    }
}

fn make_serial(column: &mut ColumnDef, elements: &mut Vec<Element>) {
    column.nullable = Some(false);
    column.auto_increment = true;
    elements.push(Element::Key(key_of(KeyKind::Unique, [column.name.clone()])));
}
