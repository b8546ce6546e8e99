//! Repeating a string.

use porpoise_types::{DataType, Result, TextType};
use porpoise_vector::{Flat, NullBuffer};

use super::concat::{MAX_DECLARED_BYTES, MAX_RESULT_BYTES, too_long};
use super::typing::{constant, derivation, string_type};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param};

pub const REPEAT: Function =
    Function::new("repeat", &[Param::Text, Param::Int], result_type, |_| {
        Kernel::fallible(repeat)
    })
    .nulls(Nulls::Added)
    .doc(
        "A string so many times over.",
        &[
            ("repeat('né', 3)", "nénéné"),
            ("repeat('a', -1)", ""),
            ("repeat('', 18446744073709551615)", ""),
            ("repeat('ab', 18446744073709551615)", "NULL"),
        ],
    );

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let count = constant(call, 1).and_then(|count| u32::try_from(count.as_i128()?).ok());
    let once = call.arg_type(0);
    let characters = once.text_length().saturating_mul(count.unwrap_or(u32::MAX));
    let ty = string_type(characters, derivation(once));
    Ok(DataType::Text(TextType {
        length: ty.length.min(MAX_DECLARED_BYTES),
        ..ty
    }))
}

fn repeat(batch: &Batch<'_>) -> Result<Flat> {
    let (texts, counts) = (batch.values(0).strings(), batch.values(1).exact::<i128>());
    let length = |(text, &count): (&[u8], &i128)| {
        let length = text.len() as i128 * count.max(0);
        (length <= MAX_RESULT_BYTES as i128).then_some(length as usize)
    };
    let lengths: Vec<_> = texts.iter().zip(counts.iter()).map(length).collect();
    let mut results = batch.reserve_strings(lengths.iter().flatten().sum())?;
    for (text, length) in texts.iter().zip(&lengths) {
        if length.is_none() {
            batch.context.warn(too_long("repeat"));
        }
        let copies = length.unwrap_or(0) / text.len().max(1);
        results.write(|out| (0..copies).for_each(|_| out.extend_from_slice(text)));
    }
    let nulls: NullBuffer = lengths.iter().map(Option::is_some).collect();
    Ok(Flat::new(results.finish(), Some(nulls)))
}
