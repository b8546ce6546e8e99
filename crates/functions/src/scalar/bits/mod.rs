//! The bit operators. They work on 64 bits, or on whole strings if their operands are binary.

mod integers;
mod strings;

use porpoise_types::{Coercibility, Collation, DataType, Lane, Result};

use super::arithmetic::integer_result;
use super::string::typing::string_type;
use crate::declare::{Binding, Call, Function, Kernel, Param, PushDown};

#[derive(Clone, Copy)]
enum Combination {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy)]
enum Direction {
    Left,
    Right,
}

macro_rules! combination {
    ($name:expr, $combination:expr) => {
        Function::new(
            $name,
            &[Param::Any, Param::Any],
            |call| result_type(call, 2),
            |call| match takes_strings(call) {
                true => strings::combine($combination),
                false => integers::combine($combination, call),
            },
        )
        .push_down(PushDown::Mysql)
    };
}

macro_rules! shift {
    ($name:expr, $direction:expr) => {
        Function::new(
            $name,
            &[Param::Any, Param::Int],
            |call| result_type(call, 1),
            |call| match takes_strings(call) {
                true => strings::shift($direction),
                false => integers::shift($direction, call),
            },
        )
        .push_down(PushDown::Mysql)
    };
}

pub const FUNCTIONS: &[Function] = &[
    combination!("&", Combination::And).doc(
        "The bits that both operands have. Two binary strings must be of one length, and give \
         another. Anything else is read as an unsigned BIGINT.",
        &[("12 & 10", "8"), ("binary 'ab' & binary '__'", "AB")],
    ),
    combination!("|", Combination::Or).doc(
        "The bits that either operand has.",
        &[("12 | 10", "14"), ("-1 | 0", "18446744073709551615")],
    ),
    combination!("^", Combination::Xor).doc(
        "The bits that exactly one operand has.",
        &[("12 ^ 10", "6")],
    ),
    Function::new(
        "~",
        &[Param::Any],
        |call| result_type(call, 1),
        |call| match takes_strings(call) {
            true => Kernel::fallible(strings::invert),
            false => Kernel::total(integers::invert),
        },
    )
    .push_down(PushDown::Mysql)
    .doc(
        "Inverts every bit.",
        &[("~5", "18446744073709551610"), ("hex(~binary 'A')", "BE")],
    ),
    shift!("<<", Direction::Left).doc(
        "Shifts bits to the left. A binary string keeps its length.",
        &[
            ("3 << 4", "48"),
            ("1 << 64", "0"),
            ("hex(binary 'AB' << 4)", "1420"),
        ],
    ),
    shift!(">>", Direction::Right).doc(
        "Shifts bits to the right, and fills up with zeros.",
        &[("48 >> 4", "3"), ("-1 >> 60", "15")],
    ),
    Function::new(
        "bit_count",
        &[Param::Any],
        |call| result_type(call, 1).map(|_| integer_result(false)),
        |call| match takes_strings(call) {
            true => strings::count(),
            false => Kernel::total(integers::count),
        },
    )
    .push_down(PushDown::Mysql)
    .doc(
        "The number of bits that are set.",
        &[("bit_count(-1)", "64"), ("bit_count(binary 'abc')", "10")],
    ),
];

/// Converts the first `count` arguments to integers, unless they are binary strings.
fn result_type(call: &mut Binding<'_>, count: usize) -> Result<DataType> {
    let types = call.args[..count].iter().map(|arg| &arg.ty);
    let types = types.filter(|ty| **ty != DataType::Null);
    let longest = types.clone().map(DataType::text_length).max();
    let is_binary =
        |ty: &DataType| matches!(ty, DataType::Text(text) if text.collation == Collation::Binary);
    if let Some(length) = longest.filter(|_| types.clone().all(is_binary)) {
        let derivation = (Collation::Binary, Coercibility::Implicit);
        let ty = DataType::Text(string_type(length, derivation));
        for index in 0..count {
            if *call.arg_type(index) == DataType::Null {
                call.cast_arg(index, &ty)?;
            }
        }
        return Ok(ty);
    }
    for index in 0..count {
        call.convert_arg(index, |arg, settings| Param::Int.convert(arg, settings))?;
    }
    Ok(integer_result(true))
}

fn takes_strings(call: &Call<'_>) -> bool {
    call.arg_type(0).lane() == Lane::Bytes
}
