//! Random numbers and bytes.

use porpoise_types::{Code, Coercibility, Collation, DataType, Error, Result, Settings};
use porpoise_vector::Flat;

use crate::Expr;
use crate::declare::{Batch, Call, Function, Kernel, Nulls, Param, Stability, Written};
use crate::scalar::string::typing::string_type;

const MOST_RANDOM_BYTES: u32 = 1024;

pub const RAND: Function = Function::rewrite("rand", &[Param::Int], choose_generator)
    .optional(1)
    .doc(
        "A random number from 0 up to 1. A constant seed starts MySQL's sequence for it, on one \
         thread; any other seed gives the first number of its sequence.",
        &[
            ("rand() between 0 and 1", "1"),
            ("rand() = rand()", "0"),
            ("rand(3)", "0.9057697559760601"),
        ],
    );

pub const RAND_UNSEEDED: Function = Function::new(
    "rand_unseeded",
    &[],
    |_| Ok(DataType::DOUBLE),
    |_| Kernel::fallible(|batch| batch.numbers(|_| Ok(Some(fastrand::f64())))),
)
.stability(Stability::Volatile)
.internal()
.doc("`RAND()`.", &[]);

pub const RAND_SEQUENCE: Function = Function::new(
    "rand_sequence",
    &[Param::Int],
    |_| Ok(DataType::DOUBLE),
    sequence,
)
.nulls(Nulls::Absorbed)
.stability(Stability::Sequential)
.internal()
.doc("`RAND` of a constant.", &[]);

pub const RAND_OF: Function = Function::new(
    "rand_of",
    &[Param::Int],
    |_| Ok(DataType::DOUBLE),
    |_| {
        Kernel::fallible(|batch| {
            let seeds = batch.values(0).exact::<i64>();
            batch.numbers(|row| Ok(Some(Generator::new(&batch.args[0], &seeds, row).next())))
        })
    },
)
.nulls(Nulls::Absorbed)
.internal()
.doc("`RAND` of a column.", &[]);

pub const RANDOM_BYTES: Function = Function::new(
    "random_bytes",
    &[Param::Int],
    |_| {
        let binary = (Collation::Binary, Coercibility::Literal);
        Ok(DataType::Text(string_type(MOST_RANDOM_BYTES, binary)))
    },
    |_| Kernel::fallible(random_bytes),
)
.nulls(Nulls::Added)
.stability(Stability::Volatile)
.doc(
    "From 1 to 1,024 random bytes, fit for secrets.",
    &[("length(random_bytes(16))", "16")],
);

fn choose_generator(args: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let name = match args.first() {
        None => "rand_unseeded",
        Some(seed) if seed.is_constant() => "rand_sequence",
        Some(_) => "rand_of",
    };
    Expr::call(name, args, settings)
}

fn sequence(call: &mut Call<'_>) -> Result<Kernel> {
    let occurrence = call.expr.occurrence;
    Kernel::fallible(move |batch| {
        let mut effects = batch.context.effects.lock();
        let start = || Generator::new(&batch.args[0], &batch.values(0).exact::<i64>(), 0);
        let generator = effects.generators.entry(occurrence).or_insert_with(start);
        batch.numbers(|_| Ok(Some(generator.next())))
    })
}

fn random_bytes(batch: &Batch<'_>) -> Result<Flat> {
    let counts = batch.counts(0);
    batch.strings(0, |row, out| {
        if !(1..=MOST_RANDOM_BYTES.into()).contains(&counts[row]) {
            let message = "length value is out of range in 'random_bytes'";
            return Err(Error::new(Code::new(1690, "22003"), message));
        }
        let end = out.len() + counts[row] as usize;
        out.resize(end, 0);
        getrandom::fill(out.row()).map_err(Error::internal)?;
        Ok(Written::Text)
    })
}

/// The two congruences that give MySQL's numbers for a seed.
#[derive(Debug)]
pub struct Generator(u64, u64);

impl Generator {
    const MODULUS: u64 = (1 << 30) - 1;

    /// Only the low 32 bits of a seed count, and NULL is 0.
    fn new(column: &Flat, seeds: &[i64], row: usize) -> Generator {
        let seed = if column.is_null(row) {
            0
        } else {
            seeds[row] as u32
        };
        let first = seed.wrapping_mul(0x1_0001).wrapping_add(55_555_555);
        let second = seed.wrapping_mul(0x1000_0001);
        Generator(
            u64::from(first) % Self::MODULUS,
            u64::from(second) % Self::MODULUS,
        )
    }

    fn next(&mut self) -> f64 {
        self.0 = (self.0 * 3 + self.1) % Self::MODULUS;
        self.1 = (self.0 + self.1 + 33) % Self::MODULUS;
        self.0 as f64 / Self::MODULUS as f64
    }
}
