//! Files that are missing, damaged or something else.

use std::fs;

use fastrand::Rng;
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{ByteArrayType, Int64Type};
use parquet::file::properties::WriterVersion;

use super::types::{NESTED_FIELDS, fill_nested};
use super::*;

#[test]
fn errors_name_the_file_and_the_cause() {
    let file = write(NESTED_FIELDS, defaults(), fill_nested);
    let whole = fs::read(&file).unwrap();
    let refuses = |cause: &str| {
        let error = open(&[&file]).unwrap_err();
        let names = |part| error.message().contains(part);
        assert!(names(file.to_str().unwrap()) && names(cause), "{error}");
    };
    for (bytes, cause) in [
        (&b""[..], "empty"),
        (b"a,b\n", "not a Parquet file"),
        (&whole[..whole.len() / 2], "truncated"),
        (b"PAR1\xFF\xFF\xFF\x7FPAR1", "longer than the file"),
        (b"PAR1\xFF\x01\0\0\0PAR1", "damaged"),
        (b"PARE\0\0\0\0PARE", "encrypted"),
    ] {
        fs::write(&file, bytes).unwrap();
        refuses(cause);
    }
    fs::remove_file(&file).unwrap();
    refuses("No such file");
}

#[test]
fn a_schema_may_not_nest_without_end() {
    let fields = "required group g {".repeat(70) + "required int64 c;" + &"}".repeat(70);
    let file = write(&fields, defaults(), |group| {
        group.required::<Int64Type>(&[1])
    });
    assert!(
        open(&[&file])
            .unwrap_err()
            .message()
            .contains("more than 64 levels")
    );
}

fn read_everything(path: &Path) -> Result<()> {
    let source = open(&[path])?;
    let mut outcome = Ok(());
    for block in 0..source.block_count() {
        for column in 0..source.fields().len() {
            source.zone(block, column);
            outcome = outcome.and(source.open(block, &pool())?.pages(column).map(drop));
            outcome = outcome.and(shown(&source, column).map(drop));
        }
    }
    outcome
}

fn samples() -> Vec<TempPath> {
    let numbers: Vec<_> = (0..100)
        .map(|n| (n % 9 > 0).then_some(n * n % 41))
        .collect();
    let texts = numbers
        .iter()
        .map(|n| n.map(|n| format!("text {n}").as_str().into()));
    let texts: Vec<_> = texts.collect();
    let flat = |options| {
        let fields = "optional int64 n (DECIMAL(9,2)); optional binary s (STRING);";
        write(fields, options, |group| {
            group.optional::<Int64Type>(&numbers);
            group.optional::<ByteArrayType>(&texts);
        })
    };
    let plain = || paged(50).set_dictionary_enabled(false);
    vec![
        flat(paged(50)),
        flat(plain().set_writer_version(WriterVersion::PARQUET_2_0)),
        flat(
            plain()
                .set_encoding(Encoding::PLAIN)
                .set_compression(Compression::SNAPPY),
        ),
        write(NESTED_FIELDS, defaults(), fill_nested),
    ]
}

#[test]
fn damage_anywhere_is_an_error_or_goes_unnoticed_but_never_panics() {
    let mut random = Rng::with_seed(7);
    for file in samples() {
        read_everything(&file).unwrap();
        let whole = fs::read(&file).unwrap();
        let mut errors = 0;
        for at in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[at] ^= random.u8(1..);
            fs::write(&file, bytes).unwrap();
            errors += usize::from(read_everything(&file).is_err());
        }
        assert!(errors > whole.len() / 10);
    }
}
