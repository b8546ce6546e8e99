//! FIELD and INTERVAL, which find the place of their first argument among the others.

use porpoise_types::{Collation, DataType, IntSize, IntType, Result};
use porpoise_vector::Flat;

use super::align::{Family, as_doubles, as_exact, as_text, type_nulls};
use super::kernel::Test;
use crate::declare::{Batch, Binding, Call, Kernel};

/// Dates are strings here, and so is NULL.
pub fn field_type(call: &mut Binding<'_>) -> Result<DataType> {
    let is_number = |family| matches!(family, Some(Family::Exact | Family::Real));
    if call.args.iter().any(|arg| is_number(Family::of(&arg.ty))) {
        return as_numbers(call);
    }
    as_text(call)?;
    type_nulls(call);
    Ok(position_type())
}

pub fn as_numbers(call: &mut Binding<'_>) -> Result<DataType> {
    let mut families = call.args.iter().map(|arg| Family::of(&arg.ty));
    match families.all(|family| family == Some(Family::Exact)) {
        true => as_exact(call),
        false => as_doubles(call),
    }?;
    type_nulls(call);
    Ok(position_type())
}

fn position_type() -> DataType {
    DataType::Int(IntType {
        digits: 2,
        ..IntType::new(IntSize::Big, false)
    })
}

pub fn field(call: &mut Call<'_>) -> Result<Kernel> {
    let collation = call.arg_type(0).collation();
    Kernel::total(move |batch| first_match(batch, Test::EQUAL, collation, 0).into())
}

pub fn interval(_: &mut Call<'_>) -> Result<Kernel> {
    Kernel::total(|batch| {
        let end = batch.args.len() as i32;
        let mut above = first_match(batch, Test::LESS, Collation::Binary, end);
        above.iter_mut().for_each(|position| *position -= 1);
        Flat::from(above)
    })
}

/// For each row, the first later argument for which `test` holds, or else `otherwise`. NULLs among
/// those are passed over, and a NULL as the first argument gives zero.
fn first_match(batch: &Batch<'_>, test: Test, collation: Collation, otherwise: i32) -> Vec<i32> {
    let mut positions = vec![otherwise; batch.rows];
    for (index, item) in batch.args.iter().enumerate().skip(1).rev() {
        let mut holds = test.apply(batch.values(0), item.values(), collation);
        clear_nulls(&mut holds, item);
        for (position, holds) in positions.iter_mut().zip(holds) {
            *position = if holds != 0 { index as i32 } else { *position };
        }
    }
    clear_nulls(&mut positions, &batch.args[0]);
    positions
}

fn clear_nulls<T: Default>(results: &mut [T], arg: &Flat) {
    if let Some(nulls) = arg.nulls() {
        for row in (!nulls.inner()).set_indices() {
            results[row] = T::default();
        }
    }
}
