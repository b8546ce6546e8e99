//! A block of an index: keys in order, each without the start that it shares with the one before.

/// Appends the length of what `key` shares with `previous`, the rest of it, and its row.
pub(super) fn write_entry(previous: &[u8], key: &[u8], row: u32, out: &mut Vec<u8>) {
    let shared = previous.iter().zip(key).take_while(|(a, b)| a == b).count();
    write_number(shared as u64, out);
    write_bytes(&key[shared..], out);
    write_number(row.into(), out);
}

/// Walks the entries of a block.
#[derive(Default)]
pub(super) struct Cursor {
    pub key: Vec<u8>,
    pub row: u32,
    offset: usize,
}

impl Cursor {
    /// Moves to the next entry, which at the start is the first. `None` at the end.
    pub fn advance(&mut self, block: &[u8]) -> Option<()> {
        let mut rest = block.get(self.offset..)?;
        let (shared, tail) = (read_number(&mut rest)?, read_bytes(&mut rest)?);
        self.row = read_number(&mut rest)? as u32;
        self.key.truncate(shared as usize);
        self.key.extend_from_slice(tail);
        self.offset = block.len() - rest.len();
        Some(())
    }
}

/// Seven bits to a byte, the lowest first.
pub(super) fn write_number(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
pub(super) fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

pub(super) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_number(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

#[inline]
pub(super) fn read_bytes<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = read_number(bytes)?;
    bytes.split_off(..length as usize)
}
