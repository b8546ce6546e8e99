//! MySQL's choice of the type in which values are compared.

use porpoise_types::temporal::{DateTime, MAX_FRACTION_DIGITS, Time};
use porpoise_types::text::common_collation;
use porpoise_types::{
    Code, DataType, DecimalType, Error, Result, Settings, TextKind, TextType, Value, decimal,
};

use super::adapt::adapt;
use crate::declare::{Binding, Param};
use crate::scalar::arithmetic::{Digits, real_type};
use crate::scalar::constant::quiet_value;
use crate::scalar::json::compare_by_keys;
use crate::scalar::string::typing::{convert_args, derivation};
use crate::{Expr, ExprKind, Form};

pub const MOMENT: DataType = DataType::DateTime(MAX_FRACTION_DIGITS);
const SPAN: DataType = DataType::Time(MAX_FRACTION_DIGITS);

/// What the first operand is compared with the others for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Equality,
    Order,
    /// BETWEEN.
    Range,
    /// IN, with a list that is compared in one type.
    Membership,
    /// CASE, or IN with any other list. The first operand decides whether strings are dates.
    Match,
}

impl Purpose {
    pub fn is_operator(self) -> bool {
        matches!(self, Purpose::Equality | Purpose::Order)
    }
}

/// The types that compare with each other without becoming something else.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Exact,
    Real,
    Text,
    Date,
    Time,
}

impl Family {
    /// `None` for the type of NULL, which goes with any.
    pub fn of(ty: &DataType) -> Option<Family> {
        use DataType::*;
        Some(match ty {
            Null => return None,
            Int(_) | Decimal(_) | Bit(_) | Year => Family::Exact,
            Float(_) | Double(_) => Family::Real,
            Date | DateTime(_) | Timestamp(_) => Family::Date,
            Time(_) => Family::Time,
            Text(_) | Enum(_) | Set(_) | Json | Geometry => Family::Text,
        })
    }
}

/// Gives all the arguments one lane, held scale, collation and temporal encoding.
pub fn align(call: &mut Binding<'_>, purpose: Purpose) -> Result<()> {
    // In BETWEEN and CASE, MySQL takes a document for its text, or for a number among numbers.
    if purpose.is_operator() {
        compare_by_keys(&mut call.args, call.settings)?;
    }
    let adapted = adapt(call, purpose);
    if purpose.is_operator() {
        read_year_as_date(call)?;
    }
    let has = |family| {
        call.args
            .iter()
            .any(|arg| Family::of(&arg.ty) == Some(family))
    };
    let has_number = has(Family::Exact) || has(Family::Real);
    let is_by_member = adapted
        && call
            .args
            .iter()
            .all(|arg| matches!(arg.ty, DataType::Enum(_)));
    let has_temporal = has(Family::Date) || has(Family::Time);
    let subject = Family::of(&call.args[0].ty);
    if has_number && (has(Family::Real) || has(Family::Text) || has_temporal) {
        as_reals(call, purpose)?;
    } else if has_number {
        as_exact(call)?;
    } else if has(Family::Date) && (purpose != Purpose::Match || subject == Some(Family::Date)) {
        as_moments(call, purpose)?;
    } else if has(Family::Text) && reads_text_as_time(&call.args, purpose) {
        // Text that is no time equals none.
        convert_each(call, |arg, settings| {
            cast_or(arg, &SPAN, Time::MAX.0 + 1, settings)
        })?;
    } else if (has(Family::Text) && !is_by_member) || has(Family::Date) {
        as_text(call)?;
    }
    type_nulls(call);
    Ok(())
}

/// Beside a date, a YEAR stands for day 0 of its month 0. Both are then compared as numbers.
fn read_year_as_date(call: &mut Binding<'_>) -> Result<()> {
    for (year, other) in [(0, 1), (1, 0)] {
        let factor: i64 = match (call.arg_type(year), call.arg_type(other)) {
            (DataType::Year, DataType::Date) => 10_000,
            (DataType::Year, DataType::DateTime(_) | DataType::Timestamp(_)) => 10_000_000_000,
            _ => continue,
        };
        let factor = Expr::literal(Value::int(factor), DataType::BIGINT);
        call.convert_arg(year, |year, settings| {
            Expr::call("*", vec![year, factor], settings)
        })?;
    }
    Ok(())
}

/// A TIME is otherwise compared with text as text.
fn reads_text_as_time(args: &[Expr], purpose: Purpose) -> bool {
    let is_time = |arg: &Expr| matches!(arg.ty, DataType::Time(_));
    let has_constant_time = args.iter().any(|arg| is_time(arg) && arg.is_constant());
    is_time(&args[0])
        && (purpose == Purpose::Match || (args[0].as_column().is_some() && has_constant_time))
}

fn convert_each(
    call: &mut Binding<'_>,
    convert: impl Fn(Expr, &Settings) -> Result<Expr>,
) -> Result<()> {
    let args = std::mem::take(&mut call.args).into_iter();
    let converted = args.map(|arg| match arg.ty {
        DataType::Null => Ok(arg),
        _ => convert(arg, call.settings),
    });
    call.args = converted.collect::<Result<_>>()?;
    Ok(())
}

pub fn type_nulls(call: &mut Binding<'_>) {
    let mut types = call.args.iter().map(|arg| &arg.ty);
    if let Some(ty) = types.find(|ty| **ty != DataType::Null).cloned() {
        let nulls = call.args.iter_mut().filter(|arg| arg.ty == DataType::Null);
        nulls.for_each(|arg| *arg = Expr::null(ty.clone()));
    }
}

fn as_reals(call: &mut Binding<'_>, purpose: Purpose) -> Result<()> {
    // Numbers that all have a fixed scale, such as FLOAT(7, 3), are told apart only that finely.
    let is_fixed = purpose.is_operator() && call.args.iter().all(|arg| arg.ty.is_numeric());
    let digits = real_type(call.args.iter().map(|arg| &arg.ty), 0).digits;
    let Some((_, scale)) = digits.filter(|_| is_fixed) else {
        return as_doubles(call);
    };
    convert_each(call, |arg, settings| {
        let places = Expr::literal(Value::int(scale), DataType::BIGINT);
        Expr::call(
            "round",
            vec![arg.cast(&DataType::DOUBLE)?, places],
            settings,
        )
    })
}

pub fn as_doubles(call: &mut Binding<'_>) -> Result<()> {
    convert_each(call, |arg, _| match arg.ty {
        DataType::Float(real) | DataType::Double(real) if real.digits.is_none() => Ok(arg),
        _ => arg.cast(&DataType::DOUBLE),
    })
}

pub fn as_exact(call: &mut Binding<'_>) -> Result<()> {
    let Digits { scale, held, .. } = Digits::covering(call.args.iter().map(|arg| &arg.ty));
    convert_each(call, |arg, _| {
        let own = Digits::of(&arg.ty);
        if own.held == held {
            return Ok(arg);
        }
        // The extra digit is for a value that rounding or its hidden digits have made longer.
        let precision = (own.whole + 1 + scale).min(decimal::MAX_DIGITS);
        arg.cast(&DataType::Decimal(DecimalType {
            held,
            ..DecimalType::new(precision, scale)
        }))
    })
}

fn as_moments(call: &mut Binding<'_>, purpose: Purpose) -> Result<()> {
    let types = call.args.iter().map(|arg| &arg.ty);
    let mut encodings = types
        .filter(|ty| **ty != DataType::Null)
        .map(std::mem::discriminant);
    let first = encodings.next();
    // TIMESTAMPs compare by their local times. A literal is one that keeps the order of instants.
    let is_instant =
        |arg: &&Expr| matches!(arg.ty, DataType::Timestamp(_)) && arg.as_literal().is_none();
    let may_be_reordered = call.settings.time_zone.has_transitions()
        && call.args.iter().filter(is_instant).count() > 1;
    if !may_be_reordered && encodings.all(|encoding| Some(encoding) == first) {
        return Ok(());
    }
    let has_date = call.args.iter().any(|arg| arg.ty == DataType::Date);
    let has_timestamp = call
        .args
        .iter()
        .any(|arg| matches!(arg.ty, DataType::Timestamp(_)));
    let name = match (has_date, has_timestamp) {
        (true, _) => "DATE",
        (_, true) => "TIMESTAMP",
        _ => "DATETIME",
    };
    let has_constant = call.args.iter().any(Expr::is_constant);
    convert_each(call, |arg, settings| {
        if purpose.is_operator() && !arg.ty.is_temporal() {
            check_constant_moment(&arg, name, settings)?;
            // A CASE that may be NULL is so when its result is no date, unless beside a constant.
            if matches!(arg.kind, ExprKind::Form(Form::Case, _)) && arg.nullable && !has_constant {
                return arg.cast(&MOMENT);
            }
        }
        as_moment(arg, settings)
    })
}

pub fn as_moment(arg: Expr, settings: &Settings) -> Result<Expr> {
    match arg.ty {
        DataType::DateTime(_) => Ok(arg),
        _ => cast_or(arg, &MOMENT, DateTime::ZERO.0, settings),
    }
}

/// The operators refuse a constant that is no date, where IN and BETWEEN only warn.
fn check_constant_moment(text: &Expr, type_name: &str, settings: &Settings) -> Result<()> {
    let Some(Value::Bytes(text)) = quiet_value(text, settings) else {
        return Ok(());
    };
    let parsed = DateTime::parse(&text, &settings.time_zone);
    if parsed.is_some_and(|parsed| parsed.value.date().is_allowed(settings.sql_mode)) {
        return Ok(());
    }
    let message = format!(
        "Incorrect {type_name} value: '{:.128}'",
        String::from_utf8_lossy(&text)
    );
    Err(Error::new(Code::WRONG_VALUE, message))
}

/// What is no date or time compares as `substitute`, where a cast would make it NULL.
fn cast_or(arg: Expr, ty: &DataType, substitute: i64, settings: &Settings) -> Result<Expr> {
    let nullable = arg.nullable;
    let converted = if arg.ty.is_temporal() {
        arg.cast(ty)?
    } else {
        let is_null = Expr::call("isnull", vec![arg.clone()], settings)?;
        let substitute = Expr::literal(Value::int(substitute), ty.clone());
        let value = Expr::coalesce(vec![arg.cast(ty)?, substitute], ty.clone());
        Expr::case(vec![(is_null, Expr::null(ty.clone()))], value)
    };
    Ok(Expr {
        nullable,
        ..converted
    })
}

pub fn as_text(call: &mut Binding<'_>) -> Result<()> {
    convert_each(call, |arg, settings| Param::Text.convert(arg, settings))?;
    let derivations: Vec<_> = call.args.iter().map(|arg| derivation(&arg.ty)).collect();
    let (collation, _) = common_collation(&derivations, call.name)?;
    convert_args(call, call.args.len(), collation)?;
    convert_each(call, |arg, _| match arg.ty {
        DataType::Text(text) if text.collation != collation => {
            let length = text
                .length
                .saturating_mul(text.collation.charset().max_char_len());
            arg.cast(&DataType::Text(TextType {
                kind: TextKind::Varying,
                length,
                collation,
                ..text
            }))
        }
        _ => Ok(arg),
    })
}
