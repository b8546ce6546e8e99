//! Chunks as bytes. Only the process that wrote them reads them, after checking their checksum,
//! so the format is the memory's own and most numbers are used where they lie. Small ones are
//! narrowed, since a large spill goes at the speed of the disk.

use std::sync::Arc;

use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, ScalarBuffer, ToByteSlice};
use porpoise_vector::{Chunk, Column, Extent, Flat, Strings, Values};

/// A dictionary is written out if it has at most one entry for this many rows.
const ROWS_PER_ENTRY: usize = 4;

/// Appends `chunk`. Alignment counts from where it starts.
pub fn encode(chunk: &Chunk, out: &mut Vec<u8>) {
    let mut writer = Writer {
        start: out.len(),
        out,
    };
    writer.array(&[chunk.rows() as u32, chunk.columns().len() as u32]);
    chunk
        .columns()
        .iter()
        .for_each(|column| writer.column(column));
}

pub fn decode(data: Buffer) -> Chunk {
    let mut reader = Reader { data, at: 0 };
    let (rows, columns) = (reader.number(), reader.number());
    Chunk::new((0..columns).map(|_| reader.column(rows)).collect(), rows)
}

struct Writer<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
}

impl Writer<'_> {
    fn array<T: ArrowNativeType>(&mut self, items: &[T]) {
        let length = (self.out.len() - self.start).next_multiple_of(size_of::<T>());
        self.out.resize(self.start + length, 0);
        self.out.extend_from_slice(items.to_byte_slice());
    }

    /// The number of dictionary entries comes first; it is zero for a flat column.
    fn column(&mut self, column: &Column) {
        let entries = column.base().len();
        match column {
            Column::Dictionary(it) if entries > 0 && entries * ROWS_PER_ENTRY <= column.len() => {
                self.array(&[entries as u32]);
                self.flat(&it.entries);
                match u8::try_from(entries) {
                    Ok(_) => self.out.extend(it.codes.iter().map(|&code| code as u8)),
                    Err(_) => self.array(&it.codes),
                }
            }
            _ => {
                self.array(&[0_u32]);
                self.flat(&column.to_flat());
            }
        }
    }

    fn flat(&mut self, flat: &Flat) {
        match flat.values() {
            Values::I8(items) => self.tagged(0, items),
            Values::I32(items) => self.words(items),
            Values::I64(items) => self.tagged(2, items),
            Values::I128(items) => self.tagged(3, items),
            Values::I256(items) => self.tagged(4, items),
            Values::Real(items) => self.tagged(5, items),
            Values::Bytes(strings) => self.strings(strings),
        }
        self.array(&[u32::from(flat.nulls().is_some())]);
        if let Some(nulls) = flat.nulls() {
            self.out
                .extend_from_slice(&nulls.inner().sliced()[..flat.len().div_ceil(8)]);
        }
    }

    fn tagged<T: ArrowNativeType>(&mut self, tag: u32, items: &[T]) {
        self.array(&[tag]);
        self.array(items);
    }

    /// Each as its distance from the least, if those fit one byte or two.
    fn words(&mut self, items: &ScalarBuffer<i32>) {
        let (least, greatest) = Values::I32(items.clone()).bounds().unwrap_or_default();
        let (least, range) = (least.as_i128() as i32, (greatest - least).as_i128());
        let distances = items.iter().map(|item| item.wrapping_sub(least));
        if range <= u8::MAX.into() {
            self.tagged(7, &[least]);
            self.out.extend(distances.map(|it| it as u8));
        } else if range <= u16::MAX.into() {
            self.tagged(8, &[least]);
            self.array(&distances.map(|it| it as u16).collect::<Vec<_>>());
        } else {
            self.tagged(1, items);
        }
    }

    fn strings(&mut self, strings: &Strings) {
        let lengths = strings
            .extents()
            .iter()
            .map(|&extent| Extent::length(extent) as i32);
        self.array(&[6_u32]);
        self.words(&lengths.collect());
        strings.append_text(self.out);
    }
}

struct Reader {
    data: Buffer,
    at: usize,
}

impl Reader {
    fn array<T: ArrowNativeType>(&mut self, length: usize) -> ScalarBuffer<T> {
        let first = self.at.div_ceil(size_of::<T>());
        self.at = (first + length) * size_of::<T>();
        ScalarBuffer::new(self.data.clone(), first, length)
    }

    fn number(&mut self) -> usize {
        self.at = self.at.next_multiple_of(4) + 4;
        u32::from_ne_bytes(std::array::from_fn(|byte| self.data[self.at - 4 + byte])) as usize
    }

    fn column(&mut self, rows: usize) -> Column {
        let entries = match self.number() {
            0 => return self.flat(rows).into(),
            entries => self.flat(entries),
        };
        let codes = match u8::try_from(entries.len()) {
            Ok(_) => self
                .array::<u8>(rows)
                .iter()
                .map(|&code| u32::from(code))
                .collect(),
            Err(_) => self.array::<u32>(rows),
        };
        Column::dictionary(codes, Arc::new(entries))
    }

    fn flat(&mut self, rows: usize) -> Flat {
        let values = match self.number() {
            0 => Values::I8(self.array(rows)),
            tag @ (1 | 7 | 8) => Values::I32(self.words(tag, rows)),
            2 => Values::I64(self.array(rows)),
            3 => Values::I128(self.array(rows)),
            4 => Values::I256(self.array(rows)),
            5 => Values::Real(self.array(rows)),
            _ => Values::Bytes(self.strings(rows)),
        };
        let mask = (self.number() == 1).then(|| self.array::<u8>(rows.div_ceil(8)).into_inner());
        Flat::new(
            values,
            mask.map(|mask| BooleanBuffer::new(mask, 0, rows).into()),
        )
    }

    fn words(&mut self, tag: usize, rows: usize) -> ScalarBuffer<i32> {
        match tag {
            7 => self.distances::<u8>(rows),
            8 => self.distances::<u16>(rows),
            _ => self.array(rows),
        }
    }

    fn distances<T: ArrowNativeType + Into<i32>>(&mut self, rows: usize) -> ScalarBuffer<i32> {
        let (least, distances) = (self.number() as i32, self.array::<T>(rows));
        let items = distances.iter().map(|&it| least.wrapping_add(it.into()));
        items.collect::<Vec<_>>().into()
    }

    fn strings(&mut self, rows: usize) -> Strings {
        let tag = self.number();
        let lengths = self.words(tag, rows);
        let extents = lengths.iter().map(|&length| {
            self.at += length as usize;
            Extent::pack(self.at - length as usize, length as usize)
        });
        Strings::new(extents.collect::<Vec<_>>(), self.data.clone())
    }
}
