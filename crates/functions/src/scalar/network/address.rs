//! Reading and writing IP addresses. The standard library refuses leading zeros, which MySQL
//! takes, and shortens fewer addresses.

use memchr::memmem;

/// MySQL reads no longer text, though an address that ends in IPv4's form can have 45 characters.
pub const MAX_V6_LENGTH: usize = 39;

/// Up to four numbers, of which the last is always the lowest byte: `127.1` is `127.0.0.1`.
pub fn parse_short_v4(text: &[u8]) -> Option<[u8; 4]> {
    if text.last()? == &b'.' {
        return None;
    }
    let (mut address, mut parts) = ([0; 4], text.split(|&byte| byte == b'.'));
    address[3] = decimal(parts.next_back()?)?;
    for (at, part) in parts.enumerate() {
        *address[..3].get_mut(at)? = decimal(part)?;
    }
    Some(address)
}

pub fn parse_v4(text: &[u8]) -> Option<[u8; 4]> {
    let (mut address, mut parts) = ([0; 4], text.split(|&byte| byte == b'.'));
    for byte in &mut address {
        *byte = decimal(parts.next().filter(|part| (1..=3).contains(&part.len()))?)?;
    }
    parts.next().is_none().then_some(address)
}

fn decimal(digits: &[u8]) -> Option<u8> {
    digits.iter().try_fold(0u8, |number, &digit| {
        let digit = char::from(digit).to_digit(10)? as u8;
        number.checked_mul(10)?.checked_add(digit)
    })
}

pub fn parse_v6(text: &[u8]) -> Option<[u8; 16]> {
    if text.len() > MAX_V6_LENGTH {
        return None;
    }
    let mut address = [0; 16];
    let Some(gap) = memmem::find(text, b"::") else {
        return (read_groups(text, &mut address)? == 16).then_some(address);
    };
    let (head, tail) = (&text[..gap], &text[gap + 2..]);
    let mut ending = [0; 16];
    let (before, after) = (
        read_groups(head, &mut address)?,
        read_groups(tail, &mut ending)?,
    );
    address[16 - after..].copy_from_slice(&ending[..after]);
    (before + after < 16 && !head.contains(&b'.')).then_some(address)
}

/// Reads groups of hexadecimal digits, or an IPv4 address as the last. Says how many bytes.
fn read_groups(text: &[u8], out: &mut [u8; 16]) -> Option<usize> {
    let mut groups = text.split(|&byte| byte == b':').peekable();
    let mut filled = 0;
    while let Some(group) = groups.next().filter(|_| !text.is_empty()) {
        let bytes: &[u8] = match group.len() {
            1..=4 => &hexadecimal(group)?.to_be_bytes(),
            _ if groups.peek().is_none() => &parse_v4(group)?,
            _ => return None,
        };
        out.get_mut(filled..filled + bytes.len())?
            .copy_from_slice(bytes);
        filled += bytes.len();
    }
    Some(filled)
}

pub fn hexadecimal(digits: &[u8]) -> Option<u16> {
    let append =
        |number: u16, &digit: &u8| Some(number << 4 | char::from(digit).to_digit(16)? as u16);
    digits.iter().try_fold(0, append)
}

pub fn write_v4(address: &[u8], out: &mut Vec<u8>) {
    for (at, &byte) in address.iter().enumerate() {
        if at > 0 {
            out.push(b'.');
        }
        out.extend_from_slice(itoa::Buffer::new().format(byte).as_bytes());
    }
}

/// The first of the longest runs of zero groups becomes `::`, even a run of one.
pub fn write_v6(address: &[u8; 16], out: &mut Vec<u8>) {
    let groups: [u16; 8] =
        std::array::from_fn(|at| u16::from_be_bytes([address[2 * at], address[2 * at + 1]]));
    let prefix: &[u8] = match groups {
        [0, 0, 0, 0, 0, 0, 1..=0xFFFF, _] => b"::",
        [0, 0, 0, 0, 0, 0xFFFF, _, _] => b"::ffff:",
        _ => return write_shortened(&groups, out),
    };
    out.extend_from_slice(prefix);
    write_v4(&address[12..], out);
}

fn write_shortened(groups: &[u16], out: &mut Vec<u8>) {
    let zeros_at = |at: usize| groups[at..].iter().take_while(|&&group| group == 0).count();
    match (0..groups.len()).rev().max_by_key(|&at| zeros_at(at)) {
        Some(gap) if groups[gap] == 0 => {
            write_groups(&groups[..gap], out);
            out.extend_from_slice(b"::");
            write_groups(&groups[gap + zeros_at(gap)..], out);
        }
        _ => write_groups(groups, out),
    }
}

fn write_groups(groups: &[u16], out: &mut Vec<u8>) {
    for (at, &group) in groups.iter().enumerate() {
        if at > 0 {
            out.push(b':');
        }
        let shifts = (0..=group.max(1).ilog2() / 4).rev().map(|digit| 4 * digit);
        out.extend(shifts.map(|shift| b"0123456789abcdef"[usize::from(group >> shift & 0xF)]));
    }
}
