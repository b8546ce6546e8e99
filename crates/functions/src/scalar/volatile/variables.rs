//! User variables that change while a statement runs. The first argument is the name.

use porpoise_types::{
    Collation, DataType, DecimalType, Result, Settings, Value, ValueRef, convert,
};
use porpoise_vector::Flat;

use crate::Expr;
use crate::declare::{Call, Function, Kernel, Nulls, Param, Stability};

pub const ASSIGN: Function = of_variable(":=", assign).doc("`@name := value`.", &[]);

pub const READ: Function = of_variable("variable", read).doc(
    "`@name`, in the type of the second argument, which is its value until it is assigned.",
    &[],
);

const fn of_variable(name: &'static str, kernel: fn(&mut Call<'_>) -> Result<Kernel>) -> Function {
    Function::new(
        name,
        &[Param::Any; 2],
        |call| Ok(call.arg_type(1).clone()),
        kernel,
    )
    .nulls(Nulls::Handled)
    .stability(Stability::Interleaved)
    .internal()
}

fn take_name(call: &mut Call<'_>) -> String {
    let name = call.take_constant(0).and_then(Value::as_bytes);
    String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
}

fn assign(call: &mut Call<'_>) -> Result<Kernel> {
    let (name, ty) = (take_name(call), call.result_type().clone());
    Kernel::fallible(move |batch| {
        let assigned = Expr::of_variable(
            batch.args[0].get(batch.rows - 1),
            &ty,
            &batch.context.settings,
        );
        batch
            .context
            .effects
            .lock()
            .variables
            .insert(name.clone(), assigned);
        Ok(batch.args[0].clone())
    })
}

fn read(call: &mut Call<'_>) -> Result<Kernel> {
    let (name, ty) = (take_name(call), call.result_type().clone());
    Kernel::fallible(move |batch| {
        let effects = batch.context.effects.lock();
        let Some(assigned) = effects.variables.get(&name) else {
            return Ok(batch.args[0].clone());
        };
        let value = convert::cast(
            assigned.as_literal().map_or(ValueRef::Null, Value::as_ref),
            &assigned.ty,
            &ty,
            &batch.context.settings,
            &mut drop,
        )?;
        Ok(Flat::from_values(ty.lane(), [value.as_ref()]).repeat(batch.rows))
    })
}

impl Expr {
    /// What a variable reads as once it has been given `value`. That conversion loses nothing.
    pub fn of_variable(value: ValueRef<'_>, from: &DataType, settings: &Settings) -> Expr {
        let ty = variable_type(from, settings);
        let value = convert::cast(value, from, &ty, settings, &mut drop);
        Expr {
            nullable: true,
            ..Expr::literal(value.unwrap_or(Value::Null), ty)
        }
    }
}

/// A variable holds an integer, a decimal, a double or a string, each in its widest type. It
/// shows the digits that a quotient hides.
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
