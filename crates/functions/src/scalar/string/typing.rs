//! What the type rules of string functions share.

use porpoise_types::text::Charset;
use porpoise_types::{
    Code, Coercibility, Collation, DataType, Error, Result, TextKind, TextType, Value,
};

use crate::declare::Binding;
use crate::{Context, evaluate_constant};

/// The most bytes that a VARCHAR holds. A result that may be longer is a TEXT or a BLOB.
const MAX_VARYING_BYTES: u32 = 65_535;

/// A collation, and how firmly a string holds it.
pub type Derivation = (Collation, Coercibility);

pub fn derivation(ty: &DataType) -> Derivation {
    match ty {
        DataType::Text(text) => (text.collation, text.coercibility),
        _ => (Collation::Binary, Coercibility::Ignorable),
    }
}

/// The most bytes that a value's text takes.
pub fn byte_length(ty: &DataType) -> u32 {
    match derivation(ty) {
        (_, Coercibility::Numeric) => ty.text_length(),
        (collation, _) => ty
            .text_length()
            .saturating_mul(collation.charset().max_char_len()),
    }
}

/// The type of a result of at most `characters`.
pub fn string_type(characters: u32, (collation, coercibility): Derivation) -> TextType {
    let (kind, length) = match characters.saturating_mul(collation.charset().max_char_len()) {
        ..=MAX_VARYING_BYTES => (TextKind::Varying, characters),
        bytes => (TextKind::Large, bytes),
    };
    TextType {
        kind,
        length,
        collation,
        coercibility,
    }
}

/// The value of an argument that reads no column. Its warnings and errors are left for the
/// statement to raise when it runs.
pub fn constant(call: &Binding<'_>, index: usize) -> Option<Value> {
    let arg = call.args.get(index).filter(|arg| arg.is_constant())?;
    evaluate_constant(arg, &Context::new(call.settings.clone())).ok()
}

/// Lets the first `count` arguments be read as strings of `collation`, which binary strings
/// can be only if they are well formed.
pub fn convert_args(call: &mut Binding<'_>, count: usize, collation: Collation) -> Result<()> {
    let charset = collation.charset();
    for index in 0..count {
        let DataType::Text(ty) = *call.arg_type(index) else {
            continue;
        };
        if charset == Charset::Binary || ty.collation.charset() == charset {
            continue;
        }
        match constant(call, index).as_ref().and_then(Value::as_bytes) {
            Some(bytes) if !charset.is_valid(bytes) => return Err(cannot_convert(bytes, charset)),
            _ => call.cast_arg(index, &DataType::Text(TextType { collation, ..ty }))?,
        }
    }
    Ok(())
}

fn cannot_convert(bytes: &[u8], charset: Charset) -> Error {
    const SHOWN: usize = 6;
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    };
    let shown: String = bytes.iter().take(SHOWN).map(escape).collect();
    let more = if bytes.len() > SHOWN { "..." } else { "" };
    let message = format!(
        "Cannot convert string '{shown}{more}' from binary to {}",
        charset.name()
    );
    Error::new(Code::CANNOT_CONVERT_STRING, message)
}
