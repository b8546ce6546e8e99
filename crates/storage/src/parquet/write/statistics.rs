//! Bounds on values, in the form that statistics have.

use porpoise_vector::{Strings, Values};

use super::distinct::head;
use super::{StoredType, plain};

/// Longer strings are shortened, outwards.
const MAX_BOUND_BYTES: usize = 64;

/// No value lies outside these two.
#[derive(Default)]
pub struct Bounds {
    pub least: Vec<u8>,
    pub greatest: Vec<u8>,
    /// Whether each of them is one of the values.
    pub exact: [bool; 2],
}

impl Bounds {
    /// `None` if there are no values, or no short string is great enough.
    pub fn of(values: &Values, stored: StoredType) -> Option<Bounds> {
        let pair: Values = match values {
            Values::Bytes(strings) => return Bounds::of_strings(strings, stored),
            Values::Real(reals) => {
                let least = reals.iter().copied().reduce(f64::min)?;
                let greatest = reals.iter().copied().reduce(f64::max)?;
                // The format wants a zero to cover both signs.
                vec![if least == 0.0 { -0.0 } else { least }, greatest + 0.0].into()
            }
            _ => values.bounds().map(|(low, high)| vec![low, high])?.into(),
        };
        let mut least = Vec::new();
        plain::write(&mut least, &pair, stored);
        Some(Bounds {
            greatest: least.split_off(least.len() / 2),
            least,
            exact: [true; 2],
        })
    }

    fn of_strings(strings: &Strings, stored: StoredType) -> Option<Bounds> {
        let (least, greatest) = extremes(strings)?;
        let exact = [least, greatest].map(|bound| bound.len() <= MAX_BOUND_BYTES);
        let [least, greatest] =
            [least, greatest].map(|bound| &bound[..bound.len().min(MAX_BOUND_BYTES)]);
        let is_text = stored == StoredType::String;
        Some(Bounds {
            least: if is_text {
                whole_characters(least).into()
            } else {
                least.into()
            },
            greatest: match (exact[1], is_text) {
                (true, _) => greatest.into(),
                (false, true) => text_after(whole_characters(greatest))?.into(),
                (false, false) => bytes_after(greatest)?,
            },
            exact,
        })
    }
}

/// Most strings are ruled out by their first eight bytes.
fn extremes(strings: &Strings) -> Option<(&[u8], &[u8])> {
    let (data, first) = (strings.data().as_slice(), strings.iter().next()?);
    let (mut least, mut greatest) = ((u64::MAX, first), (0, first));
    for (row, &extent) in strings.extents().iter().enumerate() {
        let head = head(data, extent);
        if head <= least.0 {
            least = least.min((head, strings.get(row)));
        }
        if head >= greatest.0 {
            greatest = greatest.max((head, strings.get(row)));
        }
    }
    Some((least.1, greatest.1))
}

fn whole_characters(prefix: &[u8]) -> &str {
    prefix.utf8_chunks().next().map_or("", |part| part.valid())
}

/// A string above all that start with `prefix`.
fn text_after(prefix: &str) -> Option<String> {
    prefix.char_indices().rev().find_map(|(at, last)| {
        let next = char::from_u32(u32::from(last) + 1)?;
        Some(format!("{}{next}", &prefix[..at]))
    })
}

fn bytes_after(prefix: &[u8]) -> Option<Vec<u8>> {
    let at = prefix.iter().rposition(|&byte| byte < u8::MAX)?;
    Some([&prefix[..at], &[prefix[at] + 1]].concat())
}
