//! The expected values are MySQL's.

use porpoise_types::DataType;

use crate::scalar::samples::{bind, check};

#[test]
fn numbers_compare_exactly_unless_one_is_a_double_or_text() {
    check(&[
        ("(< least ubig)", "1"),
        ("(> 5000000000 int)", "1"),
        ("(> tiny -5000000000)", "1"),
        ("(< dec 1.251)", "1"),
        ("(= (/ int 3) 1.6667)", "0"),
        ("(= (/ int 3) 1.666666666)", "1"),
        ("(= big '9007199254740992')", "0"),
        ("(= (+ big 0) '9007199254740992')", "1"),
        ("(= int '5x')", "1 warning 1292"),
        ("(= float double)", "0"),
        ("(= fixed 1.234)", "1"),
        ("(= fixed 1.234e0)", "0"),
        ("(= year 1)", "1"),
        ("(= bit 65)", "1"),
    ]);
}

#[test]
fn dates_read_what_they_meet_as_a_date() {
    check(&[
        ("(= date '2001-2-3')", "1"),
        ("(< date '2001-02-03_00:00:01')", "1"),
        ("(= date 10203)", "1"),
        ("(= date 'x')", "error 1525"),
        ("(> date text)", "1 warning 1292"),
        ("(between date 'x' '2002-1-1')", "1 warning 1292"),
        ("(< timestamp datetime)", "1"),
        ("(> timestamp '1960-01-01')", "1"),
        ("(= time '4:5:6')", "1"),
    ]);
}

#[test]
fn text_compares_under_its_collation() {
    check(&[
        ("(= name 'ÁB')", "1"),
        ("(= name bytes)", "0"),
        ("(= enum 'A')", "1"),
        ("(= enum 2)", "1"),
        ("(< enum 'b')", "1"),
        ("(<=> name null)", "0"),
    ]);
}

#[test]
fn a_column_stays_bare_beside_a_constant() {
    let cases = [
        "(<= date '1998-09-02')",
        "(< 24 dec)",
        "(= int 5.0)",
        "(= ubig -1)",
        "(in name 'a' 'b')",
        "(= enum 'a')",
    ];
    for text in cases {
        let expr = bind(text).unwrap();
        let mut others = expr.args().iter().filter(|arg| arg.as_column().is_none());
        assert!(others.all(|arg| arg.as_literal().is_some()), "{text}");
    }
    assert_eq!(
        bind("(> date '1995-03-15')").unwrap().args()[1].ty,
        DataType::Date
    );
}

#[test]
fn lists_compare_each_item_in_its_own_type() {
    check(&[
        ("(in text '10.0' 5)", "0"),
        ("(in text '1e1' 10.0)", "1"),
        ("(in int 2 null)", "NULL"),
        ("(in int 5 null)", "1"),
        ("(in null 1 2)", "NULL"),
        ("(in int 1 (- uint 1))", "1"),
        ("(in enum 'q' 'A')", "1"),
        ("(between text 9 '11')", "1"),
        ("(between text '9' '11')", "0"),
    ]);
}

#[test]
fn long_lists_are_looked_up() {
    let numbers: String = (6..20_000).map(|item| format!(" {item}")).collect();
    let words: String = (0..100).map(|item| format!(" 'w{item}'")).collect();
    check(&[
        (&format!("(in int{numbers})"), "0"),
        (&format!("(in uint{numbers})"), "1"),
        (&format!("(in ubig 18446744073709551615{numbers})"), "1"),
        (&format!("(in text{numbers})"), "1"),
        (&format!("(in name{words})"), "0"),
        (&format!("(in name 'ÁB'{words})"), "1"),
    ]);
}
