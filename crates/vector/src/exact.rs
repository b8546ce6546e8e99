//! The integer widths in which exact values are held.

use std::fmt::Debug;

use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use porpoise_types::i256;

use crate::Values;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    I8,
    I32,
    I64,
    I128,
    I256,
}

impl Width {
    /// The narrowest width that holds `value`.
    pub fn of(value: i256) -> Width {
        match value.to_i128() {
            Some(value) if i8::try_from(value).is_ok() => Width::I8,
            Some(value) if i32::try_from(value).is_ok() => Width::I32,
            Some(value) if i64::try_from(value).is_ok() => Width::I64,
            Some(_) => Width::I128,
            None => Width::I256,
        }
    }
}

/// Runs `$body` with `$T` standing for the integer type of a [`Width`].
#[macro_export]
macro_rules! with_width {
    ($width:expr, $T:ident => $body:expr) => {
        match $width {
            $crate::Width::I8 => {
                type $T = i8;
                $body
            }
            $crate::Width::I32 => {
                type $T = i32;
                $body
            }
            $crate::Width::I64 => {
                type $T = i64;
                $body
            }
            $crate::Width::I128 => {
                type $T = i128;
                $body
            }
            $crate::Width::I256 => {
                type $T = porpoise_types::i256;
                $body
            }
        }
    };
}

/// An integer type that a column can hold. Conversions to a narrower type keep the low bits.
pub trait Exact: ArrowNativeType + Ord + Debug {
    const WIDTH: Width;

    fn from_i64(value: i64) -> Self;
    fn from_i128(value: i128) -> Self;
    fn from_i256(value: i256) -> Self;
    fn widen(self) -> i256;
    fn wrap(buffer: ScalarBuffer<Self>) -> Values;
    /// The buffer of `values`, if they have this width.
    fn peek(values: &Values) -> Option<&ScalarBuffer<Self>>;
}

macro_rules! exact {
    ($T:ty, $variant:ident, $from_i128:expr, $from_i256:expr, $widen:expr) => {
        impl Exact for $T {
            const WIDTH: Width = Width::$variant;

            #[inline]
            fn from_i64(value: i64) -> Self {
                Self::from_i128(value.into())
            }

            #[inline]
            fn from_i128(value: i128) -> Self {
                $from_i128(value)
            }

            #[inline]
            fn from_i256(value: i256) -> Self {
                $from_i256(value)
            }

            #[inline]
            fn widen(self) -> i256 {
                $widen(self)
            }

            fn wrap(buffer: ScalarBuffer<Self>) -> Values {
                Values::$variant(buffer)
            }

            fn peek(values: &Values) -> Option<&ScalarBuffer<Self>> {
                match values {
                    Values::$variant(buffer) => Some(buffer),
                    _ => None,
                }
            }
        }
    };
    ($T:ty, $variant:ident) => {
        exact!(
            $T,
            $variant,
            |v| v as $T,
            |v: i256| v.as_i128() as $T,
            |v| i256::from_i128(v as i128)
        );
    };
}

exact!(i8, I8);
exact!(i32, I32);
exact!(i64, I64);
exact!(i128, I128);
exact!(i256, I256, i256::from_i128, |v| v, |v| v);
