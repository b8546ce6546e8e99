//! Statements other than queries, and scripts.

use porpoise_syntax::Statements;
use porpoise_syntax::ast::{Assignment, Scope, Statement};

use crate::{assert_same, statement};

#[test]
fn spellings_of_one_statement() {
    assert_same(&[
        (
            "INSERT t SET a = 1, b = DEFAULT",
            "INSERT INTO t (a, b) VALUES (1, DEFAULT)",
        ),
        ("INSERT t () VALUES ROW()", "INSERT t VALUE ()"),
        ("INSERT t (SELECT 1)", "INSERT t SELECT 1"),
        ("CREATE TABLE t (SELECT 1)", "CREATE TABLE t AS SELECT 1"),
        (
            "/*!50001 CREATE DEFINER=CURRENT_USER() VIEW v AS TABLE t */",
            "CREATE VIEW v AS SELECT * FROM t",
        ),
        (
            "CREATE SCHEMA d DEFAULT CHARSET = x ENCRYPTION 'N' COMMENT 'y'",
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
        ("DESC d.t a", "SHOW FIELDS IN t FROM d LIKE 'a'"),
        ("SHOW KEYS IN t", "SHOW INDEX FROM t"),
        ("TRUNCATE t", "TRUNCATE TABLE t"),
        ("ROLLBACK WORK TO a", "ROLLBACK TO SAVEPOINT a"),
        ("COMMIT WORK AND NO CHAIN NO RELEASE", "COMMIT"),
        (
            "LOCK TABLE a b READ LOCAL, c WRITE",
            "LOCK TABLES a AS b READ, c LOW_PRIORITY WRITE",
        ),
        (
            "ALTER SCHEMA CHARSET x",
            "ALTER DATABASE DEFAULT CHARACTER SET = x",
        ),
        ("CHECK TABLE a, b QUICK FOR UPGRADE", "CHECK TABLES a, b"),
        ("FLUSH LOCAL TABLES a, b", "FLUSH LOGS, STATUS"),
    ]);
}

#[test]
fn a_view_keeps_its_options() {
    let sql = "/*!50001 CREATE ALGORITHM=MERGE */ /*!50013 DEFINER=`a`@'h' SQL SECURITY INVOKER */
               /*!50001 VIEW v AS SELECT a FROM t */ /*!50002 WITH LOCAL CHECK OPTION */";
    let Statement::CreateView(view) = statement(sql) else {
        panic!("not a view");
    };
    let options = [view.algorithm, view.security, view.check_option];
    assert_eq!(options, ["MERGE", "INVOKER", "LOCAL"].map(Some));
    let definer = view.definer.unwrap();
    assert_eq!([definer.user, definer.host], ["a", "h"]);
}

#[test]
fn a_view_keeps_the_text_of_a_refused_query() {
    let sql = "/*!50001 CREATE VIEW v AS SELECT a /* b */ FROM t  PARTITION (p) */
               /*!50002 WITH CHECK OPTION */";
    let Statement::CreateView(view) = statement(sql) else {
        panic!("not a view");
    };
    assert_eq!(view.check_option, Some("CASCADED"));
    let refused = view.query.unwrap_err();
    assert_eq!(refused.sql, "SELECT a FROM t PARTITION (p)");
    assert_eq!(refused.error.code().number, 1235);
}

#[test]
fn transaction_characteristics() {
    let (read_only, snapshot) = (Some(true), true);
    assert_eq!(
        statement("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"),
        Statement::Begin {
            read_only,
            snapshot
        }
    );
    assert_eq!(
        statement("ROLLBACK AND CHAIN"),
        Statement::Rollback { chain: true }
    );
    assert_eq!(
        statement("SET SESSION TRANSACTION READ WRITE, ISOLATION LEVEL READ COMMITTED"),
        Statement::Set(vec![Assignment::Transaction {
            scope: Some(Scope::Session),
            isolation: Some("READ-COMMITTED"),
            read_only: Some(false),
        }])
    );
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
    assert_eq!(script.next(), Some(Ok(statement("COMMIT"))));
    let error = script.next().unwrap().unwrap_err();
    assert!(error.message().ends_with("near ''a' at line 2"), "{error}");
    assert_eq!(script.next(), None);
}
