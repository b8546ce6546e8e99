//! What the type rules of string functions share.

use porpoise_types::convert::cannot_convert;
use porpoise_types::text::{Charset, illegal_mix};
use porpoise_types::{
    Coercibility, Collation, DataType, Result, Settings, TextKind, TextType, Value,
};

use crate::declare::{Binding, Param};
use crate::{Context, Expr, evaluate_constant};

/// The most bytes that a VARCHAR holds. A result that may be longer is a TEXT or a BLOB.
const MAX_VARYING_BYTES: u32 = 65_535;

/// A collation, and how firmly a string holds it.
pub type Derivation = (Collation, Coercibility);

pub fn derivation(ty: &DataType) -> Derivation {
    match ty {
        DataType::Text(text) => (text.collation, text.coercibility),
        _ => (Collation::Binary, Coercibility::Ignorable),
    }
}

/// The most bytes that a value's text takes.
pub fn byte_length(ty: &DataType) -> u32 {
    match derivation(ty) {
        (_, Coercibility::Numeric) => ty.text_length(),
        (collation, _) => ty
            .text_length()
            .saturating_mul(collation.charset().max_char_len()),
    }
}

/// The type of a result of at most `characters`.
pub fn string_type(characters: u32, (collation, coercibility): Derivation) -> TextType {
    let (kind, length) = match characters.saturating_mul(collation.charset().max_char_len()) {
        ..=MAX_VARYING_BYTES => (TextKind::Varying, characters),
        bytes => (TextKind::Large, bytes),
    };
    TextType {
        kind,
        length,
        collation,
        coercibility,
    }
}

/// The value of an argument that reads no column. Its warnings and errors are left for the
/// statement to raise when it runs.
pub fn constant(call: &Binding<'_>, index: usize) -> Option<Value> {
    value_of(call.args.get(index)?, call.settings)
}

fn value_of(arg: &Expr, settings: &Settings) -> Option<Value> {
    let value = || evaluate_constant(arg, &Context::new(settings.clone())).ok();
    arg.is_constant().then(value)?
}

/// Lets the first `count` arguments be read as strings of `collation`.
pub fn convert_args(call: &mut Binding<'_>, count: usize, collation: Collation) -> Result<()> {
    let charset = collation.charset();
    let operands: Vec<&Expr> = call.args[..count].iter().collect();
    check_constants(&operands, charset, call.name, call.settings)?;
    for index in 0..count {
        let DataType::Text(ty) = *call.arg_type(index) else {
            continue;
        };
        let from = ty.collation.charset();
        if from != charset && !(charset == Charset::Binary && charset.includes(from)) {
            call.cast_arg(index, &DataType::Text(TextType { collation, ..ty }))?;
        }
    }
    Ok(())
}

/// Refuses a constant that `charset` cannot hold. Other values fail only when they are converted.
pub fn check_constants(
    operands: &[&Expr],
    charset: Charset,
    operation: &str,
    settings: &Settings,
) -> Result<()> {
    for operand in operands {
        let from = operand.ty.charset();
        if charset == Charset::Binary || charset.includes(from) {
            continue;
        }
        match value_of(operand, settings) {
            Some(Value::Bytes(text)) if from != Charset::Binary && !charset.is_valid(&text) => {
                let of = |operand: &&Expr| {
                    let text = Param::Text.convert(Expr::null(operand.ty.clone()), settings)?;
                    Ok(derivation(&text.ty))
                };
                let derivations = operands.iter().map(of).collect::<Result<Vec<_>>>()?;
                return Err(illegal_mix(&derivations, operation));
            }
            Some(Value::Bytes(bytes))
                if from == Charset::Binary && !charset.is_valid(&charset.decode(&bytes)) =>
            {
                return Err(cannot_convert(&bytes, from, charset));
            }
            _ => {}
        }
    }
    Ok(())
}
