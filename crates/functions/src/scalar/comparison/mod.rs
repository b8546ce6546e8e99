//! The comparison operators, BETWEEN and IN.
//!
//! Binding brings the operands to one encoding, so that kernels, join keys and scans compare held
//! values and nothing else. It first tries to `adapt` constants to what they are compared with,
//! and `align`s whatever still differs by casting.

mod adapt;
mod align;
mod kernel;
mod list;
mod set;
#[cfg(test)]
mod tests;

use align::{Purpose, align};
use kernel::Test;
pub use list::LOOKUP;
use porpoise_types::{DataType, Result, Settings};

use crate::Expr;
use crate::declare::{Binding, Function, Nulls, Param};

const TWO: &[Param] = &[Param::Any, Param::Any];

pub const FUNCTIONS: &[Function] = &[
    Function::new("=", TWO, equality, |call| Test::EQUAL.kernel(call)).doc(
        "Whether two values are equal. Text is compared with text under a collation, with a \
         number as a double, and with a date as a date.",
        &[("'a' = 'Á'", "1"), ("'1e1' = 10", "1"), ("date '2024-02-03' = '2024-2-3'", "1"), ("null = null", "NULL")],
    ),
    Function::new("<>", TWO, equality, |call| Test::EQUAL.negated().kernel(call))
        .aliases(&["!="])
        .doc("Whether two values differ.", &[("'a' <> 'a '", "1"), ("1 <> 1.0", "0")]),
    Function::new("<", TWO, order, |call| Test::LESS.kernel(call))
        .doc("Whether the first value is less.", &[("-1 < 18446744073709551615", "1"), ("'a' < 'B'", "1")]),
    Function::new("<=", TWO, order, |call| Test::GREATER.negated().kernel(call))
        .doc("Whether the first value is less or equal.", &[("2 / 3 <= 0.66667", "1")]),
    Function::new(">", TWO, order, |call| Test::GREATER.kernel(call))
        .doc("Whether the first value is greater.", &[("'10' > 9", "1"), ("'10' > '9'", "0")]),
    Function::new(">=", TWO, order, |call| Test::LESS.negated().kernel(call))
        .doc("Whether the first value is greater or equal.", &[("1.50 >= 1.5", "1")]),
    Function::new("<=>", TWO, equality, kernel::null_safe_equal)
        .nulls(Nulls::Absorbed)
        .doc("Equality under which NULL equals NULL and nothing else.", &[("null <=> null", "1"), ("0 <=> null", "0")]),
    Function::rewrite("between", &[Param::Any; 3], between).doc(
        "Whether a value lies between two others, ends included. All three are compared as one type.",
        &[("'10' between 9 and '11'", "1"), ("'10' between '9' and '11'", "0")],
    ),
    Function::rewrite("in", TWO, list::rewrite).variadic().doc(
        "Whether a value equals any item of a list; NULL if it equals none and one is NULL.",
        &[("'b' in ('A', 'B')", "1"), ("1 in (2, null)", "NULL"), ("'1.0' in ('1', 2)", "0")],
    ),
];

fn equality(call: &mut Binding<'_>) -> Result<DataType> {
    align(call, Purpose::Equality).map(|()| DataType::BOOL)
}

fn order(call: &mut Binding<'_>) -> Result<DataType> {
    align(call, Purpose::Order).map(|()| DataType::BOOL)
}

fn between(args: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let mut call = Binding {
        name: "between",
        args,
        settings,
    };
    align(&mut call, Purpose::Range)?;
    let bounds = call.args.split_off(1);
    let tests = [">=", "<="].into_iter().zip(bounds);
    let tests =
        tests.map(|(name, bound)| Expr::call(name, vec![call.args[0].clone(), bound], settings));
    Ok(Expr::and(tests.collect::<Result<_>>()?))
}
