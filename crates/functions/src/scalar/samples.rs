//! For tests: a table with a column of each type, and expressions over it in prefix notation.

use std::sync::Arc;

use porpoise_types::{
    Coercibility, Collation, DataType, DecimalType, IntSize, IntType, Members, RealType, Result,
    Settings, TextKind, TextType, Value, convert, decimal, display,
};
use porpoise_vector::{Chunk, Column, Flat};

use crate::{ColumnId, Context, Evaluator, Expr};

/// Each column's name, type and value.
fn columns() -> Vec<(&'static str, DataType, &'static str)> {
    let int = |size, unsigned| DataType::Int(IntType::new(size, unsigned));
    let float = |digits| {
        DataType::Float(RealType {
            digits,
            unsigned: false,
        })
    };
    let members = Members {
        names: ["b", "a", "10"].map(Vec::from).into(),
        collation: Collation::DEFAULT,
    };
    let unsigned = DecimalType {
        unsigned: true,
        ..DecimalType::new(10, 3)
    };
    vec![
        ("tiny", int(IntSize::Tiny, false), "-128"),
        ("int", DataType::INT, "5"),
        ("uint", int(IntSize::Int, true), "6"),
        ("big", DataType::BIGINT, "9007199254740993"),
        ("least", DataType::BIGINT, "-9223372036854775808"),
        ("ubig", DataType::UNSIGNED_BIGINT, "18446744073709551615"),
        ("dec", DataType::decimal(15, 2), "1.25"),
        ("udec", DataType::Decimal(unsigned), "2.5"),
        ("wide", DataType::decimal(65, 30), "-12345678901234567890.5"),
        ("float", float(None), "0.1"),
        ("fixed", float(Some((7, 3))), "1.234"),
        ("double", DataType::DOUBLE, "0.1"),
        ("bit", DataType::Bit(8), "A"),
        ("year", DataType::Year, "2001"),
        ("date", DataType::Date, "2001-02-03"),
        ("datetime", DataType::DateTime(3), "2001-02-03 04:05:06.5"),
        ("timestamp", DataType::Timestamp(0), "2001-02-03 04:05:06"),
        ("time", DataType::Time(1), "04:05:06"),
        ("text", DataType::varchar(10, Collation::DEFAULT), "10"),
        ("name", DataType::varchar(10, Collation::DEFAULT), "ab"),
        ("bytes", DataType::varchar(5, Collation::Binary), "AB"),
        ("enum", DataType::Enum(Arc::new(members)), "a"),
        ("json", DataType::Json, "1"),
    ]
}

fn text_literal(text: &str) -> Expr {
    let ty = TextType {
        kind: TextKind::Varying,
        length: text.len() as u32,
        collation: Collation::DEFAULT,
        coercibility: Coercibility::Literal,
    };
    Expr::literal(Value::bytes(text), DataType::Text(ty))
}

fn number_literal(text: &str) -> Expr {
    if text.contains('e') {
        return Expr::literal(Value::Real(text.parse().unwrap()), DataType::DOUBLE);
    }
    if let Ok(value) = text.parse::<i64>() {
        let digits = text.trim_start_matches('-').len() as u8;
        let ty = IntType {
            digits,
            ..IntType::new(IntSize::Big, false)
        };
        return Expr::literal(Value::int(value), DataType::Int(ty));
    }
    let (value, ty) = decimal::parse_literal(text).unwrap();
    Expr::literal(Value::Exact(value), DataType::Decimal(ty))
}

fn parse<'a>(first: &str, rest: &mut impl Iterator<Item = &'a str>) -> Result<Expr> {
    if let Some(name) = first.strip_prefix('(') {
        let mut args = Vec::new();
        while let Some(word) = rest.next().filter(|&word| word != ")") {
            args.push(parse(word, rest)?);
        }
        return Expr::call(name, args, &Settings::default());
    }
    let column = (0..).zip(columns()).find(|(_, column)| column.0 == first);
    Ok(match column {
        Some((id, (_, ty, _))) => Expr::column(ColumnId(id), ty, true),
        None if first == "null" => Expr::null(DataType::Null),
        None if first.starts_with('\'') => {
            text_literal(&first.trim_matches('\'').replace('_', " "))
        }
        None => number_literal(first),
    })
}

/// Binds an expression such as `(+ dec (* 2 '3'))`. In a string, `_` stands for a space.
pub fn bind(text: &str) -> Result<Expr> {
    let text = text.replace(')', " )");
    let mut words = text.split_whitespace();
    parse(words.next().unwrap(), &mut words)
}

/// Evaluates over rows of the table, with a row of NULLs between two of values.
fn evaluate(text: &str) -> Result<String> {
    let (expr, context) = (bind(text)?, Arc::new(Context::default()));
    let settings = &context.settings;
    let column = |(_, ty, text): (_, DataType, _)| {
        let from = text_literal(text).ty;
        let value =
            convert::cast(Value::bytes(text).as_ref(), &from, &ty, settings, &mut drop).unwrap();
        Column::from(Flat::from_values(
            ty.lane(),
            [&value, &Value::Null, &value].map(Value::as_ref),
        ))
    };
    let chunk = Chunk::new(columns().into_iter().map(column).collect(), 3);
    let layout: Vec<ColumnId> = (0..).map(ColumnId).take(chunk.columns().len()).collect();
    let results = Evaluator::new(&expr, &layout, &context)?.evaluate(&chunk)?;
    assert_eq!(results.get(0), results.get(2), "{text}");
    let value = match results.get(0).to_value() {
        Value::Null => "NULL".to_owned(),
        value => display::to_string(value.as_ref(), &expr.ty, settings),
    };
    Ok(match context.warnings().0.first() {
        Some(warning) => format!("{value} warning {}", warning.code().number),
        None => value,
    })
}

/// An expression's value with its first warning, or its error.
pub fn outcome(text: &str) -> String {
    evaluate(text).unwrap_or_else(|error| format!("error {}", error.code().number))
}

pub fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(outcome(text), *expected, "{text}");
    }
}

pub fn check_types(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(bind(text).unwrap().ty.to_string(), *expected, "{text}");
    }
}
