//! Definitions in a data folder.

use super::*;

#[test]
fn definitions_survive_a_restart() {
    let script = r"
        CREATE TABLE p (id INT AUTO_INCREMENT PRIMARY KEY, s VARCHAR(9) DEFAULT 'it''s',
          KEY k (s(3) DESC) USING BTREE COMMENT 'c', KEY ((id2 + 1)), id2 INT) AUTO_INCREMENT = 7;
        CREATE TABLE c (p INT, d TEXT DEFAULT (CONCAT('\\', p)), g INT AS (-p * (2 + 1)) STORED,
          CHECK (NOT p BETWEEN 1 AND 2), FOREIGN KEY (p) REFERENCES p (id));
        CREATE TABLE h (a INT) PARTITION BY HASH (a + 1) PARTITIONS 2;
        INSERT INTO p () VALUES ();
        ALTER TABLE p RENAME COLUMN id TO k, RENAME TO q;
        CREATE ALGORITHM = MERGE DEFINER = a@b VIEW v (x, y) AS
          SELECT d, g + 1 FROM c JOIN q ON k = p WITH LOCAL CHECK OPTION;
        CREATE VIEW w AS SELECT a FROM h PARTITION (p0)";
    let folder = tempfile::tempdir().unwrap();
    let session = |sql: &str| run(&["--data", folder.path().to_str().unwrap()], sql);
    let show = ["q", "c", "h", "v", "w"].map(|name| format!("SHOW CREATE TABLE {name};"));
    let (status, before, _) = session(&format!("{script}; {}", show.concat()));
    assert_eq!((status, before.matches("CREATE ").count()), (0, 5));
    assert_eq!(session(&show.concat()), success(&before));

    let read = session("INSERT INTO c (p) VALUES (7); SELECT HEX(x) x, y FROM v");
    assert_eq!(read, success("x\ty\n5C37\t-20\n"));
    for (sql, error) in [
        ("INSERT INTO c (p) VALUES (2)", "ERROR 3819"),
        ("INSERT INTO c (p) VALUES (8)", "ERROR 1452"),
        ("SELECT * FROM w", "ERROR 1235"),
    ] {
        assert!(session(sql).2.starts_with(error), "{sql}");
    }
}
