//! Describing a document.

use porpoise_types::json::{self, Invalid, Json, Kind, Matches, Opaque, Parser};
use porpoise_types::{DataType, Result};
use porpoise_vector::Flat;

use super::args::{self, Paths, is_binary, json_at, on_document, text_type};
use crate::declare::{
    Binding, Call, Function, Kernel, Nulls, Output, Param, PushDown, Written, map_text,
};

const ONE: &[Param] = &[Param::Any];

pub const FUNCTIONS: &[Function] = &[
    Function::new("json_valid", ONE, valid_rule, valid)
        .nulls(Nulls::Handled)
        .push_down(PushDown::Mysql)
        .doc(
            "Whether a value is a document or the text of one.",
            &[
                ("json_valid('[1]')", "1"),
                ("json_valid('[1,]')", "0"),
                ("json_valid(1)", "0"),
            ],
        ),
    Function::new(
        "json_type",
        ONE,
        |call| on_document(call, text_type(17)),
        |_| type_names(),
    )
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The kind of a value.",
        &[
            ("json_type('1.5')", "DOUBLE"),
            ("json_type(cast(1.5 as json))", "DECIMAL"),
        ],
    ),
    Function::new("json_depth", ONE, gives_number, |_| {
        map_text(|text| depth(Json(text)))
    })
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The number of levels in a document.",
        &[("json_depth('[1, [2], []]')", "3")],
    ),
    Function::new(
        "json_length",
        &[Param::Any, Param::Text],
        gives_number,
        length,
    )
    .optional(1)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The number of elements or members of a document, or at a path. A scalar counts as 1.",
        &[
            ("json_length('[1, [2, 3, 4]]')", "2"),
            ("json_length('[1, [2, 3, 4]]', '$[1]')", "3"),
        ],
    ),
    Function::new(
        "json_pretty",
        ONE,
        |call| on_document(call, text_type(u32::MAX)),
        |_| pretty(),
    )
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "A document's text with a line for each value, indented.",
        &[("json_quote(json_pretty('[1]'))", r#""[\n  1\n]""#)],
    ),
    Function::new("json_storage_size", ONE, gives_number, |_| {
        map_text(|text| 1 + stored_bytes(Json(text)) as i64)
    })
    .nulls(Nulls::Added)
    .doc(
        "The bytes that a document takes in MySQL's binary format.",
        &[(r#"json_storage_size('{"a": 1}')"#, "13")],
    ),
    Function::new("json_storage_free", ONE, gives_number, |_| {
        map_text(|_| 0_i64)
    })
    .nulls(Nulls::Added)
    .doc(
        "The bytes that updates in place have freed: none, since documents are written whole.",
        &[("json_storage_free('[1]')", "0")],
    ),
];

fn gives_number(call: &mut Binding<'_>) -> Result<DataType> {
    on_document(call, DataType::BIGINT)
}

fn valid_rule(call: &mut Binding<'_>) -> Result<DataType> {
    if *call.arg_type(0) == DataType::Null {
        args::document(call, 0)?;
    }
    Ok(DataType::BIGINT)
}

fn valid(call: &mut Call<'_>) -> Result<Kernel> {
    let ty = call.arg_type(0);
    let is_json = *ty == DataType::Json;
    if !is_json && !matches!(ty, DataType::Text(_)) {
        return Kernel::total(|batch| Flat::new(vec![0_i8; batch.rows], None));
    }
    if is_json || is_binary(ty) {
        return Kernel::total(move |batch| {
            let nulls = batch.args[0].nulls().cloned();
            Flat::new(vec![i8::from(is_json); batch.rows], nulls)
        });
    }
    Kernel::fallible(|batch| {
        let (mut parser, mut parsed) = (Parser::default(), Vec::new());
        batch.numbers(|row| {
            if batch.args[0].is_null(row) {
                return Ok(None);
            }
            parsed.clear();
            match parser.write(&mut parsed, batch.texts(0).get(row)) {
                Err(why @ Invalid::TooDeep) => Err(why.in_argument(1, batch.function)),
                outcome => Ok(Some(i8::from(outcome.is_ok()))),
            }
        })
    })
}

fn type_names() -> Result<Kernel> {
    Kernel::fallible(|batch| {
        batch.strings(0, |row, out| {
            out.extend_from_slice(type_name(json_at(batch, 0, row)).as_bytes());
            Ok(Written::Text)
        })
    })
}

fn type_name(json: Json<'_>) -> &'static str {
    match json.kind() {
        Kind::Null => "NULL",
        Kind::Boolean => "BOOLEAN",
        Kind::Integer => "INTEGER",
        Kind::Unsigned => "UNSIGNED INTEGER",
        Kind::Decimal => "DECIMAL",
        Kind::Double => "DOUBLE",
        Kind::String => "STRING",
        Kind::Date => "DATE",
        Kind::Time => "TIME",
        Kind::DateTime => "DATETIME",
        Kind::Timestamp => "TIMESTAMP",
        Kind::Opaque if Opaque::of(json).field_type == Opaque::BIT => "BIT",
        Kind::Opaque => "BLOB",
        Kind::Array => "ARRAY",
        Kind::Object => "OBJECT",
    }
}

fn depth(json: Json<'_>) -> i64 {
    1 + json.children().map(depth).max().unwrap_or(0)
}

fn length(call: &mut Call<'_>) -> Result<Kernel> {
    let length_of = |json: Json<'_>| match json.is_scalar() {
        true => 1,
        false => json.children().count() as i64,
    };
    if call.args().len() == 1 {
        return map_text(move |text| length_of(Json(text)));
    }
    let paths = Paths::new(call, 1..2, Ok);
    Kernel::fallible(move |batch| {
        let (mut paths, mut matches) = (paths.rows(batch), Matches::default());
        batch.numbers(|row| {
            let path = paths[0].get(row)?;
            Ok(match path.select(json_at(batch, 0, row), &mut matches) {
                [] => None,
                [only] if !path.is_plural() => Some(length_of(*only)),
                several => Some(several.len() as i64),
            })
        })
    })
}

fn pretty() -> Result<Kernel> {
    Kernel::fallible(|batch| {
        batch.strings(batch.texts(0).text_bytes(), |row, out| {
            Ok(match write_pretty(out, json_at(batch, 0, row), 0)? {
                true => Written::Text,
                false => Written::TooLong,
            })
        })
    })
}

/// Gives whether there was room.
fn write_pretty(out: &mut Output<'_>, json: Json<'_>, indent: usize) -> Result<bool> {
    let [opening @ (b'[' | b'{'), _, .., closing] = *json.0 else {
        json::write_unmarked(out, json.0);
        return Ok(true);
    };
    let elements = json.elements().map(|element| (None, element));
    let members = json.members().map(|(key, value)| (Some(key), value));
    let mut before = opening;
    for (key, value) in elements.chain(members) {
        out.push(std::mem::replace(&mut before, b','));
        start_line(out, indent + 2);
        if let Some(key) = key {
            for part in [&b"\""[..], key, b"\": "] {
                out.extend_from_slice(part);
            }
        }
        if !out.make_room(0)? || !write_pretty(out, value, indent + 2)? {
            return Ok(false);
        }
    }
    start_line(out, indent);
    out.push(closing);
    Ok(true)
}

fn start_line(out: &mut Vec<u8>, indent: usize) {
    out.push(b'\n');
    out.resize(out.len() + indent, b' ');
}

/// The size of a value in MySQL's binary format, without the byte for its type.
fn stored_bytes(json: Json<'_>) -> usize {
    // A length takes a byte for each seven bits.
    let counted = |bytes: usize| bytes + 1 + bytes.max(1).ilog2() as usize / 7;
    match json.kind() {
        Kind::Null | Kind::Boolean => 1,
        kind @ (Kind::Integer | Kind::Unsigned) => {
            let value = json.integer().unwrap_or(0);
            let fits = |bytes: &usize| match kind {
                Kind::Unsigned => value >> (8 * bytes) == 0,
                _ => matches!(value >> (8 * bytes - 1), -1 | 0),
            };
            [2, 4].into_iter().find(fits).unwrap_or(8)
        }
        Kind::Double => 8,
        Kind::String => counted(json.unquoted().len()),
        Kind::Decimal => 1 + counted(decimal_bytes(json.content())),
        Kind::Date | Kind::Time | Kind::DateTime | Kind::Timestamp => 1 + counted(8),
        Kind::Opaque => 1 + counted(Opaque::of(json).byte_count()),
        Kind::Array | Kind::Object => container_bytes(json),
    }
}

/// A byte each for the precision and the scale, and four for nine digits on either side.
fn decimal_bytes(text: &[u8]) -> usize {
    let sides = text
        .strip_prefix(b"-")
        .unwrap_or(text)
        .split(|&byte| byte == b'.');
    let packed = |digits: &[u8]| digits.len() / 9 * 4 + (digits.len() % 9).div_ceil(2);
    2 + sides.map(packed).sum::<usize>()
}

/// Offsets take two bytes if that is enough, and else four. A value that fits replaces its offset.
fn container_bytes(json: Json<'_>) -> usize {
    const WIDTHS: [usize; 2] = [2, 4];
    let mut sizes = WIDTHS.map(|width| 2 * width);
    let mut add = |bytes: &dyn Fn(usize) -> usize| {
        (sizes.iter_mut().zip(WIDTHS)).for_each(|(size, width)| *size += bytes(width));
    };
    for (key, _) in json.members() {
        add(&|width| width + 2 + json::unescape(key).len());
    }
    for value in json.children() {
        let bytes = stored_bytes(value);
        let may_inline = matches!(
            value.kind(),
            Kind::Null | Kind::Boolean | Kind::Integer | Kind::Unsigned
        );
        add(&|width| {
            1 + width
                + if may_inline && bytes <= width {
                    0
                } else {
                    bytes
                }
        });
    }
    let [small, large] = sizes;
    if small <= u16::MAX.into() {
        small
    } else {
        large
    }
}
