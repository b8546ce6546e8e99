//! The loop of a function, and helpers that make one from a closure over single values.

use std::sync::Arc;

use porpoise_types::{DataType, Result, Value, ValueRef};
use porpoise_vector::{Exact, Flat, FlatBuilder, Values};

use super::Batch;
use crate::Context;

type Loop = dyn Fn(&Batch<'_>) -> Result<Flat> + Send + Sync;

/// A loop over flat columns. The evaluator deals with constants, dictionaries and NULLs.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) run: Arc<Loop>,
    pub(crate) total: bool,
}

impl Kernel {
    /// A kernel that never fails or warns. It is also run on the slots of NULLs, on unused
    /// dictionary entries and on rows that another condition will drop.
    pub fn total(run: impl Fn(&Batch<'_>) -> Flat + Send + Sync + 'static) -> Result<Kernel> {
        Kernel::cancellable(move |batch| Ok(run(batch)))
    }

    /// A [total](Kernel::total) kernel that can take long, and fails only when it is cancelled.
    pub fn cancellable(
        run: impl Fn(&Batch<'_>) -> Result<Flat> + Send + Sync + 'static,
    ) -> Result<Kernel> {
        Ok(Kernel {
            run: Arc::new(run),
            total: true,
        })
    }

    /// A kernel that may fail or warn. It sees only rows whose result is needed, and in a strict
    /// function no NULLs.
    pub fn fallible(
        run: impl Fn(&Batch<'_>) -> Result<Flat> + Send + Sync + 'static,
    ) -> Result<Kernel> {
        Ok(Kernel {
            run: Arc::new(run),
            total: false,
        })
    }
}

/// A total kernel from one string to a number.
pub fn map_text<R>(f: impl Fn(&[u8]) -> R + Send + Sync + 'static) -> Result<Kernel>
where
    Values: From<Vec<R>>,
{
    Kernel::total(move |batch| {
        let results: Vec<R> = batch.values(0).strings().iter().map(&f).collect();
        Values::from(results).into()
    })
}

/// A total kernel from one exact value, which must fit `A`, to a number.
pub fn map_exact<A: Exact, R>(f: impl Fn(A) -> R + Send + Sync + 'static) -> Result<Kernel>
where
    Values: From<Vec<R>>,
{
    Kernel::total(move |batch| {
        let results: Vec<R> = batch
            .values(0)
            .exact::<A>()
            .iter()
            .map(|&value| f(value))
            .collect();
        Values::from(results).into()
    })
}

/// A fallible kernel over loose values: slow, and meant for rare combinations of types.
pub fn map_values(
    result: &DataType,
    f: impl Fn(&[ValueRef<'_>], &Context) -> Result<Value> + Send + Sync + 'static,
) -> Result<Kernel> {
    let lane = result.lane();
    Kernel::fallible(move |batch| {
        let mut results = FlatBuilder::new(lane);
        let mut args = Vec::with_capacity(batch.args.len());
        for row in 0..batch.rows {
            args.clear();
            args.extend(batch.args.iter().map(|arg| arg.get(row)));
            results.push(f(&args, batch.context)?.as_ref());
        }
        Ok(results.finish())
    })
}
