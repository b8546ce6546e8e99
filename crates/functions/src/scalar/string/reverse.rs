//! Reversing a string.

use porpoise_types::Result;
use porpoise_types::text::Charset;

use super::typing::like_first;
use crate::declare::{Call, Function, Kernel, Nulls, Param, PushDown};

pub const REVERSE: Function = Function::new("reverse", &[Param::Text], like_first, kernel)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The characters of a string, from the last to the first.",
        &[("reverse('bélouga')", "aguoléb")],
    );

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let charset = call.arg_type(0).charset();
    Kernel::fallible(move |batch| {
        let texts = batch.texts(0);
        let mut results = batch.reserve_strings(texts.text_bytes())?;
        for text in texts.iter() {
            results.write(|out| reverse(text, charset, out));
        }
        Ok(results.finish().into())
    })
}

fn reverse(text: &[u8], charset: Charset, out: &mut Vec<u8>) {
    out.extend(text.iter().rev());
    if charset == Charset::Binary || text.is_ascii() {
        return;
    }
    let mut end = out.len();
    for (_, bytes) in charset.characters(text) {
        out[end - bytes.len()..end].reverse();
        end -= bytes.len();
    }
}
