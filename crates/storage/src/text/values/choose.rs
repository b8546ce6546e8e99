//! Picking the type that holds every cell of a column, and refusing to guess.

use porpoise_types::{DataType, DecimalType};

use super::moment::Order;
use super::number::Mark;
use super::tally::{First, Moments, Most, Numbers, Tally, Witness};
use crate::files::{BOOLEAN, TEXT};
use crate::text::Options;
use crate::text::split::Kind;

/// How the cells of a column are read.
#[derive(Clone, Debug)]
pub struct Reading {
    pub ty: DataType,
    pub(super) mark: Mark,
    pub(super) order: Order,
}

/// Why a column cannot be read without the user's word.
pub struct Doubt<'a> {
    pub witness: &'a Witness,
    /// The rest of a sentence about the cell.
    pub problem: String,
}

type Choice<'a, T> = Result<T, Doubt<'a>>;

pub struct Chooser<'a> {
    options: &'a Options,
    has_semicolons: bool,
    /// What the table's unambiguous columns agree on.
    usual_mark: Option<Mark>,
    usual_order: Option<Order>,
}

impl<'a> Chooser<'a> {
    pub fn new(tallies: &[Tally], options: &'a Options, has_semicolons: bool) -> Chooser<'a> {
        let marks = tallies.iter().filter_map(|tally| {
            let mark = only(
                Mark::BOTH,
                tally.numbers.each_ref().map(|numbers| &numbers.misfit),
            )?;
            let is_telling = mark == Mark::Point || has_semicolons;
            (is_telling && tally.numbers[mark as usize].scale.digits > 0).then_some(mark)
        });
        let orders = tallies
            .iter()
            .filter_map(|tally| only(ORDERS, tally.moments.misfits.each_ref()));
        Chooser {
            options,
            has_semicolons,
            usual_mark: unanimous(marks),
            usual_order: unanimous(orders),
        }
    }

    pub fn choose<'t>(&self, tally: &'t Tally, declared: Option<&DataType>) -> Choice<'t, Reading> {
        if let Some(ty) = declared {
            return self.check(tally, ty);
        }
        let kinds = [Kind::String, Kind::Number, Kind::Bool];
        let is_mixed = kinds.into_iter().filter(|&kind| tally.has(kind)).count() > 1;
        if self.options.all_text || tally.is_empty() {
            return Ok(Reading::of(TEXT));
        }
        if is_mixed || tally.has(Kind::Nested) {
            return Ok(Reading::of(DataType::Json));
        }
        if tally.has(Kind::Bool) {
            return Ok(Reading::of(BOOLEAN));
        }
        if !tally.has(Kind::Number)
            && let Some(order) = self.order(&tally.moments)?
            && let Some(ty) = temporal_type(&tally.moments)
        {
            return Ok(Reading {
                order,
                ..Reading::of(ty)
            });
        }
        let is_code = tally.numbers.iter().any(|numbers| numbers.has_code);
        if !tally.has(Kind::String)
            && !is_code
            && let Some(mark) = self.mark(tally)?
            && let Some(ty) = numeric_type(&tally.numbers[mark as usize])
        {
            return Ok(Reading {
                mark,
                ..Reading::of(ty)
            });
        }
        Ok(Reading::of(TEXT))
    }

    /// The mark under which all cells are numbers.
    fn mark<'t>(&self, tally: &'t Tally) -> Choice<'t, Option<Mark>> {
        let [point, comma] = &tally.numbers;
        if let Some(mark) = self
            .options
            .decimal
            .or(self.options.is_json.then_some(Mark::Point))
        {
            return Ok(tally.numbers[mark as usize]
                .misfit
                .is_none()
                .then_some(mark));
        }
        let (with_point, with_comma) = (&point.scale.witness, &comma.scale.witness);
        let problem = || {
            "is ambiguous; say what marks a fraction, with decimal => ',' or decimal => '.'".into()
        };
        match (&point.misfit, &comma.misfit) {
            (Some(_), Some(_)) => Ok(None),
            (None, Some(_)) => Ok(Some(Mark::Point)),
            // `1.234.567` may be an address or a version.
            (Some(_), None) if with_comma.is_none() => {
                Ok(self.usual_mark.filter(|&mark| mark == Mark::Comma))
            }
            (Some(_), None) if self.has_semicolons => Ok(Some(Mark::Comma)),
            // Elsewhere `1,5` may be a list.
            (Some(_), None) => refuse(&[with_comma], problem).map(|()| None),
            (None, None) if self.usual_mark.is_some() => Ok(self.usual_mark),
            (None, None) => {
                let with_point = if self.has_semicolons {
                    with_point
                } else {
                    &None
                };
                refuse(&[with_comma, with_point], problem).map(|()| Some(Mark::Point))
            }
        }
    }

    /// The order under which all cells are dates or times.
    fn order<'t>(&self, moments: &'t Moments) -> Choice<'t, Option<Order>> {
        if moments.misfits.iter().all(Option::is_some) {
            return Ok(None);
        }
        refuse(&[&moments.short_year], || {
            "has a year of two digits; give its format, as in date_format => '%m/%d/%y'".into()
        })?;
        let given = self.options.date_format.as_ref().map(|format| format.order);
        if let Some(order) = given {
            return Ok(moments.misfits[order as usize].is_none().then_some(order));
        }
        if let Some(order) = only(ORDERS, moments.misfits.each_ref()).or(self.usual_order) {
            return Ok(Some(order));
        }
        refuse(&[&moments.ambiguous], || {
            "may have the day or the month first; use date_format => '%d/%m/%Y' or '%m/%d/%Y'"
                .into()
        })?;
        Ok(Some(Order::DayFirst))
    }

    /// The reading for a type that the user asked for, if no cell is harmed by it.
    fn check<'t>(&self, tally: &'t Tally, ty: &DataType) -> Choice<'t, Reading> {
        let mut reading = Reading::of(ty.clone());
        let problem =
            || format!("does not fit {ty}; if it stands for NULL, name it with the option null");
        if ty.is_numeric() {
            let fallback = self
                .options
                .decimal
                .or(self.usual_mark)
                .unwrap_or(Mark::Point);
            reading.mark = self.mark(tally)?.unwrap_or(fallback);
            refuse(
                &numeric_misfits(&tally.numbers[reading.mark as usize], ty),
                problem,
            )?;
        } else if ty.is_temporal() {
            let moments = &tally.moments;
            let given = self.options.date_format.as_ref().map(|format| format.order);
            let later = |order: &Order| {
                moments.misfits[*order as usize]
                    .as_ref()
                    .map(|misfit| misfit.offset)
            };
            let fallback = given.or(ORDERS.into_iter().max_by_key(later));
            reading.order = self.order(moments)?.or(fallback).unwrap_or(Order::DayFirst);
            let (other, more);
            (reading.ty, other, more) = match ty {
                DataType::Date => (DataType::Date, &moments.time_alone, &moments.time_of_day),
                DataType::Time(_) => (DataType::Time(moments.digits), &moments.date, &None),
                _ => (
                    DataType::DateTime(moments.digits),
                    &moments.time_alone,
                    &moments.zoned,
                ),
            };
            refuse(
                &[&moments.misfits[reading.order as usize], other, more],
                problem,
            )?;
        }
        Ok(reading)
    }
}

impl Reading {
    fn of(ty: DataType) -> Reading {
        Reading {
            ty,
            mark: Mark::Point,
            order: Order::DayFirst,
        }
    }
}

const ORDERS: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

/// The one of two readings that has no misfit.
fn only<T: Copy>(readings: [T; 2], misfits: [&First; 2]) -> Option<T> {
    match misfits {
        [None, Some(_)] => Some(readings[0]),
        [Some(_), None] => Some(readings[1]),
        _ => None,
    }
}

fn unanimous<T: Copy + PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    votes
        .next()
        .filter(|&first| votes.all(|vote| vote == first))
}

/// Fails if there is any such cell.
fn refuse<'t>(cells: &[&'t First], problem: impl FnOnce() -> String) -> Choice<'t, ()> {
    match cells.iter().find_map(|&cell| cell.as_deref()) {
        Some(witness) => Err(Doubt {
            witness,
            problem: problem(),
        }),
        None => Ok(()),
    }
}

fn numeric_type(numbers: &Numbers) -> Option<DataType> {
    let (scale, precision) = (
        numbers.scale.digits,
        numbers.whole.digits.max(1) + numbers.scale.digits,
    );
    let is_decimal =
        scale <= DecimalType::MAX_SCALE.into() && precision <= DecimalType::MAX_PRECISION.into();
    if numbers.exponent.is_some() || !is_decimal {
        (!numbers.is_beyond_double).then_some(DataType::DOUBLE)
    } else if scale == 0 && numbers.beyond_bigint.is_none() {
        Some(DataType::BIGINT)
    } else {
        Some(DataType::decimal(precision as u8, scale as u8))
    }
}

fn numeric_misfits<'t>(numbers: &'t Numbers, ty: &DataType) -> [&'t First; 4] {
    let beyond = |most: &'t Most, limit: usize| {
        if most.digits > limit {
            &most.witness
        } else {
            &None
        }
    };
    let Numbers {
        misfit,
        whole,
        scale,
        exponent,
        beyond_bigint,
        ..
    } = numbers;
    match ty {
        DataType::Int(_) => [misfit, exponent, beyond_bigint, beyond(scale, 0)],
        DataType::Decimal(ty) => {
            // The zero of `0.5` is counted as a digit.
            let room = usize::from(ty.precision - ty.scale).max(1);
            [
                misfit,
                exponent,
                beyond(whole, room),
                beyond(scale, ty.scale.into()),
            ]
        }
        _ => [
            misfit,
            beyond(whole, f64::MAX_10_EXP as usize),
            &None,
            &None,
        ],
    }
}

fn temporal_type(moments: &Moments) -> Option<DataType> {
    let Moments {
        date,
        time_alone,
        time_of_day,
        zoned,
        digits,
        has_local,
        ..
    } = moments;
    match (date, time_alone) {
        (None, Some(_)) => Some(DataType::Time(*digits)),
        (Some(_), None) if zoned.is_some() => (!has_local).then_some(DataType::Timestamp(*digits)),
        (Some(_), None) if time_of_day.is_some() => Some(DataType::DateTime(*digits)),
        (Some(_), None) => Some(DataType::Date),
        _ => None,
    }
}
