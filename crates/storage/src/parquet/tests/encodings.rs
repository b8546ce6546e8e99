//! Every encoding, page version and codec, read in random pieces.

use fastrand::Rng;
use parquet::basic::{Compression, Encoding};
use parquet::data_type::{
    BoolType, ByteArrayType, DoubleType, FixedLenByteArrayType, Int32Type, Int64Type,
};
use parquet::file::properties::{EnabledStatistics, WriterVersion};

use super::*;

fn random_options(random: &mut Rng, encodings: &[Encoding]) -> WriterPropertiesBuilder {
    let codecs = [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::ZSTD(Default::default()),
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
    ];
    let versions = [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0];
    let statistics = [EnabledStatistics::None, EnabledStatistics::Page];
    paged(random.usize(40..700))
        .set_compression(random.choice(codecs).unwrap())
        .set_writer_version(random.choice(versions).unwrap())
        .set_statistics_enabled(random.choice(statistics).unwrap())
        .set_write_page_header_statistics(random.bool())
        .set_encoding(*random.choice(encodings).unwrap())
        .set_dictionary_enabled(random.bool())
        .set_dictionary_page_size_limit(random.choice([500, 1 << 20]).unwrap())
}

/// Numbers in runs, so that both packed and repeated codes occur.
fn random_rows(random: &mut Rng, nullable: bool) -> Vec<Option<i64>> {
    let nulls = random.choice([0.0, 0.02, 0.5, 1.0]).unwrap();
    let (shift, longest_run) = (random.u32(..64), random.choice([1, 1, 30]).unwrap());
    let (mut rows, count) = (Vec::new(), random.usize(1..1500));
    while rows.len() < count {
        let row = (!nullable || random.f64() >= nulls).then(|| random.i64(..) >> shift);
        rows.resize(rows.len() + random.usize(1..=longest_run), row);
    }
    rows
}

fn read_in_pieces(random: &mut Rng, source: &ParquetSource, expected: &[Value], seed: u64) {
    let memory = pool();
    let mut reader = source.open(0, &memory).unwrap();
    let mut start = 0;
    while start < expected.len() {
        let end = expected.len().min(start + random.usize(1..600));
        let share = random.choice([0.0, 0.03, 0.5, 1.0, 1.0]).unwrap();
        let picks: Vec<u32> = (0..(end - start) as u32)
            .filter(|_| random.f64() < share)
            .collect();
        let column = reader
            .read(0, start..end, (share < 1.0).then_some(&picks))
            .unwrap();
        let picked = picks
            .iter()
            .map(|&pick| expected[start + pick as usize].clone());
        assert_eq!(values(&column), picked.collect::<Vec<_>>(), "seed {seed}");
        start = end + random.choice([0, 0, 7, 400]).unwrap();
    }
    drop(reader);
    assert_eq!(memory.used(), 0);
}

/// `make` turns a random number into a value as written and as it should be read.
fn check<T: Physical>(
    declaration: &str,
    encodings: &[Encoding],
    make: impl Fn(i64) -> (T::T, Value),
) {
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let nullable = random.u8(..3) > 0;
        let rows = random_rows(&mut random, nullable);
        let split = |row: Option<i64>| {
            row.map(&make)
                .map_or((None, Value::Null), |(a, b)| (Some(a), b))
        };
        let (written, expected): (Vec<_>, Vec<_>) = rows.into_iter().map(split).unzip();
        let repetition = if nullable { "optional" } else { "required" };
        let options = random_options(&mut random, encodings);
        let file = write(&format!("{repetition} {declaration};"), options, |group| {
            group.optional::<T>(&written);
        });
        let source = open(&[&file]).unwrap();
        for _ in 0..3 {
            read_in_pieces(&mut random, &source, &expected, seed);
        }
    }
}

#[test]
fn integers() {
    let encodings = [
        Encoding::PLAIN,
        Encoding::DELTA_BINARY_PACKED,
        Encoding::BYTE_STREAM_SPLIT,
    ];
    check::<Int32Type>("int32 c", &encodings, |n| (n as i32, Value::int(n as i32)));
    check::<Int64Type>("int64 c", &encodings, |n| (n, Value::int(n)));
    check::<Int64Type>("int64 c (UINT_64)", &encodings, |n| {
        (n, Value::int(n as u64))
    });
}

#[test]
fn booleans() {
    let encodings = [Encoding::PLAIN, Encoding::RLE];
    check::<BoolType>("boolean c", &encodings, |n| (n & 1 == 1, Value::int(n & 1)));
}

#[test]
fn doubles() {
    let encodings = [Encoding::PLAIN, Encoding::BYTE_STREAM_SPLIT];
    check::<DoubleType>("double c", &encodings, |n| match n % 7 {
        1 => (f64::NAN, Value::Null),
        _ => (n as f64, Value::Real(n as f64)),
    });
}

#[test]
fn strings() {
    let encodings = [
        Encoding::PLAIN,
        Encoding::DELTA_LENGTH_BYTE_ARRAY,
        Encoding::DELTA_BYTE_ARRAY,
    ];
    check::<ByteArrayType>("binary c (STRING)", &encodings, |n| {
        let text = n.to_string().repeat(n.rem_euclid(3) as usize);
        (text.as_str().into(), Value::bytes(text))
    });
}

#[test]
fn fixed_length_decimals() {
    let encodings = [
        Encoding::PLAIN,
        Encoding::DELTA_BYTE_ARRAY,
        Encoding::BYTE_STREAM_SPLIT,
    ];
    for (width, precision) in [(7, 16), (16, 38)] {
        let declaration = format!("fixed_len_byte_array({width}) c (DECIMAL({precision},2))");
        check::<FixedLenByteArrayType>(&declaration, &encodings, |n| {
            let number = (i128::from(n) * 1001) % 10_i128.pow(precision);
            (
                number.to_be_bytes()[16 - width..].to_vec().into(),
                Value::int(number),
            )
        });
    }
}

#[test]
fn a_chunk_keeps_one_narrow_dictionary() {
    let rows: Vec<_> = (0..300).map(|row| Some(row % 3 * 1000)).collect();
    let file = write("optional int64 c;", paged(100), |group| {
        group.optional::<Int64Type>(&rows)
    });
    let mut reader = open(&[&file]).unwrap().open(0, &pool()).unwrap();
    let [Column::Dictionary(first), Column::Dictionary(second)] =
        [0..150, 150..300].map(|rows| reader.read(0, rows, None).unwrap())
    else {
        panic!("the dictionary was lost");
    };
    assert!(Arc::ptr_eq(&first.entries, &second.entries));
    assert_eq!(first.entries.len(), 3);
    assert_eq!(first.entries.values().width(), porpoise_vector::Width::I32);
}

#[test]
fn pages_without_selected_rows_are_not_loaded() {
    let large = "x".repeat(100_000);
    let rows = ["a", &large, "c"].map(Into::into);
    let options = paged(1).set_dictionary_enabled(false);
    let file = write("required binary c;", options, |group| {
        group.required::<ByteArrayType>(&rows)
    });
    let source = open(&[&file]).unwrap();
    let read = |picks| source.open(0, &Pool::root(10_000))?.read(0, 0..3, picks);

    assert_eq!(
        values(&read(Some(&[0, 2])).unwrap()),
        ["a", "c"].map(Value::bytes)
    );
    assert_eq!(
        read(None).unwrap_err().code(),
        porpoise_types::Code::OUT_OF_MEMORY
    );
}
