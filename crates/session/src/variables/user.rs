//! `@name`

use std::collections::HashMap;

use porpoise_functions::Expr;
use porpoise_types::{
    Coercibility, Collation, DataType, DecimalType, Result, Settings, TextKind, TextType, convert,
};

use super::Constant;

/// Literals, by lower-case name.
#[derive(Default)]
pub(crate) struct UserVariables(HashMap<String, Expr>);

impl UserVariables {
    pub fn get(&self, name: &str) -> Expr {
        let value = self.0.get(&name.to_lowercase()).cloned();
        value.unwrap_or_else(|| Expr::null(long_text(Collation::Binary)))
    }

    pub fn set(&mut self, name: &str, given: &Constant, settings: &Settings) -> Result<()> {
        let ty = variable_type(&given.ty, settings);
        let value = convert::cast(given.value.as_ref(), &given.ty, &ty, settings, &mut drop)?;
        let literal = Expr {
            nullable: true,
            ..Expr::literal(value, ty)
        };
        self.0.insert(name.to_lowercase(), literal);
        Ok(())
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
        DataType::Null | DataType::Geometry | DataType::Text(_) => long_text(ty.collation()),
        DataType::Enum(members) | DataType::Set(members) => long_text(members.collation),
        DataType::Json => long_text(Collation::Utf8mb4Bin),
        _ => long_text(settings.collation),
    }
}

fn long_text(collation: Collation) -> DataType {
    DataType::Text(TextType {
        kind: TextKind::Large,
        length: u32::MAX,
        collation,
        coercibility: Coercibility::Implicit,
    })
}
