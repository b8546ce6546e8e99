//! Each of Parquet's types as one of MySQL's.

use parquet::data_type::{
    BoolType, ByteArrayType, FixedLenByteArrayType as FixedType, FloatType, Int32Type, Int64Type,
    Int96, Int96Type,
};
use porpoise_types::Code;

use super::*;

/// The type and the values of a required column.
fn read<T: Physical>(declaration: &str, values: &[T::T]) -> Result<String> {
    let fields = format!("required {declaration};");
    let file = write(&fields, defaults(), |group| group.required::<T>(values));
    let source = open(&[&file])?;
    Ok(format!(
        "{}: {}",
        source.fields()[0].ty,
        shown(&source, 0)?.join(", ")
    ))
}

#[track_caller]
fn check<T: Physical>(declaration: &str, values: &[T::T], expected: &str) {
    assert_eq!(
        read::<T>(declaration, values).unwrap().to_lowercase(),
        expected
    );
}

#[track_caller]
fn refuse<T: Physical>(declaration: &str, value: T::T, code: Code) {
    let error = read::<T>(declaration, &[value]).unwrap_err();
    assert_eq!(error.code(), code);
    assert!(error.message().contains("column 'c'"), "{error}");
}

#[test]
fn numbers() {
    check::<BoolType>("boolean c", &[true, false], "tinyint: 1, 0");
    check::<Int32Type>("int32 c (INT_8)", &[-128], "tinyint: -128");
    check::<Int32Type>(
        "int32 c (INTEGER(32,false))",
        &[-1, 1],
        "int unsigned: 4294967295, 1",
    );
    check::<Int32Type>("int32 c (DECIMAL(4,2))", &[-5], "decimal(4,2): -0.05");
    let wide = [[vec![1], vec![0; 20]].concat().into(), vec![0xFF].into()];
    let expected = "decimal(65,0): 1461501637330902918203684832716283019655932542976, -1";
    check::<ByteArrayType>("binary c (DECIMAL(76,0))", &wide, expected);
    check::<FloatType>(
        "float c",
        &[1.5, f32::INFINITY, f32::NAN],
        "float: 1.5, null, null",
    );
    let halves = [[0, 0xC1], [0, 0x7C], [0xFF, 0x7B]].map(|bits| bits.to_vec().into());
    check::<FixedType>(
        "fixed_len_byte_array(2) c (FLOAT16)",
        &halves,
        "float: -2.5, null, 65504",
    );
}

#[test]
fn temporals() {
    check::<Int32Type>(
        "int32 c (DATE)",
        &[-1, 19_782],
        "date: 1969-12-31, 2024-02-29",
    );
    check::<Int32Type>(
        "int32 c (TIME(MILLIS,true))",
        &[3_723_004],
        "time(3): 01:02:03.004",
    );
    check::<Int64Type>(
        "int64 c (TIME(NANOS,false))",
        &[1500],
        "time(6): 00:00:00.000002",
    );
    check::<Int64Type>(
        "int64 c (TIMESTAMP(MILLIS,false))",
        &[-1],
        "datetime(3): 1969-12-31 23:59:59.999",
    );
    check::<Int64Type>(
        "int64 c (TIMESTAMP(MICROS,true))",
        &[1_000_001],
        "timestamp(6): 1970-01-01 00:00:01.000001",
    );
    let stamp = Int96::from(vec![1000, 0, 2_440_589]);
    check::<Int96Type>(
        "int96 c",
        &[stamp],
        "datetime(6): 1970-01-02 00:00:00.000001",
    );
}

#[test]
fn strings() {
    check::<ByteArrayType>(
        "binary c (STRING)",
        &[vec![b'a', 0xFF].into()],
        "varchar(16383): a\u{FFFD}",
    );
    check::<ByteArrayType>("binary c", &["ab".into()], "varbinary(65535): ab");
    check::<ByteArrayType>(
        "binary c (JSON)",
        &[r#"{"bb":1,"c":[]}"#.into()],
        r#"json: {"c": [], "bb": 1}"#,
    );
    let id = (0..16).collect::<Vec<u8>>().into();
    let expected = "varchar(36): 00010203-0405-0607-0809-0a0b0c0d0e0f";
    check::<FixedType>("fixed_len_byte_array(16) c (UUID)", &[id], expected);
}

#[test]
fn values_that_mysql_cannot_hold_are_errors() {
    refuse::<Int32Type>("int32 c (DATE)", i32::MAX, Code::OUT_OF_RANGE);
    refuse::<Int32Type>("int32 c (INT_8)", 128, Code::OUT_OF_RANGE);
    refuse::<Int64Type>("int64 c (DECIMAL(3,0))", 1000, Code::OUT_OF_RANGE);
    refuse::<Int64Type>(
        "int64 c (TIMESTAMP(MILLIS,false))",
        i64::MAX,
        Code::OUT_OF_RANGE,
    );
    refuse::<ByteArrayType>("binary c (JSON)", "{".into(), Code::INVALID_JSON_TEXT);
    refuse::<FixedType>(
        "fixed_len_byte_array(12) c (INTERVAL)",
        vec![0; 12].into(),
        Code::NOT_SUPPORTED,
    );
}

pub const NESTED_FIELDS: &str = "
    optional group list (LIST) { repeated group list { optional int32 element; } }
    optional group record {
        optional int32 day (DATE);
        required group m (MAP) {
            repeated group key_value { required binary key (STRING); optional boolean value; }
        }
    }
    repeated int32 bare;";

pub fn fill_nested(group: &mut Group<'_>) {
    group.levels::<Int32Type>(&[1, 2], &[3, 2, 3, 1, 0], &[0, 1, 1, 0, 0]);
    group.levels::<Int32Type>(&[0], &[2, 0, 1], &[]);
    group.levels::<ByteArrayType>(&["bb".into(), "c".into()], &[2, 2, 0, 1], &[0, 1, 0, 0]);
    group.levels::<BoolType>(&[true], &[3, 2, 0, 1], &[0, 1, 0, 0]);
    group.levels::<Int32Type>(&[7, 8], &[0, 1, 1, 0], &[0, 0, 1, 0]);
}

#[test]
fn nested_columns_are_json() {
    let file = write(NESTED_FIELDS, paged(1), fill_nested);
    let source = open(&[&file]).unwrap();
    assert_eq!(shown(&source, 0).unwrap(), ["[1, null, 2]", "[]", "NULL"]);
    let first = r#"{"m": {"c": null, "bb": true}, "day": "1970-01-01"}"#;
    assert_eq!(
        shown(&source, 1).unwrap(),
        [first, "NULL", r#"{"m": {}, "day": null}"#]
    );
    let picked = source.open(0, &pool()).unwrap().read(2, 1..3, Some(&[0]));
    assert_eq!(values(&picked.unwrap()), [Value::bytes("[7, 8]")]);
}

#[test]
fn an_unreadable_column_does_not_stop_the_others() {
    let fields = "required group g { required binary a; } required int32 b;";
    let file = write(fields, defaults(), |group| {
        group.required::<ByteArrayType>(&["a".into()]);
        group.required::<Int32Type>(&[5]);
    });
    let source = open(&[&file]).unwrap();
    assert_eq!(shown(&source, 0).unwrap_err().code(), Code::NOT_SUPPORTED);
    assert_eq!(shown(&source, 1).unwrap(), ["5"]);
}
