//! JSON Lines, and arrays of objects.

use super::*;

fn json(content: impl AsRef<[u8]>) -> String {
    Folder::new().write("x.jsonl", content).read("'x.jsonl'")
}

#[test]
fn the_columns_are_the_union_of_the_keys() {
    let content = r#"{"id": 12345678901234567890, "price": 1.10, "s": "12", "on": "2024-01-02"}
        {"ok": true, "id": 1, "id": 2, "s": "\u00e9\n\"", "any": 1, "r": 1e2, "on": null}
        {"any": "x", "n\u0065st": {"bb": [1,2], "c": null}, "price": 3, "ID": ""}
        {}"#;
    let table = "id decimal(20,0)|price decimal(3,2)|s|on date|ok tinyint|any json|r double|nest json|ID_2\n\
        12345678901234567890|1.10|12|2024-01-02|∅|∅|∅|∅|∅\n\
        2|∅|é\n\"|∅|1|1|100|∅|∅\n\
        ∅|3.00|∅|∅|∅|\"x\"|∅|{\"c\": null, \"bb\": [1, 2]}|\n\
        ∅|∅|∅|∅|∅|∅|∅|∅|∅";
    assert_eq!(json(content), table);
}

#[test]
fn layouts_read_like_plain_lines() {
    let rows: Vec<_> = (0..99)
        .map(|n| format!(r#"{{"n":{n},"a":[{{"n":-1.5e3}},{{"n":"}},{{"}}]}}"#))
        .collect();
    let table = json(rows.join("\n"));
    assert_eq!(
        table.lines().last(),
        Some(r#"98|[{"n": -1500.0}, {"n": "},{"}]"#)
    );
    for variant in [
        rows.join("\r\n  \r\n"),
        rows.join(",\r") + ",\n",
        format!("\u{feff}[{}]\n", rows.join(",")),
        format!("[\n{}\n]", rows.join(",\n").replace("\":", "\" :\n  ")),
    ] {
        assert_eq!(json(&variant), table, "{variant}");
    }
}

#[test]
fn an_invalid_row_names_its_line() {
    let rows = "{\"a\": 1}\n".repeat(60);
    let deep = format!("{{\"a\": {}{}}}", "[".repeat(200), "]".repeat(200));
    for row in [
        "{\"a\": NaN}",
        "{\"a\": 01}",
        "{\"a\": 1,}",
        "{\"a\" 1}",
        "{\"a\": \"x}",
        "{\"a\": \"\\q\"}",
        "{\"a\": [1 2]}",
        "[1, 2]",
        "// note",
        &deep,
    ] {
        assert_mentions(
            &json(format!("{rows}{row}\n{rows}")),
            &["line 61: invalid JSON"],
        );
    }
    assert_mentions(
        &json(format!("{rows}{{\"a\": 1\n")),
        &["line 61", "the end"],
    );
    assert_mentions(&json(format!("[{rows}")), &["never closed"]);
    assert_mentions(&json(b"{\"a\": \"\xe9\"}"), &["line 1", "encoding =>"]);
}
