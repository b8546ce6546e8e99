//! A column that a statement declares.

use porpoise_planner::bind_type;
use porpoise_storage::table::{ColumnDefault, ColumnTraits};
use porpoise_syntax::ast::{self, ColumnDef, DefaultValue, ExprKind, Literal, TypeKind};
use porpoise_types::{
    Code, Coercibility, Collation, DataType, Error, Field, Result, TextKind, TextType, Value,
    convert,
};

use super::{Column, Draft, has_foreign_keys};
use crate::diagnostics::Level;
use crate::statement::query::evaluate_for;
use crate::variables::Constant;

/// The bytes that TINYTEXT, TEXT and MEDIUMTEXT hold. What is longer is LONGTEXT.
const TEXT_SIZES: [u32; 3] = [0xFF, 0xFFFF, 0xFF_FFFF];

impl Draft<'_> {
    pub fn declare(&mut self, column: &ColumnDef) -> Result<Column> {
        let (name, encoding) = (&column.name.name, &column.ty.encoding);
        let field = Field {
            name: name.clone(),
            ty: bind_type(name, &column.ty, self.table.options.collation)?,
            nullable: column.nullable.unwrap_or(true) && !column.auto_increment,
        };
        if column
            .on_update
            .is_some_and(|digits| !takes_now(&field.ty, digits))
        {
            let message = format!("Invalid ON UPDATE clause for '{name}' column");
            return Err(Error::new(Code::INVALID_ON_UPDATE, message));
        }
        let defaults_to_null =
            matches!(&column.default, Some(DefaultValue::Literal(it)) if is_null(it));
        if column.nullable == Some(true) || (field.nullable && defaults_to_null) {
            self.said_null.push(name.clone());
        }
        let default = match (&column.generated, &column.default) {
            (Some(generated), _) => ColumnDefault::Generated {
                expr: self.kept(&generated.expr)?,
                stored: generated.stored,
            },
            (_, Some(_)) if column.auto_increment && !defaults_to_null => {
                return Err(invalid_default(&field));
            }
            _ if column.auto_increment => ColumnDefault::AutoIncrement,
            (_, Some(default)) => self.declare_default(default, &field)?,
            (_, None) => ColumnDefault::unstated(&field),
        };
        let traits = ColumnTraits {
            default,
            stamps_updates: column.on_update.is_some(),
            invisible: column.invisible,
            names_collation: encoding.charset.is_some() || encoding.collation.is_some(),
            shape: shape(column)?,
            comment: column.comment.clone().unwrap_or_default(),
        };
        Ok((field, traits))
    }

    pub fn declare_default(&self, default: &DefaultValue, field: &Field) -> Result<ColumnDefault> {
        match default {
            DefaultValue::Now(digits) if takes_now(&field.ty, *digits) => Ok(ColumnDefault::Now),
            DefaultValue::Now(_) => Err(invalid_default(field)),
            DefaultValue::Expr(expr) => self.kept(expr).map(ColumnDefault::Expr),
            DefaultValue::Literal(expr) if is_large(&field.ty) && !is_null(expr) => {
                self.large_default(expr, field)
            }
            DefaultValue::Literal(expr) => {
                let constant = evaluate_for(self.session, expr, &field.ty)?;
                self.stored_default(&constant, field)
                    .map(ColumnDefault::Value)
            }
        }
    }

    /// MySQL wants parentheses around such a default. MariaDB's dumps, whose mode is lax, have none.
    fn large_default(&self, expr: &ast::Expr, field: &Field) -> Result<ColumnDefault> {
        let name = &field.name;
        let message =
            format!("BLOB, TEXT, GEOMETRY or JSON column '{name}' can't have a default value");
        let refusal = Error::new(Code::BLOB_CANT_HAVE_DEFAULT, message);
        match &expr.kind {
            _ if self.is_strict() => Err(refusal),
            ExprKind::Literal(Literal::String { bytes, .. }) if bytes.is_empty() => {
                self.warn(refusal);
                Ok(ColumnDefault::unstated(field))
            }
            _ => self.kept(expr).map(ColumnDefault::Expr),
        }
    }

    /// A default must fit whatever the mode, though a lax mode lets zero dates through.
    pub fn stored_default(&self, given: &Constant, field: &Field) -> Result<Value> {
        if given.value.is_null() && !field.nullable {
            return Err(invalid_default(field));
        }
        let mut settings = self.session.system.settings();
        settings.sql_mode.no_zero_date &= settings.sql_mode.strict;
        settings.sql_mode.no_zero_in_date &= settings.sql_mode.strict;
        settings.sql_mode.strict = true;
        let note = &mut |flaw| self.session.diagnostics.raise(Level::Note, flaw);
        let stored = convert::assign(given.value.as_ref(), &given.ty, field, 1, &settings, note);
        stored.map_err(|_| invalid_default(field))
    }

    pub(super) fn check_auto_increment(&self) -> Result<()> {
        let table = &self.table;
        let is_numbered = |&at: &usize| table.columns[at].default == ColumnDefault::AutoIncrement;
        let mut numbered = (0..table.fields.len()).filter(is_numbered);
        let Some(column) = numbered.next() else {
            return Ok(());
        };
        let Field { name, ty, .. } = &table.fields[column];
        if !matches!(ty, DataType::Int(_)) {
            let message = format!("Incorrect column specifier for column '{name}'");
            return Err(Error::new(Code::WRONG_FIELD_SPEC, message));
        }
        if numbered.next().is_none() {
            if table.keys.iter().any(|key| key.starts_with(&[column])) {
                return Ok(());
            }
            let mut keyed = table.keys.iter().flat_map(|key| key.columns());
            if !has_foreign_keys(&table.options) && keyed.any(|it| it.position == column) {
                self.warn(Error::unsupported(
                    "AUTO_INCREMENT that starts again in each group",
                ));
                return Ok(());
            }
        }
        let message = "Incorrect table definition; there can be only one auto column and it must \
                       be defined as a key";
        Err(Error::new(Code::WRONG_AUTO_KEY, message))
    }
}

/// Whether MySQL keeps its values outside the row.
pub fn is_large(ty: &DataType) -> bool {
    match ty {
        DataType::Text(text) => text.kind == TextKind::Large,
        _ => matches!(ty, DataType::Json | DataType::Geometry),
    }
}

/// The smallest TEXT or BLOB type that holds this many bytes.
pub fn large_text(bytes: u32, collation: Collation) -> TextType {
    TextType {
        kind: TextKind::Large,
        length: TEXT_SIZES
            .into_iter()
            .find(|&size| bytes <= size)
            .unwrap_or(u32::MAX),
        collation,
        coercibility: Coercibility::Implicit,
    }
}

fn shape(column: &ColumnDef) -> Result<Option<(String, Option<u32>)>> {
    let out_of_range = |_| Error::new(Code::OUT_OF_RANGE, "SRID value is out of range in 'SRID'");
    let srid = column
        .srid
        .map(u32::try_from)
        .transpose()
        .map_err(out_of_range)?;
    match column.ty.kind {
        TypeKind::Geometry(shape) => Ok(Some((shape.to_owned(), srid))),
        _ if srid.is_none() => Ok(None),
        _ => Err(Error::new(
            Code::WRONG_USAGE,
            "Incorrect usage of SRID and non-geometry column",
        )),
    }
}

fn takes_now(ty: &DataType, digits: u64) -> bool {
    matches!(*ty, DataType::DateTime(own) | DataType::Timestamp(own) if u64::from(own) == digits)
}

fn is_null(expr: &ast::Expr) -> bool {
    expr.kind == ExprKind::Literal(Literal::Null)
}

fn invalid_default(field: &Field) -> Error {
    let message = format!("Invalid default value for '{}'", field.name);
    Error::new(Code::INVALID_DEFAULT, message)
}
