//! Codes for how English names sound.

use porpoise_types::text::Charset;
use porpoise_types::{DataType, Result};

use super::typing::{derivation, text_result};
use crate::declare::{Binding, Call, Function, Kernel, Nulls, Param, PushDown, Written};

/// The digit of each letter from A to Z.
const CODES: &[u8; 26] = b"01230120022455012623010202";
const SILENT: u8 = b'0';
const LEAST_DIGITS: usize = 3;

pub const SOUNDEX: Function = Function::new("soundex", &[Param::Text], result_type, kernel)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The first letter of a string and three or more digits for the sounds after it.",
        &[
            ("soundex('Robert')", "R163"),
            ("soundex('Ashcraft')", "A2613"),
            ("'Smith' SOUNDS LIKE 'Smyth'", "1"),
        ],
    );

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let ty = call.arg_type(0);
    let characters = ty.text_length().max(1 + LEAST_DIGITS as u32);
    Ok(text_result(characters, derivation(ty)))
}

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let charset = call.arg_type(0).charset();
    Kernel::fallible(move |batch| {
        let texts = batch.texts(0);
        batch.strings(0, |row, out| {
            soundex(texts.get(row), charset, out);
            Ok(Written::Text)
        })
    })
}

fn soundex(text: &[u8], charset: Charset, out: &mut Vec<u8>) {
    let mut characters = charset.characters(text);
    let Some((first, bytes)) = characters.find(|&(point, _)| is_letter(point, charset)) else {
        return;
    };
    out.extend(bytes.iter().map(u8::to_ascii_uppercase));
    let (least, mut latest) = (out.len() + LEAST_DIGITS, code(first));
    // Unlike in the usual algorithm, equal codes merge across a vowel too.
    for digit in characters.map(|(point, _)| code(point)) {
        if digit != SILENT && digit != latest {
            out.push(digit);
            latest = digit;
        }
    }
    out.resize(out.len().max(least), SILENT);
}

/// In Unicode MySQL takes everything from `À` on for a letter.
fn is_letter(point: u32, charset: Charset) -> bool {
    match (char::from_u32(point), charset) {
        (Some('A'..='Z' | 'a'..='z'), _) => true,
        (Some(letter @ 'À'..='ƒ'), Charset::Latin1) => letter.is_alphabetic(),
        (Some('À'..), Charset::Utf8mb4 | Charset::Utf8mb3) => true,
        _ => false,
    }
}

fn code(point: u32) -> u8 {
    match u8::try_from(point).map(|byte| byte.to_ascii_uppercase()) {
        Ok(letter @ b'A'..=b'Z') => CODES[usize::from(letter - b'A')],
        _ => SILENT,
    }
}
