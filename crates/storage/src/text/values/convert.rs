//! Cells into a column.

use arrow_buffer::{BooleanBuffer, NullBufferBuilder};
use porpoise_types::json::{self, Invalid};
use porpoise_types::{DataType, decimal, i256};
use porpoise_vector::{Flat, StringsBuilder, Values};

use super::{Reading, moment, number};
use crate::files::BOOLEAN;
use crate::text::Options;
use crate::text::flaw::{Checked, Flaw, shown};
use crate::text::split::{Cell, Kind};

/// The most digits that always fit in 64 bits.
const WORD_DIGITS: u8 = 18;

pub struct Conversion<'a> {
    pub text: &'a [u8],
    pub cells: &'a [Cell],
    pub reading: &'a Reading,
    pub options: &'a Options,
    pub empty_is_null: bool,
}

impl Conversion<'_> {
    pub fn run(&self) -> Checked<Flat> {
        let Reading { ty, mark, order } = self.reading;
        let (format, mut scratch) = (self.options.date_format.as_ref(), Vec::new());
        let moment = |value: &[u8]| moment::parse(value, format);
        match ty {
            _ if *ty == BOOLEAN => self.each(|value| Some(i8::from(value == b"true"))),
            DataType::Int(_) => self.each(|value| self.word(value, 0, &mut scratch)),
            DataType::Decimal(ty) if ty.precision <= WORD_DIGITS => {
                let bound = 10_u64.pow(ty.precision.into());
                self.each(|value| {
                    self.word(value, ty.scale, &mut scratch)
                        .filter(|word| word.unsigned_abs() < bound)
                })
            }
            DataType::Decimal(ty) => self.each(|value| {
                self.wide(value, ty.scale, &mut scratch)
                    .filter(|&wide| decimal::fits(wide, ty.precision))
            }),
            DataType::Double(_) => self.each(|value| {
                Some(number::respell(value, *mark, &mut scratch)?.to_f64())
                    .filter(|real| real.is_finite())
            }),
            DataType::Date => self.each(|value| {
                let usual = moment::iso_date(value).filter(|_| format.is_none());
                Some(usual.or_else(|| moment(value)?.dates[*order as usize])?.0)
            }),
            DataType::DateTime(_) => self.each(|value| Some(moment(value)?.datetime(*order)?.0)),
            DataType::Timestamp(_) => self.each(|value| moment(value)?.instant(*order)),
            DataType::Time(_) => self.each(|value| Some(moment(value)?.time?.0)),
            DataType::Json => self.documents(),
            _ => Ok(self.strings()),
        }
    }

    #[inline]
    fn word(&self, value: &[u8], scale: u8, scratch: &mut Vec<u8>) -> Option<i64> {
        match number::plain(value, self.reading.mark) {
            Some(plain) if plain.scale == usize::from(scale) => Some(plain.digits),
            Some(plain) => {
                let missing = usize::from(scale).checked_sub(plain.scale)?;
                plain
                    .digits
                    .checked_mul(10_i64.checked_pow(missing as u32)?)
            }
            None => self.wide(value, scale, scratch)?.to_i128()?.try_into().ok(),
        }
    }

    fn wide(&self, value: &[u8], scale: u8, scratch: &mut Vec<u8>) -> Option<i256> {
        let number = number::respell(value, self.reading.mark, scratch)?;
        number.scaled(scale).filter(|_| number.is_exact_at(scale))
    }

    #[inline]
    fn each<T: Default>(&self, mut parse: impl FnMut(&[u8]) -> Option<T>) -> Checked<Flat>
    where
        Vec<T>: Into<Values>,
    {
        let mut values = Vec::with_capacity(self.cells.len());
        let mut nulls = NullBufferBuilder::new(self.cells.len());
        for &cell in self.cells {
            let value = cell.value(self.text);
            nulls.append(value.is_some());
            values.push(match value {
                Some(value) => parse(value).ok_or_else(|| self.misfit(cell))?,
                None => T::default(),
            });
        }
        Ok(Flat::new(values.into().narrowed(), nulls.finish()))
    }

    #[cold]
    fn misfit(&self, cell: Cell) -> Flaw {
        let (value, ty) = (shown(&self.text[cell.range()]), &self.reading.ty);
        Flaw::new(cell.range().start, format!("'{value}' does not fit {ty}"))
    }

    fn strings(&self) -> Flat {
        let bytes = self.cells.iter().map(|cell| cell.range().len()).sum();
        let mut strings = StringsBuilder::with_capacity(self.cells.len(), bytes);
        for cell in self.cells {
            strings.push(&self.text[cell.range()]);
        }
        self.with_nulls(strings)
    }

    fn documents(&self) -> Checked<Flat> {
        let mut documents = StringsBuilder::default();
        for cell in self.cells {
            let document = json::normalize(cell.value(self.text).unwrap_or(b"null"));
            documents.push(&document.map_err(|invalid| {
                let reason = match invalid {
                    Invalid::Syntax { reason, .. } => reason,
                    Invalid::TooDeep => "The document exceeds the maximum depth.",
                };
                Flaw::new(cell.range().start, format!("invalid JSON: {reason}"))
            })?);
        }
        Ok(self.with_nulls(documents))
    }

    fn with_nulls(&self, strings: StringsBuilder) -> Flat {
        let valid =
            BooleanBuffer::collect_bool(self.cells.len(), |row| match self.cells[row].kind {
                Kind::Null => false,
                Kind::Empty => !self.empty_is_null,
                _ => true,
            });
        Flat::new(strings.finish(), Some(valid.into()))
    }
}
