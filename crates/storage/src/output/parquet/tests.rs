//! The shape of written files. Their values are tested through SQL, which reads them back.

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::statistics::Statistics;
use porpoise_memory::Pool;
use porpoise_types::{DataType, Value};

use crate::output::Format;
use crate::output::tests::{column, write_within};

#[test]
fn row_groups_are_sized_by_the_limit_and_have_statistics() {
    let values: Vec<Value> = (0..100_000).map(Value::int).collect();
    let columns = [column("n", DataType::BIGINT, &values)];
    for (limit, groups) in [(1 << 30, 1..2), (2 << 20, 6..9)] {
        let file = write_within(&Pool::root(limit), Format::Parquet, &columns).unwrap();
        let footer = ParquetMetaDataReader::new()
            .parse_and_finish(&Bytes::from(file))
            .unwrap();
        assert!(groups.contains(&footer.num_row_groups()));
        assert_eq!(footer.file_metadata().num_rows(), 100_000);

        let last = footer.row_groups().last().unwrap().column(0);
        assert_eq!(last.compression(), Compression::SNAPPY);
        assert!(
            matches!(last.statistics(), Some(Statistics::Int64(range)) if range.max_opt() == Some(&99_999))
        );
    }
}
