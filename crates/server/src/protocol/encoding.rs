//! The protocol's integers and strings.

/// Appends a length-encoded integer.
#[inline]
pub fn write_length(out: &mut Vec<u8>, value: u64) {
    let (marker, bytes) = match value {
        0..0xFB => return out.push(value as u8),
        0xFB..=0xFFFF => (0xFC, 2),
        0x1_0000..=0xFF_FFFF => (0xFD, 3),
        _ => (0xFE, 8),
    };
    out.push(marker);
    out.extend_from_slice(&value.to_le_bytes()[..bytes]);
}

/// Appends bytes after their length.
#[inline]
pub fn write_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    write_length(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Like [`write_counted`] for what `write` appends, which is nearly always short.
#[inline]
pub fn write_counted_with(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.push(0);
    write(out);
    match out.len() - start - 1 {
        length @ 0..0xFB => out[start] = length as u8,
        _ => {
            let written = out.split_off(start);
            write_counted(out, &written[1..]);
        }
    }
}

pub fn write_terminated(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend_from_slice(bytes);
    out.push(0);
}

/// Takes fields from the front of a packet. Each method gives `None` if the packet ends first.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// A little-endian integer of up to eight bytes.
    pub fn integer(&mut self, bytes: usize) -> Option<u64> {
        let from_highest = self.bytes(bytes)?.iter().rev();
        Some(from_highest.fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    pub fn length(&mut self) -> Option<u64> {
        match self.integer(1)? {
            0xFC => self.integer(2),
            0xFD => self.integer(3),
            0xFE => self.integer(8),
            value => (value < 0xFB).then_some(value),
        }
    }

    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?.try_into().ok()?;
        self.bytes(length)
    }

    pub fn terminated(&mut self) -> Option<&'a [u8]> {
        let text = self.bytes(self.0.iter().position(|&byte| byte == 0)?)?;
        self.bytes(1).and(Some(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_take_the_fewest_bytes() {
        let sizes = [
            (250, 1),
            (251, 3),
            (0xFFFF, 3),
            (0x1_0000, 4),
            (0x100_0000, 9),
        ];
        for (value, size) in sizes {
            let mut out = Vec::new();
            write_length(&mut out, value);
            assert_eq!((out.len(), Reader(&out).length()), (size, Some(value)));
            assert_eq!(Reader(&out[..size - 1]).length(), None);
        }
    }

    #[test]
    fn a_length_can_be_filled_in_afterwards() {
        for length in [0, 250, 251, 70_000] {
            let (text, mut before, mut after) = (vec![7; length], vec![1], vec![1]);
            write_counted(&mut before, &text);
            write_counted_with(&mut after, |out| out.extend_from_slice(&text));
            assert_eq!(before, after);
        }
    }
}
