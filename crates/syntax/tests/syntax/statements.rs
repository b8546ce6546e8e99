//! Statements other than queries, and scripts.

use porpoise_syntax::Statements;
use porpoise_syntax::ast::{
    Assignment, CreateTable, InsertSource, KeyKind, LobSize, Scope, Statement, TypeKind,
};

use crate::{expr, statement};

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
    assert_eq!((&b.default, b.nullable), (&Some(expr("'x'")), Some(false)));
    assert_eq!(
        b.ty.encoding.collation.as_ref().unwrap().name,
        "utf8mb4_bin"
    );
    assert_eq!((&c.default, c.nullable), (&Some(expr("-1")), Some(true)));
    let kinds: Vec<_> = table.keys.iter().map(|key| key.kind).collect();
    assert_eq!(kinds, [KeyKind::Primary, KeyKind::Unique, KeyKind::Index]);
    assert_eq!(table.keys[1].parts[0].prefix, Some(3));
    assert_eq!(table.options.auto_increment, Some(7));
    assert_eq!(table.options.encoding.charset.unwrap().name, "latin1");
    assert!(table.query.is_some());
}

#[test]
fn spellings_of_one_statement() {
    for (written, meant) in [
        (
            "INSERT t SET a = 1, b = DEFAULT",
            "INSERT INTO t (a, b) VALUES (1, DEFAULT)",
        ),
        ("INSERT t () VALUES ROW()", "INSERT t VALUE ()"),
        ("INSERT t (SELECT 1)", "INSERT t SELECT 1"),
        ("CREATE TABLE t (SELECT 1)", "CREATE TABLE t AS SELECT 1"),
        (
            "/*!50001 CREATE ALGORITHM=MERGE DEFINER=`a`@`%` SQL SECURITY DEFINER VIEW v AS TABLE t */",
            "CREATE VIEW v AS SELECT * FROM t",
        ),
        (
            "CREATE SCHEMA d DEFAULT CHARSET = x ENCRYPTION 'N'",
            "CREATE DATABASE d CHAR SET x",
        ),
        (
            "DROP TABLES IF EXISTS a, b CASCADE",
            "DROP TABLE IF EXISTS a, b",
        ),
        (
            "DESC ANALYZE FORMAT=tree SELECT 1",
            "EXPLAIN ANALYZE SELECT 1",
        ),
        ("START TRANSACTION;;", "BEGIN WORK"),
        (
            "SHOW FULL TABLES IN d LIKE 'a'",
            "SHOW FULL TABLES FROM d LIKE \"a\"",
        ),
        (
            "SET autocommit := ON, @a := 1",
            "SET @@AUTOCOMMIT = 'ON', @`a` = 1",
        ),
        (
            "SET NAMES 'UTF8MB4' COLLATE x",
            "SET NAMES utf8mb4 COLLATE 'x'",
        ),
    ] {
        assert_eq!(statement(written), statement(meant), "{written}");
    }
}

#[test]
fn default_is_a_missing_value() {
    let Statement::Insert(insert) = statement("INSERT t VALUES (DEFAULT, NULL), ()") else {
        panic!("not an INSERT");
    };
    let rows = vec![vec![None, Some(expr("NULL"))], vec![]];
    assert_eq!(insert.source, InsertSource::Values(rows));
}

#[test]
fn a_scope_keyword_holds_for_later_assignments() {
    let Statement::Set(assignments) = statement("SET a=1, GLOBAL b=1, @@c=1, d=1, LOCAL e=1")
    else {
        panic!("not a SET");
    };
    let scopes = assignments.iter().map(|assignment| match assignment {
        Assignment::System { variable, .. } => variable.scope,
        other => panic!("not a system variable: {other:?}"),
    });
    let (global, session) = (Some(Scope::Global), Some(Scope::Session));
    assert!(scopes.eq([None, global, None, global, session]));
}

#[test]
fn a_script_yields_the_statements_before_a_mistake() {
    let mut script = Statements::new(b"SELECT ';'; ; /* ; */ COMMIT;\nSELECT 'a");
    assert_eq!(script.next(), Some(Ok(statement("SELECT ';'"))));
    assert_eq!(script.next(), Some(Ok(Statement::Commit)));
    let error = script.next().unwrap().unwrap_err();
    assert!(error.message().ends_with("near ''a' at line 2"), "{error}");
    assert_eq!(script.next(), None);
}
