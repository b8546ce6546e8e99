//! Writing structs.

use super::{BINARY, BYTE, FALSE, I32, I64, LIST, STRUCT, TRUE};
use crate::parquet::encoding::varint;

/// Appends the members of one struct, which must come in the order of their numbers.
pub struct StructWriter<'a> {
    out: &'a mut Vec<u8>,
    last_id: u8,
}

impl StructWriter<'_> {
    /// Appends a struct with the members that `fill` gives it.
    pub fn write(out: &mut Vec<u8>, fill: impl FnOnce(&mut StructWriter<'_>)) {
        fill(&mut StructWriter { out, last_id: 0 });
        out.push(0);
    }

    pub fn bool(&mut self, id: u8, value: bool) {
        self.member(id, if value { TRUE } else { FALSE });
    }

    pub fn byte(&mut self, id: u8, value: u8) {
        self.member(id, BYTE);
        self.out.push(value);
    }

    pub fn i32(&mut self, id: u8, value: usize) {
        self.member(id, I32);
        varint::write_signed(self.out, value as i64);
    }

    pub fn i64(&mut self, id: u8, value: u64) {
        self.member(id, I64);
        varint::write_signed(self.out, value as i64);
    }

    pub fn binary(&mut self, id: u8, value: &[u8]) {
        self.member(id, BINARY);
        write_binary(self.out, value);
    }

    pub fn nested(&mut self, id: u8, fill: impl FnOnce(&mut StructWriter<'_>)) {
        self.member(id, STRUCT);
        StructWriter::write(self.out, fill);
    }

    /// A struct without members, as most variants of a union are.
    pub fn empty(&mut self, id: u8) {
        self.nested(id, |_| {});
    }

    pub fn bools(&mut self, id: u8, items: impl ExactSizeIterator<Item = bool>) {
        self.list(id, TRUE, items.len());
        self.out
            .extend(items.map(|item| if item { TRUE } else { FALSE }));
    }

    pub fn i32s(&mut self, id: u8, items: impl ExactSizeIterator<Item = usize>) {
        self.list(id, I32, items.len());
        items.for_each(|item| varint::write_signed(self.out, item as i64));
    }

    pub fn i64s(&mut self, id: u8, items: impl ExactSizeIterator<Item = u64>) {
        self.list(id, I64, items.len());
        items.for_each(|item| varint::write_signed(self.out, item as i64));
    }

    pub fn binaries<'b>(&mut self, id: u8, items: impl ExactSizeIterator<Item = &'b [u8]>) {
        self.list(id, BINARY, items.len());
        items.for_each(|item| write_binary(self.out, item));
    }

    /// A list of `count` structs, each filled by its position.
    pub fn structs(&mut self, id: u8, count: usize, fill: impl Fn(&mut StructWriter<'_>, usize)) {
        self.list(id, STRUCT, count);
        for at in 0..count {
            StructWriter::write(self.out, |item| fill(item, at));
        }
    }

    fn list(&mut self, id: u8, kind: u8, count: usize) {
        self.member(id, LIST);
        self.out.push((count.min(15) as u8) << 4 | kind);
        if count >= 15 {
            varint::write_unsigned(self.out, count as u64);
        }
    }

    fn member(&mut self, id: u8, kind: u8) {
        let step = id - self.last_id;
        debug_assert!((1..16).contains(&step));
        self.out.push(step << 4 | kind);
        self.last_id = id;
    }
}

fn write_binary(out: &mut Vec<u8>, value: &[u8]) {
    varint::write_unsigned(out, value.len() as u64);
    out.extend_from_slice(value);
}
