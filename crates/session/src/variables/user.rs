//! `@name`

use std::collections::HashMap;

use porpoise_functions::Expr;
use porpoise_types::{Collation, DataType, DecimalType, Settings, Value, convert};

use super::Constant;

/// Literals, by lower-case name.
#[derive(Default)]
pub(crate) struct UserVariables(HashMap<String, Expr>);

impl UserVariables {
    pub fn get(&self, name: &str) -> Expr {
        let value = self.0.get(&name.to_lowercase()).cloned();
        value.unwrap_or_else(|| Expr::null(DataType::Null))
    }

    pub fn set(&mut self, name: &str, given: &Constant, settings: &Settings) {
        let literal = variable_literal(&given.value, &given.ty, settings);
        self.0.insert(name.to_lowercase(), literal);
    }

    /// Takes over what expressions have assigned.
    pub fn absorb(&mut self, assigned: HashMap<String, (Value, DataType)>, settings: &Settings) {
        for (name, (value, ty)) in assigned {
            self.set(&name, &Constant { value, ty }, settings);
        }
    }
}

/// What a variable reads as once it has been given `value`. That conversion loses nothing.
pub(crate) fn variable_literal(value: &Value, from: &DataType, settings: &Settings) -> Expr {
    let ty = variable_type(from, settings);
    let value = convert::cast(value.as_ref(), from, &ty, settings, &mut drop);
    Expr {
        nullable: true,
        ..Expr::literal(value.unwrap_or(Value::Null), ty)
    }
}

/// A variable holds an integer, a decimal, a double or a string, each in its widest type.
fn variable_type(ty: &DataType, settings: &Settings) -> DataType {
    match ty {
        DataType::Int(int) if !int.unsigned => DataType::BIGINT,
        DataType::Int(_) | DataType::Bit(_) | DataType::Year => DataType::UNSIGNED_BIGINT,
        DataType::Decimal(decimal) => {
            let room = DecimalType::MAX_PRECISION - (decimal.precision - decimal.scale);
            let scale = decimal.held.min(room).min(DecimalType::MAX_SCALE);
            DataType::decimal(DecimalType::MAX_PRECISION, scale)
        }
        DataType::Float(_) | DataType::Double(_) => DataType::DOUBLE,
        DataType::Null | DataType::Geometry | DataType::Text(_) => {
            DataType::long_text(ty.collation())
        }
        DataType::Enum(members) | DataType::Set(members) => DataType::long_text(members.collation),
        DataType::Json => DataType::long_text(Collation::Utf8mb4Bin),
        _ => DataType::long_text(settings.collation),
    }
}
