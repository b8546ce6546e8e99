//! The types that columns get, and the values that they keep.

use super::*;

/// The type and the values of a column with these cells, the last of them many blocks later.
fn column(cells: &[&str]) -> String {
    let (last, early) = cells.split_last().unwrap();
    let row = |cell: &&str| format!("x,{cell}\n");
    let early: String = early.iter().map(row).collect();
    let table = csv(format!(
        "k,v\n{early}{}{}",
        "filler,\n".repeat(99),
        row(last)
    ));
    let lines = table.lines().filter(|line| !line.starts_with("filler"));
    lines.map(|line| &line[2..]).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_column_takes_the_type_that_holds_every_cell() {
    let cases: &[(&[&str], &str)] = &[
        (
            &["0", "-9223372036854775808"],
            "v bigint 0 -9223372036854775808",
        ),
        (
            &["1", "9223372036854775808"],
            "v decimal(19,0) 1 9223372036854775808",
        ),
        (&["12", "\\N", "-.5"], "v decimal(3,1) 12.0 ∅ -0.5"),
        (
            &["0.1", "123456789012345678901234"],
            "v decimal(25,1) 0.1 123456789012345678901234.0",
        ),
        (&["1", "2.5E-3"], "v double 1 0.0025"),
        (
            &["2024-02-29", "0000-00-00"],
            "v date 2024-02-29 0000-00-00",
        ),
        (
            &["2024-01-02", "2024-01-02T03:04:05.25"],
            "v datetime(2) 2024-01-02 00:00:00.00 2024-01-02 03:04:05.25",
        ),
        (&["12/31/2024 12:05 AM"], "v datetime 2024-12-31 00:05:00"),
        (
            &["2024-01-02T03:04:05Z", "2024-01-02 03:04:05+05:30"],
            "v timestamp 2024-01-02 03:04:05 2024-01-01 21:34:05",
        ),
        (&["08:00:00", "-838:59:59"], "v time 08:00:00 -838:59:59"),
    ];
    for (cells, expected) in cases {
        assert_eq!(column(cells), *expected);
    }
}

#[test]
fn what_a_type_would_damage_stays_text() {
    let long = "9".repeat(66);
    let cases: &[&[&str]] = &[
        &["1", "00123"],
        &["1", "+49123"],
        &["1", &long],
        &["1.5", "n/a"],
        &["1.5", "NaN"],
        &["1.5", "$2"],
        &["1", "5."],
        &["1", "123 456 789"],
        &["1", "12e345"],
        &["1e3", "9007199254740993"],
        &["192.168.100.200"],
        &["1", "2024-01-02"],
        &["2024-01-02", "2023-02-29"],
        &["13/01/2024", "01/13/2024"],
        &["2024-01-02", "03:04:05"],
        &["2024-01-02 03:04:05", "2024-01-02 03:04:05.123456789"],
        &["2024-01-02 03:04:05", "2024-01-02 03:04:05Z"],
        &["12:30"],
    ];
    for cells in cases {
        assert_eq!(column(cells), format!("v {}", cells.join(" ")));
    }
}

#[test]
fn types_can_be_declared() {
    let content = "zip code,n,d\n123,007,20240131\n456,NA,NA";
    let options =
        "types => 'Zip Code text, n DECIMAL(5, 1)', null => 'NA', date_format => '%Y%m%d'";
    assert_eq!(
        csv_with(content, options),
        "zip code|n decimal(5,1)|d date\n123|7.0|2024-01-31\n456|∅|∅"
    );
    assert_eq!(
        csv_with("a,b\n1,01/02/2024", "all_text => TRUE"),
        "a|b\n1|01/02/2024"
    );
    assert_eq!(
        csv_with("p\n\"$1,234.5\"\n-$2\n3 €", "types => 'p DECIMAL(6,2)'"),
        "p decimal(6,2)\n1234.50\n-2.00\n3.00"
    );
    assert_eq!(
        csv_with("ids,n\n\"1,5\",1.234", "types => 'ids TEXT'"),
        "ids|n decimal(4,3)\n1,5|1.234"
    );
    for (first, second, ty) in [
        ("1", "1.5", "BIGINT"),
        ("1", "x", "DOUBLE"),
        ("1", "100", "DECIMAL(3,1)"),
        ("1", "0.25", "DECIMAL(3,1)"),
        ("2024-01-02", "2024-01-02 03:04", "DATE"),
        ("01/13/2024", "soon", "DATETIME"),
    ] {
        let message = csv_with(
            format!("v\n{first}\n{second}"),
            &format!("header => TRUE, types => 'v {ty}'"),
        );
        assert_mentions(&message, &["line 3", second, "column 'v' does not fit"]);
    }
}

#[test]
fn wrong_options_are_refused() {
    for options in [
        "delim => ';'",
        "delimiter => 'ab'",
        "delimiter => '\"'",
        "skip => 'x'",
        "encoding => 'klingon'",
        "date_format => '%d %'",
        "types => 'a BLOB'",
        "types => 'a DECIMAL(2,3)'",
    ] {
        assert_mentions(
            &csv_with("a", options),
            &["1210 Incorrect arguments to read_csv"],
        );
    }
    assert_mentions(&csv_with("a", "types => 'b TEXT'"), &["1054", "'b'"]);
}
