//! Changing letter case.

use arrow_buffer::Buffer;
use porpoise_types::text::Case;
use porpoise_types::{Collation, Result};
use porpoise_vector::{Extent, Strings};

use super::typing::like_first;
use crate::declare::{Batch, Call, Function, Kernel, Nulls, Param, PushDown};

pub const UPPER: Function = Function::new("upper", &[Param::Text], like_first, |call| {
    kernel(call, Case::Upper)
})
.aliases(&["ucase"])
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "A string in upper case. A binary string stays as it is.",
    &[("upper('Straße né')", "STRAßE NÉ"), ("upper(x'61')", "a")],
);

pub const LOWER: Function = Function::new("lower", &[Param::Text], like_first, |call| {
    kernel(call, Case::Lower)
})
.aliases(&["lcase"])
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "A string in lower case. A binary string stays as it is.",
    &[("lower('ÉTÉ')", "été")],
);

fn kernel(call: &Call<'_>, case: Case) -> Result<Kernel> {
    let collation = call.arg_type(0).collation();
    if collation == Collation::Binary {
        return Kernel::total(|batch| batch.args[0].clone());
    }
    Kernel::fallible(move |batch| {
        if let Some(results) = change_at_once(batch, case)? {
            return Ok(results.into());
        }
        let texts = batch.texts(0);
        let mut results = batch.reserve_strings(texts.text_bytes())?;
        for text in texts.iter() {
            results.write(|out| case.append(text, collation, out))?;
        }
        Ok(results.finish().into())
    })
}

/// Changes the stretch of the buffer that holds all the strings, gaps and all, if it is ASCII.
fn change_at_once(batch: &Batch<'_>, case: Case) -> Result<Option<Strings>> {
    let texts = batch.texts(0);
    let Some(span) = texts.dense_span().filter(|_| batch.context.fast_paths) else {
        return Ok(None);
    };
    batch.memory.reserve(span.len())?;
    let (changed, is_ascii) = change_ascii(&texts.data()[span.clone()], case);
    if !is_ascii {
        batch.memory.release(span.len());
        return Ok(None);
    }
    let shift = Extent::pack(span.start, 0);
    let extents: Vec<u64> = texts.extents().iter().map(|at| at - shift).collect();
    Ok(Some(Strings::new(extents, Buffer::from_vec(changed))))
}

/// The bytes with their ASCII letters in `case`, and whether they are all ASCII.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn change_ascii(bytes: &[u8], case: Case) -> (Vec<u8>, bool) {
    let (mut changed, mut seen) = (vec![0; bytes.len()], 0_u8);
    for (result, &byte) in changed.iter_mut().zip(bytes) {
        *result = case.of_ascii(byte);
        seen |= byte;
    }
    (changed, seen.is_ascii())
}
