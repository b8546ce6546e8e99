//! Zones from statistics.

use parquet::basic::{ColumnOrder, SortOrder};
use parquet::data_type::{ByteArrayType, DoubleType, Int32Type};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::schema::types::SchemaDescriptor;
use porpoise_exec::source::Zone;
use porpoise_types::temporal::Date;

use super::*;
use crate::parquet::leaf::Leaf;
use crate::parquet::metadata::Summaries;

#[test]
fn chunks_and_pages_have_zones_in_our_encoding() {
    let rows = [Some(1), Some(0), None, None, Some(31), None];
    let file = write("optional int32 c (DATE);", paged(2), |group| {
        group.optional::<Int32Type>(&rows)
    });
    let source = open(&[&file]).unwrap();
    let date = |days| Value::int(Date::from_epoch_days(days).unwrap().0);
    let zone = |rows, days: Option<(i32, i32)>, nulls| Zone {
        rows,
        bounds: days.map(|(first, last)| (date(first), date(last))),
        null_count: Some(nulls),
    };
    assert_eq!(source.zone(0, 0), zone(0..6, Some((0, 31)), 3));
    let pages = [
        zone(0..2, Some((0, 1)), 0),
        zone(2..4, None, 2),
        zone(4..6, Some((31, 31)), 1),
    ];
    assert_eq!(source.open(0, &pool()).unwrap().pages(0).unwrap(), pages);
}

#[test]
fn shortened_strings_still_bound_the_values() {
    let options = defaults().set_statistics_truncate_length(Some(2));
    let file = write("required binary c (STRING);", options, |group| {
        group.required::<ByteArrayType>(&["apple".into(), "pear".into()]);
    });
    let bounds = open(&[&file]).unwrap().zone(0, 0).bounds;
    assert_eq!(bounds, Some((Value::bytes("ap"), Value::bytes("pf"))));
}

#[test]
fn floats_that_read_as_null_are_not_ruled_out() {
    for odd in [f64::NAN, f64::INFINITY] {
        let file = write("required double c;", defaults(), |group| {
            group.required::<DoubleType>(&[1.0, odd])
        });
        let source = open(&[&file]).unwrap();
        assert!(source.fields()[0].nullable);
        assert_ne!(source.zone(0, 0).null_count, Some(0));
    }
}

#[test]
fn legacy_statistics_hold_only_for_signed_numbers() {
    let is_bounded = |annotation: &str, order, legacy| {
        let schema =
            parse_message_type(&format!("message m {{ required int32 c ({annotation}); }}"));
        let column = SchemaDescriptor::new(Arc::new(schema.unwrap())).column(0);
        let leaf = Leaf::of(&column).unwrap();
        let statistics = Statistics::int32(Some(1), Some(2), None, None, legacy);
        let chunk = &ColumnChunkMetaData::builder(column)
            .set_statistics(statistics)
            .build()
            .unwrap();
        Summaries {
            chunk,
            rows: 2,
            leaf,
            order,
        }
        .of_chunk()
        .bounds
        .is_some()
    };
    let unsigned = ColumnOrder::TYPE_DEFINED_ORDER(SortOrder::UNSIGNED);
    assert!(is_bounded("INT_32", ColumnOrder::UNDEFINED, true));
    assert!(!is_bounded("INT_32", ColumnOrder::UNKNOWN, false));
    assert!(is_bounded("UINT_32", unsigned, false));
    assert!(!is_bounded("UINT_32", unsigned, true));
    assert!(!is_bounded("UINT_32", ColumnOrder::UNDEFINED, false));
}
