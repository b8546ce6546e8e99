//! Functions of strings.

mod base64;
mod case;
mod codes;
mod concat;
mod encoding;
mod format;
mod hex;
mod length;
mod like;
mod locale;
mod locate;
mod quote;
mod radix;
mod repeat;
mod replace;
mod reverse;
mod search;
mod sets;
mod soundex;
mod substring;
#[cfg(test)]
mod tests;
mod trim;
pub mod typing;
mod weights;

use crate::Function;

pub const FUNCTIONS: &[Function] = &[
    base64::FROM_BASE64,
    base64::TO_BASE64,
    case::LOWER,
    case::UPPER,
    codes::ASCII,
    codes::CHAR,
    codes::CHAR_USING,
    codes::ORD,
    concat::CONCAT,
    concat::CONCAT_WS,
    encoding::CHARSET,
    encoding::COERCIBILITY,
    encoding::COLLATION,
    encoding::REREAD,
    format::FORMAT,
    hex::HEX,
    hex::UNHEX,
    length::BIT_LENGTH,
    length::CHAR_LENGTH,
    length::LENGTH,
    like::LIKE,
    locate::INSTR,
    locate::LOCATE,
    quote::QUOTE,
    radix::BIN,
    radix::CONV,
    radix::OCT,
    repeat::LPAD,
    repeat::REPEAT,
    repeat::RPAD,
    repeat::SPACE,
    replace::INSERT,
    replace::REPLACE,
    reverse::REVERSE,
    sets::ELT,
    sets::EXPORT_SET,
    sets::FIND_IN_SET,
    sets::MAKE_SET,
    soundex::SOUNDEX,
    substring::LEFT,
    substring::RIGHT,
    substring::SUBSTRING,
    substring::SUBSTRING_INDEX,
    trim::LTRIM,
    trim::RTRIM,
    trim::TRIM,
    trim::TRIM_LEADING,
    trim::TRIM_TRAILING,
    weights::STRCMP,
    weights::WEIGHT_STRING,
];
