//! The one driver between columns in any encoding and a function's loop over flat values.

use std::sync::Arc;

use porpoise_types::{Lane, Result};
use porpoise_vector::{Column, Flat, NullBuffer};

use super::node::Input;
use crate::Function;
use crate::declare::{Batch, Kernel, Stability};

pub fn apply(
    function: &Function,
    kernel: &Kernel,
    lane: Lane,
    args: &[Column],
    input: Input<'_>,
) -> Result<Column> {
    let (rows, context, memory) = (input.rows(), input.context, input.memory);
    let run = |args: Vec<Flat>, rows| {
        let batch = Batch {
            args: &args,
            rows,
            context,
            function: function.name(),
            memory,
        };
        if function.is_strict() {
            run_strict(kernel, lane, &batch)
        } else {
            (kernel.run)(&batch)
        }
    };
    let is_constant = |arg: &Column| matches!(arg, Column::Constant { .. });
    if function.own_stability() == Stability::Stable && args.iter().all(is_constant) {
        let value = run(args.iter().map(|arg| arg.base().clone()).collect(), 1)?;
        return Ok(Column::Constant {
            value: Arc::new(value),
            rows,
        });
    }
    Ok(run(args.iter().map(Column::to_flat).collect(), rows)?.into())
}

fn run_strict(kernel: &Kernel, lane: Lane, batch: &Batch<'_>) -> Result<Flat> {
    let masks = batch.args.iter().map(Flat::nulls);
    match masks.fold(None, |all, mask| NullBuffer::union(all.as_ref(), mask)) {
        None => (kernel.run)(batch),
        Some(nulls) if nulls.null_count() == batch.rows => Ok(Flat::all_null(lane, batch.rows)),
        Some(nulls) if kernel.total => Ok((kernel.run)(batch)?.with_nulls(Some(&nulls))),
        Some(nulls) => run_on_valid_rows(kernel, batch, &nulls),
    }
}

/// Keeps the slots of NULLs from a kernel that could fail on them.
fn run_on_valid_rows(kernel: &Kernel, batch: &Batch<'_>, nulls: &NullBuffer) -> Result<Flat> {
    let valid = valid_rows(nulls);
    let args: Vec<Flat> = batch.args.iter().map(|arg| arg.take(&valid)).collect();
    let results = (kernel.run)(&Batch {
        args: &args,
        rows: valid.len(),
        ..*batch
    })?;
    Ok(spread(&results, nulls))
}

pub fn valid_rows(nulls: &NullBuffer) -> Vec<u32> {
    nulls.valid_indices().map(|row| row as u32).collect()
}

/// Puts `values`, of which there is at least one, in the valid rows.
pub fn spread(values: &Flat, nulls: &NullBuffer) -> Flat {
    let mut origins = vec![0; nulls.len()];
    for (origin, row) in (0..).zip(nulls.valid_indices()) {
        origins[row] = origin;
    }
    values.take(&origins).with_nulls(Some(nulls))
}
