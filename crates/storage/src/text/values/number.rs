//! Numbers as people and programs write them.

use porpoise_types::decimal::NumberText;

const CURRENCIES: [&str; 4] = ["$", "€", "£", "¥"];

/// What stands before the fraction. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub const BOTH: [Mark; 2] = [Mark::Point, Mark::Comma];

    #[inline]
    fn byte(self) -> u8 {
        b".,"[self as usize]
    }

    fn separators(self) -> [&'static str; 6] {
        let other = [",", "."][self as usize];
        [other, "'", "\u{2019}", "\u{a0}", "\u{202f}", " "]
    }
}

/// The usual number: at most 17 digits, with nothing but a minus sign and a mark.
#[derive(Clone, Copy)]
pub struct Plain {
    /// Without the mark.
    pub digits: i64,
    pub whole: usize,
    pub scale: usize,
}

#[inline(always)]
pub fn plain(text: &[u8], mark: Mark) -> Option<Plain> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let (digits, whole) = match unsigned.len() {
        1..=8 => short_digits(unsigned, mark)?,
        9..=17 => long_digits(unsigned, mark)?,
        _ => return None,
    };
    (whole == 1 || whole > 1 && unsigned[0] != b'0').then(|| Plain {
        digits: if unsigned.len() < text.len() {
            -digits
        } else {
            digits
        },
        whole,
        scale: unsigned.len().saturating_sub(whole + 1),
    })
}

/// The number without its mark, and how many digits precede that.
fn long_digits(text: &[u8], mark: Mark) -> Option<(i64, usize)> {
    let (mut digits, mut whole) = (0, text.len());
    for (at, &byte) in text.iter().enumerate() {
        if byte.is_ascii_digit() {
            digits = 10 * digits + i64::from(byte - b'0');
        } else if byte == mark.byte() && whole == text.len() && at + 1 < whole {
            whole = at;
        } else {
            return None;
        }
    }
    Some((digits, whole))
}

/// The same for one to eight bytes, all at once. A loop would be mispredicted at each end.
#[inline(always)]
fn short_digits(text: &[u8], mark: Mark) -> Option<(i64, usize)> {
    const ONES: u64 = u64::MAX / 255;
    let (length, padding) = (text.len(), 8 - text.len());
    let byte = |at: usize| u64::from(text[at]) << (8 * at);
    let half = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
    let word = match (text.first_chunk(), text.last_chunk()) {
        (Some(first), Some(last)) => half(first) | half(last) << (8 * (length - 4)),
        _ => byte(0) | byte(length / 2) | byte(length - 1),
    };
    let (mut digits, mut whole) = ((word ^ (0x30 * ONES)) << (8 * padding), length);
    let above_nine = (digits.wrapping_add(0x76 * ONES) | digits) & (0x80 * ONES);
    if above_nine != 0 {
        let at = above_nine.trailing_zeros() as usize / 8;
        whole = at - padding;
        if !above_nine.is_power_of_two() || text[whole] != mark.byte() || at == 7 {
            return None;
        }
        let before = (1 << (8 * at)) - 1;
        digits = (digits & before) << 8 | digits & !before << 8;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((((fours & 0xFFFF) * 10_000 + (fours >> 32)) as i64, whole))
}

/// Any number, which is written into `out` as MySQL would read it.
pub fn respell<'a>(text: &[u8], mark: Mark, out: &'a mut Vec<u8>) -> Option<NumberText<'a>> {
    let (sign, unsigned, needs_fraction) = match without_currency(text) {
        [sign @ (b'-' | b'+'), rest @ ..] => (Some(*sign), rest, false),
        // U+2212, the minus sign of typesetters.
        [0xE2, 0x88, 0x92, rest @ ..] => (Some(b'-'), rest, false),
        // As accountants write it. Without a fraction it could be a footnote or a range.
        [b'(', rest @ .., b')'] | [rest @ .., b'-'] => (Some(b'-'), rest, true),
        unsigned => (None, unsigned, false),
    };
    let unsigned = without_currency(unsigned);
    out.clear();
    out.extend(sign);
    let (mut rest, separator) = copy_whole(unsigned, mark, out)?;
    if let Some(fraction) = rest.strip_prefix(&[mark.byte()]) {
        out.push(b'.');
        rest = copy_digits(fraction, out).filter(|after| after.len() < fraction.len())?;
    } else if needs_fraction || separator == Some(" ") || rest.len() == unsigned.len() {
        return None;
    }
    if let [b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..] = rest {
        out.extend_from_slice(&rest[..rest.len() - power.len()]);
        rest = copy_digits(power, out).filter(|after| after.len() < power.len())?;
    }
    rest.is_empty().then(|| NumberText::scan(out))
}

pub fn has_currency(text: &[u8]) -> bool {
    let is_at = |at: usize| {
        CURRENCIES
            .iter()
            .any(|sign| text[at..].starts_with(sign.as_bytes()))
    };
    (0..text.len()).any(|at| !text[at].is_ascii_digit() && is_at(at))
}

fn without_currency(text: &[u8]) -> &[u8] {
    let strip = |sign: &str| {
        text.strip_prefix(sign.as_bytes())
            .or(text.strip_suffix(sign.as_bytes()))
    };
    CURRENCIES
        .into_iter()
        .find_map(strip)
        .map_or(text, <[u8]>::trim_ascii)
}

/// Copies the digits before the mark. Gives what follows, and what separates their groups.
fn copy_whole<'a>(
    text: &'a [u8],
    mark: Mark,
    out: &mut Vec<u8>,
) -> Option<(&'a [u8], Option<&'static str>)> {
    let mut rest = copy_digits(text, out)?;
    let may_group = (1..=3).contains(&(text.len() - rest.len())) && text[0] != b'0';
    let is_next = |separator: &&str| may_group && rest.starts_with(separator.as_bytes());
    let separator = mark.separators().into_iter().find(is_next);
    while let Some(group) = separator.and_then(|separator| rest.strip_prefix(separator.as_bytes()))
    {
        rest = copy_digits(group, out).filter(|after| after.len() + 3 == group.len())?;
    }
    Some((rest, separator))
}

/// Gives what follows the digits, unless there are more than any double is written with.
fn copy_digits<'a>(text: &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    (out.len() + digits.len() <= 400).then(|| {
        out.extend_from_slice(digits);
        rest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_read_as_they_do_a_byte_at_a_time() {
        let (mut rng, bytes) = (fastrand::Rng::with_seed(4), b"01234567899999..,/:\xff\xb0");
        for _ in 0..20_000 {
            let text: Vec<u8> = (0..rng.usize(1..=8))
                .map(|_| bytes[rng.usize(..bytes.len())])
                .collect();
            for mark in Mark::BOTH {
                assert_eq!(
                    short_digits(&text, mark),
                    long_digits(&text, mark),
                    "{text:?}"
                );
            }
        }
    }
}
