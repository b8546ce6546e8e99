//! Conversions of strings, with the answers and error numbers that MySQL gave.

use std::sync::Arc;

use super::*;
use crate::{Collation, IntSize, IntType, Members};

const TINYINT: DataType = DataType::Int(IntType::new(IntSize::Tiny, false));
const TEXT: DataType = DataType::varchar(100, Collation::DEFAULT);

/// The value's text or the error's number, then the number of each warning.
fn outcome(to: &DataType, run: impl FnOnce(&mut dyn FnMut(Error)) -> Result<Value>) -> String {
    let mut warnings = String::new();
    let shown = match run(&mut |warning| warnings += &format!(" [{}]", warning.code().number)) {
        Ok(Value::Null) => "NULL".into(),
        Ok(value) => display::to_string(value.as_ref(), to, &Settings::default()),
        Err(error) => format!("error {}", error.code().number),
    };
    shown + &warnings
}

#[test]
fn casts_warn_and_carry_on() {
    for (text, to, expected) in [
        ("1.9", DataType::BIGINT, "1 [1292]"),
        (
            "-1",
            DataType::UNSIGNED_BIGINT,
            "18446744073709551615 [1105]",
        ),
        ("99999999999999999999", DataType::BIGINT, "-1 [1292]"),
        ("1000", DataType::decimal(3, 1), "99.9 [1264]"),
        ("1x", DataType::decimal(5, 2), "1.00 [1292]"),
        ("", DataType::DOUBLE, "0"),
        ("1e999", DataType::DOUBLE, "1.7976931348623157e308 [1292]"),
        ("0", DataType::Year, "2000"),
        ("2024-01-02x", DataType::Date, "2024-01-02 [1292]"),
        ("2024-00-00", DataType::Date, "NULL [1292]"),
        (
            "9999-12-31 23:59:59.7",
            DataType::DateTime(0),
            "NULL [1441]",
        ),
        ("900:00:00", DataType::Time(0), "838:59:59 [1292]"),
        ("été", DataType::varchar(2, Collation::DEFAULT), "ét [1292]"),
        ("[1,", DataType::Json, "error 3141"),
    ] {
        let (value, settings) = (ValueRef::Bytes(text.as_bytes()), Settings::default());
        let actual = outcome(&to, |warn| cast(value, &TEXT, &to, &settings, warn));
        assert_eq!(actual, expected, "{text} as {to}");
    }
}

#[test]
fn columns_refuse_in_strict_mode_and_otherwise_make_do() {
    let members = Arc::new(Members {
        names: vec!["a".into(), "b".into()],
        collation: Collation::DEFAULT,
    });
    let short = DataType::varchar(3, Collation::DEFAULT);
    for (text, ty, strict, lax) in [
        ("2.5", TINYINT, "3", "3"),
        ("300x", TINYINT, "error 1264", "127 [1264]"),
        ("12abc", TINYINT, "error 1265", "12 [1265]"),
        ("", TINYINT, "error 1366", "0 [1366]"),
        ("1.25", DataType::decimal(4, 1), "1.3 [1265]", "1.3 [1265]"),
        ("1,5", DataType::decimal(4, 1), "error 1366", "1.0 [1265]"),
        ("0000", DataType::Year, "0000", "0000"),
        (
            "2023-02-29",
            DataType::Date,
            "error 1292",
            "0000-00-00 [1264]",
        ),
        (
            "2020-01-01 23:59:59.7",
            DataType::Date,
            "2020-01-02",
            "2020-01-02",
        ),
        (
            "1960-01-01",
            DataType::Timestamp(0),
            "error 1292",
            "0000-00-00 00:00:00 [1264]",
        ),
        (
            "839:00:00",
            DataType::Time(0),
            "error 1292",
            "838:59:59 [1264]",
        ),
        ("abcd", short.clone(), "error 1406", "abc [1265]"),
        ("ab   ", short, "ab  [1265]", "ab  [1265]"),
        ("2", DataType::Enum(members.clone()), "b", "b"),
        ("B,z,a", DataType::Set(members), "error 1265", "a,b [1265]"),
    ] {
        let field = Field {
            name: "c".into(),
            ty,
            nullable: true,
        };
        for (is_strict, expected) in [(true, strict), (false, lax)] {
            let (value, mut settings) = (ValueRef::Bytes(text.as_bytes()), Settings::default());
            settings.sql_mode.strict = is_strict;
            let actual = outcome(&field.ty, |warn| {
                assign(value, &TEXT, &field, 1, &settings, warn)
            });
            assert_eq!(actual, expected, "{text} into {}", field.ty);
        }
    }
}
