//! What the type rules of string functions share.

use std::ops::Range;

use porpoise_types::convert::cannot_convert;
use porpoise_types::text::{Charset, common_collation, illegal_mix, result_collation};
use porpoise_types::{
    Coercibility, Collation, DataType, IntSize, IntType, Result, Settings, TextKind, TextType,
    Value,
};

use super::encoding::reread;
use crate::Expr;
use crate::declare::{Binding, Param};
use crate::scalar::constant::constant_value;

/// The most bytes that a VARCHAR holds. A result that may be longer is a TEXT or a BLOB.
const MAX_VARYING_BYTES: u32 = 65_535;
/// The longest result that MySQL declares, whatever the arguments.
const MAX_DECLARED_BYTES: u32 = 16 << 20;

/// The type of a length or a position.
pub const LENGTH_TYPE: DataType = integer_type(9);

pub const fn integer_type(digits: u8) -> DataType {
    DataType::Int(IntType {
        digits,
        ..IntType::new(IntSize::Big, false)
    })
}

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

/// The most characters that a value's text has once it is read under `collation`.
pub fn length_under(ty: &DataType, collation: Collation) -> u32 {
    match collation {
        Collation::Binary => byte_length(ty),
        _ => ty.text_length(),
    }
}

/// The type of a function's result. What it makes of a number is no longer a number's text.
pub fn text_result(characters: u32, (collation, coercibility): Derivation) -> DataType {
    let coercibility = match coercibility {
        Coercibility::Numeric => Coercibility::Literal,
        other => other,
    };
    let ty = string_type(characters, (collation, coercibility));
    DataType::Text(TextType {
        length: ty.length.min(MAX_DECLARED_BYTES),
        ..ty
    })
}

/// The type of a result in the connection's collation, whatever those of the arguments.
pub fn connection_text(characters: u32, settings: &Settings) -> DataType {
    text_result(characters, (settings.collation, Coercibility::Literal))
}

pub fn binary_result(bytes: u32) -> DataType {
    text_result(bytes, (Collation::Binary, Coercibility::Literal))
}

/// The rule for a result that is no longer than the first argument, and has its collation.
pub fn like_first(call: &mut Binding<'_>) -> Result<DataType> {
    let first = adopt_charset(call, 0)?;
    Ok(text_result(call.arg_type(0).text_length(), first))
}

/// Converts the other strings to the character set of one, whose collation alone counts.
pub fn adopt_charset(call: &mut Binding<'_>, leader: usize) -> Result<Derivation> {
    let (collation, coercibility) = derivation(call.arg_type(leader));
    for index in 0..call.args.len() {
        convert_strictly(call, index, collation)?;
    }
    Ok((collation, coercibility))
}

/// Lets an argument, if it is a string, be read under `collation`, or else fail.
pub fn convert_strictly(call: &mut Binding<'_>, index: usize, collation: Collation) -> Result<()> {
    let DataType::Text(from) = *call.arg_type(index) else {
        return Ok(());
    };
    let to = DataType::Text(TextType { collation, ..from });
    match from.collation.charset() {
        charset if collation.charset().includes(charset) => Ok(()),
        Charset::Binary if collation.charset() != Charset::Latin1 => {
            call.convert_arg(index, |bytes, _| Ok(reread(bytes, to)))
        }
        _ => call.cast_arg(index, &to),
    }
}

/// Converts the strings that a result is built from to the collation that prevails among them.
pub fn unite(call: &mut Binding<'_>, strings: Range<usize>) -> Result<Derivation> {
    let operands = call.args[strings.clone()].iter();
    let operands: Vec<_> = operands.map(|arg| derivation(&arg.ty)).collect();
    let common = result_collation(&operands, call.name)?;
    call.args.rotate_left(strings.start);
    convert_args(call, strings.len(), common.0)?;
    call.args.rotate_right(strings.start);
    Ok(common)
}

/// The collation under which `operation` compares its first two arguments.
pub fn compared_under(args: &[Expr], operation: &str) -> Result<Collation> {
    let operands = [0, 1].map(|index| derivation(&args[index].ty));
    Ok(common_collation(&operands, operation)?.0)
}

/// The type of a string of at most `characters`.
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

/// The value of an argument, if it is given and constant.
pub fn constant(call: &Binding<'_>, index: usize) -> Option<Value> {
    constant_value(call.args.get(index)?, call.settings)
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
        match constant_value(operand, settings) {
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
