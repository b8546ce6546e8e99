//! Seeded random files.

use fastrand::Rng;

use super::*;

fn jumble(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most))
        .map(|_| pieces[rng.usize(..pieces.len())])
        .collect()
}

/// The values look like rows themselves, so guesses at where a row starts are often wrong.
#[test]
fn quoted_line_breaks_never_move_a_row() {
    let (folder, mut rng) = (Folder::new(), Rng::with_seed(1));
    for _ in 0..40 {
        let (mut content, mut expected) = ("n,s\n".to_owned(), "n bigint|s".to_owned());
        for n in 0..rng.usize(1..60) {
            let value = jumble(&mut rng, &["7,x\n", "\r\n", "\"", ",", "é", " "], 90) + "x";
            let end = ["\n", "\r\n", "\r"][rng.usize(..3)];
            content += &format!("{n},\"{}\"{end}", value.replace('"', "\"\""));
            expected += &format!("\n{n}|{value}");
        }
        assert_eq!(folder.write("x.csv", content).read("'x.csv'"), expected);
    }
}

/// Reading compares the two sizes of block, and a panic fails the test.
#[test]
fn nonsense_reads_the_same_in_blocks_of_any_size() {
    let (folder, mut rng) = (Folder::new(), Rng::with_seed(2));
    let pieces = [
        ",", ";", "\t", "\n", "\r", "\"", "\\", " ", "1", "0", "-", ".", "e", "/", ":", "é", "N",
        "2024", "{", "}", "[", "]", "sep=", "{\"a\":", "\"\"",
    ];
    let starts = [
        ("x.csv", "a,b\n", "1,2\n"),
        ("x.tsv", "a\n", "1\n"),
        ("x.json", "", "{\"a\":1}\n"),
    ];
    for _ in 0..600 {
        let (name, header, row) = starts[rng.usize(..starts.len())];
        let start = [header, &row.repeat(rng.usize(..40))].concat();
        let content = jumble(&mut rng, &[&start], 1) + &jumble(&mut rng, &pieces, 12);
        let options = [
            "",
            ", escape => '\\\\', trim => TRUE",
            ", header => FALSE, skip => 1",
        ];
        let from = match name {
            "x.json" => format!("'{name}'"),
            _ => format!("read_csv('{name}'{})", options[rng.usize(..options.len())]),
        };
        assert!(!folder.write(name, content).read(&from).is_empty());
    }
}
