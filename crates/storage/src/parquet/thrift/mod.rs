//! Just enough of Thrift's compact protocol to see sizes before anything is allocated for them,
//! and to write headers and footers.

mod writer;

pub use writer::StructWriter;

use super::encoding::varint;

const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I32: u8 = 5;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const SET: u8 = 10;
const STRUCT: u8 = 12;

const MAX_DEPTH: usize = 16;

/// One field of a struct. Its value comes next in the [`Reader`].
#[derive(Clone, Copy)]
pub struct Member {
    pub id: i64,
    kind: u8,
}

impl Member {
    /// A boolean has no value beyond its type.
    pub fn is_true(self) -> bool {
        self.kind == TRUE
    }
}

/// Every method gives `None` if the bytes are malformed or end too soon.
pub struct Reader<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(rest: &'a [u8]) -> Reader<'a> {
        Reader { rest, depth: 0 }
    }

    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// Reads a struct. `visit` must read or skip the value of each member.
    pub fn members(
        &mut self,
        mut visit: impl FnMut(&mut Self, Member) -> Option<()>,
    ) -> Option<()> {
        let mut id = 0;
        while let header @ 1.. = self.byte()? {
            id = match header >> 4 {
                0 => varint::signed(&mut self.rest)?,
                step => i64::checked_add(id, step.into())?,
            };
            let kind = header & 15;
            visit(self, Member { id, kind })?;
        }
        Some(())
    }

    /// Reads an integer that may not be negative.
    pub fn size(&mut self) -> Option<usize> {
        let size = i32::try_from(varint::signed(&mut self.rest)?).ok()?;
        size.try_into().ok()
    }

    /// Starts on a list, and gives its length.
    pub fn list(&mut self) -> Option<u64> {
        Some(self.list_header()?.0)
    }

    pub fn skip(&mut self, member: Member) -> Option<()> {
        self.skip_value(member.kind)
    }

    fn skip_value(&mut self, kind: u8) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        match kind {
            TRUE | FALSE => {}
            BYTE => self.advance(1)?,
            I16 | I32 | I64 => drop(varint::unsigned(&mut self.rest)?),
            DOUBLE => self.advance(8)?,
            BINARY => varint::unsigned(&mut self.rest).and_then(|length| self.advance(length))?,
            LIST | SET => match self.list_header()? {
                (length, TRUE | FALSE) => self.advance(length)?,
                (length, item) => (0..length).try_for_each(|_| self.skip_value(item))?,
            },
            STRUCT => self.members(Reader::skip)?,
            _ => return None,
        }
        self.depth -= 1;
        Some(())
    }

    fn list_header(&mut self) -> Option<(u64, u8)> {
        let header = self.byte()?;
        let length = match header >> 4 {
            15 => varint::unsigned(&mut self.rest)?,
            short => short.into(),
        };
        Some((length, header & 15))
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn advance(&mut self, bytes: u64) -> Option<()> {
        self.rest = self.rest.get(usize::try_from(bytes).ok()?..)?;
        Some(())
    }
}
