//! The lengths of strings.

use porpoise_types::{DataType, IntSize, IntType};

use crate::declare::{Function, Param, map_text};

const LENGTH_TYPE: DataType = DataType::Int(IntType {
    digits: 9,
    ..IntType::new(IntSize::Big, false)
});

pub const LENGTH: Function = Function::new(
    "length",
    &[Param::Bytes],
    |_| Ok(LENGTH_TYPE),
    |_| map_text(|text| text.len() as i32),
)
.aliases(&["octet_length"])
.doc(
    "The length of a string in bytes.",
    &[("length('né')", "3"), ("length(-1.50)", "5")],
);

pub const CHAR_LENGTH: Function = Function::new(
    "char_length",
    &[Param::Text],
    |_| Ok(LENGTH_TYPE),
    |call| {
        let charset = call.arg_type(0).collation().charset();
        map_text(move |text| charset.char_count(text) as i32)
    },
)
.aliases(&["character_length"])
.doc(
    "The length of a string in characters.",
    &[("char_length('né')", "2"), ("char_length(x'C3A9')", "2")],
);
