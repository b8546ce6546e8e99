//! User variables that change while a statement runs. The first argument is the name.

use porpoise_types::{DataType, DecimalType, Result, Value, convert};
use porpoise_vector::Flat;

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
        let assigned = (batch.args[0].get(batch.rows - 1).to_value(), ty.clone());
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
        let Some((value, from)) = effects.variables.get(&name) else {
            return Ok(batch.args[0].clone());
        };
        let value = convert::cast(
            value.as_ref(),
            &with_held_digits(from),
            &ty,
            &batch.context.settings,
            &mut drop,
        )?;
        Ok(Flat::from_values(ty.lane(), [value.as_ref()]).repeat(batch.rows))
    })
}

/// A variable shows the digits that a quotient hides.
fn with_held_digits(ty: &DataType) -> DataType {
    match *ty {
        DataType::Decimal(decimal) => DataType::Decimal(DecimalType {
            scale: decimal.held,
            ..decimal
        }),
        _ => ty.clone(),
    }
}
