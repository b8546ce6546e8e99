//! Loops for casts to text.
//!
//! Short numbers and dates each get a slot of fixed size, and their text is a part of it. That
//! leaves no branch on the length, so SIMD makes the digits.

use arrow_buffer::Buffer;
use porpoise_types::temporal::Date;
use porpoise_types::{DataType, Members, Result, Settings, ValueRef, display};
use porpoise_vector::{Extent, Strings, StringsBuilder, Values};

use super::Pair;
use crate::declare::Kernel;
use crate::scalar::arithmetic::{Digits, Rounding, magnitude_bits};
use crate::scalar::operands::map_each;

const SLOT: usize = 16;
/// Numbers of this many bits have at most 14 digits, which leaves room for a sign and a point.
const SLOT_BITS: u32 = 46;
/// The most digits after the point that leave room for `-0.`.
const SLOT_SCALE: u8 = 13;

/// The loop for a pair, if it is to text that has room for any value.
pub fn kernel(pair: &Pair) -> Option<Result<Kernel>> {
    if !matches!(&pair.to, DataType::Text(to) if pair.fits_as_text(to)) {
        return None;
    }
    let from = pair.from.clone();
    Some(match &pair.from {
        DataType::Int(int) if int.zerofill.is_none() => numbers(from),
        DataType::Decimal(_) => numbers(from),
        DataType::Date => Kernel::total(|batch| dates(batch.values(0)).into()),
        DataType::Enum(members) => names(members),
        ty if ty.is_numeric() || ty.is_temporal() => Kernel::total(move |batch| {
            print_each(batch.values(0), &from, &batch.context.settings).into()
        }),
        _ => return None,
    })
}

fn print_each(values: &Values, ty: &DataType, settings: &Settings) -> Strings {
    let width = ty.text_length() as usize;
    let mut texts = StringsBuilder::with_capacity(values.len(), values.len() * width);
    for row in 0..values.len() {
        texts.write(|out| match values.get(row) {
            ValueRef::Real(value) => display::write_real(out, value, ty, width),
            value => display::write_value(out, value, ty, settings),
        });
    }
    texts.finish()
}

fn numbers(ty: DataType) -> Result<Kernel> {
    let Digits { scale, held, .. } = Digits::of(&ty);
    let shown = if held < scale { ty } else { ty.stored() };
    Kernel::total(move |batch| {
        let values = Rounding::Nearest.drop_digits(batch.values(0), held.saturating_sub(scale));
        match magnitude_bits(&values) {
            bits @ ..=SLOT_BITS if scale <= SLOT_SCALE.min(held) => {
                short_numbers(&values.exact::<i64>(), bits, scale.into()).into()
            }
            _ => print_each(&values, &shown, &batch.context.settings).into(),
        }
    })
}

fn short_numbers(values: &[i64], bits: u32, scale: usize) -> Strings {
    let mut slots = padded_digits(values, bits);
    let rows = slots.as_chunks_mut::<SLOT>().0.iter_mut().zip(values);
    let extents = rows.enumerate().map(|(row, (slot, &value))| {
        let zeros = u128::from_le_bytes(*slot) ^ u128::from_le_bytes([b'0'; SLOT]);
        let mut start = (zeros.trailing_zeros() as usize / 8).min(SLOT - 1 - scale);
        if scale > 0 {
            *slot = with_point(*slot, SLOT - scale);
            start -= 1;
        }
        // Whether it is part of the text or not, there is room for a sign.
        slot[start - 1] = b'-';
        start -= usize::from(value < 0);
        Extent::pack(row * SLOT + start, SLOT - start)
    });
    let extents: Vec<u64> = extents.collect();
    Strings::new(extents, Buffer::from_vec(slots))
}

/// The magnitudes, each with zeros before it to fill a slot.
fn padded_digits(values: &[i64], bits: u32) -> Vec<u8> {
    #[inline]
    fn groups(high: u32, low: u32) -> [u16; 4] {
        [high / 10_000, high % 10_000, low / 10_000, low % 10_000].map(|group| group as u16)
    }
    const HALF: u32 = 100_000_000;
    // SIMD divides only numbers of 32 bits.
    let groups = match bits {
        ..u32::BITS => map_each(values, |value| {
            let magnitude = value.unsigned_abs() as u32;
            groups(magnitude / HALF, magnitude % HALF)
        }),
        _ => map_each(values, |value| {
            let (magnitude, half) = (value.unsigned_abs(), u64::from(HALF));
            groups((magnitude / half) as u32, (magnitude % half) as u32)
        }),
    };
    map_each(groups.as_flattened(), four_digits).into_flattened()
}

#[inline]
fn four_digits(number: u16) -> [u8; 4] {
    let two_digits = |pair: u16| u32::from((pair / 10) | ((pair % 10) << 8));
    let digits = two_digits(number / 100) | (two_digits(number % 100) << 16);
    (digits | u32::from_le_bytes(*b"0000")).to_le_bytes()
}

/// Moves the first `whole` characters to the left, and puts a point after them.
#[inline]
fn with_point(slot: [u8; SLOT], whole: usize) -> [u8; SLOT] {
    let (text, mask) = (u128::from_le_bytes(slot), (1 << (8 * whole)) - 1);
    let point = u128::from(b'.') << (8 * (whole - 1));
    (((text & mask) >> 8) | point | (text & !mask)).to_le_bytes()
}

fn dates(values: &Values) -> Strings {
    const LENGTH: usize = "YYYY-MM-DD".len();
    let texts = map_each(&values.exact::<i32>(), |packed| -> [u8; LENGTH] {
        let date = Date(packed);
        let [y1, y2, y3, y4] = four_digits(date.year() as u16);
        let [m1, m2, d1, d2] = four_digits((date.month() * 100 + date.day()) as u16);
        [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2]
    });
    let extents = (0..texts.len()).map(|row| Extent::pack(row * LENGTH, LENGTH));
    let extents: Vec<u64> = extents.collect();
    Strings::new(extents, Buffer::from_vec(texts.into_flattened()))
}

fn names(members: &Members) -> Result<Kernel> {
    let error_value = Vec::new();
    let names: Strings = [&error_value].into_iter().chain(&members.names).collect();
    Kernel::total(move |batch| {
        let extents = map_each(&batch.values(0).exact::<i32>(), |position| {
            let extent = names.extents().get(position as usize);
            extent.copied().unwrap_or_default()
        });
        Strings::new(extents, names.data().clone()).into()
    })
}
