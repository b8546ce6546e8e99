//! The character sets and collations of values.

use porpoise_types::convert::cannot_convert;
use porpoise_types::text::Charset;
use porpoise_types::{Coercibility, Collation, DataType, Result, Settings, Value};

use super::typing::{Derivation, LENGTH_TYPE, derivation, string_type};
use crate::declare::{Call, Function, Kernel, Param};
use crate::{Expr, ExprKind};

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
        Ok(Expr::literal(number, LENGTH_TYPE))
    })
    .doc(
        "How readily a value gives up its collation: 0 after COLLATE, and up to 6 for NULL.",
        &[("coercibility('a')", "4"), ("coercibility(1)", "5")],
    );

pub const REREAD: Function = Function::new(
    "reread",
    &[Param::Text],
    |call| Ok(call.arg_type(0).clone()),
    check_bytes,
)
.internal()
.doc(
    "Takes a binary string for UTF-8 or ASCII. Where a cast would warn, this fails.",
    &[],
);

pub fn reread(bytes: Expr, ty: DataType) -> Expr {
    let nullable = bytes.nullable;
    Expr::new(ExprKind::Call(&REREAD, vec![bytes]), ty, nullable)
}

fn check_bytes(call: &mut Call<'_>) -> Result<Kernel> {
    let charset = call.result_type().charset();
    Kernel::fallible(move |batch| {
        match batch.texts(0).iter().find(|text| !charset.is_valid(text)) {
            Some(bytes) => Err(cannot_convert(bytes, Charset::Binary, charset)),
            None => Ok(batch.args[0].clone()),
        }
    })
}

fn of_first(mut args: Vec<Expr>, settings: &Settings) -> Result<Derivation> {
    let arg = args.remove(0);
    if arg.ty.is_numeric() || arg.ty.is_temporal() || arg.ty == DataType::Year {
        return Ok((Collation::Binary, Coercibility::Numeric));
    }
    if arg.ty == DataType::Json && arg.as_column().is_some() {
        return Ok((Collation::Binary, Coercibility::Implicit));
    }
    Ok(derivation(&Param::Text.convert(arg, settings)?.ty))
}

fn name(name: &str) -> Expr {
    let ty = string_type(64, (Collation::SYSTEM, Coercibility::Literal));
    Expr::literal(Value::bytes(name), DataType::Text(ty))
}
