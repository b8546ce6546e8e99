//! Evaluating the arguments of a call as its [`Demand`] says.

use porpoise_types::{Result, ValueRef};
use porpoise_vector::{Column, Flat, NullBuffer};

use super::call::{spread, valid_rows};
use super::node::{Input, Node};
use crate::declare::Demand;

pub fn evaluate(demand: Demand, args: &mut [Node], input: Input<'_>) -> Result<Vec<Column>> {
    match (demand, args) {
        (Demand::Repeated, [count, body]) => Ok(vec![repeatedly(count, body, input)?]),
        (Demand::UntilNull, args) => until_null(args.len(), args, input),
        (Demand::UnlessFirstIsNull, args) => until_null(1, args, input),
        (Demand::Chosen(test), [chooser, rest @ ..]) => chosen(test, chooser, rest, input),
        (_, args) => args.iter_mut().map(|arg| arg.evaluate(input)).collect(),
    }
}

/// A NULL among the first `decisive` arguments ends a row.
fn until_null(decisive: usize, args: &mut [Node], input: Input<'_>) -> Result<Vec<Column>> {
    let mut columns: Vec<Column> = Vec::with_capacity(args.len());
    let (mut open, mut heeded) = (None, 0);
    for arg in args {
        while !arg.total && heeded < columns.len().min(decisive) {
            if columns[heeded].base().nulls().is_some() {
                open = NullBuffer::union(open.as_ref(), columns[heeded].to_flat().nulls());
            }
            heeded += 1;
        }
        columns.push(match &open {
            Some(open) if !arg.total => only_for(open, arg, input)?,
            _ => arg.evaluate(input)?,
        });
    }
    Ok(columns)
}

fn chosen(
    test: fn(i128, usize) -> bool,
    chooser: &mut Node,
    rest: &mut [Node],
    input: Input<'_>,
) -> Result<Vec<Column>> {
    let mut columns = vec![chooser.evaluate(input)?];
    let chooser = columns[0].to_flat();
    let numbers = chooser.values().exact::<i128>();
    for (index, arg) in rest.iter_mut().enumerate() {
        let is_chosen = |row| !chooser.is_null(row) && test(numbers[row], index);
        columns.push(match arg.total {
            true => arg.evaluate(input)?,
            false => only_for(&(0..input.rows()).map(is_chosen).collect(), arg, input)?,
        });
    }
    Ok(columns)
}

/// The value in the `wanted` rows, and NULL in the others.
fn only_for(wanted: &NullBuffer, arg: &mut Node, input: Input<'_>) -> Result<Column> {
    let values = input.within(&valid_rows(wanted), |input| arg.evaluate(input))?;
    Ok(match values.len() {
        0 => Flat::all_null(arg.lane, wanted.len()).into(),
        rows if rows == wanted.len() => values,
        _ => spread(&values.to_flat(), wanted).into(),
    })
}

/// Gives the counts.
fn repeatedly(count: &mut Node, body: &mut Node, input: Input<'_>) -> Result<Column> {
    let counts = count.evaluate(input)?;
    let earlier = input.memory.bytes();
    for row in 0..input.rows() {
        let ValueRef::Exact(count) = counts.get(row) else {
            continue;
        };
        for _ in 0..count.as_i128() {
            input.context.control.check()?;
            input.within(&[row as u32], |input| body.evaluate(input))?;
            input.memory.release(input.memory.bytes() - earlier);
        }
    }
    Ok(counts)
}
