//! Tests on files that the `arrow-ipc` crate writes.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{DictionaryHandling, FileWriter, IpcWriteOptions, StreamWriter};

use crate::files::testing::{Folder, assert_mentions};

fn batch(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn stream(batches: &[RecordBatch], options: IpcWriteOptions) -> Vec<u8> {
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options).unwrap();
    batches
        .iter()
        .for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn file(batches: &[RecordBatch], options: IpcWriteOptions) -> Vec<u8> {
    let mut writer =
        FileWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options).unwrap();
    batches
        .iter()
        .for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn compressed(codec: Option<CompressionType>) -> IpcWriteOptions {
    IpcWriteOptions::default()
        .try_with_compression(codec)
        .unwrap()
}

const CODECS: [Option<CompressionType>; 3] = [
    None,
    Some(CompressionType::LZ4_FRAME),
    Some(CompressionType::ZSTD),
];

/// A value and a NULL of many types.
fn sample() -> RecordBatch {
    let mut map = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    for (key, value) in [("bb", 1), ("c", 2)] {
        map.keys().append_value(key);
        map.values().append_value(value);
    }
    map.append(true).unwrap();
    map.append(false).unwrap();
    let truths: ArrayRef = Arc::new(BooleanArray::from(vec![Some(true), None]));
    let days: ArrayRef = Arc::new(Date32Array::from(vec![Some(19_724), None]));
    let money = Decimal128Array::from(vec![Some(-150), None]).with_precision_and_scale(9, 2);
    let stamps = TimestampNanosecondArray::from(vec![Some(1_500), None]).with_timezone("UTC");
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1), None]), None]);
    batch(vec![
        ("u", Arc::new(UInt64Array::from(vec![Some(u64::MAX), None]))),
        ("b", truths.clone()),
        ("f", Arc::new(Float32Array::from(vec![1.5, f32::NAN]))),
        ("m", Arc::new(money.unwrap())),
        ("d", days.clone()),
        ("ts", Arc::new(stamps)),
        (
            "t",
            Arc::new(DurationSecondArray::from(vec![Some(-90_000), None])),
        ),
        ("s", Arc::new(LargeStringArray::from(vec![Some("é"), None]))),
        (
            "v",
            Arc::new(StringViewArray::from(vec![
                "longer than a view holds",
                "short",
            ])),
        ),
        (
            "e",
            Arc::new(DictionaryArray::<Int8Type>::from_iter([Some("red"), None])),
        ),
        ("l", Arc::new(lists)),
        ("map", Arc::new(map.finish())),
        (
            "o",
            Arc::new(StructArray::try_from(vec![("on", days), ("b", truths)]).unwrap()),
        ),
    ])
}

#[test]
fn files_and_streams_read_alike_under_every_codec() {
    let columns = "u bigint unsigned|b tinyint|f float|m decimal(9,2)|d date|ts timestamp(6)|t time|s|v|e|l json|map json|o json";
    let rows = "\n18446744073709551615|1|1.5|-1.50|2024-01-02|1970-01-01 00:00:00.000002|-25:00:00|é|\
        longer than a view holds|red|[1, null]|{\"c\": 2, \"bb\": 1}|{\"b\": true, \"on\": \"2024-01-02\"}\n\
        ∅|∅|∅|∅|∅|∅|∅|∅|short|∅|∅|∅|{\"b\": null, \"on\": null}";
    let folder = Folder::new();
    for codec in CODECS {
        for write in [stream, file] {
            folder.write(
                "x.arrow",
                write(&[sample(), sample(), sample()], compressed(codec)),
            );
            assert_eq!(
                folder.read("'x.arrow'"),
                format!("{columns}{}", rows.repeat(3))
            );
        }
    }
}

#[test]
fn a_batch_larger_than_memory_is_read() {
    let texts = StringArray::from_iter_values((0..40_000).map(|n| format!("{n:050}")));
    let (batches, folder) = (
        [batch(vec![("s", Arc::new(texts))])],
        Folder::within(1 << 20),
    );
    for codec in CODECS {
        let table = folder
            .write("x.feather", file(&batches, compressed(codec)))
            .read("'x.feather'");
        assert!(
            table
                .lines()
                .skip(1)
                .map(|line| line.parse::<i32>().unwrap())
                .eq(0..40_000)
        );
    }
}

#[test]
fn dictionaries_grow_and_are_replaced() {
    let words = |words: &[&str]| {
        let array: DictionaryArray<Int8Type> = words.iter().copied().collect();
        batch(vec![("w", Arc::new(array))])
    };
    let options = IpcWriteOptions::default().with_dictionary_handling(DictionaryHandling::Delta);
    let bytes = stream(&[words(&["a"]), words(&["a", "b"]), words(&["c"])], options);
    assert_eq!(
        Folder::new().write("x.arrows", bytes).read("'x.arrows'"),
        "w\na\na\nb\nc"
    );
}

#[test]
fn an_unsupported_column_fails_only_when_it_is_read() {
    let months: ArrayRef = Arc::new(IntervalYearMonthArray::from(vec![1]));
    let batches = [batch(vec![
        ("i", months),
        ("n", Arc::new(Int8Array::from(vec![7]))),
    ])];
    let folder = Folder::new();
    folder.write("x.ipc", file(&batches, compressed(None)));
    assert_mentions(&folder.read("'x.ipc'"), &["1235", "column 'i'", "Interval"]);
    let source = folder.files[0].open(
        &crate::files::testing::table("'x.ipc'"),
        &Default::default(),
    );
    let mut reader = source.unwrap().open(0, folder.memory()).unwrap();
    assert_eq!(
        *reader
            .read(1, 0..1, None)
            .unwrap()
            .to_flat()
            .values()
            .exact::<i8>(),
        [7]
    );
}

#[test]
fn the_files_of_a_glob_have_the_same_columns() {
    let number = |n| -> ArrayRef { Arc::new(Int32Array::from(vec![n])) };
    let bytes = |columns| stream(&[batch(columns)], compressed(None));
    let folder = Folder::new();
    folder.write("1.arrow", bytes(vec![("a", number(1)), ("b", number(2))]));
    let swapped = bytes(vec![("b", number(4)), ("a", number(3))]);
    folder.write("2.arrow.zst", zstd::encode_all(&swapped[..], 1).unwrap());
    assert_eq!(folder.read("'*'"), "a int|b int\n1|2\n3|4");
    folder.write("3.arrow", bytes(vec![("a", number(5))]));
    assert_mentions(&folder.read("'*'"), &["'3.arrow'", "lacks column 'b'"]);
}

#[test]
fn damage_never_causes_a_panic() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(3));
    assert_mentions(
        &folder.write("x.arrow", "a,b\n1,2").read("'x.arrow'"),
        &["neither"],
    );
    for codec in CODECS {
        let [stream, file] = [stream, file].map(|write| write(&[sample()], compressed(codec)));
        for whole in [stream, file] {
            let cut = folder
                .write("x.arrow", &whole[..whole.len() - 20])
                .read("'x.arrow'");
            assert_mentions(&cut, &["1033 Can't read file"]);
            for _ in 0..300 {
                let mut bytes = whole.clone();
                for _ in 0..rng.usize(1..4) {
                    bytes[rng.usize(..whole.len())] =
                        [0, 1, 0x7f, 0xff, rng.u8(..)][rng.usize(..5)];
                }
                folder.write("x.arrow", bytes);
                assert!(!folder.read_usually("'x.arrow'").is_empty());
            }
        }
    }
}
