//! Where each column lies within a row.

use arrow_buffer::{BooleanBuffer, Buffer};
use porpoise_types::{Lane, i256};
use porpoise_vector::{Chunk, Extent, Flat, Strings, Values, Width, with_width};

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    fields: Vec<Field>,
    stride: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Field {
    lane: Lane,
    width: Width,
    offset: usize,
    /// Which bit of the row is set for NULL. Only a column that has held one has a bit.
    null_bit: Option<usize>,
}

impl Layout {
    pub fn new(lanes: &[Lane]) -> Layout {
        Layout::of(
            lanes
                .iter()
                .map(|&lane| (lane, Values::zeros(lane, 0).width(), false)),
        )
    }

    /// Lays out columns, each given as its lane, its width and whether it holds NULLs.
    fn of(columns: impl Iterator<Item = (Lane, Width, bool)>) -> Layout {
        let (mut fields, mut offset) = (Vec::new(), 0);
        for (lane, width, nullable) in columns {
            fields.push(Field {
                lane,
                width,
                offset,
                null_bit: nullable.then_some(0),
            });
            offset += with_width!(width, T => size_of::<T>());
        }
        let mut bits = 8 * offset;
        for bit in fields
            .iter_mut()
            .filter_map(|field| field.null_bit.as_mut())
        {
            *bit = bits;
            bits += 1;
        }
        Layout {
            fields,
            stride: bits.div_ceil(8),
        }
    }

    /// The narrowest layout that holds `chunks` as well.
    pub fn widened(&self, chunks: &[Chunk]) -> Layout {
        Layout::of(self.fields.iter().enumerate().map(|(position, field)| {
            let parts = || chunks.iter().map(|chunk| chunk.columns()[position].base());
            let width = parts()
                .map(|part| part.values().width())
                .fold(field.width, Width::max);
            let nullable = field.null_bit.is_some() || parts().any(|part| part.nulls().is_some());
            (field.lane, width, nullable)
        }))
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    pub fn columns(&self) -> usize {
        self.fields.len()
    }

    /// Fills zeroed `data` with the rows of `chunk`, and appends their strings to `text`, which
    /// lies at `text_offset` in the arena.
    pub fn write(&self, chunk: &Chunk, data: &mut [u8], text: &mut Vec<u8>, text_offset: usize) {
        for (field, column) in self.fields.iter().zip(chunk.columns()) {
            let column = column.to_flat();
            let cells = data
                .chunks_exact_mut(self.stride)
                .map(|row| &mut row[field.offset..]);
            match column.values() {
                Values::Real(values) => put(cells, values.iter().map(|value| value.to_bits())),
                Values::Bytes(strings) => {
                    let mut end = text_offset + text.len();
                    let extents = strings.extents().iter().map(|&extent| {
                        end += Extent::length(extent);
                        Extent::pack(end - Extent::length(extent), Extent::length(extent))
                    });
                    put(cells, extents);
                    strings.append_text(text);
                }
                exact => {
                    with_width!(field.width, T => put(cells, exact.exact::<T>().iter().copied()))
                }
            }
            if let (Some(bit), Some(nulls)) = (field.null_bit, column.nulls()) {
                for (row, valid) in data.chunks_exact_mut(self.stride).zip(nulls) {
                    row[bit / 8] |= u8::from(!valid) << (bit % 8);
                }
            }
        }
    }

    pub fn read(&self, column: usize, data: &[u8], arena: &Buffer, rows: &[u32]) -> Flat {
        let Field {
            lane,
            width,
            offset,
            null_bit,
        } = self.fields[column];
        let cells = rows
            .iter()
            .map(|&row| &data[row as usize * self.stride + offset..]);
        let values: Values = match lane {
            Lane::Exact => with_width!(width, T => cells.map(T::get).collect::<Vec<_>>().into()),
            Lane::Real => cells
                .map(u64::get)
                .map(f64::from_bits)
                .collect::<Vec<_>>()
                .into(),
            Lane::Bytes => {
                Strings::new(cells.map(u64::get).collect::<Vec<_>>(), arena.clone()).into()
            }
        };
        let nulls = null_bit.map(|bit| {
            let flags = |index: usize| data[rows[index] as usize * self.stride + bit / 8];
            BooleanBuffer::collect_bool(rows.len(), |index| flags(index) >> (bit % 8) & 1 == 0)
        });
        Flat::new(values, nulls.map(Into::into))
    }
}

fn put<'a, T: Cell>(cells: impl Iterator<Item = &'a mut [u8]>, values: impl Iterator<Item = T>) {
    cells.zip(values).for_each(|(cell, value)| value.put(cell));
}

/// A value at the start of some bytes, at any alignment.
trait Cell {
    fn put(self, bytes: &mut [u8]);
    fn get(bytes: &[u8]) -> Self;
}

macro_rules! cells {
    ($($T:ty),*) => {$(
        impl Cell for $T {
            #[inline]
            fn put(self, bytes: &mut [u8]) {
                bytes[..size_of::<$T>()].copy_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn get(bytes: &[u8]) -> $T {
                let mut own = [0; size_of::<$T>()];
                own.copy_from_slice(&bytes[..size_of::<$T>()]);
                <$T>::from_le_bytes(own)
            }
        }
    )*};
}

cells!(i8, i32, i64, i128, i256, u64);
