//! Page headers. The `parquet` crate reads them only together with the page, and allocates
//! whatever they claim.

use crate::parquet::encoding::Encoding;
use crate::parquet::thrift::Reader;

#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub kind: Kind,
    pub stored_size: usize,
    pub plain_size: usize,
    /// The number of values, NULLs included.
    pub count: usize,
    pub encoding: Encoding,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Kind {
    Dictionary,
    /// Levels come first, each kind after its length, and are compressed with the values.
    DataV1 {
        repetitions: Encoding,
        definitions: Encoding,
    },
    /// Levels come first, in these numbers of bytes, and are never compressed.
    DataV2 {
        repetitions: usize,
        definitions: usize,
        compressed: bool,
    },
    #[default]
    Other,
}

impl Header {
    /// The header at the start of `bytes`, and its size.
    pub fn parse(bytes: &[u8]) -> Option<(Header, usize)> {
        let mut reader = Reader::new(bytes);
        let mut header = Header::default();
        reader.members(|reader, member| {
            match member.id {
                2 => header.plain_size = reader.size()?,
                3 => header.stored_size = reader.size()?,
                5 => header.read_v1(reader)?,
                7 => header.read_dictionary(reader)?,
                8 => header.read_v2(reader)?,
                _ => reader.skip(member)?,
            }
            Some(())
        })?;
        Some((header, bytes.len() - reader.remaining()))
    }

    fn read_v1(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        let ([count, encoding, definitions, repetitions], _) = sizes(reader)?;
        (self.count, self.encoding) = (count, Encoding(encoding));
        self.kind = Kind::DataV1 {
            repetitions: Encoding(repetitions),
            definitions: Encoding(definitions),
        };
        Some(())
    }

    fn read_dictionary(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        ([self.count], _) = sizes(reader)?;
        self.kind = Kind::Dictionary;
        Some(())
    }

    fn read_v2(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        let ([count, _nulls, _rows, encoding, definitions, repetitions], flag) = sizes(reader)?;
        (self.count, self.encoding) = (count, Encoding(encoding));
        self.kind = Kind::DataV2 {
            repetitions,
            definitions,
            compressed: flag.unwrap_or(true),
        };
        Some(())
    }
}

/// Reads a struct whose first `N` members are integers, and whose next may be a boolean.
fn sizes<const N: usize>(reader: &mut Reader<'_>) -> Option<([usize; N], Option<bool>)> {
    let (mut sizes, mut flag) = ([0; N], None);
    reader.members(|reader, member| {
        let at = usize::try_from(member.id).ok()?.checked_sub(1)?;
        if at == N {
            flag = Some(member.is_true());
        }
        match sizes.get_mut(at) {
            Some(size) => *size = reader.size()?,
            None => reader.skip(member)?,
        }
        Some(())
    })?;
    Some((sizes, flag))
}
