//! NOT, XOR and the IS tests. AND and OR are lazy, and so are forms of the evaluator.

use porpoise_types::{DataType, Result};
use porpoise_vector::{Flat, Values, selection};

use super::operands::zip_with;
use crate::declare::{Binding, Function, Kernel, Nulls, Param, PushDown};

pub const FUNCTIONS: &[Function] = &[
    Function::new("not", &[Param::Condition], condition, |_| {
        Kernel::total(|batch| Values::from(has_truth(&batch.args[0], false)).into())
    })
    .push_down(PushDown::Mysql)
    .doc(
        "1 for zero, and 0 for any other number.",
        &[("not 0.1", "0"), ("not null", "NULL")],
    ),
    Function::new(
        "xor",
        &[Param::Condition, Param::Condition],
        condition,
        |_| {
            Kernel::total(|batch| {
                let [left, right] = [0, 1].map(|side| selection::truth(&batch.args[side]));
                Values::from(zip_with(&left, &right, |a, b| {
                    i8::from((a != 0) != (b != 0))
                }))
                .into()
            })
        },
    )
    .push_down(PushDown::Mysql)
    .doc(
        "Whether exactly one of two conditions holds.",
        &[("2 xor 0", "1"), ("1 xor null", "NULL")],
    ),
    Function::new("isnull", &[Param::Any], condition, |_| {
        Kernel::total(|batch| fill_nulls(vec![0; batch.rows], &batch.args[0], 1))
    })
    .nulls(Nulls::Absorbed)
    .push_down(PushDown::Mysql)
    .doc(
        "Whether a value is NULL.",
        &[("isnull(1 / 0)", "1"), ("'' is null", "0")],
    ),
    Function::new("istrue", &[Param::Condition], condition, |_| test_for(true))
        .nulls(Nulls::Absorbed)
        .push_down(PushDown::Mysql)
        .doc(
            "IS TRUE: whether a value is neither zero nor NULL.",
            &[("2 is true", "1"), ("null is true", "0")],
        ),
    Function::new("isfalse", &[Param::Condition], condition, |_| {
        test_for(false)
    })
    .nulls(Nulls::Absorbed)
    .push_down(PushDown::Mysql)
    .doc(
        "IS FALSE: whether a value is zero.",
        &[("0 is false", "1"), ("null is false", "0")],
    ),
];

fn condition(_: &mut Binding<'_>) -> Result<DataType> {
    Ok(DataType::BOOL)
}

fn test_for(wanted: bool) -> Result<Kernel> {
    Kernel::total(move |batch| fill_nulls(has_truth(&batch.args[0], wanted), &batch.args[0], 0))
}

fn has_truth(arg: &Flat, wanted: bool) -> Vec<i8> {
    let truth = selection::truth(arg);
    truth
        .iter()
        .map(|&truth| i8::from((truth != 0) == wanted))
        .collect()
}

/// Sets the result to `filler` wherever `arg` is NULL.
fn fill_nulls(mut results: Vec<i8>, arg: &Flat, filler: i8) -> Flat {
    selection::fill_nulls(&mut results, arg.nulls(), filler);
    results.into()
}

#[cfg(test)]
mod tests {
    use crate::scalar::samples::check;

    #[test]
    fn any_value_has_a_truth() {
        check(&[
            ("(not double)", "0"),
            ("(not name)", "1 warning 1292"),
            ("(xor tiny dec)", "0"),
            ("(istrue (/ 1 300000))", "1"),
            ("(isfalse (nullif int 5))", "0"),
            ("(isnull (nullif int 5))", "1"),
        ]);
    }
}
