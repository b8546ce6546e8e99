//! `DATE_FORMAT` and `TIME_FORMAT`.

use arrow_buffer::Buffer;
use porpoise_types::digits::{two_digits, write_padded};
use porpoise_types::temporal::{Date, DateTime, Names, Time};
use porpoise_types::{DataType, Result, Value};
use porpoise_vector::{Extent, Flat, Strings};

use super::names;
use super::pattern::{self, Field, Piece};
use crate::declare::{Batch, Binding, Call, Kernel, Output, Prepared, Written, bounded};
use crate::scalar::string::typing::{derivation, string_type};

/// How many times as long as a format that is not known MySQL takes the result to be.
const GROWTH: u32 = 10;
/// The room that a row is first given.
const USUAL_BYTES: usize = 16;
const MAX_TEMPLATE_PIECES: usize = 256;

/// The result has the connection's collation, held as firmly as the format holds its own.
pub fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let (collation, format) = (call.settings.collation, &call.args[1]);
    let own = (collation, derivation(&format.ty).1);
    let length = match format.as_literal().and_then(Value::as_bytes) {
        Some(format) => pattern::declared_length(format),
        None => format.ty.text_length().saturating_mul(GROWTH),
    };
    if format.ty.charset() != collation.charset() {
        let bytes = format
            .ty
            .text_length()
            .saturating_mul(format.ty.charset().max_char_len());
        call.convert_arg(1, |format, settings| {
            format.narrow(collation.charset(), settings)
        })?;
        call.cast_arg(1, &DataType::Text(string_type(bytes, own)))?;
    }
    Ok(DataType::Text(string_type(length, own)))
}

pub fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let is_time = matches!(call.arg_type(0), DataType::Time(_));
    let formats = Prepared::new(call, 1, move |format| -> Result<_> {
        let pieces = pattern::parse(bounded(format)?);
        let needs_day =
            |piece| matches!(piece, &(Piece::Suffix | Piece::Number(Field::DayOfYear, _)));
        let is_null = pieces.is_empty() || (is_time && pieces.iter().any(needs_day));
        Ok((!is_null).then_some(pieces))
    });
    if let Some(Ok(Some(pieces))) = formats.constant()
        && call.fast_paths
        && !is_time
        && let Some(template) = Template::new(pieces)
    {
        call.take_constant(1);
        return Kernel::fallible(move |batch| template.fill(batch));
    }
    let writer = Writer::new(call);
    Kernel::fallible(move |batch| {
        let (values, mut formats) = (batch.values(0).exact(), formats.rows(batch));
        batch.strings(batch.rows * USUAL_BYTES, |row, out| {
            let (date, time) = match is_time {
                true => (Date::ZERO, Time(values[row])),
                false => (DateTime(values[row]).date(), DateTime(values[row]).time()),
            };
            match formats.get(row) {
                Ok(Some(pieces)) => writer.write(pieces, date, time, out),
                Ok(None) => Ok(Written::Null),
                Err(error) => Err(error.clone()),
            }
        })
    })
}

/// Writes any format, a row at a time.
struct Writer {
    /// In the order of [`Names`].
    lists: [Strings; 4],
}

impl Writer {
    fn new(call: &Call<'_>) -> Writer {
        let charset = call.result_type().charset();
        let lists = [
            Names::Months,
            Names::ShortMonths,
            Names::Days,
            Names::ShortDays,
        ];
        Writer {
            lists: lists.map(|names| names::list(names, charset, call.settings)),
        }
    }

    fn write(
        &self,
        pieces: &[Piece],
        date: Date,
        time: Time,
        out: &mut Output<'_>,
    ) -> Result<Written> {
        if time < Time::ZERO {
            out.push(b'-');
        }
        for &piece in pieces {
            match piece {
                Piece::Byte(byte) => out.push(byte),
                Piece::Number(field, digits) => match field.of(date, time) {
                    Some(number) => write_padded(out, number.into(), digits.into()),
                    None => return Ok(Written::Null),
                },
                Piece::Name(names) => match self.name(names, date) {
                    Some(name) if out.make_room(name.len())? => out.extend_from_slice(name),
                    Some(_) => return Ok(Written::TooLong),
                    None => return Ok(Written::Null),
                },
                Piece::Suffix => out.extend_from_slice(suffix(date.day())),
                Piece::Meridiem if time.hour() % 24 < 12 => out.extend_from_slice(b"AM"),
                Piece::Meridiem => out.extend_from_slice(b"PM"),
            }
        }
        Ok(Written::Text)
    }

    fn name(&self, names: Names, date: Date) -> Option<&[u8]> {
        let position = match names {
            Names::Months | Names::ShortMonths => date.month().checked_sub(1)?,
            Names::Days | Names::ShortDays => pattern::weekday(date)?,
        };
        Some(self.lists[names as usize].get(position as usize))
    }
}

fn suffix(day: u32) -> &'static [u8; 2] {
    match day {
        1 | 21 | 31 => b"st",
        2 | 22 => b"nd",
        3 | 23 => b"rd",
        _ => b"th",
    }
}

/// A format whose results all have their numbers in the same places. They are copies of one text,
/// which are filled in a field at a time.
struct Template {
    text: Vec<u8>,
    /// Each field with where it starts and ends.
    holes: Vec<(Field, usize, usize)>,
}

impl Template {
    fn new(pieces: &[Piece]) -> Option<Template> {
        use Field::{Day, DialHour, Hour, Microsecond, Minute, Month, Second, ShortYear, Year};
        if pieces.len() > MAX_TEMPLATE_PIECES {
            return None;
        }
        let (mut text, mut holes) = (Vec::new(), Vec::new());
        for &piece in pieces {
            match piece {
                Piece::Byte(byte) => text.push(byte),
                Piece::Number(
                    field @ (Year | ShortYear | Month | Day | Hour | DialHour | Minute | Second
                    | Microsecond),
                    digits @ 2..,
                ) => {
                    let (start, end) = (text.len(), text.len() + usize::from(digits));
                    holes.push((field, start, end));
                    text.resize(end, b'0');
                }
                _ => return None,
            }
        }
        Some(Template { text, holes })
    }

    fn fill(&self, batch: &Batch<'_>) -> Result<Flat> {
        let (moments, width) = (batch.values(0).exact(), self.text.len());
        batch.memory.reserve(width * batch.rows)?;
        let mut data = self.text.repeat(batch.rows);
        for &(field, start, end) in &self.holes {
            for (row, &moment) in data.chunks_exact_mut(width).zip(moments.iter()) {
                let moment = DateTime(moment);
                let mut number = field.of(moment.date(), moment.time()).unwrap_or(0);
                for pair in row[start..end].as_chunks_mut().0.iter_mut().rev() {
                    *pair = two_digits((number % 100) as u8);
                    number /= 100;
                }
            }
        }
        let extents: Vec<_> = (0..batch.rows)
            .map(|row| Extent::pack(row * width, width))
            .collect();
        Ok(Flat::new(
            Strings::new(extents, Buffer::from_vec(data)),
            None,
        ))
    }
}
