//! One table, in the many forms that people and spreadsheets save it in.

use super::*;

const CLEAN: &str = "id,name,amount,sold_on\n\
                     1,Zoë,1234.50,2024-12-31\n\
                     2,\"say \"\"hi\"\"\",-7.25,2024-01-02\n\
                     3,,1000000.00,2024-03-15\n";
const TABLE: &str = "id bigint|name|amount decimal(9,2)|sold_on date\n\
                     1|Zoë|1234.50|2024-12-31\n\
                     2|say \"hi\"|-7.25|2024-01-02\n\
                     3|∅|1000000.00|2024-03-15";

fn replaced(text: &str, old: &[&str], new: &[&str]) -> String {
    old.iter()
        .zip(new)
        .fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
}

fn with_dates(dates: [&str; 3]) -> String {
    replaced(CLEAN, &["2024-12-31", "2024-01-02", "2024-03-15"], &dates)
}

fn with_amounts(delimiter: &str, amounts: [&str; 3]) -> String {
    replaced(
        &CLEAN.replace(',', delimiter),
        &["1234.50", "-7.25", "1000000.00"],
        &amounts,
    )
}

#[test]
fn layouts_read_like_the_clean_file() {
    let semicolons = CLEAN.replace(',', ";");
    let variants = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replacen('\n', "\r\n", 2),
        CLEAN.replace('\n', "\n\n  \n,,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replacen('\n', ",\n", 1),
        CLEAN.replace('\n', ",\n").replacen(",\n", "\n", 1),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace("1,Zoë,1234.50", "\"1\",\"Zoë\", 1234.50 "),
        format!("\u{feff}{CLEAN}"),
        format!("sep=;\r\n{semicolons}"),
        format!("Sales report\n{CLEAN}"),
        format!("Sales report,,,\n,,,\n{CLEAN}"),
        format!("Sales, by day\n\n{semicolons}"),
        format!("# Exported: 2024-09-24\nSource,shop\n{CLEAN}"),
        format!("Who,,What,\n{CLEAN}"),
        semicolons,
    ];
    for variant in variants {
        assert_eq!(csv(&variant), TABLE, "{variant:?}");
    }
}

#[test]
fn spellings_read_like_the_clean_file() {
    let variants = [
        with_dates(["31.12.2024", "02.01.2024", "15.03.2024"]),
        with_dates(["31/12/2024", "02/01/2024", "15/03/2024"]),
        with_dates(["12/31/2024", "1/2/2024", "3/15/2024"]),
        with_dates(["2024/12/31", "2024/01/02", "2024/03/15"]),
        with_dates(["31 Dec 2024", "2-JAN-2024", "\"March 15, 2024\""]),
        with_amounts(",", ["\"1,234.5\"", "\u{2212}7.25", "\"1,000,000\""]),
        with_amounts(",", ["1'234.50", "(7.25)", "1000000"]),
        with_amounts(";", ["1234,5", "-7,25", "1000000"]),
        with_amounts(";", ["1.234,50", "7,25-", "1.000.000,00"]),
        with_amounts(";", ["1\u{a0}234,50", "-7,25", "1 000 000,00"]),
    ];
    for variant in variants {
        assert_eq!(csv(&variant), TABLE, "{variant:?}");
    }
}

#[test]
fn encodings_are_marked_or_named() {
    let marked = format!("\u{feff}{CLEAN}");
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            csv(marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>()),
            TABLE
        );
    }
    let latin: Vec<u8> = CLEAN.chars().map(|letter| letter as u8).collect();
    assert_mentions(&csv(&latin), &["1300", "line 2", "encoding =>"]);
    assert_eq!(csv_with(&latin, "encoding => 'windows-1252'"), TABLE);
    assert_mentions(
        &csv_with(b"a\n\x81\n", "encoding => 'shift_jis'"),
        &["line 2", "Shift_JIS"],
    );

    let late = [
        CLEAN.as_bytes(),
        "4,x,1,\n".repeat(99).as_bytes(),
        b"5,\xff,1,",
    ]
    .concat();
    assert_mentions(&csv(late), &["line 104", "not UTF-8"]);
    assert_mentions(&csv(b"a\0,\0b\0\n\0"), &["line 1", "utf-16le"]);
}

#[test]
fn a_doubt_names_the_option_that_settles_it() {
    let check = |content: &str, line: &str, option: &str, rows: &str| {
        let name = option.split(' ').next().unwrap();
        assert_mentions(&csv(content), &["Can't read file 'x.csv'", line, name]);
        let table = csv_with(content, option);
        assert_eq!(
            table.split_once('\n').map(|(_, rows)| rows),
            Some(rows),
            "{table}"
        );
    };
    let dates = "d\n03/03/2024\n01/02/2024";
    check(
        dates,
        "line 3",
        "date_format => '%d/%m/%Y'",
        "2024-03-03\n2024-02-01",
    );
    check(
        dates,
        "line 3",
        "date_format => '%m/%d/%Y'",
        "2024-03-03\n2024-01-02",
    );
    check(
        "d\n12/31/24",
        "line 2",
        "date_format => '%m/%d/%y'",
        "2024-12-31",
    );
    check(
        "a,n\nx,5\ny,\"1,234\"",
        "line 3",
        "decimal => '.'",
        "x|5\ny|1234",
    );
    check("a;n\nx;1,234", "line 2", "decimal => ','", "x|1.234");
    check("a;n\nx;1.234", "line 2", "decimal => ','", "x|1234");
    check("a,n\nx,\"1,5\"", "line 2", "decimal => '.'", "x|1,5");
    check("x,1\ny,2", "line 1", "header => FALSE", "x|1\ny|2");
    check("city,2024\ny,2", "line 1", "header => TRUE", "y|2");
    check("a,n\n,kg\nx,1\ny,2", "line 2", "header => 2", "x|1\ny|2");
    check(
        "a,b,n\nx,y,1\nTotal,,1\n\n",
        "line 3",
        "skip_last => 1",
        "x|y|1",
    );
    check("Names\na,b\nx,y", "line 2", "skip => 1", "x|y");
    check("a,b\n\"x,y\n", "line 2", "quote => ''", "\"x|y");
    check("a,b\n\"x\\\"y\",z", "line 2", r"escape => '\\'", "x\"y|z");
}

#[test]
fn other_columns_settle_a_doubt() {
    assert_eq!(csv("a;b\n1.234;0,5"), "a bigint|b decimal(2,1)\n1234|0.5");
    assert_eq!(
        csv("a,b\n01/02/2024,12/31/2024"),
        "a date|b date\n2024-01-02|2024-12-31"
    );
}

#[test]
fn a_ragged_row_or_an_open_quote_names_its_line() {
    let start = format!("a,b\r\n{}", "1,\"x\r\ny\"\r\n".repeat(60));
    for (row, parts) in [
        ("1", ["1261", "has 1 field,"]),
        ("1,2,", ["1262", "has 3 fields"]),
        ("1,\"x", ["1033", "never closed"]),
        ("1,\"x\"y", ["1033", "not closed"]),
    ] {
        let message = csv(format!("{start}{row}\r\n{}", "1,2\r\n".repeat(60)));
        assert_mentions(&message, &["line 122:", parts[0], parts[1]]);
    }
}

#[test]
fn text_keeps_its_spaces_and_stray_quotes() {
    let content = "a,b\n x ,5\" disk\n\"\",\\N";
    assert_eq!(csv(content), "a|b\n x |5\" disk\n|∅");
    assert_eq!(csv_with(content, "trim => TRUE"), "a|b\nx|5\" disk\n|∅");
}

#[test]
fn blank_rows_are_nulls_in_one_column_or_on_request() {
    assert_eq!(csv("a\r\n\r\nx;y\r\n"), "a\n∅\nx;y");
    assert_eq!(
        csv_with("a,b\n,\n\nx,y", "keep_blank_rows => TRUE"),
        "a|b\n∅|∅\nx|y"
    );
}

#[test]
fn every_column_gets_a_name_of_its_own() {
    assert_eq!(csv(",a,A,a_2\nw,x,y,z"), "column1|a|A_3|a_2\nw|x|y|z");
    assert_eq!(csv("a,b"), "a|b");
}

#[test]
fn tabs_go_with_backslashes_or_with_quotes() {
    let tsv = |content: &str| Folder::new().write("x.tsv", content).read("'x.tsv'");
    assert_eq!(
        tsv("a\tb\n\"x\"\t1\\t\\\\\r2\nNULL\t\n"),
        "a|b\n\"x\"|1\t\\\r2\n∅|"
    );
    assert_eq!(tsv("a\tb\nC:\\data\\new\t\n"), "a|b\nC:\\data\\new|∅");
    assert_eq!(tsv("a\tb\r\nC:\\new\t\"x\"\r\n"), "a|b\nC:\\new|x");
    assert_eq!(tsv("a\tb\nx\t\"1\n2\"\n"), "a|b\nx|1\n2");
    assert_eq!(tsv("a\nx, y\n"), "a\nx, y");
}
