//! Converting constants to the encoding of what they are compared with.
//!
//! This leaves a column bare, so that it needs no cast and a scan can prune by it. It is also
//! where MySQL reads a constant by the type of a column: `99` as a YEAR, `20240229` as a DATE.

use porpoise_types::decimal::NumberText;
use porpoise_types::temporal::{DateTime, MAX_FRACTION_DIGITS, Time};
use porpoise_types::{
    Coercibility, Collation, DataType, DecimalType, IntSize, Members, Settings, Value, convert,
    decimal, i256,
};

use super::align::{Family, MOMENT, Purpose};
use crate::Expr;
use crate::declare::Binding;
use crate::scalar::arithmetic::Digits;
use crate::scalar::constant::quiet_value;
use crate::scalar::warning::as_incorrect;

/// Adapts what constants it can. Returns whether only the subject is left as it was.
pub fn adapt(call: &mut Binding<'_>, purpose: Purpose) -> bool {
    let reversed = purpose.is_operator() && call.args[0].is_constant();
    let (subject, others) = match &mut call.args[..] {
        [other, subject] if reversed => (&*subject, std::slice::from_mut(other)),
        [subject, others @ ..] => (&*subject, others),
        [] => return false,
    };
    if subject.is_constant() {
        return false;
    }
    let adapter = Adapter {
        ty: &subject.ty,
        is_column: subject.as_column().is_some(),
        purpose,
        settings: call.settings,
    };
    let adapted: Vec<_> = others.iter().map(|other| adapter.adapt(other)).collect();
    let complete = adapted.iter().all(Option::is_some);
    // Positions of members cannot stand beside strings that still need their own collation.
    if complete || !matches!(subject.ty, DataType::Enum(_)) {
        for (other, adapted) in others.iter_mut().zip(adapted) {
            if let Some(adapted) = adapted.or_else(|| adapter.unreadable(other)) {
                *other = adapted;
            }
        }
    }
    complete
}

struct Adapter<'a> {
    /// The type of the subject, which the constants are compared with.
    ty: &'a DataType,
    is_column: bool,
    purpose: Purpose,
    settings: &'a Settings,
}

impl Adapter<'_> {
    fn adapt(&self, constant: &Expr) -> Option<Expr> {
        let (from, family) = (&constant.ty, Family::of(&constant.ty)?);
        if family == Family::Text && matches!(self.ty, DataType::Text(_)) {
            return None;
        }
        let value = quiet_value(constant, self.settings)?;
        let reads_by_column = self.is_column && self.purpose != Purpose::Match;
        let is_number = matches!(family, Family::Exact | Family::Real);
        match (self.ty, &value) {
            (_, Value::Null) => None,
            (DataType::Year, _) if reads_by_column && self.purpose != Purpose::Membership => {
                self.year(&value, from)
            }
            (DataType::Int(_) | DataType::Decimal(_), _) => self.number(&value, from),
            (DataType::Time(_), _) if reads_by_column && family != Family::Date => {
                // Only a TIME keeps digits that the column lacks.
                let ty = if family == Family::Time {
                    from
                } else {
                    self.ty
                }
                .clone();
                Some(Expr::literal(self.cast(&value, from, &ty)?, ty))
            }
            (ty, _) if Family::of(ty) == Some(Family::Date) && (reads_by_column || !is_number) => {
                self.moment(&value, from)
            }
            (DataType::Enum(members), Value::Bytes(name)) => self.member(members, name, from),
            _ => None,
        }
    }

    /// A number other than 0 that a column of dates or times cannot read, with a warning. It is
    /// then compared as a number.
    fn unreadable(&self, constant: &Expr) -> Option<Expr> {
        let (kind, ty) = match self.ty {
            _ if !self.is_column || self.purpose == Purpose::Match => return None,
            DataType::Date => ("date", &MOMENT),
            DataType::DateTime(_) | DataType::Timestamp(_) => ("datetime", &MOMENT),
            DataType::Time(_) => ("time", self.ty),
            _ => return None,
        };
        let from = Some(&constant.ty).filter(|ty| ty.is_numeric())?;
        let value = quiet_value(constant, self.settings)?;
        let read = |to| convert::cast(value.as_ref(), from, to, self.settings, &mut |_| {}).ok();
        if read(&DataType::DOUBLE)? == Value::Real(0.0) || !read(ty)?.is_null() {
            return None;
        }
        let text = self.cast(&value, from, &DataType::long_text(Collation::SYSTEM))?;
        Some(as_incorrect(constant.clone(), kind, text.as_bytes()?))
    }

    /// A conversion that draws no warning.
    fn cast(&self, value: &Value, from: &DataType, to: &DataType) -> Option<Value> {
        let mut warned = false;
        let result = convert::cast(value.as_ref(), from, to, self.settings, &mut |warning| {
            warned |= !warning.code().is_deprecation()
        });
        result.ok().filter(|value| !warned && !value.is_null())
    }

    fn year(&self, value: &Value, from: &DataType) -> Option<Expr> {
        let year = self.cast(value, from, &DataType::Year)?;
        Some(Expr::literal(year, DataType::Year))
    }

    fn number(&self, value: &Value, from: &DataType) -> Option<Expr> {
        let is_decimal = matches!(self.ty, DataType::Decimal(_));
        let Digits { scale, held, .. } = Digits::of(self.ty);
        // Text and doubles are otherwise compared as doubles, which cannot tell BIGINTs apart.
        let is_read_exactly = match (self.ty, self.purpose) {
            (DataType::Int(int), Purpose::Match) => self.is_column && int.size < IntSize::Big,
            (DataType::Int(_), _) => self.is_column,
            (_, purpose) => !matches!(purpose, Purpose::Membership | Purpose::Match),
        };
        let scaled = match value {
            Value::Exact(value) if from.is_numeric() => {
                rescale_exactly(*value, Digits::of(from).held, held)?
            }
            Value::Bytes(text) if is_read_exactly => {
                let number = NumberText::scan(text);
                if number.truncated || (!is_decimal && !number.is_exact_at(0)) {
                    return None;
                }
                // Text is read as a decimal here, even with more digits than the subject has.
                let own = (held..=held.max(DecimalType::MAX_SCALE))
                    .find(|&own| number.is_exact_at(own))?;
                return exact_literal(
                    number.scaled(own)?,
                    scale.max(own.min(DecimalType::MAX_SCALE)),
                    own,
                );
            }
            Value::Real(value) if is_read_exactly && !is_decimal && value.fract() == 0.0 => {
                i256::from_f64(*value)?
            }
            _ => return None,
        };
        exact_literal(scaled, scale, held)
    }

    fn moment(&self, value: &Value, from: &DataType) -> Option<Expr> {
        // A number loses what the column could not hold.
        let moment = match *self.ty {
            DataType::DateTime(digits) | DataType::Timestamp(digits) if from.is_numeric() => {
                DateTime(
                    self.cast(value, from, &DataType::DateTime(digits))?
                        .as_i64()?,
                )
            }
            DataType::Date if from.is_numeric() => {
                DateTime(self.cast(value, from, &MOMENT)?.as_i64()?)
                    .date()
                    .into()
            }
            _ => DateTime(self.cast(value, from, &MOMENT)?.as_i64()?),
        };
        let (held, ty) = match self.ty {
            DataType::Date if moment.time() == Time::ZERO => {
                (moment.date().0.into(), DataType::Date)
            }
            DataType::Timestamp(_)
                if let Some(micros) = moment.to_timestamp(&self.settings.time_zone) =>
            {
                (micros, DataType::Timestamp(MAX_FRACTION_DIGITS))
            }
            _ => (moment.0, MOMENT),
        };
        Some(Expr::literal(Value::int(held), ty))
    }

    /// An ENUM is ordered by its names here, but equal names have equal positions.
    fn member(&self, members: &Members, name: &[u8], from: &DataType) -> Option<Expr> {
        let yields =
            matches!(from, DataType::Text(text) if text.coercibility > Coercibility::Implicit);
        let is_named = |member: &[u8]| members.collation.equal(member, name);
        // A name that needs converting to the members' character set is compared as text.
        let yields =
            yields && (name.is_ascii() || members.collation.charset().includes(from.charset()));
        // The empty string is also the name of the error value.
        if !yields || matches!(self.purpose, Purpose::Order | Purpose::Range) || is_named(b"") {
            return None;
        }
        let index = members.names.iter().position(|member| is_named(member))?;
        Some(Expr::literal(Value::int(index as u64 + 1), self.ty.clone()))
    }
}

fn rescale_exactly(value: i256, from: u8, to: u8) -> Option<i256> {
    decimal::rescale(value, from, to)
        .filter(|&scaled| decimal::rescale(scaled, to, from) == Some(value))
}

fn exact_literal(value: i256, scale: u8, held: u8) -> Option<Expr> {
    let digits =
        (held.max(1)..=decimal::MAX_DIGITS).find(|&digits| decimal::fits(value, digits))?;
    let digits = Digits {
        whole: digits - held,
        scale,
        held,
        unsigned: false,
    };
    let ty = match value.to_i128().map(i64::try_from) {
        Some(Ok(_)) if held == 0 => digits.int_type(false),
        _ => DataType::Decimal(DecimalType {
            held,
            ..digits.decimal_type()
        }),
    };
    Some(Expr::literal(Value::Exact(value), ty))
}
