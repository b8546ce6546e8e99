//! Several files as one table, and the cache of their footers.

use parquet::data_type::Int32Type;

use super::*;

fn integers(fields: &str, row: &[i32]) -> TempPath {
    write(fields, defaults(), |group| {
        row.iter()
            .for_each(|&value| group.optional::<Int32Type>(&[Some(value)]));
    })
}

#[test]
fn columns_are_matched_by_name() {
    let first = integers("required int32 a; required int32 b;", &[1, 2]);
    let second = integers("optional int32 b; required int32 a;", &[4, 3]);
    let source = open(&[&first, &second]).unwrap();
    assert_eq!(shown(&source, 0).unwrap(), ["1", "3"]);
    assert_eq!(
        source.zone(1, 1).bounds,
        Some((Value::int(4), Value::int(4)))
    );
    assert!(!source.fields()[0].nullable && source.fields()[1].nullable);
}

#[test]
fn files_that_differ_are_refused() {
    let first = integers("required int32 a;", &[1]);
    for (fields, row, cause) in [
        ("required int32 b;", &[1][..], "lacks column 'a'"),
        (
            "required int32 a; required int32 b;",
            &[1, 2],
            "has column 'b'",
        ),
        ("required int32 a (DATE);", &[1], "column 'a' is"),
    ] {
        let error = open(&[&first, &integers(fields, row)]).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_changed_file_is_noticed() {
    let (file, cache) = (integers("required int32 a;", &[1]), FooterCache::default());
    let open = || ParquetSource::open("t", &[file.to_path_buf()], &cache).unwrap();
    let before = open();
    std::fs::copy(integers("required int32 longer;", &[2]), &file).unwrap();
    assert!(shown(&before, 0).unwrap_err().message().contains("changed"));
    assert_eq!(shown(&open(), 0).unwrap(), ["2"]);
}

#[test]
fn the_cache_drops_the_least_recently_used() {
    let files = [0; 5].map(|_| integers("required int32 a;", &[1]));
    let size = FooterCache::default().get(&files[0]).unwrap().bytes();
    let cache = FooterCache::with_capacity(4 * size);
    let get = |file: usize| Arc::downgrade(&cache.get(&files[file]).unwrap());
    let footers = [0, 1, 2, 3, 0, 4].map(get);
    assert!(footers[0].ptr_eq(&footers[4]));
    let kept = footers.map(|footer| footer.strong_count() > 0);
    assert_eq!(kept, [true, false, true, true, true, true]);
}
