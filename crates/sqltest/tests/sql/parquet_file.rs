//! Writing a table as Parquet, cut so finely that a small one has many row groups and pages.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use chrono::NaiveDate;
use libtest_mimic::Failed;
use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use porpoise_sqltest::tpch::{Kind, Table};

const GROUP_ROWS: usize = 5000;
const PAGE_ROWS: usize = 300;

/// Small enough that columns of many values fall back to plain pages partway through a group.
const DICTIONARY_BYTES: usize = 8 << 10;

pub fn write(table: &Table, path: &Path) -> Result<(), Failed> {
    let fields: String = table.columns.iter().map(declare).collect();
    let schema = parse_message_type(&format!("message schema {{ {fields} }}"))?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_write_batch_size(PAGE_ROWS)
        .set_data_page_row_count_limit(PAGE_ROWS)
        .set_dictionary_page_size_limit(DICTIONARY_BYTES)
        .build();
    let mut file =
        SerializedFileWriter::new(File::create(path)?, Arc::new(schema), Arc::new(properties))?;
    for rows in table.rows.chunks(GROUP_ROWS) {
        let mut group = file.next_row_group()?;
        for (position, &(_, kind)) in table.columns.iter().enumerate() {
            let texts: Vec<&str> = rows.iter().map(|row| row[position].as_str()).collect();
            let column = group.next_column()?.ok_or("the schema lacks a column")?;
            write_column(column, kind, &texts)?;
        }
        group.close()?;
    }
    file.close()?;
    Ok(())
}

fn declare((name, kind): &(&str, Kind)) -> String {
    match kind {
        Kind::Key => format!("required int64 {name};"),
        Kind::Int => format!("required int32 {name};"),
        Kind::Money => format!("required int64 {name} (DECIMAL(15,2));"),
        Kind::Date => format!("required int32 {name} (DATE);"),
        Kind::Text => format!("required binary {name} (STRING);"),
    }
}

fn write_column(
    column: SerializedColumnWriter<'_>,
    kind: Kind,
    texts: &[&str],
) -> Result<(), Failed> {
    match kind {
        Kind::Key => write_values::<Int64Type>(column, texts, |text| Ok(text.parse()?)),
        Kind::Int => write_values::<Int32Type>(column, texts, |text| Ok(text.parse()?)),
        Kind::Money => write_values::<Int64Type>(column, texts, cents),
        Kind::Date => write_values::<Int32Type>(column, texts, days_since_1970),
        Kind::Text => write_values::<ByteArrayType>(column, texts, |text| Ok(text.into())),
    }
}

fn write_values<T: DataType>(
    mut column: SerializedColumnWriter<'_>,
    texts: &[&str],
    parse: fn(&str) -> Result<T::T, Failed>,
) -> Result<(), Failed> {
    let values: Result<Vec<_>, _> = texts.iter().copied().map(parse).collect();
    column.typed::<T>().write_batch(&values?, None, None)?;
    Ok(column.close()?)
}

fn cents(text: &str) -> Result<i64, Failed> {
    Ok((text.parse::<f64>()? * 100.0).round() as i64)
}

fn days_since_1970(text: &str) -> Result<i32, Failed> {
    Ok(text.parse::<NaiveDate>()?.to_epoch_days())
}
