//! Arithmetic on arrays of integers, in the narrowest width that cannot overflow.
//!
//! One cheap pass finds how many bits the operands use. That bounds the result, so the loop that
//! computes it needs no checks.

use std::ops::{Add, BitOr, BitXor, Div, Mul, Rem, Shr, Sub};

use porpoise_types::i256;
use porpoise_vector::{Exact, Values, Width};

use crate::scalar::operands::zip_with;

/// Any number of this many bits has few enough digits for a decimal.
const MAX_BITS: u32 = 252;

pub trait Integer:
    Exact
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
{
}

impl Integer for i32 {}
impl Integer for i64 {}
impl Integer for i128 {}
impl Integer for i256 {}

pub trait Operation {
    /// The bits that suffice for the operands and the result, given those of the operands.
    fn bits(left: u32, right: u32) -> u32;
    fn apply<T: Integer>(left: T, right: T) -> T;
}

macro_rules! operation {
    ($name:ident, $bits:expr, |$left:ident, $right:ident| $result:expr) => {
        pub struct $name;

        impl Operation for $name {
            fn bits(left: u32, right: u32) -> u32 {
                $bits(left, right) + 1
            }

            #[inline]
            fn apply<T: Integer>($left: T, $right: T) -> T {
                $result
            }
        }
    };
}

operation!(Sum, u32::max, |a, b| a + b);
operation!(Difference, u32::max, |a, b| a - b);
operation!(Product, u32::add, |a, b| a * b);
// Dividing by zero gives zero here, and the caller makes that NULL.
operation!(Quotient, u32::max, |a, b| if b == T::default() {
    b
} else {
    a / b
});
operation!(Remainder, u32::max, |a, b| if b == T::default() {
    b
} else {
    a % b
});

/// Applies an operation to each pair of values. `None` if a result might be too large to hold.
pub fn combine<O: Operation>(left: &Values, right: &Values) -> Option<Values> {
    let widest = left.width().max(right.width());
    Some(match O::bits(magnitude_bits(left), magnitude_bits(right)) {
        ..32 if widest <= Width::I32 => run::<O, i32, i32, i32>(left, right),
        ..64 => match (left.width() <= Width::I32, right.width() <= Width::I32) {
            (true, true) => run::<O, i32, i32, i64>(left, right),
            (true, false) => run::<O, i32, i64, i64>(left, right),
            (false, true) => run::<O, i64, i32, i64>(left, right),
            (false, false) => run::<O, i64, i64, i64>(left, right),
        },
        64..128 if widest <= Width::I64 => run::<O, i64, i64, i128>(left, right),
        64..128 => run::<O, i128, i128, i128>(left, right),
        128..=MAX_BITS => run::<O, i256, i256, i256>(left, right),
        _ => return None,
    })
}

/// Reads the sides as `A` and `B`, and widens them to `R` inside the loop.
fn run<O, A, B, R>(left: &Values, right: &Values) -> Values
where
    O: Operation,
    A: Exact,
    B: Exact,
    R: Integer + From<A> + From<B>,
{
    let apply = |left: A, right: B| O::apply(R::from(left), R::from(right));
    zip_with(&left.exact::<A>(), &right.exact::<B>(), apply).into()
}

/// The least `n` such that every value is at least `-2^n` and less than `2^n`.
pub fn magnitude_bits(values: &Values) -> u32 {
    let used = match values {
        Values::I8(items) => used_bits(items).widen(),
        Values::I32(items) => used_bits(items).widen(),
        Values::I64(items) => used_bits(items).widen(),
        Values::I128(items) => used_bits(items).widen(),
        _ => used_bits(&values.exact::<i256>()),
    };
    match used.to_parts() {
        (low, 0) => u128::BITS - low.leading_zeros(),
        (_, high) => 2 * u128::BITS - high.leading_zeros(),
    }
}

/// The union of the bits in which the items differ from their signs.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn used_bits<T>(items: &[T]) -> T
where
    T: Exact + BitOr<Output = T> + BitXor<Output = T> + Shr<u8, Output = T>,
{
    let sign = (size_of::<T>() * 8 - 1) as u8;
    let mut used = T::default();
    for &item in items {
        used = used | (item ^ (item >> sign));
    }
    used
}
