//! Identifiers that no two calls share.

use std::io::Write;
use std::ops::Range;
use std::sync::LazyLock;

use parking_lot::Mutex;
use porpoise_types::{Coercibility, Collation, DataType, Error, Result, temporal};
use porpoise_vector::{Flat, Values};

use crate::declare::{Batch, Function, Kernel, Nulls, Stability, Written};
use crate::scalar::string::typing::string_type;

const UUID_LENGTH: u32 = 36;
/// RFC 9562 counts tenths of microseconds from October 1582. This many had passed by 1970.
const TICKS_AT_EPOCH: u64 = 0x01B2_1DD2_1381_4000;

pub const UUID: Function = Function::new(
    "uuid",
    &[],
    |_| {
        let system = (Collation::SYSTEM, Coercibility::Literal);
        Ok(DataType::Text(string_type(UUID_LENGTH, system)))
    },
    |_| Kernel::fallible(uuids),
)
.nulls(Nulls::Added)
.stability(Stability::Volatile)
.doc(
    "A new UUID of version 1, with a random node in place of a network address.",
    &[
        ("uuid() like '________-____-1___-____-____________'", "1"),
        ("uuid() = uuid()", "0"),
    ],
);

pub const UUID_SHORT: Function = Function::new(
    "uuid_short",
    &[],
    |_| Ok(DataType::UNSIGNED_BIGINT),
    |_| Kernel::fallible(|batch| Ok(short_uuids(batch.rows).into())),
)
.stability(Stability::Volatile)
.doc(
    "A new number: the server's id, the second, and a counter, in 64 bits.",
    &[("uuid_short() < uuid_short()", "1")],
);

/// Hands out numbers that only rise, and keep up with a clock.
struct Counter(Mutex<u64>);

impl Counter {
    fn take(&self, count: usize, least: u64) -> Range<u64> {
        let mut next = self.0.lock();
        let start = least.max(*next);
        *next = start + count as u64;
        start..*next
    }
}

fn uuids(batch: &Batch<'_>) -> Result<Flat> {
    static TICKS: Counter = Counter(Mutex::new(0));
    // The variant's two bits, a clock sequence, and a node with the bit that marks it as random.
    static TAIL: LazyLock<u64> = LazyLock::new(|| fastrand::u64(..) >> 2 | 1 << 63 | 1 << 40);

    let now = TICKS_AT_EPOCH + 10 * temporal::now().max(0) as u64;
    let first = TICKS.take(batch.rows, now).start;
    let (sequence, node) = (*TAIL >> 48, *TAIL << 16 >> 16);
    batch.strings(batch.rows * UUID_LENGTH as usize, |row, out| {
        let tick = first + row as u64;
        let (low, middle, high) = (tick as u32, (tick >> 32) as u16, tick >> 48 & 0xFFF);
        write!(
            out,
            "{low:08x}-{middle:04x}-1{high:03x}-{sequence:04x}-{node:012x}"
        )
        .map_err(Error::internal)?;
        Ok(Written::Text)
    })
}

fn short_uuids(rows: usize) -> Values {
    const SERVER_ID: u64 = 1;
    static NUMBERS: Counter = Counter(Mutex::new(0));

    let seconds = temporal::now().max(0) as u64 / 1_000_000;
    let numbers = NUMBERS.take(rows, (SERVER_ID << 56) + (seconds << 24));
    numbers.map(u64::cast_signed).collect::<Vec<_>>().into()
}
