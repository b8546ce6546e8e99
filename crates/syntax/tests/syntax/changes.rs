//! Statements that change rows.

use fastrand::Rng;
use porpoise_syntax::ast::{
    Cell, ExprKind, Insert, InsertSource, Literal, LoadTarget, OnDuplicate, Statement, ValueRows,
};
use porpoise_syntax::{Statements, parse, parse_expr};

use crate::{assert_same, error, expr, statement};

fn insert(sql: &[u8]) -> Insert {
    match parse(sql) {
        Ok(Statement::Insert(insert)) => *insert,
        other => panic!("{}: {other:?}", sql.escape_ascii()),
    }
}

fn rows(values: &[u8]) -> ValueRows {
    match insert(&[b"INSERT t VALUES ", values].concat()).source {
        InsertSource::Values(rows) => rows,
        InsertSource::Query(query) => panic!("a query: {query}"),
    }
}

#[test]
fn plain_literals_become_cells() {
    let rows =
        rows(b"(DEFAULT, null,-1.50 ,+7),(),\n('a''\\n', _binary '\xff', 999999999999999999)");
    let number = |digits, scale| Cell::Number { digits, scale };
    let cells = [
        Cell::Default,
        Cell::Null,
        number(-150, 2),
        number(7, 0),
        Cell::Text { start: 0, end: 3 },
        Cell::Binary { start: 3, end: 4 },
        number(999_999_999_999_999_999, 0),
    ];
    assert_eq!(rows.cells, cells);
    assert_eq!(
        (rows.row_ends, rows.text),
        (vec![4, 4, 7], b"a'\n\xff".into())
    );
}

#[test]
fn a_long_list_keeps_every_row() {
    let rows = rows(["(1,'ab')"; 1000].join(",").as_bytes());
    assert_eq!((rows.cells.len(), rows.row_ends.len()), (2000, 1000));
    assert_eq!(rows.text, b"ab".repeat(1000));
}

#[test]
fn other_values_are_expressions() {
    for value in [
        "-0",
        "-0.00",
        "1.",
        ".5",
        "1e3",
        "0x41",
        "1st",
        "1234567890123456789",
        "'a' 'b'",
        "'a' + 1",
        "nullif(1, 2)",
        "_binary 0x41",
        "_binaryx",
        "(1, 2)",
        "(SELECT 1, 2)",
        "DEFAULT(a)",
        "- 1",
    ] {
        let rows = rows(format!("({value}, 'x')").as_bytes());
        let cells = [
            Cell::Expr(Box::new(expr(value))),
            Cell::Text { start: 0, end: 1 },
        ];
        assert_eq!(
            (rows.cells, rows.text),
            (cells.into(), b"x".into()),
            "{value}"
        );
    }
}

#[test]
fn a_random_string_has_its_value_as_a_cell_and_as_an_expression() {
    let mut rng = Rng::with_seed(3);
    let pieces: [(&[u8], &[u8]); 9] = [
        (b"''", b"'"),
        (b"\\'", b"'"),
        (b"\\\\", b"\\"),
        (b"\\%", b"\\%"),
        (b"\\0", b"\0"),
        (b"\"&", b"\"&"),
        (b"\xff\xa7", b"\xff\xa7"),
        (b"),(;/*", b"),(;/*"),
        (b"fifteen letters", b"fifteen letters"),
    ];
    for _ in 0..500 {
        let chosen = (0..rng.usize(..12)).map(|_| rng.choice(pieces).unwrap());
        let (written, meant): (Vec<_>, Vec<_>) = chosen.unzip();
        let quoted = [b"'", &written.concat()[..], b"'"].concat();
        let (bytes, charset) = (meant.concat(), None);
        assert_eq!(rows(&[b"(", &quoted[..], b")"].concat()).text, bytes);
        let literal = ExprKind::Literal(Literal::String { bytes, charset });
        assert_eq!(parse_expr(&quoted).unwrap().kind, literal);
    }
}

#[test]
fn a_mistake_among_the_rows_has_its_place_and_spoils_one_statement() {
    let sql = "INSERT t VALUES (1),\n(2, 3 +), ('a;');";
    let error = error(sql);
    assert!(error.message().ends_with("at line 2"), "{error}");
    assert_eq!(error.span().map(|span| span.start), sql.find("), ("));
    let script = format!("{sql} INSERT t VALUES (1); COMMIT");
    let outcomes = Statements::new(script.as_bytes()).map(|parsed| parsed.is_ok());
    assert!(outcomes.eq([false, true, true]));
}

#[test]
fn what_follows_the_rows() {
    let upsert = insert(
        b"INSERT IGNORE t VALUES (1) AS n (a) ON DUPLICATE KEY UPDATE a = VALUES(a), t.b = DEFAULT",
    );
    let OnDuplicate::Update {
        row_alias: Some((alias, columns)),
        assignments,
    } = upsert.on_duplicate
    else {
        panic!("no alias");
    };
    assert!(upsert.ignore && alias.name == "n" && columns.len() == 1);
    let values = assignments.into_iter().map(|assignment| assignment.value);
    assert!(values.eq([Some(expr("values(a)")), None]));
    assert_eq!(
        insert(b"REPLACE t SELECT 1").on_duplicate,
        OnDuplicate::Replace
    );
}

#[test]
fn spellings_of_one_change() {
    assert_same(&[
        (
            "INSERT value (value) VALUE (1)",
            "INSERT DELAYED INTO `value` (`value`.`value`) VALUES (1)",
        ),
        (
            "INSERT d . value VALUES ROW(1), ROW (2)",
            "INSERT d.value VALUES (1), (2)",
        ),
        (
            "INSERT t VALUES /* ( */ (1 -- )\n) # ,\n, (/*!40000 2 */)",
            "INSERT t VALUES (1), (2)",
        ),
        (
            "INSERT t SELECT value FROM a JOIN b ON DUPLICATE KEY UPDATE c = VALUES(c)",
            "INSERT t (SELECT value FROM a JOIN b) ON DUPLICATE KEY UPDATE c = VALUES(c)",
        ),
        (
            "DELETE QUICK IGNORE a.*, d.b FROM a JOIN d.b",
            "DELETE IGNORE FROM a, d.b.* USING a JOIN d.b",
        ),
        ("DELETE FROM a.* USING a", "DELETE a FROM a"),
        (
            "DELETE FROM t x ORDER BY a ASC LIMIT 1",
            "DELETE FROM t AS x ORDER BY a LIMIT 1",
        ),
        (
            "WITH c AS (SELECT 1) UPDATE LOW_PRIORITY t, c SET a := 1",
            "WITH c AS (SELECT 1) UPDATE t, c SET a = 1",
        ),
    ]);
}

#[test]
fn load_data() {
    let sql = "LOAD DATA LOCAL INFILE 'f' REPLACE INTO TABLE t CHARSET latin1
               FIELDS OPTIONALLY ENCLOSED BY '\"' TERMINATED BY 0x3B ESCAPED BY ''
               LINES TERMINATED BY '\\r\\n' IGNORE 2 ROWS (a, @b) SET c = @b";
    let Statement::LoadData(load) = statement(sql) else {
        panic!("not LOAD DATA");
    };
    assert!(load.local && load.replace && !load.ignore && load.skipped_lines == 2);
    assert_eq!((load.format.quote, load.format.escape), (Some(b'"'), None));
    assert_eq!(
        [load.format.field_end, load.format.line_end],
        [&b";"[..], b"\r\n"]
    );
    assert!(matches!(
        load.targets[..],
        [LoadTarget::Column(_), LoadTarget::Variable(_)]
    ));
    assert_eq!(load.assignments[0].value, Some(expr("@b")));
}
