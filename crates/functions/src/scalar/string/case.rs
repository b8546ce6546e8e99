//! Changing letter case.

use porpoise_types::text::Case;
use porpoise_types::{DataType, Result};

use super::typing::{derivation, string_type};
use crate::declare::{Binding, Call, Function, Kernel, Nulls, Param};

pub const UPPER: Function = Function::new("upper", &[Param::Text], result_type, |call| {
    kernel(call, Case::Upper)
})
.aliases(&["ucase"])
.nulls(Nulls::Added)
.doc(
    "A string in upper case. A binary string stays as it is.",
    &[("upper('Straße né')", "STRAßE NÉ"), ("upper(x'61')", "a")],
);

pub const LOWER: Function = Function::new("lower", &[Param::Text], result_type, |call| {
    kernel(call, Case::Lower)
})
.aliases(&["lcase"])
.nulls(Nulls::Added)
.doc(
    "A string in lower case. A binary string stays as it is.",
    &[("lower('ÉTÉ')", "été")],
);

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let ty = call.arg_type(0);
    Ok(DataType::Text(string_type(
        ty.text_length(),
        derivation(ty),
    )))
}

fn kernel(call: &Call<'_>, case: Case) -> Result<Kernel> {
    let collation = call.arg_type(0).collation();
    Kernel::fallible(move |batch| {
        let texts = batch.values(0).strings();
        let mut results = batch.reserve_strings(texts.text_bytes())?;
        for text in texts.iter() {
            results.write(|out| case.append(text, collation, out))?;
        }
        Ok(results.finish().into())
    })
}
