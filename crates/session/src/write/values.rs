//! The rows after VALUES, as columns.
//!
//! A column whose cells are all of one kind, as in a dump, is gathered and converted as a whole.

use std::borrow::Cow;
use std::ops::Range;

use porpoise_syntax::ast::{Cell, Expr, ExprKind, ValueRows};
use porpoise_types::{Code, Collation, DataType, Result, Value, i256};
use porpoise_vector::{Chunk, Column, Flat, FlatBuilder, NullBuffer, StringsBuilder};

use super::{Converter, Inserter};
use crate::statement::query::evaluate_for;

/// How many rows are turned into columns at once.
const BATCH_ROWS: usize = 4096;
/// The most digits in a [`Cell::Number`].
const DIGITS: u8 = 18;

pub(crate) struct Values<'a> {
    rows: &'a ValueRows,
    /// The field for each cell of a row.
    positions: &'a [usize],
}

impl<'a> Values<'a> {
    pub fn new(rows: &'a ValueRows, positions: &'a [usize]) -> Result<Values<'a>> {
        let mut start = 0;
        for (&end, number) in rows.row_ends.iter().zip(1..) {
            Inserter::check_width(positions.len(), end - start, number)?;
            start = end;
        }
        Ok(Values { rows, positions })
    }

    /// Binds the expressions, and evaluates none.
    pub fn check(&self, converter: &Converter<'_>) -> Result<()> {
        for (cell, &at) in self.rows.cells.iter().zip(self.positions.iter().cycle()) {
            if let Cell::Expr(expr) = cell
                && !matches!(expr.kind, ExprKind::Parameter(_))
            {
                converter.program(at, expr)?;
            }
        }
        Ok(())
    }

    pub fn insert(&self, inserter: &mut Inserter<'_>) -> Result<()> {
        let count = self.rows.row_ends.len();
        for (place, &at) in self.positions.iter().enumerate() {
            if inserter.converter.table().columns[at].is_generated()
                && self
                    .cells(place, 0..count)
                    .any(|cell| *cell != Cell::Default)
            {
                inserter.converter.check_assignable(at)?;
            }
        }
        (0..count).step_by(BATCH_ROWS).try_for_each(|start| {
            let batch = start..count.min(start + BATCH_ROWS);
            inserter.add(batch, &mut |converter, rows| self.convert(converter, rows))
        })
    }

    fn convert(&self, converter: &mut Converter<'_>, rows: Range<usize>) -> Result<Chunk> {
        let mut row = converter.blank();
        for (place, &at) in self.positions.iter().enumerate() {
            let cells = self.cells(place, rows.clone());
            row[at] = match self.gather(cells.clone(), converter) {
                Some((column, ty)) => Some(converter.given(at, &column, &ty)?),
                None if converter.table().columns[at].is_generated() => None,
                None => Some(self.one_by_one(cells, at, &row, converter)?),
            };
        }
        converter.complete(row, rows.len())
    }

    fn cells(
        &self,
        place: usize,
        rows: Range<usize>,
    ) -> impl ExactSizeIterator<Item = &'a Cell> + Clone {
        let width = self.positions.len();
        let cells = &self.rows.cells[rows.start * width + place..rows.end * width];
        cells.iter().step_by(width)
    }

    /// The cells as one column, if all that are not NULL are literals of one type.
    fn gather(
        &self,
        cells: impl ExactSizeIterator<Item = &'a Cell> + Clone,
        converter: &Converter<'_>,
    ) -> Option<(Column, DataType)> {
        let first = cells.clone().find(|cell| !matches!(cell, Cell::Null))?;
        let (_, ty) = self.literal(first, converter)?;
        let mut has_null = false;
        let values = if let &Cell::Number { scale: common, .. } = first {
            let mut numbers = Vec::with_capacity(cells.len());
            for cell in cells.clone() {
                numbers.push(match *cell {
                    Cell::Number { digits, scale } if scale == common => digits,
                    Cell::Null => 0,
                    _ => return None,
                });
                has_null |= matches!(cell, Cell::Null);
            }
            porpoise_vector::Values::from(numbers).narrowed()
        } else {
            let (mut texts, charset) = (
                StringsBuilder::with_capacity(cells.len(), 0),
                ty.collation().charset(),
            );
            let settings = &converter.session().diagnostics.context.settings;
            for cell in cells.clone() {
                let text = match (cell, first) {
                    (&Cell::Text { start, end }, Cell::Text { .. }) => {
                        settings.string_literal(self.text(start, end))
                    }
                    (&Cell::Binary { start, end }, Cell::Binary { .. }) => {
                        self.text(start, end).into()
                    }
                    (Cell::Null, _) => Cow::default(),
                    _ => return None,
                };
                texts.push(charset.is_valid(&text).then_some(&text)?);
                has_null |= matches!(cell, Cell::Null);
            }
            texts.finish().into()
        };
        let nulls = has_null.then(|| {
            cells
                .map(|cell| !matches!(cell, Cell::Null))
                .collect::<NullBuffer>()
        });
        Some((Flat::new(values, nulls).into(), ty))
    }

    fn one_by_one(
        &self,
        cells: impl ExactSizeIterator<Item = &'a Cell>,
        at: usize,
        given: &[Option<Column>],
        converter: &mut Converter<'_>,
    ) -> Result<Column> {
        let (count, mut so_far) = (cells.len(), None);
        let mut stored = FlatBuilder::new(converter.table().fields[at].ty.lane());
        for (row, cell) in cells.enumerate() {
            let mut this_row = |converter: &Converter<'_>| -> Chunk {
                let so_far = so_far.get_or_insert_with(|| converter.so_far(given, count));
                so_far.slice(row, 1)
            };
            let value = match (self.literal(cell, converter), cell) {
                (Some((value, ty)), _) => converter.value(at, value.as_ref(), &ty, row)?,
                (_, Cell::Expr(expr)) => computed(expr, at, row, &mut this_row, converter)?,
                _ => converter
                    .default(at, &this_row(converter))?
                    .get(0)
                    .to_value(),
            };
            stored.push(value.as_ref());
        }
        Ok(stored.finish().into())
    }

    fn literal(&self, cell: &Cell, converter: &Converter<'_>) -> Option<(Value, DataType)> {
        let settings = &converter.session().diagnostics.context.settings;
        let string = |text: &[u8], collation| {
            (
                Value::bytes(text),
                DataType::varchar(text.len() as u32, collation),
            )
        };
        Some(match *cell {
            Cell::Null => (Value::Null, DataType::Null),
            Cell::Number { digits, scale } => {
                let ty = if scale == 0 {
                    DataType::BIGINT
                } else {
                    DataType::decimal(DIGITS, scale)
                };
                (Value::Exact(i256::from(digits)), ty)
            }
            Cell::Text { start, end } => string(
                &settings.string_literal(self.text(start, end)),
                settings.collation,
            ),
            Cell::Binary { start, end } => string(self.text(start, end), Collation::Binary),
            Cell::Default | Cell::Expr(_) => return None,
        })
    }

    fn text(&self, start: u32, end: u32) -> &'a [u8] {
        &self.rows.text[start as usize..end as usize]
    }
}

/// An expression may read the columns of its row, which is rare and so tried second.
fn computed(
    expr: &Expr,
    at: usize,
    row: usize,
    this_row: &mut dyn FnMut(&Converter<'_>) -> Chunk,
    converter: &mut Converter<'_>,
) -> Result<Value> {
    let session = converter.session();
    let (value, ty) = match evaluate_for(session, expr, &converter.table().fields[at].ty) {
        Ok(constant) => (constant.value, constant.ty),
        Err(error) if error.code() == Code::BAD_FIELD => {
            let mut program = converter.program(at, expr)?;
            let value = program.evaluate(&this_row(converter))?.get(0).to_value();
            (value, program.ty().clone())
        }
        Err(error) => return Err(error),
    };
    session.diagnostics.check_strict()?;
    converter.value(at, value.as_ref(), &ty, row)
}
