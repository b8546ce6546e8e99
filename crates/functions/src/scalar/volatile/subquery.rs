//! A subquery that runs where it stands, once for each row, since it uses changing variables.

use std::fmt::Debug;

use porpoise_types::{Error, Result, Value};
use porpoise_vector::{Flat, FlatBuilder};

use crate::declare::{Call, Function, Kernel, Nulls, Param, Stability};

/// What [`Context::add_subquery`](crate::Context::add_subquery) ties to a call.
pub trait Subquery: Debug + Send + Sync {
    fn run(&self, args: Vec<Value>) -> Result<Value>;
}

pub const SUBQUERY: Function = Function::new(
    "subquery",
    &[Param::Any],
    |call| Ok(call.arg_type(0).clone()),
    kernel,
)
.variadic()
.nulls(Nulls::Handled)
.stability(Stability::Interleaved)
.internal()
.doc(
    "A subquery's value, in the type of the first argument. The others are the values it reads.",
    &[],
);

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let subquery = call.context.subquery(call.expr);
    let subquery = subquery.ok_or_else(|| Error::internal("a subquery has no plan"))?;
    let lane = call.result_type().lane();
    Kernel::fallible(move |batch| {
        let mut results = FlatBuilder::new(lane);
        for row in 0..batch.rows {
            let value = |arg: &Flat| arg.get(row).to_value();
            let args = batch.args[1..].iter().map(value).collect();
            results.push(subquery.run(args)?.as_ref());
        }
        Ok(results.finish())
    })
}
