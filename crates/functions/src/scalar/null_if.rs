//! NULLIF, which uses its first argument twice.

use porpoise_types::{DataType, Result, Settings};

use super::control::choose;
use crate::declare::{Function, Kernel, Nulls, Param, PushDown};
use crate::eval::evaluate_on_arguments;
use crate::{ColumnId, Expr};

/// A larger first argument is not copied, since nested calls would double it at each level.
const MAX_COPIED_TERMS: usize = 256;

pub const FUNCTIONS: &[Function] = &[
    Function::rewrite("nullif", &[Param::Any; 2], |args, settings| {
        match args[0].size() {
            ..=MAX_COPIED_TERMS => as_choice(args, settings),
            _ => Expr::call("nullif_once", args, settings),
        }
    })
    .push_down(PushDown::Mysql)
    .doc(
        "NULL if the arguments are equal, and otherwise the first.",
        &[("nullif('a', 'A')", "NULL"), ("nullif(1, 2)", "1")],
    ),
    Function::new(
        "nullif_once",
        &[Param::Any; 2],
        |call| Ok(over_columns(&call.args, call.settings)?.ty),
        |call| {
            let choice = over_columns(call.args(), call.settings)?;
            Kernel::fallible(move |batch| evaluate_on_arguments(&choice, batch))
        },
    )
    .nulls(Nulls::Handled)
    .internal()
    .doc("`NULLIF` of arguments that are evaluated first.", &[]),
];

fn as_choice(args: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    // MySQL's NULLIF gives a string for anything but a number.
    let mut value = args[0].clone();
    if value.ty.is_temporal() || value.ty == DataType::Year {
        value = Param::Text.convert(value, settings)?.written_as_widening();
    }
    let equal = Expr::call("=", args, settings)?;
    choose(vec![equal, Expr::null(DataType::Null), value], settings)
}

/// The choice among columns that hold the arguments' values.
fn over_columns(args: &[Expr], settings: &Settings) -> Result<Expr> {
    let stand_in = |(position, arg): (u32, &Expr)| {
        let column = Expr::column(ColumnId(position), arg.ty.clone(), arg.nullable);
        match position {
            // A constant is read in another way beside a bare column.
            0 => Expr::coalesce(vec![column], arg.ty.clone()),
            _ if arg.is_constant() => arg.clone(),
            _ => column,
        }
    };
    as_choice((0..).zip(args).map(stand_in).collect(), settings)
}
