//! CREATE TABLE and ALTER TABLE.

use porpoise_syntax::ast::{
    AlterAction, CreateTable, DefaultValue, KeyKind, KeyValue, LobSize, Place, ReferenceAction,
    Statement, TypeKind,
};
use porpoise_syntax::parse_type;

use crate::{assert_same, expr, statement};

fn literal(sql: &str) -> Option<DefaultValue> {
    Some(DefaultValue::Literal(expr(sql)))
}

fn actions(sql: &str) -> Vec<AlterAction> {
    match statement(&format!("ALTER TABLE t {sql}")) {
        Statement::AlterTable(table) => table.actions,
        other => panic!("not an ALTER TABLE: {other:?}"),
    }
}

fn table(definition: &str) -> CreateTable {
    match statement(&format!("CREATE TABLE t {definition}")) {
        Statement::CreateTable(table) => *table,
        other => panic!("not a table: {other:?}"),
    }
}

#[test]
fn type_synonyms() {
    for (synonym, meant) in [
        ("BOOLEAN", "TINYINT(1)"),
        ("MIDDLEINT ZEROFILL", "INT3 UNSIGNED ZEROFILL"),
        ("FIXED(5, 2) SIGNED", "DECIMAL(5, 2)"),
        ("REAL", "DOUBLE PRECISION"),
        ("NATIONAL CHAR VARYING(3)", "VARCHAR(3) CHARSET utf8mb3"),
        ("NCHAR BINARY", "CHAR(1) BINARY CHARACTER SET utf8mb3"),
        ("LONG VARCHAR ASCII", "MEDIUMTEXT CHARSET 'LATIN1'"),
        ("LONG VARBINARY", "MEDIUMBLOB"),
        ("YEAR(4)", "YEAR"),
        ("SERIAL", "BIGINT UNSIGNED NOT NULL AUTO_INCREMENT UNIQUE"),
    ] {
        assert_eq!(
            table(&format!("(a {synonym})")),
            table(&format!("(a {meant})"))
        );
    }
    let columns = table("(a TEXT(70000), b SET('x', 0x79))").columns;
    assert_eq!(columns[0].ty.kind, TypeKind::Text(LobSize::AtLeast(70000)));
    assert_eq!(
        columns[1].ty.kind,
        TypeKind::Set(vec![b"x".into(), b"y".into()])
    );
}

#[test]
fn create_table() {
    let table = table(
        "(a INT KEY, b CHAR(9) DEFAULT 'x' COLLATE utf8mb4_bin NOT NULL COMMENT 'note',
          c INT DEFAULT -1 NULL, CONSTRAINT u UNIQUE (b(3) DESC, c), KEY (c) USING BTREE)
         ENGINE=InnoDB AUTO_INCREMENT=7, DEFAULT CHARSET=latin1 AS SELECT 1",
    );
    let [_, b, c] = table.columns.as_slice() else {
        panic!("not three columns");
    };
    assert_eq!((&b.default, b.nullable), (&literal("'x'"), Some(false)));
    assert_eq!(
        b.ty.encoding.collation.as_ref().unwrap().name,
        "utf8mb4_bin"
    );
    assert_eq!((&c.default, c.nullable), (&literal("-1"), Some(true)));
    let kinds: Vec<_> = table.keys.iter().map(|key| key.kind).collect();
    assert_eq!(kinds, [KeyKind::Primary, KeyKind::Unique, KeyKind::Index]);
    let part = &table.keys[1].parts[0];
    assert!(
        part.descending
            && matches!(
                part.value,
                KeyValue::Column {
                    prefix: Some(3),
                    ..
                }
            )
    );
    assert_eq!(table.options.auto_increment, Some(7));
    assert_eq!(table.options.encoding.charset.unwrap().name, "latin1");
    assert!(table.query.is_some());
}

#[test]
fn a_type_parses_alone() {
    let ty = "varchar(3) CHARACTER SET latin1 COLLATE latin1_bin";
    let column = table(&format!("(a {ty})")).columns.remove(0);
    assert_eq!(parse_type(ty.as_bytes()), Ok(column.ty));
    let shape = parse_type(b"GeometryCollection").unwrap();
    assert_eq!(shape.kind, TypeKind::Geometry("geomcollection"));
    assert!(parse_type(b"INT NOT NULL").is_err() && parse_type(b"").is_err());
}

#[test]
fn the_kinds_of_default_are_told_apart() {
    let computed = |sql| Some(DefaultValue::Expr(expr(sql)));
    for (written, default) in [
        ("1", literal("1")),
        ("_utf8mb4'a'", literal("_utf8mb4'a'")),
        ("(1)", computed("1")),
        ("(now())", computed("now()")),
        ("uuid()", computed("uuid()")),
        ("LOCALTIME", Some(DefaultValue::Now(0))),
        ("current_timestamp()", Some(DefaultValue::Now(0))),
        ("NOW(3)", Some(DefaultValue::Now(3))),
    ] {
        let column = table(&format!("(a INT DEFAULT {written} NOT NULL)"))
            .columns
            .remove(0);
        assert_eq!((column.default, column.nullable), (default, Some(false)));
    }
}

#[test]
fn column_attributes() {
    let table = table(
        "(a TEXT COLLATE x GENERATED ALWAYS AS (b + 1) STORED /*!80023 INVISIBLE */,
          b POINT /*!80003 SRID 4326 */ CONSTRAINT c CHECK (b > 0) NOT ENFORCED NOT NULL,
          c DATETIME(6) ON UPDATE CURRENT_TIMESTAMP(6) REFERENCES u (a) ON DELETE CASCADE)",
    );
    let [a, b, c] = table.columns.as_slice() else {
        panic!("not three columns");
    };
    let generated = a.generated.as_ref().unwrap();
    assert!(generated.stored && generated.expr == expr("b + 1") && a.invisible);
    assert_eq!(
        (b.srid, b.nullable, c.on_update),
        (Some(4326), Some(false), Some(6))
    );
    assert!(!table.checks[0].enforced && table.checks[0].column.as_ref() == Some(&b.name));
    assert!(table.foreign_keys.is_empty() && table.keys.is_empty());
}

#[test]
fn a_foreign_key_brings_an_index() {
    let table = table(
        "(FOREIGN KEY i (a) REFERENCES d.u (b) ON UPDATE SET NULL ON DELETE CASCADE,
          FULLTEXT (b) WITH PARSER ngram, CONSTRAINT c FOREIGN KEY j (a) REFERENCES u (b))",
    );
    let names = table
        .keys
        .iter()
        .map(|key| (key.name.as_ref().map(|name| &*name.name), key.is_implicit));
    assert!(names.eq([(Some("i"), true), (None, false), (Some("c"), true)]));
    let key = &table.foreign_keys[0];
    assert_eq!(
        (&key.name, key.on_delete, key.on_update),
        (&None, ReferenceAction::Cascade, ReferenceAction::SetNull)
    );
}

#[test]
fn options_come_in_the_order_in_which_they_are_shown() {
    let options = table(
        "(a INT) compression 'zlib' row_format=fixed row_format=compact, checksum 0 pack_keys 0
         ENGINE=Aria PAGE_CHECKSUM=1 `PAGE_COMPRESSED`='ON' /*!50100 TABLESPACE `x` */",
    )
    .options;
    let others = options
        .others
        .iter()
        .map(|(name, value)| (*name, value.as_deref()));
    assert!(others.eq([
        ("PACK_KEYS", Some("0")),
        ("CHECKSUM", None),
        ("ROW_FORMAT", Some("COMPACT")),
        ("COMPRESSION", Some("'zlib'")),
    ]));
    assert_eq!(options.engine.unwrap().name, "Aria");
}

#[test]
fn partitioning_is_shown_as_mysql_shows_it() {
    for clause in [
        "/*!50100 PARTITION BY RANGE (year(`b`))
(PARTITION p0 VALUES LESS THAN (1990) MAX_ROWS = 5 COMMENT = 'x' ENGINE = InnoDB,
 PARTITION `p 1` VALUES LESS THAN MAXVALUE ENGINE = InnoDB) */",
        "/*!50500 PARTITION BY RANGE  COLUMNS(a,b)
(PARTITION p0 VALUES LESS THAN (1,'2000-01-01') ENGINE = InnoDB,
 PARTITION p2 VALUES LESS THAN (MAXVALUE,MAXVALUE) ENGINE = InnoDB) */",
        "/*!50100 PARTITION BY LIST (`a`)\n(PARTITION p0 VALUES IN (NULL,1,-3) ENGINE = InnoDB) */",
        "/*!50500 PARTITION BY LIST  COLUMNS(a,b)
(PARTITION p0 VALUES IN ((1,'a'),(2,'b')) ENGINE = InnoDB) */",
        "/*!50100 PARTITION BY KEY (a,b)\nPARTITIONS 4 */",
        "/*!50100 PARTITION BY LINEAR KEY */ /*!50611 ALGORITHM = 1 */ /*!50100 () */",
        "/*!50100 PARTITION BY RANGE (`a`)
SUBPARTITION BY HASH (to_days(`b`))
SUBPARTITIONS 2
(PARTITION p0 VALUES LESS THAN (1) ENGINE = InnoDB) */",
        "/*!50100 PARTITION BY RANGE (`a`)
SUBPARTITION BY KEY (b)
(PARTITION p0 VALUES LESS THAN (1)
 (SUBPARTITION s0 COMMENT = 'c' ENGINE = InnoDB,
  SUBPARTITION s1 ENGINE = InnoDB)) */",
    ] {
        let partitioning = table(&format!("(a INT) {clause}")).partitioning.unwrap();
        assert_eq!(partitioning.shown("InnoDB", &ToString::to_string), clause);
    }
}

#[test]
fn a_column_s_keys_are_actions_of_their_own() {
    let actions = actions("CHANGE a b INT UNIQUE CHECK (b > 0) AFTER c, ADD d INT FIRST");
    let [
        AlterAction::ChangeColumn {
            name,
            column,
            place: Some(Place::After(_)),
        },
        AlterAction::AddKey(_),
        AlterAction::AddCheck(_),
        AlterAction::AddColumn {
            place: Some(Place::First),
            ..
        },
    ] = actions.as_slice()
    else {
        panic!("{actions:?}");
    };
    assert_eq!((&*name.name, &*column.name.name), ("a", "b"));
}

#[test]
fn different_actions_differ() {
    let all = actions(
        "DROP a, DROP KEY a, DROP FOREIGN KEY a, DROP CHECK a, DROP CONSTRAINT a,
         ALTER a SET DEFAULT 1, ALTER a DROP DEFAULT, ALTER a SET VISIBLE, ALTER a SET INVISIBLE,
         ALTER INDEX a VISIBLE, ALTER CHECK a ENFORCED, ALTER CONSTRAINT a NOT ENFORCED,
         RENAME COLUMN a TO b, RENAME KEY a TO b, RENAME b, ENABLE KEYS, DISABLE KEYS,
         CONVERT TO CHARSET DEFAULT, CONVERT TO CHARSET a COLLATE b, ORDER BY a DESC, b
         REMOVE PARTITIONING",
    );
    assert_eq!(all.len(), 21);
    for (at, action) in all.iter().enumerate() {
        assert!(!all[..at].contains(action), "{action:?}");
    }
}

#[test]
fn spellings_of_one_definition() {
    assert_same(&[
        ("CREATE TABLE t (LIKE u)", "CREATE TABLE t LIKE u"),
        (
            "CREATE TABLE t IGNORE (SELECT 1)",
            "CREATE TABLE t IGNORE AS SELECT 1",
        ),
        (
            "CREATE UNIQUE INDEX i USING BTREE ON t ((a + 1) DESC) LOCK NONE",
            "ALTER TABLE t ADD CONSTRAINT i UNIQUE ((a + 1) DESC) USING BTREE",
        ),
        (
            "DROP INDEX `PRIMARY` ON t",
            "ALTER TABLE t DROP PRIMARY KEY",
        ),
        (
            "ALTER TABLE t MODIFY a INT",
            "ALTER TABLE t CHANGE COLUMN a a INT",
        ),
        (
            "ALTER TABLE t ADD (a INT, b INT)",
            "ALTER TABLE t ADD a INT, ADD COLUMN b INT",
        ),
        (
            "ALTER TABLE t ENGINE x COMMENT 'y', FORCE, ALGORITHM=COPY",
            "ALTER TABLE t COMMENT 'y', ENGINE x",
        ),
    ]);
}
