//! The loss of characters that an explicit conversion allows, and an implicit one does not.

use porpoise_types::Result;

use crate::declare::{Call, Function, Kernel, Param};

/// The target is the call's result type, which [`Expr::narrow`](crate::Expr::narrow) sets.
pub const NARROW: Function = Function::new(
    "narrow",
    &[Param::Text],
    |call| Ok(call.arg_type(0).clone()),
    kernel,
)
.internal()
.doc(
    "Text with `?` for each character that another character set lacks.",
    &[],
);

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let (from, to) = (call.arg_type(0).charset(), call.result_type().charset());
    Kernel::fallible(move |batch| {
        let texts = batch.values(0).strings();
        let mut results = batch.reserve_strings(texts.text_bytes())?;
        for text in texts.iter() {
            results.push(&to.narrow(text, from));
        }
        Ok(results.finish().into())
    })
}
