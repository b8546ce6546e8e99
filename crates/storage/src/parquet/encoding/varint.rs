//! Integers of seven bits a byte, read from the front of a slice.

#[inline]
pub fn unsigned(input: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *input.split_off_first()?;
        value |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// The sign is in the lowest bit.
pub fn signed(input: &mut &[u8]) -> Option<i64> {
    let zigzag = unsigned(input)?;
    Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}
