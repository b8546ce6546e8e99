//! Conversions to GEOMETRY, whose bytes are a 32-bit SRID and then little-endian well-known binary.

use super::{Conversion, Input};
use crate::{Code, DataType, Error, Result, Value, ValueRef};

const POINT_BYTES: usize = 16;

impl Conversion<'_> {
    pub(super) fn geometry(&self, input: Input<'_>) -> Result<Value> {
        match input.value {
            value if *input.ty == DataType::Geometry => Ok(value.to_value()),
            _ if !self.is_storing() => Err(Error::unsupported("conversion to GEOMETRY")),
            ValueRef::Bytes(text)
                if let bytes = input.ty.charset().encode(text)
                    && Reader(&bytes).geometry().is_some() =>
            {
                Ok(Value::bytes(bytes))
            }
            _ => Err(Error::new(
                Code::CANT_CREATE_GEOMETRY,
                "Cannot get geometry object from data you send to the GEOMETRY field",
            )),
        }
    }
}

/// Checks the structure of a shape, but not its coordinates.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn geometry(&mut self) -> Option<()> {
        let _srid = self.number(0)?;
        let mut pending = 1_usize;
        while pending > 0 {
            pending = (pending - 1).checked_add(self.shape()?)?;
        }
        self.0.is_empty().then_some(())
    }

    /// Reads a simple shape or the head of a collection, and says how many members follow.
    fn shape(&mut self) -> Option<usize> {
        self.0 = self.0.strip_prefix(&[1])?;
        match self.number(1)? {
            1 => self.skip_points(1)?,
            2 => self.line(2)?,
            3 => (0..self.number(1)?).try_for_each(|_| self.line(4))?,
            4..=6 => return self.number(1),
            7 => return self.number(0),
            _ => return None,
        }
        Some(0)
    }

    fn line(&mut self, least_points: usize) -> Option<()> {
        let points = self.number(least_points)?;
        self.skip_points(points)
    }

    fn skip_points(&mut self, count: usize) -> Option<()> {
        self.0 = self.0.get(count.checked_mul(POINT_BYTES)?..)?;
        Some(())
    }

    fn number(&mut self, least: usize) -> Option<usize> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u32::from_le_bytes(*bytes) as usize).filter(|&number| number >= least)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_shapes_are_accepted() {
        let head = |kind: u8, count: u8| [1, kind, 0, 0, 0, count, 0, 0, 0];
        let point = [&[1, 1, 0, 0, 0][..], &[0; 16]].concat();
        let polygon = [&head(3, 1)[..], &[4, 0, 0, 0], &[0; 64]].concat();
        let whole = [&[0; 4][..], &head(7, 3), &point, &head(7, 0), &polygon].concat();
        let is_valid = |bytes: &[u8]| Reader(bytes).geometry().is_some();
        assert!(is_valid(&whole));
        assert!((0..whole.len()).all(|length| !is_valid(&whole[..length])));
        assert!(!is_valid(&[&whole[..], &[0]].concat()));
        assert!(!is_valid(&[&[0; 4][..], &head(2, 1), &[0; 16]].concat()));
    }
}
