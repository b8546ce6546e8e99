//! Stored programs, which are passed over.

use porpoise_syntax::Statements;
use porpoise_syntax::ast::Statement;
use porpoise_types::Code;

use crate::{error, statement};

const DEFINITIONS: &[&str] = &[
    "/*!50003 CREATE*/ /*!50017 DEFINER=`a`@`%`*/ /*!50003 TRIGGER p BEFORE INSERT ON t
     FOR EACH ROW BEGIN IF NEW.a THEN DELETE FROM t; END IF; SET @end = ';'; END */",
    "CREATE TRIGGER IF NOT EXISTS p AFTER DELETE ON t FOR EACH ROW DELETE FROM u WHERE begin IS NULL",
    "CREATE PROCEDURE p(begin INT) SELECT begin FROM t",
    "CREATE PROCEDURE p() BEGIN END",
    "CREATE PROCEDURE p() l: BEGIN BEGIN INSERT t VALUES (1); END; DROP EVENT e; SELECT end FROM t; END l",
    "CREATE PROCEDURE p() REPEAT DELETE FROM t; UNTIL 1 END REPEAT",
    "CREATE FUNCTION p() RETURNS INT RETURN CASE WHEN 1 THEN 2 END",
    "ALTER DEFINER=a EVENT p DO WHILE 1 DO DELETE FROM t; END WHILE",
    "ALTER PROCEDURE p COMMENT 'x'",
    "/*!50106 DROP EVENT IF EXISTS p */",
];

#[test]
fn a_body_takes_its_own_statements_and_no_others() {
    let script: String = DEFINITIONS
        .iter()
        .map(|sql| format!("{sql}; COMMIT; "))
        .collect();
    let mut statements = Statements::new(script.as_bytes());
    for sql in DEFINITIONS {
        let skipped = statement(sql);
        assert!(matches!(&skipped, Statement::Skipped { name, .. } if name.name.name == "p"));
        assert_eq!(statements.next(), Some(Ok(skipped)), "{sql}");
        assert_eq!(statements.next(), Some(Ok(statement("COMMIT"))), "{sql}");
    }
}

#[test]
fn a_body_that_is_cut_short_is_a_mistake() {
    for body in [
        "BEGIN DELETE FROM t",
        "IF 1 THEN DELETE FROM t",
        "SELECT 'a",
    ] {
        assert_eq!(
            error(&format!("CREATE PROCEDURE p() {body}")).code(),
            Code::PARSE
        );
    }
}
