//! A column that a statement declares.

use porpoise_planner::bind_type;
use porpoise_storage::table::ColumnDefault;
use porpoise_syntax::ast::{self, ColumnDef, DefaultValue, ExprKind, KeyDef};
use porpoise_types::{Code, Collation, DataType, Error, Field, Result, Value, convert};

use super::key;
use crate::Session;
use crate::statement::query::evaluate_for;
use crate::variables::Constant;

pub(super) struct NewColumn {
    pub field: Field,
    pub default: ColumnDefault,
    pub auto_increment: bool,
}

impl NewColumn {
    pub fn declared(
        session: &Session,
        column: &ColumnDef,
        collation: Collation,
        keys: &[KeyDef],
    ) -> Result<NewColumn> {
        let name = &column.name.name;
        let is_primary = key::is_primary(name, keys);
        if is_primary && column.nullable == Some(true) {
            let message = "All parts of a PRIMARY KEY must be NOT NULL; if you need NULL in a \
                           key, use UNIQUE instead";
            return Err(Error::new(Code::PRIMARY_CANT_HAVE_NULL, message));
        }
        let field = Field {
            name: name.clone(),
            ty: bind_type(name, &column.ty, collation)?,
            nullable: column
                .nullable
                .unwrap_or(!is_primary && !column.auto_increment),
        };
        let default = match &column.default {
            Some(_) if column.auto_increment => return Err(invalid_default(&field)),
            Some(DefaultValue::Literal(expr) | DefaultValue::Expr(expr)) => {
                declared_default(session, expr, &field)?
            }
            Some(DefaultValue::Now(digits)) => {
                let now = porpoise_syntax::parse_expr(format!("now({digits})").as_bytes())?;
                declared_default(session, &now, &field)?
            }
            None if column.auto_increment => ColumnDefault::AutoIncrement,
            None if field.nullable => ColumnDefault::Value(Value::Null),
            None => implicit_default(&field),
        };
        Ok(NewColumn {
            field,
            default,
            auto_increment: column.auto_increment,
        })
    }
}

/// Of the columns that are NOT NULL, only an ENUM has a default unasked: its first member.
fn implicit_default(field: &Field) -> ColumnDefault {
    match field.ty {
        DataType::Enum(_) => ColumnDefault::Value(Value::int(1)),
        _ => ColumnDefault::Missing,
    }
}

fn declared_default(session: &Session, expr: &ast::Expr, field: &Field) -> Result<ColumnDefault> {
    if !is_literal(expr) {
        // Evaluated now only to refuse what no INSERT could evaluate.
        evaluate_for(session, expr, &field.ty).map_err(|error| match error.code() {
            Code::BAD_FIELD => Error::unsupported("a DEFAULT that uses a column"),
            _ => error,
        })?;
        return Ok(ColumnDefault::Expr(Box::new(expr.clone())));
    }
    let Constant { value, ty } = evaluate_for(session, expr, &field.ty)?;
    if value.is_null() && !field.nullable {
        return Err(invalid_default(field));
    }
    let mut settings = session.system.settings();
    // A default must fit whatever the mode, though a lax mode lets zero dates through.
    settings.sql_mode.no_zero_date &= settings.sql_mode.strict;
    settings.sql_mode.no_zero_in_date &= settings.sql_mode.strict;
    settings.sql_mode.strict = true;
    let stored = convert::assign(value.as_ref(), &ty, field, 1, &settings, &mut drop);
    let stored = stored.map_err(|_| invalid_default(field))?;
    Ok(ColumnDefault::Value(stored))
}

fn is_literal(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary { operand, .. } => matches!(operand.kind, ExprKind::Literal(_)),
        kind => matches!(kind, ExprKind::Literal(_)),
    }
}

fn invalid_default(field: &Field) -> Error {
    let message = format!("Invalid default value for '{}'", field.name);
    Error::new(Code::INVALID_DEFAULT, message)
}
