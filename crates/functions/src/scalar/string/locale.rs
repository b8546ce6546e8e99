//! How MySQL's locales write numbers.
//!
//! `tools/locale_data.py` writes `locales.txt`. Each line has a name and the byte of the decimal
//! point. If digits are grouped, there follow the byte between groups, the size of the last group
//! and that of the others.

#[derive(Clone, Copy)]
pub struct Locale {
    point: u8,
    grouping: Option<Grouping>,
}

#[derive(Clone, Copy)]
struct Grouping {
    separator: u8,
    last: u8,
    others: u8,
}

impl Locale {
    /// `en_US`
    pub const DEFAULT: Locale = Locale {
        point: b'.',
        grouping: Some(Grouping {
            separator: b',',
            last: 3,
            others: 3,
        }),
    };

    pub fn from_name(name: &[u8]) -> Option<Locale> {
        let lines = include_str!("locales.txt").lines();
        let mut entries = lines.filter_map(|line| line.split_once(' '));
        let (_, fields) = entries.find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name))?;
        let mut fields = fields.split(' ').filter_map(|field| field.parse().ok());
        let point = fields.next()?;
        let mut grouping = || {
            Some(Grouping {
                separator: fields.next()?,
                last: fields.next()?,
                others: fields.next()?,
            })
        };
        let grouping = grouping();
        Some(Locale { point, grouping })
    }

    /// Appends a number that is given in plain digits, with or without a sign and a point.
    pub fn write(self, number: &[u8], out: &mut Vec<u8>) {
        let (whole, fraction) =
            number.split_at(memchr::memchr(b'.', number).unwrap_or(number.len()));
        for (&byte, after) in whole.iter().zip((0..whole.len()).rev()) {
            out.push(byte);
            let grouping = self.grouping.filter(|_| byte.is_ascii_digit());
            out.extend(grouping.and_then(|grouping| grouping.separator_before(after)));
        }
        if let [_, digits @ ..] = fraction {
            out.push(self.point);
            out.extend_from_slice(digits);
        }
    }
}

impl Grouping {
    /// What stands before the last so many `digits` of the whole part.
    fn separator_before(self, digits: usize) -> Option<u8> {
        let earlier = digits.checked_sub(self.last.into())?;
        earlier
            .is_multiple_of(self.others.into())
            .then_some(self.separator)
    }
}
