//! Killing the process while it writes and compacts.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::Stdio;
use std::time::Duration;
use std::{env, thread};

use crate::process::{Running, with_small_disk};
use crate::{numbers, porpoise, run, success};

const SCHEMA: &str = "
    CREATE TABLE item (id INT PRIMARY KEY, tag VARCHAR(20) UNIQUE, touched INT NOT NULL);
    CREATE TABLE progress (done INT NOT NULL);
    INSERT INTO progress VALUES (0)";

/// The ids that transaction `n` inserts, updates and deletes. Some fill a file, and most do not.
fn work(n: i64) -> [Range<i64>; 3] {
    let size = [1, 2, 700, 3, 40, 1, 600][n as usize % 7];
    let start = |back: i64| (n - back) * 1000;
    [
        start(0)..start(0) + size,
        start(5)..start(3) + 20,
        start(40) + 5..start(39),
    ]
}

fn transaction(n: i64) -> String {
    let [inserted, updated, deleted] = work(n);
    let rows: Vec<_> = inserted.map(|id| format!("({id},'t{id}',0)")).collect();
    let among = |ids: Range<i64>| format!("id >= {} AND id < {}", ids.start, ids.end);
    format!(
        "BEGIN; INSERT INTO item VALUES {};
         UPDATE item SET touched = touched + {n} WHERE {};
         DELETE FROM item WHERE {};
         UPDATE progress SET done = done + 1; COMMIT; SELECT {n} AS acknowledged;\n",
        rows.join(","),
        among(updated),
        among(deleted),
    )
}

fn follow(model: &mut BTreeMap<i64, i64>, n: i64) {
    let [inserted, updated, deleted] = work(n);
    model.extend(inserted.map(|id| (id, 0)));
    model.range_mut(updated).for_each(|(_, it)| *it += n);
    model.retain(|id, _| !deleted.contains(id));
}

/// Runs transactions after `done` until a random moment, and gives the last one acknowledged.
fn write_until_killed(data: &str, done: i64, random: &mut fastrand::Rng) -> i64 {
    let script: String = (done + 1..done + 300).map(transaction).collect();
    let mut command = porpoise(&["--data", data], script);
    if random.u8(..3) == 0 {
        command.env("PORPOISE_STRESS", "1");
    }
    let mut process = Running::start(command.stdout(Stdio::piped()));
    let lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
    let mut acknowledged = lines.filter_map(|line| line.unwrap().parse().ok());
    // With none awaited, the kill may come while the folder is being opened.
    let early = acknowledged.by_ref().take(random.usize(..12)).last();
    thread::sleep(Duration::from_micros(random.u64(..30_000)));
    drop(process);
    acknowledged.last().or(early).unwrap_or(done)
}

/// `PORPOISE_KILLS` asks for more kills than a routine run has time for.
#[test]
fn no_acknowledged_commit_is_lost_and_none_shows_in_part() {
    let kills = env::var("PORPOISE_KILLS").map_or(30, |kills| kills.parse().unwrap());
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(9));
    let data = folder.path().to_str().unwrap();
    let query = |sql| run(&["--data", data, "-e", sql], "");
    assert_eq!(query(SCHEMA), success(""));
    let (mut model, mut done) = (BTreeMap::new(), 0);
    for _ in 0..kills {
        let acknowledged = write_until_killed(data, done, &mut random);
        let (status, found, errors) =
            query("SELECT done FROM progress; SELECT * FROM item ORDER BY id");
        assert_eq!((status, errors.as_str()), (0, ""));
        let committed: i64 = found.lines().nth(1).unwrap().parse().unwrap();
        assert!([acknowledged, acknowledged + 1].contains(&committed));
        (done + 1..=committed).for_each(|n| follow(&mut model, n));
        done = committed;
        let expected = model.iter().map(|(id, it)| format!("{id}\tt{id}\t{it}"));
        assert!(found.lines().skip(3).eq(expected), "after {done}");
    }
    assert!(done > kills);
}

#[test]
fn a_full_disk_fails_the_statement_and_leaves_the_data() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().to_str().unwrap();
    let query = |sql| run(&["--data", data, "-e", sql], "");
    assert_eq!(query("CREATE TABLE t AS SELECT 1000000 n"), success(""));
    let insert = format!("INSERT INTO t {}", numbers(5));
    let failed = with_small_disk(&["--data", data, "-e", &insert]).output();
    let errors = String::from_utf8(failed.unwrap().stderr).unwrap();
    assert!(
        errors.contains("ERROR 1026") && errors.contains(data),
        "{errors}"
    );
    assert_eq!(query("SELECT * FROM t"), success("n\n1000000\n"));
}
