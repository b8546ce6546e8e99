//! Blocks, snapshots, keys and numbering, on a table of one integer column.

use porpoise_types::{Code, DataType, Field, Lane, Value};
use porpoise_vector::Flat;

use super::packer::BLOCK_ROWS;
use super::*;

fn plain() -> Definition {
    let field = Field {
        name: "n".into(),
        ty: DataType::INT,
        nullable: true,
    };
    Definition {
        name: "t".into(),
        fields: vec![field],
        defaults: vec![ColumnDefault::Missing],
        ..Definition::default()
    }
}

fn keyed() -> Definition {
    let key = UniqueKey {
        name: "n".into(),
        parts: vec![KeyPart {
            column: 0,
            prefix: None,
        }],
    };
    Definition {
        unique_keys: vec![key],
        ..plain()
    }
}

fn insert(table: &Table, numbering: Numbering, values: &[Option<i64>]) -> Result<Numbering> {
    let values: Vec<Value> = values
        .iter()
        .map(|n| n.map_or(Value::Null, Value::int))
        .collect();
    let flat = Flat::from_values(Lane::Exact, values.iter().map(Value::as_ref));
    let mut writer = table.writer(numbering);
    writer.append(
        Chunk::new(vec![flat.into()], values.len()),
        &Settings::default(),
    )?;
    writer.commit()
}

fn insert_all(table: &Table, numbers: impl IntoIterator<Item = i64>) -> Result<Numbering> {
    let values: Vec<_> = numbers.into_iter().map(Some).collect();
    insert(table, Numbering::default(), &values)
}

fn contents(source: &dyn Source) -> Vec<i64> {
    let read = |block| {
        let mut reader = source.open(block, &Pool::root(0)).unwrap();
        let column = reader.read(0, 0..source.block_rows(block), None).unwrap();
        column.to_flat().values().exact::<i64>().into_owned()
    };
    (0..source.block_count()).flat_map(read).collect()
}

#[test]
fn inserts_of_any_size_leave_full_blocks_and_a_short_tail() {
    let table = Table::new(plain(), &Pool::root(usize::MAX));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut total = 0;
    for round in 1..2000 {
        let rows = if round % 900 == 0 {
            70_000
        } else {
            rng.i64(0..40)
        };
        insert_all(&table, total..total + rows).unwrap();
        total += rows;

        let source = table.snapshot();
        let sizes = (0..source.block_count()).map(|block| source.block_rows(block));
        let tail: Vec<usize> = sizes.skip_while(|&rows| rows == BLOCK_ROWS).collect();
        assert_eq!(tail.iter().sum::<usize>(), total as usize % BLOCK_ROWS);
        assert!(tail.is_sorted_by(|a, b| *a > 2 * b), "{tail:?}");
    }
    assert_eq!(contents(&*table.snapshot()), Vec::from_iter(0..total));
}

#[test]
fn zones_leave_out_nulls() {
    let table = Table::new(plain(), &Pool::root(usize::MAX));
    insert(&table, Numbering::default(), &[Some(7), None, Some(5)]).unwrap();
    let zone = table.snapshot().zone(0, 0);
    assert_eq!(zone.bounds, Some((Value::int(5), Value::int(7))));
    assert_eq!(zone.null_count, Some(1));
}

#[test]
fn a_failed_write_leaves_no_rows_keys_or_memory() {
    let pool = Pool::root(100_000);
    let table = Table::new(keyed(), &pool);
    insert_all(&table, [1, 2]).unwrap();
    let (before, used) = (table.snapshot(), pool.used());

    let duplicate = insert_all(&table, [3, 2]).unwrap_err();
    assert_eq!(duplicate.message(), "Duplicate entry '2' for key 't.n'");
    let too_many = insert_all(&table, 3..50_000).unwrap_err();
    assert_eq!(too_many.code(), Code::OUT_OF_MEMORY);
    assert_eq!(pool.used(), used);

    insert_all(&table, [3]).unwrap();
    assert_eq!(contents(&*table.snapshot()), [1, 2, 3]);
    assert_eq!(contents(&*before), [1, 2]);
    drop((table, before));
    assert_eq!(pool.used(), 0);
}

#[test]
fn numbering_leaves_the_gaps_that_mysql_does() {
    let auto_increment = Some(AutoIncrement {
        column: 0,
        first: 1,
        last: 1000,
    });
    let definition = Definition {
        auto_increment,
        ..keyed()
    };
    let table = Table::new(definition, &Pool::root(usize::MAX));
    let statements: [(&[Option<i64>], bool); 6] = [
        (&[Some(1), None, Some(5), None], true),
        (&[None], true),
        (&[None; 5], false),
        (&[Some(0)], true),
        (&[None, Some(100), None, None], true),
        (&[None], true),
    ];
    let ids = statements.map(|(values, is_counted)| {
        let numbering = Numbering::new(is_counted.then_some(values.len()), false);
        insert(&table, numbering, values).unwrap().insert_id()
    });
    assert_eq!(ids, [2, 8, 9, 16, 17, 103]);
    assert_eq!(
        contents(&*table.snapshot()),
        [1, 2, 5, 6, 8, 9, 10, 11, 12, 13, 16, 17, 100, 101, 102, 103]
    );
}
