//! What is known of a value's text before it is computed.

use porpoise_types::{Coercibility, Collation, DataType, Result, Settings, Value};

use super::typing::{Derivation, derivation, string_type};
use crate::Expr;
use crate::declare::{Function, Param};

pub const CHARSET: Function = Function::rewrite("charset", &[Param::Any], |args, settings| {
    Ok(name(of_first(args, settings)?.0.charset().name()))
})
.doc(
    "The character set of a value.",
    &[("charset(_latin1'a')", "latin1"), ("charset(1)", "binary")],
);

pub const COLLATION: Function = Function::rewrite("collation", &[Param::Any], |args, settings| {
    Ok(name(of_first(args, settings)?.0.name()))
})
.doc(
    "The collation of a value.",
    &[("collation(_latin1'a')", "latin1_swedish_ci")],
);

pub const COERCIBILITY: Function =
    Function::rewrite("coercibility", &[Param::Any], |args, settings| {
        let (_, coercibility) = of_first(args, settings)?;
        let number = Value::int(coercibility as u8);
        Ok(Expr::literal(number, DataType::BIGINT))
    })
    .doc(
        "How readily a value gives up its collation: 0 after COLLATE, and up to 6 for NULL.",
        &[("coercibility('a')", "4"), ("coercibility(1)", "5")],
    );

fn of_first(mut args: Vec<Expr>, settings: &Settings) -> Result<Derivation> {
    let arg = args.remove(0);
    if arg.ty.is_numeric() || arg.ty.is_temporal() || arg.ty == DataType::Year {
        return Ok((Collation::Binary, Coercibility::Numeric));
    }
    Ok(derivation(&Param::Text.convert(arg, settings)?.ty))
}

fn name(name: &str) -> Expr {
    let ty = string_type(64, (Collation::SYSTEM, Coercibility::Literal));
    Expr::literal(Value::bytes(name), DataType::Text(ty))
}
