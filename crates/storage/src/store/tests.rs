use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::Duration;

use porpoise_types::{Code, Control, DataType, Field, Value};
use porpoise_vector::{Chunk, Flat, Strings};

use super::*;
use crate::catalog::{Entry, Name};
use crate::table::*;

type Rows = BTreeMap<i64, String>;

const LIMITS: Limits = Limits {
    rows: 300,
    bytes: 1 << 20,
    small_rows: 8,
};

fn options(folder: &Path) -> StoreOptions {
    StoreOptions {
        folder: Some(folder.to_owned()),
        temp_dir: folder.to_owned(),
        memory: Pool::root(64 << 20),
        limits: LIMITS,
        faults: Faults::default(),
    }
}

fn open(folder: &Path) -> Arc<Store> {
    Arc::new(Store::open(options(folder)).unwrap())
}

fn name() -> Name {
    Name::new(FIRST_DATABASE, "t")
}

fn definition() -> Definition {
    let field = |name: &str, ty| Field {
        name: name.to_owned(),
        ty,
        nullable: false,
    };
    let part = KeyPart {
        value: KeyValue::Column(IndexedColumn::whole(&[0])[0]),
        descending: false,
    };
    Definition {
        fields: vec![
            field("id", DataType::BIGINT),
            field("text", DataType::varchar(20, Collation::DEFAULT)),
        ],
        columns: vec![ColumnTraits::plain(ColumnDefault::Missing); 2],
        keys: vec![Key {
            name: "PRIMARY".to_owned(),
            kind: KeyKind::Primary,
            parts: vec![part],
            is_implicit: false,
            invisible: false,
            algorithm: None,
            parser: None,
            comment: String::new(),
        }],
        foreign_keys: Vec::new(),
        checks: Vec::new(),
        options: TableOptions {
            collation: Collation::DEFAULT,
            engine: "InnoDB".to_owned(),
            comment: String::new(),
            others: Vec::new(),
            partitioning: String::new(),
            partition_columns: Vec::new(),
        },
    }
}

fn lock(transaction: &mut Transaction, name: &Name, mode: LockMode, millis: u64) -> Result<()> {
    let patience = Patience {
        timeout: Duration::from_millis(millis),
        control: &Control::default(),
    };
    transaction.lock(name, mode, patience)
}

/// Starts a transaction in which rows replace those with the same ids, and an empty text deletes.
fn change(store: &Arc<Store>, rows: &Rows) -> Result<Transaction> {
    let mut transaction = Transaction::new(store.clone());
    lock(&mut transaction, &name(), LockMode::Exclusive, 10_000)?;
    let table = store.latest().table(&name());
    let table = table.unwrap_or_else(|_| transaction.new_table(definition(), false).into());
    let ids = Flat::from(rows.keys().copied().collect::<Vec<_>>());
    let texts = Flat::from(Strings::from_iter(rows.values()));
    let mut writer = Writer::new(&table);
    let staged = writer.stage(
        &Chunk::new(vec![ids.into(), texts.into()], rows.len()),
        &[0],
    )?;
    for (row, text) in (0..).zip(rows.values()) {
        if let Some((_, holder)) = writer.duplicate(&staged, row, None) {
            assert!(writer.delete(holder));
        }
        if !text.is_empty() {
            writer.accept(&staged, row);
        }
    }
    let table = writer.finish()?.unwrap_or_else(|| Table::clone(&table));
    transaction.put(&name(), Some(Entry::Table(Arc::new(table))));
    Ok(transaction)
}

fn apply(model: &mut Rows, rows: &Rows) {
    model.extend(rows.clone());
    model.retain(|_, text| !text.is_empty());
}

fn random_rows(random: &mut fastrand::Rng) -> Rows {
    let count = [1, 2, 5, 40, 200][random.usize(..5)];
    let mut row = |_| match random.u8(..4) {
        0 => (random.i64(-500..500), String::new()),
        _ => (random.i64(-500..500), random.u16(..).to_string()),
    };
    (0..count).map(&mut row).collect()
}

fn read(catalog: &Catalog) -> Result<Rows> {
    let Ok(table) = catalog.table(&name()) else {
        return Ok(Rows::new());
    };
    let (source, mut rows) = (table.source("t"), Rows::new());
    for block in 0..source.block_count() {
        let (mut reader, all) = (
            source.open(block, &Pool::root(1 << 30))?,
            0..source.block_rows(block),
        );
        let present = reader.present(all.clone());
        let ids = reader.read(0, all.clone(), present.as_deref())?;
        let texts = reader.read(1, all, present.as_deref())?;
        for row in 0..ids.len() {
            let text = String::from_utf8(texts.get(row).to_value().as_bytes().unwrap().to_vec());
            let earlier = rows.insert(ids.get(row).to_value().as_i64().unwrap(), text.unwrap());
            assert_eq!(earlier, None);
        }
    }
    assert_eq!(rows.len(), source.rows());
    Ok(rows)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.join("segments")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn filled(folder: &Path) -> Rows {
    let rows: Rows = (0..250).map(|id| (id, format!("row {id}"))).collect();
    change(&open(folder), &rows).unwrap().commit().unwrap();
    rows
}

#[test]
fn commits_survive_compaction_and_restarts_and_snapshots_stay_as_they_were() {
    let (folder, mut random, mut model) = (
        tempfile::tempdir().unwrap(),
        fastrand::Rng::with_seed(1),
        Rows::new(),
    );
    for _ in 0..4 {
        let store = open(folder.path());
        let (snapshot, then) = (store.latest(), model.clone());
        for _ in 0..60 {
            let rows = random_rows(&mut random);
            let mut transaction = change(&store, &rows).unwrap();
            if random.u8(..5) > 0 {
                transaction.commit().unwrap();
                apply(&mut model, &rows);
            }
            assert_eq!(read(&store.latest()).unwrap(), model);
        }
        assert_eq!(read(&snapshot).unwrap(), then);
    }
    let table = open(folder.path()).latest().table(&name()).unwrap();
    let in_files = table.parts().iter().flat_map(|part| part.segment.blobs());
    assert!(table.parts().len() < 40);
    assert_eq!(
        files(folder.path()).len(),
        in_files.filter(|it| it.held().is_none()).count()
    );
}

#[test]
fn a_writer_catches_up_with_a_merge_of_the_segments_that_it_deletes_from() {
    let (folder, mut model) = (tempfile::tempdir().unwrap(), Rows::new());
    let store = open(folder.path());
    let batches = [(0..20, "a"), (20..40, "b"), (3..5, "")];
    for rows in batches.map(|(ids, text)| ids.map(|id| (id, text.to_owned())).collect()) {
        change(&store, &rows).unwrap().commit().unwrap();
        apply(&mut model, &rows);
    }
    let deletes = [(2, String::new()), (7, String::new()), (39, String::new())].into();
    let mut writer = change(&store, &deletes).unwrap();
    let table = store.latest().table(&name()).unwrap();
    let (merge, segment) = table.merge(0..table.parts().len()).unwrap();
    let merged = Entry::Table(Arc::new(table.with_merge(merge, segment).unwrap()));
    store
        .versions
        .commit(|catalog| catalog.put(&name(), Some(merged)))
        .unwrap();
    writer.commit().unwrap();
    apply(&mut model, &deletes);
    assert_eq!(read(&store.latest()).unwrap(), model);
    assert_eq!(store.latest().table(&name()).unwrap().parts().len(), 1);
}

/// Each run makes a different write or sync fail, either alone or with the few after it.
#[test]
fn a_failed_write_or_sync_loses_no_commit_and_leaves_no_part_of_one() {
    let mut failures = 0;
    for first in 0..75 {
        let (folder, mut random) = (
            tempfile::tempdir().unwrap(),
            fastrand::Rng::with_seed(first),
        );
        let (mut model, countdown) = (filled(folder.path()), Arc::new(AtomicI64::new(i64::MAX)));
        let (left, length) = (countdown.clone(), [1, 3, 30][first as usize % 3]);
        let fault = move || match (-length..0).contains(&(left.fetch_sub(1, SeqCst) - 1)) {
            true => Err(std::io::ErrorKind::StorageFull.into()),
            false => Ok(()),
        };
        let options = StoreOptions {
            faults: Faults(Some(Arc::new(fault))),
            ..options(folder.path())
        };
        let store = Arc::new(Store::open(options).unwrap());
        countdown.store(first as i64 / 3, SeqCst);
        for round in 0..6 {
            if round == 5 {
                countdown.store(i64::MAX, SeqCst);
            }
            let rows = random_rows(&mut random);
            match change(&store, &rows).and_then(|mut transaction| transaction.commit()) {
                Ok(()) => apply(&mut model, &rows),
                Err(error) => {
                    assert!(round < 5 && error.code() != Code::TABLE_CRASHED, "{error}");
                    failures += 1;
                }
            }
            assert_eq!(read(&store.latest()).unwrap(), model);
        }
        drop(store);
        assert_eq!(read(&open(folder.path()).latest()).unwrap(), model);
    }
    assert!(failures > 60);
}

#[test]
fn a_damaged_byte_anywhere_gives_the_right_rows_or_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = filled(folder.path());
    let recent = [(7, String::new()), (900, "recent".to_owned())].into();
    change(&open(folder.path()), &recent)
        .unwrap()
        .commit()
        .unwrap();
    apply(&mut model, &recent);
    let mut random = fastrand::Rng::with_seed(2);
    for path in files(folder.path())
        .into_iter()
        .chain([folder.path().join("catalog.redb")])
    {
        let (whole, mut detected) = (fs::read(&path).unwrap(), 0);
        let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
        for _ in 0..60 {
            let mut damaged = whole.clone();
            damaged[used[random.usize(..used.len())]] ^= 1 << random.u8(..8);
            fs::write(&path, damaged).unwrap();
            let rows = Store::open(options(folder.path())).and_then(|store| {
                let rows = read(&store.latest())?;
                assert_eq!(rows, model);
                store.latest().table(&name())?.verify(&Control::default())
            });
            if let Err(error) = rows {
                assert!(error.message().contains(path.to_str().unwrap()), "{error}");
                detected += 1;
            }
        }
        assert!(detected == 60 || (detected > 0 && path.ends_with("catalog.redb")));
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn a_folder_that_is_in_use_or_newer_or_without_its_catalog_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = || {
        Store::open(options(folder.path()))
            .err()
            .unwrap()
            .to_string()
    };
    filled(folder.path());
    let store = open(folder.path());
    assert!(refusal().contains("another Porpoise process"));
    drop(store);

    fs::write(folder.path().join("catalog.redb"), "").unwrap();
    assert!(refusal().contains("catalog.redb' is damaged"));
    fs::remove_file(folder.path().join("catalog.redb")).unwrap();
    assert!(refusal().contains("it is missing"));
    assert_eq!(files(folder.path()).len(), 2);
    fs::write(folder.path().join("FORMAT"), "Porpoise data format 2\n").unwrap();
    assert!(refusal().contains("format version 2"));
}

#[test]
fn a_key_is_found_without_reading_any_rows() {
    let folder = tempfile::tempdir().unwrap();
    filled(folder.path());
    let is_data = |path: &PathBuf| path.extension().unwrap() == "parquet";
    fs::remove_file(files(folder.path()).into_iter().find(is_data).unwrap()).unwrap();
    let source = open(folder.path())
        .latest()
        .table(&name())
        .unwrap()
        .source("t");
    let wanted = [-1, 0, 127, 128, 249, 250].map(Value::int).to_vec();
    let found = source.look_up(&[(0, wanted)]).unwrap().unwrap();
    let reader = found.open(0, &Pool::root(1 << 20)).unwrap();
    assert_eq!(reader.present(0..250).unwrap(), [0, 127, 128, 249]);
}

#[test]
fn locks_conflict_time_out_and_detect_deadlock() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    let [mut first, mut second] = [(); 2].map(|()| Transaction::new(store.clone()));
    lock(&mut first, &name(), LockMode::Shared, 0).unwrap();
    lock(&mut second, &name(), LockMode::Shared, 0).unwrap();
    let late = lock(&mut second, &name(), LockMode::Exclusive, 1).unwrap_err();
    assert_eq!(late.code(), Code::LOCK_WAIT_TIMEOUT);

    let upgrade = |mut transaction| lock(&mut transaction, &name(), LockMode::Exclusive, 60_000);
    let mut codes = std::thread::scope(|scope| {
        let threads = [first, second].map(|it| scope.spawn(move || upgrade(it)));
        threads.map(|thread| {
            thread
                .join()
                .unwrap()
                .err()
                .map(|error| error.code().number)
        })
    });
    codes.sort();
    assert_eq!(codes, [None, Some(Code::DEADLOCK.number)]);
}
