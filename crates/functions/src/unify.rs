//! The one type that values of several types take in CASE, IF, COALESCE and UNION.

use porpoise_types::text::result_collation;
use porpoise_types::{
    Coercibility, Collation, DataType, DecimalType, IntSize, IntType, RealType, Result, Settings,
    TextKind, TextType, decimal,
};

use crate::Expr;
use crate::declare::Param;
use crate::scalar::arithmetic::{Digits, real_type};
use crate::scalar::string::typing::check_constants;

/// The most bytes that a VARCHAR holds.
const MAX_VARYING_BYTES: u32 = 65_535;

/// The type that can stand for all of `types`. `operation` is named if their collations clash.
pub fn common_type(types: &[&DataType], operation: &str, settings: &Settings) -> Result<DataType> {
    use DataType::{Bit, Enum, Null, Set, Text, Year};

    let types: Vec<&DataType> = types.iter().copied().filter(|ty| **ty != Null).collect();
    let all = |test: &dyn Fn(&DataType) -> bool| types.iter().all(|ty| test(ty));
    Ok(match types.first() {
        None => Null,
        Some(Text(_) | Enum(_) | Set(_)) => common_text(&types, operation, settings)?,
        Some(&first) if all(&|ty| ty == first) => without_zerofill(first),
        _ if all(&|ty| matches!(ty, Bit(_))) => Bit(greatest(&types, |ty| ty.text_length() as u8)),
        _ if all(&|ty| ty.is_numeric() || matches!(ty, Bit(_) | Year)) => common_number(&types),
        _ if all(&DataType::is_temporal) => common_temporal(&types),
        _ => common_text(&types, operation, settings)?,
    })
}

/// Converts expressions to their [`common_type`], which is returned with them.
pub fn to_common_type(
    exprs: Vec<Expr>,
    operation: &str,
    settings: &Settings,
) -> Result<(Vec<Expr>, DataType)> {
    let ty = type_for(&exprs.iter().collect::<Vec<_>>(), operation, settings)?;
    let converted = exprs.into_iter().map(|expr| expr.widen(&ty));
    Ok((converted.collect::<Result<_>>()?, ty))
}

/// CASE over pairs of a condition and a result, with the results in their [`common_type`].
pub fn choice(
    branches: Vec<(Expr, Expr)>,
    otherwise: Expr,
    operation: &str,
    settings: &Settings,
) -> Result<Expr> {
    let results = branches.iter().map(|(_, result)| result);
    let results: Vec<&Expr> = results.chain([&otherwise]).collect();
    let ty = type_for(&results, operation, settings)?;
    let branches = branches
        .into_iter()
        .map(|(condition, result)| Ok((condition, result.widen(&ty)?)));
    Ok(Expr::case(
        branches.collect::<Result<_>>()?,
        otherwise.widen(&ty)?,
    ))
}

/// The [`common_type`] of expressions, which must be able to hold those that are constant.
fn type_for(exprs: &[&Expr], operation: &str, settings: &Settings) -> Result<DataType> {
    let types: Vec<&DataType> = exprs.iter().map(|expr| &expr.ty).collect();
    let ty = common_type(&types, operation, settings)?;
    if let DataType::Text(text) = ty {
        check_constants(exprs, text.collation.charset(), operation, settings)?;
    }
    Ok(ty)
}

fn greatest<T: Ord + Default>(types: &[&DataType], measure: impl Fn(&DataType) -> T) -> T {
    types.iter().map(|ty| measure(ty)).max().unwrap_or_default()
}

fn without_zerofill(ty: &DataType) -> DataType {
    match *ty {
        DataType::Int(int) => DataType::Int(IntType {
            zerofill: None,
            ..int
        }),
        _ => ty.clone(),
    }
}

fn common_number(types: &[&DataType]) -> DataType {
    if types
        .iter()
        .any(|ty| matches!(ty, DataType::Float(_) | DataType::Double(_)))
    {
        return common_real(types);
    }
    let digits = Digits::covering(types.iter().copied());
    match common_int_size(types, digits.unsigned) {
        Some(size) => DataType::Int(IntType {
            digits: digits.whole,
            ..IntType::new(size, digits.unsigned)
        }),
        // MySQL declares at most 65 digits yet passes longer values on, which a cast would not.
        None => DataType::Decimal(DecimalType {
            precision: (digits.whole + digits.scale).min(decimal::MAX_DIGITS),
            ..digits.decimal_type()
        }),
    }
}

/// The least integer size that holds all the types, if one does.
fn common_int_size(types: &[&DataType], unsigned: bool) -> Option<IntSize> {
    use IntSize::{Big, Int, Medium, Small, Tiny};

    let size_for = |ty: &DataType| match *ty {
        DataType::Int(int) if int.unsigned == unsigned => Some(int.size),
        DataType::Int(int) => [Small, Medium, Int, Big]
            .into_iter()
            .find(|&size| size > int.size),
        DataType::Year => Some(Small),
        DataType::Bit(_) if unsigned => Some(Big),
        _ => None,
    };
    types
        .iter()
        .try_fold(Tiny, |size, ty| Some(size.max(size_for(ty)?)))
}

fn common_real(types: &[&DataType]) -> DataType {
    let stays_float = |ty: &&DataType| match ty {
        DataType::Int(int) => int.size != IntSize::Int,
        ty => matches!(ty, DataType::Float(_) | DataType::Year),
    };
    let real: RealType = real_type(types.iter().copied(), 0);
    // MySQL merges types from the left, and a BIGINT makes a DOUBLE only of a FLOAT that follows.
    let mut leading = types
        .iter()
        .take_while(|ty| !matches!(ty, DataType::Float(_)));
    let follows_big =
        leading.any(|ty| matches!(ty, DataType::Int(int) if int.size == IntSize::Big));
    if types.iter().all(stays_float) && !follows_big {
        DataType::Float(real)
    } else {
        DataType::Double(real)
    }
}

fn common_temporal(types: &[&DataType]) -> DataType {
    use DataType::{DateTime, Time, Timestamp};

    let fraction = greatest(types, |ty| match *ty {
        DateTime(digits) | Timestamp(digits) | Time(digits) => digits,
        _ => 0,
    });
    if types.iter().all(|ty| matches!(ty, Time(_))) {
        Time(fraction)
    } else if types.iter().all(|ty| matches!(ty, Timestamp(_))) {
        Timestamp(fraction)
    } else {
        DateTime(fraction)
    }
}

fn common_text(types: &[&DataType], operation: &str, settings: &Settings) -> Result<DataType> {
    let mut texts = Vec::with_capacity(types.len());
    for &ty in types {
        if let DataType::Text(text) = Param::Text.convert(Expr::null(ty.clone()), settings)?.ty {
            texts.push(text);
        }
    }
    let derivations: Vec<_> = texts
        .iter()
        .map(|text| (text.collation, text.coercibility))
        .collect();
    let (collation, coercibility) = result_collation(&derivations, operation)?;

    let length_of = |text: &TextType| match (collation, text.coercibility) {
        (Collation::Binary, firmness) if firmness != Coercibility::Numeric => text
            .length
            .saturating_mul(text.collation.charset().max_char_len()),
        _ => text.length,
    };
    let characters = texts.iter().map(length_of).max().unwrap_or(0);
    let bytes = characters.saturating_mul(collation.charset().max_char_len());
    let is_large =
        bytes > MAX_VARYING_BYTES || texts.iter().any(|text| text.kind == TextKind::Large);
    let (kind, length) = match is_large {
        true => (TextKind::Large, bytes),
        false => (TextKind::Varying, characters),
    };
    Ok(DataType::Text(TextType {
        kind,
        length,
        collation,
        coercibility,
    }))
}
